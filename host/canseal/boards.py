"""The boards that the benchmark sketches run on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    mcu: str
    simulated: bool
    eeprom_bytes: int

    @property
    def section(self) -> str:
        """The board's section in platformio.ini."""
        return self.name.replace("-", "_")


BOARDS = {
    board.name: board
    for board in (
        Board("uno", "Uno", "atmega328p", simulated=True, eeprom_bytes=1024),
        Board("mega", "Mega 2560", "atmega2560", simulated=True, eeprom_bytes=4096),
        Board("nano-every", "Nano Every", "atmega4809", simulated=False, eeprom_bytes=256),
    )
}
