"""Makes stores of format 2, and reads those of either format, with the library's own code."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_uint8, c_uint16, c_uint32
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from canseal.engine import library
from canseal.model.ciphers import Cipher
from canseal.model.groups import group_id, name_checksum, order_cipher, store_bytes
from canseal.model.key_file import GenerationKey

_KeyBytes = c_uint8 * 32


class GroupName(NamedTuple):
    """`key_file` is a file's name without its folder."""

    key_file: str
    cipher: Cipher

    @property
    def id(self) -> int:
        return group_id(PurePath(self.key_file), self.cipher)


class Holding(NamedTuple):
    """A group's keys, the older first. It has two from a rotation's Load until its Retire."""

    keys: tuple[GenerationKey, ...]
    waiting: bool

    @property
    def sealing(self) -> GenerationKey:
        return self.keys[0 if self.waiting else -1]


@dataclass(frozen=True)
class Contents:
    """`groups` has those that were asked for and found. Format 1 has none, and no node key."""

    spent_epoch: int
    groups: Mapping[GroupName, Holding]
    node_key: bytes | None = field(repr=False)


class _CGroupKey(ctypes.Structure):
    _fields_ = (("id", c_uint16), ("generation", c_uint16), ("key", c_char_p), ("bytes", c_uint8))


class _CProvision(ctypes.Structure):
    _fields_ = (
        ("number", c_uint8),
        ("cipher_id", c_uint16),
        ("node_key", c_char_p),
        ("node_key_bytes", c_uint8),
        ("groups", POINTER(_CGroupKey)),
        ("count", c_uint8),
        ("least_epoch", c_uint32),
        ("overwrite_foreign", c_bool),
    )


class _CStoreFacts(ctypes.Structure):
    _fields_ = (
        ("spent_epoch", c_uint32),
        ("has_node_key", c_bool),
        ("node_key", _KeyBytes),
    )


class _CGroupFacts(ctypes.Structure):
    _fields_ = (
        ("count", c_uint8),
        ("waiting", c_bool),
        ("generations", c_uint16 * 2),
        ("keys", _KeyBytes * 2),
    )


_SIGNATURES: library.Signatures = {
    "storeProvision": (c_uint8, c_char_p, c_uint16, POINTER(_CProvision)),
    "storeRead": (
        *(c_uint8, c_char_p, c_uint16, POINTER(_CStoreFacts)),
        *(POINTER(c_uint16), c_uint8, POINTER(_CGroupFacts)),
    ),
}


@cache
def _bridge() -> ctypes.CDLL:
    return library.load_unit("stores", '#include "stores.cpp"\n', [], _SIGNATURES, fast=False)


def make(
    number: int, node_key: bytes, groups: Mapping[GroupName, GenerationKey], first_epoch: int
) -> bytes:
    """What `canseal provision` would put into a blank EEPROM. The node's own group is the first."""
    size = store_bytes([len(each.key) for each in groups.values()])
    store = ctypes.create_string_buffer(b"\xff" * size, size)
    keys = (_CGroupKey * len(groups))(
        *(
            _CGroupKey(name.id, each.generation, each.key, len(each.key))
            for name, each in groups.items()
        )
    )
    cipher_id = name_checksum(next(iter(groups)).cipher.name)
    order = _CProvision(number, cipher_id, node_key, len(node_key), keys, len(groups), first_epoch)
    library.check(_bridge().storeProvision(store, size, order))
    return store.raw


def read(store: bytes, names: Sequence[GroupName]) -> Contents:
    """The node's own group is named first."""
    facts, found = _CStoreFacts(), (_CGroupFacts * len(names))()
    ids = (c_uint16 * len(names))(*(name.id for name in names))
    library.check(_bridge().storeRead(store, len(store), facts, ids, len(names), found))
    groups = {
        name: _holding(each, name.cipher)
        for name, each in zip(names, found, strict=True)
        if each.count
    }
    if not facts.has_node_key:
        return Contents(facts.spent_epoch, groups, None)
    node_key = bytes(facts.node_key)[: order_cipher(names[0].cipher).key_bytes]
    return Contents(facts.spent_epoch, groups, node_key)


def _holding(facts: _CGroupFacts, cipher: Cipher) -> Holding:
    keys = (
        GenerationKey(facts.generations[place], bytes(facts.keys[place])[: cipher.key_bytes])
        for place in range(facts.count)
    )
    return Holding(tuple(keys), facts.waiting)
