"""Moving each side of a box to halfway between two training values (spec/prim.md, P11)."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from hingebox_reference.arrays import Floats, RowOrder
from hingebox_reference.prim.limits import Limit, Limits


class Ruler:
    """The training values of each column, which are looked at only once a side needs them."""

    def __init__(self, values: Floats, order: RowOrder, weights: Floats) -> None:
        self._values, self._order, self._used = values, order, weights > 0
        self._columns: dict[int, tuple[RowOrder, bool]] = {}
        self._sides: dict[tuple[int, float, bool], tuple[float, float]] = {}

    def place_box(self, box: Limits) -> Limits:
        return tuple(map(self.place, box))

    def place(self, limit: Limit) -> Limit:
        """Return a limit that admits the same training rows, with room to spare on each side."""
        column, low, high, levels, gaps, _ = limit
        low, low_slack = self._side(column, low, True)
        high, high_slack = self._side(column, high, False)
        slack = min(low_slack, high_slack)
        return Limit(column, low, high, levels, gaps, slack if slack < math.inf else 0.0)

    def spans(self, limits: Iterable[Limit]) -> Floats:
        """Return for each column its lowest and highest value if it has a limit, or else zeros."""
        spans = np.zeros((self._values.shape[1], 2))
        for column in {limit.column for limit in limits}:
            if len(rows := self._column(column)[0]):
                spans[column] = self._values[rows[[0, -1]], column]
        return spans

    def _side(self, column: int, edge: float, is_low: bool) -> tuple[float, float]:
        if not math.isfinite(edge):
            return edge, math.inf
        if (column, edge, is_low) not in self._sides:
            self._sides[column, edge, is_low] = self._halfway(column, edge, is_low)
        return self._sides[column, edge, is_low]

    def _halfway(self, column: int, edge: float, is_low: bool) -> tuple[float, float]:
        rows, is_whole = self._column(column)
        x = self._values[:, column]
        split = (bisect_left if is_low else bisect_right)(rows, edge, key=x.item)
        if split in (0, len(rows)):
            return edge, 0.0
        below, above = x.item(rows[split - 1]), x.item(rows[split])
        middle = (below + above) / 2.0
        if not below < middle < above:
            return (above if is_low else below), 0.0
        if is_whole:
            return float(math.ceil(middle) if is_low else math.floor(middle)), 0.0
        return middle, min(middle - below, above - middle)

    def _column(self, column: int) -> tuple[RowOrder, bool]:
        """Return the rows that have a value, in sorted order, and whether all values are whole."""
        if column not in self._columns:
            x, rows = self._values[:, column], self._order[column]
            present = self._used & ~np.isnan(x)
            is_whole = not ((x != np.floor(x)) & present).any()
            self._columns[column] = rows if present.all() else rows[present[rows]], is_whole
        return self._columns[column]
