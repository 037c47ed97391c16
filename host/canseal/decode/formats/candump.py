"""candump's forms: that of `-l`, that of the screen, and that of the older canutils."""

import re
from datetime import datetime

from canseal.decode.formats.parser import (
    COMMENT_STARTS,
    SECONDS,
    XL_NOTE,
    DamagedLineError,
    LineParser,
    checked,
    error_frame,
    hex_bytes,
    time_of,
)
from canseal.decode.frames import DATA, Kind, SeenFrame

_FLAGS = re.ASCII | re.IGNORECASE
_LOGGED = re.compile(
    # SavvyCAN pads a negative time with zeros in front of its sign.
    rf"(?:\((?:0+(?=-))?({SECONDS})\)\s+([^\s#]+)\s+)?([0-9A-F]{{3}}|[0-9A-F]{{8}})"
    r"#(#[0-9A-F]|R[0-8]?)?([0-9A-F.]*)(?:_([9A-F]))?(?:\s+[RT])?",
    _FLAGS,
)
_SCREEN = re.compile(
    rf"(?:\((?P<time>{SECONDS}|\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+)\)\s+)?"
    r"(?:(?P<bus>[^\s#()]+)\s+(?:[RT]X\s+(?P<flags>[B-]\s+[E-])\s+)?|(?P<old><0x))"
    r"(?P<id>[0-9A-F]{1,8})(?(old)>)\s+(?:\[(?P<length>\d\d?)\]|\{(?P<dlc>[0-9A-F])\})"
    r"(?P<data>(?:[\s`]+(?:[01]{8}|[0-9A-F]{2}))*)"
    r"(?P<remote>\s+remote request)?(?:\s+(?:'.*'|`.*`|ERRORFRAME))?",
    _FLAGS,
)
_OLD_HEADING = re.compile(r"interface = ([^\s,]+), family = ")
_XL = re.compile(r"\s[0-9A-F]{3,5}(?:#\w\w:\w\w:\w{8}#|\s+\[\d{4}\] \(\w\w\|)", _FLAGS)
_NO_FRAME = re.compile(
    # What `-e` says of an error frame.
    r"(?:tx-timeout|lost-arbitration|controller-problem|protocol-violation|transceiver-status"
    r"|no-acknowledgement-on-tx|bus-off|bus-error|restarted-after-bus-off|error-counter-tx-rx)"
    r"(?:\{.*\})?"
    # What else a terminal shows: candump's own messages, and the prompt with its command.
    r"|Enabling Logfile '.*'|Disabled standard output while logging\.|\S+ interface down"
    r"|Warning: Console output active while logging!|[^\s@]+@\S+[$#]|\S*[$#] (?:sudo )?candump .*"
)
_TERMINAL_MARKS = re.compile(r"\x1b\[[\d;]*m|^\^C|\^C$")
_ERROR_FLAG = 0x20000000


class Candump(LineParser):
    _bus = "0"  # of lines that name none

    @staticmethod
    def recognises(line: str) -> bool:
        line = _unmarked(line)
        return bool(_LOGGED.fullmatch(line) or _SCREEN.fullmatch(line))

    def parse(self, number: int, line: str) -> SeenFrame | None:
        if found := _LOGGED.fullmatch(line) or _LOGGED.fullmatch(line := _unmarked(line)):
            frame = self._logged(number, found)
        elif found := _SCREEN.fullmatch(line):
            frame = self._screen(number, found)
        else:
            self._take_other(number, line)
            return None
        if frame.can_id >> 29 == _ERROR_FLAG >> 29:
            return error_frame(number, frame.seconds, frame.bus)
        return checked(frame)

    def _logged(self, number: int, found: re.Match[str]) -> SeenFrame:
        time, bus, digits, marker, text, raw_dlc = found.groups()
        seconds = float(time.replace(",", ".")) if time else None
        try:
            data = bytes.fromhex(text.replace(".", " "))
        except ValueError:
            raise DamagedLineError("the data has an odd number of hex digits") from None
        kind, dlc, flags = DATA, len(data), 0
        if marker and marker[0] == "#":
            kind, flags = Kind.FD, int(marker[1], 16)
        elif marker:
            kind, dlc = Kind.REMOTE, int(marker[1:] or 0)
        dlc = int(raw_dlc, 16) if raw_dlc else dlc
        can_id, extended = int(digits, 16), len(digits) == 8
        return SeenFrame(
            number, seconds, bus or self._bus, can_id, extended, kind, dlc, data, flags
        )

    def _screen(self, number: int, found: re.Match[str]) -> SeenFrame:
        self.steady_clock = False  # `-td` prints the time since the frame before
        seconds = _screen_time(found["time"]) if found["time"] else None
        words = found["data"].replace("`", " ").split()
        data = hex_bytes([f"{int(word, 2):02x}" if len(word) == 8 else word for word in words])
        if "`" in found["data"]:  # `-S` prints the last byte first
            data = data[::-1]
        dlc = int(found["length"]) if found["length"] else int(found["dlc"], 16)
        kind = Kind.FD if len(found["length"] or "") == 2 else Kind.DATA
        if found["remote"]:  # canutils prints bytes for it, which were never on the bus
            kind, data = Kind.REMOTE, b"" if found["old"] else data
        letters = found["flags"] or ""
        flags = ("B" in letters) | ("E" in letters) << 1
        identifier = int(found["id"], 16), len(found["id"]) > 3
        bus = found["bus"] or self._bus
        return SeenFrame(number, seconds, bus, *identifier, kind, dlc, data, flags)

    def _take_other(self, number: int, line: str) -> None:
        if found := _OLD_HEADING.match(line):
            self._bus = found[1]
        elif line.startswith("DROPCOUNT:"):
            self._note(number, "candump itself dropped frames, which will count as lost")
        elif not line or line.startswith(COMMENT_STARTS) or _NO_FRAME.fullmatch(line):
            pass
        elif _XL.search(line):
            self._note(number, XL_NOTE)
        else:
            raise DamagedLineError("it is not a frame as candump writes one")


def _unmarked(line: str) -> str:
    """Without the colours of `-c`, and the echo of Ctrl-C."""
    return _TERMINAL_MARKS.sub("", line).strip()


def _screen_time(text: str) -> float:
    if " " not in text:
        return time_of(text)
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise DamagedLineError(f"{text} is not a date") from None
