"""A box among its rows."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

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
    shared_legend,
)
from hingebox.prim.box import Box
from hingebox.table.inputs import column_positions
from hingebox.table.schema import Column
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.prim.evidence import quasi_p
from hingebox_reference.prim.limits import Limit, without

MOST_PAIRED_COLUMNS, MOST_POINTS, MOST_BINS, ROWS_PER_BIN = 4, 5000, 20, 10


class _Axis:
    """A column as positions: levels stand at 0, 1, ..., and gaps to the right of everything."""

    def __init__(self, x: Floats, column: Column, limit: Limit) -> None:
        self.column, self.limit, self.has_gaps = column, limit, bool(np.isnan(x).any())
        self.names = [str(level) for level in column.labels]
        numbers = x[~np.isnan(x)]
        if self.names or not numbers.size:
            self.low, self.high, self.pad = 0.0, max(0.0, len(self.names) - 1.0), 0.45
            self.gap = self.high + 1.0
        else:
            self.low, self.high = float(numbers.min()), float(numbers.max())
            self.pad = 0.03 * (self.high - self.low) or 0.45
            self.gap = self.high + 4 * self.pad
        self.positions: Floats = np.where(np.isnan(x), self.gap, x)

    def jittered(self, random: np.random.Generator) -> Floats:
        is_stacked = (self.positions == self.gap) | bool(self.names)
        shifts: Floats = is_stacked * self.pad * random.uniform(-0.7, 0.7, len(is_stacked))
        return self.positions + shifts

    def admitted(self) -> list[tuple[float, float]]:
        """Return the stretches of the axis that the limit admits."""
        _, low, high, levels, gaps, _ = self.limit
        places = [self.gap] if gaps and self.has_gaps else []
        stretches = []
        if self.names:
            every = (at for at in range(len(self.names)) if low <= at <= high)
            places = sorted([*(every if levels is None else levels), *places])
        elif low <= high:
            stretches.append((max(low, self.low - self.pad), min(high, self.high + self.pad)))
        for place in places:
            joins = self.names and stretches and place - stretches[-1][1] < 1
            stretches.append((stretches.pop()[0] if joins else place - self.pad, place + self.pad))
        return stretches

    def label(self, axis: Any) -> None:
        column = self.column
        if self.names:
            label_axis(axis, Column(column.name))
            label_levels(axis, self.names + ["missing"] * self.has_gaps)
            return
        label_axis(axis, column._replace(name=column.name + " (far end: missing)" * self.has_gaps))


def plot_pairs(box: Box, ax: Any, wanted: Any) -> Any:
    sample, columns = box._required_sample, box._study.columns
    search, limits = sample.search, {limit.column: limit for limit in box._limits}
    places = column_positions([column.name for column in columns], wanted, "features")
    if not places:
        places = sorted(limits, key=lambda at: quasi_p(search, box._limits, at))
        places = places[:MOST_PAIRED_COLUMNS]
    others = [at for at in range(len(columns)) if at not in places]
    places += others[: max(0, 2 - len(places))]
    random, rows = np.random.default_rng(0), np.flatnonzero(search.open_weights)
    rows = random.choice(rows, MOST_POINTS, replace=False) if len(rows) > MOST_POINTS else rows
    rows = rows[np.argsort(search.response[rows], kind="stable")]
    values, y = search.table.values[rows], search.settings.sign * search.response[rows]
    axes = [_Axis(values[:, at], columns[at], limits.get(at, Limit(at))) for at in places]
    name = box._study.response_name
    if len(axes) == 1:
        axes.append(_Axis(y, Column(name), Limit(0)))
    pairs = list(combinations(axes, 2))
    drawn_panels = panels(len(pairs), ax, size=(3.8, 3.3))
    is_hit = search.response[rows] > sample.totals.lowest
    for panel, (across, up) in zip(drawn_panels, pairs, strict=True):
        xs, ys = across.jittered(random), up.jittered(random)
        style: dict[str, Any] = {"s": 7, "linewidths": 0, "rasterized": len(rows) > 2000}
        if sample.is_binary:
            panel.scatter(xs[~is_hit], ys[~is_hit], color="#BBBBBB", label="other rows", **style)
            panel.scatter(xs[is_hit], ys[is_hit], color=MAIN, label="of interest", **style)
        else:
            dots = panel.scatter(xs, ys, c=y, cmap="viridis", **style)
        for left, right in across.admitted():
            for bottom, top in up.admitted():
                size = right - left, top - bottom
                panel.add_patch(Rectangle((left, bottom), *size, fill=False, color=ACCENT, lw=1.5))
        across.label(panel.xaxis)
        up.label(panel.yaxis)
    if sample.is_binary:
        shared_legend(drawn_panels[0], ax is None)
    else:
        drawn_panels[0].figure.colorbar(dots, ax=drawn_panels, label=label(name), shrink=0.7)
    return drawn(drawn_panels)


def plot_sensitivity(box: Box, ax: Any) -> Any:
    sample, columns = box._filled_sample, box._study.columns
    if not box._limits:
        raise InputError("The box has no limits to draw.")
    search, drawn_panels = sample.search, panels(len(box._limits), ax, size=(3.8, 3.0))
    for panel, limit in zip(drawn_panels, box._limits, strict=True):
        rows = np.flatnonzero(
            search.holds(without(box._limits, limit.column)) * search.open_weights
        )
        axis = _Axis(search.table.values[rows, limit.column], columns[limit.column], limit)
        y = search.settings.sign * search.response[rows]
        places, means, shares = _binned_means(axis, y, search.weights[rows])
        joined = (places < axis.high + axis.pad) & (not axis.names)
        panel.plot(places[joined], means[joined], color=MAIN, linewidth=1)
        name = "within the other limits (larger for more rows)"
        panel.scatter(places, means, 4 + 36 * shares, MAIN, linewidths=0, label=name)
        panel.axhline(box.mean, color=MUTED, linewidth=1, linestyle="--", label="the box")
        for start, end in axis.admitted():
            panel.axvspan(start, end, color=ACCENT, alpha=0.15, linewidth=0)
        axis.label(panel.xaxis)
        panel.set_ylabel(label(f"mean of {box._study.response_name}", Y_WIDTH), fontsize=9)
        panel.set_title(f"quasi-p {quasi_p(search, box._limits, limit.column):.2g}", fontsize=9)
    shared_legend(drawn_panels[0], ax is None)
    return drawn(drawn_panels)


def _binned_means(axis: _Axis, y: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each bin's mean position and response, and relative size. No bin spans a side."""
    x = axis.positions
    edges = np.unique(x)
    if not axis.names and len(edges) > MOST_BINS:
        n_bins = min(MOST_BINS, max(2, len(x) // ROWS_PER_BIN))
        sides = [axis.limit.low, np.nextafter(axis.limit.high, np.inf), axis.gap]
        edges = np.unique([*np.quantile(x, np.arange(1, n_bins) / n_bins), *sides])
    bins = np.unique(np.searchsorted(edges, x, side="right"), return_inverse=True)[1]
    sizes = np.bincount(bins, weights)
    places, means = (np.bincount(bins, weights * values) / sizes for values in (x, y))
    return places, means, sizes / sizes.max()
