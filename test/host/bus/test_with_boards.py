"""A PC among the examples and other sketches, on the simulated bus."""

import can
import pytest
import serial

from canseal.boards import BOARDS
from canseal.bus import SimulatedBus
from canseal.firmware.project import Project
from canseal.simulator import LiveSimulation, Node
from support import examples, store_model
from support.frame_model import TEST_KEY
from support.tool import ROOT
from support.traffic import CMAC

WAIT = 30
# The flags of the sketch Peer, and what each of its streams then has in a network file.
PEERS = {
    "mac": ((), lambda _: {}),
    "long-tag": (("-DTAG_BYTES=5",), lambda _: {"tag_bytes": 5}),
    "secoc": (
        ("-DSECOC",),
        lambda can_id: {"profile": "secoc-1", "data_id": can_id + 0x1000, "freshness_bits": 52},
    ),
}


def stream(name, can_id, length, sender, receiver):
    return {"name": name, "id": can_id, "length": length, "sender": sender, "receivers": [receiver]}


@pytest.fixture
def simulate(stack, tmp_path):
    """One board alone, so only the PC's adapter can acknowledge its frames."""

    def start(example, provisioned=False):
        eeprom = tmp_path / "eeprom"
        store = store_model.Store(1, store_model.ASCON, TEST_KEY, 0)
        eeprom.write_bytes(store_model.encode(store) if provisioned else b"")
        firmware = examples.project(example).build()
        board = Node(BOARDS["uno"], firmware, eeprom=eeprom, reset_on_open=False)
        return stack.enter_context(LiveSimulation([board], real_time=True))

    return start


def repeat_until_printed(stack, simulation, bus, can_id, data, line):
    port = stack.enter_context(serial.Serial(simulation.ports[0], 115200, timeout=0.1))
    printed = b""
    for _ in range(10 * WAIT):
        bus.send(can.Message(arbitration_id=can_id, is_extended_id=False, data=data))
        printed += port.read(100)
        if line in printed:
            return port.close()
    return pytest.fail(f"the board printed {printed}")


def test_the_pc_receives_from_sender_across_its_reset(simulate, member, join):
    pc = member(stream("Number", 0x123, 4, "board", "pc"))("pc")
    simulation = simulate("Sender")
    bus = join(SimulatedBus(simulation), pc)

    def number():
        return int.from_bytes(bus.recv(WAIT).data, "little")

    numbers = [number() for _ in range(8)]
    assert numbers == sorted(set(numbers))
    simulation.reset(0)
    assert any(number() == 0 for _ in range(100))
    assert number() == 1


def test_receiver_prints_what_the_pc_sends_across_its_restart(simulate, member, join, stack):
    pc = member(stream("Number", 0x123, 4, "third", "pc"))("third")  # Receiver is node 2
    simulation = simulate("Receiver")
    for number in (1234, 5678):
        with join(SimulatedBus(simulation), pc) as bus:
            data, line = number.to_bytes(4, "little"), b"received %d\r\n" % number
            repeat_until_printed(stack, simulation, bus, 0x123, data, line)


def test_the_pc_stands_in_for_the_second_board_of_two_way(simulate, member, join, stack):
    streams = stream("Theirs", 0x120, 8, "board", "pc"), stream("Ours", 0x121, 8, "pc", "board")
    pc = member(*streams)("pc")
    simulation = simulate("TwoWay", provisioned=True)
    bus = join(SimulatedBus(simulation), pc)
    repeat_until_printed(stack, simulation, bus, 0x121, b"*\0\0\0\0\0\0\0", b"received 42\r\n")
    first, second = (bus.recv(WAIT).data for _ in range(2))
    assert second[0] > first[0]
    assert int.from_bytes(second[4:], "little") - int.from_bytes(first[4:], "little") >= 100


@pytest.mark.parametrize(("flags", "settings"), PEERS.values(), ids=PEERS)
def test_other_frames_pass_both_ways_across_restarts(
    flags, settings, member, join, stack, tmp_path
):
    theirs = stream("Theirs", 0x121, 4, "board", "pc") | settings(0x121)
    ours = stream("Ours", 0x122, 4, "pc", "board") | settings(0x122)
    pc = member(theirs, ours, cipher=CMAC)("pc")
    store = store_model.Store(1, store_model.crc16(CMAC.encode()), TEST_KEY, 0)
    eeprom = tmp_path / "eeprom"
    eeprom.write_bytes(store_model.encode(store)[:-1] + b"\x01")  # where Peer reads its number
    sketch = Project(BOARDS["uno"], ROOT / "test/firmware/node/sketches/Peer", sketch_flags=flags)
    board = Node(BOARDS["uno"], sketch.build(), eeprom=eeprom, reset_on_open=False)
    simulation = stack.enter_context(LiveSimulation([board], real_time=True))
    # The board stays synced across the PC's restart, so it takes 202 only under a higher counter.
    for number in (201, 202):
        with join(SimulatedBus(simulation), pc) as bus:
            data, line = bytes([number, 0, 0, 0]), b"%d\r\n" % number
            repeat_until_printed(stack, simulation, bus, 0x122, data, line)
    bus = join(SimulatedBus(simulation), pc)
    numbers = (int.from_bytes(bus.recv(WAIT).data, "little") for _ in range(500))
    first, second = next(numbers), next(numbers)
    assert first < second
    simulation.reset(0)
    assert any(number < second for number in numbers)


@pytest.mark.parametrize("fd", [False, True], ids=["classic", "fd"])
def test_whole_messages_pass_both_ways_across_a_reset(fd, member, join, stack, tmp_path):
    frames = {"fd": True} if fd else {}
    ours = stream("Ours", 0x122, 45, "pc", "board") | (frames or {"seal_id": 0x123})
    theirs = stream("Theirs", 0x121, 45, "board", "pc") | {"seal_id": 0x120, "mode": "auth"}
    pc = member(ours, theirs | frames)("pc")
    eeprom = tmp_path / "eeprom"
    eeprom.write_bytes(store_model.encode(store_model.Store(1, store_model.ASCON, TEST_KEY, 0)))
    folder = ROOT / "test/host/bus/sketches/Echo"
    firmware = Project(BOARDS["uno"], folder, sketch_flags=("-DFD",) * fd).build()
    board = Node(
        BOARDS["uno"], firmware, eeprom=eeprom, controller="mcp2518fd" if fd else "mcp2515"
    )
    simulation = stack.enter_context(LiveSimulation([board], real_time=True))
    bus = join(SimulatedBus(simulation, fd=fd), pc)

    def is_answered(data):
        bus.send(can.Message(arbitration_id=0x122, is_extended_id=False, data=data))
        answer = bus.recv(0.1)
        return answer is not None and answer.data == bytes(255 - byte for byte in data)

    assert any(is_answered(bytes(range(45))) for _ in range(10 * WAIT))
    simulation.reset(0)
    assert any(is_answered(bytes(range(100, 145))) for _ in range(10 * WAIT))
