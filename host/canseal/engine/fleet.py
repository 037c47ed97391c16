"""canseal::BasicNode<Fleet<...>> with its Groups: a node with several keys that takes orders."""

import ctypes
from collections.abc import Collection, Mapping
from ctypes import POINTER, c_uint8, c_uint16, c_void_p
from functools import cache, partial
from typing import NamedTuple

from canseal.engine import library, node
from canseal.engine.library import Build, CSpec
from canseal.engine.node import Node, Streams
from canseal.model.ciphers import Cipher
from canseal.model.groups import name_checksum, order_cipher
from canseal.model.key_use import check_across_groups

_SIGNATURES: library.Signatures = {
    **node.SIGNATURES,
    "fleetNameOwnGroup": (None, c_void_p, c_uint16),
    "fleetNewGroup": (c_void_p, c_void_p, c_uint8, c_uint16),
    "fleetAdd": (None, c_void_p, POINTER(CSpec), c_uint8),
}
_CPP_BUILDS = {Build.COMPACT: "CompactBuild", Build.SECOC: "SecOcBuild", Build.WHOLE: "WholeBuild"}


class _Kind(NamedTuple):
    """What a group's code depends on. Groups of one kind share it."""

    cipher: Cipher
    build: Build

    def __str__(self) -> str:
        return f"{_CPP_BUILDS[self.build]}<canseal::{self.cipher.cpp_class}>"


def _kinds_of(groups: Collection[Streams]) -> list[_Kind]:
    """A cipher's whole build has the compact layout too, so no node needs both."""
    kinds = [_Kind(each.cipher, Build.for_streams(each.specs)) for each in groups]
    whole = {kind.cipher: kind for kind in kinds if kind.build is Build.WHOLE}
    return [whole.get(kind.cipher, kind) if kind.build is Build.COMPACT else kind for kind in kinds]


@cache
def _bridge(own: _Kind, kinds: tuple[_Kind, ...]) -> ctypes.CDLL:
    unit = f"#define BRIDGE_FLEET {', '.join(map(str, kinds))}\n"
    if any(kind.build is not Build.COMPACT for kind in kinds):
        unit += "#define BRIDGE_FD_FRAMES\n"
    unit += library.unit_of("node", *own) + '#include "fleet.cpp"\n'
    name = f"fleet-{own.cipher.name}-{own.build.name.lower()}"
    ciphers = [own.cipher, *(kind.cipher for kind in kinds), order_cipher(own.cipher)]
    return library.load_unit(name, unit, ciphers, _SIGNATURES, fast=False)


class FleetNode(Node):
    """`groups` are by their key file's name, the node's own first.

    An order changes `store`, which the owner saves before it lets the receipt out.
    """

    def __init__(
        self, groups: Mapping[str, Streams], store: bytes, control_prefix: int, listen_only: bool
    ) -> None:
        for streams in groups.values():
            streams.check()
        check_across_groups(spec for streams in groups.values() for spec in streams.specs)
        own_kind, *further_kinds = kinds = _kinds_of(groups.values())
        (own_name, own), *further = groups.items()
        compiled = tuple(sorted(set(kinds), key=str))
        bridge = _bridge(own_kind, compiled)
        self._create(bridge, store, control_prefix)
        bridge.fleetNameOwnGroup(self._handle, name_checksum(own_name))
        self._add(own, partial(bridge.nodeAdd, self._handle))
        for (name, streams), kind in zip(further, further_kinds, strict=True):
            group = bridge.fleetNewGroup(self._handle, compiled.index(kind), name_checksum(name))
            self._add(streams, partial(bridge.fleetAdd, group))
        library.check(bridge.nodeBegin(self._handle, listen_only))
