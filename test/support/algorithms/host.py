"""An algorithm's portable code on this machine, under ASan and UBSan."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from support.algorithms import probes, tools
from support.algorithms.families import Algorithm, Family
from support.algorithms.jobs import Facts, encode_all

COMPILER = ("g++", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@cache
def _probe(family: Family) -> Path:
    objects = tools.objects(family, ".cpp", *COMPILER, "-O2")
    return probes.build(family, tools.PROGRAMS / "host_probe.cpp", [*COMPILER, "-O1", *objects])


def _printed(algorithm: Algorithm, jobs: Sequence) -> str:
    # The library has no heap, and the search for leaks takes longer than most runs.
    command = ("env", "ASAN_OPTIONS=detect_leaks=0", _probe(algorithm.family))
    return tools.call(*command, stdin=probes.question(algorithm, jobs))


@cache
def facts(algorithm: Algorithm) -> Facts:
    return Facts.read(_printed(algorithm, []).strip())


def run_whole(algorithm: Algorithm, jobs: Sequence) -> list:
    """For the jobs of whole_cases.py."""
    family = algorithm.family
    flags = [*tools.COMMON_FLAGS, *tools.subject_flags(family, algorithm.cpp_class)]
    objects = tools.objects(family, ".cpp", *COMPILER, "-O2")
    with tempfile.TemporaryDirectory() as scratch:
        source, program = tools.PROGRAMS / "host_probe.cpp", Path(scratch) / "probe"
        tools.call(*COMPILER, *flags, "-DPROBE_WHOLE", source, *objects, "-o", program)
        lines = tools.call(program, stdin=encode_all(jobs)).splitlines()
    return [job.read(line) for job, line in zip(jobs, lines, strict=True)]


def run(algorithm: Algorithm, jobs: Sequence) -> list:
    return probes.outcomes(jobs, _printed(algorithm, jobs))
