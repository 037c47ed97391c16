"""How long a message each of a generated node's inboxes and outboxes keeps room for."""

from collections.abc import Iterable

from canseal.model.protocol import MESSAGE_BYTES
from canseal.model.spec import Spec


def room_for(spec: Spec, same_way: Iterable[Spec]) -> int:
    """`same_way` has the node's streams with this one's cipher and direction, and this one too.

    Each room is a type of its own, and costs an AVR about 2 KB of flash, so streams share one.
    Short messages stay apart, since only their room lets a sketch receive a Message.
    """
    return max(other.length for other in same_way if _kind(other) == _kind(spec))


def _kind(spec: Spec) -> tuple[object, ...]:
    return spec.layout, spec.fd, spec.length > MESSAGE_BYTES
