"""Chooses the combinations that a latency chart or the terminal has room for, and labels them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from canseal.study.logs.framing import Framing
from canseal.study.report.study import Conditions, Setup, is_mac
from canseal.study.results.statistics import Summary

_MOST_ROWS = 36
# In the order in which they are held at one value to make room.
_NARROWED = ("bitrate", "payload_bytes", "id_type", "mode")


@dataclass(frozen=True)
class Row:
    label: str
    run: str
    summary: Summary


@dataclass(frozen=True)
class Panel:
    """Whole-frame or prepared rows. `conditions` is what they share; `omitted` had no room."""

    prepared: bool
    conditions: str
    rows: Sequence[Row]
    omitted: int

    @property
    def overlaps(self) -> bool:
        """If so, overall is not the sum of three parts. A panel's rows share their layout."""
        return Framing.of(self.rows[0].summary.combination).overlaps

    @property
    def of_macs(self) -> bool:
        return all(is_mac(row.summary.combination.cipher) for row in self.rows)


@dataclass(frozen=True)
class Section:
    """One pair of boards, simulated or real, in one layout, with its runs side by side."""

    source: str
    board: str
    title: str
    layout: str  # empty for the study's frame
    panels: Sequence[Panel]


def arrange(setups: Sequence[Setup]) -> list[Section]:
    groups = defaultdict(list)
    for setup in setups:
        if setup.summaries:
            groups[
                setup.source, setup.board, setup.boards_title, " ".join(setup.framing_words)
            ].append(setup)
    return [
        Section(*key, [panel for prepared in (False, True) if (panel := _panel(group, prepared))])
        for key, group in groups.items()
    ]


def _panel(setups: Sequence[Setup], prepared: bool) -> Panel | None:
    by_run = {
        setup.run: [each for each in setup.summaries if Conditions.of(each).prepared == prepared]
        for setup in setups
    }
    if not (total := sum(map(len, by_run.values()))):
        return None
    for name in _NARROWED:
        if sum(map(len, by_run.values())) > _MOST_ROWS:
            by_run = {run: _narrow(summaries, name) for run, summaries in by_run.items()}
    members = _fastest_first([(run, each) for run, group in by_run.items() for each in group])
    traits = [
        {"cipher": summary.combination.cipher}
        | Conditions.of(summary).words
        | {"run": run and f"run {run}"}
        for run, summary in members
    ]
    varying = [
        name for name in traits[0] if name == "cipher" or len({each[name] for each in traits}) > 1
    ]
    rows = [
        Row(", ".join(each[name] for name in varying if each[name]), *member)
        for each, member in zip(traits, members, strict=True)
    ]
    shared = (value for name, value in traits[0].items() if value and name not in varying)
    return Panel(prepared, ", ".join(shared), rows, total - len(rows))


def _narrow(summaries: Sequence[Summary], name: str) -> list[Summary]:
    main = min(
        summaries, key=lambda each: (not each.verified, Conditions.of(each).distance), default=None
    )
    value = main and getattr(main.combination, name)
    return [each for each in summaries if getattr(each.combination, name) == value]


def _fastest_first(members: Sequence[tuple[str, Summary]]) -> list[tuple[str, Summary]]:
    """A cipher's rows stand together, and so do like combinations from several runs."""
    ordered = sorted(members, key=lambda member: Conditions.of(member[1]).distance)
    places: dict[str, tuple[float, str]] = {}
    for _, summary in ordered:
        cipher = summary.combination.cipher
        places.setdefault(cipher, (summary.means.get("overall", math.inf), cipher))
    return sorted(ordered, key=lambda member: places[member[1].combination.cipher])
