"""Follows one stream's counter through the traffic, and gives each of its frames a status."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from canseal.decode.frames import Kind, SeenFrame
from canseal.decode.keyring import Generation, Keyring
from canseal.decode.stream_keys import StreamKeys
from canseal.decode.syncs import Sync
from canseal.engine import streams
from canseal.model.spec import Key, Spec

VERIFIED = frozenset(("ok", "first-half", "half-missing", "rewound"))
STATUS_OF_KIND = {Kind.FD: "fd-frame", Kind.REMOTE: "remote-frame"}  # that a stream cannot have

_EPOCH_BITS = 24
# Data that is sealed after a sync may reach the bus before it. A driver gives a sync up long before
# this many frames have.
_MOST_OVERTAKING = 128
_SPENT_ON_ROTATION = 2  # counters that a sender skips as it changes its key

_Frames = Sequence[SeenFrame]


class Verdict(NamedTuple):
    """`counter` is there if the frame has verified, and `payload` if it delivers a message."""

    status: str
    counter: int | None = None
    payload: bytes = b""


_BAD_TAG = Verdict("bad-tag")


@dataclass(slots=True, eq=False)
class Body:
    """A frame whose verdict comes later, with its detached seal or with the lack of one."""

    frame: SeenFrame
    verdict: Verdict | None = None


class Follower:
    """`first` is the first counter expected. `any_channel` takes syncs wherever they are.
    `attempts` is as for streams.Opener.

    A valid sync that goes back may be a replay, so it never moves the stream's own Opener. It gets
    a second one, whose frames are marked as `rewound` and deliver nothing. One that is only a few
    frames old was merely overtaken by them, unless old frames follow it.

    The stream moves to a newer generation of its key for good, and there its counter may fall.
    """

    plain_sync_id: int | None = None  # the standard identifier of another maker's sync

    def __init__(
        self,
        name: str,
        ring: Keyring,
        spec: Spec,
        first: int | None = None,
        any_channel: bool = False,
        attempts: int = 1,
    ) -> None:
        spec.check_attempts(attempts)
        streams.prepare(ring.settled.key, spec)
        first = first if spec.counter_bits else first or 0
        self.name, self.keys, self.spec = name, StreamKeys(ring), spec
        self.first, self.attempts = first, attempts
        self.statuses: Counter[str] = Counter()
        self.lost = self.resets = self.restarts = self.good_syncs = self.bad_syncs = 0
        self.first_synced: int | None = None  # the counter of its first good sync
        self.refused: dict[int, Sync] = {}  # the last on each channel
        self._channel, self._any_channel = spec.control_channel, any_channel
        # As a node does. Some logs do not even mark an FD frame of up to 8 bytes.
        self._kinds = (Kind.DATA, Kind.FD) if spec.fd else (Kind.DATA,)
        self._bad_tags = (0, 0)  # the counter expected, and how many have come since it was
        self._opener = self._opener_at(first)
        self._rewound: streams.Opener | None = None
        self._overtaken: streams.Opener | None = None  # until the next frame that verifies
        self._before_sync: deque[tuple[SeenFrame, _Frames]] = deque(maxlen=_MOST_OVERTAKING)
        self._counted_until = 0  # a gap below this counter is dealt with
        self._skipped: deque[int] = deque(maxlen=_MOST_OVERTAKING)  # counters that count as lost
        self._announce_restart: Callable[[], None] | None = None  # set while one is allowed

    @property
    def key(self) -> Key:
        return self.keys.current.key

    @property
    def verified(self) -> int:
        return sum(self.statuses[status] for status in VERIFIED)

    @property
    def final_bad_tags(self) -> int:
        """How many have come since the counter last moved."""
        expected, count = self._bad_tags
        return count if self._opener and self._opener.next_counter == expected else 0

    @property
    def control_channel(self) -> int | None:
        """Where its syncs are, as far as that is known."""
        return self._channel if self.spec.suits_node else None

    def listens_to(self, channel: int) -> bool:
        return self.spec.suits_node and (self._any_channel or channel == self._channel)

    def allow_restart(self, announce: Callable[[], None]) -> None:
        """Another recording may begin here. That holds until the counter is seen to go on."""
        self._announce_restart = announce
        self._rewound, self._overtaken = self._opener_at(self.first), None

    def end_recording(self, seconds: float) -> None:
        """Judges the frames that still wait for others. `seconds` is the recording's last time."""

    def take_frame(self, frame: SeenFrame) -> Verdict | Body:
        verdict = self._judge(frame, ())
        self.statuses[verdict.status] += 1
        return verdict

    def take_sync(self, sync: Sync) -> None:
        counter, opener = sync.counter, self._opener
        if opener is not None and counter == opener.next_counter:
            return
        if (generation := self._generation_of(sync)) is None:
            self.bad_syncs += sync.channel == self._channel
            self.refused[sync.channel] = sync
            return
        self.good_syncs += 1
        if self.first_synced is None:
            self.first_synced = counter
        self._channel = sync.channel
        moved = streams.Opener(generation.key, self.spec, counter, self.attempts)
        is_newer = self.keys.proven and self.keys.is_ahead(generation)
        if generation is not self.keys.current:
            if self.keys.proven and not is_newer and self._announce_restart:
                self._restart(moved, self._announce_restart)
            self._change_key(generation)
            opener = self._opener
        self.keys.proven = True
        if opener is not None and counter == opener.next_counter and not is_newer:
            return
        if opener is None or is_newer or counter > opener.next_counter:
            if opener is not None:
                self._count_gap(max(opener.next_counter, self._counted_until), sync)
            self._opener, self._overtaken, self._announce_restart = moved, None, None
            if is_newer:  # the older key may have pushed the counter up
                self._counted_until = min(self._counted_until, counter)
            self._excuse_early_frames(counter)
        elif self._announce_restart:
            self._restart(moved, self._announce_restart)
        elif opener.next_counter - counter <= _MOST_OVERTAKING:
            self._overtaken = moved
            self._excuse_spent(sync)
        else:
            self._rewound = moved

    def take_plain_sync(self, frame: SeenFrame) -> None:
        """A frame on `plain_sync_id`."""

    def _generation_of(self, sync: Sync) -> Generation | None:
        """None for a sync that the stream may not take."""
        keys = self.keys
        may_be_own = not self.good_syncs or sync.channel == self._channel
        found = keys.of_sync(sync, self.spec, search=may_be_own)
        if found is None or keys.is_ahead(found):
            return found
        if found.usable and (found is keys.current or self._announce_restart):
            return found
        keys.stale_syncs[found.number] += 1
        return None

    def _change_key(self, generation: Generation) -> None:
        """The counter stays, and nothing that was made under the other key does."""
        keys, opener = self.keys, self._opener
        if opener is not None and keys.proven:
            spent = _SPENT_ON_ROTATION * keys.rotations_to(generation)
            self._counted_until = max(self._counted_until, opener.next_counter + spent)
        keys.move(generation, self.statuses["ok"])
        self._opener = opener and self._opener_at(self._start_near(opener.next_counter))
        self._rewound = self._overtaken = None
        self._skipped.clear()

    def _start_near(self, counter: int) -> int:
        """An Opener begins at a message's first counter, and not past the last of all."""
        counter = min(counter, (1 << self.spec.counter_bits) - 1)
        return counter - counter % self.spec.counters

    def _judge(self, frame: SeenFrame, body: _Frames) -> Verdict:
        """`body` is what a detached seal covers."""
        if frame.kind not in self._kinds:
            return Verdict(STATUS_OF_KIND[frame.kind])
        opener = self._opener
        if opener is None:
            self._before_sync.append((frame, body))
            return Verdict("not-synced")
        keys = self.keys
        verdict = self._open(opener, frame, body) if keys.current.usable else _BAD_TAG
        if verdict.status in VERIFIED:
            self._overtaken = self._announce_restart = None
            keys.proven = True
            return verdict
        for behind in filter(None, (self._overtaken, self._rewound) if keys.current.usable else ()):
            _offer_body(behind, body)
            again, payload = behind.open(frame.data, frame.dlc, False, frame.can_id)
            if again in VERIFIED:
                counter, keys.proven = behind.next_counter - 1, True
                if not self._announce_restart:
                    self._rewound, self._overtaken = behind, None
                    return Verdict("rewound", counter)
                self._restart(behind, self._announce_restart)
                return Verdict(again, counter, payload)
        if verdict.status == "bad-tag":
            if generation := self._other_key_of(frame, body, opener.next_counter):
                self._change_key(generation)
                return self._judge(frame, body)
            self._bad_tags = (opener.next_counter, self.final_bad_tags + 1)
        return verdict

    def _other_key_of(self, frame: SeenFrame, body: _Frames, expected: int) -> Generation | None:
        """A sender that has changed its key may send data before its sync."""
        for generation in self.keys.for_frame(self.spec.suits_node):
            first = self._start_near(expected)
            trial = streams.Opener(generation.key, self.spec, first, self.attempts)
            _offer_body(trial, body)
            status, _ = trial.open(frame.data, frame.dlc, False, frame.can_id)
            if status in VERIFIED:
                return generation
            self.keys.extra_guesses += self.attempts if status == "bad-tag" else 0
        return None

    def _open(self, opener: streams.Opener, frame: SeenFrame, body: _Frames) -> Verdict:
        expected = opener.next_counter
        if body:
            _offer_body(opener, body)
        status, payload = opener.open(frame.data, frame.dlc, False, frame.can_id)
        if status not in VERIFIED:
            return Verdict(status)
        if opener.next_counter == expected:  # SecOC without freshness
            return Verdict(status, None, payload)
        counter = opener.next_counter - 1
        if counter != expected:
            skipped = range(max(expected, self._counted_until), counter)
            self.lost += max(0, counter - skipped.start)  # which may be too many for len()
            self._skipped.extend(skipped[-_MOST_OVERTAKING:])
        return Verdict(status, counter, payload)

    def _excuse_early_frames(self, first: int) -> None:
        """Those that overtook the first sync could not be opened, but they were not lost."""
        if self._before_sync:
            opener = streams.Opener(self.key, self.spec, first, self.attempts)
            while self._before_sync:
                self._open(opener, *self._before_sync.popleft())
            self._counted_until = opener.next_counter

    def _excuse_spent(self, sync: Sync) -> None:
        """The counters that an answer spent looked lost when later data came first."""
        spent = range(sync.counter - self.spec.counters, sync.counter) if sync.is_answer else ()
        for counter in spent:
            if counter in self._skipped:
                self._skipped.remove(counter)
                self.lost -= 1

    def _count_gap(self, expected: int, sync: Sync) -> None:
        epoch_start = sync.counter >> _EPOCH_BITS << _EPOCH_BITS
        # A stream that has nearly used its epoch up runs on into the next without a reset.
        if epoch_start - expected > 1 << _EPOCH_BITS - 1:
            self.resets += 1
            expected = epoch_start
        spent_on_answer = self.spec.counters if sync.is_answer else 0
        self.lost += max(0, sync.counter - expected - spent_on_answer)

    def _restart(self, opener: streams.Opener, announce: Callable[[], None]) -> None:
        self._opener, self._rewound, self._announce_restart = opener, None, None
        self._skipped.clear()
        self._counted_until = 0
        self.restarts += 1
        announce()

    def _opener_at(self, counter: int | None) -> streams.Opener | None:
        if counter is None:
            return None
        return streams.Opener(self.key, self.spec, counter, self.attempts)


def _offer_body(opener: streams.Opener, body: _Frames) -> None:
    for part in body:
        opener.open(part.data, part.dlc, False, part.can_id)
