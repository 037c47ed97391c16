"""Keeps the rows in the traffic's order while a body waits for its seal."""

from collections import deque
from collections.abc import Callable, Iterable

from canseal.decode.decoder import Row
from canseal.decode.follower import Body, Follower, Verdict
from canseal.decode.frames import SeenFrame

MAX_HELD_ROWS = 10_000
_MOST_WAKES = 10  # of a live bus, which makes about a second


class Backlog:
    """A body that holds the others up for too long is set aside, and written once it is judged."""

    def __init__(self, write: Callable[[SeenFrame, Follower | None, Verdict | None], None]) -> None:
        self._write = write
        self._held: deque[Row] = deque()
        self._aside: dict[Follower | None, list[Body]] = {}
        self._wakes = 0  # since the last row was written

    def take(self, rows: Iterable[Row]) -> None:
        held, aside, write = self._held, self._aside, self._write
        for row in rows:
            frame, follower, verdict = row
            if aside and follower in aside:
                self._bring_back(follower)
            if held or isinstance(verdict, Body):
                held.append(row)
                self._drain(MAX_HELD_ROWS)
            else:
                write(frame, follower, verdict)

    def wake(self) -> None:
        self._wakes += bool(self._held)
        if self._wakes >= _MOST_WAKES:
            self._drain(0)

    def close(self) -> None:
        """Every body has been judged by now."""
        for follower in list(self._aside):
            self._bring_back(follower)
        self._drain(0)

    def _bring_back(self, follower: Follower | None) -> None:
        for body in self._aside.pop(follower):
            if body.verdict:
                self._held.append((body.frame, follower, body.verdict))
            else:
                self._aside.setdefault(follower, []).append(body)

    def _drain(self, most_held: int) -> None:
        held = self._held
        while held:
            frame, follower, verdict = held[0]
            if isinstance(verdict, Body) and not verdict.verdict and len(held) <= most_held:
                return
            held.popleft()
            self._wakes = 0
            if not isinstance(verdict, Body):
                self._write(frame, follower, verdict)
            elif verdict.verdict:
                self._write(frame, follower, verdict.verdict)
            else:
                self._aside.setdefault(follower, []).append(verdict)
