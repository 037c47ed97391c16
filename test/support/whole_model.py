"""Detached seals and CAN FD frames as docs/reference/protocol.md has them, written independently
of the library and of the tool's model."""

import functools
from dataclasses import dataclass

from support import ascon_model
from support.algorithms import independent_macs as independent
from support.traffic import ASCON, Sender

FD_LENGTHS = (*range(9), 12, 16, 20, 24, 32, 48, 64)
_encrypt = functools.cache(ascon_model.encrypt)


def padded(data):
    return data.ljust(min(length for length in FD_LENGTHS if length >= len(data)), b"\0")


@dataclass
class WholeSender(Sender):
    """One stream of Ascon-AEAD128 or of a plain MAC. Without a `seal_id` the tag is inline, and
    only then does `tag_bytes` count. Frames are text such as 123#0011 and 123##10011."""

    length: int = 8
    tag_bytes: int = 8
    seal_id: int | None = 0x124
    fd: bool = False

    @property
    def kind(self):
        mode = {"aead": 0, "auth": 2}[self.mode] if self.cipher == ASCON else 3
        return 0x40 + mode + (self.tag_bytes if self.seal_id is None else 0)

    @property
    def frames(self):
        """The counters that a message spends, which Sender.messages() steps by."""
        return 1

    def wire(self, counter, payload):
        """The identifier and the data of each frame."""
        nonce = self._nonce(self.kind, len(payload), counter)
        if self.kind % 4 == 0:
            sealed = _encrypt(self.key, nonce + bytes(4), b"", payload)
            body, tag = sealed[: len(payload)], sealed[len(payload) :]
        else:
            body, tag = payload, self._tag(nonce, payload)
        low = bytes([counter % 256])
        if self.seal_id is None:
            return [(self.can_id, padded(body + tag[: self.tag_bytes] + low))]
        parts = [padded(body)] if self.fd else [body[at : at + 8] for at in range(0, len(body), 8)]
        return [*((self.can_id, part) for part in parts), (self.seal_id, tag[:7] + low)]

    def message(self, counter, payload=None):
        frames = self.wire(counter, self.payload(counter) if payload is None else payload)
        digits, mark = 8 if self.extended else 3, "##1" if self.fd else "#"
        return [f"{can_id:0{digits}X}{mark}{data.hex().upper()}" for can_id, data in frames]

    def sync(self, counter, node=0, prefix=0xFE, epoch=1):
        """With a `node`, the answer to its request from that `epoch`."""
        challenge = bytes([node]) + (epoch if node else 0).to_bytes(3, "big")
        tag = self._control_tag(0x82 if node else 0x80, counter, challenge)
        data = counter.to_bytes(6, "big") + challenge[1:] + tag[:7]
        return [self._control(prefix, 1, node, data[:8]), self._control(prefix, 2, node, data[8:])]

    def request(self, node, epoch=1, prefix=0xFE):
        challenge = bytes([node]) + epoch.to_bytes(3, "big")
        tag = self._control_tag(0x81, int.from_bytes(challenge, "big"), challenge)
        return self._control(prefix, 0, node, challenge[1:] + tag[:5])

    def _control(self, prefix, part, node, data):
        channel = self.can_id if self.channel is None else self.channel
        return f"{prefix << 21 | channel << 10 | part << 8 | node:08X}#{data.hex().upper()}"

    def _control_tag(self, kind, counter, challenge):
        return self._tag(self._nonce(kind, 8, counter), challenge + bytes([self.kind, self.length]))

    def _tag(self, nonce, associated):
        if self.cipher == ASCON:
            return _encrypt(self.key, nonce + bytes(4), associated, b"")
        return independent.frame_tag(self.cipher, self.key, nonce, associated)

    def _settings(self):
        mode = ("--mode", self.mode) if self.cipher == ASCON else ()
        is_inline = self.seal_id is None
        tag = ("--tag-bytes", self.tag_bytes) if is_inline else ("--seal-id", hex(self.seal_id))
        return ("--cipher", self.cipher, *mode, *tag, *["--fd"] * self.fd)
