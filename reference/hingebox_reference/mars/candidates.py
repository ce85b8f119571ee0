"""What the forward pass and its search say to each other (spec/mars.md, M3 to M8)."""

from typing import NamedTuple

from hingebox_reference.arrays import Floats, RowOrder, Table
from hingebox_reference.mars.terms import Factor

# The share of a column's sum of squares that must lie outside the model for it to count as new.
INDEPENDENT_SHARE = 1e-8
HINGE_SHARE = 1e-6
# Two sums of squares, or two level means, that are relatively closer than this are equal.
BALANCE_TOLERANCE = 1e-9


class Problem(NamedTuple):
    table: Table
    order: RowOrder
    responses: Floats
    weights: Floats
    capacity: int
    """The most terms that will be added."""


# How a column may multiply a parent.
NEVER, LINEARLY, FREELY = range(3)


class Prices(NamedTuple):
    """A candidate scores its column's discount times (gain - per_level * spare_levels)."""

    discounts: list[float]
    per_level: float
    tolerance: float


class Candidate(NamedTuple):
    """A parent times up to three factors of one column, each of which is new to the model."""

    parent: int
    column: int
    gain: float
    adds_gap: bool = False
    adds_line: bool = False
    knotless_gain: float = 0.0
    """The gain from the gap indicator and the linear factor alone."""
    split: Factor | None = None
    """The lighter hinge of a pair, or the lighter side of a division of levels."""
    spare_levels: int = 0
    """The levels in the parent's support, less two."""


Addition = tuple[float, float, float]
"""What adding a term gives: the new RSS; the factor's weighted mean; and the local variance, which
is the mean squared residual before it, with each row weighted by the square of its new part."""


def subset_factor(column: int, chosen: list[int], n_levels: int) -> Factor:
    """Return the indicator of some levels, among which the number n_levels stands for a gap."""
    levels = tuple(sorted(level for level in chosen if level < n_levels))
    return Factor(column, "in" if levels else "missing", 0.0, float(n_levels in chosen), levels)
