"""PEAK's TRC, versions 1.0 to 3.0."""

import re
from collections.abc import Sequence

from canseal.decode.formats.parser import (
    COMMENT_STARTS,
    SECONDS,
    XL_NOTE,
    DamagedLineError,
    LineParser,
    Note,
    checked,
    error_frame,
    hex_bytes,
    time_of,
    whole,
)
from canseal.decode.frames import Kind, SeenFrame
from canseal.model.protocol import FD_LENGTHS

# As $COLUMNS spells them: number, offset, bus, type, identifier, direction, reserved, DLC (L) or
# length (l), data. V, S, A, r and s are fields of CAN XL.
_COLUMNS_OF_VERSION = {
    "1.0": "NOILD",
    "1.1": "NOTILD",
    "1.2": "NOBTILD",
    "1.3": "NOBTIRLD",
    "2.0": "NOTIdlD",
    "2.1": "NOTBIdRLD",
    "3.0": "NOTBIdRVSArsLD",
}
_FLAGS_OF_FD_TYPE = {"FD": 0, "FB": 1, "FE": 2, "BI": 3}
_KIND_OF_TYPE = {
    **dict.fromkeys(("DT", "RX", "TX"), Kind.DATA),
    **dict.fromkeys(_FLAGS_OF_FD_TYPE, Kind.FD),
    **dict.fromkeys(("ER", "ERROR"), Kind.ERROR),
    "RR": Kind.REMOTE,
}
# Status, error counters, user's event, protocol exception, overload frame, error notification.
_OTHER_EVENTS = ("ST", "WARNG", "EC", "EV", "PE", "OF", "EN")
_SETTING = re.compile(r";\s*\$(FILEVERSION|STARTTIME|COLUMNS)\s*=\s*(.*)", re.IGNORECASE)
_FIRST_VERSION = re.compile(rf"\d+\)\s+{SECONDS}\s+[0-9A-F]{{4,8}}\s+\d\b", re.IGNORECASE)
_BUS_INFO = "FFFFFFFF"
_DAYS_BEFORE_1970 = 25569


class Trc(LineParser):
    def __init__(self, leading: Sequence[str], note: Note) -> None:
        super().__init__(leading, note)
        self._start = 0.0
        self._set_columns(_COLUMNS_OF_VERSION["1.0"])

    @staticmethod
    def recognises(line: str) -> bool:
        return bool(_SETTING.fullmatch(line) or _FIRST_VERSION.match(line))

    def parse(self, number: int, line: str) -> SeenFrame | None:
        if line.startswith(COMMENT_STARTS):
            if setting := _SETTING.fullmatch(line):
                self._apply(setting[1].upper(), setting[2])
            return None
        words = line.split()
        cells = dict(zip(self._columns, words, strict=False))
        name = cells.get("T", "" if "T" in self._columns else "DT").upper()
        if name == "XL":
            self._note(number, XL_NOTE)
        if name == "XL" or name in _OTHER_EVENTS or cells.get("I") == _BUS_INFO:
            return None
        kind = _KIND_OF_TYPE.get(name)
        if kind is None:
            raise DamagedLineError("it is neither a CAN frame nor another known event of TRC")
        seconds, bus = self._start + time_of(cells.get("O", "")) / 1000, cells.get("B", "1")
        if kind is Kind.ERROR:
            return error_frame(number, seconds, bus)
        if len(words) < len(self._columns):
            raise DamagedLineError("the line has too few columns")
        dlc = whole(cells.get("L") or cells["l"], "a length")
        if kind is Kind.FD and "L" in cells and dlc < len(FD_LENGTHS):
            dlc = FD_LENGTHS[dlc]
        rest = words[len(self._columns) :]
        if len(rest) == 1 and rest[0].upper() == "RTR":
            kind, rest = Kind.REMOTE, []
        identifier = whole(cells["I"], "an identifier", 16), len(cells["I"]) > 4
        data, flags = hex_bytes(rest), _FLAGS_OF_FD_TYPE.get(name, 0)
        if kind is Kind.DATA and identifier[1] and len(data) == dlc > 8:
            self._note(number, "J1939 messages of over 8 bytes are passed over")
            return None
        return checked(SeenFrame(number, seconds, bus, *identifier, kind, dlc, data, flags))

    def _apply(self, name: str, value: str) -> None:
        if name == "STARTTIME":
            days = time_of(value)
            self._start = (days - _DAYS_BEFORE_1970) * 86400 if days > _DAYS_BEFORE_1970 else 0
        elif name == "COLUMNS":
            self._set_columns("".join(value.replace(",", " ").split()))
        elif value in _COLUMNS_OF_VERSION:
            self._set_columns(_COLUMNS_OF_VERSION[value])
        else:
            raise DamagedLineError(f"TRC is read in versions {', '.join(_COLUMNS_OF_VERSION)}")

    def _set_columns(self, letters: str) -> None:
        if not (letters.endswith("D") and {"O", "I"} <= set(letters) and {"L", "l"} & set(letters)):
            raise DamagedLineError("$COLUMNS needs O, I, and L or l, and D at its end")
        self._columns = letters[:-1]
