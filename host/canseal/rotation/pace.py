"""When pieces are sent again. Each one can cost a slow node a frame, so none is sent idly."""

from dataclasses import dataclass, field
from random import Random

DEFAULT_PATIENCE_SECONDS = 10.0

_FRAME_BITS = 150  # of a control frame, with its stuff bits
_FIRST_GAP = 0.16  # longer than a quick node takes to store a key
_SHORTEST_GAP = 0.01
_IDLE_GAP = 0.04
_FIRST_WORKING_GAP = 0.5
_BUS_GAP = 0.004
_EAGER_SHARE = 0.3  # of the patience
_FRAME_TIMES_APART = 10


@dataclass(frozen=True)
class Pace:
    """A node is given up after `patience` seconds without progress."""

    bitrate: int
    patience: float = DEFAULT_PATIENCE_SECONDS
    random: Random = field(default_factory=Random)

    def after_piece(self, tries: int, quiet_seconds: float) -> float:
        """A node with room needs only the first try, so that is followed by a long gap. One with
        full buffers needs many, so they then come quickly. Later the node is more likely off.
        """
        eager = quiet_seconds < _EAGER_SHARE * self.patience
        halved = _FIRST_GAP * 0.5 ** (tries - 1)
        return self._about(max(halved, _SHORTEST_GAP if eager else _IDLE_GAP))

    def after_working(self, times: int) -> float:
        """The receipt comes by itself, so this matters only if it is lost."""
        return self._about(min(_FIRST_WORKING_GAP * times, self.patience / 4))

    def on_channel(self) -> float:
        """Between a piece and another node's on the same channel, where both nodes hear both."""
        return self._about(_SHORTEST_GAP)

    def on_bus(self) -> float:
        """Between a piece and the next that no node has asked for."""
        return self._about(_BUS_GAP)

    def _about(self, seconds: float) -> float:
        """At random, so that no loop's period keeps step with the pieces."""
        least = _FRAME_TIMES_APART * _FRAME_BITS / self.bitrate
        return max(seconds, least) * self.random.uniform(0.5, 1.5)
