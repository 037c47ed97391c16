"""The messages of a DBC file, secured as a network file says."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from canseal.common.text import named, printable
from canseal.network import Network, Stream
from canseal.plan.frames import stream_length
from canseal.plan.traffic import Message, Protection, by_priority


def with_streams(messages: Sequence[Message], network: Network) -> list[Message]:
    """A stream is the message with its identifier, or else a further one with no period."""
    nodes = {node.name: replace(node, name=printable(node.name)) for node in network.nodes}
    plain, secured = list(messages), []
    for stream in network.streams:
        message = _message_of(stream, plain)
        if message is None:
            name, kind = printable(stream.name), (stream.can_id, stream.extended)
            message = Message(name, *kind, stream.length, None, (), (), marked_fd=stream.fd)
        else:
            plain.remove(message)
        group = network.group_of(stream.key_file)
        secured.append(
            replace(
                message,
                senders=(printable(stream.sender),),
                receivers=tuple(map(printable, stream.receivers)),
                watchers=tuple(map(printable, stream.watchers)),
                nodes=tuple(nodes[name] for name in stream.ends),
                protection=Protection(group.cipher, stream.mode, group),
                spec=stream.spec,
            )
        )
    return by_priority(replace(each, on_fd_bus=network.fd) for each in (*secured, *plain))


def differences(messages: Sequence[Message], network: Network) -> Iterator[str]:
    """Notes on where the two files disagree."""
    pairs = [(printable(each.name), each, _message_of(each, messages)) for each in network.streams]
    cases = {
        "Only in the network file": [name for name, _, message in pairs if message is None],
        "Of another length in the network file, which counts once they are secured": [
            name
            for name, stream, message in pairs
            if message and stream_length(message.length) != stream.length
        ],
    }
    return (f"{case}: {named(names)}." for case, names in cases.items() if names)


def _message_of(stream: Stream, messages: Sequence[Message]) -> Message | None:
    identifier = (stream.can_id, stream.extended)
    return next((each for each in messages if (each.can_id, each.extended) == identifier), None)
