"""Vector's ASC, also as other tools write it."""

import re
from collections.abc import Sequence

from canseal.common.text import quoted
from canseal.decode.formats.parser import (
    COMMENT_STARTS,
    SECONDS,
    XL_NOTE,
    DamagedLineError,
    LineParser,
    Note,
    UnreadableError,
    checked,
    decimal_bytes,
    error_frame,
    hex_bytes,
    time_of,
    whole,
)
from canseal.decode.frames import Kind, SeenFrame
from canseal.model.protocol import FD_LENGTHS

_FLAGS = re.ASCII | re.IGNORECASE
_HEADING = re.compile(
    r"(?:date|base|time ?stamps?|version)\b|(?:no\s+)?internal\s+events?\s+logg"
    r"|(?:begin|end)\s+trigger\s?block|start of measurement",
    _FLAGS,
)
_BASE = re.compile(r"\bbase\b[\s:=]*(\w*)", _FLAGS)
_TIMES = re.compile(r"\btime ?stamps?\b[\s:=]*(\w*)", _FLAGS)
_BASE_OF_WORD = {"hex": 16, "16": 16, "dec": 10, "dez": 10, "10": 10}
_RELATIVE_OF_WORD = {"abs": False, "rel": True, "del": True}

# An event is what follows a line's time.
_TIMED = re.compile(rf"({SECONDS})\s+(.*)", _FLAGS)
_DATA_AND_REMARKS = (
    r"(?P<data>(?:\s+[0-9a-f]\w{0,2}\b)*)(?:\s+Length\s*=\s*\d+)?(?:\s+BitCount\s*=\s*\d+)?"
    r"(?:\s+ID\s*=\s*(?P<decimal_id>\d{1,9}x?))?(?:\s+(?:TE|WU|XX))?(?:\s+//.*)?"
)
_CLASSIC = re.compile(
    r"(?P<bus>\d+)\s+(?P<id>\S+)\s+[RT]x\s+(?P<letter>[dr])(?:\s+(?P<dlc>[0-9a-f]{1,2})\b)?"
    + _DATA_AND_REMARKS,
    _FLAGS,
)
_FD_SWITCHES = r"(?P<brs>[01])\s+(?P<esi>[01])"
_FD_SIZES = r"(?P<dlc>[0-9a-f]{1,2})\s+(?P<size>\d{1,2})\b"
_FD = re.compile(
    r"CANFD\s+(?P<bus>\d+)\s+[RT]x\s+(?P<id>\w+)\s+(?:[a-z_]\S*\s+)?"
    rf"{_FD_SWITCHES}\s+{_FD_SIZES}(?P<data>.*)",
    _FLAGS,
)
_FD_OF_VERSION_8_0 = re.compile(
    rf"CANFD\s+(?P<bus>\d+)\s+(?P<id>\S+)\s+[RT]x\s+{_FD_SWITCHES}\s+(?P<letter>[dr])"
    rf"\s+(?P<dlc>[0-9a-f]{{1,2}})(?:\s+\d{{1,2}}\b)?{_DATA_AND_REMARKS}",
    _FLAGS,
)
_ON_XL_CHANNEL = re.compile(
    r"CANXL\s+(?P<bus>\d+)\s+[RT]x\s+(?P<format>[CF])[BE]FF\s+\d+\s+\d+\s+(?P<id>\w+)"
    rf"\s+(?:[a-z_]\S+\s+)?{_FD_SIZES}(?P<data>.*)",
    _FLAGS,
)
_XL = re.compile(r"CANXL\s+\d+\s+[RT]x\s+XLFF\s", _FLAGS)
_ERROR = re.compile(r"(?:CAN(?:FD|XL)?\s+)?(\d+)\s+(?:[RT]x\s+)?ErrorFrame", _FLAGS)
_OTHER_EVENT = re.compile(
    r"(?:CANFD\s+)?(?:Start|End|Stop|Ende) (?:of measurement|der Messung)|log\s|trigger|//"
    # A CAN channel's state, a request to send, and a message that several frames have carried.
    r"|CAN(?:FD|XL)?\s+\d+\s+(?:Status|Statistic|TxRq|(?:[RT]x\s+)?Overload)|J1939TP"
    r"|\d+\s+(?:Statistic|OverloadFrame|J1939TP|\S+\s+TxRq)"
    # LIN, MOST, K-Line, FlexRay and other buses.
    r"|(?:Li|LIN\s?\d*|[LM]\d+|COM\d+|KLine\d*|Fr|ETH|AFDX|A429|WLAN)\s"
    # Variables and signals; comments, tests and positions; diagnostics; markers.
    r"|[a-z_][\w:.\[\]]*\s+:?=|[a-z][\w-]*:\s|Diag(?:Request|Response)|[\d\s]+GMGroup:",
    _FLAGS,
)
_FD_FLAG, _REMOTE_FLAG = 0x1000, 0x10


class Asc(LineParser):
    def __init__(self, leading: Sequence[str], note: Note) -> None:
        super().__init__(leading, note)
        self._base = 16
        self._relative = False
        self._seconds = 0.0
        self._foresee_base(leading)

    @staticmethod
    def recognises(line: str) -> bool:
        if timed := _TIMED.fullmatch(line):
            return bool(_frame_in(timed[2]))
        base = _HEADING.match(line) and _BASE.search(line)
        return bool(base and base[1][:3].lower() in _BASE_OF_WORD)

    def parse(self, number: int, line: str) -> SeenFrame | None:
        if timed := _TIMED.fullmatch(line):
            # A relative time counts from the line before, even from a damaged one.
            self._seconds = time_of(timed[1]) + (self._seconds if self._relative else 0)
            event = timed[2]
            if found := _ERROR.match(event):
                return error_frame(number, self._seconds, found[1])
            if found := _frame_in(event):
                return self._frame(number, found.groupdict())
            if _XL.match(event):
                self._note(number, XL_NOTE)
                return None
            if _OTHER_EVENT.match(event):
                return None
        elif _HEADING.match(line):
            self._take_heading(line)
            return None
        elif line.startswith(COMMENT_STARTS):
            return None
        raise DamagedLineError("it is neither a CAN frame nor another known event of ASC")

    def _foresee_base(self, leading: Sequence[str]) -> None:
        """A base line also holds for frames above it. Without one, the frames must show it."""
        numbers: list[str] = []
        first = 0
        for number, line in enumerate(leading, 1):
            if (timed := _TIMED.fullmatch(line)) and (found := _frame_in(timed[2])):
                first = first or number
                numbers += found["data"].split()[: int(found.groupdict().get("size") or 64)]
                if not found.groupdict().get("decimal_id") or found["id"][0].isdigit():  # no name
                    numbers.append(found["id"].rstrip("xX").zfill(4))  # not to pass for a byte
            elif first and line.lower().startswith("date"):
                break  # another recording begins
            elif not timed and self.recognises(line):
                self._take_base(line)
                return
        if numbers and all(each.isdigit() for each in numbers):
            self._base = 10 if any(len(each) == 3 for each in numbers) else 16
            guess, other = ("decimal", "hex") if self._base == 10 else ("hex", "dec")
            self._note(
                first,
                f"there is no base line, so numbers are read as {guess}; "
                f"if that is wrong, put the line `base {other}` in front",
            )

    def _take_base(self, line: str) -> None:
        if found := _BASE.search(line):
            if (base := _BASE_OF_WORD.get(found[1][:3].lower())) is None:
                raise UnreadableError(f"the base is {quoted(found[1])}, not hex or dec")
            self._base = base

    def _take_heading(self, line: str) -> None:
        if line.lower().startswith("date"):
            self._relative, self._seconds = False, 0.0
        self._take_base(line)
        if found := _TIMES.search(line):
            if (relative := _RELATIVE_OF_WORD.get(found[1][:3].lower())) is None:
                raise DamagedLineError(
                    f"the times are {quoted(found[1])}, not absolute or relative"
                )
            self._relative = relative

    def _frame(self, number: int, fields: dict[str, str]) -> SeenFrame:
        kind, words = _kind_and_data(fields)
        dlc = fields["dlc"] or "0"
        dlc_base = 16 if len(dlc) == 1 else self._base
        length = len(words) if kind is Kind.FD else whole(dlc, "a DLC", dlc_base)
        if kind is Kind.FD and "size" not in fields and not _states_length(dlc, length):
            raise DamagedLineError(f"no frame with DLC {dlc} has {length} data bytes")
        if kind is Kind.REMOTE and len(words) == length:  # SavvyCAN writes bytes for it
            words = []
        flags = (fields.get("brs") == "1") | (fields.get("esi") == "1") << 1
        data = hex_bytes(words) if self._base == 16 else decimal_bytes(words)
        content = (*self._identifier(fields), kind, length, data, flags)
        return checked(SeenFrame(number, self._seconds, fields["bus"], *content))

    def _identifier(self, fields: dict[str, str]) -> tuple[int, bool]:
        """With a database, a message's name stands first and its number last."""
        name, decimal_id = fields["id"], fields.get("decimal_id")
        if not decimal_id:
            return _identifier(name, self._base)
        identifier = _identifier(decimal_id, 10)
        if name[0].isdigit() and _identifier(name, self._base)[0] != identifier[0]:
            raise DamagedLineError("the line has two different identifiers")
        return identifier


def _frame_in(event: str) -> re.Match[str] | None:
    for form in (_CLASSIC, _FD, _FD_OF_VERSION_8_0, _ON_XL_CHANNEL):
        if found := form.fullmatch(event):
            return found
    return None


def _kind_and_data(fields: dict[str, str]) -> tuple[Kind, list[str]]:
    words = fields["data"].split()
    if letter := fields.get("letter"):
        if letter in "rR":
            return Kind.REMOTE, words
        if not fields["dlc"]:
            raise DamagedLineError("the frame has no DLC")
        # Several converters write a long CAN FD frame in the classic form.
        return Kind.FD if "brs" in fields or len(words) >= FD_LENGTHS[9] else Kind.DATA, words
    size = int(fields["size"])
    data, trailer = words[:size], words[size:]
    if "format" in fields:
        remote = size == 0 and fields["dlc"] != "0"
        flags = _FD_FLAG if fields["format"] in "fF" else _REMOTE_FLAG if remote else 0
    elif len(data) == size and (size > 8 or not trailer):
        flags = _FD_FLAG
    elif len(trailer) in (6, 8):  # duration, bit count, flags, CRC, and two or four bit timings
        flags = whole(trailer[2], "a set of flags", 16)
    else:
        raise DamagedLineError(f"the line does not hold {size} data bytes and their flags")
    return Kind.FD if flags & _FD_FLAG else Kind.REMOTE if flags & _REMOTE_FLAG else Kind.DATA, data


def _states_length(dlc: str, length: int) -> bool:
    """Writers give an FD frame's DLC or its length, in either base."""
    codes = (length, FD_LENGTHS.index(length)) if length in FD_LENGTHS else ()
    return any(dlc.lower() in (f"{code}", f"{code:x}") for code in codes)


def _identifier(text: str, base: int) -> tuple[int, bool]:
    extended = text[-1] in "xX"
    return whole(text[:-1] if extended else text, "an identifier", base), extended
