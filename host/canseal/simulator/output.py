"""What a run reports."""

from dataclasses import dataclass
from typing import Self

from canseal.simulator import words


@dataclass(frozen=True)
class SerialLine:
    """A line without its line end, at the time when the last stop bit ended."""

    seconds: float
    node: int
    text: str


@dataclass(frozen=True)
class BusFrame:
    """An acknowledged frame, at the time when it ended. `node` is None for an injected frame.

    `fast` and `error_passive` are a CAN FD frame's BRS and ESI. `dlc` is the code on the wire.
    """

    seconds: float
    node: int | None
    can_id: int
    extended: bool
    remote: bool
    dlc: int
    data: bytes
    fd: bool = False
    fast: bool = False
    error_passive: bool = False

    @classmethod
    def of_words(cls, node: int | None, time: str, *frame: str) -> Self:
        can_id, extended, remote, dlc, data, fd, fast, error_passive = frame
        flags = (extended == "1", remote == "1")
        fd_flags = (fd == "1", fast == "1", error_passive == "1")
        content = (int(dlc), words.to_bytes(data))
        return cls(words.to_seconds(time), node, int(can_id), *flags, *content, *fd_flags)

    def candump(self) -> str:
        """The frame as a line of `candump -l`."""
        identifier = f"{self.can_id:08X}" if self.extended else f"{self.can_id:03X}"
        return f"({self.seconds:017.6f}) can0 {identifier}#{self._candump_body()}"

    def _candump_body(self) -> str:
        if self.fd:
            return f"#{self.fast | self.error_passive << 1:X}{self.data.hex().upper()}"
        body = f"R{min(self.dlc, 8) or ''}" if self.remote else self.data.hex().upper()
        return body + (f"_{self.dlc:X}" if self.dlc > 8 else "")
