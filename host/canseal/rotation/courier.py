"""Carries orders to several nodes at once, without crowding any node's buffers or the bus."""

import math
from collections.abc import Callable, Collection, Mapping

from canseal.engine.library import Frame
from canseal.engine.orders import Order
from canseal.model.identifiers import ControlId, first_control_id, is_control_id
from canseal.model.protocol import FRAME_BYTES, LAST_CHANNEL
from canseal.rotation.contact import Contact
from canseal.rotation.conversation import Conversation
from canseal.rotation.link import Link
from canseal.rotation.pace import Pace
from canseal.rotation.replies import Failure, Outcome

_ORDER_PART = 3
_SHORTEST_WAIT = 0.0001
_LONGEST_WAIT = 0.1


class Courier:
    """A node that has used up the patience once is not waited for again."""

    def __init__(
        self, link: Link, control_prefix: int, pace: Pace, contacts: Mapping[int, Contact]
    ) -> None:
        self._link = link
        self._prefix = control_prefix
        self._pace = pace
        self._contacts = contacts
        self._given_up: dict[int, Failure] = {}
        self._bus_free_at = -math.inf
        self._progress_at = -math.inf  # of any node: time that goes to one is held against no other

    def deliver(
        self,
        orders: Mapping[int, Order],
        ended: Callable[[int, Outcome], None] = lambda *_: None,
    ) -> dict[int, Outcome]:
        """By node number. `ended` gets each outcome as it comes."""
        now = self._progress_at = self._link.now()
        talks = {
            n: Conversation(self._contacts[n], each, self._pace, now) for n, each in orders.items()
        }
        for number in talks.keys() & self._given_up.keys():
            talks[number].outcome = self._given_up[number]
        outcomes: dict[int, Outcome] = {}
        while True:
            is_late = self._link.now() >= self._progress_at + self._pace.patience
            for number, talk in list(talks.items()):
                if is_late and talk.outcome is None:
                    talk.give_up()
                if talk.outcome is Failure.SILENT or talk.outcome is Failure.UNCONFIRMED:
                    self._given_up[number] = talk.outcome
                if talk.outcome is not None:
                    outcomes[number] = talk.outcome
                    ended(number, talk.outcome)
                    del talks[number]
            if not talks:
                return {number: outcomes[number] for number in orders}
            wait = self._send_one(talks.values())
            if frame := self._link.receive(min(max(wait, _SHORTEST_WAIT), _LONGEST_WAIT)):
                self._route(frame, talks)

    def _send_one(self, talks: Collection[Conversation]) -> float:
        """Returns how long it is until there may be another to send."""
        now = self._link.now()
        until_burst = self._pace.until_burst(now - self._progress_at)
        pressed = [each for each in talks if until_burst == 0 and each.may_burst]
        clear_at = {
            channel: self._clear_at(channel) for channel in {each.channel for each in talks}
        }

        def turn(talk: Conversation) -> float:
            if talk.asked_for and talk.needed_burst:  # it has room only while it lingers
                return now
            if pressed:
                return max(self._bus_free_at, now)
            bus_free_at = now if talk.asked_for else self._bus_free_at
            return max(now, talk.due, bus_free_at, clear_at[talk.channel], talk.contact.drained_at)

        talk = min(pressed or talks, key=lambda each: (turn(each), not each.asked_for, each.due))
        if (wait := turn(talk) - now) > 0:
            return min(wait, until_burst or wait)
        self._send(talk, now, in_burst=bool(pressed))
        return 0

    def _listeners(self, channel: int) -> list[Contact]:
        present = (each for each in self._contacts.values() if each.number not in self._given_up)
        return [each for each in present if each.hears(channel)]

    def _clear_at(self, channel: int) -> float:
        """When one more piece can cost no node a message."""
        receivers = (each for each in self._listeners(channel) if each.receives)
        return max((each.drained_at for each in receivers), default=-math.inf)

    def _send(self, talk: Conversation, now: float, *, in_burst: bool) -> None:
        channel = talk.channel
        self._bus_free_at = now + self._pace.on_bus(in_burst=in_burst)
        for listener in self._listeners(channel):
            listener.drained_at = now + self._pace.for_listener(listener.loop)
        fields = channel << 10 | _ORDER_PART << 8 | talk.contact.number
        piece = talk.next_piece(now, in_burst=in_burst)
        self._link.send(Frame(first_control_id(self._prefix) | fields, True, piece))

    def _route(self, frame: Frame, talks: Mapping[int, Conversation]) -> None:
        if not is_control_id(frame.can_id, frame.extended, self._prefix):
            return
        fields = ControlId.of(frame.can_id)
        talk, channel = talks.get(fields.node), fields.channel ^ LAST_CHANNEL
        is_reply = fields.part == _ORDER_PART and len(frame.data) == FRAME_BYTES and not frame.fd
        if is_reply and talk and channel in talk.contact.channels:
            talk.hear(channel, frame.data, self._link.now())
            self._progress_at = max(self._progress_at, talk.progress_at)
