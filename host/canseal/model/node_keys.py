"""The node keys file of docs/reference/rotation.md, which only the manager of a network has.

Take its lock before that of any key file. Each change returns the file as it then is.
"""

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from canseal.common import private_files
from canseal.errors import CanSealError
from canseal.model import secret_toml
from canseal.model.ciphers import Cipher
from canseal.model.epochs import LAST_EPOCH
from canseal.model.protocol import LAST_NODE
from canseal.model.secret_toml import Place, Source

FORMAT = 1

_KIND = "a node keys file"
_NODES = range(1, LAST_NODE + 1)
_EPOCHS = range(1, LAST_EPOCH + 1)
_HEADING = """\
# CanSeal's node keys. Keep them secret, off every node and out of version control.
# `canseal provision` and `canseal rotate` rewrite this file, so use only this one copy."""


class Sending(NamedTuple):
    """An identifier, such as `0x120`, under the key file with this real path."""

    stream: str
    group: Path


@dataclass(frozen=True)
class Held:
    """What is known of a node number under one key file, also after it has left that group.

    `epoch` is the [[given]] epoch of the board that has the node key, if that board got this key.
    `unrecorded_epoch` is the one that the number had before this file knew what it sends.
    """

    epoch: int | None = None
    unrecorded_epoch: int | None = None


@dataclass(frozen=True)
class NodeKey:
    cipher: Cipher
    key: bytes = field(repr=False)


@dataclass(frozen=True)
class NodeRecord:
    """`groups` are the real paths of the key files whose keys the node may still hold.

    `key` is None if the node takes no orders. While its provisioning is `unfinished`, the board may
    have one of the `earlier` keys in its place.
    """

    number: int
    name: str = ""
    key: NodeKey | None = None
    earlier: tuple[NodeKey, ...] = ()
    groups: tuple[Path, ...] = ()
    unfinished: bool = False
    revoked: bool = False

    @property
    def candidates(self) -> tuple[NodeKey, ...]:
        """The keys that the board may have, the likeliest first."""
        return (self.key, *self.earlier) if self.key else self.earlier


@dataclass(frozen=True)
class NodeKeys:
    """`senders` has the node that was last provisioned to send on each identifier."""

    path: Path
    nodes: Mapping[int, NodeRecord] = field(default_factory=dict)
    senders: Mapping[Sending, int] = field(default_factory=dict)
    text: str = field(default="", repr=False)
    held: Mapping[tuple[int, Path], Held] = field(default_factory=dict)

    @property
    def revoked(self) -> frozenset[int]:
        return frozenset(number for number, node in self.nodes.items() if node.revoked)

    def record(self, number: int) -> NodeRecord:
        """An empty one, if the number was never provisioned."""
        return self.nodes.get(number, NodeRecord(number))

    def having(self, *records: NodeRecord) -> "NodeKeys":
        """A copy for save()."""
        return replace(self, nodes={**self.nodes, **{each.number: each for each in records}})


def path_for(network_path: Path) -> Path:
    """Beside the network file itself, so that a link to that leads to the same keys."""
    real = network_path.resolve()
    return real.with_name(f"{real.stem}.nodes.key")


def new_key(cipher: Cipher) -> NodeKey:
    return NodeKey(cipher, secrets.token_bytes(cipher.key_bytes))


def read(path: Path) -> NodeKeys:
    """A file that does not exist yet has no nodes."""
    return _Parser(Source.read(path, _KIND)).parse() if os.path.lexists(path) else NodeKeys(path)


@contextmanager
def locked(path: Path, seconds: float = secret_toml.LOCK_SECONDS) -> Iterator[NodeKeys]:
    """The file as it is now, which no other run of canseal changes until the block ends."""
    with private_files.locked(path, seconds, secret_toml.RIVAL):
        if path.exists():
            private_files.require_one_name(path)
        yield read(path)


def begin_provisioning(
    file: NodeKeys, number: int, name: str, key: NodeKey | None, groups: Iterable[Path]
) -> NodeKeys:
    """Before the board or state file is written. A revoked node stays so until the finish."""
    old = file.record(number)
    record = replace(
        old,
        name=name,
        key=key,
        earlier=tuple(each for each in old.candidates if each != key),
        groups=tuple(dict.fromkeys([*(each.resolve() for each in groups), *old.groups])),
        unfinished=True,
    )
    return save(file.having(record))


def finish_provisioning(file: NodeKeys, number: int) -> NodeKeys:
    record = replace(file.nodes[number], earlier=(), unfinished=False, revoked=False)
    return save(file.having(record))


def revoke(file: NodeKeys, names: Mapping[int, str]) -> NodeKeys:
    """Deletes the node keys of these numbers, so that nothing can be sent to them again."""
    records = [
        NodeRecord(number, name, groups=file.record(number).groups, revoked=True)
        for number, name in names.items()
    ]
    return save(file.having(*records))


def forget_group(file: NodeKeys, key_path: Path, numbers: Iterable[int]) -> NodeKeys:
    """Once the group has settled on a key that these nodes were not sent."""
    real = key_path.resolve()
    records = [
        replace(node, groups=tuple(each for each in node.groups if each != real))
        for number in numbers
        if real in (node := file.record(number)).groups
    ]
    return save(file.having(*records)) if records else file


def save(file: NodeKeys) -> NodeKeys:
    """Within locked(): writes a changed copy of what was read."""
    text = "\n".join(_tables(file))
    saved = _Parser(Source(file.path, text)).parse()
    secret_toml.replace(file.path, file.text, text)
    return saved


def _tables(file: NodeKeys) -> Iterator[str]:
    folder = file.path.parent.resolve()
    yield secret_toml.lines(_HEADING, format=FORMAT)
    for number, node in sorted(file.nodes.items()):
        yield secret_toml.lines(
            "[[node]]",
            number=number,
            name=node.name,
            cipher=node.key.cipher.name if node.key else None,
            key=node.key.key if node.key else None,
            groups=[_seen_from(folder, each) for each in node.groups],
            unfinished=node.unfinished or None,
            revoked=node.revoked or None,
        )
        for old in node.earlier:
            yield secret_toml.lines("[[earlier]]", node=number, cipher=old.cipher.name, key=old.key)
    for (number, group), held in sorted(file.held.items()):
        yield secret_toml.lines(
            "[[held]]", node=number, group=_seen_from(folder, group), **vars(held)
        )
    for (stream, group), number in sorted(file.senders.items()):
        yield secret_toml.lines(
            "[[sender]]", stream=stream, group=_seen_from(folder, group), node=number
        )


def _seen_from(folder: Path, path: Path) -> str:
    """Relative, so that the files can be moved together. Another drive has no such path."""
    same_drive = path.drive == folder.drive
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


@dataclass(frozen=True)
class _Parser:
    source: Source

    def parse(self) -> NodeKeys:
        source, table = self.source, self.source.table()
        if "format" not in table:
            raise CanSealError(f"{source.path} is not {_KIND}: it has no line `format = {FORMAT}`")
        source.check_format(table, FORMAT)
        if unknown := [
            name for name in table if name not in ("format", "node", "earlier", "held", "sender")
        ]:
            cause = f"{_KIND} has only format, [[node]], [[earlier]], [[held]] and [[sender]]"
            raise source.fault(unknown[0], cause)
        nodes, senders = self._nodes(table), self._senders(table)
        return NodeKeys(source.path, nodes, senders, source.text, self._held(table))

    def _nodes(self, table: dict[str, Any]) -> dict[int, NodeRecord]:
        source = self.source
        nodes: dict[int, NodeRecord] = {}
        optional = ("cipher", "key", "unfinished", "revoked")
        for place, entry in source.entries(
            table.get("node", []), "node", ("number", "name", "groups"), optional
        ):
            node = self._node(entry, place)
            if nodes.setdefault(node.number, node) is not node:
                raise source.fault("number", "this node number is given twice", place=place)
        fields = ("node", "cipher", "key")
        for place, entry in source.entries(table.get("earlier", []), "earlier", fields):
            number = source.number(entry, "node", _NODES, place)
            if number not in nodes:
                raise source.fault("node", "no [[node]] has this number", place=place)
            earlier = (*nodes[number].earlier, self._key(entry, place))
            nodes[number] = replace(nodes[number], earlier=earlier)
        return nodes

    def _node(self, entry: dict[str, Any], place: Place) -> NodeRecord:
        source, groups = self.source, entry["groups"]
        if ("cipher" in entry) != ("key" in entry):
            raise source.fault("node", "a [[node]] has a cipher and a key, or neither", place=place)
        if not isinstance(entry["name"], str):
            raise source.fault("name", "the name must stand in quotes", place=place)
        if not isinstance(groups, list) or any(
            not isinstance(each, str) or "\0" in each for each in groups
        ):
            raise source.fault("groups", "`groups` is a list of key files, in quotes", place=place)
        return NodeRecord(
            source.number(entry, "number", _NODES, place),
            entry["name"],
            self._key(entry, place) if "key" in entry else None,
            groups=tuple((source.path.parent / each).resolve() for each in groups),
            unfinished=source.flag(entry, "unfinished", place),
            revoked=source.flag(entry, "revoked", place),
        )

    def _key(self, entry: dict[str, Any], place: Place) -> NodeKey:
        cipher = self.source.cipher(entry["cipher"], place)
        return NodeKey(cipher, self.source.key(entry["key"], cipher, place))

    def _held(self, table: dict[str, Any]) -> dict[tuple[int, Path], Held]:
        source, epochs = self.source, ("epoch", "unrecorded_epoch")
        held: dict[tuple[int, Path], Held] = {}
        for place, entry in source.entries(
            table.get("held", []), "held", ("node", "group"), epochs
        ):
            whose = source.number(entry, "node", _NODES, place), self._group(entry, place)
            if whose in held:
                raise source.fault("node", "this node and group are given twice", place=place)
            known = [name for name in epochs if name in entry]
            held[whose] = Held(
                **{name: source.number(entry, name, _EPOCHS, place) for name in known}
            )
        return held

    def _senders(self, table: dict[str, Any]) -> dict[Sending, int]:
        source, fields = self.source, ("stream", "group", "node")
        senders: dict[Sending, int] = {}
        for place, entry in source.entries(table.get("sender", []), "sender", fields):
            sending = Sending(self._text(entry, "stream", place), self._group(entry, place))
            if sending in senders:
                raise source.fault("stream", "this identifier is given twice", place=place)
            senders[sending] = source.number(entry, "node", _NODES, place)
        return senders

    def _group(self, entry: dict[str, Any], place: Place) -> Path:
        return (self.source.path.parent / self._text(entry, "group", place)).resolve()

    def _text(self, entry: dict[str, Any], name: str, place: Place) -> str:
        text = entry[name]
        if not isinstance(text, str) or "\0" in text:
            raise self.source.fault(name, f"`{name}` is a name in quotes", place=place)
        return text
