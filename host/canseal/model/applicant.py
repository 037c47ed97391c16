"""A node that is to be given its keys, whether it is a board or a PC."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from canseal.model.ciphers import Cipher


@dataclass(frozen=True)
class Share:
    """A node's part in one group. Only a network file gives more than the key file.

    `sends` has the stream's name for each identifier that the node seals under.
    """

    key_path: Path
    cipher: Cipher | None = None
    group_id: int = 0
    sends: Mapping[str, str] = field(default_factory=dict)
    members: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Applicant:
    """Its own group comes first. Only a node that `takes_orders` gets a node key.

    `names` has the name of each node of the network.
    """

    number: int
    shares: tuple[Share, ...]
    name: str = ""
    network_path: Path | None = None
    takes_orders: bool = False
    names: Mapping[int, str] = field(default_factory=dict)
