"""A node's groups as its state file holds them, checked against any manager's files at hand."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from canseal.bus.keys import key_for, log
from canseal.bus.membership import Group, Membership
from canseal.bus.state_file import FleetState, PlainState, StateFile
from canseal.engine.fleet import FleetNode
from canseal.engine.node import Node, Streams
from canseal.engine.stores import GroupName
from canseal.errors import CanSealError
from canseal.model import key_file, node_keys
from canseal.model.ciphers import Cipher, catalogue
from canseal.model.key_file import GenerationKey, KeyFile
from canseal.model.node_keys import NodeKeys, Sending

UPDATE = "call update_state() on the machine that has the key files"


def ciphers_of(member: Membership) -> list[Cipher]:
    """For each of its groups. A key file is needed only where the member names no cipher."""
    ciphers = []
    for group in member.groups:
        named = catalogue().get(group.ciphers[0]) if len(set(group.ciphers)) == 1 else None
        if named and _at_hand(group.key_file) is None:
            ciphers.append(named)
        else:
            ciphers.append(key_for(key_file.read(group.key_file), group.ciphers).cipher)
    return ciphers


def _at_hand(path: Path) -> KeyFile | None:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        return key_file.read(path)
    return None


class Keyring:
    """It raises if the state file does not fit the member, or is known to be out of date."""

    def __init__(self, member: Membership, ciphers: list[Cipher], file: StateFile) -> None:
        self._member, self._file = member, file
        self._groups = {
            self._name_in_state(group, cipher): group
            for group, cipher in zip(member.groups, ciphers, strict=True)
        }
        self._plain_generation = 0
        for doubt in self.check_keys():
            log.warning("%s", doubt)
        nodes = self._node_keys()
        self._check_node_key(nodes)
        self._check_senders(nodes)
        if isinstance(state := file.state, FleetState):
            for name in state.groups:
                if name not in self._groups:
                    cause = f"{file.path} holds the key of {name.key_file}, which no stream needs"
                    log.warning("%s: %s", cause, UPDATE)

    def new_node(self, listen_only: bool) -> Node:
        member, state = self._member, self._file.state
        watched = [member.receives[name] for name in member.watches]
        groups = {
            name: Streams(
                name.cipher,
                list(group.sends.values()),
                list(group.receives.values()),
                [spec for spec in group.receives.values() if spec in watched],
            )
            for name, group in self._groups.items()
        }
        if isinstance(state, PlainState):
            ((cipher, sends, receives, _),) = groups.values()
            prefix = member.control_prefix
            return Node(cipher, state.store, sends, receives, prefix, listen_only, watched)
        own = state.groups[0]  # the node key is for its cipher, whatever streams it has now
        groups = {own: Streams(own.cipher), **groups}
        by_file = {name.key_file: streams for name, streams in groups.items()}
        return FleetNode(by_file, state.store, member.control_prefix, listen_only)

    def generations(self) -> dict[str, int]:
        sealing = self._sealing()
        return {group.name: sealing[name].generation for name, group in self._groups.items()}

    def check_keys(self) -> list[str]:
        """Raises if a key file shows that the node's key is no longer the group's. Gives doubts."""
        doubts = []
        # The files are read first, so that a rotation cannot seem to have passed the node by.
        files = {}
        for name, group in self._groups.items():
            with suppress(CanSealError, OSError):  # ciphers_of() has refused a damaged one
                files[name] = key_file.read(group.key_file)
        for name, held in self._sealing().items():
            file = files.get(name)
            if file and (doubt := self._compare(held, file)):
                doubts.append(doubt)
        return doubts

    def _sealing(self) -> Mapping[GroupName, GenerationKey]:
        state = self._file.state
        if isinstance(state, PlainState):
            key = GenerationKey(self._plain_generation, state.key.secret)
            return dict.fromkeys(self._groups, key)
        return {name: holding.sealing for name, holding in state.contents().groups.items()}

    def _compare(self, held: GenerationKey, file: KeyFile) -> str | None:
        path, rotation = self._file.path, file.next
        known = next((each for each in file.keys() if each.key == held.key), None)  # noqa: SIM118
        generation = (known or held).generation
        if isinstance(self._file.state, PlainState):
            self._plain_generation = generation
        if known is None and generation > file.keys()[0].generation:
            return (
                f"{path} has generation {generation} of {file.path}, which that file lacks. If "
                f"it is an old copy, delete it; if it is a new key, {UPDATE}"
            )
        if generation < file.generation and (known or isinstance(self._file.state, FleetState)):
            raise CanSealError(
                f"the key in {file.path} was rotated without this node: {path} has generation "
                f"{generation}, and the group has {file.generation}. To rejoin, {UPDATE}"
            )
        if known is None:
            raise CanSealError(f"{path} is for another key than that in {file.path}: {UPDATE}")
        if rotation and rotation.use_begun and self._member.number not in rotation.holders:
            raise CanSealError(
                f"the key in {file.path} is being rotated without this node. To rejoin, let "
                f"`canseal rotate` finish, and then {UPDATE}"
            )
        return None

    def _name_in_state(self, group: Group, cipher: Cipher) -> GroupName:
        state, path, name = self._file.state, self._file.path, GroupName(group.name, cipher)
        if isinstance(state, PlainState):
            if len(self._member.groups) > 1:
                raise CanSealError(f"{path} holds one key, and the node needs several: {UPDATE}")
            key_file.read(group.key_file)  # nothing else tells whether this is the group's key
            return name
        held = state.contents().groups
        if name in held:
            return name
        if file := _at_hand(group.key_file):
            for former, holding in held.items():
                if former.cipher == cipher and holding.sealing.key == file.key:
                    cause = f"{path} knows {file.path} as {former.key_file}"
                    log.warning("%s, so `canseal rotate` would not find it: %s", cause, UPDATE)
                    return former
        raise CanSealError(f"{path} has no {cipher.name} key from {group.name}: {UPDATE}")

    def _node_keys(self) -> NodeKeys:
        if network_path := self._member.applicant.network_path:
            with suppress(PermissionError):
                return node_keys.read(node_keys.path_for(network_path))
        return NodeKeys(Path())

    def _check_node_key(self, nodes: NodeKeys) -> None:
        record, path = nodes.record(self._member.number), self._file.path
        if record.unfinished:
            log.warning(
                "the provisioning of node %d was cut off: make the same call again", record.number
            )
        elif record.revoked:
            raise CanSealError(
                f"node {record.number} is revoked in {nodes.path}. To rejoin, let `canseal rotate` "
                f"finish, and then {UPDATE}"
            )
        elif record.key and record.key.key != self._file.state.contents().node_key:
            raise CanSealError(
                f"node {record.number} was provisioned again after {path} was made, which could "
                f"repeat its nonces: use the newer state file. If {nodes.path} is only an old "
                "copy of the manager's, delete it"
            )

    def _check_senders(self, nodes: NodeKeys) -> None:
        state, number = self._file.state, self._member.number
        for name, group in self._groups.items():
            for identifier, stream in group.identifiers.items():
                sender = nodes.senders.get(Sending(identifier, group.key_file.resolve()), number)
                if sender != number:
                    raise CanSealError(
                        f"node {sender} was the last to be provisioned to send {stream!r}, so "
                        f"this one could repeat its nonces: {UPDATE}"
                    )
                if isinstance(state, FleetState) and (
                    f"{name.key_file} {identifier}" not in state.sends
                ):
                    log.warning(
                        "%s was not provisioned to send %r, and could repeat the nonces of a node "
                        "that sent it before: %s",
                        *(self._file.path, stream, UPDATE),
                    )
