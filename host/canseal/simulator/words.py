"""How values are spelled in the lines that the native program reads and writes."""

import os
from pathlib import Path

from canseal.errors import CanSealError
from canseal.model.identifiers import check_id
from canseal.model.protocol import BITRATES, FD_LENGTHS, MAX_DATA_BITRATE

PICOSECONDS = 10**12
LONGEST_SECONDS = 1_000_000


def line(*words: str | int) -> str:
    return " ".join(word if isinstance(word, str) else f"{word:d}" for word in words)


def from_bytes(value: bytes) -> str:
    return "x" + value.hex()


def from_path(path: Path | None) -> str:
    return from_bytes(b"" if path is None else os.fsencode(path))


def from_seconds(seconds: float) -> int:
    if not 0 <= seconds <= LONGEST_SECONDS:
        raise CanSealError(f"a simulated time is 0 to {LONGEST_SECONDS} seconds, not {seconds}")
    return round(seconds * PICOSECONDS)


def from_bitrates(bitrate: int, data_bitrate: int | None) -> str:
    """A `data_bitrate` of None means classic CAN."""
    if bitrate not in BITRATES:
        raise CanSealError(f"a bit rate is 1000 to 1000000 bit/s, not {bitrate}")
    if data_bitrate is not None and not bitrate <= data_bitrate <= MAX_DATA_BITRATE:
        raise CanSealError(
            f"a data bit rate is {bitrate} to {MAX_DATA_BITRATE} bit/s here, not {data_bitrate}"
        )
    return line(bitrate, data_bitrate or 0)


def from_frame(
    can_id: int,
    data: bytes,
    extended: bool,
    remote: bool,
    *,
    fd: bool = False,
    fast: bool = False,
    error_passive: bool = False,
) -> str:
    check_id(can_id, extended)
    if fd and remote:
        raise CanSealError("CAN FD has no remote frames")
    if fd and len(data) not in FD_LENGTHS:
        raise CanSealError(
            f"a CAN FD frame holds 0 to 8, 12, 16, 20, 24, 32, 48 or 64 bytes, not {len(data)}"
        )
    if not fd and len(data) > 8:
        raise CanSealError(f"a CAN frame holds up to 8 bytes, not {len(data)}")
    if not fd and (fast or error_passive):
        raise CanSealError("only a CAN FD frame has the flags BRS and ESI")
    return line(can_id, extended, remote, from_bytes(data), fd, fast, error_passive)


def to_bytes(word: str) -> bytes:
    return bytes.fromhex(word[1:])


def to_text(word: str) -> str:
    return to_bytes(word).decode(errors="replace")


def to_seconds(word: str) -> float:
    return int(word) / PICOSECONDS
