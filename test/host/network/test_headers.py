"""`canseal headers`, and `canseal provision` from the same network file."""

import json
import re
import subprocess

import pytest
from click.testing import CliRunner

from canseal import network, simulator
from canseal.boards import BOARDS
from canseal.cli import headers, keygen, provision
from canseal.common.paths import cache_dir
from canseal.firmware.project import Project
from canseal.model import key_file
from canseal.model.ciphers import catalogue
from canseal.model.epochs import first_epoch_of
from canseal.model.protocol import QUEUED_FRAME_BYTES
from canseal.network.headers import headers as header_texts
from support import secoc_model, store_model
from support.avr import LIBRARY
from support.control_model import Audit
from support.frame_model import TEST_KEY
from support.tool import succeed
from support.traffic import write_network

SKETCH = """\
#include "canseal_{node}.h"

canseal::Mcp2515 can(10, canseal::Crystal::MHz16);
canseal::network::Node node(can);
uint8_t payload[canseal::network::kLength_{sends}];
uint32_t sentAt;

void setup() {{
  Serial.begin(115200);
  Serial.println(canseal::statusName(can.begin(canseal::network::kBitrate)));
  Serial.println(canseal::statusName(node.begin()));
  Serial.println(node.number() == canseal::network::kNodeNumber ? "mine" : "not mine");
}}

void loop() {{
  node.poll();
  if (millis() - sentAt >= 50) {{
    sentAt = millis();
    payload[sizeof payload - 1] = node.number();
    (void)(node.send(node.outbox_{sends}, payload, sizeof payload) == canseal::Status::Ok);
  }}
  canseal::Message message;
  if (node.receive(node.inbox_{receives}, message)) {{
    Serial.println(String(message.length) + " bytes from " + message.data[message.length - 1]);
  }}
}}
"""
DOOR_TO_ENGINE = """
[[node]]
name = "Door"
number = 3

[[stream]]
name = "Lock"
id = 0x200
length = 1
sender = "Door"
receivers = ["Engine"]
"""
BURST_SKETCH = """\
#include "canseal_board.h"
using namespace canseal;

{driver};
network::NodeOn<decltype(can)> node(can);
uint8_t payload[8];

static_assert(sizeof node - sizeof(network::NodeOn<decltype(can), network::kQueueFrames - 1>) ==
              {queued_frame_bytes}, "the planner's figure");

void send(Outbox<network::Cipher>& outbox) {{
  Serial.println(statusName(node.send(outbox, payload, sizeof payload)));
}}

void setup() {{
  Serial.begin(115200);
  Serial.println(statusName(can.begin(network::kBitrate)));
  Serial.println(statusName(node.begin()));
  while (millis() < 400) {{
    node.poll();
  }}
  {sends}
}}

void loop() {{
  node.poll();
}}
"""
DRIVERS = {
    "polled": "Mcp2515 can(10, Crystal::MHz16)",
    "buffered": "BufferedMcp2515<8> can(10, Crystal::MHz16, 2)",
}
AWKWARD_NAMES = (
    *("class", "HIGH", "min", "SPI", "9 lives", "a-b", "a_b", "A b", "a_b_0x006", "Höhe", "日本"),
    *("*/ int x; /*", "ends in \\", "trigraph ??/", '"; #error', "__", "{name}", "x" * 255),
)


def invoke(module, *arguments):
    return CliRunner().invoke(module.command, list(map(str, arguments)))


def run_network(path):
    """Each node sends one stream and receives one. Returns what each heard, and the bus's log."""
    described, arguments = network.load(path), []
    cipher = described.streams[0].cipher
    assert invoke(keygen, path.with_name("bus.key"), "--cipher", cipher).exception is None
    for index, node in enumerate(described.nodes):
        # A folder that stays, so that a second run need not build again.
        folder = cache_dir() / "network-test" / cipher / node.name
        assert invoke(headers, path, "--out", folder, "--overwrite").exception is None
        names = {each.sender == node.name: each.name for each in described.streams_of(node.name)}
        text = SKETCH.format(node=node.name, sends=names[True], receives=names[False])
        (folder / f"{node.name}.ino").write_text(text)
        image = path.with_name(f"{node.name}.eeprom")
        done = invoke(provision, "--network", path, "--node", node.name, "--eeprom", image)
        assert f"node={index + 1} cipher={cipher}" in done.output
        arguments += [folder, "--eeprom", f"{index}:{image}"]

    log = path.with_name("bus.log")
    printed = succeed("sim", *arguments, "--seconds", 0.6, "--log", log).stdout
    lines = [line.split(" ", 2) for line in printed.splitlines()]
    heard = []
    for board in range(len(described.nodes)):
        texts = [text for _, node, text in lines if node == str(board)]
        assert texts[:3] == ["ok", "ok", "mine"]
        assert len(texts[3:]) >= 5
        (only,) = set(texts[3:])
        heard.append(only)
    frames = re.findall(r" (\w+)#(\w*)", log.read_text())
    return heard, [(int(can_id, 16), bytes.fromhex(data)) for can_id, data in frames]


def cipher_types(path):
    texts = header_texts(network.load(path)).values()
    return [re.search("using Cipher = (.*);", text)[1] for text in texts]


def test_two_sketches_built_from_one_file_hear_each_other(network_file):
    path = network_file(("bitrate = 500000", "bitrate = 250000\ncontrol_prefix = 0xF0"))
    heard, frames = run_network(path)
    assert heard == ["8 bytes from 2", "4 bytes from 1"]
    control = {can_id for can_id, _ in frames} - {0x123, 0x18FF0001}
    assert {(each >> 21, each >> 10 & 0x7FF) for each in control} == {(0xF0, 0x123), (0xF0, 7)}
    assert cipher_types(path) == ["AsconAead128"] * 2


def test_mac_nodes_with_and_without_long_tags_hear_each_other(network_file):
    path = network_file(
        ("bitrate = 500000", 'bitrate = 500000\ncipher = "chaskey-12"'),
        ("length = 8", "length = 3\ntag_bytes = 5"),
        ('["Engine"]', f'["Door"]{DOOR_TO_ENGINE}'),
    )
    assert cipher_types(path) == ["Chaskey12", "LongTags<Chaskey12>", "LongTags<Chaskey12>"]
    heard, frames = run_network(path)
    assert heard == ["1 bytes from 3", "4 bytes from 1", "3 bytes from 2"]
    dlcs = {(can_id, len(data)) for can_id, data in frames if can_id >> 21 != 0xFE}
    assert dlcs == {(0x123, 8), (0x18FF0001, 8), (0x18FF0001, 7), (0x200, 5)}


def test_secoc_nodes_hear_each_other_under_the_files_settings(network_file):
    path = network_file(
        ("length = 4", 'length = 4\nprofile = "secoc-1"\ndata_id = 0xBEEF'),
        ("length = 8", 'length = 2\nprofile = "secoc-3"\ndata_id = 7\nfreshness_bits = 50'),
    )
    assert cipher_types(path) == ["SecOcProfile1"] * 2
    heard, frames = run_network(path)
    assert heard == ["2 bytes from 2", "4 bytes from 1"]
    key = key_file.read(path.with_name("bus.key")).key
    streams = ((1, 0x123, 0xBEEF, (64, 8, 24)), (2, 0x18FF0001, 7, (50, 4, 28)))
    for node, can_id, data_id, bits in streams:
        data = next(data for each, data in frames if each == can_id)
        epoch = first_epoch_of(node) + 1  # the first start spends one on the store's migration
        freshness = epoch << 24 | data[-4] >> 8 - bits[1]
        assert data == secoc_model.seal(key, data_id, data[:-4], freshness, bits)


def sending_network(folder, lengths, **more):
    streams = [
        {"name": f"S{n}", "id": 0x100 + n, "length": length, "sender": "board", **more}
        for n, length in enumerate(lengths)
    ]
    back = {"name": "Back", "id": 0x7FF, "length": 8, "sender": "pc", "receivers": ["board"]}
    return write_network(folder / "bus.toml", *streams, back)


@pytest.mark.parametrize("driver", DRIVERS)
def test_every_outbox_sends_in_one_tick_but_only_on_the_right_board(driver, tmp_path):
    path, outboxes = sending_network(tmp_path, [8] * 8), range(8)
    # So slow that the frames are sealed far faster than they leave.
    path.write_text(path.read_text().replace("500000", "20000"))
    folder = cache_dir() / "network-test" / driver / "Burst"
    assert invoke(headers, path, "--out", folder, "--overwrite").exception is None
    sends = " ".join(f"send(node.outbox_S{n});" for n in outboxes)
    (folder / "Burst.ino").write_text(
        BURST_SKETCH.format(
            driver=DRIVERS[driver], sends=sends, queued_frame_bytes=QUEUED_FRAME_BYTES
        )
    )
    firmware = Project(BOARDS["uno"], folder).build()
    images = [
        store_model.encode(store_model.Store(number, store_model.ASCON, TEST_KEY, 100 * number))
        for number in (1, 2)
    ]
    boards = []
    for index, image in enumerate(images):
        (tmp_path / str(index)).write_bytes(image)
        boards.append(simulator.Node(BOARDS["uno"], firmware, eeprom=tmp_path / str(index)))

    output = list(simulator.run(boards, 0.7))
    lines = [each for each in output if isinstance(each, simulator.SerialLine)]
    assert [each.text for each in lines if each.node == 0] == ["ok"] * 10
    assert [each.text for each in lines if each.node == 1] == ["ok", *["wrong-node"] * 9]
    frames = [each for each in output if isinstance(each, simulator.BusFrame)]
    assert {each.node for each in frames} == {0}
    assert (tmp_path / "1").read_bytes() == images[1], "the wrong board spent an epoch"
    counters = Audit(TEST_KEY, 8).follow(each.candump() for each in frames).counters
    assert counters == {0x100 + n: [101 << 24, (101 << 24) + 1] for n in outboxes}


@pytest.mark.parametrize(
    ("lengths", "tag", "depth"),
    [([], 3, 6), ([4] * 7, 3, 7), ([4, 5] * 3, 3, 9), ([4] * 7, 4, 14), ([8] * 130, 3, 240)],
)
def test_the_queue_has_room_for_the_frames_of_every_outbox(tmp_path, lengths, tag, depth):
    texts = header_texts(network.load(sending_network(tmp_path, lengths, tag_bytes=tag)))
    assert f"kQueueFrames = {depth};" in texts["canseal_board.h"]


@pytest.mark.parametrize(
    ("cipher", "tag"), [("romulus-m", 3), ("aes-128-gcm", 3), ("romulus-m", 6), ("poly1305", 4)]
)
def test_awkward_names_and_ciphers_that_need_consent_compile(cipher, tag, tmp_path):
    nodes = ("../Arduino", "arduino")
    text = f'format = 1\nbitrate = 500000\nkey_file = "k"\ncipher = "{cipher}"\nmode = "auth"\n'
    text += f"accept_weak_tag = true\ntag_bytes = {tag}\n"
    text += "".join(f'[[node]]\nname = "{name}"\nnumber = {n}\n' for n, name in enumerate(nodes, 1))
    for can_id, name in enumerate(AWKWARD_NAMES, 1):
        text += f"[[stream]]\nname = {json.dumps(name)}\nid = {can_id}\nlength = 1\n"
        text += f'sender = "{nodes[0]}"\nreceivers = ["{nodes[1]}"]\n'
    (tmp_path / "bus.toml").write_text(text)
    out = tmp_path / "out"
    assert invoke(headers, tmp_path / "bus.toml", "--out", out).exception is None
    assert {each.name for each in out.iterdir()} == {"canseal_Arduino_1.h", "canseal_arduino_2.h"}

    header = out / "canseal_Arduino_1.h"
    members = re.findall(r"Outbox<Cipher> (\w+);", header.read_text("ascii"))
    assert len(members) == len(AWKWARD_NAMES)
    assert {"outbox_class", "outbox_HIGH", "outbox_a_b_0x007"} <= set(members)
    assert "outbox_a_b" not in members
    uses = "".join(f"(void)node.{member}.nextCounter();" for member in members)
    source = f"void use(canseal::Mcp2515& can) {{ canseal::network::Node node(can); {uses} }}"
    core = "/usr/share/arduino/hardware/arduino/avr"
    folders = ("cores/arduino", "variants/standard", "libraries/SPI/src")
    command = ["avr-g++", "-mmcu=atmega328p", "-std=c++11", "-Os", "-Wall", "-Wextra", "-Werror"]
    command += ["-DARDUINO=10808", "-DF_CPU=16000000L", f"-I{LIBRARY}", "-include", header]
    command += [*(f"-I{core}/{each}" for each in folders), "-fsyntax-only", "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_changed_header_is_replaced_only_on_request(network_file, tmp_path):
    out = tmp_path / "out"
    for _ in range(2):
        assert invoke(headers, network_file(), "--out", out).exception is None
    (out / "canseal_Engine.h").unlink()
    (out / "canseal_Dash.h").write_text("mine")
    assert "--overwrite" in str(invoke(headers, network_file(), "--out", out).exception)
    assert [each.read_text() for each in out.iterdir()] == ["mine"]
    assert invoke(headers, network_file(), "--out", out, "--overwrite").exception is None
    assert "inbox_Speed" in (out / "canseal_Dash.h").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--node", "Engine"], "is for xoodyak"),
        (["--node", "1"], "no node '1'; it has 'Engine', 'Dash'"),
        (["--node", "Engine", "--key-file", "other.key"], "or --network FILE"),
    ],
)
def test_provision_refuses_before_it_touches_a_board(network_file, tmp_path, options, cause):
    key_file.generate(tmp_path / "bus.key", catalogue()["xoodyak"])
    image = tmp_path / "board.eeprom"
    result = invoke(provision, "--network", network_file(), "--eeprom", image, *options)
    assert cause in str(result.exception)
    assert not image.exists()
