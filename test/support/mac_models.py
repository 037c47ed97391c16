"""tag(key, message) for every MAC: other people's code where PyPI has it, and else a short model
that shares nothing with the library. The models take at most 16 bytes, as a frame needs."""

import struct

from support import ascon_model
from support.macs import independent

_WORD = 0xFFFFFFFF
_ASCON_MAC_IV = 0x0010200080CC0005
_ASCON_PRFSHORT_IV = 0x00000000800C0007


def _rotated(word, bits):
    return (word << bits | word >> 32 - bits) & _WORD


def _doubled(value):
    return (value << 1 ^ 0x87 * (value >> 127)) % 2**128


def _chaskey12(key, message):
    whole_key = int.from_bytes(key, "little")
    subkey = _doubled(whole_key)
    if len(message) < 16:
        message, subkey = message + b"\x01", _doubled(subkey)
    state = whole_key ^ subkey ^ int.from_bytes(message, "little")
    a, b, c, d = struct.unpack("<4I", state.to_bytes(16, "little"))
    for _ in range(12):
        a, c = a + b & _WORD, c + d & _WORD
        b, d = _rotated(b, 5) ^ a, _rotated(d, 8) ^ c
        a, c = _rotated(a, 16) + d & _WORD, c + b & _WORD
        b, d = _rotated(b, 7) ^ c, _rotated(d, 13) ^ a
        c = _rotated(c, 16)
    return _xor(struct.pack("<4I", a, b, c, d), subkey.to_bytes(16, "little"))


def _ascon_mac(key, message):
    state = ascon_model.permute(_ASCON_MAC_IV.to_bytes(8, "little") + key + bytes(16), 12)
    return ascon_model.permute(_xor(state, (message + b"\x01").ljust(39, b"\0") + b"\x80"), 12)[:16]


def _ascon_prfshort(key, message):
    start = (_ASCON_PRFSHORT_IV | 8 * len(message) << 48).to_bytes(8, "little")
    return _xor(ascon_model.permute(start + key + message.ljust(16, b"\0"), 12)[24:], key)


def _xor(left, right):
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


MODELS = {"chaskey-12": _chaskey12, "ascon-mac": _ascon_mac, "ascon-prfshort": _ascon_prfshort}
TAGS = independent.TAGS | MODELS


def frame_tag(name, key, nonce, rest):
    return TAGS[name](independent.frame_key(name, key, nonce), nonce + rest)
