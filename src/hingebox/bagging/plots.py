"""Plots of an ensemble: its weights, what its members use, and effects with their spread."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hingebox.bagging.summary import ranked_occurrences
from hingebox.mars.base import mars_kernels
from hingebox.mars.plots import column_grid, draw_curves
from hingebox.plotting import MAIN, MUTED, drawn, label, panels, say_none, series_colours
from hingebox.table.schema import Schema
from hingebox.text import short_names
from hingebox_reference.arrays import Floats
from hingebox_reference.bagging import reading
from hingebox_reference.bagging.model import Ensemble, member_output, predict

MOST_BARS = 8
MOST_PANELS = 9
LETTERS_PER_BAR = 48
BAND = (0.1, 0.9)


def plot_overview(ensemble: Ensemble, schema: Schema, with_weights: bool, ax: Any) -> Any:
    first, n_keys = 2 + with_weights, _has_key(schema)
    columns = _main_columns(ensemble, schema)[: MOST_PANELS - first - n_keys]
    axes = panels(first + len(columns) + (n_keys if columns else 0), ax)
    if with_weights:
        _draw_weights(axes[0], ensemble)
    _draw_occurrences(axes[first - 2 : first], ensemble, schema)
    _draw_effects(axes[first:], ensemble, schema, columns)
    return drawn(axes)


def plot_effects(ensemble: Ensemble, schema: Schema, columns: Sequence[int], ax: Any) -> Any:
    columns = columns or _main_columns(ensemble, schema)[: MOST_PANELS - _has_key(schema)]
    if not columns or not ensemble.members:
        (panel,) = panels(1, ax)
        say_none(panel, "No member uses an input.")
        return panel
    axes = panels(len(columns) + (_has_key(schema) and ax is None), ax)
    _draw_effects(axes, ensemble, schema, columns)
    return drawn(axes)


def plot_occurrences(ensemble: Ensemble, schema: Schema, ax: Any) -> Any:
    axes = panels(2, ax, size=(4.6, 4.8))
    _draw_occurrences(axes, ensemble, schema, 2 * MOST_BARS)
    return drawn(axes)


def _has_key(schema: Schema) -> bool:
    """Say whether effects have several curves, whose legend then gets a panel of its own."""
    return len(schema.target.classes) > 2 or len(schema.target.names) > 1


def _main_columns(ensemble: Ensemble, schema: Schema) -> list[int]:
    shares = reading.importances(ensemble, len(schema.columns))
    return [at for at in np.argsort(-shares, kind="stable").tolist() if shares[at]]


def _draw_weights(ax: Axes, ensemble: Ensemble) -> None:
    ax.bar(np.arange(len(ensemble.weights)), ensemble.weights, color=MAIN)
    ax.set_xlabel(f"member ({len(ensemble.weights)} kept of {ensemble.n_drawn})", fontsize=9)
    ax.set_ylabel("weight", fontsize=9)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _draw_occurrences(
    axes: Sequence[Axes], ensemble: Ensemble, schema: Schema, most: int = MOST_BARS
) -> None:
    found, names = ranked_occurrences(ensemble, schema.names), schema.names
    for ax, kind in zip(axes, ["input", "interaction"], strict=True):
        items = [item for item in found if (len(item.columns) == 1) == (kind == "input")][:most]
        if not items:
            say_none(ax, f"No member uses an {kind}.")
            continue
        degree = max(len(item.columns) for item in items)
        short = short_names(names, max(12, LETTERS_PER_BAR // degree - 2))
        ax.barh(range(len(items)), [item.share for item in items], color=MAIN, alpha=0.3)
        # Names stand on the bars, where long ones take no room from the other panels.
        for place, item in enumerate(items):
            text = label(":".join(short[at] for at in item.columns), 2 * LETTERS_PER_BAR)
            ax.text(0.015, place, text, va="center", fontsize=7.5, clip_on=True)
        ax.set(yticks=[], xlim=(0.0, 1.0), ylim=(max(len(items), 5) - 0.5, -0.5))
        ax.xaxis.set_major_formatter(PercentFormatter(1.0))
        ax.set_xlabel(f"members with the {kind}", fontsize=9)


def _draw_effects(
    axes: Sequence[Axes], ensemble: Ensemble, schema: Schema, columns: Sequence[int]
) -> None:
    for ax, position in zip(axes, columns, strict=False):
        _draw_effect(ax, ensemble, schema, position)
        if ax is not axes[0]:
            ax.sharey(axes[0])
            if (cell := ax.get_subplotspec()) and not cell.is_first_col():
                ax.set_ylabel("")
    if columns:
        axes[0].autoscale(axis="y")
        axes[0].set_title("shaded: the middle 80% of members", fontsize=7, color=MUTED, loc="left")
        curves, names = axes[0].get_legend_handles_labels()
        if len(axes) > len(columns):
            axes[-1].set_axis_off()
        if curves:
            axes[-1].legend(curves, names, fontsize=8, frameon=False, ncols=1 + len(curves) // 12)


def _draw_effect(ax: Axes, ensemble: Ensemble, schema: Schema, position: int) -> None:
    column, target = schema.columns[position], schema.target
    fits = [member.fit for member in ensemble.members]
    grid = column_grid(fits, column, position, 100)
    effect, low, high = _effect(ensemble, len(schema.columns), position, grid.values)
    sides = [f"P({target.names[0]} = {name})" for name in target.classes] or list(target.names)
    shown = [1] if len(target.classes) == 2 else list(range(len(sides)))
    at_gap = _effect(ensemble, len(schema.columns), position, np.array([np.nan]))[0][0]
    for k, colour in zip(shown, series_colours(len(shown)), strict=True):
        if grid.levels:
            ax.vlines(grid.places, low[:, k], high[:, k], color=colour, alpha=0.25, linewidth=7)
        else:
            ax.fill_between(grid.places, low[:, k], high[:, k], color=colour, alpha=0.2, lw=0)
    kind, names = "probability" if target.classes else "prediction", [sides[k] for k in shown]
    draw_curves(ax, column, grid, effect[:, shown], at_gap[shown], names, kind)


def _effect(
    ensemble: Ensemble, n_columns: int, position: int, x: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the prediction along one column, and the band of the members' predictions."""
    averaged, kernels = reading.along(ensemble, position), mars_kernels()
    rows = np.full((len(x), n_columns), np.nan, order="F")
    rows[:, position] = x
    outputs = np.array([member_output(member, rows, kernels) for member in averaged.members])
    low, high = np.quantile(outputs, BAND, axis=0, weights=ensemble.weights, method="inverted_cdf")
    return predict(averaged, rows, kernels), low, high
