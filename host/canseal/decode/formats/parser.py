"""What the parsers of text logs share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

from canseal.common.text import quoted
from canseal.decode.frames import DATA, Kind, SeenFrame
from canseal.model.identifiers import id_bits
from canseal.model.protocol import FD_LENGTHS

SECONDS = r"-?\d{1,20}(?:[.,]\d{1,20})?"
COMMENT_STARTS = ("#", ";", "//")
XL_NOTE = "CAN XL frames are passed over"

# Gets a line's number, and what the user should know about that line although it is sound.
Note = Callable[[int, str], None]

_DIGITS_OF_BASE = {10: re.compile("[0-9]{1,20}"), 16: re.compile("[0-9A-Fa-f]{1,8}")}
_SECONDS = re.compile(SECONDS + r"(?:[eE][-+]\d{1,2})?", re.ASCII)


class DamagedLineError(Exception):
    """The message is the cause."""


class UnreadableError(Exception):
    """No line after this one could be trusted. The message is the cause."""


class LineParser(ABC):
    """`leading` is the log's first lines, for what a single line does not tell."""

    steady_clock = True

    def __init__(self, leading: Sequence[str], note: Note) -> None:
        self._note = note

    @staticmethod
    @abstractmethod
    def recognises(line: str) -> bool:
        """Whether the line can only be from this format."""

    def records(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Joins the numbered lines that belong to one frame."""
        return lines

    @abstractmethod
    def parse(self, number: int, line: str) -> SeenFrame | None:
        """None for a line that rightly holds no frame. `line` is stripped, and not empty."""


def whole(text: str, what: str, base: int = 10) -> int:
    if not _DIGITS_OF_BASE[base].fullmatch(text):
        raise DamagedLineError(f"{quoted(text)} is not {what}{' in hex' if base == 16 else ''}")
    return int(text, base)


def time_of(text: str) -> float:
    if not _SECONDS.fullmatch(text):
        raise DamagedLineError(f"{quoted(text)} is not a time")
    return float(text.replace(",", "."))


def hex_bytes(words: Sequence[str]) -> bytes:
    """Each word is two digits."""
    try:
        data = bytes.fromhex(" ".join(words))
    except ValueError:
        data = b""
    if len(data) != len(words):
        raise DamagedLineError("a data byte is not two hex digits")
    return data


def decimal_bytes(words: Sequence[str]) -> bytes:
    values = [whole(word, "a data byte") for word in words]
    if any(value > 0xFF for value in values):
        raise DamagedLineError("a data byte is above 255")
    return bytes(values)


def error_frame(number: int, seconds: float | None, bus: str) -> SeenFrame:
    return SeenFrame(number, seconds, bus, 0, False, Kind.ERROR, 0, b"")


def checked(frame: SeenFrame) -> SeenFrame:
    _, _, _, can_id, extended, kind, dlc, data, _ = frame
    if kind is DATA and dlc == len(data) <= 8 and can_id < (1 << 29 if extended else 1 << 11):
        return frame  # nearly every frame
    if can_id >> (bits := id_bits(extended)):
        raise DamagedLineError(f"the identifier {can_id:#x} does not fit in {bits} bits")
    if kind is Kind.FD:
        expected = dlc
        if dlc not in FD_LENGTHS:
            raise DamagedLineError(f"no CAN FD frame has {dlc} bytes")
    elif dlc > 15:
        raise DamagedLineError(f"no classic frame has DLC {dlc}")
    else:
        expected = min(dlc, 8) if kind is Kind.DATA else 0
    if len(data) != expected:
        raise DamagedLineError(f"the frame should have {expected} data bytes, not {len(data)}")
    return frame
