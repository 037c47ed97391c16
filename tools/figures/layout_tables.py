"""The tables of messages in other layouts than the study's single frame."""

from figures.benchmark import LEADING
from figures.data import Part, Record
from figures.markdown import Cell, table

_CASES = {
    "compact-8": ("compact, two frames", 8),
    "detached-8": ("detached", 8),
    "detached-64": ("detached", 64),
    "inline-8": ("CAN FD, inline", 8),
    "fd-detached-64": ("CAN FD, detached", 64),
}
_ONE_FRAME = {
    "tag-4": ("4-byte tag", 3),
    **{f"secoc-{number}": (f"SecOC profile {number}", 4) for number in (1, 2, 3)},
}
_TIMES = "whole: cycles | overall µs | prepared: overall µs"


def tables(layouts: Part, rates: Part) -> dict[str, str]:
    return {
        "whole-messages": _whole_messages(layouts, rates),
        "other-frames": _other_frames(layouts),
    }


def _times(timed: Record) -> tuple[int, int, int]:
    return timed["whole"]["cycles"], timed["whole"]["overall_us"], timed["prepared"]["overall_us"]


def _whole_messages(layouts: Part, rates: Part) -> str:
    rows: list[tuple[Cell, ...]] = []
    for name in LEADING:
        for case, words in _CASES.items():
            rate = rates.get(f"the_highest_rate_of_whole_messages[{name}-{case}]", {})
            times = _times(layouts[f"{case}/{name}"])
            rows.append((name, *words, *times, rate.get("messages_per_second", "")))
    return table(f"algorithm | layout | bytes | {_TIMES} | messages a second", rows)


def _other_frames(layouts: Part) -> str:
    rows: list[tuple[Cell, ...]] = []
    for subject, timed in layouts.items():
        case, name = subject.split("/")
        if case in _ONE_FRAME:
            rows.append((name, *_ONE_FRAME[case], *_times(timed)))
    return table(f"algorithm | frame | bytes | {_TIMES}", rows)
