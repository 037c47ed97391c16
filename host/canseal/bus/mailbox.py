"""What a SecureBus's thread leaves for the application."""

import threading
from collections import Counter, deque

import can

from canseal.bus.messages import UnverifiedMessage

MAX_UNREAD = 10_000


class Mailbox:
    """For any thread. `stopped` is why the node has stopped, once it has."""

    def __init__(self) -> None:
        self.stopped: str | None = None
        self._news = threading.Condition()
        self._unread: deque[can.Message] = deque()
        self._drops: Counter[str] = Counter()

    def deliver(self, message: can.Message) -> None:
        with self._news:
            if len(self._unread) == MAX_UNREAD:
                self._unread.popleft()
                self.drop("unread")
            self._unread.append(message)
            self._news.notify()

    def take(self, timeout: float | None) -> can.Message | None:
        """The oldest message. It stops waiting when the node stops."""
        with self._news:
            self._news.wait_for(lambda: self._unread or self.stopped is not None, timeout)
            return self._unread.popleft() if self._unread else None

    def discard_unverified(self, stream: str) -> None:
        with self._news:
            kept = deque(
                each
                for each in self._unread
                if not (isinstance(each, UnverifiedMessage) and each.stream == stream)
            )
            self.drop("unread", len(self._unread) - len(kept))
            self._unread = kept

    def drop(self, reason: str, count: int = 1) -> None:
        with self._news:
            self._drops[reason] += count

    def drops(self) -> Counter[str]:
        with self._news:
            return self._drops.copy()

    def stop(self, cause: str) -> None:
        with self._news:
            self.stopped = self.stopped or cause
            self._news.notify_all()
