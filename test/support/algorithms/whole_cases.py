"""Whole messages for programs/whole_job.h, and the frames that an algorithm's own one-shot
encryption or MAC makes of them."""

import random
import struct
from dataclasses import astuple, dataclass, field, replace
from enum import IntEnum

from canseal.model.ciphers import Use
from support import frame_model
from support.algorithms import host
from support.algorithms.jobs import MacMessage, Message, fields, number
from support.whole_model import padded

BODY_ID, COUNTER = 0x1ABCDE12, 0x0102030405A0
BODY, SEAL = 0, 1


class Layout(IntEnum):
    DETACHED_8 = 0
    DETACHED_64 = 1
    FD_DETACHED_UNPREPARED = 2
    FD_INLINE = 3


@dataclass(frozen=True)
class Pattern:
    first: int
    step: int

    def bytes(self, length):
        return bytes((self.first + index * self.step) % 256 for index in range(length))


@dataclass(frozen=True)
class WholeOutcome:
    """Of sealing, of opening a forgery, and of opening the true frames. Zeros show as no bytes."""

    frames: list
    succeeded: tuple
    payloads: tuple
    cycles: tuple = field(default=(), compare=False)


@dataclass(frozen=True)
class Whole:
    layout: Layout
    mode: str
    length: int
    tag_bytes: int
    prepared: bool
    forged_tag_byte: int
    key: Pattern
    payload: Pattern

    def encode(self):
        shape = (self.layout, frame_model.KINDS[self.mode], self.length, self.tag_bytes)
        secrets = (self.forged_tag_byte, *astuple(self.key), *astuple(self.payload))
        return struct.pack("10B", *shape, self.prepared, *secrets)

    def read(self, line, to_cycles=number):
        seal, sealed, reject, forged, leaked, accept, true, payload, *wire = fields(line)
        frames = list(zip(map(number, wire[::2]), wire[1::2], strict=True))
        succeeded = tuple(status == b"\0" for status in (sealed, forged, true))
        cycles = tuple(map(to_cycles, (seal, reject, accept)))
        return WholeOutcome(frames, succeeded, (leaked, payload), cycles)


def jobs(algorithm, lengths):
    """Each length in each layout that holds it and in each mode. The inline tags take turns."""
    facts, chance = host.facts(algorithm), random.Random(algorithm.name)
    made = []
    for length in lengths:
        tags = [n for n in (4, 8, 12, 16) if n <= facts.tag_bytes and length + n < 64]
        for mode in ["auth"] if facts.use is Use.AUTH_MODE_ONLY else ["aead", "auth"]:
            for layout in Layout:
                is_inline = layout is Layout.FD_INLINE
                if (layout is Layout.DETACHED_8 and length > 8) or (is_inline and not tags):
                    continue
                tag = tags[length % len(tags)] if is_inline else 7
                secrets = [Pattern(chance.randrange(1, 256), chance.randrange(256)) for _ in "kp"]
                choices = (chance.random() < 0.5, chance.randrange(tag))
                made.append(Whole(layout, mode, length, tag, *choices, *secrets))
    return made


def with_other_secrets(job):
    """The job, and two whose key, payload and forged byte are extremes."""
    zeros, ones = Pattern(0, 0), Pattern(255, 0)
    return [
        job,
        replace(job, key=zeros, payload=zeros, forged_tag_byte=0),
        replace(job, key=ones, payload=ones, forged_tag_byte=job.tag_bytes - 1),
    ]


def expected(algorithm, wholes):
    shots = host.run(algorithm, [_one_shot(algorithm, job) for job in wholes])
    return [_outcome(job, shot) for job, shot in zip(wholes, shots, strict=True)]


def _one_shot(algorithm, job):
    facts, is_mac = host.facts(algorithm), algorithm.family.is_mac
    kind = 0x40 + (3 if is_mac else frame_model.KINDS[job.mode])
    kind += job.tag_bytes if job.layout is Layout.FD_INLINE else 0
    nonce = frame_model.nonce(BODY_ID, True, kind, job.length, COUNTER)
    key, payload = job.key.bytes(facts.key_bytes), job.payload.bytes(job.length)
    if is_mac:
        return MacMessage(key, nonce + payload, facts.tag_bytes)
    inputs = (b"", payload) if job.mode == "aead" else (payload, b"")
    return Message(key, nonce.ljust(facts.nonce_bytes, b"\0"), *inputs, facts.tag_bytes)


def _outcome(job, shot):
    payload = job.payload.bytes(job.length)
    body = shot.sealed if job.mode == "aead" else payload
    trailer = shot.tag[: job.tag_bytes] + bytes([COUNTER % 256])
    if job.layout is Layout.FD_INLINE:
        frames = [(BODY, padded(body + trailer))]
    elif job.layout is Layout.FD_DETACHED_UNPREPARED:
        frames = [(BODY, padded(body)), (SEAL, trailer)]
    else:
        frames = [*((BODY, body[at : at + 8]) for at in range(0, len(body), 8)), (SEAL, trailer)]
    return WholeOutcome(frames, (True, False, True), (b"", payload if any(payload) else b""))
