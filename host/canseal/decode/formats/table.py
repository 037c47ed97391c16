"""Logs in CSV, also as a spreadsheet saves them again."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from canseal.decode.formats.cells import Numbers, Row
from canseal.decode.formats.layouts import LAYOUTS, Layout
from canseal.decode.formats.parser import DamagedLineError, LineParser, Note
from canseal.decode.frames import SeenFrame

_DELIMITERS = ",;\t|"
# A comment, but not a spreadsheet's #N/A or #REF!
_NO_ROW = re.compile(r'"?(?:sep=|//|#(?![A-Z/0]{3}))')
_NOT_IN_A_NAME = re.compile(r'[\s_"-]|CAN_DataFrame\.')
_FEWEST_CELLS = 4
# asammdf wraps an FD frame's list of bytes inside its cell.
_OPEN_LIST = re.compile(r'"\[[\d ]{1,300}$')
_MORE_OF_LIST = re.compile(r"[\d ]*(?:\]|$)")


class _Heading(NamedTuple):
    delimiter: str
    names: list[str]
    layout: Layout


class Table(LineParser):
    def __init__(self, leading: Sequence[str], note: Note) -> None:
        super().__init__(leading, note)
        self._leading = leading
        self._table: tuple[_Heading, Numbers] | None = None

    @staticmethod
    def recognises(line: str) -> bool:
        return _heading(line) is not None

    def records(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        first, start = 0, ""
        for number, line in lines:
            if start and _MORE_OF_LIST.match(line):
                number, line = first, f"{start} {line}"
            elif start:
                yield first, start
            first, start = number, line if _OPEN_LIST.search(line) else ""
            if not start:
                yield number, line
        if start:
            yield first, start

    def parse(self, number: int, line: str) -> SeenFrame | None:
        if _NO_ROW.match(line) or not line.strip(_DELIMITERS + '" '):
            return None
        try:
            return self._row(number, line)
        except DamagedLineError:
            if not (heading := _heading(line)):
                raise
            for name in (heading.layout.time, *heading.layout.required):
                if heading.names.count(name) > 1:
                    self._note(number, f"two columns are named {name}, and the last is read")
            times = _times(heading, self._leading[number:])
            self._table = heading, Numbers(times, heading.delimiter, self._note)
            self.steady_clock = heading.layout.steady_clock
            return None

    def _row(self, number: int, line: str) -> SeenFrame | None:
        if self._table is None:
            if sum(map(bool, re.split(f"[{_DELIMITERS}]", line))) < _FEWEST_CELLS:
                return None  # a title
            raise DamagedLineError("it stands above the table's heading")
        (delimiter, names, layout), numbers = self._table
        row = Row(number, names, _split(line, delimiter), numbers)
        if any(row.beyond) and not layout.data_runs_on:
            raise DamagedLineError("the row has more cells than the heading")
        return layout.frame(row)


def _split(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise DamagedLineError(str(error)) from None
    return [cell.strip() for cell in cells]


def _heading(line: str) -> _Heading | None:
    for delimiter in _DELIMITERS:
        names = [_NOT_IN_A_NAME.sub("", cell).lower() for cell in line.split(delimiter)]
        for layout in LAYOUTS:
            if {layout.time, *layout.required} <= set(names):
                return _Heading(delimiter, names, layout)
    return None


def _times(heading: _Heading, lines: Sequence[str]) -> Iterator[str]:
    column = heading.names.index(heading.layout.time)
    for line in lines:
        with suppress(DamagedLineError):
            yield from _split(line, heading.delimiter)[column : column + 1]
