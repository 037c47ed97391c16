"""Gives out a node number under a node's keys, at an epoch from which no nonce can repeat."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from canseal.common.text import named
from canseal.errors import CanSealError
from canseal.model import epochs, key_file, node_keys, senders
from canseal.model.applicant import Applicant
from canseal.model.groups import order_cipher
from canseal.model.key_file import KeyFile
from canseal.model.node_keys import Held, NodeKey, NodeKeys, NodeRecord, Sending


@dataclass(frozen=True)
class Wishes:
    """`replace` says that the number's old holder is dead, and `moved` that its streams moved."""

    epoch: int | None = None
    replace: bool = False
    moved: bool = False


@dataclass(frozen=True)
class Words:
    """How the caller's user states those wishes."""

    target: str = "board"
    epoch: str = "add --epoch {}"
    replace: str = "add --replace"
    moved: str = "run this again with --moved"


@dataclass(frozen=True)
class Evidence:
    """What a board or state file shows. The default is a blank one.

    `epoch` is the highest that it may have used. `ticket` is one of Enrolment.tickets, and
    `has_node_key` speaks of Enrolment.earlier_node_keys. `keys` has the path of each of
    Enrolment.witnesses whose settled or next key it holds as this node. A retired key is no
    evidence, since the number may have been given out afresh under a later one.
    """

    epoch: int | None = None
    ticket: bytes | None = None
    has_node_key: bool = False
    keys: frozenset[Path] = frozenset()


@dataclass(frozen=True)
class Decision:
    """A `least_epoch` of 0 just carries on. `is_known` says that it was this node before."""

    least_epoch: int
    is_known: bool


@contextmanager
def enrolling(
    applicant: Applicant, wishes: Wishes, words: Words | None = None
) -> Iterator["Enrolment"]:
    """Locks all of the node's files, and raises if no target at all could be given them."""
    with ExitStack() as locks:
        paths = [each.key_path for each in applicant.shares]
        for path in paths:
            key_file.read(path)  # so that a wrong path leaves no lock behind
        nodes = None
        if applicant.network_path is not None:
            nodes = locks.enter_context(
                node_keys.locked(node_keys.path_for(applicant.network_path))
            )
        files = {
            path: locks.enter_context(key_file.locked(path))
            for path in sorted(paths, key=Path.resolve)
        }
        in_order = [files[path] for path in paths]
        yield Enrolment(applicant, wishes, words or Words(), in_order, nodes)


class Enrolment:
    """`files` are in the order of the applicant's shares. `node_key` is the new one, if any."""

    def __init__(
        self,
        applicant: Applicant,
        wishes: Wishes,
        words: Words,
        files: Sequence[KeyFile],
        nodes: NodeKeys | None,
    ) -> None:
        self.applicant, self.files = applicant, files
        self._number, self._nodes = applicant.number, nodes
        self._wishes, self._words = wishes, words
        self._check_files()
        self._check_not_revoked()
        self._lift, self._remarks = self._look_for_moves()
        cipher = order_cipher(files[0].cipher)
        self.node_key = node_keys.new_key(cipher) if applicant.takes_orders else None

    @property
    def used(self) -> list[KeyFile]:
        """The key files under whose present key this number may have spent nonces."""
        return [file for file in self.files if self._has_used(file)]

    @property
    def tickets(self) -> list[bytes]:
        """Those of the runs for this number that were cut off."""
        every = (file.ticket_of(self._number) for file in self.used)
        return list(dict.fromkeys(filter(None, every)))

    @property
    def was_cut_off(self) -> bool:
        return bool(self.tickets or (self._nodes and self._nodes.record(self._number).unfinished))

    @property
    def earlier_node_keys(self) -> tuple[NodeKey, ...]:
        return self.record_of(self._number).candidates

    @property
    def witnesses(self) -> list[KeyFile]:
        """The key files by which the node's board can be known, with those of groups it leaves."""
        return [file for file in self.files_to_know(self._number) if self._has_used(file)]

    def record_of(self, number: int) -> NodeRecord:
        return self._nodes.record(number) if self._nodes else NodeRecord(number)

    def files_to_know(self, number: int) -> list[KeyFile]:
        """The applicant's key files, and those that this node number is on record for."""
        files, present = list(self.files), {file.path.resolve() for file in self.files}
        for path in self.record_of(number).groups:
            if path not in present:
                with suppress(CanSealError, OSError):  # it may be gone with its group
                    files.append(key_file.read(path))
        return files

    def decide(self, evidence: Evidence, warn: Callable[[str], None]) -> Decision:
        """Raises if this target may not have the node number."""
        is_known = (
            evidence.has_node_key
            or evidence.ticket is not None
            or any(
                file.path in evidence.keys and self._was_given(file, evidence)
                for file in self.witnesses
            )
        )
        least = self._wishes.epoch or 0
        if not self.used and not least and self._number > 1:
            least = epochs.first_epoch_of(self._number)  # 0 lets a board object to lost epochs
        unproven = []
        for file in self.used:
            if evidence.ticket is not None and evidence.ticket == file.ticket_of(self._number):
                least = max(least, file.given[self._number])  # it has not run since
            elif not (
                (file.path in evidence.keys and self._has_reached(file, evidence))
                or (is_known and self._was_given(file, evidence))
            ):
                unproven.append(file)
        if unproven:
            latest = max(unproven, key=self._last_given)
            least = max(least, self._take_over(latest, warn))
        for remark in self._remarks:
            warn(remark)
        return Decision(max(least, self._lift), is_known)

    @contextmanager
    def giving(self, decision: Decision, first_epoch: int, ticket: bytes) -> Iterator[None]:
        """Around the step that lets the target run, as key_file.giving() describes.

        The senders are noted after the epoch that clears them, and before the target can run.
        """
        if self._nodes is not None:
            paths = [file.path for file in self.files]
            nodes = replace(self._nodes, held=self._held_before(self._nodes, decision.is_known))
            self._nodes = node_keys.begin_provisioning(
                nodes, self._number, self.applicant.name, self.node_key, paths
            )
        with ExitStack() as noted:
            for file in self.files:
                noted.enter_context(key_file.giving(file, self._number, first_epoch, ticket))
            self._note_senders()
            yield
        self._finish_record()

    def finish(self) -> None:
        """In place of giving(), for a target that a cut-off run had completed."""
        for file in self.files:
            key_file.finish(file, self._number)
        self._finish_record()

    def _check_files(self) -> None:
        network = self.applicant.network_path
        for share, file in zip(self.applicant.shares, self.files, strict=True):
            if share.cipher is not None and share.cipher != file.cipher:
                raise CanSealError(
                    f"{file.path} is for {file.cipher.name}; {network} says {share.cipher.name}: "
                    "correct its `cipher`, or give it a new key file from "
                    f"`canseal keygen FILE --cipher {share.cipher.name}`"
                )
            if file.next and file.next.use_begun:
                raise CanSealError(
                    f"the key in {file.path} is being replaced, and some nodes may use the new "
                    "one already: first finish that `canseal rotate`, with --without for a node "
                    "that is dead"
                )

    def _check_not_revoked(self) -> None:
        record = self._nodes.record(self._number) if self._nodes else None
        if record and record.revoked and record.groups and not record.unfinished:
            raise CanSealError(
                f"{self.applicant.name} is revoked, but its old board still holds the key in "
                f"{named([str(each) for each in record.groups])}: first finish "
                f"`{senders.rotation_without(self.applicant, self.applicant.name)}`"
            )

    def _look_for_moves(self) -> tuple[int, list[str]]:
        """The least epoch that they call for, and what the user must know."""
        lift, remarks, name = 0, [], self.applicant.name
        lifted, assumed = dict[str, None](), dict[str, None]()
        for share, file in zip(self.applicant.shares, self.files, strict=True):
            if self._wishes.moved and (share.sends or self._nodes is None):
                for move in senders.possible_moves(self.applicant, file, self._nodes):
                    lift = max(lift, senders.epoch_after(move, self.applicant, file))
            if self._nodes is None:
                continue
            # Such a board is most likely being migrated, and keeps the streams that it had.
            is_migrating = self._has_used(file) and self._held(file) is None
            for move in senders.moves_to(self.applicant, share, file, self._nodes):
                if is_migrating and not move.recorded:
                    assumed[move.stream] = None
                    continue
                lift = max(lift, senders.epoch_after(move, self.applicant, file))
                if move.recorded:
                    remarks.append(senders.advice_on(move, self.applicant, share))
                else:
                    lifted[move.stream] = None
        if lifted:
            remarks.append(
                f"there is no record of who sent {named(list(lifted))} before, so {name} starts "
                "above every epoch that an older node can have reached"
            )
        if assumed and not self._wishes.moved:
            remarks.append(
                f"there is no record of who sent {named(list(assumed))} before, so {name} keeps "
                f"its epoch: if it was ever another node, {self._words.moved}"
            )
        return lift, list(dict.fromkeys(remarks))

    def _has_used(self, file: KeyFile) -> bool:
        return self._number in file.holders and self._number in file.given

    def _held(self, file: KeyFile) -> Held | None:
        return self._nodes.held.get((self._number, file.path.resolve())) if self._nodes else None

    def _has_reached(self, file: KeyFile, evidence: Evidence) -> bool:
        """If not, the target was replaced since."""
        return evidence.epoch is not None and evidence.epoch + 1 >= file.given[self._number]

    def _was_given(self, file: KeyFile, evidence: Evidence) -> bool:
        """Whether the last to get this number under that key was the board of the node's record."""
        held = self._held(file) or Held()
        return (
            held.epoch == file.given[self._number]
            and self._is_still_in(file.path.resolve())
            and self._has_reached(file, evidence)
        )

    def _is_still_in(self, group: Path) -> bool:
        """Once a rotation has left it out, the number may go to another board at the same epoch."""
        return self._nodes is not None and group in self._nodes.record(self._number).groups

    def _last_given(self, file: KeyFile) -> int:
        return senders.last_given(self._number, file, self._nodes)

    def _take_over(self, file: KeyFile, warn: Callable[[str], None]) -> int:
        given, wishes, words = self._last_given(file), self._wishes, self._words
        least = epochs.takeover_epoch(given)
        if first := least if wishes.replace else epochs.take_over(given, wishes.epoch, warn):
            return first
        who = f"node {self._number}"
        new_key = senders.new_key_without(self.applicant, self.applicant.name)
        message = (
            f"{who} was given the key in {file.path} at epoch {given}, and this {words.target} "
            "cannot show that it has that node's epochs, so it would repeat nonces. "
        )
        if least:
            message += (
                f"If the old {who} is dead and nobody else can get hold of it, {words.replace} "
                f"(or {words.epoch.format(least)}, which is the same). If it is lost, {new_key}"
            )
        else:
            message += f"No epochs are left above the old {who}'s, so {new_key}"
        if file.ticket_of(self._number) is not None:
            message += (
                ". A run for this node was cut off, "
                f"and can be finished on the {words.target} that it had"
            )
        raise CanSealError(message)

    def _held_before(self, nodes: NodeKeys, is_known: bool) -> dict[tuple[int, Path], Held]:
        held = dict(nodes.held)
        for (number, group), each in nodes.held.items():
            if number == self._number and not (is_known and self._is_still_in(group)):
                held[number, group] = replace(each, epoch=None)
        afresh = (file for file in self.files if not self._has_used(file))
        return held | {(self._number, file.path.resolve()): Held() for file in afresh}

    def _note_senders(self) -> None:
        if self._nodes is None:
            return
        # What it sent under a key that it was then left out of can no longer collide.
        afresh = {file.path.resolve() for file in self.files if not self._has_used(file)}
        known = {
            each: old
            for each, old in self._nodes.senders.items()
            if old != self._number or each.group not in afresh
        }
        for share in self.applicant.shares:
            known |= {Sending(each, share.key_path.resolve()): self._number for each in share.sends}
        unrecorded = {
            (self._number, file.path.resolve()): Held(None, file.given[self._number])
            for file in self.used
        }
        noted = replace(self._nodes, senders=known, held={**unrecorded, **self._nodes.held})
        if noted != self._nodes:
            self._nodes = node_keys.save(noted)

    def _finish_record(self) -> None:
        if self._nodes is None:
            return
        held = dict(self._nodes.held)
        for file in self.files:
            epoch = key_file.read(file.path).given[self._number]
            held[self._number, file.path.resolve()] = replace(
                self._held(file) or Held(), epoch=epoch
            )
        self._nodes = node_keys.finish_provisioning(replace(self._nodes, held=held), self._number)
