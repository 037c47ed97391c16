"""When pieces are sent.

A polled node has two buffers, and hears the pieces for every node on its channels. A second piece
within one pass of its loop can cost it a message, so pieces come singly. But a node whose buffers
are usually full catches only one that comes just after it has emptied them. So while no node makes
progress there are short bursts, each twice as long and as late as the one before.
"""

import math
from dataclasses import dataclass, field
from random import Random

DEFAULT_PATIENCE_SECONDS = 10.0
LINGER_SECONDS = 0.01  # a little more than a node keeps polling after a piece

_FRAME_BITS = 150  # of a control frame, with its stuff bits
_REPEAT_GAP = 0.2
_FIRST_WORKING_GAP = 0.5
_BUS_GAP = 0.003
_BURST_GAP = 0.0015
_FIRST_BURST_AT = 0.5
_BURST_SHARE = 1 / 16
_ASSUMED_LOOP = 0.1
_LONGEST_SPARED_LOOP = 0.15


class LoopEstimate:
    """How long a node may leave its buffers alone, judged by how late it answers pieces."""

    def __init__(self) -> None:
        self._longest = 0.0
        self._count = 0

    def add(self, delay: float) -> None:
        self._longest = max(self._longest, delay)
        self._count += 1

    @property
    def seconds(self) -> float:
        """A piece arrives anywhere in the loop, so a few delays may all be short by chance."""
        measured = self._longest * (1 + 2 / max(self._count, 1))
        return min(max(measured, _ASSUMED_LOOP * 0.5**self._count), _LONGEST_SPARED_LOOP)


@dataclass(frozen=True)
class Pace:
    """Nodes are given up after `patience` seconds in which none has made progress."""

    bitrate: int
    patience: float = DEFAULT_PATIENCE_SECONDS
    random: Random = field(default_factory=Random)

    def after_piece(self) -> float:
        return self._at_least(_REPEAT_GAP, frames=20)

    def after_working(self, times: int) -> float:
        """The receipt comes by itself, so this matters only if it is lost."""
        return self._at_least(min(_FIRST_WORKING_GAP * times, self.patience / 5), frames=20)

    def for_listener(self, loop: LoopEstimate) -> float:
        return self._at_least(loop.seconds, frames=0, spread=0.2)

    def on_bus(self, *, in_burst: bool) -> float:
        """Between a piece and the next that no node has asked for."""
        return self._at_least(_BURST_GAP, 3) if in_burst else self._at_least(_BUS_GAP, 10)

    def until_burst(self, stalled_seconds: float) -> float:
        """It is 0 during one."""
        if stalled_seconds < _FIRST_BURST_AT:
            return _FIRST_BURST_AT - stalled_seconds
        began = _FIRST_BURST_AT * 2.0 ** math.floor(math.log2(stalled_seconds / _FIRST_BURST_AT))
        return 0 if stalled_seconds < began * (1 + _BURST_SHARE) else 2 * began - stalled_seconds

    def _at_least(self, seconds: float, frames: int, spread: float = 0.5) -> float:
        """Longer at random, so that no loop's period keeps step with the pieces."""
        least = max(seconds, frames * _FRAME_BITS / self.bitrate)
        return least * self.random.uniform(1, 1 + spread)
