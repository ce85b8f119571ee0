"""What row weights mean (spec/common.md, C3). Algorithms read every weight as a count of rows."""

from typing import Literal, cast

import numpy as np

from hingebox_reference.arrays import Floats, Ints, RowOrder

WeightKind = Literal["counts", "relative"]

# Sums of weights such as 0.5 and 1.5 land on a half; the nudge keeps rounding error from deciding.
HALF = 0.500001


def infer_kind(weights: Floats) -> WeightKind:
    return "counts" if np.array_equal(weights, np.floor(weights)) else "relative"


def as_counts(weights: Floats, kind: WeightKind) -> Floats:
    """Return counts as they are, and relative weights rescaled to mean 1 over the positive ones."""
    if kind == "counts":
        return weights
    shares: Floats = weights / weights.max()
    return shares * (np.count_nonzero(shares) / float(shares.sum()))


def whole_rows(weight: Floats | float) -> Floats:
    """Round sums of weights to whole numbers of rows."""
    return cast(Floats, np.floor(weight + HALF))


def even_sample(order: Ints | RowOrder, weights: Floats, size: int) -> tuple[Ints, Floats]:
    """Take rows at even steps of weight along an order; return them, and how often each came."""
    through = np.cumsum(weights[order])
    marks = (np.arange(size) + HALF) * (through[-1] / size)
    rows, counts = np.unique(order[np.searchsorted(through, marks)], return_counts=True)
    return rows.astype(np.int64), counts.astype(np.float64)


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    """Return the mean of each column; BLAS is avoided, since its sums vary with its threads."""
    means: Floats = np.einsum("i,i...->...", weights, values) / weights.sum()
    return means
