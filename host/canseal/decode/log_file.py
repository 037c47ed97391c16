"""Reads a bus log of any known format, which it tells from the content."""

import io
import stat
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from canseal.common import saved_text
from canseal.decode.formats import PARSERS, DamagedLineError, LineParser, UnreadableError
from canseal.decode.frames import SeenFrame
from canseal.errors import CanSealError

MAX_GIBIBYTES = 64
MAX_LINE_CHARS = 16_384  # a CAN XL or an Ethernet frame takes over 6,000
MAX_LEADING_LINES = 1000
MAX_NAMED_DAMAGE = 20
MAX_DAMAGE_IN_A_ROW = 1000

_BLANKS = " \t\n\r\f\v\x1a\xa0\ufeff"
_BLF = b"LOGG"
_MDF = (b"MDF     ", b"UnFinMF ")
_PUTTY_BANNER = "=~=~=~="
_FORMATS = "candump's, ASC, BLF, TRC, MF4, or the CSV of python-can, SavvyCAN or a CANedge"
_PACKED = (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd")


class LogFile:
    """A damaged line is counted, named through `warn`, and passed over."""

    quiet_seconds = 0.0

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise CanSealError(f"{path} is not a bus log: it is not a regular file")
        if status.st_size > MAX_GIBIBYTES << 30:
            raise CanSealError(f"{path} is larger than {MAX_GIBIBYTES} GiB: split it")
        with path.open("rb") as file:
            self._start = file.read(8)
        self.path = path
        self.damaged = 0
        self._warn = warn
        self._notes: set[str] = set()
        self._parser: LineParser | None = None

    @property
    def is_blf(self) -> bool:
        return self._start.startswith(_BLF)

    @property
    def steady_clock(self) -> bool:
        return self._parser is not None and self._parser.steady_clock

    def __iter__(self) -> Iterator[SeenFrame]:
        if self._start.startswith(_PACKED):
            raise CanSealError(f"{self.path} is compressed, or a workbook: unpack or export it")
        with self.path.open("rb") as file:
            if self.is_blf:
                from canseal.decode import blf  # python-can takes long to import

                yield from blf.read(file, self._report)
            elif self._start in _MDF:
                from canseal.decode import mf4

                yield from mf4.read(self.path)
            else:
                yield from self._frames(saved_text.stream(file))

    def ahead(self) -> Iterator[SeenFrame]:
        return iter(LogFile(self.path, lambda _: None))

    def _frames(self, text: io.TextIOWrapper) -> Iterator[SeenFrame]:
        lines = self._lines(text)
        leading = list(islice(lines, MAX_LEADING_LINES))
        known = (each for _, line in leading for each in PARSERS if line and each.recognises(line))
        if (parser := next(known, None)) is None:
            cause = f"not {_FORMATS}" if any(line for _, line in leading) else "empty"
            raise CanSealError(f"{self.path} is not a bus log: it is {cause}")
        try:
            self._parser = parser([line for _, line in leading], self._note)
            yield from self._parsed(self._parser, self._parser.records(chain(leading, lines)))
        except UnreadableError as error:
            raise CanSealError(f"{self.path}: {error}") from None

    def _parsed(self, parser: LineParser, lines: Iterator[tuple[int, str]]) -> Iterator[SeenFrame]:
        in_a_row = 0
        for number, line in lines:
            try:
                frame = parser.parse(number, line) if line else None
            except DamagedLineError as error:
                if line.startswith(_PUTTY_BANNER):
                    continue
                self._report(f"line {number}", str(error))
                in_a_row += 1
                if in_a_row > MAX_DAMAGE_IN_A_ROW:
                    raise CanSealError(
                        f"{self.path}, line {number}: over {MAX_DAMAGE_IN_A_ROW:,} lines in a row "
                        f"are damaged or in another format; here, {error}"
                    ) from None
            else:
                if frame is not None:
                    in_a_row = 0
                    yield frame

    def _lines(self, text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARS and line[-1] != "\n":
                raise CanSealError(
                    f"{self.path}, line {number}: it is longer than {MAX_LINE_CHARS:,} characters"
                )
            yield number, line.strip(_BLANKS).replace("\xa0", " ")

    def _note(self, line: int, text: str) -> None:
        if text not in self._notes and len(self._notes) < MAX_NAMED_DAMAGE:
            self._notes.add(text)
            self._warn(f"{self.path}, line {line}: {text}")

    def _report(self, place: str, cause: str) -> None:
        self.damaged += 1
        if self.damaged <= MAX_NAMED_DAMAGE:
            self._warn(f"{self.path}, {place}: {cause}")
