"""What frames without the key cost a true stream: the figures of docs/reference/security.md."""

import random
from itertools import product

import pytest

from canseal.simulator import Inject
from support import frame_model, layouts, streams
from support.layouts import Stream
from support.streams import Role

ID = 0x120
PERIOD_MS = 7  # shares no factor with the guess interval or the junk's
ROLES = [Role(ID, period_ms=PERIOD_MS), Role(receives=(ID,))]
SECONDS = 5
GUESSES_A_SECOND = 10
FIRST_COUNTER = 1 << 24


def evenly(count, _choose):
    """They gain one gap over the run, so they meet the receiver's guesses at every distance."""
    return [n * SECONDS / (count + 1) for n in range(count + 1)]


def at_random(count, choose):
    return sorted(choose.uniform(0, SECONDS) for _ in range(count))


# The stream flows from each new guess until junk spends it: on average for a whole gap between
# random frames, and for half a gap between even ones.
@pytest.mark.parametrize(
    ("rate", "spacing", "least", "most"),
    [
        (20, evenly, 0.18, 0.35),
        (20, at_random, 0.35, 0.65),
        (100, evenly, 0.025, 0.1),
        (100, at_random, 0.06, 0.14),
    ],
)
def test_junk_on_its_identifier_leaves_a_part_of_a_stream(
    rate, spacing, least, most, tmp_path, record_property
):
    choose = random.Random(1)
    junk = [Inject(at, ID, choose.randbytes(8)) for at in spacing(rate * SECONDS, choose)]
    outcome = streams.run(ROLES, SECONDS, tmp_path, junk)
    share = outcome.counts(1, "received")[ID] / outcome.figure(0, "sent")
    record_property("share_delivered", share)
    assert least < share < most
    assert outcome.drops(1)["BadTag"] <= GUESSES_A_SECOND * SECONDS + 1


def test_a_lucky_guess_placed_ahead_costs_the_messages_that_it_skips(tmp_path, record_property):
    at, ahead, forged = 0.3, 250, 1_000_000
    quiet = streams.run(ROLES, at, tmp_path)
    last = [frame for frame in quiet.frames if frame.can_id == ID][-1]
    counter = FIRST_COUNTER + last.data[-1] + ahead
    # The key stands in for luck.
    guess = frame_model.seal(streams.KEY, ID, False, "aead", counter, forged.to_bytes(4, "little"))

    outcome = streams.run(ROLES, 2.6, tmp_path, [Inject(at, ID, guess)])
    (_, first), (_, accepted), (_, resumed) = outcome.runs(1, ID)
    assert accepted == forged
    lost = outcome.figure(0, "sent") - first - (outcome.counts(1, "received")[ID] - 1)
    record_property("lost", lost)
    # Answers to the receiver's requests spend some of the skipped counters. Afterwards the stream
    # may have to wait for a guess.
    assert 0.8 * ahead < lost <= ahead + 1000 / GUESSES_A_SECOND / PERIOD_MS + 1
    assert resumed < outcome.figure(0, "sent")


JUNK_ON = {"both": (0x120, 0x121), "body": (0x120,), "seal": (0x121,)}


def share_under_junk(stream, buffered, place, seconds, folder):
    """Of 100 messages a second, under as many random frames. run() fails on a wrong message."""
    choose, ids = random.Random(1), JUNK_ON[place]
    times = sorted(choose.uniform(0, seconds) for _ in range(100 * seconds))
    junk = [Inject(at, choose.choice(ids), choose.randbytes(8)) for at in times]
    boards = layouts.pair(stream, buffered=buffered, period_ms=10)
    outcome = layouts.run(boards, seconds, folder, junk)
    assert sum(frame.node is None for frame in outcome.frames) == len(junk)
    assert outcome.numbers(1, "from", stream)[0] < 20
    print(f"{stream}, {buffered=}, junk on {place}: {outcome.share(stream):.1%}")
    return outcome.share(stream)


def sweep(*values):
    return pytest.param(*values, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    ("mode", "buffered", "place", "seconds"),
    [
        ("aead", False, "both", 2),
        *(sweep(*each, SECONDS) for each in product(["aead", "auth"], [False, True], JUNK_ON)),
    ],
)
def test_a_detached_seal_delivers_nine_tenths_under_junk(mode, buffered, place, seconds, tmp_path):
    assert share_under_junk(Stream(mode=mode), buffered, place, seconds, tmp_path) >= 0.9


# Junk spoils a message if it comes between its frames, which here take a quarter of the time.
@pytest.mark.sweep
@pytest.mark.parametrize("place", JUNK_ON)
@pytest.mark.parametrize("buffered", [False, True])
def test_a_body_of_eight_frames_loses_more_to_junk(buffered, place, tmp_path):
    assert share_under_junk(Stream(length=64), buffered, place, SECONDS, tmp_path) >= 0.65


@pytest.mark.sweep
def test_the_compact_layout_loses_most_long_messages_to_the_same_junk(tmp_path):
    assert 0 < share_under_junk(Stream(seal_id=0), False, "body", SECONDS, tmp_path) < 0.15


def test_stray_frames_before_a_long_body_cost_a_polled_receiver_one_message_at_most(tmp_path):
    stream = Stream(length=64)
    boards = layouts.pair(stream)
    quiet = layouts.run(boards, 0.15, tmp_path)
    pause = max(frame.seconds for frame in quiet.frames if frame.can_id == stream.seal_id) + 0.004
    outcome = layouts.run(boards, 0.4, tmp_path, [Inject(pause, stream.id, bytes(8))] * 3)
    (first,) = outcome.numbers(1, "from", stream)
    assert outcome.messages(1, stream) >= outcome.messages(0, stream) - first - 1
    assert outcome.drops(1)["HalfUnfinished"] >= 1
