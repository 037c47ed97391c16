"""A PC with several groups, and the orders that replace their keys."""

import json
import shutil
from dataclasses import replace

import can
import pytest

from canseal import network
from canseal.bus import Membership, SecureBus, create_state, lookout, update_state
from canseal.cli import rotate
from canseal.common import private_files
from canseal.engine.library import Frame
from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.model.ciphers import catalogue
from support.pc_node import IN_USE, LOAD, LOADED, QUERY, RETIRE, SETTLED, USE, Orders, store_in
from support.traffic import ASCON, CMAC, write_network

WAIT = 30
NEW_KEY = bytes(range(100, 116))
STEPS = ((LOAD, NEW_KEY, LOADED), (USE, b"", IN_USE), (RETIRE, b"", SETTLED))
TO_PC = {"sender": "board", "receivers": ["pc"]}
FROM_PC = {"sender": "pc", "receivers": ["board"]}
COMMAND = {"name": "Command", "id": 0x120, "length": 8, **FROM_PC}
LOG = {"name": "Log", "id": 0x140, "length": 4, "key_file": "log.key", **TO_PC}
SPEED = {"name": "Speed", "id": 0x130, "length": 20, "seal_id": 0x131, "mode": "auth", **TO_PC}
SPEED |= {"key_file": "fast.key", "cipher": "chaskey-12"}
LEGACY = {"name": "Legacy", "id": 0x150, "length": 4, "profile": "secoc-1", "data_id": 7, **FROM_PC}
LEGACY |= {"key_file": "secoc.key", "cipher": CMAC, "mode": "auth"}
WIDE = {"name": "Wide", "id": 0x160, "length": 40, "fd": True, **FROM_PC}
WIDE |= {"key_file": "wide.key", "cipher": "blake2s", "mode": "auth"}


class Fleet:
    """The nodes pc and board, with the manager's files in `folder`."""

    def __init__(self, folder, wire, join, *streams):
        self.folder, self.wire, self.streams = folder, wire, streams
        self.path = write_network(folder / "bus.toml", *streams)
        for name, cipher in {(s.get("key_file"), s.get("cipher", ASCON)) for s in streams}:
            if name:
                key_file.generate(folder / name, catalogue()[cipher])
        self.network = network.load(self.path)
        self.start = lambda name, **more: join(wire(), Membership.load(self.path, name), **more)

    def orders(self, number, channel):
        record = node_keys.read(node_keys.path_for(self.path)).record(number)
        return Orders(self.wire(), number, record.key.key, channel)

    def id_of(self, name):
        return self.network.group_of(self.folder / name).id

    def rotate(self, name, *numbers, channel):
        for step, key, _ in STEPS:
            for number in numbers:
                self.orders(number, channel).give(step, self.id_of(name), 1, key)

    def settle(self, name, left_out=()):
        with key_file.locked(self.folder / name) as file:
            changes = {"generation": 1, "key": NEW_KEY, "left_out": frozenset(left_out)}
            key_file.save_rotated(replace(file, retired=tuple(file.keys()), **changes))


@pytest.fixture
def fleet(tmp_path, wire, join):
    return lambda *streams: Fleet(tmp_path, wire, join, *streams)


@pytest.fixture
def carry(until):
    """Sends one message of each stream, and requires it to arrive."""

    def each_of(streams, **nodes):
        for stream in streams:
            sender, receiver = nodes[stream["sender"]], nodes[stream["receivers"][0]]
            until(lambda receiver=receiver, stream=stream: receiver.synced(stream["name"]))
            data = stream["name"].encode().ljust(stream["length"], b".")[: stream["length"]]
            sender.send(can.Message(arbitration_id=stream["id"], is_extended_id=False, data=data))
            got = receiver.recv(WAIT)
            assert (got.stream, got.data) == (stream["name"], data)

    return each_of


@pytest.mark.parametrize(
    "streams",
    [(COMMAND, LOG, SPEED), pytest.param((COMMAND, SPEED, LEGACY), marks=pytest.mark.sweep)],
)
def test_each_group_is_rotated_while_all_streams_run(streams, fleet, carry):
    bus = fleet(*streams)
    nodes = {name: bus.start(name) for name in ("pc", "board")}
    expected = {stream.get("key_file", "bus.key"): 0 for stream in streams}
    carry(streams, **nodes)
    for name in list(expected):
        old = key_file.read(bus.folder / name).key
        for step, key, code in STEPS:
            expected[name] = int(step != LOAD)
            for number, node in ((1, nodes["board"]), (2, nodes["pc"])):
                assert bus.orders(number, 0x120).give(step, bus.id_of(name), 1, key) == (code, 1)
                assert node.generations() == expected
                carry(streams, **nodes)
        assert old not in store_in(bus.folder / "2.state")
        bus.settle(name)
    nodes["pc"].shutdown()
    carry(streams, pc=bus.start("pc"), board=nodes["board"])


@pytest.mark.sweep
def test_the_command_rotates_groups_of_different_key_lengths_and_frames(fleet, carry):
    bus = fleet(COMMAND, WIDE, LEGACY)
    nodes = {name: bus.start(name) for name in ("pc", "board")}
    names = ("bus.key", "wide.key", "secoc.key")
    for name in names:
        options = ["--network", bus.path, "--key-file", name, "--interface", "virtual"]
        rotate.command.main(
            [*map(str, options), "--channel", str(bus.folder)], standalone_mode=False
        )
        carry(bus.streams, **nodes)
    assert nodes["pc"].generations() == dict.fromkeys(names, 1)


@pytest.mark.sweep
def test_a_further_group_may_be_watched(fleet, until):
    bus = fleet(COMMAND, SPEED | {"length": 8, "receivers": ["third"], "watchers": ["pc"]})
    pc, board = bus.start("pc"), bus.start("board")
    until(lambda: pc.synced("Speed"))
    board.send(can.Message(arbitration_id=0x130, is_extended_id=False, data=b"watched!"))
    assert pc.recv_unverified(WAIT).data == b"watched!"
    until(lambda: pc.watch_counts("Speed").passed == 1)


def test_the_store_is_on_the_disk_before_a_receipt_or_a_sync_under_the_new_key(
    fleet, join, wire, monkeypatch
):
    bus, inner, sent = fleet(COMMAND), wire(), []
    state, send = bus.folder / "2.state", inner.send

    def checked(message, timeout):
        sent.append((message, store_in(state) == pc._station.node.store))
        send(message, timeout)

    pc = join(inner, Membership.load(bus.path, "pc"))
    monkeypatch.setattr(inner, "send", checked)
    bus.rotate("bus.key", 2, channel=0x120)
    assert {message.arbitration_id >> 8 & 3 for message, _ in sent} == {1, 2, 3}
    assert all(saved for _, saved in sent)
    assert NEW_KEY in store_in(state)


def test_a_load_needs_no_poll_after_the_last_piece(fleet, monkeypatch):
    bus = fleet(COMMAND)
    with bus.start("pc") as pc:
        node, orders = pc._station.node, bus.orders(2, 0x120)

    def exchange(data):
        node.take_in(Frame(orders.id, True, data), len(data))
        (reply,) = [each for each in node.take_frames() if each.can_id == orders.reply_id]
        return reply.data

    monkeypatch.setattr(orders, "_exchange", exchange)
    assert orders.give(LOAD, bus.id_of("bus.key"), 1, NEW_KEY) == (LOADED, 1)


def test_an_order_that_cannot_be_saved_gets_no_receipt(fleet, monkeypatch):
    bus = fleet(COMMAND)
    pc, orders, tap = bus.start("pc"), bus.orders(2, 0x120), bus.wire()

    def full(*_):
        raise CanSealError("the disk is full")

    def unanswered(data):
        if data[0] < 0x80:
            return exchange(data)
        tap.send(can.Message(arbitration_id=orders.id, data=data))
        return pc.recv(WAIT)

    exchange = orders._exchange
    monkeypatch.setattr(private_files, "replace", full)
    monkeypatch.setattr(orders, "_exchange", unanswered)
    with pytest.raises(can.CanOperationError, match="disk is full"):
        orders.give(LOAD, bus.id_of("bus.key"), 1, NEW_KEY)
    frames = iter(lambda: tap.recv(0), None)
    assert {each.data[0] for each in frames if each.arbitration_id == orders.reply_id} == {0x10}


def test_a_rotation_goes_on_after_a_restart_at_each_step(fleet, carry):
    bus = fleet(COMMAND, LOG)
    board, group = bus.start("board"), bus.id_of("log.key")
    for step, key, code in STEPS:
        with bus.start("pc"):
            for number in (1, 2):
                bus.orders(number, 0x140).give(step, group, 1, key)
        with bus.start("pc") as pc:
            assert bus.orders(2, 0x140).give(QUERY, group, 0) == (code, 1)
            carry(bus.streams, pc=pc, board=board)


@pytest.fixture
def elsewhere(stack, wire, tmp_path):
    """Starts the PC on a machine that has only the network file and the state file."""

    def start(bus):
        (folder := tmp_path / "elsewhere").mkdir()
        create_state(Membership.load(bus.path, "pc"), folder / "pc.state")
        member = Membership.load(shutil.copy(bus.path, folder), "pc")
        return stack.enter_context(SecureBus(wire(), member, folder / "pc.state"))

    return start


def test_a_pc_needs_no_key_file_and_holds_no_key_but_its_own(fleet, elsewhere, carry, caplog):
    bus = fleet(COMMAND, LOG | {"receivers": ["third"]})
    nodes = {"pc": elsewhere(bus), "board": bus.start("board")}
    bus.rotate("bus.key", 1, 2, channel=0x120)
    carry([COMMAND], **nodes)
    assert nodes["pc"].generations() == {"bus.key": 1}
    text = (bus.folder / "elsewhere" / "pc.state").read_text()
    assert len(json.loads(text)["groups"]) == 1
    assert key_file.read(bus.folder / "log.key").key.hex() not in text
    assert bus.orders(1, 0x120).key.hex() not in text
    assert caplog.messages == []


@pytest.fixture
def alert(monkeypatch):
    monkeypatch.setattr(lookout, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr(lookout, "_MOST_REFUSALS", 3)


@pytest.mark.usefixtures("alert")
@pytest.mark.parametrize("ends", [FROM_PC, TO_PC])
def test_a_pc_without_key_files_warns_that_it_was_left_out(ends, fleet, elsewhere, until, caplog):
    bus = fleet(COMMAND | ends)
    bus.start("board")
    bus.rotate("bus.key", 1, channel=0x120)
    elsewhere(bus)
    (warning,) = until(lambda: caplog.messages)
    assert "stream 'Command'" in warning
    assert "rotated without this node, call update_state()" in warning


@pytest.mark.usefixtures("alert")
def test_a_pc_that_is_left_out_stops_and_can_come_back(fleet, carry):
    bus = fleet(COMMAND)
    pc, board = bus.start("pc"), bus.start("board")
    bus.rotate("bus.key", 1, channel=0x120)
    bus.settle("bus.key", left_out=[2])
    cause = r"rotated without this node: .*generation 0, and the group has 1.* update_state\(\)"
    with pytest.raises(can.CanOperationError, match=cause):
        pc.recv(WAIT)
    pc.shutdown()
    with pytest.raises(CanSealError, match=cause):
        bus.start("pc")
    update_state(Membership.load(bus.path, "pc"), bus.folder / "2.state")
    pc = bus.start("pc")
    carry([COMMAND], pc=pc, board=board)
    assert pc.generations() == {"bus.key": 1}
    assert bus.orders(2, 0x120).give(QUERY, bus.id_of("bus.key"), 0) == (SETTLED, 1)


def test_a_node_with_a_format_1_state_file_talks_to_one_with_format_2(fleet, join, wire, carry):
    bus = fleet(COMMAND, COMMAND | TO_PC | {"name": "Back", "id": 0x121})
    create_state(replace(Membership.load(bus.path, "pc"), origin=None), bus.folder / "2.state")
    nodes = {name: bus.start(name) for name in ("pc", "board")}
    carry(bus.streams, **nodes)
    assert [store_in(bus.folder / f"{number}.state")[0] for number in (1, 2)] == [2, 1]
    assert nodes["pc"].generations() == {"bus.key": 0}


def test_no_repr_or_log_shows_a_key(fleet, caplog):
    caplog.set_level("DEBUG", "canseal.bus")
    bus = fleet(COMMAND, LOG)
    pc = bus.start("pc")
    keys = [key_file.read(bus.folder / name).key for name in ("bus.key", "log.key")]
    bus.orders(2, 0x120).give(LOAD, bus.id_of("log.key"), 1, NEW_KEY)
    state = pc._keyring._file.state
    assert all(key in state.store for key in (*keys, NEW_KEY))
    shown = repr([vars(pc), vars(pc._keyring), state, state.contents()]) + caplog.text
    for key in (*keys, NEW_KEY, bus.orders(2, 0x120).key):
        assert key.hex() not in shown
        assert repr(key)[2:-1] not in shown
