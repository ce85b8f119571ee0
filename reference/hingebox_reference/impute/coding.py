"""A table as points, in which every column has the same scale, and back (I2 and I3)."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.impute.columns import ColumnFacts

# Steps in a standard deviation. On this grid, values that differ only by rounding are equal.
GRID = 2.0**20
# In standard deviations; it keeps the squares of any new row finite.
FARTHEST = 1e9
TIED = 1e-6
CELLS_PER_BLOCK, FEWEST_IN_BLOCK = 1 << 16, 1024


class Coding:
    """A numeric column is one coordinate, in standard deviations; a level is one, 0 or 1."""

    def __init__(self, columns: Sequence[ColumnFacts]) -> None:
        self.columns = columns
        widths = [facts.width for facts in columns]
        self.width = sum(widths)
        self.blocks = [slice(*ends) for ends in pairwise([0, *accumulate(widths)])]
        self.modelled = [column for column, width in enumerate(widths) if width]
        self.owners: Ints = np.repeat(np.arange(len(columns)), widths)
        self.categorical = [column for column, facts in enumerate(columns) if facts.levels]

        numbers = np.array([facts[:6] for facts in columns], dtype=np.float64).T
        self.gap_shares, self.typical, scales, self.lowest, self.highest, switches = numbers
        self.switches = np.flatnonzero(switches)
        self.is_level = scales[self.owners] == 0.0
        self.origins = np.where(self.is_level, 0.0, self.typical[self.owners])
        self.units = np.where(self.is_level, 1.0, scales[self.owners])
        self.floors = (self.lowest[self.owners] - self.origins) / self.units
        ceilings = (self.highest[self.owners] - self.origins) / self.units
        self.ceilings = np.where(self.is_level, 1.0, ceilings)
        self.means = np.zeros(self.width)
        self.means[self.is_level] = [share for facts in columns for share in facts.shares]
        self.variances = np.where(self.is_level, self.means * (1.0 - self.means), 1.0)
        self.numeric = np.flatnonzero(scales)
        self.numeric_places = np.flatnonzero(~self.is_level)

    def points(self, values: Floats) -> Floats:
        """Return rows by coordinates; all the coordinates of a gap are NaN."""
        points = np.empty((len(values), self.width))
        for rows in self.row_blocks(len(values)):
            self._write_points(values[rows], points[rows])
        return points

    def _write_points(self, values: Floats, points: Floats) -> None:
        reach = FARTHEST * self.units
        np.subtract(values[:, self.owners], self.origins, out=points)
        np.clip(points, -reach, reach, out=points)
        points /= self.units
        for column in self.categorical:
            x = values[:, [column]]
            is_level = x == self.columns[column].levels
            points[:, self.blocks[column]] = np.where(np.isnan(x), np.nan, is_level)

    def clipped(self, points: Floats, block: slice = slice(None)) -> Floats:
        inside: Floats = np.fmin(np.fmax(points, self.floors[block]), self.ceilings[block])
        return inside

    def values(self, points: Floats) -> Floats:
        """Return the cells that filled points stand for: in range, and of their column's kind."""
        values = np.tile(self.typical, (len(points), 1))
        numbers = (self.origins + self.units * points)[:, self.numeric_places]
        lowest, highest = self.lowest[self.numeric], self.highest[self.numeric]
        values[:, self.numeric] = np.fmin(np.fmax(numbers, lowest), highest)
        for column in self.categorical:
            best = _first_highest(self.clipped(points[:, self.blocks[column]], self.blocks[column]))
            values[:, column] = np.take(self.columns[column].levels, best)
        for column in self.switches.tolist():
            low, high = self.lowest[column], self.highest[column]
            is_high = values[:, column] - low > (0.5 + TIED) * (high - low)
            values[:, column] = np.where(is_high, high, low)
        return values

    def inputs(self, points: Floats, columns: Sequence[int]) -> Table:
        """Return some columns of filled points, as CART and MARS read them."""
        values = np.empty((len(points), len(columns)), order="F")
        starts = [self.blocks[column].start for column in columns]
        np.fmax(points[:, starts], self.floors[starts], out=values)
        np.fmin(values, self.ceilings[starts], out=values)
        np.rint(values * GRID, out=values)
        for at, column in enumerate(columns):
            if self.columns[column].levels:
                scores = self.clipped(points[:, self.blocks[column]], self.blocks[column])
                values[:, at] = _first_highest(np.column_stack([scores, 1.0 - scores.sum(axis=1)]))
        return Table(values, tuple([self.n_classes(column) for column in columns]))

    def n_classes(self, column: int) -> int:
        """The rare levels of a column make one more class; 0 if it is numeric."""
        return len(self.columns[column].levels) + bool(self.columns[column].levels)

    def largest_change(self, squares: Floats, n_rows: float) -> float:
        """Return the largest root mean square move of a column's fills, in standard deviations."""
        expected = self.by_column(self.variances) * self.gap_shares * n_rows
        shares = self.by_column(squares) / np.where(expected > 0.0, expected, 1.0)
        return float(np.sqrt(shares.max()))

    def row_blocks(self, n_rows: int) -> list[slice]:
        """Cut rows into blocks that stay in cache."""
        step = max(FEWEST_IN_BLOCK, CELLS_PER_BLOCK // (1 + self.width))
        return [slice(first, first + step) for first in range(0, n_rows, step)]

    def by_column(self, by_coordinate: Floats) -> Floats:
        return np.bincount(self.owners, by_coordinate, len(self.columns)).astype(np.float64)


def squared_moves(before: Floats, after: Floats, weights: Floats) -> Floats:
    steps = after - before
    squares: Floats = np.einsum("i,ij,ij->j", weights, steps, steps)
    return squares


def _first_highest(scores: Floats) -> Ints:
    best: Ints = np.argmax(scores >= scores.max(axis=1, keepdims=True) - TIED, axis=1)
    return best
