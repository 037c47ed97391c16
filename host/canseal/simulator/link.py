"""The symbolic link that gives the slcan adapter's pty a name that is known beforehand."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from canseal.errors import CanSealError

_PTY = re.compile(r"/dev/pts/\d+")


def clear_places(links: Sequence[Path]) -> None:
    places = set()
    for link in links:
        clear_place(link)
        if link.resolve() in places:
            raise CanSealError(f"{link} is given twice, but each adapter needs a link of its own")
        places.add(link.resolve())


def clear_place(link: Path) -> None:
    """Removes a link that a killed run has left, and refuses anything else that is there."""
    if not link.parent.is_dir():
        raise CanSealError(f"cannot make the link {link}: there is no folder {link.parent}")
    if not os.path.lexists(link):
        return
    if not (link.is_symlink() and _PTY.fullmatch(str(link.readlink()))):
        raise CanSealError(f"{link} exists and is no link from an earlier run; choose another name")
    # The numbers of ptys are used again, so one that is younger than the link is somebody else's.
    if link.exists() and link.stat().st_ctime_ns <= link.lstat().st_mtime_ns:
        raise CanSealError(
            f"{link} is in use by a program that still runs; end that, or choose another name"
        )
    link.unlink()


@contextmanager
def linked(link: Path, pty: str) -> Iterator[None]:
    try:
        try:
            link.symlink_to(pty)
        except OSError as error:
            raise CanSealError(f"cannot make the link {link}: {error.strerror}") from error
        yield
    finally:
        with suppress(OSError):
            if str(link.readlink()) == pty:
                link.unlink()
