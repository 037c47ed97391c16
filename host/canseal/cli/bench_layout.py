"""The options by which `bench` chooses a layout, and the checks of what goes with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import click

from canseal.boards import Board
from canseal.common.text import counted
from canseal.errors import CanSealError
from canseal.model.ciphers import Cipher
from canseal.model.protocol import AUTH_MODE, BODY_BYTES, DEFAULT_DATA_BITRATE, MESSAGE_BYTES
from canseal.model.secoc import AUTOSAR_PROFILES
from canseal.study.bench.layout import BenchLayout
from canseal.study.bench.plan import Plan
from canseal.study.logs.framing import COMPACT, DETACHED, INLINE

Command = Callable[..., None]

_OPTIONS = (
    click.option(
        "--layout",
        type=click.Choice([COMPACT, DETACHED, INLINE], case_sensitive=False),
        help="How a message lies in its frames.  [default: the study's frame, or inline with --fd]",
    ),
    click.option("--fd", is_flag=True, help="CAN FD, on MCP2518FD modules."),
    click.option(
        "--tag-bytes",
        type=click.IntRange(0),
        metavar="N",
        help="The tag's length: 3 to 6, or inline 4, 8, 12 or 16.  [default: 3, or 8 inline]",
    ),
    click.option(
        "--profile",
        type=click.Choice(list(AUTOSAR_PROFILES), case_sensitive=False),
        help="AUTOSAR SecOC's frame, in place of a layout. Its MAC is then the default --cipher.",
    ),
)


def layout_options(command: Command) -> Command:
    """The command's keyword arguments then include the fields of LayoutOptions."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@dataclass(frozen=True)
class LayoutOptions:
    """As they were given. None stands for an option that was not."""

    layout: str | None
    fd: bool
    tag_bytes: int | None
    profile: str | None

    def chosen(self, plan: Plan) -> BenchLayout:
        """Refuses what the plan cannot run in it."""
        layout = BenchLayout.named(self._name(), self.tag_bytes, self._data_bitrate(plan))
        if plan.payload is not None:
            layout = replace(layout, length=len(plan.payload))
        if layout.length > BODY_BYTES and self == LayoutOptions(None, False, None, None):
            two_frames = f", or --layout {COMPACT} for two frames" * (
                layout.length <= MESSAGE_BYTES
            )
            raise CanSealError(
                f"--payload: the study's frame takes 1 to {BODY_BYTES} bytes, not {layout.length}; "
                f"give --layout {DETACHED}{two_frames}"
            )
        for mode in plan.modes or [AUTH_MODE]:
            layout.spec(mode)
        return layout

    def _name(self) -> str:
        if self.profile and self.layout:
            raise CanSealError(
                "SecOC has a layout of its own: give --profile or --layout, not both"
            )
        if self.layout == COMPACT and self.fd:
            raise CanSealError(f"on CAN FD the layout is {INLINE} or {DETACHED}, not {COMPACT}")
        if self.layout == INLINE and not self.fd:
            raise CanSealError(f"the {INLINE} layout is CAN FD's: add --fd")
        return self.profile or self.layout or (INLINE if self.fd else COMPACT)

    def _data_bitrate(self, plan: Plan) -> int:
        if plan.data_bitrate is not None and not self.fd:
            raise CanSealError("--data-bitrate is CAN FD's second bit rate: add --fd")
        return (plan.data_bitrate or DEFAULT_DATA_BITRATE) if self.fd else 0


def allowed_ciphers(
    layout: BenchLayout, board: Board, ciphers: Sequence[Cipher], names: Sequence[str]
) -> list[Cipher]:
    """One that the layout refuses is an error if it was named. Of a group, it is left out."""
    refusals = {each: why for each in ciphers if (why := layout.why_refused(each, board))}
    for cipher, why in refusals.items():
        if cipher.name in names or len(refusals) == len(ciphers):
            raise CanSealError(why)
    if layout.framing.layout in AUTOSAR_PROFILES and refusals:
        _say_left_out(f"{counted(len(refusals), 'algorithm')}, since SecOC has only one")
    else:
        for why in refusals.values():
            _say_left_out(why)
    return [each for each in ciphers if each not in refusals]


def _say_left_out(why: str) -> None:
    click.echo(f"left out: {why}", err=True)
