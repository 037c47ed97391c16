"""Each node's C++ header. Names from outside appear only behind a prefix, or quoted in comments."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from canseal.model.ciphers import Cipher, Use, catalogue
from canseal.model.identifiers import id_text
from canseal.model.protocol import DEFAULT_TAG_BYTES
from canseal.model.secoc import SecOc
from canseal.model.spec import Layout
from canseal.network.model import FORMAT, Network, Node, Stream
from canseal.network.rooms import room_for
from canseal.network.send_queue import SendQueue

_MAX_STEM_CHARS = 48
_MODES = {"aead": "Aead", "noad": "NoAd", "auth": "Auth"}
_CONSENTS = {
    Use.STREAMS: "{}",
    Use.AUTH_MODE_ONLY: "AuthOnly<{}>",
    Use.BENCHMARK_ONLY: "AcceptWeakTag<{}>",
}
_HEADER = """\
// Node {name}, from `canseal headers` and a network file of format {format}. Do not edit.
#pragma once

#include <CanSeal.h>

namespace canseal {{
namespace network {{

using Cipher = {cipher};

{bitrates}
constexpr uint8_t kNodeNumber = {number};
constexpr uint8_t kQueueFrames = {queue};  // {queue_note}

{lengths}

template <class Can, uint8_t kFrames = kQueueFrames>
class NodeOn : public canseal::Node<Cipher, Can, kFrames> {{
 public:
  explicit NodeOn(Can& can, uint16_t storeOffset = 0)
      : canseal::Node<Cipher, Can, kFrames>(can, storeOffset),
{initialisers} {{
    this->setControlPrefix(0x{prefix:02X});
    this->expectNumber(kNodeNumber);
  }}

{members}
}};

using Node = NodeOn<{driver}>;

}}  // namespace network
}}  // namespace canseal
"""


def headers(network: Network) -> dict[str, str]:
    """The text by file name, for each node that has a stream."""
    files = _stems({node.name: str(node.number) for node in network.nodes})
    stems = _stems({each.name: id_text(each.can_id, each.extended) for each in network.streams})
    return {
        f"canseal_{files[node.name]}.h": _header(network, node, streams, stems)
        for node in network.nodes
        if (streams := network.streams_of(node.name))
    }


def cipher_type(cipher: Cipher) -> str:
    """As namespace canseal names it, with the consent that it needs to compile."""
    if cipher.is_mac and cipher.use is Use.AUTH_MODE_ONLY:
        return cipher.cpp_class
    return _CONSENTS[cipher.use].format(cipher.cpp_class)


def _node_cipher(name: str, streams: Sequence[Stream]) -> str:
    """LongTags costs flash and time, so only a node with such a stream has it."""
    if streams[0].profile:
        return "SecOcProfile1"
    compact = (each for each in streams if not each.spec.is_whole)
    long_tags = any(each.tag_bytes != DEFAULT_TAG_BYTES for each in compact)
    return f"LongTags<{name}>" if long_tags else name


def _layout_type(cipher: str, stream: Stream, node: Node, room: int) -> str:
    """What an Outbox or an Inbox takes."""
    if stream.spec.is_secoc_pdu:
        return f"{'FdSecOcPdu' if stream.fd else 'SecOcPdu'}<Cipher, {room}>"
    if not stream.spec.is_whole:
        return "Cipher"
    detached = "FdDetached" if stream.fd else "Detached"
    layout = "FdInline" if stream.spec.layout is Layout.INLINE else detached
    name = f"{layout}<{cipher}, {room}>"
    return f"Watched<{name}>" if node.name in stream.watchers else name


def _secoc_bits(secoc: SecOc) -> str:
    if secoc.accept_replays:
        return f"SecOcBits(AcceptReplays(), {secoc.mac_bits})"
    return f"SecOcBits({', '.join(map(str, secoc.bits))})"


def _spec(stream: Stream, length: str) -> str:
    kind = "extendedId" if stream.extended else "standardId"
    spec = stream.spec
    can_id = ", ".join(f"{kind}({id_text(each, stream.extended)})" for each in spec.identifiers)
    if secoc := spec.secoc:
        common = f"{can_id}, 0x{secoc.data_id:04X}, {length}"
        if spec.is_secoc_pdu:
            return f"SecOcPduSpec({common}, {_secoc_bits(secoc)})"
        return f"SecOcSpec({common}, {secoc.freshness_bits})"
    common = f"{can_id}, {length}, Mode::{_MODES[stream.mode]}"
    if spec.layout is Layout.DETACHED:
        return f"DetachedSpec({common})"
    if spec.layout is Layout.INLINE:
        return f"InlineSpec({common}, {stream.tag_bytes})"
    tag = "" if stream.tag_bytes == DEFAULT_TAG_BYTES else f", {stream.tag_bytes}"
    return f"StreamSpec({common}{tag})"


def _header(
    network: Network, node: Node, streams: Sequence[Stream], stems: Mapping[str, str]
) -> str:
    cipher = cipher_type(catalogue()[streams[0].cipher])
    lengths, initialisers, members = [], [], []
    for stream in streams:
        stem = stems[stream.name]
        sends = stream.sender == node.name
        box = "Outbox" if sends else "Inbox"
        member = f"{box.lower()}_{stem}"
        spec = _spec(stream, f"kLength_{stem}")
        channel = f", {stream.channel}" if stream.extended else ""
        lengths.append(f"constexpr uint8_t kLength_{stem} = {stream.length};")
        initialisers.append(f"        {member}(*this, {spec}{channel})")
        about = f"{_as_comment(stream.name)} from {_as_comment(stream.sender)}"
        same_way = (each.spec for each in streams if (each.sender == node.name) == sends)
        layout = _layout_type(cipher, stream, node, room_for(stream.spec, same_way))
        members.append(f"  {box}<{layout}> {member};  // {about}")
    queue = SendQueue.of([each.spec for each in streams if each.sender == node.name], network.fd)
    rates = {"kBitrate": network.bitrate, "kDataBitrate": network.data_bitrate}
    return _HEADER.format(
        name=_as_comment(node.name),
        format=FORMAT,
        cipher=_node_cipher(cipher, streams),
        bitrates="\n".join(
            f"constexpr uint32_t {name} = {rate};" for name, rate in rates.items() if rate
        ),
        driver="Mcp2518fd" if network.fd else "Mcp2515",
        number=node.number,
        queue=queue.frames,
        queue_note=f"a message from every outbox at once takes {queue.burst}",
        prefix=network.control_prefix,
        lengths="\n".join(lengths),
        initialisers=",\n".join(initialisers),
        members="\n".join(members),
    )


def _stems(marks: Mapping[str, str]) -> dict[str, str]:
    """Letters, digits and single underscores for each name; `marks` tell equal ones apart.

    All that clash get their mark, so a new stream breaks a sketch's build and never takes over
    another's name. Case does not count, since some file systems ignore it.
    """
    words = {name: re.findall("[A-Za-z0-9]+", name[:_MAX_STEM_CHARS]) for name in marks}
    stems = {name: "_".join(words[name] or [marks[name]]) for name in marks}
    while True:
        uses = Counter(stem.lower() for stem in stems.values())
        clashing = [name for name, stem in stems.items() if uses[stem.lower()] > 1]
        if not clashing:
            return stems
        stems |= {name: f"{stems[name]}_{marks[name]}" for name in clashing}


def _as_comment(name: str) -> str:
    """ASCII in quotes, with nothing that opens or ends a comment or continues its line."""
    return json.dumps(name).replace("/", "\\u002f")
