"""The algorithms in order of speed; ciphers also in the tiers of the paper's section 6.1."""

from collections.abc import Iterator, Mapping, Sequence

from canseal.model.ciphers import catalogue
from canseal.model.protocol import BODY_BYTES
from canseal.page.blocks import (
    TENTHS,
    TIMES,
    WHOLE,
    Cells,
    Column,
    Table,
    Topic,
    Value,
    ratio,
)
from canseal.page.wording import sentences, timing_name
from canseal.study.logs.events import PRECOMPUTE
from canseal.study.logs.framing import STUDY_FRAMING
from canseal.study.report.study import NO_CIPHER, Conditions, Setup

# Of each family, the first that was measured is the yardstick.
_ASCON = ("ascon-128", "ascon-aead128", "ascon-80pq", "ascon-128a")
_AES_GCM = ("aes-128-gcm", "aes-192-gcm", "aes-256-gcm")
_CHACHA = "chacha20-poly1305"
# How the paper's "rivals" and "around" are read; it puts its own figures where its text does.
_AROUND = 1.1
_TIMED_TIERS = {"Moderately advantageous": 2000, "Marginally advantageous": 3000}
_MEANINGS = {
    "Very advantageous": "faster than Ascon, or within 10% of it",
    **{
        name: f"faster than AES-GCM, and at most {limit * _AROUND / 1000:.1f} ms an operation"
        for name, limit in _TIMED_TIERS.items()
    },
    "Barely advantageous": "faster than AES-GCM, but no more",
    "Reference": "a conventional cipher, by which the others are judged",
    "Disadvantageous": "slower than AES-GCM",
    "Very disadvantageous": "slower than both AES-GCM and ChaCha20-Poly1305",
}


def topic(setups: Sequence[Setup]) -> Topic:
    return Topic(
        "ranking",
        "Ranking",
        "The ciphers by the mean of their encrypt and decrypt times, the fastest first.",
        [table for setup in setups for table in _tables(setup)],
        needs="--cipher all",
    )


def tiers(operation_us: Mapping[str, float]) -> dict[str, str]:
    """Each cipher's tier; empty without both an Ascon and an AES-GCM to judge by."""
    ascon, aes = (_yardstick(family, operation_us) for family in (_ASCON, _AES_GCM))
    if not ascon or not aes:
        return {}

    def tier(cipher: str, time: float) -> str:
        if cipher in (*_AES_GCM, _CHACHA):
            return "Reference"
        if time <= operation_us[ascon] * _AROUND:
            return "Very advantageous"
        if time > operation_us[aes]:
            slowest = time > operation_us.get(_CHACHA, time)
            return "Very disadvantageous" if slowest else "Disadvantageous"
        reached = (name for name, limit in _TIMED_TIERS.items() if time <= limit * _AROUND)
        return next(reached, "Barely advantageous")

    return {cipher: tier(cipher, time) for cipher, time in operation_us.items()}


def _yardstick(family: Sequence[str], times: Mapping[str, float]) -> str | None:
    return next((cipher for cipher in family if cipher in times), None)


def _tables(setup: Setup) -> Iterator[Table]:
    for precompute in PRECOMPUTE:
        if conditions := setup.main_conditions(precompute=precompute):
            yield _table(setup, conditions)


def _table(setup: Setup, conditions: Conditions) -> Table:
    means = setup.means[conditions]
    times = {cipher: each["crypto"] / 2 for cipher, each in means.items() if cipher != NO_CIPHER}
    is_the_papers = setup.framing == STUDY_FRAMING and (conditions.payload_bytes or 0) <= BODY_BYTES
    tier = tiers(times) if is_the_papers and not conditions.prepared else {}
    yardsticks = [name for family in (_ASCON, _AES_GCM) if (name := _yardstick(family, times))]
    calls = [*(["prepare"] if conditions.prepared else []), "encrypt", "decrypt"]
    names = {each: timing_name(each, of_macs=setup.of_macs) for each in (*calls, "overall")}
    # An unlike receiver may have timed its call by another clock.
    in_cycles = [names[each] for each in calls if setup.of_macs and not setup.receiver_board]
    columns = [
        *([Column("tier", "Tier", groups=True)] if tier else []),
        Column("rank", "Rank"),
        setup.name_column,
        *(Column(f"{name}_cycles", name.title(), WHOLE, over="Cycles") for name in in_cycles),
        *(Column(f"{name}_us", name.title(), TENTHS, over="Mean µs") for name in names.values()),
        *(Column(f"speed_vs_{name}", name, TIMES, over="Speed against") for name in yardsticks),
        *([Column("remark", "Remark")] if setup.of_macs else []),
    ]
    caveats = {name: each.caveat for name, each in catalogue().items()}
    rows: list[Cells] = []
    for rank, cipher in enumerate(sorted(times, key=lambda cipher: times[cipher]), 1):
        row: dict[str, Value] = {"tier": tier.get(cipher), "rank": rank, "cipher": cipher}
        for timing, name in names.items():
            time = row[f"{name}_us"] = means[cipher].get(timing)
            row[f"{name}_cycles"] = time and round(time * (setup.f_cpu or 0) / 1e6)
        row |= {f"speed_vs_{name}": ratio(times[name], times[cipher]) for name in yardsticks}
        rows.append(row | {"remark": caveats.get(cipher)})
    unranked = ", ".join(sorted(setup.ciphers - set(times)))
    note = sentences(
        tier and "The tiers are the paper's.",
        *(f"{name}: {meaning}." for name, meaning in _MEANINGS.items() if name in tier.values()),
        "poly1305" in times and "Poly1305's frames include the ChaCha20 block that makes its key.",
        unranked and f"Skipped, not run or not verified here: {unranked}.",
    )
    name = "frames" if setup.of_macs else "ranking"
    caption = setup.caption(
        name, conditions.work, conditions, note=note, secondary=conditions.prepared
    )
    return Table(caption, columns, rows)
