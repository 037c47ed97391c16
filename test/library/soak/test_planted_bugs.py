"""Each guarantee's check must fail, by that guarantee's name, on a library with a bug in it."""

import subprocess

import pytest

from support.algorithms.tools import made_once
from support.planting import COMPILER, NATIVE, build, plant
from support.tool import ROOT, call

# The guarantee, the text that is replaced, and what replaces it.
SOAK_BUGS = {
    "an epoch is stored once": ("G1", "cursor_ = kPairBytes;", "cursor_ = kRecordBytes;"),
    "an answer to an earlier start is taken": (
        "G2",
        "memcmp(&challenge, &node.self, sizeof challenge) == 0",
        "challenge.node == node.self.node",
    ),
    "halves of two messages are joined": ("G3", "!(hadHalf && lost == 0)", "!hadHalf"),
    "syncs are too rare": ("G4", "node.syncMillis + ", "3 * node.syncMillis + "),
}
# These name the kind of node too. `make test` plants only the first.
WHOLE_BUGS = {
    "a seal outruns its body": ("G4", "outbox.overtakes(index)", "false", "Seals"),
    "an answer spends no counter": (
        "G1",
        "writeSync(node, data, 1)",
        "writeSync(node, data, 0)",
        "Seals",
    ),
    "a seal's counter stays open": ("G2", "next.add(steps);", "next.add(steps - 1);", "Seals"),
    "one byte of a seal is compared": (
        "G3",
        "equalQuickly<kSealTagBytes>",
        "equalQuickly<1>",
        "Seals",
    ),
    "an inline counter stays open": ("G2", "stream.next = counter;", "", "Fd"),
    "padding is not checked": ("G3", "padding |= frame.data[content];", "", "Fd"),
}
PACED_BUGS = {
    "a late outbox is never started": ("G4", "node.streamsJoined = true;", ""),
    "a slow poll takes one step": ("G4", "pace.slow() ? catchUp(elapsed) : step()", "step()"),
}
# These name their test file too.
PLAIN_BUGS = {
    "an epoch is used early": (
        "G1",
        "return margin >= 0 && ",
        "return ",
        "node/recovery_test.cpp",
    ),
    "a failed guess is free": (
        "G5",
        "guesses -= guessCost;\n      askForSync",
        "askForSync",
        "node/guess_limit_test.cpp",
    ),
    "a quarter of the ring is used": (
        "G6",
        "epochByte % kPairs",
        "epochByte % 4",
        "store/wear_test.cpp",
    ),
}


def build_and_run(sources, units, *arguments, options=()):
    program = sources.parent / "program"
    build(sources, units, program, options)
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, timeout=600
    )


@pytest.mark.parametrize("bug", SOAK_BUGS)
def test_the_soak_finds(bug, tmp_path):
    guarantee, old, new = SOAK_BUGS[bug]
    units = [ROOT / "test/library/soak/soak.cpp"]
    result = build_and_run(
        plant(tmp_path, (old, new)), units, "600000", "6000", "1", options=["-Og"]
    )
    assert result.returncode == 1
    assert result.stdout.startswith(f"{guarantee} broken: ")


@pytest.mark.parametrize(
    "bug",
    [pytest.param(bug, marks=[pytest.mark.sweep] * (n > 0)) for n, bug in enumerate(WHOLE_BUGS)],
)
def test_the_soak_of_whole_messages_finds(bug, tmp_path):
    guarantee, old, new, subject = WHOLE_BUGS[bug]
    units = [ROOT / "test/library/soak/soak.cpp"]
    options = ["-DSOAK_WHOLE", f"-DSOAK_SUBJECT={subject}"]
    result = build_and_run(
        plant(tmp_path, (old, new)), units, "300000", "3000", "1", options=options
    )
    assert result.returncode == 1
    assert result.stdout.startswith(f"{guarantee} broken: ")


@pytest.mark.parametrize("bug", PACED_BUGS)
def test_the_paced_soak_finds(bug, tmp_path):
    guarantee, old, new = PACED_BUGS[bug]
    bus = [NATIVE / f"node/timed/{name}.cpp" for name in ("timeline", "controller", "timed_board")]
    units = [ROOT / "test/library/soak/paces.cpp", *bus]
    result = build_and_run(plant(tmp_path, (old, new)), units, "50000", "200", "1")
    assert result.returncode == 1
    assert result.stdout.startswith(f"{guarantee} broken: ")


@pytest.mark.parametrize("bug", PLAIN_BUGS)
def test_the_plain_tests_find(bug, tmp_path):
    guarantee, old, new, tests = PLAIN_BUGS[bug]
    command = (*COMPILER, "-c", NATIVE / "main.cpp")
    main = made_once("doctest.o", [NATIVE], command, lambda to: call(*command, "-o", to))
    cases = f"--test-case={guarantee}:*"
    result = build_and_run(plant(tmp_path, (old, new)), [NATIVE / tests], cases, options=[main])
    assert result.returncode == 1
    assert f"TEST CASE:  {guarantee}: " in result.stdout
    assert "ERROR: CHECK(" in result.stdout


def test_a_bug_with_no_place_to_go_is_an_error(tmp_path):
    with pytest.raises(AssertionError, match="is in 0 places"):
        plant(tmp_path, ("no such line", ""))
