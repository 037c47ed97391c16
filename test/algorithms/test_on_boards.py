"""Each algorithm on a simulated Uno and Mega, against the host's portable code."""

from functools import cache
from itertools import chain

import pytest

from canseal.boards import BOARDS
from canseal.model.ciphers import catalogue
from canseal.study.bench.rigs import build_sketches
from support import sizes
from support.algorithms import boards, host
from support.algorithms.cases import cases_of
from support.algorithms.families import ALGORITHMS
from support.algorithms.jobs import Frame, FrameOutcome, Option


# With this scope pytest keeps an algorithm's tests together, and so in one process.
@pytest.fixture(scope="module", params=ALGORITHMS, ids=str)
def algorithm(request):
    return request.param


@pytest.fixture
def cases(algorithm):
    return cases_of(algorithm)


@cache
def run_on(board, algorithm) -> boards.Run:
    cases = cases_of(algorithm)
    jobs = cases.on_board(board)
    if board == "uno":
        jobs += chain(*cases.timed().values(), *cases.frames())
    else:
        jobs += cases.timed()["frame"] + cases.portable()
    return boards.run(algorithm, board, jobs)


@pytest.mark.parametrize("board", ["uno", "mega"])
def test_gives_the_hosts_bytes_and_wipes_its_state(algorithm, cases, board):
    run = run_on(board, algorithm)
    jobs = [job for job in run.outcomes if not isinstance(job, Frame)]
    for job, expected in zip(jobs, host.run(algorithm, jobs), strict=True):
        assert run.outcomes[job] == job.wiped(expected), str(job)
    assert not run.overran_a_buffer
    interrupted = sum(Option.INTERRUPTED in job.options for job in jobs)
    assert run.interrupts > cases.INTERRUPTS_PER_JOB * interrupted


def test_keeps_the_calling_convention(algorithm):
    assert not run_on("mega", algorithm).clobbered_a_register


def test_each_step_takes_the_same_cycles_for_any_secret(algorithm, cases):
    shapes = cases.timed()
    for jobs in shapes.values():
        run_on("uno", algorithm).assert_same_cycles(jobs)
    run_on("mega", algorithm).assert_same_cycles(shapes["frame"])


def test_frames_follow_the_format_and_only_true_ones_open(algorithm, cases):
    for job in chain(*cases.frames()):
        expected = FrameOutcome(True, cases.frame_data(job), False, b"", True, job.payload)
        assert run_on("uno", algorithm).outcomes[job] == expected, job


def test_seal_accept_and_reject_take_the_same_cycles_for_any_secret(algorithm, cases):
    for jobs in cases.frames():
        run_on("uno", algorithm).assert_same_cycles(jobs)


def test_stays_in_budget(algorithm, cases):
    run = run_on("uno", algorithm)
    figures = cases.cycle_figures(run.outcomes)
    figures["flash_bytes"] = (boards.flash_bytes(algorithm), algorithm.flash_bytes)
    print(algorithm, {name: measured for name, (measured, _) in figures.items()})
    for shape, jobs in cases.timed().items():
        print(f"{shape}: {run.outcomes[jobs[0]].cycles}")
    print(f"object {run.facts.object_bytes} bytes, State {run.facts.state_bytes} bytes")
    assert {name: pair for name, pair in figures.items() if pair[0] > pair[1]} == {}


def assert_a_sender_and_a_receiver_sketch_fit_the_uno(algorithm):
    cases = cases_of(algorithm)
    if algorithm.name not in catalogue():
        pytest.skip("the sketches take only what the catalogue lists")
    run = run_on("uno", algorithm)
    frame_stack = max(run.outcomes[job].stack_bytes for job, *_ in cases.frames())
    # The probe keeps all on its stack. Both sketches' key and the sender's State are static.
    stack = sizes.SKETCH_STACK_BYTES + frame_stack - run.facts.object_bytes
    images = build_sketches(BOARDS["uno"], catalogue()[algorithm.name])
    sender, receiver = map(sizes.size_of, images)
    print(f"{algorithm}: sender {sender}, receiver {receiver}, stack {stack}")
    assert max(sender.flash, receiver.flash) <= sizes.UNO_FLASH_BYTES
    assert max(sender.ram - run.facts.state_bytes, receiver.ram) + stack <= sizes.UNO_RAM_BYTES


# The first needs the most flash, and the others the most RAM.
@pytest.mark.parametrize("name", ["schwaemm-256-256", "romulus-t", "aes-256-gcm"])
def test_the_largest_algorithms_sketches_fit_the_uno(name):
    (largest,) = (each for each in ALGORITHMS if each.name == name)
    assert_a_sender_and_a_receiver_sketch_fit_the_uno(largest)


@pytest.mark.sweep
def test_a_sender_and_a_receiver_sketch_fit_the_uno(algorithm):
    assert_a_sender_and_a_receiver_sketch_fit_the_uno(algorithm)
