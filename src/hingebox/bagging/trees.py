"""Members drawn as trees of their terms, in which a child is its parent times one factor."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from hingebox.mars.terms import name_term
from hingebox.plotting import ACCENT, MAIN, MUTED, drawn, label, panels, say_none
from hingebox.table.schema import format_number
from hingebox.text import shorten
from hingebox_reference.arrays import Floats
from hingebox_reference.bagging.reading import Node, term_tree
from hingebox_reference.mars.terms import Term

MOST_LETTERS = 56
MOST_NAME_LETTERS = 28
MOST_LETTERS_SIDE_BY_SIDE = 85
INCHES_PER_LETTER = 0.075
INCHES_PER_LEAF = 0.27


def plot_trees(members: Sequence[Any], weights: Floats, ax: Any) -> Any:
    trees = [term_tree(member._fit.model.terms) for member in members]
    labels = [_labels(member, nodes) for member, nodes in zip(members, trees, strict=True)]
    n_leaves = max((len(_leaves(nodes)) for nodes in trees), default=1)
    width = max((_starts(texts)[-1] for texts in labels), default=1)
    size = 0.3 + INCHES_PER_LETTER * width, 0.8 + INCHES_PER_LEAF * n_leaves
    axes = panels(max(1, len(members)), ax, size, per_row=1 + (width <= MOST_LETTERS_SIDE_BY_SIDE))
    if not members:
        say_none(axes[0], "The garrote kept no member.")
    for at, (nodes, texts) in enumerate(zip(trees, labels, strict=True)):
        _draw_tree(axes[at], nodes, texts)
        axes[at].set(xlim=(-1, width), ylim=(n_leaves - 0.4, -0.6))
        axes[at].set_title(f"member {at}, weight {weights[at]:.3g}", fontsize=9, loc="left")
    return drawn(axes)


def _labels(member: Any, nodes: list[Node]) -> dict[Term, str]:
    """Give each node its last factor, and its coefficient if it has exactly one."""
    schema = member.schema_.with_short_names(MOST_NAME_LETTERS)
    coef, labels = member._fit.model.coef, {}
    for node in nodes:
        text = (
            str(name_term(node.term[-1:], schema, member._fit.ranges)) if node.term else "constant"
        )
        labels[node.term] = label(shorten(text, MOST_LETTERS), MOST_LETTERS)
        if node.number is not None and coef.shape[1] == 1:
            labels[node.term] += f": {format_number(coef[node.number, 0], digits=3)}"
    return labels


def _leaves(nodes: list[Node]) -> list[Term]:
    parents = {node.term[:-1] for node in nodes if node.term}
    return [node.term for node in nodes if node.term not in parents]


def _starts(labels: dict[Term, str]) -> list[int]:
    """Return, in letters, where each depth's labels start, and where the last ones end."""
    starts = [0]
    for depth in range(1 + max(map(len, labels))):
        widest = max(len(text) for term, text in labels.items() if len(term) == depth)
        starts.append(starts[-1] + widest + 5)
    return starts


def _draw_tree(ax: Axes, nodes: list[Node], labels: dict[Term, str]) -> None:
    heights = {term: float(at) for at, term in enumerate(_leaves(nodes))}
    starts = _starts(labels)
    for term, number in reversed(nodes):
        x = starts[len(term)]
        if children := [y for child, y in heights.items() if child and child[:-1] == term]:
            heights[term], fork = (min(children) + max(children)) / 2.0, starts[len(term) + 1] - 2
            ax.vlines(fork, min(children), max(children), color=MUTED, linewidth=0.8)
            ends = [x, *[fork] * len(children)], [fork, *[fork + 2] * len(children)]
            ax.hlines([heights[term], *children], *ends, color=MUTED, linewidth=0.8)
        # A parent that pruning removed is only a factor of its children.
        edge = MUTED if number is None else MAIN if term else ACCENT
        box = {"boxstyle": "round,pad=0.25", "fc": "white", "ec": edge}
        box["ls"] = "--" if number is None else "-"
        colour = MUTED if number is None else "black"
        ax.text(x, heights[term], labels[term], va="center", fontsize=8, color=colour, bbox=box)
    ax.set_axis_off()
