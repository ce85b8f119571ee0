"""Boxes drawn as bars: each limit within the training range of its column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hingebox.plotting import MAIN, MUTED, label, panels
from hingebox.prim.box import Box
from hingebox.prim.wording import side_text
from hingebox.table.schema import Column, format_number
from hingebox.text import shorten
from hingebox_reference.prim.limits import Limit

TRACK = "#E3E3E3"
LABEL_WIDTH, MOST_CHARACTERS = 46, 300
INCHES_PER_LINE, LINES_BETWEEN = 0.15, 1.1
MOST_LINES = 220
# The start and the width of the bar for gaps, beside a track that runs from 0 to 1.
GAP_BAR = (1.04, 0.08)


def plot_limits(titled: Sequence[tuple[str, Box]], ax: Any, if_empty: str = "") -> Axes:
    """Draw all boxes on one panel, from the top down. Its y axis counts lines of text."""
    (panel,) = panels(1, ax)
    panel.spines[["left", "bottom"]].set_visible(False)
    ticks, names, depth = [], [], 0.0
    for number, (title, box) in enumerate(titled):
        if depth > MOST_LINES:
            panel.text(0.0, depth + 1.0, f"and {len(titled) - number} more boxes", fontsize=9)
            depth += 2.0
            break
        heading = _heading(title, box)
        panel.text(0.0, depth + 0.6, heading, fontsize=8.5, weight="bold", va="top")
        depth += heading.count("\n") + 2.2
        columns = box._study.columns
        spans = box._study.spans if box._sample is None else box._sample.ruler.spans(box._limits)
        assert spans is not None
        for limit, shown in zip(box._limits, box.limits.values(), strict=True):
            name = label(shorten(shown.text, MOST_CHARACTERS), LABEL_WIDTH)
            height = name.count("\n") + 1 + LINES_BETWEEN
            ticks.append(depth + height / 2)
            names.append(name)
            _draw_limit(
                panel, ticks[-1], limit, columns[limit.column], spans[limit.column].tolist()
            )
            depth += height
    if not titled:
        panel.text(0.5, 1.0, label(if_empty, 50), ha="center", va="center")
    has_gaps = any(limit.gaps for _, box in titled for limit in box._limits)
    panel.set(
        xlim=(-0.02, 1.02 + has_gaps * (sum(GAP_BAR) - 1.0)), ylim=(max(depth, 2.0), 0.0), xticks=[]
    )
    panel.set_yticks(ticks, names)
    panel.tick_params(length=0)
    if ax is None:
        panel.figure.set_size_inches(8.0, 0.4 + INCHES_PER_LINE * max(depth, 6.0))  # type: ignore[union-attr]
    return panel


def _heading(title: str, box: Box) -> str:
    name = box._study.response_name
    if not box._has_figures:
        return label(name, 64)
    figures = f"mean {format_number(box.mean, digits=4)}, support {box.support:.3f}"
    lead = f"{title}, {name}" if title else name
    return label(f"{lead}: {figures}, coverage {box.coverage:.3f}", 64)


def _draw_limit(panel: Axes, y: float, limit: Limit, column: Column, span: list[float]) -> None:
    """Draw a grey track for the column's range or levels, and colour what the limit admits."""
    if limit.gaps:
        panel.broken_barh([GAP_BAR], (y - 0.4, 0.6), color=MAIN)
        _note(panel, GAP_BAR[0] + GAP_BAR[1] / 2, y, "missing", "center")
    if column.labels:
        edges = np.linspace(0.0, 1.0, len(column.labels) + 1)
        flags = [at for at in (0, 1) if limit.low <= at <= limit.high]
        admitted = np.isin(
            np.arange(len(edges) - 1), flags if limit.levels is None else limit.levels
        )
        bars = [(start, 0.94 * edges[1]) for start in edges[:-1] + 0.03 * edges[1]]
        panel.broken_barh(bars, (y - 0.4, 0.6), color=np.where(admitted, MAIN, TRACK).tolist())
        labels = [str(level) for level in column.labels]
        if max(map(len, labels)) * len(labels) <= 70:
            for middle, text in zip(edges[:-1] + edges[1] / 2, labels, strict=True):
                _note(panel, middle, y, label(text, 70), "center")
        return
    lowest, highest = span
    start, end = (np.clip(limit[1:3], lowest, highest) - lowest) / (highest - lowest or 1.0)
    panel.broken_barh([(0.0, 1.0)], (y - 0.4, 0.6), color=TRACK)
    if limit.low <= limit.high:
        panel.broken_barh([(start, max(end - start, 0.004))], (y - 0.4, 0.6), color=MAIN)
    slack = 1e-3 * (highest - lowest)
    _note(panel, 0.0, y, side_text(lowest, slack, column), "left")
    _note(panel, 1.0, y, side_text(highest, slack, column), "right")


def _note(panel: Axes, x: float, y: float, text: str, align: str) -> None:
    panel.text(x, y + 0.3, text, fontsize=6.5, color=MUTED, ha=align, va="top")
