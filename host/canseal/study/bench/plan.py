"""What an experiment covers."""

from dataclasses import dataclass, field
from itertools import product

from canseal.model.protocol import AUTH_MODE, MODES

MAX_RUNS = 65535
# In kbit/s: the study's 1000 down to 40, and the slower rates that it could not get to work.
_STUDY_RATES = (1000, 500, 250, 200, 125, 100, 80, 50, 40, 20, 10, 5)
STUDY_BITRATES = tuple(rate * 1000 for rate in _STUDY_RATES)


@dataclass(frozen=True)
class Combination:
    """The settings of one batch that need no new firmware."""

    bitrate: int
    mode: str
    id_type: str
    precompute: str

    def __str__(self) -> str:
        return f"{self.mode} {self.id_type} {self.bitrate} bit/s precompute {self.precompute}"


@dataclass(frozen=True)
class Plan:
    """With no `modes`, each algorithm runs in its own: aead, or auth if it cannot encrypt.

    With no `payload` or `data_bitrate`, the boards run with their layout's usual one.
    """

    bitrates: tuple[int, ...]
    modes: tuple[str, ...]
    id_types: tuple[str, ...]
    precompute: tuple[str, ...]
    runs: int
    payload: bytes | None
    key: bytes | None = field(default=None, repr=False)
    data_bitrate: int | None = None

    @property
    def batches(self) -> int:
        """For each algorithm."""
        return len(self.combinations(encrypts=True))

    def combinations(self, *, encrypts: bool) -> list[Combination]:
        modes = self.modes or (MODES[0] if encrypts else AUTH_MODE,)
        choices = product(self.bitrates, modes, self.id_types, self.precompute)
        return [Combination(*choice) for choice in choices]
