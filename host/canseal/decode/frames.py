"""What every source of traffic yields."""

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple, Protocol

from canseal.model.protocol import FRAME_BYTES

if TYPE_CHECKING:
    import can


class Kind(Enum):
    DATA = "data"
    REMOTE = "remote"
    FD = "fd"
    ERROR = "error"


# For the paths that every frame takes, since an Enum is slow to look its members up.
DATA, ERROR = Kind.DATA, Kind.ERROR


class SeenFrame(NamedTuple):
    """`line` counts frames where there are no lines. A classic frame's `dlc` may be up to 15.

    An FD frame's is its length. `bus` names the log's channel. `fd_flags` are candump's: 1 for
    BRS, and 2 for ESI.
    """

    line: int
    seconds: float | None
    bus: str
    can_id: int
    extended: bool
    kind: Kind
    dlc: int
    data: bytes
    fd_flags: int = 0


class Source(Protocol):
    @property
    def steady_clock(self) -> bool:
        """Whether a time that goes back can mean that another recording begins."""

    @property
    def quiet_seconds(self) -> float:
        """How long it has been listened to since its last frame."""

    def __iter__(self) -> Iterator[SeenFrame]: ...

    def ahead(self) -> Iterator[SeenFrame]:
        """The first frames, which a run then gets again."""


def of_message(number: int, message: "can.Message") -> SeenFrame:
    kind = Kind.DATA
    if message.is_error_frame:
        kind = Kind.ERROR
    elif message.is_fd or len(message.data) > FRAME_BYTES:  # an MF4 need not have the flag
        kind = Kind.FD
    elif message.is_remote_frame:
        kind = Kind.REMOTE
    bus = "0" if message.channel is None else str(message.channel)
    identifier = (message.arbitration_id, message.is_extended_id)
    dlc = len(message.data) if kind is Kind.FD else min(message.dlc, 0xFF)
    data, flags = bytes(message.data), message.bitrate_switch | message.error_state_indicator << 1
    return SeenFrame(number, message.timestamp, bus, *identifier, kind, dlc, data, flags)
