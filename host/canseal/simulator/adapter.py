"""A PC's CAN adapter on the bus of a live simulation."""

from canseal.errors import CanSealError
from canseal.simulator import words
from canseal.simulator.live import LiveSimulation
from canseal.simulator.output import BusFrame

_WORDS_OF_FRAME = 9


class Adapter:
    """Acknowledges the frames of others, and repeats its own until they are acknowledged.

    Without a `data_bitrate` it is a classic adapter, which destroys CAN FD frames.
    """

    def __init__(
        self, simulation: LiveSimulation, bitrate: int = 500_000, data_bitrate: int | None = None
    ) -> None:
        self._knows_fd = data_bitrate is not None
        self._drive = simulation.drive_adapter
        (self._number,) = self._drive("plug", words.from_bitrates(bitrate, data_bitrate))

    def send(
        self,
        can_id: int,
        data: bytes,
        extended: bool = False,
        remote: bool = False,
        *,
        fd: bool = False,
        fast: bool = False,
        error_passive: bool = False,
    ) -> bool:
        """False if its queue is full. A remote frame takes its DLC from the length of `data`."""
        if fd and not self._knows_fd:
            raise CanSealError("an adapter without a data bit rate cannot send a CAN FD frame")
        frame = words.from_frame(
            can_id, data, extended, remote, fd=fd, fast=fast, error_passive=error_passive
        )
        return self._drive("send", self._number, frame) == ["ok"]

    def take(self) -> list[BusFrame]:
        """What has arrived since the last call."""
        lost, *kept = self._drive("take", self._number)
        if lost != "0":
            raise CanSealError("the simulated adapter was not read in time, and has lost frames")
        starts = range(0, len(kept), _WORDS_OF_FRAME)
        return [BusFrame.of_words(None, *kept[at : at + _WORDS_OF_FRAME]) for at in starts]

    def unplug(self) -> None:
        self._drive("unplug", self._number)
