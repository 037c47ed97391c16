"""Which generation of its key a stream is on, and which others are worth a try."""

from collections import Counter

from canseal.decode.keyring import Generation, Keyring
from canseal.decode.syncs import Sync
from canseal.model.spec import Spec


class StreamKeys:
    """`current` is only a first guess until something has verified, which makes it `proven`."""

    def __init__(self, ring: Keyring) -> None:
        self.ring = ring
        self.current = ring.settled
        self.proven = False
        self.extra_guesses = 0  # failed tries of a frame under another generation
        self.stale_syncs: Counter[int] = Counter()  # by the generation that they verify under
        self._earlier: Counter[Generation] = Counter()

    def messages(self, total: int) -> dict[Generation, int]:
        """For each generation that has verified, out of the stream's `total` so far."""
        counts = self._earlier.copy()
        if self.proven:
            counts[self.current] += total - self._earlier.total()
        return counts

    def move(self, generation: Generation, total: int) -> None:
        self._earlier = Counter(self.messages(total))
        self.current, self.proven = generation, True

    def is_ahead(self, generation: Generation) -> bool:
        """Whether the stream may move to it."""
        is_older = self.proven and generation.number < self.current.number
        return generation.usable and not is_older and generation is not self.current

    def rotations_to(self, newer: Generation) -> int:
        numbers = range(self.current.number + 1, newer.number + 1)
        return sum(each.number in numbers for each in self.ring.generations)

    def for_frame(self, has_syncs: bool) -> list[Generation]:
        """Each try gives a forger a guess, so a stream that syncs gets only the next one."""
        self.ring.refresh()
        ahead = [each for each in self.ring.generations if self.is_ahead(each)]
        return ahead[:1] if self.proven and has_syncs else ahead

    def of_sync(self, sync: Sync, spec: Spec, *, search: bool) -> Generation | None:
        """The one under which it verifies. With `search` that may be any, even an unusable one."""
        if self.current.verifier.verifies(sync, spec):
            return self.current
        if not search:
            return None
        self.ring.refresh()
        others = (each for each in reversed(self.ring.generations) if each is not self.current)
        return next((each for each in others if each.verifier.verifies(sync, spec)), None)
