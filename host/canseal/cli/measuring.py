"""What `bench` and `capture` share: their options, the progress bar and the way they end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from canseal.cli import values
from canseal.cli.display import publish
from canseal.common.text import counted
from canseal.errors import CanSealError, InterruptedByUserError
from canseal.model.protocol import (
    BITRATES,
    DEFAULT_DATA_BITRATE,
    MAX_DATA_BITRATE,
    MODES,
    WHOLE_MESSAGE_BYTES,
)
from canseal.study.bench.experiment import Experiment
from canseal.study.bench.journal import Journal
from canseal.study.bench.plan import MAX_RUNS, Plan
from canseal.study.logs.events import ID_TYPES, PRECOMPUTE
from canseal.study.logs.framing import STUDY_FRAMING
from canseal.study.results.directory import LOGS
from canseal.study.results.model import Results


def _list_of(choices: tuple[str, ...]) -> values.Parsed:
    return values.list_of("|".join(choices), values.one_of(choices))


def _choices(flag: str, name: str, choices: tuple[str, ...], default: str, text: str) -> Any:
    kind = _list_of(choices)
    return click.option(flag, name, type=kind, default=default, show_default=True, help=text)


_OPTIONS = (
    click.option(
        "--mode",
        "modes",
        type=_list_of(MODES),
        callback=lambda _context, _option, modes: modes or (),
        help=values.MODE_HELP,
    ),
    _choices("--id-type", "id_types", ID_TYPES, "extended", "11-bit or 29-bit identifier."),
    _choices("--precompute", "precompute", PRECOMPUTE, "off", "Prepare each frame while idle."),
    click.option(
        "--bitrate",
        "bitrates",
        type=values.Parsed("n,...|all", values.bitrates),
        default="500000",
        show_default=True,
        help="In bit/s; `all` is 1000000 to 5000. One that the crystal cannot make is skipped.",
    ),
    click.option(
        "--data-bitrate",
        type=click.IntRange(BITRATES[0], MAX_DATA_BITRATE),
        metavar="N",
        help=f"Of a CAN FD frame's data, in bit/s.  [default: {DEFAULT_DATA_BITRATE}]",
    ),
    click.option(
        "--runs",
        type=click.IntRange(1, MAX_RUNS),
        metavar="N",
        default=200,
        show_default=True,
        help="Messages for each combination.",
    ),
    click.option(
        "--payload",
        type=values.hex_bytes(1, WHOLE_MESSAGE_BYTES),
        help="1 to 4 bytes, or up to 64 in another layout.  "
        f"[default: {STUDY_FRAMING.usual_payload.hex()}, or what of it one frame holds]",
    ),
    click.option(
        "--key",
        type=values.hex_bytes(16, 32),
        help="For tests only: other users can see a command line.  [default: 000102...]",
    ),
    click.option(
        "--out",
        metavar="DIR",
        required=True,
        type=click.Path(path_type=Path),
        help="Results folder.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace earlier results in DIR."),
)


def plan_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and hands the command `plan`, `out` and `overwrite`."""

    @wraps(command)
    def with_plan(**arguments: Any) -> None:
        plan = Plan(**{each.name: arguments.pop(each.name) for each in fields(Plan)})
        if plan.data_bitrate is not None and plan.data_bitrate < max(plan.bitrates):
            raise CanSealError(
                f"--data-bitrate {plan.data_bitrate} is below --bitrate {max(plan.bitrates)}: "
                "a frame's data never goes slower than its identifier"
            )
        command(plan=plan, **arguments)

    decorated: Callable[..., None] = with_plan
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


@contextmanager
def recording(
    plan: Plan, out: Path, journal: Journal | None = None, ciphers: int = 1
) -> Iterator[tuple[Experiment, Callable[[str], None]]]:
    """Yields the experiment and a way to print progress. Saves every row, however it ends.

    The caller has claimed `out`.
    """
    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("connecting", total=ciphers * plan.batches * plan.runs)
    experiment = Experiment(
        plan,
        out / LOGS,
        lambda title, frames: bar.update(task, description=title, advance=frames),
        journal=journal,
    )

    def what_is_kept() -> str:
        kept = _keep_rows(experiment, out)
        return f"{kept}; add --resume to go on" if kept and journal else kept

    try:
        with bar:
            yield experiment, lambda line: console.print(line, markup=False, highlight=False)
    except KeyboardInterrupt:
        raise InterruptedByUserError("interrupted" + what_is_kept()) from None
    except (CanSealError, OSError) as error:
        raise CanSealError(f"{error}{what_is_kept()}") from error
    results = experiment.results()
    publish(results, out)
    if cause := _shortfall(experiment, results):
        raise CanSealError(cause)


def _keep_rows(experiment: Experiment, out: Path) -> str:
    results = experiment.results()
    if not results.has_figures and not results.incomplete:
        return ""
    publish(results, out)
    if not results.frames:
        return f"; the logs are in {out / LOGS}"
    return f"; {counted(len(results.frames), 'frame')} so far kept in {out}"


def _shortfall(experiment: Experiment, results: Results) -> str | None:
    if experiment.bus_faults:
        return str(experiment.bus_faults[0])
    if not results.frames:
        reasons = (f"{s.cipher}, {s.mode}, {s.bitrate} bit/s: {s.reason}" for s in results.skipped)
        return f"nothing was measured: {next(reasons, 'the logs hold no whole frame')}"
    if failed := sum(not frame.ok for frame in results.frames):
        return f"{failed} of {len(results.frames)} frames did not verify; frames.csv says why"
    return None
