"""Finds the syncs in the traffic, and has the library verify them."""

from dataclasses import dataclass, replace

from canseal.decode.frames import Kind, SeenFrame
from canseal.engine import node
from canseal.engine.library import Frame
from canseal.errors import SettingError
from canseal.model.identifiers import ControlId
from canseal.model.key_use import check_node_streams
from canseal.model.protocol import FRAME_BYTES
from canseal.model.spec import Key, Spec

_HEAD, _TAIL = 1, 2
_COUNTER_BYTES = 6


@dataclass(frozen=True)
class Sync:
    """As it was seen: nothing in it is verified."""

    channel: int
    head: SeenFrame
    tail: SeenFrame

    @property
    def counter(self) -> int:
        return int.from_bytes(self.head.data[:_COUNTER_BYTES], "big")

    @property
    def is_answer(self) -> bool:
        return ControlId.of(self.tail.can_id).node != 0


class SyncFinder:
    def __init__(self) -> None:
        self._heads: dict[int, SeenFrame] = {}

    def take(self, frame: SeenFrame) -> Sync | None:
        """`frame` is on a control identifier."""
        if frame.kind is not Kind.DATA or not frame.dlc == len(frame.data) == FRAME_BYTES:
            return None
        _, channel, part, _ = ControlId.of(frame.can_id)
        if part == _HEAD:
            self._heads[channel] = frame
        elif part == _TAIL and channel in self._heads:
            return Sync(channel, self._heads[channel], frame)
        return None


class SyncVerifier:
    """A listen-only node that has just started takes any valid sync, and no other."""

    def __init__(self, key: Key) -> None:
        self._key = key
        self._store = b""

    def verifies(self, sync: Sync, spec: Spec) -> bool:
        if spec.secoc and not _has_syncs(self._key, spec):
            return False
        self._store = self._store or node.new_store(self._key, 1, streams=[spec])
        spec = replace(spec, channel=sync.channel)
        prefix = ControlId.of(sync.tail.can_id).prefix
        listener = node.Node(self._key.cipher, self._store, (), [spec], prefix, listen_only=True)
        for seen in (sync.head, sync.tail):
            listener.take_in(Frame(seen.can_id, True, seen.data), seen.dlc)
        return listener.synced(spec)


def _has_syncs(key: Key, spec: Spec) -> bool:
    """Other makers may send a SecOC stream that no node could."""
    try:
        check_node_streams(key.cipher, [spec])
    except SettingError:
        return False
    return spec.suits_node
