"""For tests of a PC as a node: its state file, a kill at any write, and a manager's orders."""

import itertools
import json
import os
import secrets
import time
from typing import NamedTuple

import can

from support import ascon_model, store_model

STEPS = ("fsync", "link", "replace", "rename", "unlink")
QUERY, LOAD, USE, RETIRE = range(4)
SETTLED, LOADED, IN_USE = range(3)


def killed(action, step, calls=STEPS):
    """Whether a process that does this got as far as that call to the disk, where it dies."""
    if (child := os.fork()) == 0:
        count = itertools.count()

        def fatal(call):
            return lambda *args, **more: os._exit(9) if next(count) == step else call(*args, **more)

        try:
            for name in calls:
                setattr(os, name, fatal(getattr(os, name)))
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


def store_in(path):
    return bytes.fromhex(json.loads(path.read_text())["store"])


def stored_epoch(path):
    """Of a store in either format. Beside groups it has only the lower eight pairs."""
    store = store_in(path)
    pairs = store_model.PAIRS if json.loads(path.read_text())["format"] == 1 else 8
    records = [store[store_model.RING + 6 * place :][:6] for place in range(2 * pairs)]
    values = {int.from_bytes(record[:3], "big"): record for record in records}
    return max(value for value in values if store_model.epoch_record(value) in records)


class Receipt(NamedTuple):
    code: int
    generation: int


class Orders:
    """Orders under an Ascon node key, as docs/reference/rotation-protocol.md has them."""

    def __init__(self, bus, number, node_key, channel):
        self.bus, self.key = bus, node_key
        self.id, self.reply_id = (
            0xFE << 21 | each << 10 | 3 << 8 | number for each in (channel, channel ^ 0x7FF)
        )

    def give(self, step, group, generation, key=b""):
        start = self._exchange(b"\0" * 8)[2:5]
        random = secrets.token_bytes(6)
        head = bytes([step]) + group.to_bytes(2, "big") + generation.to_bytes(2, "big") + random
        pad = b"".join(self._tag(0x90 + block, head) for block in range(len(key) // 8))
        masked = bytes(left ^ right for left, right in zip(key, pad, strict=True))
        order = head + masked + self._tag(0x80, head, (start if step else bytes(3)) + masked)
        pieces = [order[at : at + 7] for at in range(0, len(order), 7)]
        for index, piece in enumerate(pieces):
            last = 0x80 + 0x10 * (7 - len(piece)) if index == len(pieces) - 1 else 0
            reply = self._exchange(bytes([index + last]) + piece.ljust(7, b"\0"))
        assert reply[3:] == self._tag(0xA0 + reply[0], start + reply[1:3] + random)[:5]
        return Receipt(reply[0], int.from_bytes(reply[1:3], "big"))

    def _tag(self, kind, rest, data=b""):
        return ascon_model.encrypt(self.key, bytes([kind]) + rest + bytes(4), data, b"")[:8]

    def _exchange(self, data):
        self.bus.send(can.Message(arbitration_id=self.id, data=data))
        deadline = time.monotonic() + 30
        while (reply := self.bus.recv(0.1)) is None or reply.arbitration_id != self.reply_id:
            assert time.monotonic() < deadline, "the node does not reply"
        return bytes(reply.data)
