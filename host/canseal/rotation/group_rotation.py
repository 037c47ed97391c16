"""Takes one group's members to a new key, from wherever an earlier run has left them.

Each round begins by asking every member what it holds, and signs its orders only for the starts
that those answers name. Any surprise, such as a reset, leads to a new round and never to a resend.
"""

import secrets
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from canseal.common.text import counted
from canseal.engine.orders import Order, Step
from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.epochs import LIFETIME_EPOCHS
from canseal.model.key_file import GENERATIONS, GenerationKey, KeyFile, Phase, Rotation
from canseal.network.model import Group
from canseal.rotation.courier import Courier
from canseal.rotation.replies import (
    Code,
    Failure,
    Outcome,
    Receipt,
    holding,
    likely_cause,
    trouble_in,
)
from canseal.rotation.roster import Roster

_MOST_ROUNDS = 12
# Or one dishonest member could use up the generations, and so prevent its own revocation.
_LONGEST_LEAD = 256
_HEADINGS = {
    Step.LOAD: "loading generation {} into {}",
    Step.USE: "switching {1} to generation {0}",
    Step.RETIRE: "wiping the key before generation {} from {}",
}


class StoppedError(CanSealError):
    """The rotation cannot go on until a member is put right."""


def check_generations_left(file: KeyFile, newest: int) -> None:
    if newest == GENERATIONS[-1]:
        raise CanSealError(
            f"the key of {file.path.name} has reached the last generation, {newest}: make a new "
            "key file with `canseal keygen`, and provision the group's members with it"
        )


class GroupRotation:
    """Use it within the locks of the key file and the node keys file.

    `seen` has each member's last word on the group, and `troubles` what keeps a member from it.
    """

    def __init__(self, roster: Roster, group: Group, file: KeyFile) -> None:
        self.group = group
        self.file = file
        self.members = roster.members(group)
        self.outsiders = roster.outsiders(group, file)
        self.seen: dict[int, Receipt] = {}
        self.troubles: dict[int, str] = {}
        self.finished = False
        self._roster = roster
        self._current: dict[int, Receipt] = {}  # of this round, and not doubted since
        self._conflicts: set[int] = set()  # the generations that they named

    def assume_leak(self, numbers: Iterable[int]) -> None:
        """These may hold an unfinished rotation's key. A restored key file would not know."""
        if self.file.next:
            self._note(holders=self.file.next.holders.union(numbers))

    def run(self, courier: Courier, say: Callable[[str], None]) -> None:
        self._courier, self._say = courier, say
        if self.file.next:
            say(f"finishing the rotation to generation {self.file.next.generation}")
        while leaked := self._rotate():
            say(f"{self._roster.names(leaked)} may hold that key too, so it is replaced again")
        self.finished = True

    def _rotate(self) -> frozenset[int]:
        """Returns those outsiders that may hold the key on which the group has settled."""
        self._conflicts.clear()
        for _ in range(_MOST_ROUNDS):
            if self._round():
                return self._settle()
        behind = self._behind(*self._goal())
        self.troubles = (
            dict.fromkeys(behind, "keeps restarting or changing its answers") | self.troubles
        )
        raise self._stop()

    def _round(self) -> bool:
        self._query()
        if self._needs_new_key():
            self._require_everybody()
            self._draw_key()
        self._note(holders=self._next.holders.union(self.members))
        if self._clear_strays():
            return False
        if self._next.phase is Phase.LOAD:
            if not self._load_everybody():
                return False
            self._note(phase=Phase.USE)
        else:  # a Load would make a holder that has restarted trust recordings under this key
            self._send(Step.LOAD, self._lacking())
        self._send(Step.USE, self._at(Code.LOADED))
        if self._next.phase is Phase.USE:
            if not self._all_confirm():
                return False
            self._note(phase=Phase.RETIRE)
        self._send(Step.RETIRE, self._at(Code.IN_USE))
        return self._all_confirm()

    def _needs_new_key(self) -> bool:
        """Also if the boards have got further than the file knows, as after restoring a backup.

        No receipt then shows that what they hold under its generation is the file's key.
        """
        if (new := self.file.next) is None:
            return True
        return (
            new.generation in self._conflicts
            or any(each.generation > new.generation for each in self._current.values())
            or (not new.use_begun and bool(self._at(Code.IN_USE, Code.SETTLED)))
        )

    def _draw_key(self) -> None:
        file = self.file
        recorded = file.keys()[0].generation
        held = {number: each.generation for number, each in self._current.items()}
        believable = max(recorded, min(held.values(), default=0)) + _LONGEST_LEAD
        for number, generation in held.items():
            if generation > believable:
                self.troubles[number] = f"claims generation {generation}, far above the others"
        self._require_everybody()
        newest = max([recorded, *held.values()])
        check_generations_left(file, newest)
        if file.next or newest > recorded:
            self._say(
                f"the members hold a generation {newest} that {file.path.name} cannot vouch for, "
                "as if it was restored from a backup"
            )
        given_up = [GenerationKey(file.next.generation, file.next.key)] if file.next else []
        key = secrets.token_bytes(file.cipher.key_bytes)
        new = Rotation(newest + 1, key, Phase.LOAD, frozenset(self.members))
        self.file = key_file.save_rotated(
            replace(file, next=new, retired=(*given_up, *file.retired))
        )

    def _clear_strays(self) -> bool:
        """Finishes any rotation to a key that is not ours, unless a Load can just replace it."""
        others = {n: each for n, each in self._current.items() if n in self._lacking()}
        begun = {each.generation for each in others.values() if each.code is not Code.LOADED}
        strays = {each.generation for each in others.values() if each.is_unsettled}
        in_the_way = sorted(strays & (begun | self._conflicts))
        for generation in in_the_way:
            self._send(Step.USE, self._at(Code.LOADED, generation=generation), generation)
            if all(n in self._current or n in self.troubles for n in others):
                self._send(Step.RETIRE, self._at(Code.IN_USE, generation=generation), generation)
        return bool(in_the_way)

    def _load_everybody(self) -> bool:
        """The last Load tells a node that the key is unused, so that it may trust what comes."""
        self._require_everybody()
        if self._at(Code.LOADED):
            # That holds only for a start that began before every sender said "not in use".
            before = dict(self._current)
            self._query()
            if self._current != before:
                return False
        self._send(Step.LOAD, self._lacking())
        self._require_everybody()
        if self._behind(Code.LOADED):
            return False
        self._send(Step.LOAD, self.members, heading="checking that all still hold generation {}")
        self._require_everybody()
        return not self._behind(Code.LOADED)

    def _settle(self) -> frozenset[int]:
        file, new = self.file, self._next
        excluded = frozenset(self.outsiders) - new.holders
        # First, since a rerun that found the file settled and these on record would rotate again.
        self._roster.forget(self.group.key_file, excluded)
        dropped = self._roster.revoked - new.holders
        given = {number: epoch for number, epoch in file.given.items() if number not in dropped}
        for number, receipt in self.seen.items():
            # An older key file lacks a later takeover, and would send the next to the same epochs.
            if (epoch := int.from_bytes(receipt.epoch)) >= given[number] + LIFETIME_EPOCHS:
                given[number] = epoch
        self.file = key_file.save_rotated(
            replace(
                file,
                generation=new.generation,
                key=new.key,
                next=None,
                retired=(GenerationKey(file.generation, file.key), *file.retired),
                given=given,
                left_out=frozenset(given) - new.holders,
            )
        )
        return new.holders.difference(self.members)

    def _query(self) -> None:
        self._current.clear()
        asked = (number for number in self.members if number not in self.troubles)
        self._courier.deliver(dict.fromkeys(asked, Order(Step.QUERY, self.group.id)), self._take)

    def _send(
        self, step: Step, numbers: Collection[int], generation: int | None = None, heading: str = ""
    ) -> None:
        if not numbers:
            return
        generation = self._next.generation if generation is None else generation
        key = self._next.key if step is Step.LOAD else b""
        self._say((heading or _HEADINGS[step]).format(generation, counted(len(numbers), "node")))

        def ended(number: int, outcome: Outcome) -> None:
            self._take(number, outcome)
            if not heading or number not in self._current:
                self._say(f"  {self._roster.name(number)} {self._news(number, outcome)}")

        epochs = {number: self._current[number].epoch for number in numbers}
        orders = {
            n: Order(step, self.group.id, generation, epoch, key) for n, epoch in epochs.items()
        }
        self._courier.deliver(orders, ended)

    def _take(self, number: int, outcome: Outcome) -> None:
        self._current.pop(number, None)
        if trouble := trouble_in(outcome):
            self.troubles[number] = trouble
        elif isinstance(outcome, Receipt) and outcome.code is Code.CONFLICT:
            self._conflicts.add(outcome.generation)
        elif isinstance(outcome, Receipt):
            self._current[number] = self.seen[number] = outcome

    def _news(self, number: int, outcome: Outcome) -> str:
        if number in self._current:
            return f"holds {holding(self._current[number])}"
        if outcome is Failure.RESTARTED:
            return "has restarted, and is asked again"
        return self.troubles.get(number, "holds another key that is in the way")

    @property
    def _next(self) -> Rotation:
        assert self.file.next is not None
        return self.file.next

    def _note(self, *, phase: Phase | None = None, holders: frozenset[int] = frozenset()) -> None:
        old = self._next
        new = replace(old, phase=phase or old.phase, holders=holders or old.holders)
        if new != old:
            self.file = key_file.save_rotated(replace(self.file, next=new))

    def _at(self, *codes: Code, generation: int | None = None) -> list[int]:
        wanted = self._next.generation if generation is None else generation
        return [n for n, r in self._current.items() if r.generation == wanted and r.code in codes]

    def _lacking(self) -> list[int]:
        return [n for n, each in self._current.items() if each.generation < self._next.generation]

    def _behind(self, *codes: Code) -> set[int]:
        return {*self.members} - {*self._at(*codes)}

    def _goal(self) -> tuple[Code, ...]:
        """What every member has to confirm in the present phase."""
        return {
            Phase.LOAD: (Code.LOADED,),
            Phase.USE: (Code.IN_USE, Code.SETTLED),
            Phase.RETIRE: (Code.SETTLED,),
        }[self._next.phase]

    def _all_confirm(self) -> bool:
        """False if another round could bring some of them on."""
        behind = self._behind(*self._goal())
        if behind and behind <= self.troubles.keys():
            raise self._stop()
        return not behind

    def _require_everybody(self) -> None:
        if self.troubles:
            raise self._stop()

    def _stop(self) -> StoppedError:
        if not self.troubles:
            return StoppedError("the members keep restarting or changing their answers")
        (first, trouble), *others = sorted(self.troubles.items())
        more = f", and the table names {counted(len(others), 'more node')}" if others else ""
        return StoppedError(f"{self._roster.name(first)} {trouble}{more}{likely_cause(trouble)}")
