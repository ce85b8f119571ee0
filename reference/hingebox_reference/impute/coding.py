"""A table as points, in which every column has the same scale, and back (I2 and I3)."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.blocks import row_slices
from hingebox_reference.impute.columns import ColumnFacts
from hingebox_reference.ties import first_highest_by_row

# Steps in a standard deviation. On this grid, values that differ only by rounding are equal.
GRID = 2.0**20
# In standard deviations; it keeps the squares of any new row finite.
FARTHEST = 1e9
TIED = 1e-6
CELLS_PER_BLOCK, FEWEST_IN_BLOCK = 1 << 16, 1024


class Gaps(NamedTuple):
    """The gaps of some points, listed coordinate after coordinate."""

    rows: Ints
    places: Ints
    flat: Ints
    """Their positions when the points are read row after row."""
    starts: list[int]
    """Where each coordinate's gaps start in the list, and where the last one's end."""

    @classmethod
    def of(cls, points: Floats) -> Gaps:
        (n_rows, width), listed = points.shape, np.isnan(points).ravel("F").nonzero()[0]
        places = listed // n_rows
        rows, starts = listed - places * n_rows, places.searchsorted(np.arange(width + 1))
        return cls(rows, places, rows * width + places, starts.tolist())

    def span(self, block: slice) -> slice:
        return slice(self.starts[block.start], self.starts[block.stop])

    def rows_of(self, block: slice) -> Ints:
        return self.rows[self.starts[block.start] : self.starts[block.start + 1]]


class Coding:
    """A numeric column is one coordinate, in standard deviations; a level is one, 0 or 1."""

    def __init__(self, columns: Sequence[ColumnFacts]) -> None:
        self.columns = columns
        widths = [facts.width for facts in columns]
        self.width = sum(widths)
        self.blocks = [slice(*ends) for ends in pairwise([0, *accumulate(widths)])]
        self.modelled = [column for column, width in enumerate(widths) if width]
        self.unmodelled = [column for column, width in enumerate(widths) if not width]
        self.owners: Ints = np.repeat(np.arange(len(columns)), widths)
        self.categorical = [column for column, facts in enumerate(columns) if facts.levels]
        # The rare levels of a column make one more class.
        self.n_classes = [len(facts.levels) + bool(facts.levels) for facts in columns]

        numbers = np.array([facts[:6] for facts in columns], dtype=np.float64).T
        self.gap_shares, self.typical, scales = numbers[:3]
        # All that follows is by coordinate.
        self.lowest, self.highest, switches = numbers[3:, self.owners]
        self.is_switch = switches > 0.0 if switches.any() else None
        self.is_level = scales[self.owners] == 0.0
        self.origins = np.where(self.is_level, 0.0, self.typical[self.owners])
        self.units = np.where(self.is_level, 1.0, scales[self.owners])
        self.floors = (self.lowest - self.origins) / self.units
        ceilings = (self.highest - self.origins) / self.units
        self.ceilings = np.where(self.is_level, 1.0, ceilings)
        self.means = np.zeros(self.width)
        self.means[self.is_level] = [share for facts in columns for share in facts.shares]
        self.variances = np.where(self.is_level, self.means * (1.0 - self.means), 1.0)

    def points(self, values: Floats) -> Floats:
        """Return rows by coordinates; all the coordinates of a gap are NaN."""
        points = np.empty((len(values), self.width))
        for rows in self.row_blocks(len(values)):
            self._write_points(values[rows], points[rows])
        return points

    def _write_points(self, values: Floats, points: Floats) -> None:
        is_plain = not (self.categorical or self.unmodelled)
        np.subtract(values if is_plain else values[:, self.owners], self.origins, out=points)
        with np.errstate(over="ignore"):
            points /= self.units
        points.clip(-FARTHEST, FARTHEST, out=points)
        for column in self.categorical:
            x, own = values[:, column], points[:, self.blocks[column]]
            own[:] = x[:, None] == self.columns[column].levels
            own[np.isnan(x)] = np.nan

    def clipped(self, coordinates: Floats, places: slice | Ints) -> Floats:
        inside: Floats = np.fmax(coordinates, self.floors[places])
        np.fmin(inside, self.ceilings[places], out=inside)
        return inside

    def cells(self, gaps: Gaps, coordinates: Floats) -> Floats:
        """Return the cell that each gap's coordinates stand for: in range, and of its kind."""
        places = gaps.places
        low, high = self.lowest[places], self.highest[places]
        cells: Floats = self.origins[places] + self.units[places] * coordinates
        np.fmin(np.fmax(cells, low), high, out=cells)
        if self.is_switch is not None:
            nearer = np.where(cells - low > (0.5 + TIED) * (high - low), high, low)
            np.copyto(cells, nearer, where=self.is_switch[places])
        for column in self.categorical:
            levels, block = self.columns[column].levels, self.blocks[column]
            if gaps.rows_of(block).size:
                scores = coordinates[gaps.span(block)].reshape(len(levels), -1).T
                best = np.take(levels, first_highest_by_row(self.clipped(scores, block), TIED))
                cells[gaps.span(block)] = np.tile(best, len(levels))
        return cells

    def inputs(self, points: Floats, columns: Sequence[int]) -> Table:
        """Return some columns of filled points, as CART and MARS read them."""
        starts = np.array([self.blocks[column].start for column in columns])
        values = self.clipped(points[:, starts], starts)
        values *= GRID
        np.rint(values, out=values)
        n_classes = tuple([self.n_classes[column] for column in columns])
        for at, column in enumerate(columns):
            if n_classes[at]:
                scores = self.clipped(points[:, self.blocks[column]], self.blocks[column])
                scores = np.column_stack([scores, 1.0 - scores.sum(axis=1)])
                values[:, at] = first_highest_by_row(scores, TIED)
        return Table(values, n_classes)

    def largest_change(self, squares: Floats, n_rows: float) -> float:
        """Return the largest root mean square move of a column's fills, in standard deviations."""
        expected = self.by_column(self.variances) * self.gap_shares * n_rows
        shares = self.by_column(squares) / np.where(expected > 0.0, expected, 1.0)
        return float(np.sqrt(shares.max()))

    def row_blocks(self, n_rows: int) -> list[slice]:
        """Cut rows into blocks that stay in cache."""
        step = max(FEWEST_IN_BLOCK, CELLS_PER_BLOCK // (1 + self.width))
        return row_slices(n_rows, step)

    def by_column(self, by_coordinate: Floats) -> Floats:
        return np.bincount(self.owners, by_coordinate, len(self.columns)).astype(np.float64)


def squared_moves(before: Floats, after: Floats, weights: Floats) -> Floats:
    steps = after - before
    squares: Floats = np.einsum("i,ij,ij->j", weights, steps, steps)
    return squares
