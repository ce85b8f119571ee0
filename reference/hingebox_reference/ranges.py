"""What the training rows hold in each column, and how far predictions may go beyond that."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats


class ColumnRanges(NamedTuple):
    lowest: tuple[float, ...]
    highest: tuple[float, ...]
    has_gaps: tuple[bool, ...]

    @property
    def n_varying(self) -> int:
        """The p of every rule, since a constant or empty column offers no choice (C6)."""
        columns = zip(*self, strict=True)
        return max(1, sum(low < high or (gaps and low == high) for low, high, gaps in columns))


def column_ranges(values: Floats, weights: Floats) -> ColumnRanges:
    """Describe the rows of positive weight. An empty column has NaN for its range."""
    if not weights.all():
        values = values[weights > 0]
    lowest = values.min(axis=0)
    has_gaps = np.isnan(lowest).tolist()
    if any(has_gaps):
        lowest = np.fmin.reduce(values, axis=0)
    highest = np.fmax.reduce(values, axis=0)
    return ColumnRanges(tuple(lowest.tolist()), tuple(highest.tolist()), tuple(has_gaps))


def prediction_limits(responses: Floats, extrapolation: float) -> tuple[Floats, Floats]:
    """Widen the range of each response on both sides by `extrapolation` times itself."""
    lowest, highest = responses.min(axis=0), responses.max(axis=0)
    margin = math.inf if math.isinf(extrapolation) else extrapolation * (highest - lowest)
    return lowest - margin, highest + margin
