"""Other people's implementations: tag(key, message), by the MAC's name."""

import hashlib

from blake3 import blake3
from Crypto.Cipher import AES, ChaCha20
from Crypto.Hash import CMAC, KMAC256, Poly1305
from siphash24 import siphash24


def kmac256(key: bytes, message: bytes, customisation: bytes = b"") -> bytes:
    return KMAC256.new(key=key, data=message, mac_len=64, custom=customisation).digest()


TAGS = {
    "siphash-2-4": lambda key, message: siphash24(message, key=key).digest(),
    "aes-128-cmac": lambda key, message: CMAC.new(key, message, AES).digest(),
    "poly1305": lambda key, message: Poly1305.Poly1305_MAC(key[:16], key[16:], message).digest(),
    "kmac256": kmac256,
    "blake2s": lambda key, message: hashlib.blake2s(message, key=key).digest(),
    "blake3": lambda key, message: blake3(message, key=key).digest(),
}


def frame_key(name: str, key: bytes, nonce: bytes) -> bytes:
    """The key that tags a frame. Poly1305's is that of RFC 8439, section 2.6."""
    return ChaCha20.new(key=key, nonce=nonce).encrypt(bytes(32)) if name == "poly1305" else key
