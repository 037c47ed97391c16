"""The inputs for each MAC. A slow one gets fewer."""

import hashlib
import random
from dataclasses import replace

from support.ciphers import host
from support.ciphers.jobs import Frame, Option
from support.macs.families import Mac
from support.macs.jobs import MacMessage, StackWatch

NONCE_BYTES = 12
PAYLOAD_LENGTHS = range(5)
FRAME_TAG_LENGTHS = range(1, 9)
LONGEST_ON = {"uno": 275, "mega": 3073}  # kLongestMacInput
# Around the block sizes: 8, 16, 32, 64 and 136 bytes.
EDGES = (0, 16, 1, 17, 64, 65, 136, 135, 15, 8, 32, 33, 7, 31, 63, 137, 128, 256)


def _affordable(mac: Mac, most: int, least: int) -> int:
    return max(least, min(most, most * 10_000 // mac.frame_cycles))


def _allowed(mac: Mac, lengths) -> list[int]:
    longest = host.facts(mac).longest_message
    return list(dict.fromkeys(min(length, longest) for length in lengths))


def published(mac: Mac) -> dict[MacMessage, bytes]:
    """Each job, and its tag."""
    jobs = {}
    for record in mac.published:
        key, message, tag = (bytes.fromhex(record[name]) for name in ("key", "message", "tag"))
        custom = bytes.fromhex(record.get("custom", ""))
        jobs[MacMessage(key, message, len(tag), customisation=custom)] = tag
    return jobs


def counting(mac: Mac) -> list[MacMessage]:
    """The records of the public file."""
    key, lengths = bytes.fromhex(mac.counting["key"]), mac.counting["lengths"]
    lengths = range(lengths) if isinstance(lengths, int) else lengths
    first, modulus = mac.counting["first"], mac.counting["modulus"]
    pattern = bytes((first + i) % modulus for i in range(max(lengths)))
    return [MacMessage(key, pattern[:length], mac.counting["tag_bytes"]) for length in lengths]


def digest(outcomes) -> str:
    return hashlib.sha256(b"".join(outcome.tag for outcome in outcomes)).hexdigest()


def messages(mac: Mac, seed: str, lengths) -> list[MacMessage]:
    """Random ones, which take turns at the tag lengths, the longest first."""
    chance, facts = random.Random(seed), host.facts(mac)
    tags = [facts.tag_bytes, *chance.sample(range(1, facts.tag_bytes), facts.tag_bytes - 1)]
    return [
        MacMessage(
            chance.randbytes(facts.key_bytes),
            chance.randbytes(min(length, facts.longest_message)),
            tags[index % len(tags)],
            misaligned=index % 3 == 0,
        )
        for index, length in enumerate(lengths)
    ]


def steps(mac: Mac, seed: str, count: int = 40) -> list[MacMessage]:
    """Random ones. Any 8 in a row have every payload and tag length, and 40 every pair."""
    chance, key_bytes = random.Random(seed), host.facts(mac).key_bytes
    first = chance.randrange(40)
    return [
        MacMessage(
            chance.randbytes(key_bytes),
            chance.randbytes(PAYLOAD_LENGTHS[index % 5]),
            FRAME_TAG_LENGTHS[index % 8],
            chance.randbytes(NONCE_BYTES),
            misaligned=index % 3 == 0,
        )
        for index in range(first, first + count)
    ]


def over_long(mac: Mac) -> list[MacMessage]:
    """256 and 272 bytes look short to code that reads one byte of the length."""
    facts = host.facts(mac)
    lengths = [n for n in (facts.longest_message + 1, 256, 272) if facts.longest_message < n < 275]
    return [MacMessage(bytes(facts.key_bytes), bytes(n), facts.tag_bytes) for n in lengths]


def spread(mac: Mac, board: str) -> list[MacMessage]:
    """What a board can afford of everything above."""
    longest = LONGEST_ON[board]
    lengths = [longest, *EDGES[: _affordable(mac, len(EDGES), 8)]]
    if board == "mega" and mac.frame_cycles < 60_000:
        lengths += [1024, 1025]  # BLAKE3's chunk
    known = [job for job in published(mac) if len(job.message) <= longest]
    jobs = messages(mac, board, lengths) + steps(mac, board, _affordable(mac, 40, 8))
    return known + jobs + over_long(mac)


def interrupted(mac: Mac, board: str) -> list[MacMessage]:
    return [replace(job, options=Option.INTERRUPTED) for job in spread(mac, board)]


def portable(mac: Mac) -> list[MacMessage]:
    lengths = [1025 if mac.frame_cycles < 60_000 else 137, 16]
    jobs = messages(mac, "portable", lengths) + steps(mac, "portable", 2)
    return [replace(job, options=Option.PORTABLE) for job in jobs]


def secrets(mac: Mac) -> list:
    """Sources of bytes: all zeros, all ones, then random."""
    chance = random.Random("secrets")
    return [bytes, lambda size: b"\xff" * size, *[chance.randbytes] * _affordable(mac, 4, 1)]


def timed(mac: Mac) -> dict[str, list[MacMessage]]:
    """By shape. Only key and message differ within a shape."""
    facts = host.facts(mac)
    shapes = {"frame": (4, 3, bytes(range(NONCE_BYTES)))}
    shapes |= {f"{n} bytes": (n, facts.tag_bytes) for n in _allowed(mac, (16, 71))}
    return {
        name: [MacMessage(source(facts.key_bytes), source(n), *rest) for source in secrets(mac)]
        for name, (n, *rest) in shapes.items()
    }


def sealed_frames(mac: Mac) -> list[list[Frame]]:
    """Groups in which only key, payload and the forged tag byte differ.

    The first two are whole frames, of 4 bytes and not prepared.
    """
    key_bytes, counter = host.facts(mac).key_bytes, 0x0102030405A0
    streams = [(4, 0x1ABCDE12, True, False), (4, 0x123, False, False), (1, 0x7FF, False, True)]
    return [
        [
            Frame(source(key_bytes), source(length), "auth", *stream, counter, prepared, index % 3)
            for index, source in enumerate(secrets(mac))
        ]
        for length, *stream, prepared in streams
    ]


def stack_watches(mac: Mac, board: str) -> list[list[StackWatch]]:
    """Pairs that differ only in their keys."""
    chance, facts = random.Random("stack"), host.facts(mac)
    long = 2049 if board == "mega" and mac.frame_cycles < 60_000 else 150
    shapes = [(4, 3, 16, 3), (1, 8, min(long, facts.longest_message), facts.tag_bytes)]
    return [[StackWatch(chance.randbytes(facts.key_bytes), *s) for _ in range(2)] for s in shapes]
