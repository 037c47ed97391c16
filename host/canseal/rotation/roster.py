"""Who is in which group and how to reach them, by the network file and the node keys file."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from canseal.common.text import named, quoted
from canseal.engine import orders
from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.model.key_file import KeyFile
from canseal.model.node_keys import NodeKeys
from canseal.network.copied_keys import copies_in
from canseal.network.model import Group, Network, Node
from canseal.rotation.contact import Contact

# A second run should be refused, and not wait for its turn to replace the same key again.
LOCK_SECONDS = 2


def read_key_file(group: Group) -> KeyFile:
    file = key_file.read(group.key_file)
    key_file.key_in(file, [group.cipher.name])
    return file


class Roster:
    """`revoked` has those nodes too that this run is about to revoke."""

    def __init__(self, network: Network, records: NodeKeys, without: Sequence[str] = ()) -> None:
        self.network = network
        self.records = records
        self._nodes = {node.number: node for node in network.nodes}
        self._words = without
        self._copies = copies_in(network)
        self.without = sorted({number for name in without for number in self._numbers_of(name)})
        self.revoked = records.revoked | {*self.without}

    @property
    def newly_revoked(self) -> frozenset[int]:
        """Not yet on file. A provisioning that was cut off leaves a revoked node a key."""
        records = map(self.records.record, self.without)
        return frozenset(each.number for each in records if each.candidates or not each.revoked)

    def name(self, number: int) -> str:
        node = self._nodes.get(number)
        return (node or self.records.record(number)).name or f"node {number}"

    def names(self, numbers: Iterable[int]) -> str:
        return named([self.name(each) for each in sorted(numbers)], most=8)

    def listed(self, group: Group) -> list[int]:
        """The numbers that the network file puts in the group."""
        return [node.number for node in self.network.members_of(group.key_file)]

    def members(self, group: Group) -> list[int]:
        return [number for number in self.listed(group) if number not in self.revoked]

    def outsiders(self, group: Group, file: KeyFile) -> list[int]:
        """Those that may hold one of the group's present keys, and are to get no further one."""
        path = group.key_file.resolve()
        recorded = {n for n, record in self.records.nodes.items() if path in record.groups}
        # A board that was given the key from another copy of the files is in neither of these.
        assumed = {*self.listed(group)} & self.newly_revoked
        copied = {
            number
            for copy in self._copies
            if copy.group == group and copy.key == file.key
            for number in copy.holders
        }
        return sorted((file.holders | recorded | assumed | copied) - {*self.members(group)})

    def revocation_covers(self, group: Group) -> bool:
        """Whether a revoked node may hold its key, as far as that shows without the key file."""
        path = group.key_file.resolve()
        is_recorded = any(path in self.records.record(each).groups for each in self.revoked)
        return is_recorded or not self.newly_revoked.isdisjoint(self.listed(group))

    def share_a_member(self, one: Group, other: Group) -> bool:
        return not {*self.members(one)}.isdisjoint(self.members(other))

    def groups_of(self, number: int) -> list[Group]:
        return self.network.groups_of(self._nodes[number].name)

    def takes_orders(self, number: int) -> bool:
        return self._nodes[number].rotation

    def why_unreachable(self, number: int) -> str | None:
        """It completes a sentence that begins with the name of this node of the network."""
        if not self.takes_orders(number):
            return "has `rotation = false`"
        if not self.records.record(number).candidates:
            return f"has no node key in {self.records.path.name}"
        if not self._channels_of(self._nodes[number]):
            return "has no stream with a control channel"
        return None

    def missing_node_keys(self, group: Group, file: KeyFile) -> str | None:
        """The cause and the way out, if members were provisioned but there is no node keys file."""
        path = self.records.path
        if path.exists() or not any(
            map(self.takes_orders, file.given.keys() & self.members(group))
        ):
            return None
        orphans = [
            each.name
            for each in path.parent.glob("*.nodes.key")
            if not each.with_name(each.name.removesuffix("nodes.key") + "toml").exists()
        ]
        old = orphans[0] if len(orphans) == 1 else "its node keys file"
        return (
            f"the node keys file {path} is missing: restore it from a backup or, if you renamed "
            f"the network file, rename {old} to {path.name}; only if it is lost or never existed, "
            "provision every node with `canseal provision --network`"
        )

    def contacts(self, numbers: Iterable[int]) -> dict[int, Contact]:
        """A node is tried first on the channel that disturbs the fewest others."""
        channels = {node.number: self._channels_of(node) for node in self.network.nodes}
        listeners = Counter(channel for each in channels.values() for channel in each)
        receivers = {name for stream in self.network.streams for name in stream.receivers}
        contacts = {}
        for number in numbers:
            keys = list(self.records.record(number).candidates)
            for key in keys:
                orders.prepare(key.cipher)
            quietest = sorted(channels[number], key=listeners.__getitem__)
            contacts[number] = Contact(number, keys, quietest, self.name(number) in receivers)
        return contacts

    def revoke(self, holdings: Iterable[tuple[Group, Collection[int]]]) -> None:
        """`holdings` has the outsiders of each group, which stay on record until it is rotated."""
        newly = self.newly_revoked
        if not newly:
            return
        records = self.records
        for group, outsiders in holdings:
            for record in map(records.record, newly.intersection(outsiders)):
                groups = tuple(dict.fromkeys([*record.groups, group.key_file.resolve()]))
                records = records.having(replace(record, groups=groups))
        names = {each: records.record(each).name or self.name(each) for each in newly}
        self.records = node_keys.revoke(records, names)

    def forget(self, key_path: Path, numbers: Iterable[int]) -> None:
        self.records = node_keys.forget_group(self.records, key_path, numbers)

    def command_for(self, group: Group) -> str:
        without = [word for each in self._words for word in ("--without", each)]
        return f"`canseal rotate {shlex.join(['--key-file', group.name, *without])}`"

    def _channels_of(self, node: Node) -> list[int]:
        specs = (stream.spec for stream in self.network.streams_of(node.name))
        channels = (spec.control_channel for spec in specs if spec.suits_node)
        return [each for each in dict.fromkeys(channels) if each is not None]

    def _numbers_of(self, word: str) -> set[int]:
        """A stolen node may have been deleted from the network file, or renumbered there."""
        records = self.records.nodes.values()
        listed = {each.number for each in self.network.nodes if each.name == word}
        recorded = {each.number for each in records if each.name == word}
        for number in sorted(recorded.intersection(self._nodes) - listed) if listed else ():
            if self.records.record(number).groups:
                raise CanSealError(
                    f"{quoted(word)} is node {min(listed)} in {self.network.path.name}, but was "
                    f"provisioned as node {number}: give --without the number that its board has"
                )
            recorded.remove(number)
        known = {number: self.name(number) for number in (*self._nodes, *self.records.nodes)}
        if numbers := listed | recorded or {each for each in known if str(each) == word}:
            return numbers
        names = named([quoted(each) for each in dict.fromkeys(known.values())], most=20)
        raise CanSealError(f"the network has no node {quoted(word)}; it has {names}")
