"""One run of `canseal rotate`: which groups it takes, what it refuses, and in which order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from canseal.common.text import counted, named
from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.network.model import Group, Network
from canseal.rotation.courier import Courier
from canseal.rotation.group_rotation import GroupRotation, StoppedError, check_generations_left
from canseal.rotation.link import Link
from canseal.rotation.pace import Pace
from canseal.rotation.replies import Code, Failure, Receipt, trouble_in
from canseal.rotation.roster import LOCK_SECONDS, Roster, read_key_file
from canseal.rotation.survey import Survey, survey

_PROVISION = (
    "provision it with `canseal provision --network` "
    "(a PC with create_state(), or with update_state() if it has a state file)"
)
_CAUSES = {
    Failure.NO_NODE_KEY: " (its store has format 1)",
    Failure.WRONG_NODE_KEY: " (it was provisioned from another copy of the files)",
}
_RENAMED = " (if you renamed the key file, its old name would do)"


@contextmanager
def managing(
    network: Network, key_path: Path | None, without: Sequence[str]
) -> Iterator["Manager"]:
    """Takes the locks, and refuses what the files alone show to be impossible."""
    with ExitStack() as locks:
        path = node_keys.path_for(network.path)
        roster = Roster(network, locks.enter_context(node_keys.locked(path, LOCK_SECONDS)), without)
        rotations = []
        for group in _chosen(roster, key_path):
            locks.enter_context(key_file.locked(group.key_file, LOCK_SECONDS))
            rotations.append(GroupRotation(roster, group, read_key_file(group)))
        yield Manager(roster, rotations)


class Manager:
    def __init__(self, roster: Roster, rotations: Sequence[GroupRotation]) -> None:
        self.roster = roster
        self.rotations = list(rotations)
        self.has_begun = False  # to change anything
        for rotation in rotations:
            self._check(rotation)
        members = {number for each in rotations for number in each.members}
        self._contacts = roster.contacts(sorted(members))

    def run(self, link: Link, pace: Pace, say: Callable[[str], None]) -> None:
        """Raises StoppedError if any group is left unfinished, after doing all that it can."""
        courier = Courier(link, self.roster.network.control_prefix, pace, self._contacts)
        if self._contacts:
            whose = "its" if len(self._contacts) == 1 else "their"
            say(f"asking {counted(len(self._contacts), 'node')} for {whose} generations")
        found = survey(self.roster, courier, self._contacts)
        for rotation in self.rotations:
            self._check_boards(rotation, found)
        # A node has room for one rotation at a time.
        self.rotations.sort(key=lambda each: not (each.file.next or _unsettled(each.group, found)))
        self.has_begun = True
        self._revoke(say)
        stops = []
        for rotation in self.rotations:
            try:
                self._run(rotation, courier, say)
            except StoppedError as stop:
                stops.append(f"{rotation.group.name} is not rotated: {stop}")
        if stops:
            raise StoppedError(stops[0])

    def still_held(self) -> dict[int, list[Group]]:
        """For each revoked node, the groups whose present key it may still hold."""
        held: dict[int, list[Group]] = {}
        for group, file in _key_files(self.roster):
            for number in self.roster.revoked.intersection(self.roster.outsiders(group, file)):
                held.setdefault(number, []).append(group)
        return held

    def _run(self, rotation: GroupRotation, courier: Courier, say: Callable[[str], None]) -> None:
        roster = self.roster
        if rotation.file.next is None and (first := _blockers(roster, rotation.group)):
            raise StoppedError(f"{first[0].name} has to be finished first")
        say(f"{rotation.group.name}: {counted(len(rotation.members), 'member')}")
        if former := {*rotation.outsiders} - roster.revoked:
            say(
                f"left out, since the network file gives no stream of it to: {roster.names(former)}"
            )
        rotation.run(courier, say)

    def _revoke(self, say: Callable[[str], None]) -> None:
        roster = self.roster
        newly = roster.newly_revoked
        holdings = [(group, roster.outsiders(group, file)) for group, file in _key_files(roster)]
        for group, outsiders in holdings:
            if leaks := newly.intersection(outsiders):
                self._assume_leak(group, leaks)
        roster.revoke(holdings)
        if newly:
            say(f"revoked {roster.names(newly)}")
        in_network = {group.key_file.resolve() for group in roster.network.groups}
        for number in roster.without:
            for path in sorted({*roster.records.record(number).groups} - in_network):
                say(f"{roster.name(number)} also holds {path}, which no stream has: never use it")
                roster.forget(path, [number])

    def _assume_leak(self, group: Group, numbers: frozenset[int]) -> None:
        for rotation in self.rotations:
            if rotation.group == group:
                return rotation.assume_leak(numbers)
        with key_file.locked(group.key_file, LOCK_SECONDS) as file:
            return GroupRotation(self.roster, group, file).assume_leak(numbers)

    def _check(self, rotation: GroupRotation) -> None:
        roster, name = self.roster, rotation.group.name
        if rotation.file.next is None:
            check_generations_left(rotation.file, rotation.file.keys()[0].generation)
            for other in _blockers(roster, rotation.group):
                if not self._includes(other):
                    raise self._finish_first(rotation.group, other)
        if missing := roster.missing_node_keys(rotation.group, rotation.file):
            raise CanSealError(f"{name} cannot be rotated, because {missing}")
        reasons = {n: why for n in rotation.members if (why := roster.why_unreachable(n))}
        for number, reason in reasons.items():
            alike = [each for each in reasons if reasons[each] == reason and each != number]
            also = f" (as for {roster.names(alike)})" if alike else ""
            first = "remove that line, upload its sketch with a new header, and "
            raise CanSealError(
                f"{name} cannot be rotated, because {roster.name(number)} {reason}{also}: "
                f"{'' if roster.takes_orders(number) else first}{_way_out(rotation)}"
            )
        # A rotation drops a revoked number, so this holds even if the node keys file has forgotten.
        if strangers := sorted({*rotation.members} - rotation.file.given.keys()):
            raise CanSealError(
                f"{name} cannot be rotated, because that key file shows that "
                f"{roster.name(strangers[0])} was not given this group's key, or was revoked "
                f"since: {_way_out(rotation)}"
            )

    def _check_boards(self, rotation: GroupRotation, found: Survey) -> None:
        for number, outcome in found[rotation.group].items():
            if outcome in _CAUSES or getattr(outcome, "code", None) is Code.UNKNOWN_GROUP:
                cause = _CAUSES[outcome] if isinstance(outcome, Failure) else _RENAMED
                raise CanSealError(
                    f"{rotation.group.name} cannot be rotated, because "
                    f"{self.roster.name(number)} {trouble_in(outcome)}{cause}: {_way_out(rotation)}"
                )
        for other in found:
            is_in_the_way = not _unsettled(other, found).isdisjoint(rotation.members)
            if rotation.file.next is None and is_in_the_way and not self._includes(other):
                raise self._finish_first(rotation.group, other)

    def _includes(self, group: Group) -> bool:
        return any(each.group == group for each in self.rotations)

    def _finish_first(self, group: Group, other: Group) -> CanSealError:
        return CanSealError(
            f"a member of {group.name} is in an unfinished rotation of "
            f"{other.name}, and has room for only one: finish that first, with "
            f"{self.roster.command_for(other)}"
        )


def _way_out(rotation: GroupRotation) -> str:
    if rotation.file.next and rotation.file.next.use_begun:
        return f"finish the rotation --without it, and then {_PROVISION}"
    return f"{_PROVISION}, or revoke it with --without"


def _unsettled(group: Group, found: Survey) -> set[int]:
    return {
        n for n, each in found[group].items() if isinstance(each, Receipt) and each.is_unsettled
    }


def _key_files(roster: Roster) -> list[tuple[Group, key_file.KeyFile]]:
    """One that this computer lacks matters only to a revocation, which has to cover it."""
    return [
        (group, read_key_file(group))
        for group in roster.network.groups
        if group.key_file.exists() or roster.revocation_covers(group)
    ]


def _blockers(roster: Roster, group: Group) -> list[Group]:
    """Two groups that each took the spare slot of some common member could never finish."""
    unfinished = (other for other, file in _key_files(roster) if file.next)
    return [each for each in unfinished if each != group and roster.share_a_member(group, each)]


def _chosen(roster: Roster, key_path: Path | None) -> list[Group]:
    groups, files = roster.network.groups, _key_files(roster)
    if key_path is not None:
        return [_group_named(roster, key_path)]
    if roster.without:
        held = [g for g, file in files if {*roster.without} & {*roster.outsiders(g, file)}]
        # A kill can come after the node's record is cleared, and before the key file is settled.
        return [g for g, file in files if g in held or (file.next and _concerns(roster, g, held))]
    if len(groups) == 1:
        return groups
    if not groups:
        raise CanSealError(f"{roster.network.path.name} has no stream, and so no key to replace")
    names = named([each.name for each in groups])
    raise CanSealError(f"the network has {len(groups)} groups: name one with --key-file ({names})")


def _concerns(roster: Roster, group: Group, held: Sequence[Group]) -> bool:
    """Whether an unfinished rotation has to end for the revocation to end."""
    was_in_it = not {*roster.without}.isdisjoint(roster.listed(group))
    return was_in_it or any(roster.share_a_member(group, each) for each in held)


def _group_named(roster: Roster, key_path: Path) -> Group:
    network = roster.network
    places = [each for each in (key_path, network.path.parent / key_path) if each.exists()]
    present = [group for group in network.groups if group.key_file.exists()]
    found = [group for group in present if any(map(group.key_file.samefile, places))]
    if len(found) > 1:
        meanings = " or ".join(str(each.key_file) for each in found)
        raise CanSealError(f"--key-file {key_path} could mean {meanings}: give its full path")
    return found[0] if found else network.group_of(network.path.parent / key_path)
