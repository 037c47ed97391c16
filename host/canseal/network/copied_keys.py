"""Finds the groups that only seem to be apart, because one key file began as a copy of another."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from canseal.errors import CanSealError
from canseal.model import key_file
from canseal.model.key_file import KeyFile
from canseal.network.model import Group, Network


@dataclass(frozen=True)
class Copy:
    """The settled `key` of `group` is or was that of `other` too, and so of its `holders`."""

    group: Group
    other: Group
    holders: frozenset[int]
    key: bytes = field(repr=False)


def copies_in(network: Network) -> list[Copy]:
    """Among the key files that this computer can read."""
    files: dict[Group, KeyFile] = {}
    for group in network.groups:
        with suppress(CanSealError, OSError):
            files[group] = key_file.read(group.key_file)
    ever = {group: {each.key for each in file.keys()} for group, file in files.items()}  # noqa: SIM118
    return [
        Copy(group, other, files[other].holders.union(files[other].given), file.key)
        for group, file in files.items()
        for other in files
        if other != group and file.key in ever[other]
    ]


def warnings_of_copies(network: Network) -> Iterator[str]:
    for copy in copies_in(network):
        yield (
            f"the key in {copy.group.name} is also in {copy.other.name}, whose nodes can "
            "therefore forge its streams: replace it with `canseal rotate` or `keygen`"
        )
