"""All that the manager needs of a bus and a clock."""

from typing import Protocol

from canseal.engine.library import Frame


class Link(Protocol):
    def now(self) -> float:
        """Seconds, on a clock that is never set."""

    def send(self, frame: Frame) -> None:
        """The frame may be lost."""

    def receive(self, seconds: float) -> Frame | None:
        """A data frame, or None. It may return early."""
