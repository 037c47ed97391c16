"""What each kind of chart shows, apart from how it is drawn. `quantity` heads the chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """`means` is by timing, and empty if no frame verified."""

    label: str
    means: Mapping[str, float]


@dataclass(frozen=True)
class Stacks:
    """Encrypt, transmit and decrypt end to end. `scales` are the rising ends of the time axes.

    Where those parts overlap, a bar is the overall time in one piece.
    """

    quantity: str
    bars: Sequence[Bar]
    scales: Sequence[float]
    prepared: bool
    titles: Mapping[str, str]  # by timing
    overlaps: bool = False


@dataclass(frozen=True)
class Dots:
    """One row a cipher, with a dot for each series. `series` holds the values by cipher."""

    quantity: str
    rows: Sequence[str]
    series: Mapping[str, Mapping[str, float]]
    unit: str
    logarithmic: bool = True
    baseline: float | None = None


@dataclass(frozen=True)
class Lines:
    """Each cipher's microseconds by bit rate. Those not `named` are drawn in grey."""

    quantity: str
    curves: Mapping[str, Mapping[int, float]]
    named: Sequence[str]


@dataclass(frozen=True)
class Scatter:
    """Each cipher's bytes and microseconds. `front` are the ciphers that none beats on both."""

    quantity: str
    points: Mapping[str, tuple[float, float]]
    front: Sequence[str]


Plot = Stacks | Dots | Lines | Scatter
