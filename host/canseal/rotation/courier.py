"""Carries orders to several nodes at once, without crowding a channel or the bus."""

import math
from collections.abc import Callable, Mapping

from canseal.engine.library import Frame
from canseal.engine.orders import Order
from canseal.model.identifiers import ControlId, first_control_id, is_control_id
from canseal.model.protocol import FRAME_BYTES, LAST_CHANNEL
from canseal.rotation.conversation import Contact, Conversation
from canseal.rotation.link import Link
from canseal.rotation.pace import Pace
from canseal.rotation.replies import Failure, Outcome, Receipt

_ORDER_PART = 3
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
        self._channel_free_at: dict[int, float] = {}
        self._last_receipt_at = -math.inf

    def deliver(
        self,
        orders: Mapping[int, Order],
        ended: Callable[[int, Outcome], None] = lambda *_: None,
    ) -> dict[int, Outcome]:
        """By node number. `ended` gets each outcome as it comes."""
        now = self._link.now()
        talks = {
            n: Conversation(self._contacts[n], each, self._pace, now) for n, each in orders.items()
        }
        for number in talks.keys() & self._given_up.keys():
            talks[number].outcome = self._given_up[number]
        outcomes: dict[int, Outcome] = {}
        while True:
            for number, talk in list(talks.items()):
                if outcome := self._outcome_of(talk):
                    outcomes[number] = outcome
                    ended(number, outcome)
                    del talks[number]
            if not talks:
                return {number: outcomes[number] for number in orders}
            self._take_turn(talks)

    def _outcome_of(self, talk: Conversation) -> Outcome | None:
        now = self._link.now()
        if talk.outcome is None and now >= talk.deadline(self._last_receipt_at):
            talk.give_up()
        if isinstance(talk.outcome, Receipt):
            self._last_receipt_at = now
        elif talk.outcome is Failure.SILENT or talk.outcome is Failure.UNCONFIRMED:
            self._given_up[talk.contact.number] = talk.outcome
        return talk.outcome

    def _take_turn(self, talks: Mapping[int, Conversation]) -> None:
        talk = min(talks.values(), key=lambda each: (self._turn_of(each), each.due))
        wait = self._turn_of(talk) - self._link.now()
        if wait <= 0:
            self._send(talk)
        frame = self._link.receive(min(max(wait, 0), _LONGEST_WAIT))
        if frame is not None:
            self._route(frame, talks)

    def _turn_of(self, talk: Conversation) -> float:
        if talk.asked_for:  # the node lingers for it, but only for 8 ms
            return -math.inf
        return max(talk.due, self._bus_free_at, self._channel_free_at.get(talk.channel, -math.inf))

    def _send(self, talk: Conversation) -> None:
        now, channel = self._link.now(), talk.channel
        self._bus_free_at = now + self._pace.on_bus()
        self._channel_free_at[channel] = now + self._pace.on_channel()
        fields = channel << 10 | _ORDER_PART << 8 | talk.contact.number
        self._link.send(Frame(first_control_id(self._prefix) | fields, True, talk.next_piece(now)))

    def _route(self, frame: Frame, talks: Mapping[int, Conversation]) -> None:
        if not is_control_id(frame.can_id, frame.extended, self._prefix):
            return
        fields = ControlId.of(frame.can_id)
        talk, channel = talks.get(fields.node), fields.channel ^ LAST_CHANNEL
        is_reply = fields.part == _ORDER_PART and len(frame.data) == FRAME_BYTES and not frame.fd
        if is_reply and talk and channel in talk.contact.channels:
            talk.hear(channel, frame.data, self._link.now())
