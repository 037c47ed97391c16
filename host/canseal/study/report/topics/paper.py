"""CanSeal's whole-frame times beside those that the paper measured."""

import math
from collections.abc import Mapping, Sequence

from canseal.page.blocks import (
    CIPHER,
    TIMES,
    WHOLE,
    Cells,
    Column,
    Table,
    Topic,
    Value,
    geometric_means,
    ratio,
    values_by_cipher,
)
from canseal.page.wording import TIMING_TITLES, sentences
from canseal.study.report.reference import PaperEntry, paper_entry, paper_transmit_us
from canseal.study.report.study import STUDY_BITRATE, STUDY_PAYLOAD_BYTES, Setup

_CALLS = ("encrypt", "decrypt")
_ALL_TIMINGS = ("encrypt", "transmit", "decrypt", "overall")
_RATIOS = {
    "crypto": Column("ratio", "Calls", TIMES, over="Ratio"),
    "overall": Column("overall_ratio", "Overall", TIMES, over="Ratio"),
}
_BUS_NOTE = (
    "The paper's transmit time is its appendices' mean for this board, to the nearest 10 µs, and "
    "its overall time here is the sum of the three. It used the arduino-CAN driver and does not "
    "name its modules' crystal, so the overall ratio compares drivers and modules as well."
)


def topic(setups: Sequence[Setup]) -> Topic:
    return Topic(
        "paper",
        "The paper",
        "Whole frames beside the times that Copeland, Simpson and Walker published, for the same "
        "kind of board and frame. A ratio compares implementations, not ciphers.",
        list(filter(None, map(_table, setups))),
        needs="--cipher all --mode aead --id-type extended --precompute off",
    )


def _table(setup: Setup) -> Table | None:
    conditions = setup.main_conditions(
        mode="aead", id_type="extended", payload_bytes=STUDY_PAYLOAD_BYTES, precompute="off"
    )
    if not conditions or setup.receiver_board or not setup.is_comparable:
        return None
    means = setup.means[conditions]
    # The calls take as long at any bit rate, but the bus does not.
    transmit_us = paper_transmit_us(setup.board) if conditions.bitrate == STUDY_BITRATE else None
    ciphers = sorted(setup.ciphers, key=lambda c: (means.get(c, {}).get("crypto", math.inf), c))
    rows = [
        _row(cipher, means.get(cipher, {}), entry, transmit_us)
        for cipher in ciphers
        if (entry := paper_entry(cipher, setup.board))
    ]
    if not values_by_cipher(rows, "encrypt_us"):
        return None
    simulated = setup.source == "sim"
    sides = {"": f"This run{', simulated' * simulated}, µs", "paper_": "Paper, real boards, µs"}
    ratios = list(_RATIOS.values()) if transmit_us else [_RATIOS["crypto"]]
    columns = [
        CIPHER,
        *(
            Column(f"{side}{timing}_us", TIMING_TITLES[timing], WHOLE, over=title)
            for side, title in sides.items()
            for timing in (_ALL_TIMINGS if transmit_us else _CALLS)
        ),
        *ratios,
        Column("remark", "Remark"),
    ]
    flaws = {str(row["cipher"]).partition("-")[0]: row["flaw"] for row in rows if row["flaw"]}
    note = sentences(
        "A ratio is the paper's time divided by this run's; the calls are encrypt + decrypt.",
        "The paper's encrypt and decrypt times are its Table 6, measured on real boards and other "
        "code (rweather/lwc-finalists, from a raw key).",
        f"This run's frames use per-key and per-stream caches{' on simulated boards' * simulated}.",
        transmit_us and _BUS_NOTE,
        flaws and f"What is no baseline has no ratio: {'; '.join(map(str, flaws.values()))}.",
        "isap" in flaws and "The paper swaps the names of ISAP-A and ISAP-K; they are put right.",
    )
    total = geometric_means(rows, *(column.key for column in ratios))
    return Table(setup.caption("paper", "whole frame", conditions, note=note), columns, rows, total)


def _row(
    cipher: str, means: Mapping[str, float], entry: PaperEntry, transmit_us: int | None
) -> Cells:
    theirs = {"encrypt": entry.encrypt_us, "decrypt": entry.decrypt_us}
    theirs["crypto"] = sum(theirs.values())
    if transmit_us:
        theirs |= {"transmit": transmit_us, "overall": theirs["crypto"] + transmit_us}
    row: dict[str, Value] = {"cipher": cipher, "flaw": entry.flaw}
    for timing in _ALL_TIMINGS:
        row |= {f"{timing}_us": means.get(timing), f"paper_{timing}_us": theirs.get(timing)}
    for timing, column in _RATIOS.items():
        row[column.key] = None if entry.flaw else ratio(theirs.get(timing), means.get(timing))
    return row | {"remark": entry.flaw and "No baseline"}
