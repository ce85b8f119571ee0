"""Array types, and the encoded table that every algorithm reads (spec/common.md, C1)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
RowOrder = NDArray[np.int32]

MAX_ROWS = 2**31 - 1
MAX_LEVELS = 30_000
MAX_MAGNITUDE = 1e100


class Table(NamedTuple):
    """Inputs as numbers: NaN is a gap, and a categorical column holds level numbers from 0."""

    values: Floats
    """Rows by columns."""
    n_levels: tuple[int, ...]
    """For each column its number of levels, or 0 if it is numeric."""

    @classmethod
    def numeric(cls, values: Floats) -> Table:
        return cls(values, (0,) * values.shape[1])

    def take(self, rows: Ints | Bools) -> Table:
        return Table(self.values[rows], self.n_levels)

    def level_sums(self, column: int, by_row: Floats) -> Floats:
        """Add up a number for each level of a categorical column, and last for its gaps."""
        n_levels = self.n_levels[column]
        levels = np.fmin(self.values[:, column], n_levels).astype(np.int64)
        return np.asarray(np.bincount(levels, by_row, n_levels + 1), dtype=np.float64)


def sort_columns(values: Floats) -> RowOrder:
    """Return, for each column, its row numbers by rising value; ties by row, gaps last."""
    return np.ascontiguousarray(np.argsort(values.T, axis=1, kind="stable"), dtype=np.int32)


def emptied(table: Table, order: RowOrder, columns: tuple[int, ...]) -> tuple[Table, RowOrder]:
    """Return a sorted table with only gaps in some columns. The others keep their numbers."""
    values, order = table.values.copy(order="F"), order.copy()
    values[:, columns], order[columns, :] = np.nan, np.arange(len(values))
    return Table(values, table.n_levels), order
