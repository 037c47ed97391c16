"""The study's six statistics of every timing of every combination."""

from collections.abc import Iterator, Sequence

from canseal.page.blocks import HUNDREDTHS, Cells, Column, Table, Topic
from canseal.page.wording import timing_titles, work_title
from canseal.study.logs.events import PRECOMPUTE
from canseal.study.report.study import Conditions, Setup, is_mac
from canseal.study.results.statistics import TIMINGS, Summary
from canseal.study.results.tables import STATISTIC_COLUMNS

_TITLES = ("Mean", "Minimum", "Maximum", "Range", "Std. deviation", "Variation (%)")
_COLUMNS = (
    Column("mode", "Mode", groups=True),
    Column("id_type", "Identifier", groups=True),
    Column("bitrate", "Bit rate", "{:,} bit/s", groups=True),
    Column("payload_bytes", "Payload", "{}-byte payload", groups=True),
    Column("cipher", "Cipher", merges=True),
    Column("verified", "Verified", merges=True),
    Column("timing", "Timing"),
    *(Column(*pair, HUNDREDTHS) for pair in zip(STATISTIC_COLUMNS, _TITLES, strict=True)),
)
_MOST_OPEN_COMBINATIONS = 4


def topic(setups: Sequence[Setup]) -> Topic:
    return Topic(
        "statistics",
        "Statistics",
        "Over verified frames only. Times are in µs.",
        [table for setup in setups for table in _tables(setup)],
    )


def _tables(setup: Setup) -> Iterator[Table]:
    ordered = sorted(setup.summaries, key=_place)
    for precompute in PRECOMPUTE:
        if summaries := [each for each in ordered if each.combination.precompute == precompute]:
            prepared = precompute == "on"
            long = len(summaries) > _MOST_OPEN_COMBINATIONS
            name = "statistics-prepared" if prepared else "statistics"
            subject = work_title(prepared=prepared)
            caption = setup.caption(name, subject, secondary=long, precompute=precompute)
            rows = [row for summary in summaries for row in _rows(summary, prepared=prepared)]
            several = len({Conditions.of(each) for each in summaries}) > 1
            yield Table(caption, _COLUMNS, rows, folds_groups=long and several)


def _place(summary: Summary) -> tuple[object, ...]:
    conditions = Conditions.of(summary)
    return *conditions.distance[:4], -conditions.bitrate, summary.combination.cipher


def _rows(summary: Summary, *, prepared: bool) -> Iterator[Cells]:
    cells = vars(summary.combination) | {"verified": f"{summary.verified} of {summary.frames}"}
    if cells["payload_bytes"] is None:
        cells["payload_bytes"] = ""
    titles = timing_titles(of_macs=is_mac(summary.combination.cipher))
    if not summary.verified:
        yield cells
    for timing in (*TIMINGS, "prepare") if prepared else TIMINGS:
        if statistics := summary.timings.get(timing):
            values = {key: getattr(statistics, name) for key, name in STATISTIC_COLUMNS.items()}
            yield cells | values | {"timing": titles[timing]}
