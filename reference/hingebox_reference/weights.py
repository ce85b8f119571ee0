"""What row weights mean (spec/common.md, C3). Algorithms read every weight as a count of rows."""

from typing import Literal, cast

import numpy as np

from hingebox_reference.arrays import Floats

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


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    """Return the mean of each column; BLAS is avoided, since its sums vary with its threads."""
    means: Floats = np.einsum("i,i...->...", weights, values) / weights.sum()
    return means
