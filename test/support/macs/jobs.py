"""What the probes are asked about a MAC. See mac_job.h and mac_stack_job.h in ciphers/programs."""

import struct
from dataclasses import dataclass, field

from support.ciphers.jobs import Option, fields, number

UNWRITTEN = b"\x5a"


@dataclass(frozen=True)
class Tagged:
    """`ok`: authenticate returned true, or finish wiped its State."""

    tag: bytes
    ok: bool = True
    cycles: dict[str, int] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class MacMessage:
    """Goes through authenticate; with a nonce, through start and finish."""

    key: bytes
    message: bytes
    tag_bytes: int
    nonce: bytes = b""
    customisation: bytes = b""
    misaligned: bool = False
    options: Option = Option.NONE

    def encode(self) -> bytes:
        lengths = (self.tag_bytes, len(self.customisation), len(self.message))
        head = struct.pack("<B??BBI", self.options, bool(self.nonce), self.misaligned, *lengths)
        return head + self.key + self.customisation + self.nonce + self.message

    def read(self, line: str, to_cycles=number) -> Tagged:
        *counts, ok, tag = fields(line)
        steps = ("setKey", "start", "finish") if self.nonce else ("setKey", "authenticate")
        return Tagged(tag, ok == b"\1", dict(zip(steps, map(to_cycles, counts), strict=True)))

    def __str__(self) -> str:
        call = "finish" if self.nonce else "authenticate"
        return f"{call}: {len(self.message)} bytes, {self.tag_bytes} of tag, {self.options!r}"


@dataclass(frozen=True)
class Residue:
    checksums: dict[str, int]
    untouched_bytes: int


@dataclass(frozen=True)
class StackWatch:
    key: bytes
    payload_bytes: int
    frame_tag_bytes: int
    message_bytes: int
    tag_bytes: int

    def encode(self) -> bytes:
        shape = (self.payload_bytes, self.frame_tag_bytes, self.message_bytes, self.tag_bytes)
        return struct.pack("<BBBHB", Option.WATCHED_STACK, *shape) + self.key

    def read(self, line: str, _to_cycles=number) -> Residue:
        steps = ("control", "setKey", "start", "finish", "authenticate", "all in one function")
        numbers = list(map(number, fields(line)))
        return Residue(dict(zip(steps, numbers[::2], strict=True)), min(numbers[1::2]))
