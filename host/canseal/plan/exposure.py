"""Who can forge what: any node that holds a key can forge every stream under it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from canseal.network.model import Group
from canseal.plan.traffic import Message


@dataclass(frozen=True)
class Exposure:
    """The secured messages of one key. Without a network file, all share one that has no group."""

    group: Group | None
    messages: Sequence[Message]

    @property
    def holders(self) -> list[str]:
        return sorted({name for each in self.messages for name in each.ends})

    def foreign_to(self, name: str) -> int:
        """How many of them the node could forge in another's name."""
        holds = any(name in each.ends for each in self.messages)
        return sum(each.sender != name for each in self.messages) if holds else 0


def exposures(secured: Sequence[Message]) -> list[Exposure]:
    messages: defaultdict[Group | None, list[Message]] = defaultdict(list)
    for message in secured:
        messages[message.group].append(message)
    return [Exposure(*each) for each in messages.items()]
