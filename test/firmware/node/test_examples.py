"""The examples as they are, on simulated boards."""

import functools
from itertools import pairwise

import pytest

from canseal import simulator
from canseal.boards import BOARDS
from canseal.simulator import BusFrame, Node, Reset, SerialLine
from support import examples, store_model
from support.control_model import Audit
from support.frame_model import TEST_KEY
from support.tool import succeed

UNO = BOARDS["uno"]
SENDER, RECEIVER = 0, 1
firmware = functools.cache(lambda *choice: examples.project(*choice).build())


def run_pair(seconds, resets=()):
    """When each message was printed, and the audit of the bus."""
    nodes = [Node(UNO, firmware(name)) for name in ("Sender", "Receiver")]
    output = list(simulator.run(nodes, seconds, events=resets))
    frames = [each for each in output if isinstance(each, BusFrame)]
    audit = Audit(TEST_KEY, 4).follow(frame.candump() for frame in frames)
    ends = [frame.seconds for frame in frames if frame.can_id == 0x123]
    numbers = [int.from_bytes(body, "little") for body in audit.bodies[0x123]]

    # Each line must be the frame that has just passed, and a later frame than the line before.
    lines = [each for each in output if isinstance(each, SerialLine) and each.node == RECEIVER]
    places = [sum(end < line.seconds for end in ends) - 1 for line in lines]
    assert all(earlier < later for earlier, later in pairwise(places))
    for line, place in zip(lines, places, strict=True):
        assert line.text.endswith(f"received {numbers[place]}")  # a reset may cut a line short
    return [line.seconds for line in lines], audit


def test_sender_and_receiver_work_together_from_blank_boards(tmp_path):
    sketches = (examples.project(name).sketch for name in ("Sender", "Receiver"))
    printed = succeed("sim", *sketches, "--seconds", 2, "--log", tmp_path / "bus.log").stdout
    lines = [line.split(" ", 2) for line in printed.splitlines()]
    sent = [text for _, node, text in lines if node == "0"]
    received = [text for _, node, text in lines if node == "1"]
    assert sent == [f"sent {n}" for n in range(len(sent))]
    assert len(received) >= max(25, len(sent) - 3)
    assert received == [text.replace("sent", "received") for text in sent[-len(received) :]]

    audit = Audit(TEST_KEY, 4).follow((tmp_path / "bus.log").read_text().splitlines())
    assert {counter >> 24 for counter in audit.counters[0x123]} == {1}
    assert audit.challenges == [(2, b"\0\0\1")]


def test_a_sleeping_sender_delivers_before_it_sleeps_also_after_the_receivers_reset():
    nodes = [Node(UNO, firmware(name)) for name in ("SleepingSender", "Receiver")]
    output = list(simulator.run(nodes, 6, events=[Reset(2.9, RECEIVER)]))
    lines = [each for each in output if isinstance(each, SerialLine)]
    sent, received = (
        {int(line.text.split()[1]): line.seconds for line in lines if line.node == node}
        for node in (SENDER, RECEIVER)
    )
    assert list(sent) == [0, 1, 2, 3, 4, 5]
    assert received.keys() >= {1, 2, 3, 4, 5}
    assert all(abs(at - sent[number]) < 0.005 for number, at in received.items())


def test_a_receiver_that_is_waiting_gets_the_message_that_follows_the_senders_begin():
    nodes = [Node(UNO, firmware(name)) for name in ("SleepingSender", "Receiver")]
    held = [Reset(n / 100, SENDER) for n in range(1, 70)]
    output = simulator.run(nodes, 1.5, events=held)
    said = [each.text for each in output if isinstance(each, SerialLine) and each.node == RECEIVER]
    assert said == ["received 0"]


def test_a_receiver_with_no_sender_says_so():
    output = simulator.run([Node(UNO, firmware("Receiver"))], 2.1)
    (line,) = (each.text for each in output if isinstance(each, SerialLine))
    assert line.startswith("no sender heard")


@pytest.mark.parametrize("reset", [[SENDER], [RECEIVER], [SENDER, RECEIVER]], ids=str)
def test_messages_resume_after_a_reset_at_any_phase(reset, record_property):
    # The gaps grow, so that the resets sweep the sender's 50 ms and the receiver's retries.
    moments = [0.7 + 0.25 * n + 0.0002 * n * n for n in range(24)]
    arrivals, audit = run_pair(7, [Reset(at, node) for at in moments for node in reset])
    delays = [min(each for each in arrivals if each > at + 0.005) - at for at in moments]
    record_property("longest_recovery_seconds", max(delays))
    assert max(delays) < 0.2

    epochs = sorted({counter >> 24 for counter in audit.counters[0x123]})
    assert epochs == list(range(1, 26 if SENDER in reset else 2))
    assert len(audit.challenges) == (25 if RECEIVER in reset else 1)


@pytest.mark.parametrize("node", [SENDER, RECEIVER])
def test_resets_while_a_start_stores_its_epoch_repeat_no_nonce(node, record_property):
    moments = [0.7]
    for uptime in range(1, 45):
        moments.append(moments[-1] + uptime / 1000)
    arrivals, audit = run_pair(moments[-1] + 0.5, [Reset(at, node) for at in moments])
    delay = min(each for each in arrivals if each > moments[-1] + 0.005) - moments[-1]
    record_property("recovery_seconds", delay)
    assert delay < 0.2
    newest = audit.counters[0x123][-1] >> 24 if node == SENDER else audit.challenges[-1][1][-1]
    assert 10 < newest <= len(moments) + 1


@pytest.mark.parametrize("moment", [round(0.01 + 0.037 * n, 3) for n in range(12)])
def test_a_reset_while_the_first_start_formats_the_store_is_survived(moment, record_property):
    other = 0.427 - moment
    arrivals, _ = run_pair(1.1, [Reset(moment, SENDER), Reset(other, RECEIVER)])
    last = max(moment, other)
    delay = min(each for each in arrivals if each > last) - last
    record_property("recovery_seconds", delay)
    assert delay < 0.6


@pytest.mark.parametrize("board", ["uno", "mega"])
def test_loopback_needs_one_board_and_no_bus(board):
    output = list(simulator.run([Node(BOARDS[board], firmware("Loopback", board))], 2.2))
    rate, *messages = (line.text for line in output)
    assert int(rate.removeprefix("measured bit/s: ")) == pytest.approx(500_000, rel=0.05)
    assert messages == ["received Hi, CAN!"] * 4


def stored(node=1, cipher_id=store_model.ASCON, key=bytes(range(16, 32)), epoch=0):
    return store_model.encode(store_model.Store(node, cipher_id, key, epoch))


def changed(image, address, content):
    return image[:address] + content + image[address + len(content) :]


@pytest.mark.parametrize(
    ("image", "status"),
    [
        (b"", "store-blank"),
        (b"calibration", "store-foreign"),
        (b"\2CS and a layout yet to come", "store-too-new"),
        (changed(stored(), 9, b"\0"), "key-damaged"),
        (stored(cipher_id=store_model.crc16(b"xoodyak")), "wrong-cipher"),
        (changed(stored(), store_model.RING, bytes(192)), "epochs-damaged"),
        (stored(epoch=0xFFFFFF), "epochs-exhausted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_two_way_says_why_it_will_not_run_and_stays_off_the_bus(image, status, tmp_path):
    paths = tmp_path / "bad", tmp_path / "good"
    paths[0].write_bytes(image)
    paths[1].write_bytes(stored(node=2))
    nodes = [Node(UNO, firmware("TwoWay", "uno", n == 1), eeprom=paths[n]) for n in range(2)]
    output = list(simulator.run(nodes, 0.3))
    assert [(each.node, each.text) for each in output if isinstance(each, SerialLine)] == [
        (0, status)
    ]
    assert {each.node for each in output if isinstance(each, BusFrame)} == {1}
    assert paths[0].read_bytes() == image.ljust(1024, b"\xff")


def test_two_way_boards_with_different_keys_deliver_nothing(tmp_path):
    nodes = []
    for n in range(2):
        (tmp_path / str(n)).write_bytes(stored(node=n + 1, key=bytes([n]) * 16))
        nodes.append(Node(UNO, firmware("TwoWay", "uno", n == 1), eeprom=tmp_path / str(n)))
    output = list(simulator.run(nodes, 1))
    assert [each for each in output if isinstance(each, SerialLine)] == []
    assert {0x120, 0x121} <= {each.can_id for each in output}


def test_the_retrofit_receiver_uses_a_forged_frame_only_until_it_enforces():
    nodes = [Node(UNO, firmware(name)) for name in ("RetrofitSender", "RetrofitReceiver")]
    forged = [
        simulator.Inject(at, 0x123, bytes([position, *bytes(7)]))
        for at, position in ((0.72, 200), (1.03, 201))
    ]
    others = [simulator.Inject(0.5, 0x200, b""), simulator.Type(0.9, RECEIVER, "e")]
    output = simulator.run(nodes, 1.3, events=[*forged, *others])
    lines = [each.text for each in output if isinstance(each, SerialLine) and each.node == RECEIVER]
    lines.remove("unsecured frame 0x200")
    positions = [int(line.split()[1].rstrip(",")) for line in lines]
    assert (200 in positions, 201 in positions) == (True, False)
    assert lines[-1].endswith("failed 3")  # both forgeries, and the frame before the first sync
