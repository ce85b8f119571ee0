"""What the training rows hold in each column."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.errors import ColumnError

# Products of four such numbers, summed over the rows, still fit in a float64.
MAX_DECADES = 60


class ColumnRanges(NamedTuple):
    lowest: tuple[float, ...]
    highest: tuple[float, ...]
    has_gaps: tuple[bool, ...]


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


def check_scales(ranges: ColumnRanges, max_degree: int) -> None:
    """Refuse columns whose products would overflow or underflow."""
    widths = [high - low for low, high in zip(ranges.lowest, ranges.highest, strict=True)]
    decades = [abs(math.log10(width)) if width > 0 else 0.0 for width in widths]
    if sum(sorted(decades)[-max_degree:]) > MAX_DECADES:
        column = decades.index(max(decades))
        raise ColumnError(
            column,
            f"has a range of {widths[column]:.3g}, so a product of {max_degree} inputs could "
            f"leave 1e-{MAX_DECADES} to 1e{MAX_DECADES}. Change its units.",
        )
