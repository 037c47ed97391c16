"""A python-can interface to the simulator's bus."""

import contextlib
import time
from collections import deque
from collections.abc import Iterator

import can
from can.typechecking import CanFilters

from canseal.errors import CanSealError
from canseal.model.protocol import DEFAULT_DATA_BITRATE
from canseal.simulator import Adapter, BusFrame, LiveSimulation

_POLL_SECONDS = 0.002
_SEND_SECONDS = 5.0


class SimulatedBus(can.BusABC):
    """An adapter that acknowledges frames, on a running simulation. Times are simulated seconds.

    With `fd` or a `data_bitrate` it is a CAN FD adapter. A classic one destroys such frames.
    """

    def __init__(
        self,
        channel: LiveSimulation,
        bitrate: int = 500_000,
        can_filters: CanFilters | None = None,
        *,
        fd: bool = False,
        data_bitrate: int | None = None,
    ) -> None:
        if fd and data_bitrate is None:
            data_bitrate = DEFAULT_DATA_BITRATE
        if data_bitrate is not None:
            self._can_protocol = can.CanProtocol.CAN_FD
        self.channel_info = "the simulated bus"
        self._adapter = Adapter(channel, bitrate, data_bitrate)
        self._arrived: deque[BusFrame] = deque()
        super().__init__(channel=self.channel_info, can_filters=can_filters)

    def send(self, msg: can.Message, timeout: float | None = None) -> None:
        if msg.is_error_frame:
            raise can.CanOperationError("the simulated bus takes no error frames")
        data = bytes(msg.dlc) if msg.is_remote_frame else bytes(msg.data)
        frame = (msg.arbitration_id, data, msg.is_extended_id, msg.is_remote_frame)
        end = time.monotonic() + (_SEND_SECONDS if timeout is None else timeout)
        with self._as_python_can():
            while not self._adapter.send(
                *frame, fd=msg.is_fd, fast=msg.is_fd and msg.bitrate_switch
            ):
                if time.monotonic() >= end:
                    raise can.CanOperationError("the queue is full: does any node acknowledge?")
                time.sleep(_POLL_SECONDS)

    def shutdown(self) -> None:
        if not self._is_shutdown:
            super().shutdown()
            with contextlib.suppress(CanSealError):  # the simulation may have ended first
                self._adapter.unplug()

    def _recv_internal(self, timeout: float | None) -> tuple[can.Message | None, bool]:
        if not self._arrived:
            with self._as_python_can():
                self._arrived.extend(self._adapter.take())
        if not self._arrived:
            # recv() comes back until its time is up.
            time.sleep(_POLL_SECONDS if timeout is None else min(timeout, _POLL_SECONDS))
            return None, False
        frame = self._arrived.popleft()
        message = can.Message(
            timestamp=frame.seconds,
            arbitration_id=frame.can_id,
            is_extended_id=frame.extended,
            is_remote_frame=frame.remote,
            is_fd=frame.fd,
            bitrate_switch=frame.fast,
            error_state_indicator=frame.error_passive,
            dlc=len(frame.data) if frame.fd else frame.dlc,
            data=frame.data,
        )
        return message, False

    @contextlib.contextmanager
    def _as_python_can(self) -> Iterator[None]:
        if self._is_shutdown:
            raise can.CanOperationError("the bus is shut down")
        try:
            yield
        except CanSealError as error:
            raise can.CanOperationError(str(error)) from error
