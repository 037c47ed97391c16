"""CAN FD under firmware and from Python. The model is tested in test/library/native/can_model."""

import time

import pytest

from canseal.errors import CanSealError
from canseal.simulator import Adapter, BusFrame, Inject, LiveSimulation, Node, SerialLine, run

LONGEST = bytes(range(64))
ANSWER = "123##10102030405060708090A0B0C"


@pytest.fixture
def node(uno, program):
    return lambda controller="mcp2518fd", **options: Node(
        uno, program("fd_node", uno), controller=controller, **options
    )


def logged(output):
    return [item.candump().split()[-1] for item in output if isinstance(item, BusFrame)]


@pytest.mark.parametrize("controller", ["mcp2517fd", "mcp2518fd"])
def test_firmware_receives_and_sends_fd_frames(node, controller):
    injected = Inject(0.001, 0x45, LONGEST, fd=True, fast=True)
    output = list(run([node(controller)], 0.003, events=[injected]))
    frame, line = output
    assert frame == BusFrame(frame.seconds, None, 0x45, False, False, 15, LONGEST, True, True)
    assert frame.seconds < 0.0014
    assert line == SerialLine(line.seconds, 0, "dlc 15")


@pytest.mark.parametrize(
    ("options", "data_bitrate"), [({"crystal_hz": 20_000_000}, 2_000_000), ({}, 4_000_000)]
)
def test_another_crystal_or_data_bit_rate_gives_no_frames(node, options, data_bitrate):
    injected = Inject(0.001, 1, b"", fd=True, fast=True, data_bitrate=data_bitrate)
    assert list(run([node(**options)], 0.01, events=[injected])) == []


def test_an_adapter_exchanges_fd_frames_with_a_board(node):
    with LiveSimulation([node()]) as simulation:
        adapter = Adapter(simulation, data_bitrate=2_000_000)
        assert adapter.send(0x45, LONGEST, fd=True, fast=True)
        end = time.monotonic() + 30
        while not (frames := adapter.take()) and time.monotonic() < end:
            pass
        assert logged(frames) == [ANSWER]
        with pytest.raises(CanSealError, match="without a data bit rate"):
            Adapter(simulation).send(1, b"", fd=True)


@pytest.mark.parametrize(
    ("flags", "text"),
    [((False, False), "012##0CAFE"), ((True, False), "012##1CAFE"), ((True, True), "012##3CAFE")],
)
def test_candump_line(flags, text):
    assert logged([BusFrame(1, 0, 0x12, False, False, 2, b"\xca\xfe", True, *flags)]) == [text]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (Inject(0, 1, bytes(9), fd=True), "48 or 64 bytes, not 9"),
        (Inject(0, 1, bytes(12)), "up to 8 bytes, not 12"),
        (Inject(0, 1, b"", remote=True, fd=True), "no remote frames"),
        (Inject(0, 1, b"", fast=True), "only a CAN FD frame"),
        (Inject(0, 1, b"", fd=True, data_bitrate=250_000), "data bit rate is 500000 to 8000000"),
    ],
)
def test_an_impossible_frame_is_refused(uno, event, cause):
    with pytest.raises(CanSealError, match=cause):
        run([Node(uno, None)], 1, events=[event])


def test_an_unknown_controller_is_refused(uno):
    with pytest.raises(CanSealError, match="'sja1000' is not one of mcp2515, mcp2517fd, mcp2518fd"):
        run([Node(uno, None, controller="sja1000")], 1)
