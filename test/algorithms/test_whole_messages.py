"""Detached seals and CAN FD frames under each algorithm, against its own one-shot call."""

import pytest

from support.algorithms import boards, host, whole_cases
from support.algorithms.families import ALGORITHMS

# Two ciphers whose body leaves before the tag, of which one has a StreamCache, and a plain MAC.
SAMPLE = ("ascon-aead128", "tinyjambu-128", "chaskey-12")
EDGES = (1, 4, 8, 9, 16, 33, 59, 64)
EVERY_LENGTH = range(1, 65)
TIMED_LENGTHS = (8, 33)
SLOW_FRAME_CYCLES = 150_000
REFUSED = ("aes-128-gcm", "aes-192-gcm", "aes-256-gcm", "chacha20-poly1305", "poly1305")
ALLOWED = [each for each in ALGORITHMS if each.name not in (*REFUSED, "ascon-prfshort")]


def sample_and_sweep(names):
    sample = [pytest.param(a, EDGES, id=a.name) for a in ALLOWED if a.name in names]
    sweep = [pytest.param(a, EVERY_LENGTH, id=f"{a}-all", marks=pytest.mark.sweep) for a in ALLOWED]
    return pytest.mark.parametrize(("algorithm", "lengths"), sample + sweep)


@sample_and_sweep(["schwaemm-128-128"])
def test_the_portable_code_gives_the_right_frames(algorithm, lengths):
    jobs = whole_cases.jobs(algorithm, lengths)
    outcomes = host.run_whole(algorithm, jobs)
    for job, got, right in zip(jobs, outcomes, whole_cases.expected(algorithm, jobs), strict=True):
        assert got == right, job


@sample_and_sweep(SAMPLE)
def test_the_uno_gives_the_right_frames_in_the_same_cycles_for_any_secret(algorithm, lengths):
    jobs = whole_cases.jobs(algorithm, lengths)
    if algorithm.frame_cycles > SLOW_FRAME_CYCLES:
        jobs = jobs[::4]  # still every length, but in fewer layouts
    groups = [whole_cases.with_other_secrets(job) for job in jobs if job.length in TIMED_LENGTHS]
    jobs += [job for group in groups for job in group[1:]]
    run = boards.run(algorithm, "uno", jobs, "-DPROBE_WHOLE")
    for job, right in zip(jobs, whole_cases.expected(algorithm, jobs), strict=True):
        assert run.outcomes[job] == right, job
    assert len(groups) >= 3
    for group in groups:
        run.assert_same_cycles(group)
