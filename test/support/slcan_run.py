"""A simulation that offers its bus as an slcan adapter while the test goes on."""

import contextlib
import threading
import time

from canseal import simulator
from canseal.simulator.words import LONGEST_SECONDS

PATIENCE_SECONDS = 60


class _StoppedError(Exception):
    pass


def wait_until(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.005)
    return result


class SlcanRun:
    """Runs for the length of a `with` block. `seconds` is simulated time, in steps of 0.1.

    `react` is given each frame, and may return an event.
    """

    def __init__(self, nodes, link, events=(), react=lambda frame: None):
        self.link, self._react = link, react
        self.lines, self.frames = [], []
        self.seconds = self.lost_seconds = 0.0
        self._stopping = False
        self._failure = None
        self._output = simulator.run(
            nodes, LONGEST_SECONDS, events=events, slcan=link, on_lag=self._tick
        )
        self.thread = threading.Thread(target=self._collect, daemon=True)

    def __enter__(self):
        simulator.build()
        self.thread.start()
        self.until(self.link.exists)
        return self

    def __exit__(self, *_):
        self._stopping = True
        self.thread.join(PATIENCE_SECONDS)
        if self._failure:
            raise self._failure

    def until(self, condition):
        result = wait_until(lambda: self._failure or condition())
        if self._failure:
            raise self._failure
        return result

    def let_pass(self, seconds):
        end = self.seconds + seconds + 0.1
        self.until(lambda: self.seconds >= end - 1e-6)

    def _tick(self, lost_seconds):
        if self._stopping:
            raise _StoppedError
        self.seconds += 0.1
        self.lost_seconds = lost_seconds

    def _collect(self):
        try:
            with contextlib.suppress(_StoppedError):
                event = None
                while True:
                    item = self._output.send(event)
                    is_line = isinstance(item, simulator.SerialLine)
                    (self.lines if is_line else self.frames).append(item)
                    event = None if is_line else self._react(item)
        except Exception as error:
            self._failure = error
