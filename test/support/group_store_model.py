"""Store format 2 and the seed of docs/reference/keys.md, written independently of the library."""

from dataclasses import dataclass

from support.store_model import RING, STORE_BYTES, crc16, epoch_record

ENTRY = 138


@dataclass(frozen=True)
class GroupStore:
    """`groups` has the generation and the key of each slot, by id and from the older one up."""

    node: int
    cipher_id: int
    node_key: bytes
    groups: dict
    epoch: int
    is_seed: bool = False


def number(data):
    return int.from_bytes(data, "big")


def with_crc(data):
    return data + crc16(data).to_bytes(2, "big")


def highest_epoch(store, end):
    records = (bytes(store[at : at + 6]) for at in range(RING, end, 6))
    return max(number(each[:3]) for each in records if each == epoch_record(number(each[:3])))


def slot_places(store):
    count, width = store[ENTRY], store[ENTRY + 2]
    return [3, *(ENTRY + 9 + width + n * (7 + width) for n in range(count))]


def size_of(store):
    return max(STORE_BYTES, slot_places(store)[-1] + 7 + store[ENTRY + 2])


def decode(store):
    """Keys come with their padding of 0xFF."""
    store = bytes(store)
    width, is_seed = store[ENTRY + 2], store[0] == 1
    assert store[:3] == (b"\1CS" if is_seed else b"\2CS")
    assert crc16(store[ENTRY : ENTRY + 9 + width]) == 0
    if is_seed:
        assert crc16(store[:RING]) == 0
        assert store[40:RING] == store[ENTRY + 5 : ENTRY + 7]
    groups = {}
    for at in slot_places(store)[is_seed:]:
        if store[at] != 0xFF and crc16(store[at : at + 6 + width]) == 0:
            held = (number(store[at + 2 : at + 4]), store[at + 4 : at + 4 + width])
            groups.setdefault(number(store[at : at + 2]), []).append(held)
    return GroupStore(
        store[ENTRY + 1],
        number(store[ENTRY + 3 : ENTRY + 5]),
        store[ENTRY + 7 : ENTRY + 7 + width],
        {each: sorted(held) for each, held in groups.items()},
        highest_epoch(store, STORE_BYTES if is_seed else ENTRY),
        is_seed,
    )


def start(store, times=1):
    """What the starts of a node do. A seed becomes format 2, as under a Fleet<>."""
    is_plain = store[0] == 1 and crc16(store[ENTRY : ENTRY + 9 + min(store[ENTRY + 2], 32)]) != 0
    epoch = highest_epoch(store, STORE_BYTES if store[0] == 1 else ENTRY)
    if store[0] == 1 and not is_plain:
        store[:RING] = b"\2CS".ljust(RING, b"\xff")
    spend(store, range(epoch + 1, epoch + times + 1), 16 if is_plain else 8)


def spend(store, epochs, pairs):
    for epoch in epochs[-pairs:]:
        at = RING + 12 * (epoch % pairs)
        store[at : at + 12] = epoch_record(epoch) * 2


def load(store, group_id, generation, key, waiting=True):
    """What a rotation's Load does, or its Load and Use."""
    width = store[ENTRY + 2]
    at = next(each for each in slot_places(store) if store[each] == 0xFF)
    head = group_id.to_bytes(2, "big") + generation.to_bytes(2, "big")
    store[at : at + 7 + width] = with_crc(head + key.ljust(width, b"\xff")) + (
        b"W" if waiting else b"\xff"
    )


def retire(store, group_id):
    width = store[ENTRY + 2]
    places = [each for each in slot_places(store) if number(store[each : each + 2]) == group_id]
    at = min(places, key=lambda each: number(store[each + 2 : each + 4]))
    store[at : at + 7 + width] = b"\xff" * (7 + width)
