"""What a board's fuse says about its brown-out detection."""

from dataclasses import dataclass

from canseal.boards import Board

_RATED_VOLTS = 3.8  # that the CPU needs at 16 MHz
_EXTENDED_FUSE_VOLTS = {0b110: 1.8, 0b101: 2.7, 0b100: 4.3}
_BODCFG_VOLTS = {0: 1.8, 2: 2.6, 7: 4.2}
_BODCFG_ACTIVE = 0b1100
_BODCFG_SAMPLED = 0b1000


@dataclass(frozen=True)
class BrownOut:
    """`fuse` is BODCFG on the ATmega4809, and the extended fuse on the others."""

    board: Board
    fuse: int
    simulated: bool

    @property
    def level(self) -> str:
        """A word for the status line."""
        word = self._fault() or f"{self._volts()}V"
        return f"{word}(simulated)" if self.simulated else word

    def warning(self) -> str | None:
        fault, volts = self._fault(), self._volts()
        if fault is None and volts is not None and volts >= _RATED_VOLTS:
            return None
        found = {
            None: f"is too low, at {volts} V where the CPU needs {_RATED_VOLTS} V",
            "off": "is off",
            "sampled": "only samples the supply now and then",
            "reserved": "has a level that the datasheet does not define",
        }[fault]
        name, safe = ("BODCFG", 0xF4) if self._has_bodcfg else ("extended", 0xFC)
        whose = "the simulated board's" if self.simulated else "the board's"
        return (
            f"{whose} brown-out detection {found} ({name} fuse 0x{self.fuse:02X}), so a sagging "
            f"supply can damage its epochs: on a steady 5 V supply, set that fuse to 0x{safe:02X}"
        )

    @property
    def _has_bodcfg(self) -> bool:
        return self.board.mcu == "atmega4809"

    def _volts(self) -> float | None:
        if self._has_bodcfg:
            return _BODCFG_VOLTS.get(self.fuse >> 5)
        return _EXTENDED_FUSE_VOLTS.get(self.fuse & 0b111)

    def _fault(self) -> str | None:
        is_off = not self.fuse & _BODCFG_ACTIVE if self._has_bodcfg else self.fuse & 0b111 == 0b111
        if is_off:
            return "off"
        if self._has_bodcfg and self.fuse & _BODCFG_ACTIVE == _BODCFG_SAMPLED:
            return "sampled"
        return "reserved" if self._volts() is None else None
