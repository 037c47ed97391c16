"""The rate that a Node sustains between two simulated Unos: extended, 500 kbit/s."""

import bisect
import functools
import struct
from pathlib import Path

import pytest

from canseal import simulator
from canseal.boards import BOARDS
from canseal.firmware.project import Project
from canseal.model.ciphers import catalogue
from figures.benchmark import LEADING
from support import store_model

SKETCH = Path(__file__).parent / "sketches" / "Throughput"
# The sketch's flags for whole messages, by the names that tools/figures gives the cases.
LAYOUTS = {
    "detached-8": "THROUGHPUT_LAYOUT=Detached THROUGHPUT_BYTES=8 SEALED",
    "detached-64": "THROUGHPUT_LAYOUT=Detached THROUGHPUT_BYTES=64 SEALED BUFFERED",
    "inline-8": "THROUGHPUT_LAYOUT=FdInline THROUGHPUT_BYTES=8 ON_FD",
    "fd-detached-64": "THROUGHPUT_LAYOUT=FdDetached THROUGHPUT_BYTES=64 SEALED ON_FD",
}
RATES = (*range(50, 300, 10), *range(300, 1000, 25), *range(1000, 4000, 100))
KEY = bytes(range(16))
DATA_ID = 0x1234567
UNSOLICITED_SYNC_TAIL = 0x1FC00600  # on channel 1
START_SECONDS = 0.3
SENDING_SECONDS = 3
SENDER, RECEIVER = 0, 1


@functools.cache
def firmware(cipher, macros):
    chosen = f"THROUGHPUT_CIPHER={catalogue()[cipher].cpp_class}"
    flags = tuple(f"-D{macro}" for macro in (chosen, *macros.split()))
    return Project(BOARDS["uno"], SKETCH, sketch_flags=flags).build()


def run(cipher, rate, folder, macros="", last_seconds=0.01):
    """Gives the messages offered, those that arrived before any gap, and the frames on the bus."""
    offered = rate * SENDING_SECONDS
    controller = "mcp2518fd" if "ON_FD" in macros else "mcp2515"
    nodes = []
    for index in (SENDER, RECEIVER):
        store = store_model.Store(index + 1, store_model.crc16(cipher.encode()), KEY, epoch=0)
        settings = struct.pack("<BHH", index == SENDER, 1_000_000 // rate, offered)
        image = folder / f"{index}.eeprom"
        image.write_bytes(store_model.encode(store, size=256) + settings)
        elf = firmware(cipher, macros)
        nodes.append(simulator.Node(BOARDS["uno"], elf, eeprom=image, controller=controller))
    end = START_SECONDS + SENDING_SECONDS + last_seconds
    output = list(simulator.run(nodes, end + 0.01, events=[simulator.Type(end, RECEIVER, "?")]))
    (answer,) = (each.text for each in output if isinstance(each, simulator.SerialLine))
    return offered, int(answer), [each for each in output if isinstance(each, simulator.BusFrame)]


@pytest.mark.parametrize(
    ("cipher", "rate", "buffered"),
    [
        ("ascon-aead128", 750, False),
        ("tinyjambu-128", 1700, False),
        ("chaskey-12", 3000, False),
        ("chaskey-12", 3500, True),
    ],
)
def test_no_frame_is_lost_at_the_promised_rate(cipher, rate, buffered, tmp_path):
    offered, received, frames = run(cipher, rate, tmp_path, "BUFFERED" * buffered)
    assert received == offered

    data = [frame.seconds for frame in frames if frame.can_id == DATA_ID]
    assert (len(data) - 1) / (data[-1] - data[0]) >= 0.999 * rate
    syncs = [frame.seconds for frame in frames if frame.can_id == UNSOLICITED_SYNC_TAIL]
    assert sum(data[0] < seconds < data[-1] for seconds in syncs) >= 3


def keeps_up(cipher, layout, rate, folder):
    offered, received, frames = run(cipher, rate, folder, LAYOUTS[layout], last_seconds=0.04)
    last_id = DATA_ID + ("SEALED" in LAYOUTS[layout])
    ends = [frame.seconds for frame in frames if frame.can_id == last_id]
    return received == offered and (len(ends) - 1) / (ends[-1] - ends[0]) >= 0.995 * rate


@pytest.mark.sweep
def test_sealed_messages_of_8_bytes_go_faster_than_compact_ones_of_4(tmp_path):
    assert keeps_up("ascon-aead128", "detached-8", 800, tmp_path)


@pytest.mark.sweep
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cipher", LEADING)
def test_the_highest_rate_of_whole_messages(cipher, layout, tmp_path, record_property):
    too_high = bisect.bisect(RATES, False, key=lambda n: not keeps_up(cipher, layout, n, tmp_path))
    assert 0 < too_high < len(RATES)
    record_property("messages_per_second", RATES[too_high - 1])


def test_a_rate_beyond_the_cipher_falls_short(tmp_path):
    offered, received, _ = run("ascon-aead128", 1000, tmp_path)
    assert received < offered
