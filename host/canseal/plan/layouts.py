"""Gives each chosen message its layout, and each detached seal an identifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from canseal.errors import SettingError
from canseal.model.ciphers import Cipher
from canseal.model.identifiers import first_control_id, id_bits
from canseal.model.protocol import (
    FD_FRAME_BYTES,
    WHOLE_MESSAGE_BYTES,
    WHOLE_MODES,
    body_bytes,
    longest_message,
)
from canseal.model.spec import USUAL, Layout, Spec
from canseal.plan.frames import stream_length
from canseal.plan.traffic import Message, Obstacle, Protection

BEST = "best"
NAMES = (Layout.COMPACT.value, Layout.DETACHED.value, Layout.INLINE.value, BEST)


@dataclass(frozen=True)
class Scheme:
    """`layout` is one of NAMES, and `fd` describes the bus.

    The best layout is one frame if that holds the message, and otherwise a detached seal.
    """

    layout: str
    fd: bool = False
    tag_bytes: int = USUAL

    def shortest(self, mode: str) -> Spec:
        """The stream of a one-byte message. It refuses a tag or a mode that the layout lacks."""
        return self.spec(self._first_choice, 0, False, 1, mode, seal_id=1)

    def check(self, protection: Protection) -> None:
        self.shortest(protection.mode).check_cipher(protection.cipher)
        if self.layout == BEST:
            Scheme(Layout.DETACHED.value).check(protection)

    @cached_property
    def room(self) -> int:
        """The longest message that gets the first choice."""
        first, tag_bytes = self._first_choice, self.shortest(WHOLE_MODES[0]).tag_bytes
        if first is Layout.COMPACT:
            return body_bytes(tag_bytes) if self.layout == BEST else longest_message(tag_bytes)
        return FD_FRAME_BYTES - tag_bytes - 1 if first is Layout.INLINE else WHOLE_MESSAGE_BYTES

    def layout_for(self, length: int) -> Layout | None:
        """None if the message is too long."""
        if length <= self.room:
            return self._first_choice
        return Layout.DETACHED if self.layout == BEST and length <= WHOLE_MESSAGE_BYTES else None

    def spec(
        self,
        layout: Layout,
        can_id: int,
        extended: bool,
        length: int,
        mode: str,
        seal_id: int | None,
    ) -> Spec:
        return Spec(
            can_id,
            extended,
            length,
            mode,
            tag_bytes=self.tag_bytes if layout is self._first_choice else USUAL,
            seal_id=seal_id if layout is Layout.DETACHED else None,
            fd=self.fd and layout is not Layout.COMPACT,
        )

    @property
    def _first_choice(self) -> Layout:
        if self.layout == BEST:
            return Layout.INLINE if self.fd else Layout.COMPACT
        return Layout(self.layout)


def lay_out(messages: Sequence[Message], scheme: Scheme, control_prefix: int) -> list[Message]:
    """`messages` are in order of priority, so the urgent ones get the nearest seals."""
    seals = {kind: _SealIds(messages, kind, control_prefix) for kind in (False, True)}
    bare = (replace(m, on_fd_bus=scheme.fd, spec=None, obstacle=None) for m in messages)
    return [_laid_out(each, scheme, seals[each.extended]) for each in bare]


def can_run(cipher: Cipher, spec: Spec) -> bool:
    """In mode auth, if it cannot encrypt."""
    try:
        spec.check_cipher(cipher)
    except SettingError as error:
        return error.field == "mode"
    return True


class _SealIds:
    """The identifiers of one format that no message and no control frame has."""

    def __init__(self, messages: Sequence[Message], extended: bool, control_prefix: int) -> None:
        self._taken = {each.can_id for each in messages if each.extended == extended}
        control = (first_control_id(control_prefix), first_control_id(control_prefix + 1))
        end = 1 << id_bits(extended)
        self._spans = [range(control[0]), range(control[1], end)] if extended else [range(end)]
        self._searched_to = 0
        self._downwards = self._free(chain(*map(reversed, reversed(self._spans))))

    def take(self, can_id: int) -> int | None:
        """The nearest that loses to `can_id`, or else the nearest that wins. Calls must ascend."""
        start = max(can_id + 1, self._searched_to)
        upwards = chain(*(range(max(start, span.start), span.stop) for span in self._spans))
        found = next(self._free(upwards), None)
        self._searched_to = self._spans[-1].stop if found is None else found
        if found is None:
            found = next(self._downwards, None)
        if found is not None:
            self._taken.add(found)
        return found

    def _free(self, candidates: Iterator[int]) -> Iterator[int]:
        return (each for each in candidates if each not in self._taken)


def _laid_out(message: Message, scheme: Scheme, seals: _SealIds) -> Message:
    if message.protection is None:
        return message
    length = stream_length(message.length)
    layout = scheme.layout_for(length)
    if layout is None:
        return replace(message, obstacle=Obstacle.TAG if message.fits_frame else None)
    seal_id = seals.take(message.can_id) if layout is Layout.DETACHED else None
    if layout is Layout.DETACHED and seal_id is None:
        return replace(message, obstacle=Obstacle.SEAL_ID)
    mode = message.protection.mode
    if layout is not Layout.COMPACT and mode not in WHOLE_MODES:
        mode = WHOLE_MODES[0]  # only where a plan in mode noad is compared with other layouts
    spec = scheme.spec(layout, message.can_id, message.extended, length, mode, seal_id)
    return replace(message, spec=spec)
