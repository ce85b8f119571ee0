"""A tree drawn from left to right, so that each leaf has a line of its own.

Lengths are in units of the font size, and each branch is as long as its label. A tree that would
then be too wide for a page is indented instead, with a line for every node.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from hingebox.cart.words import Wording
from hingebox.plotting import ACCENT, MUTED, figure_of, label, panels, series_colours
from hingebox.table.schema import Label
from hingebox.text import short_names

FONT_SIZE, POINTS_PER_INCH = 8.5, 72
LINE, PADDING, BAR, INDENT, WIDEST = 1.2, 0.6, 5.0, 1.6, 90.0
LABEL_WIDTH, LONGEST_NAME, LONGEST_LEVEL, MOST_LEVELS_SHOWN = 26, 44, 22, 4


class Spot(NamedTuple):
    """Where a node's branch ends, the branch's label, and where that ends."""

    x: float
    y: float
    text: str
    end: float


def draw_tree(wording: Wording, path: list[int], max_leaves: int, ax: Any) -> Axes:
    wording = _with_short_names(wording)
    tree, shown = wording.model.tree, wording.shown_nodes(max_leaves)
    spots, parents = _branching(wording, shown), tree.parents()
    if is_indented := max(spot.end for spot in spots.values()) > WIDEST:
        spots = _indented(wording, shown)
    tips = {node: n_leaves for node, n_leaves in shown if n_leaves}
    outcomes = {node: label(wording.outcome(node, 4), 80) for node in tips}
    sizes = {node: wording.size(node) + (f" in {n:,} leaves" * (n > 1)) for node, n in tips.items()}
    title = label(wording.heading, 80)
    outcome_x = max(spot.end for spot in spots.values()) + PADDING
    bar_x = outcome_x + max(1.2 * _width(title), *map(_width, outcomes.values())) + 3 * PADDING
    width = bar_x + BAR + PADDING + max(map(_width, sizes.values()))
    height = max(spot.y for spot in spots.values()) + 1.5
    panel, size = _panel(width, height + 2.0, ax)

    def write(x: float, y: float, text: str, va: str = "center", **style: Any) -> None:
        panel.text(x, y, text, fontsize=size, va=va, **style)

    for node, (x, y, text, _) in spots.items():
        start, colour = spots[parents[node]], ACCENT if node in path else MUTED
        thickness = (0.7 + 2.5 * tree.weights[node] / tree.weights[0]) * size / FONT_SIZE
        xs = [start.x if node else 0.0] * 2 + [outcome_x if node in tips else x]
        panel.plot(xs, [start.y, y, y], color=colour, lw=thickness, zorder=1 + (node in path))
        ink = ACCENT if node in path else "black"
        if is_indented:
            write(x + PADDING, y, text, color=ink, bbox={"fc": "white", "ec": "none", "pad": 1.5})
        else:
            write(start.x + PADDING, y - 0.3, text, va="bottom", color=ink)
    heaviest = max(tree.weights[node] for node in tips)
    for node, fill in zip(tips, _fills(wording, list(tips)), strict=True):
        y, length = spots[node].y, BAR * tree.weights[node] / heaviest
        box = {"boxstyle": "round,pad=0.3", "fc": fill, "ec": ACCENT if node in path else "none"}
        write(outcome_x + PADDING, y, outcomes[node], bbox=box)
        panel.barh(y, length, 0.8, bar_x, color=MUTED, alpha=0.5)
        write(bar_x + length + PADDING / 2, y, sizes[node], color="#555555")
    write(outcome_x + PADDING, -0.7, title, fontweight="bold")
    write(bar_x, -0.7, "rows", fontweight="bold")
    panel.set(xlim=(-0.3, width), ylim=(height, -2.0))
    return panel


def _with_short_names(wording: Wording) -> Wording:
    def short(labels: tuple[Label, ...], most: int) -> tuple[str, ...]:
        return tuple(short_names(list(map(str, labels)), most))

    schema = wording.schema.with_short_names(LONGEST_NAME)
    columns = tuple(c._replace(levels=short(c.levels, LONGEST_LEVEL)) for c in schema.columns)
    names = short(schema.target.names, LONGEST_NAME)
    classes = short(schema.target.classes, LONGEST_NAME)
    target = schema.target._replace(names=names, classes=classes)
    return wording._replace(schema=schema._replace(columns=columns, target=target))


def _branching(wording: Wording, shown: list[tuple[int, int]]) -> dict[int, Spot]:
    """Stack the tips, leaving room above each for the tallest label since the tip before."""
    tree, spots, y, n_lines = wording.model.tree, {0: Spot(1.0, 1.5, "", 1.0)}, 0.0, 1
    parents = tree.parents().tolist()
    for node, n_leaves in shown[1:]:
        text = label(wording.branch(parents[node], node, MOST_LEVELS_SHOWN), LABEL_WIDTH)
        n_lines = max(n_lines, text.count("\n") + 1)
        if n_leaves:
            y, n_lines = y + n_lines * LINE + 1.0, 1
        x = spots[parents[node]].x + _width(text) + 2 * PADDING
        spots[node] = Spot(x, y, text, x)
    for node, n_leaves in reversed(shown):
        if not n_leaves:
            middle = (spots[node + 1].y + spots[tree.right[node]].y) / 2
            spots[node] = spots[node]._replace(y=middle)
    return spots


def _indented(wording: Wording, shown: list[tuple[int, int]]) -> dict[int, Spot]:
    spots, y, parents = {0: Spot(1.0, 0.0, "", 1.0)}, 0.0, wording.model.tree.parents().tolist()
    for (node, n_leaves), (_, before) in zip(shown[1:], shown, strict=False):
        text = label(wording.branch(parents[node], node, MOST_LEVELS_SHOWN), 999)
        x, y = spots[parents[node]].x + INDENT, y + (1.9 if n_leaves and before else 1.5)
        spots[node] = Spot(x, y, text, x + _width(text) + 2 * PADDING)
    return spots


def _width(text: str) -> float:
    font, measure = FontProperties(size=10), text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n")) * 0.106


def _panel(width: float, height: float, ax: Any) -> tuple[Axes, float]:
    """Return axes, and the font size at which the drawing fits them."""
    inches = np.array([width, height]) * FONT_SIZE / POINTS_PER_INCH
    (panel,) = panels(1, ax)
    panel.set_axis_off()
    if ax is None:
        figure_of(panel).set_size_inches(*(inches + 0.1))
        return panel, FONT_SIZE
    room = np.array(panel.bbox.size) / panel.figure.dpi
    return panel, FONT_SIZE * min(1.2, *(room / inches))


def _fills(wording: Wording, nodes: list[int]) -> list[Any]:
    """Colour leaves by class, or from light to dark by their mean."""
    values = wording.model.tree.predictions[nodes]
    if colours := series_colours(len(wording.schema.target.classes)):
        return [to_rgba(colours[int(value)], 0.3) for value in values]
    shares = (values - values.min()) / (np.ptp(values) or 1.0)
    return list(colormaps["Blues"](0.08 + 0.47 * shares))
