"""What provisioning needs to know of one node of a network."""

from collections.abc import Iterator

from canseal.errors import CanSealError
from canseal.model.applicant import Applicant, Share
from canseal.model.node_keys import NodeKeys
from canseal.model.senders import unprovisioned_moves
from canseal.network.model import Group, Network


def applicant_of(network: Network, name: str) -> Applicant:
    node, groups = network.node(name), network.groups_of(name)
    if not groups:
        raise CanSealError(f"node {name} has no stream in {network.path}, and so no key")
    shares = tuple(
        Share(
            group.key_file,
            group.cipher,
            group.id,
            dict(_identifiers_sent(group, name)),
            frozenset(each.number for each in network.members_of(group.key_file)),
        )
        for group in groups
    )
    names = {each.number: each.name for each in network.nodes}
    return Applicant(node.number, shares, name, network.path, node.rotation, names)


def warnings_of_moves(network: Network, provisioned: NodeKeys) -> Iterator[str]:
    for name in dict.fromkeys(stream.sender for stream in network.streams):
        yield from unprovisioned_moves(applicant_of(network, name), provisioned)


def _identifiers_sent(group: Group, name: str) -> Iterator[tuple[str, str]]:
    for stream in group.streams:
        if stream.sender == name:
            yield str(stream.spec), stream.name
            if stream.data_id is not None:  # which SecOC's tag covers in the identifier's place
                yield f"data id {stream.data_id}", stream.name
