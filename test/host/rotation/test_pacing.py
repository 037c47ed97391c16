"""Orders on a bus that loses, repeats and garbles frames, to nodes that are slow, many or off."""

import errno
import itertools
from collections import Counter
from random import Random

import can
import pytest

from canseal.engine.library import Frame
from canseal.engine.orders import SealedOrder
from canseal.errors import CanSealError
from canseal.rotation.can_link import CanLink
from support.managed_fleet import COMMANDS, is_order_or_reply

SEEDS = [14, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(15, 55))]
TWENTY = [(COMMANDS, *(f"n{number}" for number in range(20)))]
PIECES_OF_A_ROTATION = 3 + 3 + 5 + 5 + 3 + 3


def test_a_quiet_bus_needs_no_piece_twice(group):
    group.finish()
    assert len(group.pieces) == 3 * PIECES_OF_A_ROTATION


@pytest.mark.parametrize("seed", SEEDS)
def test_lost_doubled_late_and_garbled_frames_only_delay_it(seed, group):
    random = Random(seed)

    def meddle(frame, sender):
        if not is_order_or_reply(frame):
            return [frame]
        chance = random.random()
        if chance < 0.03:
            group.later(random.uniform(0, 0.3), lambda: group.put(frame, sender))
        junk = [
            frame._replace(data=frame.data[:5]),
            frame._replace(can_id=frame.can_id ^ 0x100, data=b"\x13" * 8),
            Frame(0x7DF, False, b"\x13" * 8),
        ]
        return junk + [frame] * (0 if chance < 0.25 else 1 if chance < 0.85 else 2)

    group.meddle = meddle
    group.finish()
    group.assert_settled(1)


def test_a_late_reply_that_asks_for_an_earlier_piece_does_not_stall_an_order(group):
    asking_for = {}

    def delay(frame, sender):
        if sender is group["brakes"] and is_order_or_reply(frame) and frame.data[0] == 0x10:
            is_first = frame.data[1] not in asking_for
            asking_for[frame.data[1]] = frame
            if is_first and frame.data[1] == 4:
                return [asking_for[1]]
        return [frame]

    group.meddle = delay
    group.finish()
    assert len(group.pieces) == 3 * PIECES_OF_A_ROTATION + 1


def test_a_receipt_that_does_not_verify_confirms_nothing(group, monkeypatch):
    checks, check = Counter(), SealedOrder.is_answered_by
    monkeypatch.setattr(
        SealedOrder,
        "is_answered_by",
        lambda self, *rest: checks.update([self]) or check(self, *rest),
    )

    def garble(frame, sender):
        if sender is group["brakes"] and is_order_or_reply(frame) and frame.data[0] == 2:
            return [frame._replace(data=frame.data[:7] + bytes([frame.data[7] ^ 1]))]
        return [frame]

    group.meddle = garble
    cause = "brakes answers, but sends no valid receipt (if another program uses this serial"
    assert cause in group.rotate().error
    assert max(checks.values()) == 8
    assert len(group["pedal"].holds()) == 2


def test_the_echo_of_a_piece_is_not_taken_for_a_reply(new_fleet):
    fleet = new_fleet([(COMMANDS, "one", "two")] * 2)
    fleet.path.write_text(fleet.path.read_text().replace("id = 257", f"id = {256 ^ 0x7FF}"))
    fleet.finish()
    assert len(fleet.pieces) == 2 * PIECES_OF_A_ROTATION


def test_a_node_is_tried_on_its_quietest_channel_and_then_on_the_others(cart):
    def deaf(frame, sender):
        return [] if sender is None and frame.can_id & 0x1FFCFF == 0x100 << 10 | 2 else [frame]

    cart.meddle = deaf
    cart.finish("--key-file", COMMANDS)
    channels = [each.channel for each in cart.pieces if each.to == "brakes"]
    assert channels == [0x100] * 2 + [0x101] * (len(channels) - 2)


@pytest.mark.parametrize("loop", [0.01, 0.02, 0.05, 0.1])
def test_a_polled_node_whose_buffers_are_full_after_2_ms_catches_its_pieces(loop, group):
    group["brakes"].loop, group["brakes"].crowd = loop, 1000
    group.finish()
    group.assert_settled(1)


@pytest.mark.sweep
def test_a_very_slow_loop_takes_more_patience(group):
    group["brakes"].loop = 15
    assert "brakes does not answer" in group.rotate().error
    group.finish("--patience", 40)
    group.assert_settled(1)


def test_a_node_that_is_working_is_waited_for_and_seldom_asked(group):
    group["brakes"].work = 25
    group.finish()
    group.assert_settled(1)
    extra = sum(each.to == "brakes" for each in group.pieces) - PIECES_OF_A_ROTATION
    assert extra < 0.7 * group.time


def test_a_node_that_never_ends_its_work_is_given_up(group):
    group["brakes"].work = 10_000
    assert "brakes answers, but sends no valid receipt" in group.rotate().error
    assert group.time < 135


def test_twenty_nodes_on_one_channel_are_not_waited_for_one_by_one(new_fleet):
    fleet = new_fleet(TWENTY)
    for board in fleet.boards.values():
        board.on = False
    assert "n0 does not answer, and the table names 19 more nodes" in fleet.rotate().error
    assert fleet.time < 10.5
    assert len(fleet.pieces) < 80 * fleet.time

    began = fleet.time
    for board in fleet.boards.values():
        board.on, board.loop, board.work = True, 0.02, 0.5
    fleet.finish()
    fleet.assert_settled(1)
    assert fleet.time - began < 25


@pytest.mark.parametrize("loop", [0.01, 0.04, 0.1])
def test_pieces_for_others_leave_a_slow_receiver_room_for_its_messages(loop, group):
    group["brakes"].loop, group["brakes"].work = loop, 30 * loop
    group.finish()
    assert group["brakes"].filled_passes <= 1


def test_a_node_that_is_off_gets_single_pieces_and_five_short_bursts(group):
    group["remote"].on, group["brakes"].loop = False, 0.05
    group.rotate()
    times = [each.time for each in group.pieces if each.to == "remote"]
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    bursts = [list(run) for dense, run in itertools.groupby(gaps, lambda gap: gap < 0.01) if dense]
    assert [sum(each) for each in bursts] == pytest.approx(
        [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2], abs=0.005
    )
    assert len({round(gap, 3) for gap in gaps if gap > 0.2}) > 20
    assert group["brakes"].filled_passes < 30  # of 200


class FaultyBus:
    def __init__(self, *events):
        self.events = list(events)

    def recv(self, _):
        if isinstance(event := self.events.pop(0), Exception):
            raise event
        return event

    def send(self, *_):
        self.recv(0)


def test_the_link_passes_over_error_frames_and_a_full_queue_but_not_a_dead_adapter():
    reply = {"arbitration_id": 5, "data": bytes(8)}
    dead = [OSError(errno.ENODEV, "unplugged")] * 100
    link = CanLink(
        FaultyBus(
            *(can.CanOperationError("queue full"), None, ValueError("half a line")),
            *(can.Message(**reply, is_error_frame=True), can.Message(**reply), *dead),
        )
    )
    for fault in ("queue full", None):
        link.send(Frame(5, True, bytes(8)))
        assert link.send_fault == fault
    assert [link.receive(0) for _ in range(3)] == [None, None, Frame(5, True, bytes(8))]
    assert [link.receive(0) for _ in dead[1:]] == [None] * 99
    with pytest.raises(CanSealError, match=r"the bus failed: .*unplugged"):
        link.receive(0)
