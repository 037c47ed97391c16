"""Secured traffic from the independent model, as lines of `candump -l`."""

import functools
from dataclasses import dataclass

from support import ascon_model, frame_model, secoc_model
from support.algorithms import independent_macs as independent
from support.frame_model import KINDS, TEST_KEY, marked

EPOCH = 1 << 24
STREAM = ("--key", TEST_KEY.hex(), "--id", "0x123")  # the options for a default Sender
ASCON = "ascon-aead128"
CMAC = "aes-128-cmac"
_encrypt = functools.cache(ascon_model.encrypt)


@dataclass
class Sender:
    """One stream of Ascon-AEAD128 or of a plain MAC. Frames are text such as 123#0011."""

    can_id: int = 0x123
    extended: bool = False
    mode: str = "aead"
    length: int = 4
    channel: int | None = None
    tag_bytes: int = 3
    cipher: str = ASCON
    key: bytes = TEST_KEY

    @property
    def options(self):
        """For `seal`, and with --length for `decode`."""
        identifier = ("--id", hex(self.can_id), *["--extended"] * self.extended)
        return ("--key", self.key.hex(), *identifier, *self._settings())

    @property
    def frames(self):
        return 1 if self.length <= 7 - self.tag_bytes else 2

    def payload(self, counter):
        return bytes((counter + 17 * n) % 256 for n in range(self.length))

    def message(self, counter):
        payload, room = self.payload(counter), 7 - self.tag_bytes
        digits = f"{self.can_id:08X}" if self.extended else f"{self.can_id:03X}"
        bodies = enumerate(filter(None, (payload[:room], payload[room:])), counter)
        return [f"{digits}#{self._seal(n, body).hex().upper()}" for n, body in bodies]

    def messages(self, first, count):
        return [frame for n in range(count) for frame in self.message(first + n * self.frames)]

    def sync(self, counter, node=0, prefix=0xFE):
        challenge, kind = bytes([node, 0, 0, 1 if node else 0]), 0x82 if node else 0x80
        if self.cipher == ASCON:
            associated = challenge + bytes([marked(KINDS[self.mode], self.tag_bytes), self.length])
            tag = _encrypt(self.key, self._nonce(kind, 8, counter) + bytes(4), associated, b"")
        else:
            nonce = self._nonce(kind, marked(self.length, self.tag_bytes), counter)
            tag = independent.frame_tag(self.cipher, self.key, nonce, challenge)
        data = counter.to_bytes(6, "big") + challenge[1:] + tag[:7]
        address = (
            prefix << 21 | (self.can_id if self.channel is None else self.channel) << 10 | node
        )
        halves = ((1, data[:8]), (2, data[8:]))
        return [f"{address | part << 8:08X}#{half.hex().upper()}" for part, half in halves]

    def _settings(self):
        """A MAC's mode is left to the default."""
        mode = ("--mode", self.mode) if self.cipher == ASCON else ()
        return ("--cipher", self.cipher, "--tag-bytes", self.tag_bytes, *mode)

    def _nonce(self, kind, size, counter):
        return frame_model.nonce(self.can_id, self.extended, kind, size, counter)

    def _seal(self, counter, body):
        identifier, size = (self.can_id, self.extended), self.tag_bytes
        if self.cipher == ASCON:
            return frame_model.seal(self.key, *identifier, self.mode, counter, body, _encrypt, size)
        tag_of = functools.partial(independent.frame_tag, self.cipher, self.key)
        return frame_model.seal_with_mac(*identifier, counter, body, tag_of, size)


@dataclass
class SecOcSender(Sender):
    """One stream of SecOC, by default of profile 1. Its syncs are those of a CanSeal node."""

    cipher: str = CMAC
    data_id: int = 0x456
    freshness_bits: int = 64
    profile: str = "secoc-1"

    def _settings(self):
        bits = ("--freshness-bits", self.freshness_bits)
        return ("--profile", self.profile, "--data-id", self.data_id, *bits)

    def _seal(self, counter, body):
        sent = {"secoc-1": (8, 24), "secoc-3": (4, 28)}[self.profile]
        return secoc_model.seal(self.key, self.data_id, body, counter, (self.freshness_bits, *sent))


def candump(frames):
    return "".join(f"({1 + n / 20:017.6f}) can0 {frame}\n" for n, frame in enumerate(frames))


def write_key(path, cipher=ASCON, key=TEST_KEY):
    path.write_text(f'format = 1\ncipher = "{cipher}"\nkey = "{key.hex()}"\n')
    path.chmod(0o600)
    return path


def write_network(path, *streams, cipher=ASCON, board=""):
    """Of the nodes board (1), pc (2) and third (3). A stream is a dict of TOML values.

    `board` has further lines for that node.
    """
    write_key(path.with_name("bus.key"), cipher)
    text = f'format = 1\nbitrate = 500000\ncipher = "{cipher}"\nkey_file = "bus.key"\n'
    for number, name in enumerate(("board", "pc", "third"), 1):
        text += f'[[node]]\nname = "{name}"\nnumber = {number}\n'
        text += f"{board}\n" if board and name == "board" else ""
    for stream in streams:
        values = ("true" if value is True else repr(value) for value in stream.values())
        text += "[[stream]]\n" + "".join(map("{} = {}\n".format, stream, values))
    path.write_text(text)
    return path
