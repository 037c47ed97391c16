"""A group is the streams of one key file. These are the numbers that a node's store has for it."""

import binascii
from collections.abc import Collection
from pathlib import PurePath

from canseal.model.ciphers import ONE_BLOCK_MAC, Cipher, Use, catalogue

MAX_GROUPS = 64
FORMAT_1_STORE_BYTES = 234

_ID_MASK = 0x7FFF
_STAND_IN = "ascon-aead128"
_BYTES_BEFORE_NODE_KEY = 147
_SLOT_BYTES_BESIDE_KEY = 7


def group_id(path: PurePath, cipher: Cipher) -> int:
    """Only the base name counts. A network's `Group.id` is the same for every spelling."""
    return (name_checksum(path.name) ^ name_checksum(cipher.name)) & _ID_MASK


def name_checksum(name: str) -> int:
    return binascii.crc_hqx(name.encode(errors="surrogateescape"), 0xFFFF)


def can_take_orders(cipher: Cipher) -> bool:
    return cipher.use is not Use.BENCHMARK_ONLY and cipher.name != ONE_BLOCK_MAC


def order_cipher(cipher: Cipher) -> Cipher:
    """What the node key serves on a node whose own group has `cipher`."""
    return cipher if can_take_orders(cipher) else catalogue()[_STAND_IN]


def store_bytes(key_lengths: Collection[int]) -> int:
    """The size of a store of format 2, from the length of each group's key.

    No catalogued key is shorter than the stand-in's, so the node key never widens the slots.
    """
    width = max(key_lengths)
    slots = len(key_lengths) * (_SLOT_BYTES_BESIDE_KEY + width)
    return max(FORMAT_1_STORE_BYTES, _BYTES_BEFORE_NODE_KEY + width + slots)
