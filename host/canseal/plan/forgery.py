"""The odds of guessing a tag."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from canseal.plan.frames import Rates
from canseal.plan.traffic import Message

GUESSES_PER_SECOND = 10  # of each receiving node, by default
_SECONDS_IN_DAY = 86_400
_MOST_STUFFING = 1.25  # a frame that needs no stuff bits is shorter, but not by more than this


@dataclass(frozen=True)
class Forgery:
    """By guessing tags at every receiving node at once.

    With the true frames held back the counter stands still, so no guess need be repeated.
    """

    receivers: int
    tag_bits: int
    guesses_per_second: int = GUESSES_PER_SECOND

    @property
    def possible_tags(self) -> int:
        return 1 << self.tag_bits

    @property
    def guesses_per_day(self) -> int:
        return self.receivers * self.guesses_per_second * _SECONDS_IN_DAY

    @property
    def chance_per_day(self) -> float:
        return min(1.0, self.guesses_per_day / self.possible_tags)

    @property
    def mean_days(self) -> float:
        return self.possible_tags / 2 / self.guesses_per_day


def easiest(messages: Sequence[Message], rates: Rates) -> Forgery | None:
    """That of the shortest tag. Where it has no guess limit, the bus's speed is the limit."""
    specs = {each: each.spec for each in messages if each.spec}
    if not specs:
        return None
    shortest = min(specs.values(), key=lambda spec: spec.tag_bits)
    weakest = [each for each, spec in specs.items() if spec.tag_bits == shortest.tag_bits]
    # A stream is secured for somebody, even if the file names no receiver.
    receivers = len({name for each in weakest for name in each.receivers}) or 1
    if shortest.has_guess_limit:
        return Forgery(receivers, shortest.tag_bits)
    quickest = min(each.frames[-1].seconds(rates) for each in weakest)
    return Forgery(receivers, shortest.tag_bits, math.ceil(_MOST_STUFFING / quickest))
