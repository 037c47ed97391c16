"""An algorithm on the simulated boards.

The Uno's program is built as a sketch is, and gives the figures. The Mega's lies above 128 KB, with
a guard around each assembly routine that checks the calling convention.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from canseal import simulator
from canseal.boards import BOARDS
from canseal.firmware.image_size import ImageSize
from support import avr
from support.algorithms import tools
from support.algorithms.families import Algorithm, Family
from support.algorithms.jobs import Facts, encode_all, fields, number

UNO = ("avr-g++", "-mmcu=atmega328p", *avr.FLAGS)
MEGA = ("avr-g++", "-mmcu=atmega2560", *avr.FLAGS, "-fno-lto")
CALIBRATION_CYCLES = 100_001
LONGEST_RUN_SECONDS = 600


@dataclass(frozen=True)
class Run:
    facts: Facts
    outcomes: dict
    overran_a_buffer: bool
    clobbered_a_register: bool
    interrupts: int

    def assert_same_cycles(self, jobs: Sequence) -> None:
        cycles = [self.outcomes[job].cycles for job in jobs]
        assert cycles == [cycles[0]] * len(jobs), f"{jobs[0]}: {cycles}"


def routines(objects: Sequence[Path]) -> list[str]:
    """The global symbols in code sections."""
    table = tools.call("avr-objdump", "--syms", *objects) if objects else ""
    rows = map(str.split, table.splitlines())
    return [row[-1] for row in rows if row[1:2] == ["g"] and row[-3].startswith(".text")]


def routines_for(family: Family, mcu: str) -> list[str]:
    compiler = ("avr-g++", f"-mmcu={mcu}", "-Wa,--fatal-warnings")
    return sorted(routines(tools.objects(family, ".S", *compiler)))


def uno_objects(family: Family) -> list[Path]:
    return [*tools.objects(family, ".cpp", *UNO), *tools.objects(family, ".S", *UNO)]


def _guarded_kernels(family: Family, scratch: Path) -> list:
    kernels = tools.objects(family, ".S", *MEGA)
    names = routines(kernels)
    if not names:
        return kernels
    for kernel in kernels:
        renames = (f"--redefine-sym={name}=real_{name}" for name in names)
        tools.call("avr-objcopy", *renames, kernel, scratch / kernel.name)
    guards = [f"-DGUARDED_ROUTINES={','.join(names)}", tools.PROGRAMS / "register_guards.S"]
    return [*guards, *(scratch / kernel.name for kernel in kernels)]


def _link(algorithm: Algorithm, board: str, scratch: Path, flags: Sequence[str]) -> Path:
    family, elf = algorithm.family, scratch / "probe.elf"
    if board == "uno":
        command = [*UNO, *uno_objects(family)]
    else:
        command = [*MEGA, "-Wl,--undefined=probePadding", *tools.objects(family, ".cpp", *MEGA)]
        command += _guarded_kernels(family, scratch)
    command += [*tools.COMMON_FLAGS, *tools.subject_flags(family, algorithm.cpp_class)]
    command += [tools.PROGRAMS / "board_probe.cpp", tools.PROGRAMS / "jobs.S", f"-Wa,-I{scratch}"]
    tools.call(*command, *flags, "-o", elf)
    if board == "mega":
        symbols = map(str.split, tools.call("avr-nm", elf).splitlines())
        code = [row for row in symbols if row[-1] == "main" or row[-1].startswith("real_")]
        assert min(int(address, 16) for address, *_ in code) > 128 * 1024
    return elf


def _cycle_reader(calibration: str):
    """Takes the cost of measuring, and of each overflow of the counter, off a count."""
    empty, known = map(number, fields(calibration))
    period = 0x10000 - (known - empty - CALIBRATION_CYCLES)
    return lambda count: (number(count) >> 16) * period + (number(count) & 0xFFFF) - empty


def run(algorithm: Algorithm, board: str, jobs: Sequence, *flags: str) -> Run:
    jobs = list(dict.fromkeys(jobs))
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "jobs.bin").write_bytes(encode_all(jobs))
        node = simulator.Node(BOARDS[board], _link(algorithm, board, Path(scratch), flags))
        lines = []
        for line in simulator.run([node], LONGEST_RUN_SECONDS, until="done"):
            lines.append(line.text)
            assert len(lines) <= len(jobs) + 4, "the program crashed and started again"
    assert lines[-1:] == ["done"], f"the program stopped in job {len(lines) - 2}"
    facts, calibration, *answers, totals, _ = lines
    to_cycles = _cycle_reader(calibration)
    outcomes = {job: job.read(line, to_cycles) for job, line in zip(jobs, answers, strict=True)}
    overruns, clobbers, interrupts = map(number, fields(totals))
    return Run(Facts.read(facts), outcomes, overruns != 0, clobbers != 0, interrupts)


def footprint(flags: Sequence[str], objects: Sequence[Path]) -> ImageSize:
    """Flash and static RAM of programs/footprint.cpp on the Uno."""
    with tempfile.TemporaryDirectory() as scratch:
        elf = Path(scratch) / "footprint.elf"
        program = tools.PROGRAMS / "footprint.cpp"
        tools.call(*UNO, *tools.COMMON_FLAGS, *flags, program, *objects, "-o", elf)
        return ImageSize.of(elf)


@cache
def empty_footprint() -> ImageSize:
    return footprint(['-DPROBE_HEADER="canseal/base/version.h"', "-DPROBE_NOTHING"], [])


@cache
def flash_bytes(algorithm: Algorithm) -> int:
    flags = tools.subject_flags(algorithm.family, algorithm.cpp_class)
    return footprint(flags, uno_objects(algorithm.family)).over(empty_footprint()).flash_bytes
