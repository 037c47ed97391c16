"""Finds the length of a whole message, where the user has given none."""

from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import product

from canseal.decode import trials
from canseal.decode.decoder import Decoder
from canseal.decode.detached import follow
from canseal.decode.frames import Kind, SeenFrame
from canseal.decode.keyring import Generation
from canseal.decode.syncs import Sync, SyncFinder
from canseal.errors import CanSealError
from canseal.model.identifiers import is_control_id
from canseal.model.protocol import FRAME_BYTES, WHOLE_MESSAGE_BYTES
from canseal.model.spec import Spec

# These bound the search under a wrong key.
_MOST_MESSAGES = 20_000
_MOST_SYNC_TRIALS = 20_000
_WINDOW = 256  # messages that an Opener reaches from its first counter


def settle(decoder: Decoder, traffic: Iterable[SeenFrame]) -> None:
    """Gives the decoder's one stream its length, before the run."""
    (old,) = decoder.followers
    spec = replace(old.spec, length=_find(decoder, traffic))
    decoder.followers = [
        follow(old.name, old.keys.ring, spec, old.first, any_channel=True, attempts=old.attempts)
    ]


def _find(decoder: Decoder, traffic: Iterable[SeenFrame]) -> int:
    """Reads until a tag proves a length that the frames allow, or else takes the likeliest."""
    search = _Search(decoder)
    with suppress(CanSealError):  # the run itself reports it, after the rows so far
        for frame in traffic:
            if proven := search.take(frame):
                return proven.length
            if search.messages > _MOST_MESSAGES or search.sync_trials > _MOST_SYNC_TRIALS:
                break
    return search.likeliest()


class _Search:
    def __init__(self, decoder: Decoder) -> None:
        self.messages = self.sync_trials = 0
        self._decoder = decoder
        (self._follower,) = decoder.followers
        self._specs_of_sizes: dict[tuple[int, ...], list[Spec]] = {}
        for spec in trials.with_each_length(self._follower.key, self._follower.spec):
            self._specs_of_sizes.setdefault(trials.body_sizes(spec), []).append(spec)
        self._body: deque[SeenFrame] = deque(maxlen=WHOLE_MESSAGE_BYTES // FRAME_BYTES)
        self._of_messages: Counter[tuple[int, ...]] = Counter()
        self._of_frames: Counter[tuple[int, ...]] = Counter()  # for a stream with no seals yet
        self._allowed: list[Spec] = []
        self._finder = SyncFinder()
        self._syncs: dict[int, Sync] = {}

    def take(self, frame: SeenFrame) -> Spec | None:
        spec, decoder = self._follower.spec, self._decoder
        if frame.kind not in (Kind.DATA, Kind.FD) or decoder.secured_bus not in (None, frame.bus):
            return None
        if is_control_id(frame.can_id, frame.extended, decoder.control_prefix):
            if (sync := self._finder.take(frame)) is None:
                return None
            self._syncs[sync.channel] = sync
            return self._synced([sync], self._allowed)
        if frame.extended != spec.extended:
            return None
        if frame.can_id == spec.can_id:
            self._body.append(frame)
            self._of_frames[len(frame.data),] += 1
        return self._end_message(frame) if frame.can_id == spec.identifiers[-1] else None

    def likeliest(self) -> int:
        usual = self._follower.spec
        for sizes, _ in (*self._of_messages.most_common(), *self._of_frames.most_common()):
            if specs := self._specs_of_sizes.get(sizes):
                return usual.length if usual in specs else specs[-1].length
        return usual.length

    def _end_message(self, last: SeenFrame) -> Spec | None:
        """The body may have stray frames in front of it, so each of its tails is tried."""
        follower, sizes = self._follower, tuple(len(each.data) for each in self._body)
        frames = [*self._body, last] if follower.spec.seal_id is not None else [last]
        self._body.clear()
        self._of_messages[sizes] += 1
        self.messages += 1
        tails = (self._specs_of_sizes.get(sizes[start:], []) for start in range(len(sizes)))
        allowed = [spec for specs in tails for spec in specs]
        if follower.first is not None and self.messages <= _WINDOW:
            for generation, spec in product(self._generations(), allowed):
                if trials.opens(generation.key, spec, follower.first, frames):
                    return spec
        if self._of_messages[sizes] > 1:
            return None
        new = [spec for spec in allowed if spec not in self._allowed]
        self._allowed += new
        return self._synced(self._syncs.values(), new)

    def _generations(self) -> list[Generation]:
        ring = self._follower.keys.ring
        ring.refresh()
        return ring.usable

    def _synced(self, syncs: Iterable[Sync], specs: list[Spec]) -> Spec | None:
        for sync, generation, spec in product(syncs, self._generations(), specs):
            self.sync_trials += 1
            if generation.verifier.verifies(sync, spec):
                return spec
        return None
