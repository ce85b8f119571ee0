"""A tree's conditions and predictions in the caller's names."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hingebox.table.schema import Column, Schema, format_number, shortest_number
from hingebox_reference.cart.fit import CartModel, probabilities
from hingebox_reference.cart.model import LEFT, RIGHT, Split, best_first

MOST_LEVELS_SHOWN, LONGEST_HEADING = 8, 20


class Limit(NamedTuple):
    """The values of one column that some splits let through."""

    low: Split | None = None
    high: Split | None = None
    levels: frozenset[int] | None = None
    takes_gaps: bool = False

    def narrowed(self, inner: Limit) -> Limit:
        """Add the limit of a split further down the tree."""
        levels = inner.levels if self.levels is None else self.levels & (inner.levels or set())
        is_open = inner.high is None or (self.high is not None and inner.high.cut == math.inf)
        high, takes_gaps = self.high if is_open else inner.high, self.takes_gaps & inner.takes_gaps
        return Limit(inner.low or self.low, high, levels, takes_gaps)


class Wording(NamedTuple):
    model: CartModel
    schema: Schema

    @property
    def error_name(self) -> str:
        tree, n_classes = self.model.tree, len(self.schema.target.classes)
        if not n_classes:
            return "mean squared error"
        masses = tree.counts.reshape(-1, n_classes) * self.model.prior_factors
        is_plain = np.allclose(tree.risks, masses.sum(axis=1) - masses.max(axis=1))
        return "error rate" if is_plain else "mean loss"

    @property
    def heading(self) -> str:
        """What stands above a column of predictions."""
        target = self.schema.target.names[0]
        return target if len(target) <= LONGEST_HEADING else "prediction"

    def shown_nodes(self, max_leaves: int) -> list[tuple[int, int]]:
        """Return nodes in order, each with the number of leaves that are folded into it, or 0."""
        tree = self.model.tree
        is_inner, shown, waiting = best_first(tree, max_leaves), [], [(0, len(tree.right))]
        while waiting:
            node, end = waiting.pop()
            shown.append((node, 0 if is_inner[node] else (end - node + 1) // 2))
            if is_inner[node]:
                waiting += [(int(tree.right[node]), end), (node + 1, int(tree.right[node]))]
        return shown

    def limit(self, parent: int, child: int) -> tuple[int, Limit]:
        """Return the column of a node's split, and what it lets through to one child."""
        tree, side = self.model.tree, LEFT if child == parent + 1 else RIGHT
        split = tree.splits.at(int(tree.first_split[parent]))
        limit = limit_of(split, side)
        if self.model.learns_gaps and tree.gap_sides[parent] == side:
            # Levels that the node did not see go with the gaps.
            every = frozenset(range(len(self.schema.columns[split.column].levels)))
            others = limit_of(split, 1 - side).levels
            limit = limit._replace(
                levels=None if others is None else every - others, takes_gaps=True
            )
        return split.column, limit

    def branch(self, parent: int, child: int, most_levels: int = MOST_LEVELS_SHOWN) -> str:
        column, limit = self.limit(parent, child)
        return condition(self.schema.columns[column], limit, most_levels)

    def rule(self, limits: dict[int, Limit]) -> str:
        """Join whole conditions, with every level written out."""
        columns = self.schema.columns
        parts = [condition(columns[at], limit, math.inf) for at, limit in limits.items()]
        wrapped = [f"({part})" if part.endswith(" or missing") else part for part in parts]
        return " and ".join(wrapped if len(parts) > 1 else parts) or "always"

    def outcome(self, node: int, digits: int = 6) -> str:
        tree, classes = self.model.tree, self.schema.target.classes
        value = float(tree.predictions[node])
        if not classes:
            return format_number(value, 10 * math.sqrt(tree.risks[0] / tree.weights[0]), digits)
        share = probabilities(self.model, np.array([node]))[0, int(value)]
        return f"{classes[int(value)]} ({share:.0%})"

    def size(self, node: int) -> str:
        weight = float(self.model.tree.weights[node])
        return f"{weight:,.0f}" if weight.is_integer() else f"{weight:,.1f}"


def limit_of(split: Split, side: int) -> Limit:
    if split.levels:
        pairs = zip(split.levels, split.level_sides, strict=True)
        return Limit(levels=frozenset(level for level, own in pairs if own == side))
    return Limit(high=split) if side == split.low_side else Limit(low=split)


def condition(column: Column, limit: Limit, most_levels: float = MOST_LEVELS_SHOWN) -> str:
    (low, high, levels, takes_gaps), name = limit, column.name
    if levels == frozenset() or (low is not None and low.cut == math.inf):
        return f"{name} is missing"
    if levels is not None:
        text = _level_text(column, sorted(levels), most_levels)
    elif low is None and high is not None and high.cut == math.inf:
        text = f"{name} is present"
    elif column.kind == "boolean":
        text = f"{name} = {low is not None}"
    elif low is not None and (high is None or high.cut == math.inf):
        text = f"{name} >= {_cut_text(column, low)}"
    else:
        text = "" if low is None else f"{_cut_text(column, low)} <= "
        text += name if high is None else f"{name} < {_cut_text(column, high)}"
    return f"{text} or missing" if takes_gaps else text


def value_text(column: Column, value: float) -> str:
    if math.isnan(value):
        return "missing or new" if column.kind == "category" else "missing"
    return column.with_unit(column.describe(value, abs(value) * 1e-7))


def _level_text(column: Column, levels: list[int], most: float) -> str:
    def listed(numbers: Iterable[int]) -> str:
        return ", ".join(str(column.levels[number]) for number in numbers)

    if len(levels) == 1:
        return f"{column.name} = {listed(levels)}"
    if len(levels) <= most + 1:
        return f"{column.name} in {{{listed(levels)}}}"
    return f"{column.name} in {{{listed(levels[: int(most)])} and {len(levels) - most:,} more}}"


def _cut_text(column: Column, split: Split) -> str:
    """Write enough digits that the text divides the training rows as the cut does."""
    if column.kind == "date":
        return column.describe(split.cut)
    return column.with_unit(shortest_number(split.cut, split.room / 2, 6))
