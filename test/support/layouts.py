"""Runs test/firmware/node/sketches/Layouts on simulated Unos, and reads what it prints."""

import functools
import re
import struct
from dataclasses import dataclass, replace

from canseal import simulator
from canseal.boards import BOARDS
from canseal.firmware.project import Project
from support import store_model, streams
from support.frame_model import KINDS
from support.tool import ROOT

SKETCHES = ROOT / "test/firmware/node/sketches"


@dataclass(frozen=True)
class Stream:
    id: int = 0x120
    seal_id: int = 0x121  # 0 for the compact layout, which only a polled board has
    length: int = 8
    mode: str = "aead"

    def payload(self, number):
        rest = ((number + 37 * index) % 256 for index in range(2, self.length))
        return number.to_bytes(2, "little") + bytes(rest)

    def packed(self, sends):
        layout = (self.id, self.seal_id, self.length, KINDS[self.mode])
        return struct.pack("<HHBB?", *layout, sends)


@dataclass(frozen=True)
class Board:
    sends: tuple = ()
    receives: tuple = ()
    buffered: bool = False
    watches: bool = False
    start_ms: int = 0
    period_ms: int = 20
    pause_ms: int = 0  # a delay() at the end of each pass
    in_a_row: int = 1
    prints: bool = False  # a line for each message

    def node(self, number, folder):
        """A board that has run in this folder before keeps its store."""
        image = folder / f"{number}.eeprom"
        store = store_model.Store(number, store_model.ASCON, streams.KEY, epoch=0)
        kept = image.read_bytes() if image.exists() else store_model.encode(store)
        habits = (self.start_ms, self.period_ms, self.pause_ms, self.in_a_row, self.prints)
        ends = [s.packed(True) for s in self.sends] + [s.packed(False) for s in self.receives]
        image.write_bytes(kept[:256] + struct.pack("<HHHB?21s", *habits, b"".join(ends)))
        longest = 64 if any(s.length > 8 for s in (*self.sends, *self.receives)) else 8
        elf = firmware(self.buffered, longest, self.watches)
        return simulator.Node(BOARDS["uno"], elf, eeprom=image)


class Outcome(streams.Outcome):
    def numbers(self, node, word, stream):
        return [number for _, can_id, number in self.said(node, word) if can_id == stream.id]

    def messages(self, node, stream):
        """How many send() has accepted, or receive() has given, since the board's last reset."""
        return self.counts(node, "messages")[stream.id]

    def share(self, stream):
        """Of node 0's messages from the first that node 1 has received, the part that it has."""
        offered = self.counts(0, "next")[stream.id]
        firsts = self.numbers(1, "from", stream) + self.numbers(1, "got", stream)
        return self.messages(1, stream) / (offered - firsts[0]) if firsts else 0

    def diagnosis(self, node, stream):
        header = (ROOT / "src/canseal/node/diagnosis.h").read_text()
        names = re.findall(r"^  DIAGNOSIS\((\w+),", header, re.M)
        return names[self.counts(node, "diagnosis")[stream.id]]


def pair(stream, sender=None, receiver=None, **both):
    """A sender and a receiver, with habits of their own and shared ones."""
    board = Board(**both)
    return [
        replace(board, sends=(stream,), **sender or {}),
        replace(board, receives=(stream,), **receiver or {}),
    ]


def run(boards, seconds, folder, events=(), others=(), drain=0.02):
    """After `seconds` the boards stop sending, and `drain` later they report. The simulator's
    nodes in `others` come after them."""
    longest_pass = max(board.pause_ms for board in boards) / 1000
    report_at = seconds + drain + 3 * longest_pass
    nodes = [board.node(number, folder) for number, board in enumerate(boards, 1)]
    places = range(len(boards))
    ending = [simulator.Type(seconds, place, "s") for place in places]
    ending += [simulator.Type(report_at, place, "?") for place in places]
    end = report_at + 0.04 + longest_pass
    outcome = Outcome(list(simulator.run([*nodes, *others], end, events=[*events, *ending])))
    assert [outcome.figure(place, "end") for place in places] == [0] * len(boards)
    assert not any(outcome.said(place, "wrong") for place in places)
    return outcome


@functools.cache
def firmware(buffered, longest, watches):
    flags = (f"-DLONGEST={longest}", f"-DWATCHES={watches:d}", *["-DBUFFERED"] * buffered)
    return Project(BOARDS["uno"], SKETCHES / "Layouts", sketch_flags=flags).build()
