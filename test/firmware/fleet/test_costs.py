"""What a rotation of three Unos takes. `make figures PARTS=rotation` records these figures."""

import statistics

import pytest

from firmware.fleet.testbed import BUFFERED, COMMANDS, POLLED, Board, Testbed, stream

pytestmark = pytest.mark.sweep

NAMES = ("first", "second", "third")
RING = [stream(f"S{n}", 0x100 + n, NAMES[n], NAMES[(n + 1) % 3]) for n in range(3)]
ROTATIONS = 3


def ring(folder, period_ms, *board, **options):
    periods = {each["name"]: period_ms + n for n, each in enumerate(RING)}
    return Testbed(folder, {name: Board(*board, **options) for name in NAMES}, RING, periods)


def peaks(bed):
    return {
        word: max(int(bed.said_by(name, word)[-1][1]) for name in NAMES)
        for word in ("poll", "stack")
    }


@pytest.mark.parametrize("pause_ms", [0, 100])
@pytest.mark.parametrize("driver", [POLLED, BUFFERED], ids=["polled", "buffered"])
def test_rotations_of_a_ring(tmp_path, driver, pause_ms, record_property):
    bed = ring(tmp_path, 200 if pause_ms else 10, driver, pause_ms)
    spans = []
    with bed.running() as run:
        bed.await_deliveries()
        for _ in range(ROTATIONS):
            spans.append(bed.rotate(COMMANDS))
            run.let_pass(1)
        bed.await_deliveries()
    bed.check_soundness()
    lost = [count for start, end in spans for count in bed.lost(start, end + 1).values()]
    times = [at for each in RING for at, _ in bed.sent(each["name"])]
    sent = sum(start <= at <= end + 1 for at in times for start, end in spans)
    record_property("seconds", round(statistics.median(end - start for start, end in spans), 3))
    record_property("lost_and_sent", (sum(lost), sent))
    record_property("most_lost", max(lost))
    record_property("peaks", peaks(bed))
    assert all(max(bed.lost_with_room(start, end + 1).values()) <= 2 for start, end in spans)


@pytest.mark.parametrize("pause_ms", [0, 100])
@pytest.mark.parametrize("driver", [POLLED, BUFFERED], ids=["polled", "buffered"])
def test_the_ring_without_fleet(tmp_path, driver, pause_ms, record_property):
    bed = ring(tmp_path, 200 if pause_ms else 10, driver, pause_ms, fields={"rotation": False})
    seconds = 20 if pause_ms else 5
    bed.run_alone(seconds + 3)
    bed.check_soundness()
    lost = sum(bed.lost(2, seconds + 2).values())
    sent = sum(2 <= at <= seconds + 2 for each in RING for at, _ in bed.sent(each["name"]))
    record_property("lost_and_sent", (lost, sent))
    record_property("peaks", peaks(bed))
    assert lost < sent / 2
