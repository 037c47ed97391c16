"""All that went wrong, and so is missing from the figures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from canseal.page.blocks import WHOLE, Caption, Cells, Column, Table, Topic
from canseal.page.wording import board_title, listed, source_title
from canseal.study.logs.framing import STUDY_FRAMING, Framing
from canseal.study.report.study import Conditions, Setup
from canseal.study.results.model import Results

_TRIED = (
    Column("board", "Board"),
    Column("source", "Source"),
    Column("combination", "Combination"),
)
_FAILED = (*_TRIED, Column("failed", "Failed"), Column("causes", "Causes"))
_SKIPPED = (*_TRIED, Column("count", "Count", WHOLE), Column("reason", "Reason"))
_ERRORS = (Column("where", "Where"), Column("code", "Code"), Column("message", "Message"))


def topic(runs: Mapping[str, Results], setups: Sequence[Setup]) -> Topic:
    def of_each_run(rows_of: Callable[[Results], Iterable[Cells]]) -> list[Cells]:
        return [{"run": run, **row} for run, results in runs.items() for row in rows_of(results)]

    parts = (
        ("failed", "Failed frames", _FAILED, list(_failed(setups))),
        ("skipped", "Skipped combinations", _SKIPPED, of_each_run(skipped_rows)),
        ("errors", "Errors that the boards reported", _ERRORS, of_each_run(error_rows)),
        ("notices", "Notices", [Column("notice", "Notice")], of_each_run(_notice_rows)),
    )
    run_column = [Column("run", "Run")] if len(runs) > 1 else []
    tables = [
        Table(Caption(name, title, secondary=True), [*run_column, *columns], rows)
        for name, title, columns, rows in parts
        if rows
    ]
    return Topic("problems", "Left out", "What is not in the figures, and why.", tables)


def skipped_rows(results: Results) -> Iterator[Cells]:
    """One for each reason, since a single bit rate can make hundreds of skipped combinations."""
    groups = defaultdict(list)
    for each in results.skipped:
        groups[each.source, each.board, Framing.of(each), each.reason].append(each)
    for (source, board, framing, reason), group in groups.items():
        ciphers, modes, id_types, bitrates, precompute = (
            listed((getattr(each, name) for each in group), "rate" if name == "bitrate" else name)
            for name in ("cipher", "mode", "id_type", "bitrate", "precompute")
        )
        rates = bitrates if bitrates.endswith("rates") else f"{bitrates} bit/s"
        layout = "" if framing == STUDY_FRAMING else f", {framing}"
        settings = f"{modes}, {id_types} ID, {rates}, precompute {precompute}"
        yield {
            "board": board_title(board),
            "source": source_title([source]),
            "combination": f"{ciphers}, {settings}{layout}",
            "count": len(group),
            "reason": reason,
        }


def error_rows(results: Results) -> Iterator[Cells]:
    for error in results.errors:
        message = f"{error.text} {error.registers}".rstrip()
        yield {"where": f"{error.log}, line {error.line}", "code": error.code, "message": message}


def _notice_rows(results: Results) -> Iterator[Cells]:
    return ({"notice": text} for text in results.notices)


def _failed(setups: Sequence[Setup]) -> Iterator[Cells]:
    for setup in setups:
        for summary in (each for each in setup.summaries if each.failures):
            conditions = Conditions.of(summary)
            words = (summary.combination.cipher, *conditions.words.values(), conditions.work)
            yield {
                "run": setup.run,
                "board": setup.boards_title,
                "source": source_title([setup.source]),
                "combination": ", ".join(filter(None, words)),
                "failed": f"{summary.frames - summary.verified} of {summary.frames}",
                "causes": ", ".join(f"{name} ({n})" for name, n in summary.failures.items()),
            }
