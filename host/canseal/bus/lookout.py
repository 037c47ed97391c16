"""Notices on the bus that a node's key may no longer be its group's."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from canseal.bus.membership import Membership
from canseal.engine.library import Frame
from canseal.engine.node import ANOTHER_KEY, Node
from canseal.model.identifiers import ControlId, is_control_id

ROUND_SECONDS = 1.0

_REQUEST = 0
# During a rotation every other request is under the wrong key.
_MOST_REFUSALS = 8
_SILENCE_MILLIS = 2000


class Lookout:
    """Anyone on the bus can cause these signs, so alone they are no reason to stop."""

    def __init__(self, member: Membership, node: Node) -> None:
        self._node, self._prefix = node, member.control_prefix
        self._receives = dict(member.receives)
        self._sent_on = {spec.control_channel: name for name, spec in member.sends.items()}
        self._refusals: Counter[str] = Counter()
        self._next_round = time.monotonic() + ROUND_SECONDS

    @contextmanager
    def passing(self, frame: Frame) -> Iterator[None]:
        """Around the node's taking of a frame. A sender hears its group only by their requests."""
        address = ControlId.of(frame.can_id)
        is_control = is_control_id(frame.can_id, frame.extended, self._prefix)
        if not (is_control and address.part == _REQUEST and address.channel in self._sent_on):
            yield
            return
        stream, before = self._sent_on[address.channel], self._node.drops()
        yield
        after = self._node.drops()
        if after["bad-control"] != before["bad-control"]:
            self._refusals[stream] += 1
        elif after == before:
            del self._refusals[stream]

    def suspects(self) -> list[str]:
        """Once in each round, the streams whose other end seems to have another key."""
        if time.monotonic() < self._next_round:
            return []
        self._next_round = time.monotonic() + ROUND_SECONDS
        return [name for name, count in self._refusals.items() if count >= _MOST_REFUSALS] + [
            name
            for name, spec in self._receives.items()
            if self._node.diagnose(spec, _SILENCE_MILLIS).name == ANOTHER_KEY
        ]
