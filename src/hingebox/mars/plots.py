"""Plots of a MARS model. They need no data, since factors remember their means."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hingebox.plotting import (
    ACCENT,
    MAIN,
    MUTED,
    Y_WIDTH,
    drawn,
    label,
    label_axis,
    label_levels,
    panels,
    say_none,
    series_colours,
    shared_legend,
)
from hingebox.table.schema import Column, Schema
from hingebox_reference.arrays import Floats
from hingebox_reference.mars.fit import MarsFit
from hingebox_reference.mars.reading import anova_groups, average_effect, importances
from hingebox_reference.mars.terms import HINGES
from hingebox_reference.mars.trace import MarsTrace

MOST_EFFECTS = 9
MOST_SURFACES = 3


class Grid(NamedTuple):
    """The values at which a column is drawn."""

    values: Floats
    levels: list[str]
    """Names, if the values are to be drawn at 0, 1, ..."""
    knots: list[float]
    has_gaps: bool

    @property
    def places(self) -> Floats:
        return np.arange(float(len(self.levels))) if self.levels else self.values


def column_grid(fits: Sequence[MarsFit], column: Column, position: int, n_points: int) -> Grid:
    """Span the range that some models were fitted on, with a point at each of their knots."""
    has_gaps = any(fit.ranges.has_gaps[position] for fit in fits)
    if column.labels:
        names = [str(level) for level in column.labels]
        values = np.arange(float(len(names)))
        if has_gaps:
            values, names = np.append(values, np.nan), [*names, "(missing)"]
        return Grid(values, names, [], has_gaps)
    factors = [factor for fit in fits for term in fit.model.terms for factor in term]
    knots = sorted({f.knot for f in factors if f.column == position and f.kind in HINGES})
    low = np.fmin.reduce([fit.ranges.lowest[position] for fit in fits])
    high = np.fmax.reduce([fit.ranges.highest[position] for fit in fits])
    return Grid(np.union1d(np.linspace(low, high, n_points), knots), [], knots, has_gaps)


def plot_overview(fit: MarsFit, schema: Schema, sides: list[str], ax: Any) -> Any:
    """Draw the effects of the most important inputs, then the strongest interactions."""
    columns = used_columns(fit)[:MOST_EFFECTS]
    pairs = used_pairs(fit)[:MOST_SURFACES] if len(sides) == 1 else []
    return plot_parts(fit, schema, sides, columns, pairs, ax)


def plot_parts(
    fit: MarsFit,
    schema: Schema,
    sides: list[str],
    columns: Sequence[int],
    pairs: Sequence[tuple[int, ...]],
    ax: Any,
    response: int = 0,
) -> Any:
    axes = panels(max(1, len(columns) + len(pairs)), ax)
    if not columns and not pairs:
        say_none(axes[0], "The model has no such terms.")
    for panel, position in zip(axes, columns, strict=False):
        _draw_effect(panel, fit, schema.columns[position], position, sides)
        if panel is not axes[0]:
            panel.sharey(axes[0])
    if columns:
        axes[0].autoscale(axis="y")
        if len(sides) > 1:
            shared_legend(axes[0], owns_figure=ax is None)
    for panel, pair in zip(axes[len(columns) :], pairs, strict=False):
        _draw_surface(panel, fit, schema, pair, sides[response], response)
    return drawn(axes)


def used_columns(fit: MarsFit) -> list[int]:
    """Return the model's columns, the most important first."""
    ranked = importances(fit.trace, len(fit.ranges.lowest))
    return [at for at in np.argsort(-ranked.rss, kind="stable").tolist() if ranked.n_subsets[at]]


def used_pairs(fit: MarsFit) -> list[tuple[int, ...]]:
    """Return the two-way interactions, first those that pruning would keep longest."""
    trace = fit.trace
    places = {submodel.newest: place for place, submodel in enumerate(trace.submodels)}
    lasting = [places[number] for number in trace.kept(trace.size)]
    groups = anova_groups(fit.model)
    ranked = sorted(groups, key=lambda columns: min(lasting[term] for term in groups[columns]))
    return [columns for columns in ranked if len(columns) == 2]


def _draw_effect(ax: Axes, fit: MarsFit, column: Column, position: int, sides: list[str]) -> None:
    grid = column_grid([fit], column, position, 200)
    effects = average_effect(fit.model, {position: grid.values})
    at_gap = average_effect(fit.model, {position: np.array([np.nan])})[0]
    draw_curves(ax, column, grid, effects, at_gap, sides, "model output")
    is_knot = np.isin(grid.values, grid.knots)
    for effect, colour in zip(effects.T, series_colours(len(sides)), strict=True):
        ax.plot(grid.places[is_knot], effect[is_knot], "o", color=colour, markersize=3.5)


def draw_curves(
    ax: Axes,
    column: Column,
    grid: Grid,
    effects: Floats,
    at_gap: Floats,
    sides: list[str],
    kind: str,
) -> None:
    """Draw a column of `effects` for each of `sides`; `kind` names them together."""
    for k, colour in enumerate(series_colours(len(sides))):
        name = f" {label(sides[k], 30)}" if len(sides) > 1 else None
        ax.plot(grid.places, effects[:, k], "o" if grid.levels else "-", color=colour, label=name)
        if grid.has_gaps and not grid.levels:
            ax.axhline(at_gap[k], color=colour, linestyle=":", linewidth=1)
    if grid.levels:
        ax.set_xlim(-0.5, len(grid.levels) - 0.5)
    elif grid.has_gaps:
        note: dict[str, Any] = {"ha": "right", "va": "top", "fontsize": 7, "color": MUTED}
        ax.text(1.0, 1.0, "dotted: where missing", transform=ax.transAxes, **note)
    _label(ax.xaxis, column, grid)
    ax.set_ylabel(label(sides[0] if len(sides) == 1 else kind, Y_WIDTH), fontsize=9)


def _draw_surface(
    ax: Axes, fit: MarsFit, schema: Schema, pair: tuple[int, ...], side: str, response: int
) -> None:
    across, up = (column_grid([fit], schema.columns[at], at, 60) for at in pair)
    x, y = np.meshgrid(across.values, up.values)
    effect = average_effect(fit.model, {pair[0]: x.ravel(), pair[1]: y.ravel()})[:, response]
    heights = effect.reshape(x.shape)
    mesh = ax.pcolormesh(across.places, up.places, heights, shading="nearest", rasterized=True)
    if not across.levels and not up.levels and min(heights.shape) > 1 and np.ptp(heights) > 0:
        ax.contour(x, y, heights, colors="white", linewidths=0.5, linestyles="solid")
    bar = ax.figure.colorbar(mesh, ax=ax)
    bar.ax.tick_params(labelsize=7)
    bar.set_label(label(side, Y_WIDTH), fontsize=8)
    _label(ax.xaxis, schema.columns[pair[0]], across)
    _label(ax.yaxis, schema.columns[pair[1]], up)


def _label(axis: Any, column: Column, grid: Grid) -> None:
    label_axis(axis, column)
    if grid.levels:
        label_levels(axis, grid.levels)


def plot_path(trace: MarsTrace, n_rows: float, ax: Any) -> Axes:
    (panel,) = panels(1, ax)
    sizes = np.arange(1, len(trace.submodels) + 1)
    training = np.array([submodel.rss / n_rows for submodel in trace.submodels])
    scores = np.array([submodel.gcv for submodel in trace.submodels])
    panel.plot(sizes, np.where(np.isfinite(scores), scores, np.nan), ".-", color=MAIN, label="GCV")
    if trace.cv_errors:
        panel.plot(sizes[: len(trace.cv_errors)], trace.cv_errors, ".-", color=ACCENT, label="CV")
    panel.plot(sizes, training, color=MUTED, label="training error")
    panel.axvline(trace.size, color=ACCENT, linestyle=":", label=f"chosen: {trace.size}")
    panel.set(xlabel="terms", ylabel="mean squared error", ylim=(0.0, 1.3 * training[0] or 1.0))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend(frameon=False, fontsize=8)
    return panel
