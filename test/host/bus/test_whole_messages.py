"""SecureBus with detached seals and CAN FD, on python-can's virtual bus."""

from dataclasses import replace

import can
import pytest

from canseal.bus import (
    Membership,
    SecureBus,
    UnsecuredMessage,
    UnverifiedMessage,
    VerifiedMessage,
    create_state,
)
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.spec import Spec
from support.traffic import ASCON, CMAC, EPOCH, write_key
from support.whole_model import WholeSender

WAIT = 30
FIRST = 32_769  # node 2's first epoch
TO_PC = {"sender": "board", "receivers": ["pc"]}
MIXED = (
    {"name": "Compact", "id": 0x100, "length": 8},
    {"name": "Short", "id": 0x110, "length": 8, "seal_id": 0x111},
    {"name": "Long", "id": 0x121, "length": 61, "seal_id": 0x120, "mode": "auth"},
    {"name": "FdSealed", "id": 0x130, "length": 50, "seal_id": 0x131, "fd": True},
    {"name": "Inline", "id": 0x140, "length": 59, "fd": True, "tag_bytes": 4},
)
SPEED = {"name": "Speed", "id": 0x123, "length": 8, "seal_id": 0x124, "mode": "auth"} | TO_PC
LAYOUTS = {
    "detached": {"seal_id": 0x124},
    "fd-detached": {"seal_id": 0x124, "fd": True},
    "inline": {"seal_id": None, "fd": True, "tag_bytes": 12},
}


def message(can_id, data, kind=can.Message, **more):
    return kind(arbitration_id=can_id, is_extended_id=can_id > 0x7FF, data=data, **more)


def play(tap, *frames):
    for frame in frames:
        digits, _, data = frame.replace("##1", "#").partition("#")
        tap.send(message(int(digits, 16), bytes.fromhex(data), is_fd="##" in frame))


def heard(tap):
    """The next frame, as cansend takes it."""
    frame = tap.recv(WAIT)
    mark = f"##{frame.bitrate_switch:d}" if frame.is_fd else "#"
    digits = 8 if frame.is_extended_id else 3
    return f"{frame.arbitration_id:0{digits}X}{mark}{frame.data.hex().upper()}"


def comes(tap, frame):
    return any(heard(tap) == frame for _ in range(12))


def test_one_node_runs_every_layout_across_restarts(member, join, wire, until):
    node = member(*(each | TO_PC for each in MIXED))
    pc = join(wire(), node("pc"))
    for start in range(2):
        with join(wire(), node("board")) as board:
            until(lambda: all(pc.synced(each["name"]) for each in MIXED))
            for each in MIXED:
                data = bytes(range(start, start + each["length"]))
                board.send(message(each["id"], data))
                got = pc.recv(WAIT)
                assert (type(got), got.stream, got.data) == (VerifiedMessage, each["name"], data)
                assert (got.arbitration_id, got.is_fd) == (each["id"], "fd" in each)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("cipher", "mode"),
    [(ASCON, "aead"), (ASCON, "auth"), pytest.param(CMAC, "auth", marks=pytest.mark.sweep)],
)
def test_data_syncs_and_requests_are_the_models(join, wire, tmp_path, layout, cipher, mode):
    key, tap = write_key(tmp_path / "key", cipher), wire()
    model = WholeSender(length=21, mode=mode, cipher=cipher, **LAYOUTS[layout])
    streams = {"It": Spec(0x123, length=21, mode=mode, **LAYOUTS[layout])}

    with join(wire(), Membership(1, key, sends=streams)) as sender:
        assert [heard(tap), heard(tap)] == model.sync(EPOCH)
        sender.send(message(0x123, model.payload(EPOCH)))
        assert all(comes(tap, frame) for frame in model.message(EPOCH))
        play(tap, model.request(9, epoch=77))
        assert all(comes(tap, frame) for frame in model.sync(EPOCH + 2, 9, epoch=77))

    receiver = join(wire(), Membership(2, key, receives=streams))
    assert comes(tap, model.request(2, FIRST))
    play(tap, *model.sync(500, 2, epoch=FIRST), *model.message(500))
    assert receiver.recv(WAIT).data == model.payload(500)


def test_only_a_sealed_body_is_delivered(member, join, wire):
    tap, model = wire(), WholeSender(mode="auth")
    pc = join(wire(), member(SPEED)("pc"), unsecured="mark", listen_only=True)
    body, seal = model.message(EPOCH)
    play(tap, *model.sync(EPOCH), seal, "123#0000000000000000", seal)
    play(tap, body.replace("#", "##1"), seal.replace("#", "##1"), body, body, seal, body, seal)
    play(tap, *model.message(EPOCH + 1))
    for counter in (EPOCH, EPOCH + 1):
        got = pc.recv(WAIT)
        assert (type(got), got.data) == (VerifiedMessage, model.payload(counter))
    once = dict.fromkeys(("half-missing", "bad-tag", "duplicate"), 1)
    assert pc.drops() == {"fd-frame": 2, "half-unfinished": 2, **once}


def test_a_sender_without_seals_is_named(member, join, wire, until):
    tap, pc = wire(), join(wire(), member(SPEED)("pc"))
    play(tap, *["123#0000000000000000"] * 3)
    until(lambda: pc.diagnose("Speed").name == "unsealed")
    assert pc.recv(0) is None


@pytest.mark.parametrize("settings", [{}, {"fd": True, "length": 18}], ids=["classic", "fd"])
def test_a_watcher_counts_and_enforces_later(member, join, wire, until, settings):
    tap, model = wire(), WholeSender(mode="auth", **settings)
    watched = SPEED | settings | {"receivers": [], "watchers": ["pc"]}
    pc = join(wire(), member(watched)("pc"), listen_only=True)

    def body(counter):
        return model.message(counter)[0]

    def takes(kind, counter):
        got = pc.recv_unverified(WAIT)
        return (type(got), got.stream, got.data) == (kind, "Speed", model.payload(counter))

    play(tap, body(1))  # from a sender that has not been upgraded
    assert takes(UnverifiedMessage, 1)
    with pytest.raises(can.CanOperationError, match=r"recv_unverified\(\), or first enforce"):
        pc.recv(0)
    play(tap, *model.sync(EPOCH), *model.message(EPOCH), body(2), model.message(EPOCH + 1)[1])
    assert takes(UnverifiedMessage, EPOCH)
    until(lambda: pc.watch_counts("Speed") == (1, 2))

    pc.enforce("Speed")  # the forged body is still unread
    play(tap, body(3), *model.message(EPOCH + 2), *model.message(EPOCH + 3))
    assert pc.recv(WAIT).data == model.payload(EPOCH + 2)
    assert takes(VerifiedMessage, EPOCH + 3)
    assert pc.drops()["unread"] == 1


def test_a_stream_that_is_not_watched_has_no_counts(member, join, wire):
    pc = join(wire(), member(SPEED)("pc"))
    for call in (pc.enforce, pc.watch_counts):
        with pytest.raises(CanSealError, match="does not watch 'Speed'"):
            call("Speed")


def test_nothing_else_leaves_on_a_seals_identifier(member, join, wire):
    other = SPEED | {"name": "Other", "id": 0x200, "seal_id": 0x201, "sender": "third"}
    board = join(wire(), member(SPEED, other)("board"))
    for wrong, cause in (
        (message(0x124, bytes(8)), "sends no stream"),
        (message(0x124, bytes(8), UnsecuredMessage), "secured or a control"),
        (message(0x201, bytes(8), UnsecuredMessage), "secured or a control"),
        (message(0x123, bytes(8), is_fd=True), "whose frames are classic"),
    ):
        with pytest.raises(can.CanOperationError, match=cause):
            board.send(wrong)


def test_a_filter_on_the_body_lets_its_seal_and_syncs_in(member, join, wire):
    tap, bus, model = wire(), wire(), WholeSender(mode="auth")
    bus.set_filters([{"can_id": 0x123, "can_mask": 0x7FF, "extended": False}])
    unwanted = SPEED | {"name": "Unwanted", "id": 0x200, "seal_id": 0x201}
    pc = join(bus, member(SPEED, unwanted)("pc"), listen_only=True)
    play(tap, *model.sync(EPOCH), "201#0000000000000000", "125#00", *model.message(EPOCH))
    assert pc.recv(WAIT).data == model.payload(EPOCH)
    assert pc.drops() == {}


class Adapter(can.BusABC):
    """As a real interface, it says how it was opened."""

    def __init__(self, fd):
        self._can_protocol = can.CanProtocol.CAN_FD if fd else can.CanProtocol.CAN_20
        self._wire = can.Bus(object(), "virtual")
        super().__init__("adapter")

    def send(self, msg, timeout=None):
        self._wire.send(msg, timeout)

    def _recv_internal(self, timeout):
        return self._wire.recv(timeout), False

    def shutdown(self):
        super().shutdown()
        self._wire.shutdown()


def test_an_fd_stream_needs_a_bus_that_is_open_for_it(member, join):
    pc = member(SPEED | {"fd": True})("pc")
    with pytest.raises(CanSealError, match=r"'Speed' has CAN FD frames.*open it with fd=True"):
        join(Adapter(fd=False), pc)
    join(Adapter(fd=False), pc, assume_fd=True).shutdown()
    assert join(Adapter(fd=True), pc).protocol is can.CanProtocol.CAN_FD


SEALED = Spec(0x123, length=8, mode="auth", seal_id=0x124)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sends": {"b": Spec(0x124)}}, "0x124 of the stream on 0x123 is also used by .* 0x124"),
        ({"sends": {"b": Spec(0x125, seal_id=0x124)}}, "0x124 of the stream on .* is also used"),
        ({"others": (Spec(0x124),)}, "0x124 of the stream on 0x123 is also used"),
        ({"others": (Spec(0x200, seal_id=0x123),)}, "0x123 of the stream on 0x200 is also used"),
        ({"sends": {"b": Spec(1, True, channel=1, seal_id=0x1FC00000)}}, "a control identifier"),
        ({"watches": ["b"]}, "watches 'b', but receives no such stream"),
        ({"watches": "a"}, r"a list of names, such as \['a'\]"),
        ({"receives": {"a": replace(SEALED, mode="aead")}, "watches": ["a"]}, "cannot be watched"),
        ({"receives": {"a": replace(SEALED, length=9)}, "watches": ["a"]}, "cannot be watched"),
    ],
)
def test_streams_that_cannot_run_spend_no_node_number(wire, tmp_path, settings, cause):
    key = write_key(tmp_path / "key")
    member = Membership(1, key, **{"receives": {"a": SEALED}} | settings)
    for start in (create_state, lambda *arguments: SecureBus(wire(), *arguments)):
        with pytest.raises(CanSealError, match=cause):
            start(member, tmp_path / "state")
    assert not key_file.read(key).given
