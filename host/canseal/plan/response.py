"""Bounds on queueing, in whole nanoseconds. None stands for no bound within the horizon.

Priority queues follow Davis, Burns, Bril and Lukkien, "Controller Area Network (CAN)
schedulability analysis: refuted, revisited and revised" (2007).
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

HORIZON = 2 * 10**9


class Arrivals(NamedTuple):
    """`copies` in each period, at least `spacing` apart, and each up to `jitter` late."""

    period: int
    jitter: int = 0
    copies: int = 1
    spacing: int = 1


Work = Sequence[tuple[Arrivals, int]]  # each with what one arrival costs


@dataclass(frozen=True)
class Flow:
    """`frames` are the durations of one arrival's frames.

    A `queued` flow shares a node's send queue, from which frames may leave in any order.
    """

    rank: int
    frames: tuple[int, ...]
    arrivals: Arrivals
    queued: bool = False


class Demand:
    """Work that arrives over and over, summed for those that arrive alike."""

    def __init__(self, work: Iterable[tuple[Arrivals, int]] = ()) -> None:
        self._places: dict[Arrivals, int] = {}
        self._table = np.zeros((len(Arrivals._fields) + 1, 1), np.int64)  # the last row is costs
        for arrivals, cost in work:
            self.add(arrivals, cost)

    def add(self, arrivals: Arrivals, cost: int) -> None:
        place = self._places.setdefault(arrivals, len(self._places))
        if place == self._table.shape[1]:
            self._table = np.hstack((self._table, np.zeros_like(self._table)))
        self._table[:, place] = (*arrivals, self._table[-1, place] + cost)

    def within(self, window: int) -> int:
        """The most that can arrive in any half-open window of that length."""
        period, jitter, copies, spacing, cost = self._table[:, : len(self._places)]
        early = -window - jitter
        return -int(np.maximum(copies * (early // period), early // spacing) @ cost)

    def utilisation(self) -> float:
        period, _, copies, _, cost = self._table[:, : len(self._places)]
        return float(copies / period @ cost)

    def busy_period(self, blocking: int = 0) -> int | None:
        if self.utilisation() >= 1:
            return None
        return self.delay(blocking, lookahead=0, least=1) if self._places else blocking

    def delay(self, work: int, lookahead: int, least: int = 0) -> int | None:
        """When `work` is done, if this demand always goes first, even `lookahead` after that."""
        time = max(work, least)
        while time <= HORIZON:
            later = work + self.within(time + lookahead)
            if later <= time:
                return time
            time = later
        return None


def summed(flows: Iterable[Flow]) -> Work:
    work: Counter[Arrivals] = Counter()
    for flow in flows:
        work[flow.arrivals] += sum(flow.frames)
    return list(work.items())


def response_times(flows: Sequence[Flow], bit_time: int, blocking: int = 0) -> list[int | None]:
    """From the start of each flow's period to the end of its last frame.

    `blocking` is the longest frame of traffic that has no period. A flow that is not queued has one
    copy.
    """
    # A queued frame may stand behind its node's sync, which loses to almost everything, or be
    # passed by its node's later frames. But it has left when the bus next falls idle.
    longest_wait = Demand(summed(flows)).busy_period(blocking)
    bounds: list[int | None] = [None] * len(flows)
    order = sorted(range(len(flows)), key=lambda index: flows[index].rank)
    lower_frames = [blocking]
    for index in reversed(order):
        lower_frames.append(max(lower_frames[-1], *flows[index].frames))

    higher = Demand()
    for _, equals in groupby(enumerate(order), lambda pair: flows[pair[1]].rank):
        group = list(equals)
        for _, index in group:
            flow = flows[index]
            held = longest_wait if flow.queued else 0
            if held is None:
                return bounds  # no queue has a bound, and so nothing below this flow has
            # A queue can hold a frame back, and so bunch it up with the next.
            late = flow.arrivals._replace(jitter=flow.arrivals.jitter + held)
            higher.add(late, sum(flow.frames))
            if flow.queued:
                bounds[index] = late.jitter
        for position, index in group:
            if not flows[index].queued:
                lower = lower_frames[len(order) - position - 1]
                bounds[index] = _by_priority(flows[index], higher, lower, bit_time)
    return bounds


def _by_priority(flow: Flow, level: Demand, blocking: int, bit_time: int) -> int | None:
    """The worst of every instance in the busy period. `level` has the flow and all above it."""
    busy = level.busy_period(blocking)
    if busy is None:
        return None
    duration, last, arrivals = sum(flow.frames), flow.frames[-1], flow.arrivals
    level.add(arrivals, -duration)
    worst = start = 0
    for instance in range(-(-(busy + arrivals.jitter) // arrivals.period)):
        found = level.delay(blocking + (instance + 1) * duration - last, bit_time, least=start)
        start = busy if found is None else found
        worst = max(worst, arrivals.jitter + start + last - instance * arrivals.period)
    level.add(arrivals, duration)
    return worst
