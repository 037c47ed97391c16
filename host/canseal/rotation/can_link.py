"""A python-can bus as the manager's link."""

import time

import can

from canseal.engine.library import Frame
from canseal.errors import CanSealError

_SEND_SECONDS = 0.05
_MOST_FAULTS_IN_A_ROW = 100
# A serial adapter's driver raises the last two for a line that is cut or garbled.
_FAULTS = (can.CanError, OSError, ValueError, IndexError)


class CanLink:
    """`send_fault` is why the adapter refused the last frame, if it did."""

    def __init__(self, bus: can.BusABC) -> None:
        self._bus = bus
        self._faults = 0
        self.send_fault: str | None = None

    def now(self) -> float:
        return time.monotonic()

    def send(self, frame: Frame) -> None:
        message = can.Message(
            arbitration_id=frame.can_id, is_extended_id=frame.extended, data=frame.data
        )
        try:
            self._bus.send(message, _SEND_SECONDS)
        except _FAULTS as error:  # mostly a full queue, and the piece is repeated anyway
            self.send_fault = str(error) or type(error).__name__
        else:
            self.send_fault = None

    def receive(self, seconds: float) -> Frame | None:
        try:
            message = self._bus.recv(seconds)
        except _FAULTS as error:
            self._faults += 1
            if self._faults == _MOST_FAULTS_IN_A_ROW:
                raise CanSealError(f"the bus failed: {error}") from error
            return None
        self._faults = 0
        if message is None or message.is_error_frame or message.is_remote_frame:
            return None
        data = bytes(message.data)
        return Frame(message.arbitration_id, message.is_extended_id, data, message.is_fd)
