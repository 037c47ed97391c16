"""Follows a stream of Toyota's cars, whose trip and reset counters come in a frame of their own."""

from collections.abc import Sequence

from canseal.decode.follower import Follower, Verdict
from canseal.decode.frames import Kind, SeenFrame
from canseal.decode.keyring import Keyring
from canseal.engine import streams
from canseal.errors import CanSealError
from canseal.model.protocol import AUTH_MODE
from canseal.model.secoc import SecOc
from canseal.model.spec import Spec

SYNC_ID = 0x00F

# A freshness value is the period, which is the trip and reset counters, and then these.
_MESSAGE_BITS, _FLAG_BITS = 8, 2
_RESET_BITS = 20
_PERIOD_SHIFT = _MESSAGE_BITS + _FLAG_BITS
_FLAGS = 1 << _FLAG_BITS
_ATTEMPTS = 64  # a frame carries 2 bits of the message counter, so this tries all the others
# The sync is a SecOC frame too: the trip counter is its payload, the reset counter its freshness.
_SYNC = Spec(SYNC_ID, length=2, mode=AUTH_MODE, secoc=SecOc(SYNC_ID, _RESET_BITS, _RESET_BITS, 28))


class ToyotaFollower(Follower):
    """A frame that verifies below the highest value so far is `rewound`, and delivers nothing."""

    plain_sync_id = SYNC_ID

    def __init__(
        self, name: str, ring: Keyring, spec: Spec, first: int | None, attempts: int
    ) -> None:
        if attempts != 1:
            raise CanSealError("profile toyota tries every message count: leave out --attempts")
        super().__init__(name, ring, spec, first)
        self._last: int | None = None  # the highest value that has verified
        self._last_data = self._last_sync = b""
        self._synced_period = None if first is None else first >> _PERIOD_SHIFT

    def take_plain_sync(self, frame: SeenFrame) -> None:
        if frame.kind is not Kind.DATA or frame.data == self._last_sync:
            return
        period = int.from_bytes(frame.data[:5], "big") >> 4
        reset = period % (1 << _RESET_BITS)
        if streams.open_secoc(self.key, _SYNC, reset, frame.data, frame.dlc)[0] != "ok":
            self.bad_syncs += 1
            return
        self.good_syncs += 1
        self._synced_period, self._last_sync = period, frame.data

    def _judge(self, frame: SeenFrame, body: Sequence[SeenFrame]) -> Verdict:
        if frame.kind is not Kind.DATA:
            return Verdict("fd-frame" if frame.kind is Kind.FD else "remote-frame")
        if not frame.dlc == len(frame.data) == self.spec.wire[0][1]:
            return Verdict("wrong-length")
        if self._synced_period is None:
            return Verdict("not-synced")
        if frame.data == self._last_data:
            return Verdict("duplicate")
        floor = (self.first or 0) if self._last is None else self._last + 1
        starts = [period << _PERIOD_SHIFT for period in self._periods(frame)]
        for start in starts:
            if verdict := self._open_from(max(start, floor), frame):
                return self._accept(verdict, frame)
        for start in starts:
            if start < floor and (verdict := self._open_from(start, frame)):
                return self._go_back(verdict, frame)
        return Verdict("bad-tag")

    def _periods(self, frame: SeenFrame) -> list[int]:
        """Those with the frame's reset flag. It may come before its sync, or after the next."""
        flag = frame.data[self.spec.length] >> 4 & _FLAGS - 1
        known = [self._synced_period, None if self._last is None else self._last >> _PERIOD_SHIFT]
        if self._announce_restart and self.first is not None:
            known.append(self.first >> _PERIOD_SHIFT)
        near = (each - 1 + (flag - each + 1) % _FLAGS for each in known if each is not None)
        return [each for each in dict.fromkeys(near) if each >= 0]

    def _open_from(self, first: int, frame: SeenFrame) -> Verdict | None:
        if first >> self.spec.counter_bits:
            return None
        opener = streams.Opener(self.key, self.spec, first, _ATTEMPTS)
        status, payload = opener.open(frame.data, frame.dlc)
        return Verdict(status, opener.next_counter - 1, payload) if status == "ok" else None

    def _accept(self, verdict: Verdict, frame: SeenFrame) -> Verdict:
        value, last = verdict.counter or 0, self._last
        if last is not None and value >> _PERIOD_SHIFT == last >> _PERIOD_SHIFT:
            self.lost += (value - last >> _FLAG_BITS) - 1
        elif last is not None:
            self.resets += (
                value >> _PERIOD_SHIFT + _RESET_BITS != last >> _PERIOD_SHIFT + _RESET_BITS
            )
            # Senders start a period at 0 or at 1.
            self.lost += max(0, (value >> _FLAG_BITS) % (1 << _MESSAGE_BITS) - 1)
        self._last, self._last_data, self._announce_restart = value, frame.data, None
        return verdict

    def _go_back(self, verdict: Verdict, frame: SeenFrame) -> Verdict:
        if not self._announce_restart:
            return Verdict("rewound", verdict.counter)
        self._announce_restart()
        self.restarts += 1
        self._last = None
        return self._accept(verdict, frame)
