"""Pictures of a mixture's tree, and of its likelihood."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hingebox.hme.shapes import expert_names, node_names
from hingebox.hme.summary import EMPTY_ROWS
from hingebox.hme.tables import deviations, term_names
from hingebox.plotting import ACCENT, MAIN, MUTED, label, panels, series_colours
from hingebox.table.schema import Schema, format_number
from hingebox.text import short_names
from hingebox_reference.arrays import Floats
from hingebox_reference.hme.fit import HmeFit
from hingebox_reference.hme.trace import HmeTrace
from hingebox_reference.hme.tree import levels

TERMS_PER_NODE = 3
MOST_DESCRIBED = 27
MOST_INCHES = 24.0
LONGEST_NAME = 50


def plot_tree(fit: HmeFit, schema: Schema, ax: Any = None) -> Axes:
    """The root is on the left, so that long names have room."""
    model, trace = fit
    shape, n_experts = model.shape, len(trace.shares)
    names = term_names(model.features, schema)[1:]
    terms = [label(name, 2 * LONGEST_NAME) for name in short_names(names, LONGEST_NAME)]
    width = 0.8 + 0.065 * max([22, *map(len, terms)])
    height = min(0.85 * n_experts + 0.4, MOST_INCHES)
    (panel,) = panels(1, ax, (width * (len(shape) + 1), height))

    def node(depth: int, at: int, count: int, lines: list[str], colour: Any) -> None:
        if trace.shares.reshape(count, -1)[at].sum() * schema.effective_rows < EMPTY_ROWS:
            lines = [lines[0].partition(":")[0] + ": empty"]
        text = "\n".join(lines if n_experts <= MOST_DESCRIBED else lines[:1])
        box = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": colour, "lw": 1.5}
        panel.text(depth, (at + 0.5) / count, text, ha="center", va="center", size=8, bbox=box)

    for depth, level in enumerate(levels(shape)):
        below = trace.shares.reshape(level.n_gates, level.n_children, -1).sum(axis=2)
        gates = level.of(model.parameters.gates)
        for at, name in enumerate(node_names(shape, depth)):
            for child, share in enumerate(below[at], start=at * level.n_children):
                heights = (at + 0.5) / level.n_gates, (child + 0.5) / below.size
                panel.plot([depth, depth + 1], heights, color=MUTED, lw=0.6 + 7 * share, zorder=1)
            title = f"gate {name}: {below[at].sum():.0%}" if depth else "root gate"
            node(depth, at, level.n_gates, [title, *_strongest(gates[at], terms)], MUTED)
    colours = series_colours(n_experts)
    for at, name in enumerate(expert_names(shape)):
        title = f"expert {name}: {trace.shares[at]:.0%}"
        if model.parameters.variances.shape[1] == 1:
            title += f", sd {format_number(deviations(model)[at, 0], digits=3)}"
        lines = [title, *_strongest(model.parameters.experts[at], terms)]
        node(len(shape), at, n_experts, lines, colours[at])
    panel.set(xlim=(-0.5, len(shape) + 0.5), ylim=(1.0, 0.0))
    panel.set_axis_off()
    key = "↑ raises an expert's prediction, or the odds of a gate's lower branch"
    panel.set_title(f"Shares of the rows, and the strongest inputs\n{key}", fontsize=8)
    return panel


def _strongest(coef: Floats, terms: list[str]) -> list[str]:
    """Name the largest standardized coefficients, with their sign if there is only one score."""
    sizes = np.abs(coef[:, 1:]).max(axis=0)
    lines = []
    for at in np.argsort(-sizes, kind="stable")[:TERMS_PER_NODE]:
        if sizes[at] > 0.05 * sizes.max():
            mark = "•" if len(coef) > 1 else "↑" if coef[0, at + 1] > 0 else "↓"
            lines.append(f"{mark} {terms[at]}")
    return lines


def plot_likelihood(trace: HmeTrace, ax: Any = None) -> Axes:
    (panel,) = panels(1, ax)
    panel.plot(trace.log_likelihoods, ".-", color=MAIN, markersize=3, label="log-likelihood")
    panel.plot(trace.objectives, ".-", color=ACCENT, markersize=3, label="less the penalty")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.set(xlabel="EM pass" if trace.converged else "EM pass (not converged)")
    panel.set(ylabel="total over the rows")
    panel.legend(frameon=False, fontsize=8, loc="lower right")
    return panel
