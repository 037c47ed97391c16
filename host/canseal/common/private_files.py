"""Files that hold a key: owner-only from their first byte, and never half written."""

import os
import secrets
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from canseal.errors import CanSealError, cannot_write

_OWNER_ONLY = 0o600


def create(path: Path, content: bytes) -> None:
    """Raises FileExistsError if anything has that name, even a link that leads nowhere."""
    with _draft(path, content) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            raise
        except OSError:
            # A file system without hard links, such as FAT: claim the name, then fill it.
            path.touch(_OWNER_ONLY, exist_ok=False)
            draft.replace(path)


def create_empty(path: Path) -> None:
    with _changing(path):
        path.touch(_OWNER_ONLY, exist_ok=False)


def replace(path: Path, content: bytes) -> None:
    """A symbolic link stays one, and the file keeps its owner."""
    target = path.resolve()
    with _draft(target, content) as draft:
        _give_to_owner_of(target, draft)
        draft.replace(target)


def rename(path: Path, new_path: Path) -> None:
    """Within one folder. It goes to the owner of any file that it replaces."""
    _give_to_owner_of(new_path, path)
    with _changing(new_path):
        path.rename(new_path)


def exposure(path: Path) -> str | None:
    """A warning, if other users can get at the file. Windows has no such mode bits."""
    if os.name == "nt" or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return None
    return f"{path} is open to other users, and holds a key: run `chmod 600` on it"


@contextmanager
def locked(path: Path, seconds: float, rival: str) -> Iterator[Path]:
    """The sole right to replace the file, whose real path it gives. `rival` is who else may ask.

    The lock is on another file, since this one gets replaced. That lies beside it, where every
    user and every container finds the same one. The system frees it at any exit.
    """
    target = path.resolve()
    lock_path = target.with_name(f"{target.name}.lock")
    lock = FileLock(lock_path, timeout=seconds, mode=_OWNER_ONLY, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise CanSealError(f"{path} is in use by {rival}") from None
    except OSError as error:
        raise CanSealError(
            f"cannot lock {path} ({error.strerror}): you must be able to write to its folder "
            f"and to {lock_path}"
        ) from error
    try:
        _give_to_owner_of(target, lock_path)
        _remove_drafts(target)
        yield target
    finally:
        lock.release()


def require_one_name(path: Path) -> None:
    """Another name would have its own lock, and replace() would leave it the old content."""
    if path.stat().st_nlink > 1:
        raise CanSealError(
            f"{path} has a second name, under which its epochs would fall behind: "
            "remove that hard link, or make it a symbolic one"
        )


def _give_to_owner_of(model: Path, path: Path) -> None:
    """Or one run under sudo would lock the owner out. Only root is allowed to do it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.lchown(path, model.stat().st_uid, -1)


def _draft_prefix(path: Path) -> str:
    return f".canseal-{zlib.crc32(os.fsencode(path.name)):08x}-"


def _remove_drafts(path: Path) -> None:
    """Those that a killed run has left of this file."""
    for draft in path.parent.glob(f"{_draft_prefix(path)}*"):
        with suppress(FileNotFoundError, PermissionError):
            draft.unlink()


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    """Ends once the change to the file's name is on the disk."""
    try:
        yield
        _sync_folder(path.parent)
    except FileExistsError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from error


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    # With the file's ending, so that a rule such as `*.key` keeps it out of version control too.
    draft = path.parent / (_draft_prefix(path) + secrets.token_hex(8) + path.suffix[:32])
    with _changing(path):
        _remove_drafts(path)
        try:
            if not _write_then_name(draft, content):
                with open(draft, "xb", opener=_open_owner_only) as file:
                    _write(file, content)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def _write_then_name(path: Path, content: bytes) -> bool:
    """Where a file can begin without a name, a kill during the wait for the disk leaves nothing."""
    if sys.platform == "linux":
        with suppress(OSError):
            descriptor = _open_owner_only(path.parent, os.O_TMPFILE | os.O_WRONLY)
            with os.fdopen(descriptor, "wb") as file:
                _write(file, content)
                # Python follows the link in /proc only when it is given some descriptor.
                os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
            return True
    return False


def _open_owner_only(path: str | Path, flags: int) -> int:
    return os.open(path, flags, _OWNER_ONLY)


def _write(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
