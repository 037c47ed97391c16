"""Keys are replaced in running firmware, by `canseal rotate` through the slcan adapter."""

import subprocess
from collections import Counter

import pytest

from canseal.simulator import Replug, Reset, Unplug
from firmware.fleet.testbed import (
    BUFFERED,
    COMMANDS,
    FD,
    LOAD,
    POLLED,
    RETIRE,
    TELEMETRY,
    USE,
    Board,
    Testbed,
    begins_order,
    car,
    stream,
)
from support.tool import CANSEAL, cause_of, rows

MOST_LOST = 2
NAMES = ("controller", "brake", "display")
BRAKE, DISPLAY = 2, 3  # their node numbers
# No two streams keep step, or a polled controller would lose frames without any rotation.
QUICK = {"Command": 20, "Speed": 23, "Button": 101}
BESIDE_100_MS = {"Command": 450, "Speed": 200, "Button": 101}


def boards(driver=POLLED, brake_pause_ms=0):
    return {name: Board(driver, brake_pause_ms if name == "brake" else 0) for name in NAMES}


def rotate_and_count(bed, group, *options, but=(), after=1):
    """What each stream loses from the first order until `after` seconds after the last."""
    start, end = bed.rotate(group, *options)
    bed.run.let_pass(after)
    bed.await_deliveries(but)
    lost = bed.lost_with_room(start, end + after)
    return {pair: count for pair, count in lost.items() if pair not in but}


def assert_replaced(bed, group, members, generation=1):
    """The members hold the new key, and no earlier one."""
    newest, *earlier = bed.key_file(group).keys()
    assert (newest.generation, bed.key_file(group).next) == (generation, None)
    for name in bed.boards:
        assert (newest.key in bed.image(name)) == (name in members)
    assert not any(each.key in bed.image(name) for each in earlier for name in members)


def test_two_groups_are_rotated_and_a_node_is_revoked_while_streams_run(tmp_path):
    bed = Testbed(tmp_path, boards(brake_pause_ms=100), car(), BESIDE_100_MS)
    with_display = [("Speed", "display"), ("Button", "controller")]
    with bed.running() as run:
        bed.await_deliveries()
        lost = rotate_and_count(bed, COMMANDS)
        assert max(lost.values()) <= MOST_LOST, lost
        lost = rotate_and_count(bed, TELEMETRY, "--without", "display", but=with_display)
        assert max(lost.values()) <= MOST_LOST, lost
        revoked = run.seconds
        run.let_pass(2)

    assert sum(at > revoked for at, _ in bed.sent("Button")) > 10
    assert sum(at > revoked for at, _ in bed.received("Speed", "controller")) > 5
    for pair in with_display:
        assert bed.received(*pair)[-1][0] < revoked
    assert_replaced(bed, COMMANDS, ["controller", "brake"])
    assert_replaced(bed, TELEMETRY, ["controller", "brake"])
    assert bed.key_file(COMMANDS).keys()[-1].key not in bed.image("display")
    assert len(bed.secrets) == 7
    bed.check_soundness()


SECOC = {"key_file": "commands.key", "cipher": "aes-128-cmac"}
LAYOUTS = {
    "compact": (POLLED, COMMANDS, {}),
    "buffered": (BUFFERED, COMMANDS, {}),
    "two-frame": (POLLED, COMMANDS, {"length": 8}),
    "two-frame-buffered": (BUFFERED, COMMANDS, {"length": 8}),
    "detached": (POLLED, COMMANDS, {"length": 8, "seal_id": 0x101}),
    "detached-long-buffered": (BUFFERED, TELEMETRY, {"length": 24, "seal_id": 0x101}),
    "fd-inline": (FD, COMMANDS, {"length": 24, "fd": True}),
    "fd-detached": (FD, TELEMETRY, {"length": 64, "fd": True, "seal_id": 0x101}),
    "secoc": (POLLED, SECOC, {"profile": "secoc-1", "data_id": 7}),
}


@pytest.mark.sweep
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stream_at_100_hz_runs_through_three_rotations(tmp_path, layout):
    driver, group, fields = LAYOUTS[layout]
    streams = [stream("Fast", 0x100, "sender", "receiver", group=group, **fields)]
    pair = {"sender": Board(driver), "receiver": Board(driver)}
    bed = Testbed(tmp_path, pair, streams, {"Fast": 10})
    with bed.running() as run:
        bed.await_deliveries()
        lost = [rotate_and_count(bed, group)["Fast", "receiver"] for _ in range(3)]
    assert len(bed.sent("Fast")) > 90 * run.seconds
    assert max(lost) <= MOST_LOST
    assert_replaced(bed, group, pair, generation=3)
    bed.check_soundness()


@pytest.mark.sweep
@pytest.mark.parametrize("driver", [POLLED, BUFFERED], ids=["polled", "buffered"])
def test_a_node_that_pauses_for_a_second_takes_its_orders(tmp_path, driver):
    streams = [stream("Up", 0x100, "slow", "quick"), stream("Down", 0x101, "quick", "slow")]
    pair = {"slow": Board(driver, 1000), "quick": Board()}
    bed = Testbed(tmp_path, pair, streams, {"Up": 1000, "Down": 2500})
    with bed.running():
        bed.await_deliveries(but=[("Down", "slow")])
        lost = rotate_and_count(bed, COMMANDS, after=3)
    assert lost["Up", "quick"] <= MOST_LOST
    assert lost["Down", "slow"] <= MOST_LOST
    assert_replaced(bed, COMMANDS, pair)
    bed.check_soundness()


def once(condition, event):
    """A reaction to the first frame that meets the condition. `met` lists that frame."""

    def react(frame):
        if not react.met and condition(frame):
            react.met.append(frame)
            return event(frame)
        return None

    react.met = []
    return react


# From an order's first piece: among its pieces, while it is stored, and after its receipt.
MOMENTS = [(LOAD, 0), (LOAD, 0.04), (LOAD, 0.08), (LOAD, 0.2), (USE, 0), (USE, 0.012), (USE, 0.05)]
MOMENTS += [(RETIRE, 0), (RETIRE, 0.02), (RETIRE, 0.06)]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("number", "step", "delay"), [(1 + n % 2, *moment) for n, moment in enumerate(MOMENTS)]
)
def test_a_member_is_reset_during_the_rotation(tmp_path, number, step, delay):
    bed = Testbed(tmp_path, boards(), car(), QUICK)
    react = once(
        lambda frame: begins_order(frame, step, number),
        lambda frame: Reset(frame.seconds + delay, number - 1),
    )
    with bed.running(react=react) as run:
        bed.await_deliveries()
        start, _ = bed.rotate(TELEMETRY)
        run.let_pass(1.2)
        bed.await_deliveries()
        end = run.seconds - 0.2
    _, (reset,) = bed.said_by(NAMES[number - 1], "start")
    for pair in bed.pairs():
        missing = bed.missing(*pair, start, end)
        # Any reset may cost the messages of a second.
        assert sum(not reset - 0.05 < at < reset + 1 for at in missing) <= MOST_LOST, pair
    assert_replaced(bed, TELEMETRY, NAMES)
    bed.check_soundness()


@pytest.mark.sweep
@pytest.mark.parametrize("step", [LOAD, USE, RETIRE])
def test_a_killed_command_is_finished_by_the_same_one(tmp_path, step):
    bed = Testbed(tmp_path, boards(), car(), QUICK)
    react = once(lambda frame: begins_order(frame, step, BRAKE), lambda _: manager.kill())
    with bed.running(react=react) as run:
        bed.await_deliveries()
        start = run.seconds
        command = [CANSEAL, *map(str, bed.rotation(TELEMETRY))]
        manager = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        bed.said.append(manager.communicate(timeout=120)[0])
        assert manager.returncode == -9
        bed.note_secrets()
        begun = bed.key_file(TELEMETRY).next
        run.let_pass(1)
        bed.await_deliveries()
        _, end = bed.rotate(TELEMETRY)
        run.let_pass(1)
        bed.await_deliveries()
    assert max(bed.lost(start, end + 1).values()) <= MOST_LOST
    assert bed.key_file(TELEMETRY).keys()[0].key == begun.key
    assert_replaced(bed, TELEMETRY, NAMES)
    bed.check_soundness()


@pytest.mark.sweep
@pytest.mark.parametrize("step", [LOAD, USE, RETIRE])
def test_a_member_that_goes_off_is_named_and_catches_up_later(tmp_path, step):
    bed = Testbed(tmp_path, boards(), car(), QUICK)
    back = []
    go_off = once(
        lambda frame: begins_order(frame, step, DISPLAY), lambda _: Unplug(0, DISPLAY - 1)
    )
    with bed.running(react=lambda frame: back.pop() if back else go_off(frame)) as run:
        bed.await_deliveries()
        start = run.seconds
        failed = bed.command(*bed.rotation(TELEMETRY, "--patience", 3))
        assert "display" in cause_of(failed)
        back += [Reset(0, DISPLAY - 1), Replug(0, DISPLAY - 1)]
        run.until(lambda: not back)
        run.let_pass(0.2)
        bed.await_deliveries()
        _, end = bed.rotate(TELEMETRY)
        bed.await_deliveries()
    lost = bed.lost(start, end)
    assert max(lost["Speed", "controller"], lost["Command", "brake"]) <= MOST_LOST
    assert_replaced(bed, TELEMETRY, NAMES)
    assert bed.leaks() == []


@pytest.mark.sweep
def test_the_new_keys_outlast_a_power_cut_and_the_whole_log_decodes(tmp_path):
    bed = Testbed(tmp_path, boards(), car(), QUICK)
    with bed.running() as first:
        bed.await_deliveries()
        bed.rotate(COMMANDS)
        bed.rotate(TELEMETRY)
        bed.await_deliveries()
    log, table = tmp_path / "bus.log", tmp_path / "bus.csv"
    log.write_text("".join(f"{frame.candump()}\n" for frame in first.frames))
    bed.succeed("decode", log, "--network", bed.file, "--out", table)
    statuses = Counter(
        row["status"] for row in rows(table) if row["payload"] or "bad" in row["status"]
    )
    data_frames = sum(not frame.extended for frame in first.frames)
    assert statuses == {"ok": data_frames}
    bed.check_soundness()

    with bed.running():
        bed.await_deliveries()
        bed.succeed(*bed.on_bus("keys"))
        live = tmp_path / "live.csv"
        bed.succeed(*bed.on_bus("decode", "--frames", 600, "--out", live))
    assert sum(row["status"] == "ok" for row in rows(live)) > 100
    bed.check_soundness()


HAND_WRITTEN = """\
#include <CanSeal.h>
namespace canseal { namespace network {
constexpr uint32_t kBitrate = 500000;
template <class Can>
struct NodeOn : Node<AsconAead128, Can> {
  explicit NodeOn(Can& can)
      : Node<AsconAead128, Can>(can), inbox_Command(*this, StreamSpec(standardId(0x100), 4)) {}
  Inbox<AsconAead128> inbox_Command;
};
} }
"""


@pytest.mark.sweep
def test_a_node_without_fleet_runs_on_a_seed_and_stops_a_rotation_harmlessly(tmp_path):
    pair = {"controller": Board(), "brake": Board(header=HAND_WRITTEN)}
    bed = Testbed(tmp_path, pair, [stream("Command", 0x100, *pair)], {"Command": 20})
    resets = [Reset(0.3 * n, BRAKE - 1) for n in range(1, 21)]  # through every epoch's place
    with bed.running(events=resets) as run:
        run.let_pass(6)
        bed.await_deliveries()
        start = run.seconds
        assert "brake" in cause_of(bed.command(*bed.rotation(COMMANDS, "--patience", 3)))
        end = run.seconds
        bed.await_deliveries()
    assert len(bed.said_by("brake", "start")) == 21
    assert bed.lost(start, end)["Command", "brake"] <= MOST_LOST
    assert bed.key_file(COMMANDS).generation == 0
    bed.check_soundness()
