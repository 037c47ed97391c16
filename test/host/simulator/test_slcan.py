"""The slcan adapter, as programs on its serial port meet it."""

import os
import random
import re
import select
import statistics
from contextlib import ExitStack

import can
import pytest

from canseal.simulator import Inject, Node, Type, Unplug
from support.slcan_run import PATIENCE_SECONDS, SlcanRun

OK, REFUSED = "\r", "\a"
FD_ANSWER = "b12390102030405060708090A0B0C\r"


class Client:
    """Opens the port as a shell would: it sets nothing up and flushes nothing."""

    def __init__(self, link):
        self.port = os.open(link, os.O_RDWR | os.O_NOCTTY)
        self.frames, self._replies, self._rest = [], [], ""

    def write(self, text):
        data = text.encode("latin-1")
        while data:
            data = data[os.write(self.port, data) :]

    def ask(self, *commands, replies=None):
        self.write("".join(f"{command}\r" for command in commands))
        while len(self._replies) < (replies or len(commands)):
            self._read()
        replies, self._replies = self._replies, []
        return replies

    def frame(self):
        while not self.frames:
            self._read()
        return self.frames.pop(0)

    def status(self):
        return int(self.ask("F")[0][1:3], 16)

    def close(self):
        if self.port is not None:
            os.close(self.port)
        self.port = None

    def _read(self):
        assert select.select([self.port], [], [], PATIENCE_SECONDS)[0]
        *lines, self._rest = re.split(
            "(?<=[\r\a])", self._rest + os.read(self.port, 65536).decode()
        )
        for line in lines:
            (self.frames if line[0] in "tTrRdDbB" else self._replies).append(line)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, uno, program, tmp_path):
    def start(name="can_echo", *events, boards=1, **options):
        nodes = [Node(uno, program(name, uno), **options)] * boards
        return stack.enter_context(SlcanRun(nodes, tmp_path / "can", events))

    return start


@pytest.fixture
def connect(stack, tmp_path):
    def connect():
        client = Client(tmp_path / "can")
        stack.callback(client.close)
        return client

    return connect


def logged(run):
    return [frame.candump().split()[-1] for frame in run.frames]


def python_can(run, **options):
    return can.Bus(str(run.link), "slcan", ignore_config=True, sleep_after_open=0, **options)


def test_python_can_exchanges_every_kind_of_classic_frame(start):
    run = start()
    kinds = [
        (0x023, 0x423, {"is_extended_id": False, "data": b"\x00\xff\r\a5678"}),
        (0x7FF, 0x3FF, {"is_extended_id": False, "data": b""}),
        (0x1FFFFFFF, 0x0FFFFFFF, {"data": b"abc"}),
        (0x001, 0x401, {"is_extended_id": False, "is_remote_frame": True, "dlc": 3}),
        (0x001, 0x10000001, {"is_remote_frame": True, "dlc": 8}),
    ]
    with python_can(run, bitrate=500_000) as bus:
        assert bus.get_version(PATIENCE_SECONDS) == (10, 13)
        assert bus.get_serial_number(PATIENCE_SECONDS) == "SIM0"
        for sent, answered, fields in kinds:
            bus.send(can.Message(arbitration_id=sent, **fields))
            expected = can.Message(arbitration_id=answered, **fields)
            assert bus.recv(PATIENCE_SECONDS).equals(expected, None, check_channel=False)
    run.until(lambda: len(run.frames) == 10)
    assert logged(run)[:2] == ["023#00FF0D0735363738", "423#00FF0D0735363738"]


@pytest.mark.parametrize(
    ("commands", "replies"),
    [
        (["C", "S6", "F", "O"], [REFUSED, OK, REFUSED, OK]),  # slcand -c -s6 -f -o
        (["C", "s001C", "O"], [REFUSED, OK, OK]),  # slcand -c -b 001C -o
        (["C", "S6", "Y2", "O"], [REFUSED, OK, OK, OK]),  # SavvyCAN
        (["", "", "V", "v", "N", "O"], [OK, OK, "V1013\r", "v1013\r", "NSIM0\r", OK]),
        (["M00000000", "mFFFFFFFF", "X1", "Q0", "Z0", "O"], [OK] * 6),
        (["m000000FF", "X0", "Q1", "Z2", "SA", "Y3", "O"], [REFUSED] * 6 + [OK]),
        (["O", "O", "L", "S4", "Y5", "Z1", "F"], [OK] + [REFUSED] * 5 + ["F00\r"]),
        (["\nS6", "\nO"], [OK, OK]),
    ],
)
def test_commands_get_a_lawicel_adapters_replies(start, connect, commands, replies):
    start()
    client = connect()
    assert client.ask(*commands) == replies
    assert client.ask("t0231ab") == ["z\r"]
    assert client.frame() == "t4231AB\r"
    assert client.ask("T800000010") == ["Z\r"]  # as SavvyCAN spells the identifier 1
    assert client.frame() == "T100000010\r"


def test_junk_is_refused_line_by_line_and_sends_nothing(start, connect):
    run, client = start(), connect()
    frames = ["t", "t12", "t123", "t1231", "t12310", "t1230AA", "t8000", "t1239" + "00" * 8]
    frames += ["t-120", "t 120", "t1231+1", "T200000000", "T1230", "r1231AA", "r1239", "d123900"]
    junk = [*frames, "?", "o", "OO", "C1", "V1", "\0", "\xff\xfe", "t1230" + "0" * 20_000]
    assert client.ask("O", *junk) == [OK] + [REFUSED] * len(junk)
    noise = random.Random(1).randbytes(20_000).decode("latin-1").replace("\n", "").split("\r")
    assert set(client.ask(*noise)) <= {OK, REFUSED}
    assert client.ask("t0010") == ["z\r"]
    run.until(lambda: len(run.frames) == 2)
    assert logged(run) == ["001#", "401#"]


@pytest.mark.parametrize("commands", [[], ["O", "C"], ["L"], ["S4", "O"]])
def test_only_an_open_adapter_at_the_right_rate_acknowledges(start, connect, commands):
    run, client = start("can_node", Type(0.001, 0, "b"), Type(0.1, 0, "s")), connect()
    client.ask(*commands)
    run.let_pass(0.2)
    assert run.frames == []
    if commands == ["L"]:
        assert client.frame() == "t1232CA00\r"
    if commands != ["S4", "O"]:
        assert client.ask("t0010") == [REFUSED]
    if commands != ["L"]:
        assert client.ask("V") == ["V1013\r"]
        assert client.frames == []
    client.ask("C", "S6", "O")
    assert client.frame() == "t1232CA00\r"
    assert run.until(lambda: logged(run)) == ["123#CA00"]


def test_a_wrong_bit_rate_gives_errors_and_no_frames(start, connect):
    run, client = start(), connect()
    assert client.ask("S5", "O", "t0010") == [OK, OK, "z\r"]
    run.let_pass(0.1)
    assert client.status() & 0x80
    assert client.ask("C", "S6", "O", "t0020") == [OK, OK, OK, "z\r"]
    assert client.frame() == "t4020\r"
    assert client.status() == 0
    assert run.until(lambda: logged(run))[0] == "002#"


def test_a_client_that_sets_no_rate_gets_that_of_the_bus(start, connect):
    run, dying = start(crystal_hz=8_000_000), connect()
    assert dying.ask("S8", "O", "t0010") == [OK, OK, "z\r"]
    dying.write("t00")
    run.let_pass(0)
    dying.close()
    with python_can(run) as bus:
        bus.send(can.Message(arbitration_id=2, is_extended_id=False))
        assert bus.recv(PATIENCE_SECONDS).arbitration_id == 0x402
    run.let_pass(0)
    client = connect()
    assert client.ask("S5", "O", "t0030") == [OK, OK, "z\r"]
    assert client.frame() == "t4030\r"


def test_the_rate_is_taken_from_a_board_that_starts_later(start, connect):
    start("can_node", Type(0.3, 0, "bs"), crystal_hz=8_000_000)
    client = connect()
    client.ask("O")
    assert client.frame() == "t1232CA00\r"


def test_the_channel_outlasts_its_client_but_unread_lines_do_not(start, connect):
    run, first = start(), connect()
    first.write("O\rt0010\r")
    run.until(lambda: len(run.frames) == 2)
    first.close()
    run.let_pass(0.1)
    second = connect()
    assert second.ask("t0020") == ["z\r"]
    assert second.frame() == "t4020\r"


def test_a_burst_leaves_whole_and_in_order_before_the_channel_closes(start):
    run = start()
    with python_can(run) as bus:
        for number in range(300):
            bus.send(can.Message(arbitration_id=0x7FF, is_extended_id=False, data=[number % 256]))
    run.until(lambda: sum(frame.node is None for frame in run.frames) == 300)
    assert [f.data[0] for f in run.frames if f.node is None] == [n % 256 for n in range(300)]


def test_the_queue_fills_if_nothing_acknowledges(start, connect):
    start("can_echo", Unplug(0, 0))
    client = connect()
    assert client.ask("O", *["t0010"] * 34) == [OK] + ["z\r"] * 32 + [REFUSED] * 2
    assert client.status() == 0xA6
    assert client.ask("C", "O", "F") == [OK, OK, "F00\r"]


def test_a_client_that_does_not_read_loses_whole_frames_and_stalls_nothing(start, connect):
    flood = [Inject(0, 0x7FF, bytes(64), fd=True, fast=True)] * 1200
    run, client = start("can_node", *flood), connect()  # the board stays off the bus
    client.write("O\r")
    run.until(lambda: len(run.frames) == len(flood))
    assert client.ask("F", replies=2) == [OK, "F09\r"]
    assert 0 < len(client.frames) < len(flood)
    assert set(client.frames) == {"b7FFF" + "00" * 64 + "\r"}


def test_timestamps_are_simulated_milliseconds(start, connect):
    run, client = start(), connect()
    run.let_pass(0.2)
    client.ask("Z1", "O", "t0011AA")
    line = client.frame()
    run.until(lambda: len(run.frames) == 2)
    assert line[:7] == "t4011AA"
    assert int(line[7:11], 16) == pytest.approx(run.frames[1].seconds * 1000 - 0.5, abs=0.51)


def test_an_answer_can_follow_within_a_simulated_millisecond_or_two(start, connect):
    run, client = start(), connect()
    client.ask("O")
    for _ in range(100):
        client.ask("t0010")
        client.frame()
    run.until(lambda: len(run.frames) == 200)
    gaps = [b.seconds - a.seconds for a, b in zip(run.frames[1::2], run.frames[2::2], strict=False)]
    assert (
        statistics.quantiles(gaps, n=10)[0] < 0.002
    )  # the quick ones, as the computer may be busy


def test_can_fd_takes_the_data_rate_of_the_bus_unless_one_is_set(start, connect):
    run, client = start("fd_node", controller="mcp2518fd"), connect()
    client.ask("S6", "O")
    for letter, identifier in zip("dDbB", ["045", "00000045"] * 2, strict=True):
        client.ask(f"{letter}{identifier}F{'5A' * 64}")
        assert client.frame() == FD_ANSWER
    run.until(lambda: len(run.frames) == 8)
    sent = [(f.extended, f.fast, f.data) for f in run.frames if f.node is None]
    assert sent == [(ext, fast, b"Z" * 64) for fast in (False, True) for ext in (False, True)]
    client.ask("C", "Y5", "O", "b0010")
    run.let_pass(0.1)
    assert len(run.frames) == 8
    assert client.status() & 0x80


def test_python_can_speaks_can_fd(start):
    run = start("fd_node", controller="mcp2518fd")
    timing = can.BitTimingFd.from_sample_point(80_000_000, 500_000, 80, 2_000_000, 80)
    with python_can(run, timing=timing) as bus:
        bus.send(can.Message(arbitration_id=1, data=bytes(48), is_fd=True, bitrate_switch=True))
        answer = bus.recv(PATIENCE_SECONDS)
    assert (answer.is_fd, answer.bitrate_switch, answer.data) == (True, True, bytes(range(1, 13)))
    assert run.until(lambda: run.lines)[0].text == "dlc 14"
