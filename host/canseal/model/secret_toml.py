"""Reads and replaces a TOML file that holds keys. No message quotes it: any part may be a key."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeGuard

from canseal.common import private_files, saved_text
from canseal.errors import CanSealError
from canseal.model.ciphers import NO_CIPHER, Cipher, catalogue, hint

MAX_MEBIBYTES = 1
LOCK_SECONDS = 120
RIVAL = "another run of canseal"

Value = bool | int | str | bytes | list[int] | list[str]


def is_number(value: object, last: int, first: int = 1) -> TypeGuard[int]:
    return type(value) is int and first <= value <= last


def lines(heading: str, **values: Value | None) -> str:
    """A table with those of the values that are not None."""
    rows = [f"{name} = {_literal(value)}" for name, value in values.items() if value is not None]
    return "\n".join([heading, *rows, ""])


def _literal(value: Value) -> str:
    text = json.dumps(value.hex() if isinstance(value, bytes) else value, ensure_ascii=False)
    return text.replace("\x7f", "\\u007f")


def replace(path: Path, as_read: str, text: str) -> None:
    """`as_read` is empty for a new file."""
    present = Source.read(path, "the file that was read").text if path.exists() else ""
    if present != as_read:  # an editor, say, heeds no lock
        raise CanSealError(f"{path} was changed by something else meanwhile: try again")
    content = text.encode()
    if len(content) > MAX_MEBIBYTES << 20:
        raise CanSealError(f"{path} would grow past {MAX_MEBIBYTES} MiB, and so was not changed")
    private_files.replace(path, content)


@cache
def _ciphers() -> dict[str, Cipher]:
    return {each.name: each for each in catalogue().values() if each != NO_CIPHER}


@dataclass(frozen=True)
class Place:
    """A table of the file, as the `index`th of that name. The top has no name."""

    table: str = ""
    index: int = 0


TOP = Place()


@dataclass(frozen=True)
class Source:
    path: Path
    text: str = field(repr=False)

    @classmethod
    def read(cls, path: Path, kind: str) -> Self:
        return cls(path, saved_text.read(path, kind, MAX_MEBIBYTES).replace("\xa0", " "))

    def table(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            place = re.search(r"\(at line (\d+), column \d+\)$", str(error))
            line = int(place[1]) if place else self.text.rstrip().count("\n") + 1
            cause = 'it is not TOML such as name = "value", with straight quotes'
            if str(error).startswith("Cannot"):
                cause = "a name is given a second time"
        raise CanSealError(f"{self.path}, line {line}: {cause}")

    def check_format(self, table: Mapping[str, object], latest: int) -> None:
        version = table.get("format", latest)
        if not is_number(version, latest):
            known = " or ".join(f"`format = {each}`" for each in range(1, latest + 1))
            newer = type(version) is int and version > latest
            cause = "the file has a later format: update CanSeal"
            raise self.fault("format", cause if newer else f"it must be {known}")

    def entries(
        self, value: object, name: str, required: Collection[str], optional: Collection[str] = ()
    ) -> list[tuple[Place, dict[str, Any]]]:
        """The tables [[name]], which must have these fields and no others."""
        found = []
        for index, entry in enumerate(value if isinstance(value, list) else [None]):
            if not (
                isinstance(entry, dict) and {*required} <= entry.keys() <= {*required, *optional}
            ):
                more = f", and may have {', '.join(optional)}" if optional else ""
                cause = f"each table `{name}` has just {', '.join(required)}{more}"
                raise self.fault(name, cause, place=Place(name, index))
            found.append((Place(name, index), entry))
        return found

    def number(
        self, table: Mapping[str, object], name: str, allowed: range, place: Place = TOP
    ) -> int:
        value = table[name]
        if not is_number(value, allowed[-1], allowed[0]):
            cause = f"`{name}` is a whole number from {allowed[0]} to {allowed[-1]}"
            raise self.fault(name, cause, place=place)
        return value

    def numbers(
        self, table: Mapping[str, object], name: str, last: int, place: Place = TOP
    ) -> frozenset[int]:
        values = table.get(name, [])
        if not (isinstance(values, list) and all(is_number(each, last) for each in values)):
            raise self.fault(name, f"`{name}` is a list of numbers from 1 to {last}", place=place)
        return frozenset(values)

    def flag(self, table: Mapping[str, object], name: str, place: Place) -> bool:
        value = table.get(name, False)
        if not isinstance(value, bool):
            raise self.fault(name, f"`{name}` is true or false", place=place)
        return value

    def cipher(self, name: object, place: Place = TOP) -> Cipher:
        wanted = str(name).strip().lower()
        if wanted not in _ciphers():
            raise self.fault("cipher", f"no such cipher: {hint(wanted, _ciphers())}", place=place)
        return _ciphers()[wanted]

    def key(self, digits: object, cipher: Cipher, place: Place = TOP) -> bytes:
        if not isinstance(digits, str):
            raise self.fault("key", "the key must stand in quotes", place=place)
        digits = "".join(digits.lower().split()).removeprefix("0x")
        if not re.fullmatch("[0-9a-f]*", digits):
            raise self.fault("key", "the key has a character that is no hex digit", place=place)
        if len(digits) != 2 * cipher.key_bytes:
            wanted = f"{cipher.name} takes {2 * cipher.key_bytes}"
            raise self.fault("key", f"the key has {len(digits)} hex digits; {wanted}", place=place)
        return bytes.fromhex(digits)

    def fault(self, name: str, cause: str, occurrence: int = 0, place: Place = TOP) -> CanSealError:
        """It names the line that sets `name`, at or after the start of the table."""
        starts = self._lines_of(place.table, r"\s*\[")[place.index :] if place.table else [0]
        found = [line for line in self._lines_of(name) if line >= min(starts, default=0)]
        where = f", line {found[occurrence]}" if occurrence < len(found) else ""
        return CanSealError(f"{self.path}{where}: {cause}")

    def _lines_of(self, name: str, opening: str = "") -> list[int]:
        start = re.compile(rf"""{opening}[\s\["']*{re.escape(name)}[\s"']*[=.\]]""")
        return [n for n, line in enumerate(self.text.split("\n"), 1) if start.match(line)]
