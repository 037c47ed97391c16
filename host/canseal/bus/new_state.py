"""Gives a PC its node number, as `canseal provision` does for a board."""

import glob
import os
from pathlib import Path

from canseal.bus.keys import key_for, log
from canseal.bus.membership import Membership
from canseal.bus.state_file import content_of
from canseal.common import private_files
from canseal.engine.node import new_store
from canseal.errors import CanSealError
from canseal.model import epochs, key_file


def create_state(
    member: Membership, path: str | os.PathLike[str], epoch: int | None = None
) -> None:
    """Call it once for a node. If it is cut off, the same call finishes the job.

    A number that the key file has given out needs an `epoch` above the recorded one, and starts at
    least a lifetime above that, since the key file does not know how far its holder has counted.
    """
    path, number = Path(path), member.number
    if epoch is not None and not 1 <= epoch <= epochs.LAST_EPOCH:
        raise CanSealError(f"an epoch is 1 to {epochs.LAST_EPOCH}, not {epoch}")
    if not path.absolute().parent.is_dir():
        raise CanSealError(f"cannot write {path}: there is no folder {path.parent}")
    with key_file.locked(Path(member.key_file)) as file:
        key = key_for(file, member.ciphers)
        member.check(key.cipher)

        def content_from(first: int) -> bytes:
            return content_of(key, number, new_store(key, number, first, member.streams))

        ticket = file.ticket_of(number) if (epoch or 0) <= file.given.get(number, 0) else None
        if ticket and path.is_file() and path.read_bytes() == content_from(file.given[number]):
            key_file.finish(file, number)
            return
        _require_free(path)
        if ticket and _claim(path, ticket).is_file():
            first = file.given[number]
        else:
            first, ticket = _first_epoch(file, number, epoch), key_file.new_ticket()
            private_files.create_empty(_claim(path, ticket))
        claim, content = _claim(path, ticket), content_from(first)
        with key_file.giving(file, number, first, ticket):
            if claim.stat().st_size == 0:
                private_files.replace(claim, content)
            _require_free(path)
            # In one step, the ticket goes and the state file comes.
            private_files.rename(claim, path)
            for abandoned in path.parent.glob(f".unfinished-{'?' * 8}-{glob.escape(path.name)}"):
                abandoned.unlink(missing_ok=True)


def _claim(path: Path, ticket: bytes) -> Path:
    """It ends as the state file does, so that a rule such as `*.state` covers both."""
    return path.parent / f".unfinished-{ticket.hex()}-{path.name}"


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise CanSealError(f"{path} exists, and a state file is never overwritten")


def _first_epoch(file: key_file.KeyFile, number: int, epoch: int | None) -> int:
    if number not in file.given:
        return epoch or epochs.first_epoch_of(number)
    if first := epochs.take_over(file.given[number], epoch, log.warning):
        return first
    message = (
        f"node {number} has had the key in {file.path}, so a new state file would repeat its "
        "nonces: make a new key"
    )
    if least := epochs.takeover_epoch(file.given[number]):
        message += (
            f". Or, if the old node will never run again, pass epoch={least} or more, "
            "which allows for 20 years at 100 starts a day"
        )
    raise CanSealError(message)
