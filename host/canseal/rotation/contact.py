"""What the manager knows of reaching one node, and learns during a run."""

import math
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

from canseal.model.node_keys import NodeKey
from canseal.rotation.pace import LoopEstimate


@dataclass
class Contact:
    """The key and the channel that have worked come first. `receives` is false of a mere sender."""

    number: int
    keys: list[NodeKey]
    channels: list[int]
    receives: bool
    loop: LoopEstimate = field(default_factory=LoopEstimate)
    answered_at: float = -math.inf
    drained_at: float = -math.inf  # by when it will have read the last piece that it has heard
    last_receipt: bytes = b""

    @property
    def reached(self) -> bool:
        return self.answered_at > -math.inf

    def hears(self, channel: int) -> bool:
        """One mask lets in all its channels, and so any that differs only where they do."""
        return (channel ^ self.channels[0]) & ~self._differing_bits == 0

    @cached_property
    def _differing_bits(self) -> int:
        return reduce(or_, (each ^ self.channels[0] for each in self.channels))
