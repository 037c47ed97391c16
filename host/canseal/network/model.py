"""A secured bus, as the network file describes it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from canseal.common.text import named, quoted
from canseal.errors import CanSealError, SettingError
from canseal.model.secoc import Bits, SecOc
from canseal.model.spec import USUAL, Spec

FORMAT = 1
MAX_NAME_CHARS = 255
NOBODY = "Vector__XXX"  # what a DBC file has in place of a node


@dataclass(frozen=True)
class Node:
    name: str
    number: int


@dataclass(frozen=True)
class Stream:
    """`mode` and `cipher` are names. `channel` is `can_id` on a standard identifier.

    The fields from `profile` to `accept_replays` are SecOC's. None stands for the profile's length.
    `receivers` includes the `watchers`.
    """

    name: str
    can_id: int
    extended: bool
    channel: int
    length: int
    mode: str
    cipher: str
    key_file: Path
    sender: str
    receivers: tuple[str, ...]
    tag_bytes: int = USUAL
    profile: str | None = None
    data_id: int | None = None
    freshness_bits: int | None = None
    sent_freshness_bits: int | None = None
    mac_bits: int | None = None
    accept_replays: bool = False
    seal_id: int | None = None
    fd: bool = False
    watchers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.tag_bytes == USUAL:
            with suppress(SettingError):  # the rules report it, with its place
                object.__setattr__(self, "tag_bytes", self.spec.tag_bytes)

    @property
    def secoc(self) -> SecOc | None:
        if self.profile is None or self.data_id is None:
            return None
        bits = {name: getattr(self, name) for name in Bits._fields}
        return SecOc.of_profile(
            self.profile, self.data_id, accept_replays=self.accept_replays, **bits
        )

    @property
    def spec(self) -> Spec:
        settings = (self.length, self.mode, self.channel, self.tag_bytes, self.secoc)
        return Spec(self.can_id, self.extended, *settings, seal_id=self.seal_id, fd=self.fd)


@dataclass(frozen=True)
class Network:
    """`data_bitrate` is None on a bus that has no CAN FD frames."""

    bitrate: int
    control_prefix: int
    nodes: tuple[Node, ...]
    streams: tuple[Stream, ...]
    accept_weak_tag: bool = False
    data_bitrate: int | None = None

    @property
    def fd(self) -> bool:
        """If so, every node needs a CAN FD controller: a classic one destroys such frames."""
        return self.data_bitrate is not None

    def node(self, name: str) -> Node:
        for node in self.nodes:
            if node.name == name:
                return node
        known = named([quoted(node.name) for node in self.nodes], most=20)
        raise CanSealError(f"the network has no node {quoted(name)}; it has {known}")

    def streams_of(self, name: str) -> list[Stream]:
        """Those that the node sends or receives. They share one key file and one cipher."""
        return [each for each in self.streams if name == each.sender or name in each.receivers]
