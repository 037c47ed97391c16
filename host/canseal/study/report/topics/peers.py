"""CanSeal's cycles beside the fastest public implementation's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from canseal.boards import BOARDS
from canseal.page.blocks import (
    CIPHER,
    TIMES,
    WHOLE,
    Block,
    Caption,
    Cells,
    Column,
    Table,
    Topic,
    dot_chart,
    geometric_means,
    ratio,
    values_by_cipher,
)
from canseal.page.plots import Dots
from canseal.study.report.reference import fastest_peer
from canseal.study.report.study import STUDY_PAYLOAD_BYTES, Setup

_RATIO = "Ratio: the peer's encryption divided by the slower of CanSeal's two calls."
_FRAME_NOTE = (
    f"{_RATIO} Not like for like: the peers (simavr, gcc 5.4) start from a raw key and compute a "
    "full tag, while CanSeal's frames use per-key and per-stream caches and a 3-byte tag."
)
_MEMORY_NOTE = (
    f"{_RATIO} Like for like: CanSeal and the peers (simavr, gcc 5.4) start from a raw key and "
    "compute a full tag."
)
_COLUMNS = (
    CIPHER,
    Column("encrypt_cycles", "Encrypt", WHOLE, over="CanSeal cycles"),
    Column("decrypt_cycles", "Decrypt", WHOLE, over="CanSeal cycles"),
    Column("peer_cycles", "Peer cycles", WHOLE),
    Column("ratio", "Ratio", TIMES),
    Column("peer", "Fastest peer"),
    Column("peer_commit", "Commit"),
)
# Bytes of associated data and of plaintext in a frame with a 4-byte payload.
_FRAME_SHAPES = {
    ("aead", "extended"): (6, 4),
    ("aead", "standard"): (4, 4),
    ("noad", "extended"): (0, 4),
    ("noad", "standard"): (0, 4),
    ("auth", "extended"): (10, 0),
    ("auth", "standard"): (8, 0),
}


def topic(setups: Sequence[Setup]) -> Topic:
    return Topic(
        "peers",
        "Fastest peers",
        "CPU cycles beside those of the fastest public implementation of the same cipher, its "
        "peer, on the same MCU and for the same lengths.",
        [block for setup in setups for block in _blocks(setup)],
        needs="--board uno --cipher all --precompute off",
    )


def frame_table(setup: Setup, mode: str = "aead", id_type: str = "extended") -> Table | None:
    conditions = setup.main_conditions(
        mode=mode, id_type=id_type, payload_bytes=STUDY_PAYLOAD_BYTES, precompute="off"
    )
    if not conditions or not setup.is_comparable:
        return None
    means = setup.means[conditions]
    times = {cipher: (each["encrypt"], each["decrypt"]) for cipher, each in means.items()}
    name = f"peers-frame-{mode}-{id_type}"
    caption = setup.caption(name, "whole frame", conditions, note=_FRAME_NOTE)
    return _table(setup, caption, times, _FRAME_SHAPES[mode, id_type])


def _memory_table(setup: Setup, size: int) -> Table | None:
    timings = (each for each in setup.memory if each.bytes == size)
    times = {each.cipher: (float(each.encrypt_us), float(each.decrypt_us)) for each in timings}
    subject = f"{size} bytes in memory"
    caption = setup.caption(f"peers-memory-{size}", subject, note=_MEMORY_NOTE, bytes=size)
    return _table(setup, caption, times, (0, size))


def _table(
    setup: Setup, caption: Caption, times: Mapping[str, tuple[float, float]], shape: tuple[int, int]
) -> Table | None:
    # An unlike receiver would have timed the decryption on another MCU.
    if setup.board not in BOARDS or not setup.f_cpu or setup.receiver_board:
        return None
    rows: list[Cells] = []
    for cipher, pair in sorted(times.items(), key=lambda item: max(item[1])):
        if peer := fastest_peer(cipher, BOARDS[setup.board].mcu, *shape):
            encrypt, decrypt = (round(time * setup.f_cpu / 1e6) for time in pair)
            gain = ratio(peer.encrypt_cycles, max(encrypt, decrypt))
            cells = (cipher, encrypt, decrypt, peer.encrypt_cycles, gain, peer.name, peer.commit)
            rows.append({column.key: cell for column, cell in zip(_COLUMNS, cells, strict=True)})
    total = geometric_means(rows, "ratio")
    return Table(caption, _COLUMNS, rows, total) if total["ratio"] else None


def _blocks(setup: Setup) -> Iterator[Block]:
    frames = [table for shape in _FRAME_SHAPES if (table := frame_table(setup, *shape))]
    charted = {"Whole frame (cached, 3-byte tag)": frames[0]} if frames else {}
    for size in sorted({each.bytes for each in setup.memory}):
        if table := _memory_table(setup, size):
            charted[f"{size} bytes in memory"] = table
    ciphers = list(dict.fromkeys(str(row["cipher"]) for t in charted.values() for row in t.rows))
    series = {name: values_by_cipher(table.rows, "ratio") for name, table in charted.items()}
    shape = f"frames: {frames[0].caption.conditions}" if frames else ""
    caption = replace(setup.caption("peers", "ratios"), conditions=shape)
    quantity = "speed against the fastest peer"
    yield from dot_chart(caption, Dots(quantity, ciphers, series, "\u00d7", baseline=1))
    for index, table in enumerate([*charted.values(), *frames[1:]]):
        yield replace(table, caption=replace(table.caption, secondary=True)) if index else table
