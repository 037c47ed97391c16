"""Writes the CSV files, whose columns docs/study/results.md describes."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal

from canseal.common.spreadsheets import guarded
from canseal.study.logs.framing import FRAMING_FIELDS
from canseal.study.results.model import (
    FORMAT_VERSION,
    Combination,
    Frame,
    Incomplete,
    Measurement,
    Results,
)
from canseal.study.results.statistics import TIMINGS, Summary, summarise

_FRAME_COLUMNS = (
    *("source", "board", "f_cpu", "cipher", "mode", "id_type", "bitrate", "precompute"),
    *("run", "can_id", "counter", "data", "ok"),
    *("prepare_us", "encrypt_us", "transmit_us", "decrypt_us", "overall_us"),
    *("batch", "status", "receiver_board", "payload_bytes"),
)
# After format_version, so that every other column keeps its place.
_LATER_COLUMNS = ("driver", "implementation", *FRAMING_FIELDS)
STATISTIC_COLUMNS = {
    "mean_us": "mean",
    "min_us": "minimum",
    "max_us": "maximum",
    "range_us": "range",
    "stdev_us": "stdev",
    "cv_percent": "cv_percent",
}
_SUMMARY_COLUMNS = (
    *(column.name for column in fields(Combination) if column.name not in _LATER_COLUMNS),
    *("frames", "verified"),
    *(f"{timing}_{column}" for timing in TIMINGS for column in STATISTIC_COLUMNS),
    *("prepare_mean_us", "skipped_reason"),
)


def frames_table(results: Results) -> str:
    return csv_table(_FRAME_COLUMNS, map(_frame_row, results.frames), _LATER_COLUMNS)


def summary_table(results: Results) -> str:
    skipped = (
        vars(each) | {"frames": 0, "verified": 0, "skipped_reason": each.reason}
        for each in results.skipped
    )
    rows = [*map(_summary_row, summarise(results.frames)), *skipped]
    return csv_table(_SUMMARY_COLUMNS, rows, _LATER_COLUMNS)


def incomplete_table(results: Results) -> str:
    return csv_table([column.name for column in fields(Incomplete)], map(vars, results.incomplete))


def _frame_row(frame: Measurement) -> dict[str, object]:
    row = vars(frame.combination) | vars(frame)
    if isinstance(frame, Frame):
        row["can_id"] = f"0x{frame.can_id:X}"
    return row | {"ok": int(frame.ok), "transmit_us": frame.transmit_us}


def _summary_row(summary: Summary) -> dict[str, object]:
    row = vars(summary.combination) | {"frames": summary.frames, "verified": summary.verified}
    for timing, statistics in summary.timings.items():
        for column, attribute in STATISTIC_COLUMNS.items():
            row[f"{timing}_{column}"] = getattr(statistics, attribute)
    return row


def csv_table(
    columns: Sequence[str], rows: Iterable[Mapping[str, object]], last: Sequence[str] = ()
) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    names = [*columns, "format_version", *last]
    writer.writerow(names)
    versioned = ({**row, "format_version": FORMAT_VERSION} for row in rows)
    writer.writerows([_cell(row.get(name)) for name in names] for row in versioned)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, float):
        return f"{value:.4f}"
    return guarded(value) if isinstance(value, str) else value
