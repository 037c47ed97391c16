"""Says in words and tables who holds which key."""

from collections.abc import Iterator, Mapping, Sequence

from canseal.common.text import named
from canseal.model.key_file import KeyFile, Phase, Rotation
from canseal.model.protocol import AUTH_MODE
from canseal.network.model import Group
from canseal.rotation.group_rotation import GroupRotation
from canseal.rotation.manager import Manager
from canseal.rotation.replies import Failure, Outcome, Receipt, holding, trouble_in
from canseal.rotation.roster import Roster

_TITLES = ("node", "number", "holds", "")


def closing(manager: Manager) -> Iterator[str]:
    """After a run of `rotate`, however it ended."""
    roster = manager.roster
    for rotation in manager.rotations:
        yield ""
        yield from _table([_confirmation(roster, rotation, n) for n in _everybody(rotation)])
        yield from _state(roster, rotation)
    chosen = [each.group for each in manager.rotations]
    held = manager.still_held()
    for number in sorted({*held, *roster.without}):
        name = roster.name(number)
        if others := [each for each in held.get(number, []) if each not in chosen]:
            yield (
                f"{name} is revoked, but can still {_abuses_of_each(others)}: "
                "run the command with --without and no --key-file to rotate those."
            )
        elif number not in held:
            yield f"{name} is revoked, and holds no key that a stream still has."


def inventory(
    roster: Roster, group: Group, file: KeyFile, answers: Mapping[int, Outcome]
) -> Iterator[str]:
    """For `keys`. A node that is not in `answers` is shown as the files record it."""
    outsiders = roster.outsiders(group, file)
    yield f"{group.name} ({file.cipher.name}): generation {file.generation}"
    if file.next:
        yield (
            f"The rotation to generation {file.next.generation} is unfinished, in its "
            f"{file.next.phase.value} phase: {roster.command_for(group)} finishes it."
        )
    rows = []
    for number in sorted({*roster.listed(group), *outsiders}):
        holds, answer = _recorded(file, number), answers.get(number)
        if number in outsiders:
            remark = f"{_standing(roster, number)}, but can still {_abuses(group)}"
            if number not in roster.revoked:  # provisioning it anew does not undo that
                remark += ": its key may have been copied before"
        elif number in roster.revoked:
            holds, remark = "no present key", "revoked"
        elif answer is None:
            remark = roster.why_unreachable(number) or ""
        elif isinstance(answer, Failure) or trouble_in(answer):
            holds, remark = "unknown", trouble_in(answer) or ""
        else:
            holds, remark = holding(answer), _against_file(answer, file)
        rows.append((roster.name(number), str(number), holds, remark))
    yield from _table(rows)


def _everybody(rotation: GroupRotation) -> list[int]:
    return sorted([*rotation.members, *rotation.outsiders])


def _confirmation(roster: Roster, rotation: GroupRotation, number: int) -> tuple[str, ...]:
    if number in rotation.outsiders:
        holds = "an old key" if rotation.finished else _recorded(rotation.file, number)
        remark = _standing(roster, number)
    else:
        holds = holding(rotation.seen[number]) if number in rotation.seen else "unknown"
        remark = rotation.troubles.get(number, "confirmed" if rotation.finished else "")
    return roster.name(number), str(number), holds, remark


def _standing(roster: Roster, number: int) -> str:
    return "revoked" if number in roster.revoked else "no longer a member"


def _recorded(file: KeyFile, number: int) -> str:
    new = file.next
    if new and number in new.holders:
        if new.use_begun:
            return f"generation {new.generation}, and perhaps {file.generation}"
        return f"generation {file.generation}, and perhaps {new.generation}"
    if number in file.left_out:
        return "an old key"
    return f"generation {file.generation}" if number in file.given else "nothing on record"


def _against_file(receipt: Receipt, file: KeyFile) -> str:
    if receipt.generation < file.generation:
        return "is behind, until the next rotation"
    if receipt.generation not in (file.generation, file.next and file.next.generation):
        return "is ahead of the key file, until the next rotation"
    return ""


def _state(roster: Roster, rotation: GroupRotation) -> Iterator[str]:
    file, name = rotation.file, rotation.group.name
    if rotation.finished:
        yield f"{name} is now at generation {file.generation}, and every member has confirmed it."
        return
    yield f"{name} is not rotated yet. {_streams(rotation)}"
    if outsiders := roster.outsiders(rotation.group, file):
        leaked = file.next is not None and not file.next.holders.isdisjoint(outsiders)
        yield f"{roster.names(outsiders)} {_powers(rotation.group, None if leaked else file.next)}"


def _streams(rotation: GroupRotation) -> str:
    file = rotation.file
    old, new = file.generation, file.next
    expected = (old, new.generation if new else old)
    if any(each.generation not in expected for each in rotation.seen.values()):
        return "Its members hold generations that the key file does not expect, as the table shows."
    if new is None:
        return f"Its streams still run under generation {old}, and no member has a newer key."
    return {
        Phase.LOAD: "Its streams still run under generation {old}, and nobody uses {new} yet.",
        Phase.USE: "Its streams still run: a sender that has switched seals under generation "
        "{new}, any other under {old}, and every member holds both keys.",
        Phase.RETIRE: "Its streams still run, all under generation {new}, but not every member "
        "has wiped generation {old}.",
    }[new.phase].format(old=old, new=new.generation)


def _is_encrypted(group: Group) -> bool:
    """Anybody can read a stream in mode auth."""
    return any(each.mode != AUTH_MODE for each in group.streams)


def _abuses(group: Group) -> str:
    return "read and forge" if _is_encrypted(group) else "forge"


def _abuses_of_each(groups: Sequence[Group]) -> str:
    names: dict[str, list[str]] = {}
    for group in groups:
        names.setdefault(_abuses(group), []).append(group.name)
    return ", and ".join(f"{verbs} {named(each, most=20)}" for verbs, each in names.items())


def _powers(group: Group, secret: Rotation | None) -> str:
    """`secret` is the unfinished rotation, if the outsiders lack its key."""
    if secret is None or secret.phase is Phase.LOAD:
        return f"can still {_abuses(group)} these streams."
    if not _is_encrypted(group):
        whom = "every member" if secret.phase is Phase.USE else "a member that has the older key"
        return f"can still forge to {whom}."
    if secret.phase is Phase.USE:
        return "can still read the senders that have not switched, and forge to every member."
    return "can no longer read these streams, but can forge to a member that has the older key."


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(_TITLES, *rows, strict=True)]
    for row in (_TITLES, *rows):
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
