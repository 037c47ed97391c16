"""A PC's provisioning, by the rules that `canseal provision` follows for a board."""

import dataclasses
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from canseal.bus import state_file
from canseal.bus.keys import key_for, log
from canseal.bus.membership import Membership
from canseal.bus.state_file import FleetState, PlainState, State
from canseal.common import private_files
from canseal.engine import stores
from canseal.engine.node import new_store
from canseal.engine.stores import GroupName
from canseal.errors import CanSealError
from canseal.model import epochs, key_file, node_keys
from canseal.model.enrolment import Enrolment, Evidence, Wishes, Words, enrolling
from canseal.model.key_file import GenerationKey
from canseal.model.node_keys import NodeRecord, Sending

_WORDS = Words("state file", "pass epoch={}", "pass replace=True", "call it again with moved=True")


def create_state(
    member: Membership,
    path: str | os.PathLike[str],
    epoch: int | None = None,
    *,
    replace: bool = False,
    moved: bool = False,
) -> None:
    """Call it once for a node. If it is cut off, the same call finishes the job.

    A number that a key file has given out needs `replace`, which says that its old state file or
    board will never run again, or an `epoch` above the recorded one. It then starts at least a
    lifetime above that, since the key file does not know how far the old holder has counted.
    `moved` says that another node sent its streams before the node keys file kept count of senders.
    """
    path = Path(path)
    if not path.absolute().parent.is_dir():
        raise CanSealError(f"cannot write {path}: there is no folder {path.parent}")
    with _provisioning(member, path, Wishes(epoch, replace, moved)) as job:
        if job.has_just_written():
            job.finish()
        else:
            _require_free(path)
            job.write(Evidence())


def update_state(
    member: Membership,
    path: str | os.PathLike[str],
    *,
    replace: bool = False,
    moved: bool = False,
) -> None:
    """Gives a state file the node's present groups and keys, and keeps its epochs.

    It does no harm to one that is up to date. If it is cut off, the same call finishes the job.
    `replace` and `moved` are as for create_state().
    """
    wishes = Wishes(None, replace, moved)
    with state_file.open_state(Path(path), member.number) as file:
        old = file.state
        spent = old.contents().spent_epoch
        may_be_left_over = _has_never_run(old)
        if may_be_left_over:
            wishes = dataclasses.replace(wishes, replace=True)
        with _provisioning(member, file.path, wishes) as job:
            if not (replace or moved) and job.is_up_to_date(old):
                job.finish()
            elif may_be_left_over:
                job.write(Evidence(), spent)
                log.warning(
                    "%s had never run, so it may be a copy of a file that has: it now starts above "
                    "every epoch that such a file can have reached, and must take that one's place",
                    path,
                )
            else:
                job.write(job.evidence_in(old), spent)


def _has_never_run(state: State) -> bool:
    spent = state.contents().spent_epoch
    if isinstance(state, FleetState):
        return spent < state.first_epoch
    return spent < epochs.LAST_EPOCH and state.store == new_store(
        state.key, state.number, spent + 1
    )


@contextmanager
def _provisioning(member: Membership, path: Path, wishes: Wishes) -> Iterator["_Job"]:
    if wishes.epoch is not None and not 1 <= wishes.epoch <= epochs.LAST_EPOCH:
        raise CanSealError(f"an epoch is 1 to {epochs.LAST_EPOCH}, not {wishes.epoch}")
    with enrolling(member.applicant, wishes, _WORDS) as enrolment:
        yield _Job(member, path, enrolment)


class _Job:
    """Within the locks of the node's key files."""

    def __init__(self, member: Membership, path: Path, enrolment: Enrolment) -> None:
        self._member, self._path, self.enrolment = member, path, enrolment
        pairs = list(zip(member.groups, enrolment.files, strict=True))
        self._key, *_ = [key_for(file, group.ciphers) for group, file in pairs]
        member.check(self._key.cipher)
        self._settled = {
            GroupName(group.name, file.cipher): GenerationKey(file.generation, file.key)
            for group, file in pairs
        }
        self._sends = tuple(each for group in member.groups for each in group.labelled_sends)
        self._record, self._is_on_record = NodeRecord(member.number), True
        if network_path := enrolment.applicant.network_path:
            nodes = node_keys.read(node_keys.path_for(network_path))
            self._record = nodes.record(member.number)
            self._is_on_record = member.number in nodes.nodes and all(
                nodes.senders.get(Sending(each, share.key_path.resolve())) == member.number
                for share in enrolment.applicant.shares
                for each in share.sends
            )

    def has_just_written(self) -> bool:
        """Whether the file is that of a run which was cut off before it could note its end."""
        if self._path.is_file() and (self.enrolment.tickets or self._record.unfinished):
            with suppress(CanSealError):
                return self.is_up_to_date(state_file.read(self._path))
        return False

    def is_up_to_date(self, state: State) -> bool:
        number, contents, node_key = self._member.number, state.contents(), self._record.key
        if not self._is_on_record:
            return False
        if isinstance(state, PlainState):
            # Without a node key, only its epoch tells it from an older file.
            given = self.enrolment.files[0].given.get(number)
            return bool(given and self.enrolment.used and state == self._state_from(given))
        return (
            self.enrolment.node_key is not None
            and node_key is not None
            and contents.node_key == node_key.key
            and {name: held.sealing for name, held in contents.groups.items()} == self._settled
            and set(state.sends) == set(self._sends)
            and all(
                number in file.holders and 0 < file.given.get(number, 0) <= contents.spent_epoch + 1
                for file in self.enrolment.files
            )
        )

    def finish(self) -> None:
        self._remove_claims()
        self.enrolment.finish()

    def evidence_in(self, state: State) -> Evidence:
        contents, record = state.contents(), self._record
        has_node_key = any(each.key == contents.node_key for each in record.candidates)
        if record.key and not (has_node_key or record.unfinished):
            return Evidence()  # a backup, whose successor may have counted on from the same epoch
        held = {each.key for holding in contents.groups.values() for each in holding.keys}
        if isinstance(state, PlainState):
            held = {state.key.secret}
        keys = frozenset(
            file.path
            for file in self.enrolment.witnesses
            if file.key in held or (file.next and file.next.key in held)
        )
        return Evidence(contents.spent_epoch, None, has_node_key, keys)

    def write(self, evidence: Evidence, spent_epoch: int | None = None) -> None:
        """With a `spent_epoch`, in the place of the file that has reached it."""
        enrolment, path = self.enrolment, self._path
        ticket = next((each for each in enrolment.tickets if _claim(path, each).is_file()), None)
        decision = enrolment.decide(dataclasses.replace(evidence, ticket=ticket), log.warning)
        first = max(decision.least_epoch, (spent_epoch or 0) + 1)
        content = state_file.content_of(self._state_from(first))
        if ticket is None:
            ticket = key_file.new_ticket()
            private_files.create_empty(_claim(path, ticket))
        claim = _claim(path, ticket)
        with enrolment.giving(decision, first, ticket):
            private_files.replace(claim, content)
            if spent_epoch is None:
                _require_free(path)
            # In one step, the ticket goes and the state file comes.
            private_files.rename(claim, path)
            self._remove_claims()

    def _remove_claims(self) -> None:
        path = self._path
        for abandoned in path.parent.glob(f".unfinished-{'?' * 8}-{glob.escape(path.name)}"):
            abandoned.unlink(missing_ok=True)

    def _state_from(self, first_epoch: int) -> State:
        number, node_key = self._member.number, self.enrolment.node_key
        if node_key is None:
            store = new_store(self._key, number, first_epoch, self._member.streams)
            return PlainState(number, self._key, store)
        store = stores.make(number, node_key.key, self._settled, first_epoch)
        return FleetState(number, tuple(self._settled), self._sends, first_epoch, store)


def _claim(path: Path, ticket: bytes) -> Path:
    """It ends as the state file does, so that a rule such as `*.state` covers both."""
    return path.parent / f".unfinished-{ticket.hex()}-{path.name}"


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise CanSealError(
            f"{path} exists, and a state file is never overwritten: update_state() gives it the "
            "node's present keys"
        )
