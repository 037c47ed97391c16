"""Stacked latency for each board, and the boards side by side."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from canseal.common.text import counted
from canseal.page.blocks import (
    MOST_UNFOLDED_ROWS,
    TENTHS,
    Block,
    Caption,
    Chart,
    Column,
    Table,
    Topic,
    dot_chart,
    rows_by_cipher,
    values_by_cipher,
)
from canseal.page.plots import Bar, Dots, Stacks
from canseal.page.wording import SOURCE_TITLES, timing_titles, work_title
from canseal.study.logs.events import PRECOMPUTE
from canseal.study.report.sections import Section, arrange
from canseal.study.report.study import Setup, nearest, slugs

# A bar this many times the median would squeeze the others, so it gets a wider scale.
_OUTLIER = 2.5
_MOST_ON_ANY_SCALE = 8


def topic(setups: Sequence[Setup]) -> Topic:
    sections = arrange(setups)
    names = slugs([f"{section.board}-{section.source}-{section.layout}" for section in sections])
    blocks: list[Block] = [
        block for precompute in PRECOMPUTE for block in _side_by_side(setups, precompute)
    ]
    for section, name in zip(sections, names, strict=True):
        blocks += _stacks(section, name, leads=section is sections[0])
    return Topic(
        "latency",
        "Latency",
        "From the start of the sender's seal call until the receiver signals success.",
        blocks,
    )


def _stacks(section: Section, slug: str, *, leads: bool) -> Iterator[Chart]:
    means = (row.summary.means for panel in section.panels for row in panel.rows)
    scales = _scales([each["overall"] for each in means if each])
    for panel in section.panels:
        omitted = f"The statistics have {counted(panel.omitted, 'more combination')}."
        follows = not leads and panel is not section.panels[0]
        caption = Caption(
            name=f"latency{'-prepared' if panel.prepared else ''}-{slug}",
            title=f"{section.title}: {work_title(prepared=panel.prepared)}",
            sources=[section.source],
            conditions=panel.conditions,
            note=omitted if panel.omitted else "",
            secondary=follows and len(panel.rows) > MOST_UNFOLDED_ROWS,
        )
        bars = [Bar(row.label, row.summary.means) for row in panel.rows]
        titles = timing_titles(of_macs=panel.of_macs)
        yield Chart(
            caption,
            Stacks("mean latency in µs", bars, scales, panel.prepared, titles, panel.overlaps),
        )


def _scales(times: Sequence[float]) -> list[float]:
    if len(times) <= _MOST_ON_ANY_SCALE:
        return [max([1.0, *times])]
    end = max(1.0, *(time for time in times if time <= _OUTLIER * statistics.median(times)))
    slower = [time for time in times if time > end]
    return [end, *_scales(slower)] if slower else [end]


def _side_by_side(setups: Sequence[Setup], precompute: str) -> Iterator[Block]:
    """Each column's title names its layout, where that is not the study's."""
    uses = Counter(
        each for setup in setups for each in setup.means if each.precompute == precompute
    )
    most = max(uses.values(), default=0)
    conditions = nearest(each for each, count in uses.items() if count == most)
    if conditions is None or most < 2:
        return
    compared = [setup for setup in setups if conditions in setup.means]
    columns = [
        Column(f"{each.slug}_overall_us", each.title, TENTHS, over=SOURCE_TITLES[each.source])
        for each in compared
    ]
    times = [each.times(conditions, "overall") for each in compared]
    rows = rows_by_cipher({column.key: each for column, each in zip(columns, times, strict=True)})
    caption = Caption(
        name=f"comparison{'-prepared' if conditions.prepared else ''}",
        title=f"Side by side: {conditions.work}, overall in µs",
        sources=list(dict.fromkeys(each.source for each in compared)),
        conditions=", ".join(filter(None, conditions.words.values())),
        context=vars(conditions),
        secondary=conditions.prepared,
    )
    series = {column.full_title: values_by_cipher(rows, column.key) for column in columns}
    ciphers = [str(row["cipher"]) for row in rows]
    yield from dot_chart(caption, Dots("mean overall latency in µs", ciphers, series, ""))
    yield Table(replace(caption, secondary=True), [compared[0].name_column, *columns], rows)
