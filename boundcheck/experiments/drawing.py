"""Plots drawn with matplotlib, without a display and without its global figures."""

import io
import os
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from math import floor, log10
from typing import IO, TYPE_CHECKING, Any, Final

from boundcheck.experiments.design import Style
from boundcheck.experiments.plots import Plot, Point

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Panel

# Okabe and Ito's colours, which stay apart under colour blindness. Marks repeat the distinction.
_COLOURS: Final = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_MARKS: Final = "os^DvPX<"
_PANEL_INCHES: Final = (5.0, 3.5)
_SETTINGS: Final[Any] = {"font.size": 9, "svg.hashsalt": "boundcheck", "text.usetex": False}
_RANGES: Final = {Style.RANGE: "median and range", Style.RATE: "with 99% interval"}


def to_svg(plots: Sequence[Plot], title: str = "") -> str:
    """One `<svg>` element with a panel for each plot. It needs no fonts or other files."""
    drawn = io.BytesIO()
    _draw(plots, title, drawn, format="svg", metadata={"Date": None, "Creator": None})
    text = drawn.getvalue().decode()
    return text[text.index("<svg") :]


def save_figure(plots: Sequence[Plot], path: str | os.PathLike[str], title: str = "") -> None:
    """Write the panels to a file, in the format of its suffix, such as .svg, .png or .pdf."""
    _draw(plots, title, path)


def _draw(
    plots: Sequence[Plot], title: str, target: str | os.PathLike[str] | IO[bytes], **options: Any
) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    if not plots:
        raise ValueError("there is no plot to draw")
    columns = min(len(plots), 2)
    rows = -(-len(plots) // columns)
    labels = list(dict.fromkeys(series.label for plot in plots for series in plot.series))
    with rc_context(_SETTINGS):
        width, height = _PANEL_INCHES
        figure = Figure(
            figsize=(width * max(columns, 1.4), height * rows + 0.9), layout="constrained"
        )
        figure.suptitle(_plain(textwrap.fill(title, 55 + 25 * columns)), fontweight="bold")
        for index, plot in enumerate(plots, 1):
            _draw_panel(figure.add_subplot(rows, columns, index), plot, labels)
        handles = _legend(plots, labels)
        names = [str(handle.get_label()) for handle in handles]
        figure.legend(handles, names, loc="outside lower center", ncols=columns + 1, frameon=False)
        figure.savefig(target, dpi=110, **options)


def _look(index: int) -> dict[str, Any]:
    colour, mark = _COLOURS[index % len(_COLOURS)], _MARKS[index % len(_MARKS)]
    return {"color": colour, "marker": mark, "markersize": 4, "linestyle": "none"}


def _draw_panel(panel: "Panel", plot: Plot, labels: Sequence[str]) -> None:
    plot = _clipped(plot)
    axes = plot.axes
    curves = [[(p.x, p.bound) for p in s.points if p.bound is not None] for s in plot.series]
    # Where the series agree on the bound, it is one black curve.
    pooled = {point for curve in curves for point in curve}
    shared = len(pooled) == len({x for x, _ in pooled})
    for series, curve in zip(plot.series, curves, strict=True):
        look = _look(labels.index(series.label))
        _draw_points(panel, series.points, axes.style, look)
        if not shared:
            _draw_bound(panel, curve, look["color"])
    if shared:
        _draw_bound(panel, sorted(pooled), "black")
    notes = [_RANGES[axes.style]] if axes.style in _RANGES and _has_ranges(plot) else []
    if axes.y_range:
        notes.append("clipped to [{:g}, {:g}]".format(*axes.y_range))
    y_label = textwrap.fill(axes.y_label, 42) + (f"\n({'; '.join(notes)})" if notes else "")
    panel.set_title(_plain(textwrap.fill(axes.title, 60)), fontsize=10)
    panel.set_xlabel(_plain(axes.x_label))
    panel.set_ylabel(_plain(y_label))
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)
    _set_scales(panel, plot)


def _clipped(plot: Plot) -> Plot:
    if plot.axes.y_range is None:
        return plot
    bottom, top = plot.axes.y_range

    def clip(point: Point) -> Point:
        y, low, high = (min(max(each, bottom), top) for each in (point.y, point.low, point.high))
        return replace(point, y=y, low=low, high=high)

    series = (replace(each, points=tuple(map(clip, each.points))) for each in plot.series)
    return replace(plot, series=tuple(series))


def _draw_points(
    panel: "Panel", points: Sequence[Point], style: Style, look: dict[str, Any]
) -> None:
    if style is Style.SCATTER:
        look = look | {"markersize": 3, "alpha": 0.6}
    else:
        xs, colour = [p.x for p in points], look["color"]
        panel.plot(xs, [p.y for p in points], color=colour, linewidth=1)
        panel.vlines(xs, [p.low for p in points], [p.high for p in points], colour, alpha=0.45)
    for met, fill in ((False, "white"), (True, look["color"])):
        own = [point for point in points if point.met == met]
        panel.plot([p.x for p in own], [p.y for p in own], markerfacecolor=fill, **look)


def _draw_bound(panel: "Panel", curve: Sequence[tuple[float, float]], colour: str) -> None:
    if curve:
        xs, bounds = zip(*curve, strict=True)
        mark = "_" if len(set(xs)) == 1 else ""
        panel.plot(xs, bounds, "--", color=colour, linewidth=1.3, marker=mark, markersize=16)


def _set_scales(panel: "Panel", plot: Plot) -> None:
    from matplotlib.ticker import MaxNLocator

    points = [point for series in plot.series for point in series.points]
    if plot.axes.log_x:
        _set_logarithmic(panel, "x", [point.x for point in points])
    elif all(point.x.is_integer() for point in points):
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if plot.axes.log_y:
        ys = [y for p in points for y in (p.low, p.y, p.high, p.bound) if y is not None]
        _set_logarithmic(panel, "y", ys)


def _set_logarithmic(panel: "Panel", name: str, values: Sequence[float]) -> None:
    """A logarithmic axis, with a linear stretch for zero if a value would otherwise be lost."""
    from matplotlib.ticker import LogLocator, NullFormatter

    if min(values) > 0:
        panel.set(**{f"{name}scale": "log"})
        if 4 <= max(values) / min(values) < 100:  # matplotlib's own labels would collide
            axis = panel.xaxis if name == "x" else panel.yaxis
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
    elif sizes := [log10(abs(value)) for value in values if value]:
        top = max(sizes)
        bottom = floor(max(min(sizes), top - 40))
        stretch = max((top - bottom) / 8, 0.5)
        getattr(panel, f"set_{name}scale")("symlog", linthresh=10.0**bottom, linscale=stretch)
        if min(values) == 0:
            limits = (-0.3 * 10.0**bottom, 10 ** (top + stretch / 2))
            step = int(stretch) + 1
            ticks = [0, *(10.0**power for power in range(bottom, floor(top) + 1, step))]
            panel.set(**{f"{name}ticks": ticks, f"{name}lim": limits})


def _has_ranges(plot: Plot) -> bool:
    return any(point.low < point.high for series in plot.series for point in series.points)


def _legend(plots: Sequence[Plot], labels: Sequence[str]) -> list[Any]:
    from matplotlib.lines import Line2D

    points = [point for plot in plots for series in plot.series for point in series.points]
    handles = [Line2D([], [], label=_plain(text), **_look(i)) for i, text in enumerate(labels)]
    if any(point.bound is not None for point in points):
        handles.append(Line2D([], [], color="black", linestyle="--", label="bound"))
    if not all(point.met for point in points):
        hollow: dict[str, Any] = _look(0) | {"color": "black", "markerfacecolor": "white"}
        handles.append(Line2D([], [], label="hollow: hypotheses not met", **hollow))
    return handles


def _plain(text: str) -> str:
    """Between dollar signs, matplotlib would read a user's text as TeX."""
    return text.replace("$", r"\$")
