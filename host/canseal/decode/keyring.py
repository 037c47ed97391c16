"""The generations of one key file, and which of them a run may accept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from canseal.decode.syncs import SyncVerifier
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.spec import Key


@dataclass(eq=False)
class Generation:
    """A live run refuses one that is retired, and so ends its being `usable`."""

    number: int
    key: Key
    retired: bool = False
    usable: bool = True
    verifier: SyncVerifier = field(init=False)

    def __post_init__(self) -> None:
        self.verifier = SyncVerifier(self.key)


class Keyring:
    """Of a key that has no file, and so only one generation. `generations` has the oldest first."""

    path: Path | None = None

    def __init__(self, key: Key) -> None:
        self.settled = Generation(0, key)
        self.generations = [self.settled]

    @property
    def is_rotated(self) -> bool:
        return self.generations[-1].number > 0

    @property
    def usable(self) -> list[Generation]:
        """The likeliest first."""
        others = (each for each in reversed(self.generations) if each is not self.settled)
        return [self.settled, *(each for each in others if each.usable)]

    def refresh(self) -> None:
        """Takes over what has changed in the file."""


class FileKeyring(Keyring):
    """`ciphers` are the names under which the key is to be used."""

    path: Path

    def __init__(self, path: Path, ciphers: Iterable[str]) -> None:
        self.path = path
        self._warn: Callable[[str], None] | None = None  # set in a live run
        self._stamp = _stamp(path)
        file = key_file.read(path)
        super().__init__(key_file.key_in(file, ciphers))
        self._take(file)

    def go_live(self, warn: Callable[[str], None]) -> None:
        """From now on it follows the file, which `canseal rotate` may be changing."""
        self._warn = warn
        for each in self.generations:
            each.usable = not each.retired

    def refresh(self) -> None:
        if self._warn is None or (stamp := _stamp(self.path)) == self._stamp:
            return
        self._stamp = stamp
        try:
            file = key_file.read(self.path)
            key_file.key_in(file, [self.settled.key.cipher.name])
        except (CanSealError, OSError) as error:
            self._warn(f"the keys stay as they were, and may have been retired since: {error}")
        else:
            self._take(file)

    def _take(self, file: key_file.KeyFile) -> None:
        """A generation that stays keeps its object, which streams hold."""
        known = {(each.number, each.key): each for each in self.generations}
        for each in self.generations:
            each.usable = False
        self.generations = []
        retired = {each.generation for each in file.retired}
        for entry in reversed(file.keys()):
            number, key = entry.generation, Key(file.cipher, entry.key)
            generation = known.get((number, key)) or Generation(number, key)
            generation.retired = number in retired
            generation.usable = self._warn is None or not generation.retired
            self.generations.append(generation)
            if number == file.generation:
                self.settled = generation


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
