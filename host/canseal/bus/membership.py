"""One node's part in a network."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self

from canseal import network
from canseal.common.text import quoted
from canseal.errors import CanSealError
from canseal.model.applicant import Applicant, Share
from canseal.model.ciphers import Cipher, catalogue
from canseal.model.identifiers import DEFAULT_CONTROL_PREFIX, check_control_prefix, id_text
from canseal.model.key_use import check_across_groups, check_node_streams
from canseal.model.protocol import LAST_NODE
from canseal.model.spec import Spec
from canseal.network.applicant import applicant_of


@dataclass(frozen=True)
class Group:
    """A node's streams under one key file. `identifiers` is as a Share's `sends`."""

    key_file: Path
    ciphers: tuple[str, ...]
    sends: Mapping[str, Spec]
    receives: Mapping[str, Spec]
    identifiers: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.key_file.name

    @property
    def labelled_sends(self) -> list[str]:
        return [f"{self.name} {identifier}" for identifier in self.identifiers]


@dataclass(frozen=True)
class Origin:
    """What only a network file says of a node: `shares` has that of each stream, by its name."""

    applicant: Applicant
    shares: Mapping[str, Share]


@dataclass(frozen=True)
class Membership:
    """Streams are by name. `others` are the network's remaining ones, which are left alone.

    Without `ciphers`, the key file's is taken. `watches` names those of `receives` that the node
    only watches until it enforces them. Only load() gives a node further key files, by `origin`.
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
    origin: Origin | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not 1 <= self.number <= LAST_NODE:
            raise CanSealError(f"a node number is 1 to {LAST_NODE}, not {self.number}")
        check_control_prefix(self.control_prefix)

    @property
    def streams(self) -> tuple[Spec, ...]:
        return (*self.sends.values(), *self.receives.values())

    @property
    def applicant(self) -> Applicant:
        """With another number or key file than the network file's, it is no node of that."""
        own = Share(Path(self.key_file))
        if self.origin is None:
            return Applicant(self.number, (own,))
        loaded = self.origin.applicant
        if (loaded.number, loaded.shares[0].key_path) == (self.number, own.key_path):
            return loaded
        if len(loaded.shares) > 1:
            raise CanSealError(
                "a node with several key files takes them and its number from the network file"
            )
        return Applicant(self.number, (own,))

    @property
    def groups(self) -> list[Group]:
        """Its own comes first, and has every stream for which the network file names no other."""
        own, *further = self.applicant.shares
        shares = self.origin.shares if self.origin and further else {}

        def group(share: Share, ciphers: tuple[str, ...]) -> Group:
            sends, receives = (
                {name: spec for name, spec in streams.items() if shares.get(name, own) is share}
                for streams in (self.sends, self.receives)
            )
            identifiers = {each: name for each, name in share.sends.items() if name in sends}
            return Group(share.key_path, ciphers, sends, receives, identifiers)

        others = (group(each, (each.cipher.name,) if each.cipher else ()) for each in further)
        return [group(own, self.ciphers), *others]

    def check(self, cipher: Cipher) -> None:
        """Refuses what the node could not run, or could not without harm to another stream.

        `cipher` is that of `key_file`.
        """
        for place, group in enumerate(self.groups):
            specs = (*group.sends.values(), *group.receives.values())
            check_node_streams(catalogue()[group.ciphers[0]] if place else cipher, specs)
        check_across_groups(self.streams)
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
        applicant = applicant_of(described, name)
        groups = described.groups_of(name)
        shares = {
            stream.name: share
            for group, share in zip(groups, applicant.shares, strict=True)
            for stream in group.streams_of(name)
        }
        return cls(
            number,
            groups[0].key_file,
            sends={each.name: each.spec for each in own if each.sender == name},
            receives={each.name: each.spec for each in own if each.sender != name},
            others=tuple(each.spec for each in described.streams if each not in own),
            ciphers=tuple(each.cipher for each in groups[0].streams_of(name)),
            control_prefix=described.control_prefix,
            accept_weak_tag=described.accept_weak_tag,
            watches=tuple(each.name for each in own if name in each.watchers),
            origin=Origin(applicant, shares),
        )
