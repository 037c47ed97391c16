"""The file that stands for a PC node's EEPROM. No message quotes it, since it holds the keys."""

import hashlib
import hmac
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canseal.common import private_files
from canseal.engine import stores
from canseal.engine.stores import Contents, GroupName
from canseal.errors import CanSealError
from canseal.model.ciphers import NO_CIPHER, catalogue
from canseal.model.spec import Key

FORMAT = 2

_MAX_BYTES = 1 << 20
_KEY_IN_FORMAT_1 = 8  # its place in the store
_WAY_OUT = "make a new one with create_state(..., replace=True)"


@dataclass(frozen=True)
class PlainState:
    """Format 1: one key, which no order can replace."""

    number: int
    key: Key
    store: bytes = field(repr=False)

    def contents(self) -> Contents:
        return stores.read(self.store, ())

    def fields(self) -> dict[str, Any]:
        return {
            "format": 1,
            "node": self.number,
            "key_check": self._check(b""),
            "store": self.store.hex(),
            "store_check": self._check(self.store),
        }

    def _check(self, data: bytes) -> str:
        label = f"CanSeal state file, {self.key.cipher.name}:".encode()
        return hmac.new(self.key.secret, label + data, hashlib.sha256).hexdigest()[:32]


@dataclass(frozen=True)
class FleetState:
    """Format 2. The node's own group is the first.

    `sends` has the identifiers that it was provisioned to send on, each after its key file's name.
    """

    number: int
    groups: tuple[GroupName, ...]
    sends: tuple[str, ...]
    first_epoch: int
    store: bytes = field(repr=False)

    def contents(self) -> Contents:
        return stores.read(self.store, self.groups)

    def fields(self) -> dict[str, Any]:
        fields = {
            "format": FORMAT,
            "node": self.number,
            "groups": [{"key_file": name, "cipher": cipher.name} for name, cipher in self.groups],
            "sends": list(self.sends),
            "first_epoch": self.first_epoch,
            "store": self.store.hex(),
        }
        covered = json.dumps(fields, sort_keys=True, separators=(",", ":"))
        return {**fields, "check": hashlib.sha256(covered.encode()).hexdigest()[:32]}


State = PlainState | FleetState


def content_of(state: State) -> bytes:
    return json.dumps(state.fields(), indent=2).encode() + b"\n"


@contextmanager
def open_state(path: Path, number: int) -> Iterator["StateFile"]:
    """No other node can open it until the block ends."""
    if not path.is_file():
        raise CanSealError(
            f"there is no state file {path}. For a new node, call create_state() once; "
            f"if it was lost, {_WAY_OUT}"
        )
    with private_files.locked(path, 0, "another SecureBus, in this process or another") as target:
        yield StateFile(target, number)


class StateFile:
    """`state` is as it stands on the disk."""

    def __init__(self, path: Path, number: int) -> None:
        self.path = path
        self.state = read(path)
        if self.state.number != number:
            raise CanSealError(f"{path} is not the state file of node {number}")

    def save(self, store: bytes) -> None:
        """Returns once it is on the disk."""
        if store != self.state.store:
            if read(self.path) != self.state:
                raise CanSealError(f"{self.path} was changed by something else: {_WAY_OUT}")
            state = replace(self.state, store=store)
            private_files.replace(self.path, content_of(state))
            self.state = state


def read(path: Path) -> State:
    if exposure := private_files.exposure(path):
        raise CanSealError(exposure)
    private_files.require_one_name(path)
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES)
    try:
        fields = json.loads(content)
        if int(fields["format"]) > FORMAT:
            raise CanSealError(f"{path} has a later format: update CanSeal")
        for state in _readings(fields):
            if state.fields() == fields:
                return state
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        pass
    raise CanSealError(f"{path} is damaged, or is no state file: {_WAY_OUT}")


def _readings(fields: dict[str, Any]) -> Iterator[State]:
    """Format 1 names its cipher only within its checks."""
    number, store, ciphers = int(fields["node"]), bytes.fromhex(fields["store"]), catalogue()
    if fields["format"] == FORMAT:
        groups = (GroupName(each["key_file"], ciphers[each["cipher"]]) for each in fields["groups"])
        first_epoch = int(fields["first_epoch"])
        yield FleetState(number, tuple(groups), tuple(fields["sends"]), first_epoch, store)
        return
    for cipher in ciphers.values():
        secret = store[_KEY_IN_FORMAT_1:][: cipher.key_bytes]
        if cipher != NO_CIPHER and len(secret) == cipher.key_bytes:
            yield PlainState(number, Key(cipher, secret), store)
