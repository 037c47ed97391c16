"""The file that stands for a simulated board's EEPROM."""

from pathlib import Path

from canseal.boards import Board
from canseal.common import private_files
from canseal.errors import CanSealError


def prepare(path: Path, board: Board) -> None:
    """Creates a blank one, owner-only. Other files are refused: the simulator would pad them."""
    size = board.eeprom_bytes
    blank = b"\xff" * size
    try:
        private_files.create(path, blank)
    except FileExistsError:
        if not path.is_file():
            raise CanSealError(f"{path} is not an EEPROM image: it is not a regular file") from None
        found = path.stat().st_size
        if found == 0:
            private_files.replace(path, blank)
        elif found != size:
            raise CanSealError(
                f"{path} is not an EEPROM image of the {board.title}: "
                f"it has {found} bytes, not {size}"
            ) from None
