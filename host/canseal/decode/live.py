"""Traffic from a python-can bus, which is only listened to."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

import can

from canseal.decode.frames import SeenFrame, of_message
from canseal.errors import CanSealError

_WAKE_SECONDS = 0.1
_MOST_FRAMES_AHEAD = 100_000


class LiveBus:
    """Ends after `seconds`, after `frames`, or once `stop` is set. `idle` runs at each wake."""

    steady_clock = False  # a computer's clock can be set back

    def __init__(
        self,
        bus: can.BusABC,
        seconds: float | None = None,
        frames: int | None = None,
        idle: Callable[[], None] = lambda: None,
    ) -> None:
        self.stop = threading.Event()
        self._bus = bus
        self._seconds = float("inf") if seconds is None else seconds
        self._frames = frames
        self._idle = idle
        self._incoming = self._receive()
        self._seen_ahead: deque[SeenFrame] = deque()
        self._failure: CanSealError | None = None
        self.quiet_seconds = 0.0

    def __iter__(self) -> Iterator[SeenFrame]:
        while self._seen_ahead:
            yield self._seen_ahead.popleft()
        if self._failure:
            raise self._failure
        yield from self._incoming

    def ahead(self) -> Iterator[SeenFrame]:
        try:
            for frame in islice(self._incoming, _MOST_FRAMES_AHEAD):
                self._seen_ahead.append(frame)
                yield frame
        except CanSealError as error:
            self._failure = error

    def _receive(self) -> Iterator[SeenFrame]:
        woken = time.monotonic()
        end = woken + self._seconds
        count = 0
        while count != self._frames and not self.stop.is_set() and (now := time.monotonic()) < end:
            if now - woken >= _WAKE_SECONDS:
                woken = now
                self._idle()
            wait = min(_WAKE_SECONDS, end - now)
            try:
                message = self._bus.recv(wait)
            except can.CanError as error:
                raise CanSealError(f"the bus failed after {count:,} frames: {error}") from error
            if message is None:
                self.quiet_seconds += wait
            else:
                count, self.quiet_seconds = count + 1, 0.0
                yield of_message(count, message)

    @contextmanager
    def stopped_by_signals(self) -> Iterator[None]:
        """Ctrl-C then ends the run between two frames, so that no row is lost or cut."""
        numbers = (signal.SIGINT, signal.SIGTERM)
        before = [signal.signal(number, lambda *_: self.stop.set()) for number in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler)


def connect(interface: str, channel: str, settings: Mapping[str, Any]) -> can.BusABC:
    """Those that are not given, or None, come from python-can's own configuration."""
    try:
        given = {name: value for name, value in settings.items() if value is not None}
        return can.Bus(channel, interface, **given)
    # Each driver fails in its own way when its library or its hardware is missing.
    except Exception as error:
        raise CanSealError(f"cannot open {channel} with interface {interface}: {error}") from error
