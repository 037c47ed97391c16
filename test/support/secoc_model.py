"""SecOC's frame and Toyota's use of it, as strings of bits. It shares nothing with the library."""

from support.algorithms.independent_macs import TAGS

FD_LENGTHS = (*range(9), 12, 16, 20, 24, 32, 48, 64)


def _bits(number, count):
    return "".join(str(number >> place & 1) for place in reversed(range(count)))


def _bytes(bits):
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def _mac(key, covered, count):
    return _bits(int.from_bytes(TAGS["aes-128-cmac"](key, covered)), 128)[:count]


def seal(key, data_id, payload, freshness, bits):
    """`bits` are those of the whole value, of its sent part and of the MAC."""
    whole, sent, mac = bits
    covered = data_id.to_bytes(2) + payload + _bytes(_bits(freshness, whole))
    data = payload + _bytes(_bits(freshness, sent) + _mac(key, covered, mac))
    return data.ljust(min(size for size in FD_LENGTHS if size >= len(data)), b"\0")


def toyota_frame(key, can_id, payload, trip, reset, message):
    value = _bits(trip, 16) + _bits(reset, 20) + _bits(message, 8) + _bits(reset, 2)
    mac = _mac(key, can_id.to_bytes(2) + payload + _bytes(value), 28)
    return f"{can_id:03X}#{(payload + _bytes(value[-4:] + mac)).hex()}"


def toyota_sync(key, trip, reset):
    counts = _bits(trip, 16) + _bits(reset, 20)
    return f"00F#{_bytes(counts + _mac(key, _bytes(_bits(0xF, 16) + counts), 28)).hex()}"
