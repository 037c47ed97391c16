"""Seals the manager's orders and checks their receipts, with the library's own code."""

import ctypes
import secrets
from ctypes import c_bool, c_char_p, c_uint8, c_uint16
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from canseal.engine import library
from canseal.model.ciphers import Cipher
from canseal.model.node_keys import NodeKey
from canseal.model.protocol import FRAME_BYTES

EPOCH_BYTES = 3

_RANDOM_BYTES = 6
_MOST_PIECES = 8
_KEY_EPOCH_RANDOM = (c_char_p, c_char_p, c_char_p)
_SIGNATURES: library.Signatures = {
    "orderSeal": (
        *(c_uint8, *_KEY_EPOCH_RANDOM),
        *(c_uint8, c_uint16, c_uint16, c_char_p, c_uint8, c_char_p),
    ),
    "receiptVerifies": (c_bool, *_KEY_EPOCH_RANDOM, c_char_p),
}


class Step(IntEnum):
    """canseal::order::Step."""

    QUERY = 0
    LOAD = 1
    USE = 2
    RETIRE = 3


@dataclass(frozen=True)
class Order:
    """All but a Query are valid only in the node's start `epoch`. Only a Load has a `key`."""

    step: Step
    group: int
    generation: int = 0
    epoch: bytes = bytes(EPOCH_BYTES)
    key: bytes = field(default=b"", repr=False)


class SealedOrder:
    """`pieces` are its frames' data. Each one draws its own random bytes, so no nonce repeats."""

    def __init__(self, node_key: NodeKey, order: Order) -> None:
        self._node_key = node_key
        self._random = secrets.token_bytes(_RANDOM_BYTES)
        data = ctypes.create_string_buffer(_MOST_PIECES * FRAME_BYTES)
        count = prepare(node_key.cipher).orderSeal(
            *(node_key.key, order.epoch, self._random),
            *(order.step, order.group, order.generation, order.key, len(order.key), data),
        )
        self.pieces = [data.raw[at * FRAME_BYTES :][:FRAME_BYTES] for at in range(count)]

    def is_answered_by(self, receipt: bytes, epoch: bytes) -> bool:
        verifies = prepare(self._node_key.cipher).receiptVerifies
        return bool(verifies(self._node_key.key, epoch, self._random, receipt))


@cache
def prepare(cipher: Cipher) -> ctypes.CDLL:
    """Takes seconds the first time, so call it before a node waits."""
    return library.load("orders", cipher, library.Build.COMPACT, _SIGNATURES)
