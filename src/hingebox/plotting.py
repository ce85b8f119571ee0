"""The look that all plots share. No function here shows a figure or changes global settings."""

import math
import re
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
lazy from matplotlib import pyplot
lazy from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from hingebox.table.schema import Column
from hingebox.text import printable
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError

# Okabe and Ito's colours, which stay distinct for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MAIN, ACCENT, MUTED = COLOURS[0], COLOURS[1], "#8A8A8A"
PANEL_SIZE = (3.4, 2.7)
# The characters that fit along each side of such a panel.
X_WIDTH, Y_WIDTH = 32, 24
MOST_LEVEL_TICKS = 25


def panels(
    count: int, ax: Any = None, size: tuple[float, float] = PANEL_SIZE, per_row: int = 3
) -> list[Axes]:
    """Return `count` styled axes: on a new figure, inside one given axes, or from a given list."""
    n_columns = min(count, per_row)
    n_rows = math.ceil(count / n_columns)
    if ax is None:
        inches = max(size[0] * n_columns, 5.5), max(size[1] * n_rows, 3.6)
        figure = pyplot.figure(figsize=inches, layout="constrained")
        axes = [figure.add_subplot(n_rows, n_columns, at + 1) for at in range(count)]
    elif isinstance(ax, Axes) and count > 1:
        ax.set_axis_off()
        cell = ax.get_subplotspec() or ax.figure.add_gridspec()[0]
        grid = cell.subgridspec(n_rows, n_columns)
        axes = [ax.figure.add_subplot(grid[at]) for at in range(count)]
    else:
        axes = list(np.ravel(ax))[:count]
        if len(axes) < count:
            raise InputError(f"This plot needs {count} axes, but ax has {len(axes)}.")
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8, color=MUTED)
    return axes


def drawn(axes: list[Axes]) -> Any:
    """Return what a plot method hands back: one axes, or an array of them."""
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


def say_none(panel: Axes, message: str) -> None:
    """Fill a panel that has nothing to show."""
    panel.text(0.5, 0.5, message, ha="center", color=MUTED, fontsize=9, transform=panel.transAxes)
    panel.set_axis_off()


def series_colours(count: int) -> list[tuple[float, float, float]]:
    """Return a colour for each class, response or expert. Past the palette, hues go round."""
    if count < len(COLOURS):
        return [to_rgb(colour) for colour in COLOURS[:count]]
    turns = 0.382 * np.arange(count)[:, None] + np.arange(3) / 3.0
    return [(red, green, blue) for red, green, blue in 0.5 + 0.38 * np.cos(2.0 * np.pi * turns)]


def figure_of(plotted: Any) -> Figure:
    figure: Figure = np.ravel(plotted)[0].get_figure()
    return figure


def label(text: object, width: int = X_WIDTH) -> str:
    """Wrap a caller's text at spaces and underscores; its dollar signs are not mathematics."""
    lines = [""]
    for word in re.findall(rf"[^ _]{{1,{width}}}[ _]*|[ _]+", printable(str(text))):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(line.rstrip() for line in lines).replace("$", r"\$")


def shared_legend(panel: Axes, owns_figure: bool) -> None:
    """Show one panel's legend above all panels, or inside it if the figure is the caller's."""
    handles, names = panel.get_legend_handles_labels()
    if owns_figure:
        style = {"ncols": min(len(names), 5), "fontsize": 8, "frameon": False}
        panel.figure.legend(handles, names, loc="outside upper center", **style)
    else:
        panel.legend(fontsize=7, ncols=1 + len(names) // 6)


def label_axis(axis: Any, column: Column) -> None:
    """Name an x or y axis after a column, and write dates and booleans as such."""
    width = X_WIDTH if axis.axis_name == "x" else Y_WIDTH
    axis.set_label_text(label(column.name, width), fontsize=9)
    if column.kind == "boolean":
        axis.set_ticks([0, 1], list(map(str, column.labels)))
    elif column.kind == "date":
        locator = AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def label_levels(axis: Any, names: list[str]) -> None:
    """Write level names at 0, 1, ...; of many, only evenly spaced ones."""
    shown = range(0, len(names), math.ceil(len(names) / MOST_LEVEL_TICKS))
    short = [label(textwrap.shorten(names[at], 40, placeholder="…") or " ", 22) for at in shown]
    crowded = axis.axis_name == "x" and sum(len(name) + 2 for name in short) > 36
    slant = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axis.set_ticks(list(shown), short, fontsize=7 if len(names) > 8 else 8, **slant)


def plot_residuals(fitted: Floats, residuals: Floats, target: str, ax: Any = None) -> Axes:
    (panel,) = panels(1, ax)
    alpha = min(0.7, max(0.05, 30.0 / math.sqrt(len(fitted) or 1) / 3.0))
    panel.plot(fitted, residuals, ".", color=MAIN, alpha=alpha, rasterized=len(fitted) > 5000)
    panel.axhline(0.0, color=MUTED, linewidth=1)
    panel.set(xlabel=label(f"predicted {target}", 60), ylabel="residual")
    return panel
