"""Detached seals in sketches as makers write them. A message arrives, or its loss is told."""

import random
from dataclasses import replace
from itertools import product

import pytest

from canseal.simulator import Inject, Reset
from support import layouts
from support.layouts import Board, Stream, pair

SHORT, LONG = Stream(), Stream(length=64)
STREAMS = {
    "8": SHORT,
    "64": LONG,
    "8-seal-first": Stream(seal_id=0x11F, mode="auth"),
    "20-seal-first": Stream(seal_id=0x11F, length=20),
}
SLOW = {"pause_ms": 50, "prints": True}
SENDER, RECEIVER = 0, 1


def streams_and_drivers(*sample):
    """`make test` takes only the named ones."""
    cases = []
    for name, driver in product(STREAMS, ["polled", "buffered"]):
        marks = [] if f"{name}-{driver}" in sample else [pytest.mark.sweep]
        values = (STREAMS[name], driver == "buffered")
        cases.append(pytest.param(*values, id=f"{name}-{driver}", marks=marks))
    return pytest.mark.parametrize(("stream", "buffered"), cases)


def assert_all_arrive(outcome, stream, least):
    assert outcome.share(stream) == 1
    assert outcome.messages(RECEIVER, stream) >= least


def assert_all_arrive_unless_two_buffers_overflow(outcome, stream, buffered, least):
    if buffered or stream.length <= 8 or outcome.share(stream) == 1:
        assert_all_arrive(outcome, stream, least)
    else:
        assert outcome.figure(RECEIVER, "overflows") > 0
        assert outcome.diagnosis(RECEIVER, stream) in ("PolledTooSlowly", "Overflow")


@streams_and_drivers("20-seal-first-polled")
def test_a_sender_that_prints_and_delays_loses_nothing(stream, buffered, tmp_path):
    outcome = layouts.run(pair(stream, sender=SLOW, buffered=buffered), 0.4, tmp_path)
    assert_all_arrive(outcome, stream, 4)


@pytest.mark.parametrize("sender", [pytest.param({"period_ms": 60}, marks=pytest.mark.sweep), SLOW])
@streams_and_drivers("8-polled", "64-polled", "64-buffered")
def test_a_receiver_that_prints_and_delays(stream, buffered, sender, tmp_path):
    outcome = layouts.run(pair(stream, sender, SLOW, buffered=buffered), 0.45, tmp_path)
    assert_all_arrive_unless_two_buffers_overflow(outcome, stream, buffered, 4)


@streams_and_drivers("8-seal-first-buffered")
def test_two_sends_in_a_row_keep_their_order(stream, buffered, tmp_path):
    outcome = layouts.run(pair(stream, in_a_row=2, buffered=buffered), 0.25, tmp_path)
    assert outcome.messages(SENDER, stream) == outcome.counts(SENDER, "next")[stream.id]
    assert_all_arrive_unless_two_buffers_overflow(outcome, stream, buffered, 12)
    ends = [frame.can_id == stream.seal_id for frame in outcome.frames if not frame.extended]
    assert ends == ([False] * -(-stream.length // 8) + [True]) * outcome.messages(SENDER, stream)


@pytest.mark.parametrize("late", ["sender", "receiver"])
@streams_and_drivers("8-polled")
def test_either_end_may_start_late(stream, buffered, late, tmp_path):
    boards = pair(stream, buffered=buffered, **{late: {"start_ms": 200}})
    outcome = layouts.run(boards, 0.4, tmp_path)
    assert_all_arrive(outcome, stream, 4)


@pytest.mark.parametrize("end", [SENDER, RECEIVER])
@streams_and_drivers("64-buffered")
def test_a_stream_resumes_after_a_reset_inside_a_message(stream, buffered, end, tmp_path):
    boards = pair(stream, buffered=buffered)
    quiet = layouts.run(boards, 0.15, tmp_path)
    inside = max(frame.seconds for frame in quiet.frames if frame.can_id == stream.id) - 0.0002
    outcome = layouts.run(boards, 0.4, tmp_path, [Reset(inside, end)])
    _, (resumed_at, _, _) = outcome.said(RECEIVER, "from")
    assert resumed_at < inside + 0.15
    assert outcome.counts(RECEIVER, "next") == outcome.counts(SENDER, "next")


@streams_and_drivers("64-polled", "8-buffered")
def test_a_sender_that_nobody_acknowledges_is_held_up_briefly_and_counts_it(
    stream, buffered, tmp_path
):
    alone = Board(sends=(stream,), buffered=buffered, in_a_row=2)
    outcome = layouts.run([alone], 0.4, tmp_path, drain=0.1)
    print(f"{stream}, {buffered=}: send() takes up to {outcome.figure(SENDER, 'send')} µs")
    assert outcome.figure(SENDER, "send") < 45_000
    drops, offered = outcome.drops(SENDER), outcome.counts(SENDER, "next")[stream.id]
    assert drops["SendFailed"] + drops.get("QueueFull", 0) >= offered >= 8


@streams_and_drivers("8-seal-first-polled")
def test_other_traffic_that_fills_two_thirds_of_the_bus_costs_nothing(stream, buffered, tmp_path):
    choose = random.Random(1)
    load = [
        Inject(choose.uniform(0, 0.3), choose.choice([0x010, 0x700]), choose.randbytes(8))
        for _ in range(850)
    ]
    outcome = layouts.run(pair(stream, buffered=buffered), 0.3, tmp_path, load)
    assert_all_arrive(outcome, stream, 7)


@streams_and_drivers()
def test_a_bus_that_is_held_by_urgent_frames_holds_up_send_for_a_limited_time(
    stream, buffered, tmp_path
):
    flood = [Inject(0.15, 0x010, bytes(8))] * 2400  # for 0.6 s
    outcome = layouts.run(pair(stream, buffered=buffered), 1.2, tmp_path, flood)
    print(f"{stream}, {buffered=}: send() takes up to {outcome.figure(SENDER, 'send')} µs")
    assert outcome.figure(SENDER, "send") < 280_000
    assert outcome.counts(RECEIVER, "next") == outcome.counts(SENDER, "next")
    (first,) = outcome.numbers(RECEIVER, "from", stream)
    lost = outcome.counts(SENDER, "next")[stream.id] - first - outcome.messages(RECEIVER, stream)
    drops = outcome.drops(SENDER)
    assert 0 < lost <= drops.get("SendFailed", 0) + drops.get("QueueFull", 0)


def test_one_node_sends_and_receives_in_several_layouts(tmp_path):
    compact, reply = Stream(0x130, 0, length=4), Stream(0x140, 0x13F, length=20, mode="auth")
    first = Board(sends=(LONG, compact), receives=(reply,), period_ms=40)
    second = replace(first, sends=first.receives, receives=first.sends, start_ms=20)
    outcome = layouts.run([first, second], 0.45, tmp_path)
    for stream, sender, receiver in ((LONG, 0, 1), (compact, 0, 1), (reply, 1, 0)):
        (since,) = outcome.numbers(receiver, "from", stream)
        assert outcome.messages(receiver, stream) == outcome.messages(sender, stream) - since >= 5
