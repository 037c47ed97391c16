"""One node's part in a network."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self

from canseal import network
from canseal.common.text import quoted
from canseal.errors import CanSealError
from canseal.model.ciphers import Cipher
from canseal.model.identifiers import DEFAULT_CONTROL_PREFIX, check_control_prefix, id_text
from canseal.model.key_use import check_node_streams
from canseal.model.protocol import LAST_NODE
from canseal.model.spec import Spec


@dataclass(frozen=True)
class Membership:
    """Streams are by name. `others` are the network's remaining ones, which are left alone.

    Without `ciphers`, the key file's is taken. `watches` names those of `receives` that the node
    only watches until it enforces them.
    """

    number: int
    key_file: Path
    sends: Mapping[str, Spec] = field(default_factory=dict)
    receives: Mapping[str, Spec] = field(default_factory=dict)
    others: tuple[Spec, ...] = ()
    ciphers: tuple[str, ...] = ()
    control_prefix: int = DEFAULT_CONTROL_PREFIX
    accept_weak_tag: bool = False
    watches: Collection[str] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.number <= LAST_NODE:
            raise CanSealError(f"a node number is 1 to {LAST_NODE}, not {self.number}")
        check_control_prefix(self.control_prefix)

    @property
    def streams(self) -> tuple[Spec, ...]:
        return (*self.sends.values(), *self.receives.values())

    def check(self, cipher: Cipher) -> None:
        """Refuses what the node could not run, or could not without harm to another stream."""
        check_node_streams(cipher, self.streams)
        for spec in self.streams:
            spec.check_control_prefix(self.control_prefix)
        self._check_seals()
        self._check_watches()

    def _check_seals(self) -> None:
        streams = dict.fromkeys((*self.streams, *self.others))
        users = {(each.can_id, each.extended): each for each in streams}
        for spec in streams:
            if spec.seal_id is None:
                continue
            seal = (spec.seal_id, spec.extended)
            other = users.setdefault(seal, spec)
            if other.can_id != spec.can_id:
                cause = f"the seal identifier {id_text(*seal)} of the stream on {spec}"
                raise CanSealError(f"{cause} is also used by the stream on {other}")

    def _check_watches(self) -> None:
        if isinstance(self.watches, str):
            raise CanSealError(f"watches is a list of names, such as [{self.watches!r}]")
        for name in self.watches:
            if name not in self.receives:
                raise CanSealError(f"the node watches {name!r}, but receives no such stream")
            if not self.receives[name].can_be_watched:
                needs = "a seal_id, mode auth and a message that fits in one frame"
                raise CanSealError(f"{name!r} cannot be watched: that needs {needs}")

    @classmethod
    def load(cls, path: str | PathLike[str], name: str) -> Self:
        """Of the node with that name in a network file."""
        described = network.load(Path(path))
        number = described.node(name).number
        own = described.streams_of(name)
        if not own:
            raise CanSealError(f"{path} gives the node {quoted(name)} no stream")
        return cls(
            number,
            own[0].key_file,
            sends={each.name: each.spec for each in own if each.sender == name},
            receives={each.name: each.spec for each in own if each.sender != name},
            others=tuple(each.spec for each in described.streams if each not in own),
            ciphers=tuple(each.cipher for each in own),
            control_prefix=described.control_prefix,
            accept_weak_tag=described.accept_weak_tag,
            watches=tuple(each.name for each in own if name in each.watchers),
        )
