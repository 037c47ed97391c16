"""Ways to lose a secret that no known answer shows."""

from collections import defaultdict

import pytest

from canseal.boards import BOARDS
from canseal.simulator import Node, run
from support.algorithms import boards, tools
from support.algorithms.cases import cases_of
from support.algorithms.families import ALGORITHMS, FAMILIES


def reported(program, family, board, out_dir, cpp_class="") -> dict[str, list[int]]:
    """Every value that a program prints, by name."""
    compiler, elf = {"uno": boards.UNO, "mega": boards.MEGA}[board], out_dir / "program.elf"
    flags = [*tools.COMMON_FLAGS, *tools.subject_flags(family, cpp_class)]
    objects = [*tools.objects(family, ".cpp", *compiler), *tools.objects(family, ".S", *compiler)]
    tools.call(*compiler, *flags, tools.PROGRAMS / program, *objects, "-o", elf)
    *lines, last = (line.text for line in run([Node(BOARDS[board], elf)], 60, until="done"))
    assert last == "done"
    values = defaultdict(list)
    for name, value in map(str.split, lines):
        values[name].append(int(value))
    return dict(values)


# The Mega's longer return addresses move what a kernel wipes, alike for a family of ciphers.
ON_MEGA = [a for a in ALGORITHMS if a.family.is_mac or a.cpp_class == a.family.classes[0]]


@pytest.mark.parametrize(
    ("algorithm", "board"),
    [(each, "uno") for each in ALGORITHMS] + [(each, "mega") for each in ON_MEGA],
    ids=str,
)
def test_no_step_leaves_a_secret_on_the_stack(algorithm, board, tmp_path):
    values = reported("stack_residue.cpp", algorithm.family, board, tmp_path, algorithm.cpp_class)
    assert values.pop("control")[0] > 12
    assert values.pop("unwatched")[0] > 16, "the steps go deeper than the program looks"
    cases = cases_of(algorithm)
    assert values == dict.fromkeys(cases.STACK_STEPS, [0] * cases.STACK_SHAPES)


# A cipher, and the MAC that SecOC uses too.
@pytest.mark.parametrize(
    "algorithm", [a for a in ALGORITHMS if a.name in ("ascon-aead128", "aes-128-cmac")], ids=str
)
def test_a_refused_message_leaves_neither_its_right_tag_nor_its_plaintext(algorithm, tmp_path):
    values = reported("opener_residue.cpp", algorithm.family, "uno", tmp_path, algorithm.cpp_class)
    assert values.pop("control")[0] >= 7
    assert values.pop("unwatched")[0] > 16, "the steps go deeper than the program looks"
    cases = ["seal", "later-seal", "unprepared", "fd-seal", "inline", "unexpected"]
    assert values == {case: [0] for case in cases + ["secoc"] * algorithm.family.is_mac}


def test_secocs_general_frames_take_the_same_cycles_for_any_secret(tmp_path):
    (family,) = (each for each in FAMILIES if each.name == "aes_cmac")
    values = reported("secoc_cycles.cpp", family, "uno", tmp_path)
    assert len(values) == 9
    for call, cycles in values.items():
        assert cycles == [cycles[0]] * 6, call
        assert cycles[0] != 0, f"{call} gave another status"


@pytest.mark.parametrize("family", [each for each in FAMILIES if not each.is_mac], ids=str)
def test_a_payload_that_was_not_announced_still_gets_a_fresh_keystream(family, tmp_path):
    values = reported("unannounced_payload.cpp", family, "uno", tmp_path)
    assert values == {name: [1] for name in family.classes}


def test_tables_stay_within_reach_on_a_mega_whose_sketch_has_64_kb_of_its_own(tmp_path):
    """A table beyond LPM's reach would silently turn a cipher into a weaker one."""
    kernels = {path for family in FAMILIES for path in tools.objects(family, ".S", *boards.MEGA)}
    sketch, elf = tools.PROGRAMS / "large_tables.S", tmp_path / "sketch.elf"
    tools.call(*boards.MEGA, "-Wl,--no-gc-sections", sketch, *sorted(kernels), "-o", elf)

    rows = map(str.split, tools.call("avr-objdump", "--syms", *kernels).splitlines())
    tables = {row[-1] for row in rows if row[2:] and row[-3].startswith(".progmem")}
    symbols = map(str.split, tools.call("avr-nm", elf).splitlines())
    addresses = [int(row[0], 16) for row in symbols if row[-1] in tables]
    assert len(addresses) >= 7
    assert max(addresses) < 0x8000
