"""A network of simulated Unos, set up and rotated with the commands that a user would type."""

import hashlib
import json
import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from canseal import network, simulator
from canseal.boards import BOARDS
from canseal.firmware.project import Project
from canseal.model import key_file, node_keys
from support.slcan_run import SlcanRun
from support.tool import ROOT, canseal

UNO = BOARDS["uno"]
QUERY, LOAD, USE, RETIRE = range(4)
POLLED = "Mcp2515 can(10, Crystal::MHz16)"
BUFFERED = "BufferedMcp2515<8> can(10, Crystal::MHz16, 2)"
FD = "Mcp2518fd can(10, FdCrystal::MHz40)"
COMMANDS = {"key_file": "commands.key", "cipher": "ascon-aead128"}
TELEMETRY = {"key_file": "telemetry.key", "cipher": "chaskey-12"}

_STREAMS_IN_SETTINGS = 6
_SKETCH = """\
#include "node.h"
#include "traffic.h"
using namespace canseal;
{driver};
network::NodeOn<decltype(can)> node(can);
void setup() {{
  traffic::begin();
  traffic::check(can.begin({rates}));
  traffic::check(node.begin());
}}
void loop() {{
  traffic::poll(node);
{streams}  traffic::endPass(can);
}}
"""


def stream(name, can_id, sender, *receivers, group=COMMANDS, length=4, **more):
    ends = {"sender": sender, "receivers": receivers}
    return {"name": name, "id": can_id, "length": length, **ends, **group, **more}


def car(commands=COMMANDS, telemetry=TELEMETRY):
    """The display can read the telemetry, but cannot command the brake."""
    return [
        stream("Command", 0x100, "controller", "brake", group=commands),
        stream("Speed", 0x200, "brake", "controller", "display", group=telemetry),
        stream("Button", 0x210, "display", "controller", group=telemetry),
    ]


def is_order_traffic(frame):
    return frame.extended and frame.can_id >> 21 == 0xFE and frame.can_id >> 8 & 3 == 3


def begins_order(frame, step, number):
    """Whether it is the first piece of that order for that node."""
    from_manager = frame.node is None and is_order_traffic(frame)
    return from_manager and frame.can_id & 0xFF == number and frame.data[:2] == bytes([0, step])


@dataclass
class Board:
    driver: str = POLLED
    pause_ms: int = 0
    fields: dict = field(default_factory=dict)  # of its [[node]]
    header: str | None = None  # in place of the generated one


class Testbed:
    """`boards` are by name, and get the node numbers 1, 2 and so on. `periods` are in ms."""

    __test__ = False

    def __init__(self, folder, boards, streams, periods):
        self.folder, self.boards, self.streams = folder, boards, streams
        self.file, self.link = folder / "bus.toml", folder / "can"
        self.said, self.secrets = [], set()
        self.run = None
        self._write_network()
        for name, cipher in {each["key_file"]: each["cipher"] for each in streams}.items():
            self.succeed("keygen", folder / name, "--cipher", cipher)
        self.succeed("headers", self.file, "--out", folder)
        self.network = network.load(self.file)
        self.nodes = [self._node(name, periods) for name in boards]

    def command(self, *arguments):
        result = canseal(*arguments)
        self.said += [result.stdout, result.stderr]
        self.note_secrets()
        return result

    def succeed(self, *arguments):
        result = self.command(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def on_bus(self, command, *options):
        bus = ["--interface", "slcan", "--channel", self.link]
        return [command, "--network", self.file, *bus, *options]

    def rotation(self, group, *options):
        """Patient, since a busy computer slows the boards down."""
        path = self.folder / group["key_file"]
        return self.on_bus("rotate", "--key-file", path, "--patience", 60, *options)

    def rotate(self, group, *options):
        """The simulated times of the rotation's first and last frame."""
        before = len(self.run.frames)
        self.succeed(*self.rotation(group, *options))
        self.run.let_pass(0)
        times = [each.seconds for each in self.run.frames[before:] if is_order_traffic(each)]
        return times[0], times[-1]

    def running(self, **options):
        self.run = SlcanRun(self.nodes, self.link, **options)
        return self.run

    def run_alone(self, seconds):
        """With no PC on the bus, and as fast as it goes."""
        output = list(simulator.run(self.nodes, seconds))
        self.run = SimpleNamespace(
            lines=[each for each in output if isinstance(each, simulator.SerialLine)],
            frames=[each for each in output if isinstance(each, simulator.BusFrame)],
        )

    def await_deliveries(self, but=()):
        """Until each receiver has got a message that was sent from now on."""
        now = self.run.seconds
        for pair in self.pairs():
            if pair not in but:
                self._await_delivery(pair, now)

    def pairs(self):
        """Each stream with each of its receivers."""
        return [(each["name"], name) for each in self.streams for name in each["receivers"]]

    def lost(self, start, end):
        """For each pair, how many of the messages that were sent in that time have not arrived."""
        return {pair: len(self.missing(*pair, start, end)) for pair in self.pairs()}

    def lost_with_room(self, start, end):
        """Without those of a pause in which the receiver's controller overflowed.

        The syncs alone do that to a slow polled node, whether keys change or not.
        """
        lost = {}
        for name, receiver in self.pairs():
            a_pass = self.boards[receiver].pause_ms / 1000 + 0.03
            overflows = [at for at, _ in self.said_by(receiver, "overflow")]
            lost[name, receiver] = sum(
                not any(0 <= at - sent <= a_pass for at in overflows)
                for sent in self.missing(name, receiver, start, end)
            )
        return lost

    def missing(self, name, receiver, start, end):
        received = {number for _, number in self.received(name, receiver)}
        return [
            at for at, number in self.sent(name) if start <= at <= end and number not in received
        ]

    def sent(self, name):
        return self._messages(">", name, self._stream(name)["sender"])

    def received(self, name, receiver):
        return self._messages("<", name, receiver)

    def said_by(self, board, word):
        """The time and the further words of each of the board's lines that start with `word`."""
        index = list(self.boards).index(board)
        # A reset may cut a line short, which then runs into the first one of the next start.
        lines = (
            (each.seconds, ["start"] if each.text.endswith("start") else each.text.split())
            for each in self.run.lines
            if each.node == index
        )
        return [(at, *words[1:]) for at, words in lines if words[:1] == [word]]

    def key_file(self, group):
        return key_file.read(self.folder / group["key_file"])

    def image(self, board):
        return (self.folder / f"{board}.eeprom").read_bytes()

    def note_secrets(self):
        for path in self.folder.glob("*.key"):
            if path == node_keys.path_for(self.file):
                records = node_keys.read(path).nodes.values()
                self.secrets |= {key.key for record in records for key in record.candidates}
            else:
                self.secrets |= {each.key for each in key_file.read(path).keys()}  # noqa: SIM118

    def check_soundness(self):
        """No fault, no message twice or out of thin air, and no part of any key in the open."""
        for board in self.boards:
            assert self.said_by(board, "fault") == []
        for name, receiver in self.pairs():
            numbers = Counter(number for _, number in self.received(name, receiver))
            assert max(numbers.values()) == 1
            # A reset may cut off a sender's line about a message that has left.
            sent = {number + step for _, number in self.sent(name) for step in (0, 1)}
            assert numbers.keys() <= sent
        assert self.leaks() == []

    def leaks(self):
        """A piece of an order holds 7 bytes, so a key in clear would show 6 of them in a row."""
        wire = b"".join(frame.data for frame in self.run.frames)
        text = "".join([*self.said, *(line.text for line in self.run.lines)]).lower()
        parts = {key[at : at + 6] for key in self.secrets for at in range(len(key) - 5)}
        assert parts
        return [part for part in parts if part in wire or part.hex() in text]

    def _await_delivery(self, pair, since):
        def delivered():
            assert self.run.seconds < since + 20, f"{pair} delivers nothing"
            recent = {number for at, number in self.sent(pair[0]) if at > since}
            return any(number in recent for _, number in self.received(*pair))

        while not delivered():
            self.run.let_pass(0)

    def _stream(self, name):
        return next(each for each in self.streams if each["name"] == name)

    def _messages(self, direction, name, board):
        index = str(self.streams.index(self._stream(name)))
        lines = (each for each in self.said_by(board, direction) if len(each) == 3)
        return [(at, int(number, 16)) for at, stream, number in lines if stream == index]

    def _write_network(self):
        nodes = [
            {"name": name, "number": number, **board.fields}
            for number, (name, board) in enumerate(self.boards.items(), 1)
        ]
        lines = ["format = 1", "bitrate = 500000"]
        for kind, tables in (("node", nodes), ("stream", self.streams)):
            for table in tables:
                lines += [f"[[{kind}]]", *(f"{k} = {json.dumps(v)}" for k, v in table.items())]
        self.file.write_text("\n".join(lines) + "\n")

    def _node(self, name, periods):
        image = self.folder / f"{name}.eeprom"
        self.succeed("provision", "--network", self.file, "--node", name, "--eeprom", image)
        each_period = [periods[each["name"]] for each in self.streams]
        each_period += [0] * (_STREAMS_IN_SETTINGS - len(each_period))
        settings = struct.pack("<BH6H", 0, self.boards[name].pause_ms, *each_period)
        image.write_bytes(image.read_bytes()[: -len(settings)] + settings)
        controller = "mcp2518fd" if self.network.fd else "mcp2515"
        return simulator.Node(UNO, self._firmware(name), eeprom=image, controller=controller)

    def _firmware(self, name):
        calls = ""
        for index, each in enumerate(self.streams):
            if name in (each["sender"], *each["receivers"]):
                call, box = ("send", "outbox") if name == each["sender"] else ("receive", "inbox")
                member = f"node.{box}_{each['name']}"
                calls += f"  traffic::{call}<{each['length']}>(node, {member}, {index});\n"
        board = self.boards[name]
        rates = "network::kBitrate" + (", network::kDataBitrate" if self.network.fd else "")
        files = {
            "Member.ino": _SKETCH.format(driver=board.driver, rates=rates, streams=calls),
            "node.h": board.header or (self.folder / f"canseal_{name}.h").read_text(),
            "traffic.h": Path(__file__).with_name("traffic.h").read_text(),
        }
        # A folder that is named after its content keeps the build's cache.
        digest = hashlib.sha256(repr(files).encode()).hexdigest()[:16]
        sketch = ROOT / "build" / "fleet" / digest / "Member"
        sketch.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            if not (sketch / file).exists():
                (sketch / file).write_text(text)
        return Project(UNO, sketch).build()
