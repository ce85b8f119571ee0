"""Pictures of an additive model's terms, each with its band and rug."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hingebox.gam.base import BaseGAM, gam_kernels
from hingebox.plotting import (
    ACCENT,
    MUTED,
    drawn,
    label,
    label_axis,
    label_levels,
    panels,
    series_colours,
    shared_legend,
)
from hingebox.table.inputs import column_positions
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.gam.curves import Bundle, wrap
from hingebox_reference.gam.model import Term

MOST_PANELS, MOST_LEVELS, MOST_RUG_TICKS = 12, 25, 2000


def plot_terms(model: BaseGAM, ax: Any, wanted: Any, rows: Floats | None, level: float) -> Any:
    record = model._record
    chosen = _choose(model, wanted)
    axes = panels(len(chosen), ax, per_row=3 if len(chosen) < 10 else 4)
    if rows is not None:
        rows = rows[:: 1 + len(rows) // MOST_RUG_TICKS]
    upright = []
    for at, panel in zip(chosen, axes, strict=True):
        term = record.terms[at]
        if term.kind == "surface":
            _surface(model, term, panel, rows)
            continue
        if model._schema.columns[term.columns[0]].labels:
            _levels(model, at, panel, level)
        else:
            _curve(model, at, panel, rows, level)
        panel.axhline(0.0, color=MUTED, linewidth=0.6, zorder=0)
        df = sum(own.df for own in term.statistics)
        panel.set_title(f"df {df:.1f}", fontsize=8, loc="right", color=MUTED)
        upright.append(panel)
    _finish(model, upright, owns_figure=ax is None)
    return drawn(axes)


def _choose(model: BaseGAM, wanted: Any) -> list[int]:
    if wanted is not None:
        chosen = column_positions(model.term_names_, wanted, "terms")
        if not chosen:
            raise InputError("terms is empty, so there is nothing to draw.")
        return chosen
    sizes = model._statistic("deviation").max(axis=1)
    largest = np.argsort(-sizes, kind="stable")[:MOST_PANELS]
    return sorted(largest[sizes[largest] > 0].tolist()) or [0]


def _term_band(model: BaseGAM, at: int, x: Floats, level: float) -> Floats:
    """Return predictors by the two ends by the values of x."""
    values = np.full((len(x), model.n_features_in_), np.nan)
    values[:, model._record.terms[at].columns[0]] = x
    return model._bands(values, level)[:, at].transpose(1, 2, 0)


def _style(model: BaseGAM, k: int) -> dict[str, Any]:
    classes = model._schema.target.classes
    # Matplotlib leaves out of a legend any label that starts with an underscore.
    name = " " + label(classes[k], 16) if len(classes) > 2 else None
    return {"color": series_colours(len(model._sides))[k], "label": name}


def _curve(model: BaseGAM, at: int, panel: Axes, rows: Floats | None, level: float) -> None:
    term = model._record.terms[at]
    curve, column = term.effect.curves[0], model._schema.columns[term.columns[0]]
    knots = curve.knots
    x = np.union1d(np.linspace(knots[0], knots[-1], 200), knots)
    for k, (low, high) in enumerate(_term_band(model, at, x, level)):
        style = _style(model, k)
        alpha = 0.2 if len(term.statistics) < 4 else 0.07
        panel.fill_between(x, low, high, color=style["color"], alpha=alpha, linewidth=0)
        panel.plot(x, (low + high) / 2, linewidth=1.5, **style)
        if term.statistics[k].gap_effect and len(term.statistics) > 1:
            panel.axhline(curve.at_gap[k], color=style["color"], linestyle=":", linewidth=1)
        elif term.statistics[k].gap_effect:
            panel.axhline(curve.at_gap[k], color=ACCENT, linestyle=":", label="if missing")
            panel.legend(fontsize=7, frameon=False)
    ticks = term.rug if rows is None else rows[:, curve.column]
    ticks = wrap(ticks, knots[0], knots[-1] - knots[0]) if curve.is_cyclic else ticks
    panel.vlines(ticks, 0, 0.04, transform=panel.get_xaxis_transform(), color=MUTED, linewidth=0.6)
    label_axis(panel.xaxis, column)


def _levels(model: BaseGAM, at: int, panel: Axes, level: float) -> None:
    """Of many levels, show the heaviest. The bars at the foot show their weights."""
    term = model._record.terms[at]
    column = model._schema.columns[term.columns[0]]
    names = [*map(str, column.labels), "(missing)"]
    weights = term.rug
    if term.kind != "factor":
        share = float(np.mean(term.rug > 0.5)) if term.rug.size else 0.5
        known = [1.0] * len(column.levels) or [1.01 - share, 0.01 + share]
        weights = np.array([*known, 0.01 * any(own.gap_effect for own in term.statistics)])
    shown = np.sort(
        np.argsort(-weights, kind="stable")[: min(MOST_LEVELS, (weights > 0).sum() or 1)]
    )
    places = np.arange(len(shown))
    bands = _term_band(model, at, np.where(shown < len(names) - 1, shown, np.nan), level)
    for k, (low, high) in enumerate(bands):
        x = places + 0.6 * (k - (len(bands) - 1) / 2) / len(bands)
        panel.errorbar(x, (low + high) / 2, (high - low) / 2, fmt="o", ms=4, **_style(model, k))
    widths = 0.45 * weights[shown] / max(weights.max(), 1e-300)
    foot = panel.get_xaxis_transform()
    panel.hlines(
        [0.015] * len(shown), places - widths, places + widths, MUTED, transform=foot, lw=3
    )
    label_levels(panel.xaxis, [names[number] for number in shown])
    panel.set_xlim(-0.6, len(shown) - 0.4)
    panel.set_xlabel(label(column.name), fontsize=9)


def _surface(model: BaseGAM, term: Term, panel: Axes, rows: Floats | None) -> None:
    """With three or more classes, show the class for which the surface varies most."""
    grid = np.meshgrid(*(np.linspace(c.knots[0], c.knots[-1], 60) for c in term.effect.curves))
    values = np.full((grid[0].size, model.n_features_in_), np.nan)
    values[:, term.columns] = np.column_stack([side.ravel() for side in grid])
    k = int(np.argmax([own.deviation for own in term.statistics]))
    chunks = Bundle([term.effect]).chunks(values, gam_kernels().evaluate)
    heights = np.concatenate([functions[k] for _, functions in chunks]).reshape(grid[0].shape)
    reach = float(np.abs(heights).max()) or 1.0
    filled = panel.contourf(*grid, heights, np.linspace(-reach, reach, 16), cmap="RdBu_r")
    bar = panel.figure.colorbar(filled, ax=panel, ticks=[-reach, 0, reach], format="%.2g")
    bar.ax.tick_params(labelsize=8)
    if rows is not None:
        panel.plot(*rows[:, term.columns].T, ".", color="black", ms=1, alpha=0.4)
    title = f"{label(model._sides[k], 24)}, df {term.statistics[k].df:.1f}"
    panel.set_title(title, fontsize=8, loc="right", color=MUTED)
    for axis, column in zip((panel.xaxis, panel.yaxis), term.columns, strict=True):
        label_axis(axis, model._schema.columns[column])


def _finish(model: BaseGAM, axes: list[Axes], owns_figure: bool) -> None:
    """Give all panels one scale, so that terms compare; a band that flares may run off it."""
    if not axes:
        return
    heights = np.concatenate([np.ravel(line.get_ydata()) for panel in axes for line in panel.lines])
    margin = 0.3 * np.ptp(heights)
    low = max(min(panel.get_ylim()[0] for panel in axes), heights.min() - margin)
    high = min(max(panel.get_ylim()[1] for panel in axes), heights.max() + margin)
    for panel in axes if low < high else []:
        panel.set_ylim(low - 0.04 * (high - low), high)
    sides = model._sides
    name = f"effect on {sides[0] if len(sides) == 1 else 'the score'}"
    axes[0].set_ylabel(label(name, 28), fontsize=9)
    if len(sides) > 1:
        shared_legend(axes[0], owns_figure)
