"""The layouts side by side: each algorithm's times in every layout that it ran in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from canseal.page.blocks import (
    TENTHS,
    WHOLE,
    Block,
    Caption,
    Cells,
    Column,
    Table,
    Topic,
    Value,
    dot_chart,
    values_by_cipher,
)
from canseal.page.plots import Dots
from canseal.page.wording import work_title
from canseal.study.logs.events import PRECOMPUTE
from canseal.study.logs.framing import LAYOUTS, STUDY_FRAMING
from canseal.study.report.study import Conditions, Setup, nearest, slugs

_WORK = {"": "Whole, µs", "prepared_": "Prepared, µs"}
_TIMINGS = {"encrypt": "Seal", "decrypt": "Open", "overall": "Overall"}
_NOTE = (
    "A row is one message, in however many frames. Seal and open are each the sum of that end's "
    "calls. With a detached seal the ends work at the same time, so overall may be below their sum."
)


def topic(setups: Sequence[Setup]) -> Topic:
    by_boards: dict[tuple[str, str], list[Setup]] = {}
    for setup in (each for each in setups if each.means):
        plain = replace(setup, framing=STUDY_FRAMING)
        by_boards.setdefault((setup.source, plain.boards_title), []).append(setup)
    compared = {key: group for key, group in by_boards.items() if _has_other_layout(group)}
    names = slugs([f"{group[0].board}-{group[0].source}" for group in compared.values()])
    return Topic(
        "layouts",
        "Layouts",
        "How the way in which a message lies in its frames changes its times. A report of "
        "several runs has all their layouts here.",
        [
            block
            for ((_, title), group), name in zip(compared.items(), names, strict=True)
            for block in _blocks(group, title, name)
        ],
        needs="--layout detached",
    )


def _has_other_layout(setups: Sequence[Setup]) -> bool:
    return any(setup.framing != STUDY_FRAMING for setup in setups)


def _blocks(setups: Sequence[Setup], title: str, slug: str) -> Iterator[Block]:
    rows = sorted((row for setup in setups for row in _rows(setup)), key=_place)
    times = [
        Column(f"{prefix}{timing}_us", name, TENTHS, over=work)
        for prefix, work in _WORK.items()
        for timing, name in _TIMINGS.items()
    ]
    columns = [
        Column("cipher", "Algorithm", merges=True),
        Column("framing", "Layout"),
        Column("payload_bytes", "Bytes", WHOLE),
        Column("conditions", "Conditions"),
        *([Column("run", "Run")] if setups[0].run else []),
        *(each for each in times if values_by_cipher(rows, each.key)),
    ]
    context = {"source": setups[0].source, "board": setups[0].board}
    caption = Caption(
        f"layouts-{slug}", f"{title}: layouts", [setups[0].source], "", context, _NOTE
    )
    yield Table(caption, columns, rows)

    labelled = [{**row, "cipher": row["label"]} for row in rows]
    series = {
        work_title(prepared=bool(prefix)): values
        for prefix in _WORK
        if (values := values_by_cipher(labelled, f"{prefix}overall_us"))
    }
    labels = list(dict.fromkeys(str(row["label"]) for row in rows))
    if len(labels) == len(rows):  # or a dot would stand for several rows
        dots = Dots("mean overall latency in µs", labels, series, "")
        yield from dot_chart(replace(caption, note="", secondary=len(rows) > 24), dots)


def _rows(setup: Setup) -> Iterator[Cells]:
    """For each algorithm and length, under its conditions that are nearest to the paper's."""
    tried: dict[tuple[str, int | None], list[Conditions]] = {}
    for conditions, ciphers in setup.means.items():
        for cipher in ciphers:
            tried.setdefault((cipher, conditions.payload_bytes), []).append(conditions)
    for (cipher, length), candidates in tried.items():
        main = nearest(candidates) or candidates[0]
        *words, size = main.words.values()
        row: dict[str, Value] = {
            "cipher": cipher,
            "framing": str(setup.framing),
            "payload_bytes": length,
            "conditions": ", ".join(words),
            "run": setup.run,
            "label": ", ".join(filter(None, (cipher, str(setup.framing), size))),
            "order": LAYOUTS.index(setup.framing.layout),
        }
        for prefix, precompute in zip(_WORK, PRECOMPUTE, strict=True):
            means = setup.means.get(replace(main, precompute=precompute), {}).get(cipher, {})
            row |= {f"{prefix}{timing}_us": means.get(timing) for timing in _TIMINGS}
        yield row


def _place(row: Cells) -> tuple[Value, ...]:
    return row["cipher"], row["payload_bytes"] or 0, row["order"], row["framing"]
