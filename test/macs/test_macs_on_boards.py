"""Each MAC on a simulated Uno and Mega, against the host's portable code."""

from dataclasses import replace
from functools import cache
from itertools import chain

import pytest

from support.ciphers import boards, host
from support.ciphers.jobs import Option
from support.macs import cases
from support.macs.families import MACS
from support.macs.jobs import MacMessage

on_both_boards = pytest.mark.parametrize("board", ["uno", "mega"])


# With this scope pytest keeps a MAC's tests together, and so in one process.
@pytest.fixture(scope="module", params=MACS, ids=str)
def mac(request):
    return request.param


@cache
def run_on(board, mac) -> boards.Run:
    jobs = [*cases.interrupted(mac, board), *chain(*cases.stack_watches(mac, board))]
    if board == "uno":
        jobs += chain(*cases.timed(mac).values())
    else:
        jobs += cases.timed(mac)["frame"] + cases.portable(mac)
    return boards.run(mac, board, jobs)


@on_both_boards
def test_gives_the_hosts_bytes_and_wipes_its_state(mac, board):
    run = run_on(board, mac)
    jobs = [job for job in run.outcomes if isinstance(job, MacMessage)]
    for job, expected in zip(jobs, host.run(mac, jobs), strict=True):
        assert run.outcomes[job] == (replace(expected, ok=True) if job.nonce else expected), str(
            job
        )
    assert not run.overran_a_buffer
    assert run.interrupts > 3 * sum(Option.INTERRUPTED in job.options for job in jobs)


def test_keeps_the_calling_convention(mac):
    assert not run_on("mega", mac).clobbered_a_register


def test_each_step_takes_the_same_cycles_for_any_key_and_message(mac):
    shapes = cases.timed(mac)
    for jobs in shapes.values():
        run_on("uno", mac).assert_same_cycles(jobs)
    run_on("mega", mac).assert_same_cycles(shapes["frame"])


@on_both_boards
def test_no_step_leaves_a_secret_on_the_stack(mac, board):
    for jobs in cases.stack_watches(mac, board):
        one, other = (run_on(board, mac).outcomes[job] for job in jobs)
        assert one.untouched_bytes > 16, "the stack reaches the program's variables"
        leaking = [step for step in one.checksums if one.checksums[step] != other.checksums[step]]
        assert leaking == ["control"], jobs[0]


def test_stays_in_budget(mac):
    run = run_on("uno", mac)
    cycles = {shape: run.outcomes[jobs[0]].cycles for shape, jobs in cases.timed(mac).items()}
    frame = cycles["frame"]
    figures = {
        "frame_cycles": frame["start"] + frame["finish"],
        "last_step_cycles": frame["finish"],
        "flash_bytes": boards.flash_bytes(mac),
    }
    print(mac, figures, cycles, sep="\n")
    print(f"object {run.facts.object_bytes} bytes, State {run.facts.state_bytes} bytes")
    assert {name: value for name, value in figures.items() if value > getattr(mac, name)} == {}
