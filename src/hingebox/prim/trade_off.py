"""The trade-off between coverage and mean along a trajectory."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from hingebox.plotting import ACCENT, MUTED, drawn, label, panels, say_none
from hingebox.prim.trajectory import Trajectory
from hingebox.text import count_of

# Step numbers keep this share of the panel apart.
LABEL_SPACING = 0.06
MOST_PANELS = 4
MOST_IN_LEGEND = 10


def plot_choices(choices: Sequence[tuple[Trajectory, int]], ax: Any, if_empty: str) -> Any:
    """Draw the trajectories of a rule list's first boxes, each with its chosen step."""
    drawn_panels = panels(min(len(choices), MOST_PANELS) or 1, ax, size=(5.6, 3.6), per_row=2)
    if not choices:
        say_none(drawn_panels[0], label(if_empty, 50))
    for number, (panel, (trajectory, step)) in enumerate(zip(drawn_panels, choices, strict=False)):
        _draw(panel, trajectory, step)
        among = f" (the first {MOST_PANELS} of {len(choices)} are drawn)"
        is_cut = number == 0 and len(choices) > MOST_PANELS
        panel.set_title(f"Box {number}" + among * is_cut, fontsize=9)
    return drawn(drawn_panels)


def plot_trade_off(trajectory: Trajectory, ax: Any) -> Axes:
    (panel,) = panels(1, ax, size=(6.8, 4.4))
    _draw(panel, trajectory, None)
    return panel


def _draw(panel: Axes, trajectory: Trajectory, chosen: int | None) -> None:
    table, study, sample = trajectory._columns(), trajectory._study, trajectory._sample
    coverage, mean, n_limits = table["coverage"], table["mean"], table["n_limits"]
    panel.plot(coverage, mean, color=MUTED, linewidth=0.8, label="training rows")
    if "cv_mean" in table:
        held_out = table["cv_coverage"], table["cv_mean"]
        panel.plot(*held_out, ".--", color=ACCENT, linewidth=1, markersize=4, label="held out")
    counts = np.unique(n_limits)
    named = counts[:: math.ceil(len(counts) / MOST_IN_LEGEND)]
    for count, shade in zip(counts, np.linspace(0.0, 0.9, len(counts)), strict=True):
        name = count_of(count, "limit") if count in named else None
        steps, colour = n_limits == count, colormaps["viridis"](shade)
        panel.scatter(coverage[steps], mean[steps], s=22, color=colour, zorder=3, label=name)
    if chosen is not None:
        ring: dict[str, Any] = {"markersize": 12, "fillstyle": "none", "color": "black"}
        panel.plot(coverage[chosen], mean[chosen], "o", label="chosen", **ring)
    points = np.column_stack([coverage, mean])
    scaled, last = points / np.maximum(np.ptp(points, axis=0), 1e-300), np.full(2, np.inf)
    for step, point in enumerate(scaled):
        if math.dist(point, last) > LABEL_SPACING:
            panel.annotate(str(step), points[step], (4, 3), textcoords="offset points", fontsize=7)
            last = point
    is_share = study.target_class is not None or study.threshold is not None
    is_share |= sample is not None and sample.is_binary and 0 <= mean.min() <= mean.max() <= 1
    figure = "density" if is_share else "mean"
    panel.set(xlabel="coverage", ylabel=label(f"{figure} of {study.response_name}", 40))
    panel.legend(loc="upper left", bbox_to_anchor=(1.0, 1.0), fontsize=7, frameon=False)
