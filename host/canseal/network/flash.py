"""A rough idea of whether a node that takes orders still leaves an Uno flash for its sketch."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from canseal.common.text import quoted
from canseal.errors import CanSealError
from canseal.model.protocol import DEFAULT_TAG_BYTES
from canseal.model.spec import Layout, Spec
from canseal.network.model import Network, Node, Stream
from canseal.network.rooms import room_for

FORMAT = 1
FILE_NAME = "flash.toml"
SMALL_BOARD = "uno"
SMALL_FLASH_BYTES = 32_256  # beside the bootloader

_SKETCH_BYTES = 500  # beyond the measured sketch, whose printing takes about 2 KB


def is_heavy(network: Network, node: Node) -> bool:
    """If so, it takes no orders on a board with 32 KB. The file can overrule that either way."""
    if node.must_rotate or not node.rotation or len(network.groups_of(node.name)) != 1:
        return False
    return estimate(network, node) + _SKETCH_BYTES > SMALL_FLASH_BYTES


def heavy_warning(node: Node) -> str:
    return (
        f"node {quoted(node.name)} leaves too little of an Uno's flash for key rotation, so on a "
        "board with 32 KB it takes no orders; give it `rotation = true` or `false` to choose"
    )


def estimate(network: Network, node: Node) -> int:
    """For a node with one key file, as a Fleet<> in a small sketch."""
    figures, streams = _figures(), network.streams_of(node.name)
    parts = figures["part"]
    size: int = figures["cipher"][streams[0].cipher] + network.fd * parts["fd"]
    size += sum(parts[name] for name in _added_parts(node, streams))
    return size - int(parts["compact_outbox"] + parts["compact_inbox"])


def _added_parts(node: Node, streams: Sequence[Stream]) -> Iterator[str]:
    """Each type of outbox and inbox has code of its own."""
    specs = [each.spec for each in streams]
    if any(spec.layout is Layout.COMPACT and spec.tag_bytes != DEFAULT_TAG_BYTES for spec in specs):
        yield "long_tags"
    for box, sends in (("outbox", True), ("inbox", False)):
        own = [each for each in streams if (each.sender == node.name) == sends]
        same_way = [each.spec for each in own]
        types = {
            (_kind(spec), spec.fd, room_for(spec, same_way), node.name in stream.watchers)
            for stream, spec in zip(own, same_way, strict=True)
            if _kind(spec) != "compact"
        }
        kinds = {_kind(spec) for spec in same_way}
        yield from (f"{kind}_{box}" for kind in kinds)
        yield from [f"further_{box}"] * (len(types) - len(kinds - {"compact"}))


def _kind(spec: Spec) -> str:
    if spec.layout is Layout.DETACHED:
        return "detached"
    return "inline" if spec.is_whole or spec.is_secoc_pdu else "compact"


@cache
def _figures() -> dict[str, Any]:
    document = tomllib.loads(files("canseal.network").joinpath(FILE_NAME).read_text("utf-8"))
    if document["format"] != FORMAT:
        raise CanSealError(f"{FILE_NAME} has format {document['format']}, not {FORMAT}")
    return document
