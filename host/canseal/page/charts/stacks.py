"""The stacked latency chart: encrypt, transmit and decrypt for each combination."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from canseal.page.blocks import Caption
from canseal.page.charts.sheet import (
    AXIS_HEIGHT,
    CHARACTER_WIDTH,
    GAP,
    INK,
    RULE,
    WIDTH,
    Sheet,
    label_rows,
    label_width,
    row_height,
)
from canseal.page.plots import Bar, Stacks
from canseal.page.wording import figure

# Fill and text colour; the fills stay distinct for colour-blind readers and in grey.
_PARTS = {
    "encrypt": ("#1f66ad", "white"),
    "transmit": ("#c9d1da", INK),
    "decrypt": ("#eb9b34", INK),
}
_UNDIVIDED = {"overall": ("#3d4b5c", "white")}
_PREPARE_FILL = "#9cc3e8"
_PREPARE_WIDTH = 1.5
_TITLE_HEIGHT = 0.24


def draw_stacks(plot: Stacks, caption: Caption) -> Figure:
    panels = _panels(plot)
    labels = [bar.label for bar in plot.bars]
    left, pitch = label_width(labels), row_height(labels)
    width = WIDTH - left - GAP - (_PREPARE_WIDTH if plot.prepared else 0)
    first_title = _TITLE_HEIGHT if plot.prepared else 0
    height = len(labels) * pitch + len(panels) * (AXIS_HEIGHT + _TITLE_HEIGHT) - _TITLE_HEIGHT
    parts = _UNDIVIDED if plot.overlaps else _PARTS
    legend = [Patch(color=fill, label=plot.titles[part]) for part, (fill, _) in parts.items()]
    sheet = Sheet(caption, plot.quantity, height + first_title, legend)

    top = sheet.top - first_title
    if plot.prepared:
        sheet.write(WIDTH - _PREPARE_WIDTH, top + 0.08, plot.titles["prepare"])
    longest_prepare = 1.0  # a later panel's scale is never the narrower
    for index, (scale, bars) in enumerate(panels.items()):
        if index:
            top -= _TITLE_HEIGHT
            sheet.write(left, top + 0.08, "Slower, on a wider scale")
        height = len(bars) * pitch
        _draw_bars(sheet.axes(left, width, top, height), bars, parts, scale, width)
        if plot.prepared:
            longest_prepare = max(longest_prepare, *(bar.means.get("prepare", 0) for bar in bars))
            axes = sheet.axes(WIDTH - _PREPARE_WIDTH, _PREPARE_WIDTH, top, height)
            _draw_prepare(axes, bars, longest_prepare)
        top -= height + AXIS_HEIGHT
    return sheet.figure


def _panels(plot: Stacks) -> dict[float, list[Bar]]:
    """Each bar goes on the narrowest scale that holds it."""
    panels: dict[float, list[Bar]] = {scale: [] for scale in plot.scales}
    for bar in plot.bars:
        panels[next(end for end in plot.scales if bar.means.get("overall", 0) <= end)].append(bar)
    return {scale: bars for scale, bars in panels.items() if bars}


def _label_end(axes: Axes, x: float, y: float, text: str, weight: str = "normal") -> None:
    beside = offset_copy(axes.transData, axes.figure.figure, x=5, units="points")
    axes.text(x, y, text, transform=beside, va="center", weight=weight)


def _draw_bars(
    axes: Axes,
    bars: Sequence[Bar],
    parts: Mapping[str, tuple[str, str]],
    scale: float,
    width: float,
) -> None:
    # The margin is for the total at the end of the longest bar.
    limit = scale * (1 + 0.8 / width)
    axes.set_xlim(0, limit)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params(axis="x", nbins=7, integer=True)
    axes.grid(axis="x", color=RULE)
    label_rows(axes, [bar.label for bar in bars])
    ends = [0.0] * len(bars)
    for part, (fill, ink) in parts.items():
        lengths = [max(bar.means.get(part, 0), 0) for bar in bars]
        axes.barh(range(len(bars)), lengths, left=list(ends), height=0.76, color=fill)
        for y, length in enumerate(lengths):
            text = figure(length, 0)
            if len(parts) > 1 and length / limit * width > (len(text) + 1) * CHARACTER_WIDTH:
                middle = ends[y] + length / 2
                axes.text(middle, y, text, ha="center", va="center_baseline", color=ink, size=8.5)
            ends[y] += length
    for y, bar in enumerate(bars):
        if bar.means:
            _label_end(axes, min(ends[y], scale), y, figure(bar.means["overall"], 0), "bold")
        else:
            _label_end(axes, 0, y, "no frame verified")


def _draw_prepare(axes: Axes, bars: Sequence[Bar], longest: float) -> None:
    """Apart from the stack, because it is no part of the latency."""
    means = {y: bar.means["prepare"] for y, bar in enumerate(bars) if "prepare" in bar.means}
    axes.set(xlim=(0, longest * 1.9), ylim=(len(bars) - 0.5, -0.5), xticks=[], yticks=[])
    axes.barh(list(means), list(means.values()), height=0.4, color=_PREPARE_FILL)
    for y, mean in means.items():
        _label_end(axes, mean, y, figure(mean, 0))
