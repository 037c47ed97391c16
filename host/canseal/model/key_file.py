"""The key file: format 1 of docs/reference/keys.md, and format 2 of docs/reference/rotation.md."""

import re
import secrets
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any

from canseal.common import private_files
from canseal.errors import CanSealError
from canseal.model import secret_toml
from canseal.model.ciphers import Cipher
from canseal.model.epochs import LAST_EPOCH
from canseal.model.protocol import LAST_NODE
from canseal.model.secret_toml import TOP, Place, Source, is_number
from canseal.model.spec import Key

FORMAT = 1  # of a new file
ROTATED_FORMAT = 2
TICKET_BYTES = 4
GENERATIONS = range(0x10000)

_LOCK_SECONDS = secret_toml.LOCK_SECONDS
_FIELDS = {
    FORMAT: ("format", "cipher", "key"),
    ROTATED_FORMAT: ("format", "cipher", "generation", "key"),
}
_OPTIONAL = {
    FORMAT: ("[[given]]",),
    ROTATED_FORMAT: ("left_out", "[next]", "[[retired]]", "[[given]]"),
}
_HEADING = """\
# A CanSeal key. Keep it secret, and out of version control.
# `canseal provision` adds each node number that it gives out, so use only this one copy.
"""
# A comment, so that release 0.1.0 still reads the file. Without it the number is simply in use.
_UNFINISHED = "# unfinished (format 1): node {}, epoch {}, ticket {}\n"
_UNFINISHED_LINE = re.compile(
    r"^# unfinished \(format 1\): node (\d{1,3}), epoch (\d{1,8}), ticket ([0-9a-f]{8}) *$\n?", re.M
)


class Phase(Enum):
    """How far a rotation may have got. Each is noted before its first order is sent."""

    LOAD = "load"
    USE = "use"
    RETIRE = "retire"


@dataclass(frozen=True)
class GenerationKey:
    generation: int
    key: bytes = field(repr=False)


@dataclass(frozen=True)
class Rotation(GenerationKey):
    """One that is unfinished. `holders` are the node numbers that may have been sent its key."""

    phase: Phase = Phase.LOAD
    holders: frozenset[int] = frozenset()

    @property
    def use_begun(self) -> bool:
        """Whether a node may already seal with this key."""
        return self.phase is not Phase.LOAD


@dataclass(frozen=True)
class KeyFile:
    """`given` has each node number in use, with the highest epoch at which it was set going.

    `key` is the settled generation's. `left_out` are the given numbers that were not sent it.
    """

    path: Path
    cipher: Cipher
    given: Mapping[int, int]
    key: bytes = field(repr=False)
    text: str = field(repr=False)
    generation: int = 0
    next: Rotation | None = None
    retired: tuple[GenerationKey, ...] = ()
    left_out: frozenset[int] = frozenset()

    @property
    def holders(self) -> frozenset[int]:
        """The node numbers that may hold the settled key or the next."""
        settled = frozenset(self.given) - self.left_out
        return settled | self.next.holders if self.next else settled

    def keys(self) -> list[GenerationKey]:
        """Every generation, newest first."""
        every = [GenerationKey(self.generation, self.key), *self.retired]
        if self.next:
            every.append(GenerationKey(self.next.generation, self.next.key))
        return sorted(every, key=lambda each: -each.generation)

    def ticket_of(self, node: int) -> bytes | None:
        """What marks the one board or file that was about to get this number, if a run was cut."""
        for number, epoch, ticket in _UNFINISHED_LINE.findall(self.text):
            if (int(number), int(epoch)) == (node, self.given.get(node)):
                return bytes.fromhex(ticket)
        return None


def generate(path: Path, cipher: Cipher) -> None:
    key = secrets.token_hex(cipher.key_bytes)
    text = f'{_HEADING}format = {FORMAT}\ncipher = "{cipher.name}"\nkey = "{key}"\n'
    try:
        private_files.create(path, text.encode())
    except FileExistsError:
        raise CanSealError(
            f"{path} exists, and a key is never overwritten: choose another name"
        ) from None


def read(path: Path) -> KeyFile:
    return _Parser(Source.read(path, "a key file")).parse()


def key_in(file: KeyFile, ciphers: Iterable[str]) -> Key:
    """`ciphers` are the names under which the key is to be used."""
    for name in ciphers:
        if name != file.cipher.name:
            raise CanSealError(f"{file.path} holds a key for {file.cipher.name}, not for {name}")
    return Key(file.cipher, file.key)


@contextmanager
def locked(path: Path, seconds: float | None = None) -> Iterator[KeyFile]:
    """The file as it is now, which no other run of canseal changes until the block ends."""
    read(path)  # so that no lock appears beside what is no key file
    wait = _LOCK_SECONDS if seconds is None else seconds
    with private_files.locked(path, wait, secret_toml.RIVAL):
        private_files.require_one_name(path)
        yield read(path)


def new_ticket() -> bytes:
    return secrets.token_bytes(TICKET_BYTES)


@contextmanager
def giving(file: KeyFile, node: int, epoch: int, ticket: bytes) -> Iterator[None]:
    """Within locked(), around the step that lets a board or a state file run as this node.

    The number is noted first, so nothing ever runs under one that the file shows as free. The
    target bears `ticket` already, and that step must destroy it. If the block is cut off, a target
    that still bears the ticket has therefore never run, and no other can pass for it.
    """
    given, text = dict(file.given), _without_ticket(file, node)
    if node in file.left_out:
        if node not in file.holders:  # its earlier epochs were all spent under other keys
            given.pop(node, None)
        text = _in_format_2(replace(file, text=text, given=given, left_out=file.left_out - {node}))
    epoch = max(epoch, given.get(node, 0))
    if epoch != given.get(node):
        text += f"\n[[given]]\nnode = {node}\nepoch = {epoch}\n"
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise CanSealError(f"{file.path}: write `given` as [[given]] tables, not a list") from None
    noted = _rewrite(file, text + _UNFINISHED.format(node, epoch, ticket.hex()))
    yield
    finish(noted, node)


def finish(file: KeyFile, node: int) -> None:
    """Within locked(), once the node's board or state file is complete."""
    _rewrite(file, _without_ticket(file, node))


def save_rotated(file: KeyFile) -> KeyFile:
    """Within locked(): writes a changed copy of what was read, in format 2."""
    return _rewrite(file, _in_format_2(file))


def _in_format_2(file: KeyFile) -> str:
    # No value of a key file has a #, so this finds every comment, and the tickets among them.
    comments = re.findall("#.*", file.text)
    tables = [
        secret_toml.lines(
            "\n".join(comments),
            format=ROTATED_FORMAT,
            cipher=file.cipher.name,
            generation=file.generation,
            key=file.key,
            left_out=sorted(file.left_out) or None,
        )
    ]
    if new := file.next:
        tables.append(
            secret_toml.lines(
                "[next]",
                generation=new.generation,
                key=new.key,
                phase=new.phase.value,
                holders=sorted(new.holders),
            )
        )
    for old in file.retired:
        tables.append(secret_toml.lines("[[retired]]", generation=old.generation, key=old.key))
    for node, epoch in file.given.items():
        tables.append(secret_toml.lines("[[given]]", node=node, epoch=epoch))
    return "\n".join(tables).lstrip()


def _without_ticket(file: KeyFile, node: int) -> str:
    text = _UNFINISHED_LINE.sub(lambda line: "" if int(line[1]) == node else line[0], file.text)
    return f"{text.rstrip()}\n"


def _rewrite(file: KeyFile, text: str) -> KeyFile:
    rewritten = _Parser(Source(file.path, text)).parse()
    secret_toml.replace(file.path, file.text, text)
    return rewritten


@dataclass(frozen=True)
class _Parser:
    source: Source

    def parse(self) -> KeyFile:
        source, table = self.source, self.source.table()
        source.check_format(table, ROTATED_FORMAT)
        self._check_names(table, table.get("format", FORMAT))
        cipher = source.cipher(table["cipher"])
        given = self._given(table.get("given", []))
        settled = self._generation({"generation": 0, **table}, cipher, TOP)
        file = KeyFile(
            source.path,
            cipher,
            given,
            settled.key,
            source.text,
            settled.generation,
            self._next(table["next"], cipher) if "next" in table else None,
            self._retired(table.get("retired", []), cipher, settled.generation),
            source.numbers(table, "left_out", LAST_NODE),
        )
        older = max(each.generation for each in (settled, *file.retired))
        if file.next and file.next.generation <= older:
            raise source.fault("next", "the generation of [next] must be above every other")
        return file

    def _check_names(self, table: dict[str, Any], version: int) -> None:
        if missing := [name for name in _FIELDS[version] if name not in table]:
            raise CanSealError(
                f"{self.source.path} is not a key file: it has no line `{missing[0]} = ...` at its "
                "top; `canseal keygen` makes one"
            )
        # A misspelt [[given]] must not pass for a node number that is free.
        *known, last = (*_FIELDS[version], *_OPTIONAL[version])
        names = {each.strip("[]") for each in (*known, last)}
        if unknown := [name for name in table if name not in names]:
            cause = f"a key file has only {', '.join(known)} and {last} in format {version}"
            raise self.source.fault(unknown[0], cause)

    def _generation(self, table: dict[str, Any], cipher: Cipher, place: Place) -> GenerationKey:
        number = self.source.number(table, "generation", GENERATIONS, place)
        return GenerationKey(number, self.source.key(table["key"], cipher, place))

    def _next(self, value: object, cipher: Cipher) -> Rotation:
        fields = ("generation", "key", "phase", "holders")
        [(place, table)] = self.source.entries([value], "next", fields)
        new = self._generation(table, cipher, place)
        phases = [each.value for each in Phase]
        phase = str(table["phase"]).strip().lower()
        if phase not in phases:
            raise self.source.fault("phase", f"the phase is one of {', '.join(phases)}")
        holders = self.source.numbers(table, "holders", LAST_NODE, place)
        return Rotation(new.generation, new.key, Phase(phase), holders)

    def _retired(self, value: object, cipher: Cipher, settled: int) -> tuple[GenerationKey, ...]:
        retired: dict[int, GenerationKey] = {}
        for place, table in self.source.entries(value, "retired", ("generation", "key")):
            old = self._generation(table, cipher, place)
            if old.generation == settled or old.generation in retired:
                raise self.source.fault("generation", "this generation is given twice", place=place)
            retired[old.generation] = old
        return tuple(retired[each] for each in sorted(retired, reverse=True))

    def _given(self, entries: object) -> dict[int, int]:
        given: dict[int, int] = {}
        for index, entry in enumerate(entries if isinstance(entries, list) else [None]):
            if not (
                isinstance(entry, dict)
                and entry.keys() == {"node", "epoch"}
                and is_number(entry["node"], LAST_NODE)
                and is_number(entry["epoch"], LAST_EPOCH)
            ):
                fields = f"a node (1 to {LAST_NODE}) and an epoch (1 to {LAST_EPOCH})"
                raise self.source.fault("given", f"each [[given]] has just {fields}", index)
            given[entry["node"]] = max(entry["epoch"], given.get(entry["node"], 0))
        return given
