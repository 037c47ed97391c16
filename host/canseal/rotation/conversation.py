"""One order on its way to one node, piece by piece, until its receipt is back."""

import math

from canseal.engine.orders import EPOCH_BYTES, Order, SealedOrder, Step
from canseal.rotation.contact import Contact
from canseal.rotation.pace import LINGER_SECONDS, Pace
from canseal.rotation.replies import Code, Failure, Outcome, Progress, Receipt

_CHECKS_OF_ONE_SEAL = 8  # each is a guess at a receipt's tag
_SEALS_UNDER_ONE_KEY = 4
_SINGLE_TRIES = 2  # before other channels, and before a working node is pressed
# A node that is writing needs about 40 passes of its loop, and the patience covers several.
_PATIENCES_FOR_AN_ORDER = 12
_RECEIPT_CODES = frozenset(Code)


class Conversation:
    """It does no I/O. The next piece is `due`, and `asked_for` if the node is waiting for it."""

    def __init__(self, contact: Contact, order: Order, pace: Pace, now: float) -> None:
        self.contact = contact
        self.outcome: Outcome | None = None
        self.due = self.progress_at = now
        self.asked_for = False
        self.needed_burst = False
        self._order = order
        self._pace = pace
        self._epoch = order.epoch
        self._sent_at = now
        self._ends_at = math.inf
        self._heard = False
        self._pieces_sent = 0
        self._seals = 0
        self._refusals = 0
        self._workings = 0
        self._seal()

    @property
    def channel(self) -> int:
        channels = self.contact.channels
        turn = 0 if self.contact.reached else max(self._tries - _SINGLE_TRIES + 1, 0)
        return channels[turn % len(channels)]

    @property
    def may_burst(self) -> bool:
        return self._workings == 0 or self._tries > _SINGLE_TRIES

    def next_piece(self, now: float, *, in_burst: bool) -> bytes:
        pace = self._pace
        self._tries += 1
        self._sent_at = now
        self.due = now + (
            pace.after_working(self._workings) if self._workings else pace.after_piece()
        )
        self.asked_for = False
        self.needed_burst |= in_burst
        self._pieces_sent = max(self._pieces_sent, self._index + 1)
        return self._sealed.pieces[self._index]

    def give_up(self) -> None:
        self.outcome = Failure.UNCONFIRMED if self._heard else Failure.SILENT

    def hear(self, channel: int, data: bytes, now: float) -> None:
        """`channel` is that of the piece which it would answer."""
        code, count, epoch = data[0], data[1], data[2 : 2 + EPOCH_BYTES]
        # On a node with two channels that mirror each other, an echo has a reply's identifier.
        if data in self._sealed.pieces or data == self.contact.last_receipt:
            return
        if code in _RECEIPT_CODES:
            self._hear_receipt(data, now)
        elif code in (Progress.MORE, Progress.UNVERIFIED) and self._is_void_in(epoch):
            self.outcome = Failure.RESTARTED
        elif code == Progress.MORE:
            self._hear_more(count, now)
        elif code == Progress.WORKING:
            self._hear_working(now)
        elif code == Progress.UNVERIFIED:
            self._hear_unverified(now)
        elif code == Progress.NO_NODE_KEY:
            self.outcome = Failure.NO_NODE_KEY
        else:
            return
        if code not in _RECEIPT_CODES and self._order.step is Step.QUERY:
            self._epoch = epoch  # only a claim, until a receipt verifies under it
        self._heard = True
        self.contact.answered_at = self.contact.drained_at = now
        self.contact.channels.sort(key=lambda each: each != channel)

    @property
    def _is_at_last_piece(self) -> bool:
        return self._index == len(self._sealed.pieces) - 1

    def _is_void_in(self, epoch: bytes) -> bool:
        return self._order.step is not Step.QUERY and epoch != self._order.epoch

    def _hear_more(self, count: int, now: float) -> None:
        if count > self._pieces_sent or count >= len(self._sealed.pieces):
            count = 0  # what it holds is another order's
        # The same count answers an earlier copy, and to heed it would double every later piece.
        if count == self._index:
            return
        if self._tries == 1 and self._sent_at > self.contact.answered_at + LINGER_SECONDS:
            self.contact.loop.add(now - self._sent_at)
        if count > self._index:
            self._note_progress(now)
        self._go_to(count, now, asked_for=count > self._index)

    def _hear_working(self, now: float) -> None:
        self._note_progress(now)
        self._workings += 1
        self._tries = 0
        self.due = now + self._pace.after_working(self._workings)

    def _hear_unverified(self, now: float) -> None:
        if self._is_at_last_piece:  # a late copy of an earlier piece can spoil one try
            self._refusals += 1
            self.contact.keys.append(self.contact.keys.pop(0))
            self._try_again(now)

    def _hear_receipt(self, data: bytes, now: float) -> None:
        if self._pieces_sent == len(self._sealed.pieces):
            if self._sealed.is_answered_by(data, self._epoch):
                self.contact.last_receipt, self.progress_at = data, now
                del self.contact.keys[1:]
                self.outcome = Receipt(Code(data[0]), int.from_bytes(data[1:3]), self._epoch)
                return
            self._checks += 1
        # Otherwise a repeat of the last piece draws a More, and so the whole order again.
        if self._checks == _CHECKS_OF_ONE_SEAL:
            self._try_again(now)

    def _note_progress(self, now: float) -> None:
        """Anybody could have sent the reply, so it cannot keep the manager waiting for ever."""
        self._ends_at = min(self._ends_at, now + _PATIENCES_FOR_AN_ORDER * self._pace.patience)
        self.progress_at = min(now, self._ends_at)

    def _try_again(self, now: float) -> None:
        if self._seals < _SEALS_UNDER_ONE_KEY * len(self.contact.keys):
            self._seal()
            self._go_to(0, now, asked_for=False)
        elif self._refusals == self._seals:
            self.outcome = Failure.WRONG_NODE_KEY
        else:
            self.outcome = Failure.UNCONFIRMED

    def _seal(self) -> None:
        self._sealed = SealedOrder(self.contact.keys[0], self._order)
        self._seals += 1
        self._index = self._tries = self._checks = self._pieces_sent = 0

    def _go_to(self, index: int, now: float, *, asked_for: bool) -> None:
        self._index, self._tries, self._workings = index, 0, 0
        self.due, self.asked_for = now, asked_for
