"""Finds the streams that another node has sent before, and the epoch that clears its counters."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from canseal.errors import CanSealError
from canseal.model import epochs
from canseal.model.applicant import Applicant, Share
from canseal.model.key_file import KeyFile
from canseal.model.node_keys import Held, NodeKeys, Sending

NEW_KEY = "make a new key with `canseal keygen` and provision every board with it"


@dataclass(frozen=True)
class Move:
    """`old` was set going at the epoch `given`. Unless `recorded`, it only may have sent this."""

    stream: str
    old: int
    old_name: str
    given: int
    recorded: bool


def moves_to(applicant: Applicant, share: Share, file: KeyFile, nodes: NodeKeys) -> Iterator[Move]:
    """A stream with no sender on record may have had any node that is older than the records."""
    group = file.path.resolve()
    for identifier, stream in share.sends.items():
        known = nodes.senders.get(Sending(identifier, group))
        # A key file that was renamed has its senders under the old name.
        elsewhere = {old for each, old in nodes.senders.items() if each.stream == identifier}
        for move in possible_moves(applicant, file, nodes):
            held = nodes.held.get((move.old, group))
            unrecorded = held.unrecorded_epoch if held else move.given
            if move.old == known or (known is None and unrecorded and move.old in elsewhere):
                yield replace(move, stream=stream, recorded=True)
            elif known is None and unrecorded:
                yield replace(move, stream=stream, given=unrecorded)


def possible_moves(applicant: Applicant, file: KeyFile, nodes: NodeKeys | None) -> Iterator[Move]:
    """From each other holder. A node that never had the present key has used none of its nonces."""
    for old in sorted(file.holders & file.given.keys() - {applicant.number}):
        name = applicant.names.get(old) or (nodes.record(old).name if nodes else "")
        given = last_given(old, file, nodes)
        yield Move("these streams", old, name or f"node {old}", given, recorded=False)


def last_given(number: int, file: KeyFile, nodes: NodeKeys | None) -> int:
    """The node keys file knows a later epoch if the key file was restored from a backup."""
    group = file.path.resolve()
    if nodes is None or group not in nodes.record(number).groups:
        return file.given[number]
    return max(file.given[number], nodes.held.get((number, group), Held()).epoch or 0)


def epoch_after(move: Move, applicant: Applicant, file: KeyFile) -> int:
    if least := epochs.takeover_epoch(move.given):
        return least
    way_out = new_key_without(applicant, move.old_name)
    if applicant.takes_orders and move.old not in applicant.names:
        way_out = f"run `{rotation_of(applicant, file.path)}`, which leaves it out"
    raise CanSealError(
        f"{move.old_name} {'has' if move.recorded else 'may have'} sent {move.stream} under "
        f"{file.path}, and no epochs are left above its own: {way_out}"
    )


def new_key_without(applicant: Applicant, name: str) -> str:
    """The advice that frees the epochs of this node."""
    if not applicant.takes_orders:
        return NEW_KEY
    return f"run `{rotation_without(applicant, name)}`, and then provision {name} again"


def rotation_without(applicant: Applicant, name: str) -> str:
    return _rotation(applicant, "--without", name)


def rotation_of(applicant: Applicant, key_path: Path) -> str:
    return _rotation(applicant, "--key-file", key_path)


def _rotation(applicant: Applicant, option: str, value: object) -> str:
    return f"canseal rotate --network {applicant.network_path} {option} {value}"


def advice_on(move: Move, applicant: Applicant, share: Share) -> str:
    advice = (
        f"{move.stream} was sent by {move.old_name}, so {applicant.name} starts above every epoch "
        f"that it can have reached. Upload {move.old_name}'s new sketch before you start "
        f"{applicant.name}, so that they never both send it"
    )
    if move.old not in share.members:
        advice += (
            f". {move.old_name} no longer needs the key in {share.key_path}, but keeps it until "
            "you replace it with `canseal rotate`"
        )
    return advice


def unprovisioned_moves(applicant: Applicant, nodes: NodeKeys) -> Iterator[str]:
    """A warning for each stream that this node is to send, but another was last provisioned for."""
    moved = {
        stream: nodes.record(old).name or f"node {old}"
        for share in applicant.shares
        for identifier, stream in share.sends.items()
        if (old := nodes.senders.get(Sending(identifier, share.key_path.resolve())))
        and old != applicant.number
    }
    for stream, old_name in moved.items():
        yield (
            f"{stream} has moved from {old_name} to {applicant.name}, which could repeat its "
            f"nonces: run `canseal provision --network {applicant.network_path} --node "
            f"{applicant.name}` before you upload its sketch"
        )
