"""The columns that each tool gives its CSV, and the frame in a row of them."""

import base64
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from canseal.common.text import quoted
from canseal.decode.formats.cells import Row, without_zero_fraction
from canseal.decode.formats.parser import (
    DamagedLineError,
    checked,
    decimal_bytes,
    error_frame,
    hex_bytes,
)
from canseal.decode.frames import Kind, SeenFrame
from canseal.model.protocol import FD_FRAME_BYTES

_BYTE_COLUMNS = tuple(f"d{n}" for n in range(1, 9))
_EXTENDED_BIT = 1 << 31
# For the fields that a CL logger's time leaves out: a leap year, and a month of 31 days.
_CL_ORIGIN = "19720101000000000"
_CL_ORIGIN_SECONDS = datetime(1972, 1, 1, tzinfo=UTC).timestamp()
_CL_TIME_DIGITS = (3, 5, 7, 9, 11, 13, 17)


class Layout(NamedTuple):
    """Names are in lower case, without spaces and underscores."""

    time: str
    required: tuple[str, ...]
    frame: Callable[[Row], SeenFrame]
    steady_clock: bool = True
    data_runs_on: bool = False


def _python_can(row: Row) -> SeenFrame:
    seconds = row.time("timestamp")
    if row.flag("error"):
        return error_frame(row.line, seconds, "0")
    try:
        data = base64.b64decode(row.cells.get("data", ""), validate=True)
    except ValueError:
        raise DamagedLineError(f"{quoted(row.text('data'))} is not data in base64") from None
    kind = Kind.REMOTE if row.flag("remote") else Kind.FD if len(data) > 8 else Kind.DATA
    identifier = row.identifier("arbitrationid"), row.flag("extended")
    dlc = row.count("dlc", "a DLC")
    return checked(SeenFrame(row.line, seconds, "0", *identifier, kind, dlc, data))


def _savvy_can(row: Row) -> SeenFrame:
    """It pads short frames with 00, and a spreadsheet drops a byte's leading zero."""
    seconds = row.time("timestamp", whole_number=True) / 1e6
    length = row.count("len", "a length")
    rest = [row.cells[name] for name in _BYTE_COLUMNS if name in row.cells] + row.beyond
    data = hex_bytes([without_zero_fraction(cell).zfill(2) for cell in rest[:length] if cell])
    kind = Kind.FD if length > 8 else Kind.DATA
    identifier = row.identifier("id"), row.flag("extended")
    return checked(
        SeenFrame(row.line, seconds, row.channel("bus"), *identifier, kind, length, data)
    )


def _canedge(row: Row) -> SeenFrame:
    seconds, length = row.time("timestampepoch"), row.count("datalength", "a length")
    return _mdf_frame(row, seconds, row.identifier("id"), _hex_data(row, "databytes", length))


def _asammdf(row: Row) -> SeenFrame:
    """Its numbers are decimal, and its data is as wide as the widest frame's."""
    text = row.text("databytes")
    if not re.fullmatch(r"\[[\d ]*\]", text):
        raise DamagedLineError(f"{quoted(text)} is not data in the form [1 22 255]")
    data = decimal_bytes(text[1:-1].split()[: row.count("datalength", "a length")])
    return _mdf_frame(row, row.time("timestamps"), row.identifier("id", 10) & ~_EXTENDED_BIT, data)


def _mdf_frame(row: Row, seconds: float, can_id: int, data: bytes) -> SeenFrame:
    """These columns are named as in an MF4 file."""
    length = row.count("datalength", "a length")
    kind = Kind.FD if row.flag("edl") or length > 8 else Kind.DATA
    if row.flag("rtr"):
        kind = Kind.REMOTE
    dlc = length if kind is Kind.FD else row.count("dlc", "a DLC")
    content = (can_id, row.flag("ide"), kind, dlc, data, row.flag("brs") | row.flag("esi") << 1)
    return checked(SeenFrame(row.line, seconds, row.channel("buschannel"), *content))


def _cl_logger(row: Row) -> SeenFrame:
    """The CL1000, CL2000 and CL3000."""
    kind = row.count("type", "a type")
    if kind not in (0, 1, 8, 9):  # 1 is for an extended identifier, and 8 for a frame that it sent
        raise DamagedLineError(f"{kind} is not a type of frame")
    length = row.count("length", "a length") if "length" in row.cells else None
    data = _hex_data(row, "data", length)
    dlc = len(data) if length is None else length
    content = (row.identifier("id"), bool(kind & 1), Kind.DATA, dlc, data)
    return checked(SeenFrame(row.line, _cl_time(row.text("timestamp")), "0", *content))


def _cl_time(text: str) -> float:
    """The last few of year, month, day, hour, minute, second and millisecond."""
    digits = re.sub(r"[T\W_]", "", text)
    left_out = _CL_ORIGIN[: -len(digits)]
    if digits.isdigit() and len(digits) in _CL_TIME_DIGITS:
        full = left_out + digits
        try:
            moment = datetime.fromisoformat(f"{full[:8]}T{full[8:14]}.{full[14:]}Z")
            return moment.timestamp() - (_CL_ORIGIN_SECONDS if left_out else 0)
        except ValueError:
            pass
    raise DamagedLineError(f"{quoted(text)} is not a time")


def _hex_data(row: Row, name: str, length: int | None) -> bytes:
    text = row.digits(name)
    is_number = re.fullmatch(r"0|[1-9]\d{0,14}", text)
    if length and len(text) < 2 * length <= 2 * FD_FRAME_BYTES and is_number:
        row.note(
            "short data is read with the leading zeros that a spreadsheet drops, "
            "which is right unless the row is cut"
        )
        text = text.zfill(2 * length)
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise DamagedLineError(f"{quoted(text)} is not data in hex") from None


_MDF_COLUMNS = ("id", "ide", "dlc", "datalength", "databytes")
LAYOUTS = (
    Layout(
        "timestamp", ("arbitrationid", "extended", "remote", "error", "dlc", "data"), _python_can
    ),
    Layout("timestamp", ("id", "extended", "len", *_BYTE_COLUMNS), _savvy_can, data_runs_on=True),
    Layout("timestampepoch", _MDF_COLUMNS, _canedge),
    Layout("timestamps", _MDF_COLUMNS, _asammdf),
    # Its time may go round with each second, minute or day.
    Layout("timestamp", ("type", "id", "data"), _cl_logger, steady_clock=False),
)
