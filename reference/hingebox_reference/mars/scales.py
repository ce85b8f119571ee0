"""The limit on the units of the columns (spec/mars.md, M2)."""

import math

from hingebox_reference.errors import ColumnError
from hingebox_reference.ranges import ColumnRanges

# Products of four such numbers, summed over the rows, still fit in a float64.
MAX_DECADES = 60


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
