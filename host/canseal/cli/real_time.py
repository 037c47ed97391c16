"""What `sim --slcan` needs because a person or another program waits on it."""

import signal
from typing import Self

from canseal.cli.keygen import warn

_NOTICEABLE_SECONDS = 0.5


class RealTimeRun:
    """Reports lost time. Ctrl-C is the normal end of a run that is `open_ended`."""

    def __init__(self, open_ended: bool) -> None:
        self._open_ended = open_ended
        self._lost_seconds = 0.0
        self._on_hang_up = signal.getsignal(signal.SIGHUP)

    def __enter__(self) -> Self:
        if self._on_hang_up == signal.SIG_DFL:  # a closed terminal must not leave the link behind
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        signal.signal(signal.SIGHUP, self._on_hang_up)
        if self._lost_seconds >= _NOTICEABLE_SECONDS:
            warn(f"the simulation fell {self._lost_seconds:.1f} s behind real time in all")
        return self._open_ended and kind is KeyboardInterrupt

    def note_lag(self, lost_seconds: float) -> None:
        if self._lost_seconds < _NOTICEABLE_SECONDS <= lost_seconds:
            warn(
                "the simulation cannot keep up with real time, so the boards seem slow to programs "
                "on the adapter; simulate fewer boards, or give the computer less else to do"
            )
        self._lost_seconds = lost_seconds
