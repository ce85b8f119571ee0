"""A fitted ensemble, and its predictions (spec/bagging.md, B3)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.blocks import row_blocks
from hingebox_reference.mars.classification import MarsClassification, predict_probabilities
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.regression import MarsRegression, predict_mean

Member = MarsRegression | MarsClassification

# Every member reads a block of this many rows while it is in cache.
ROWS_PER_BLOCK = 32_768
LEAST_PROBABILITY = 1e-300


class OutOfBag(NamedTuple):
    """How well each row is predicted by the members whose samples lack it."""

    error: float
    """The mean squared error, summed over the responses or classes."""
    baseline: float
    """The same for the mean of the responses."""
    coverage: float
    """The share of the weight that is in such rows."""
    misclassified: float | None = None


class Ensemble(NamedTuple):
    members: tuple[Member, ...]
    """Heaviest first."""
    numbers: tuple[int, ...]
    """Each member's place in the order of drawing."""
    weights: Floats
    intercept: Floats
    floor: Floats
    ceiling: Floats
    """These three are by response or class."""
    n_drawn: int
    out_of_bag: OutOfBag | None
    """That of the plain average of all members drawn; None if no sample lacks a row."""


def member_output(member: Member, values: Floats, kernels: MarsKernels) -> Floats:
    """Return a member's means, or its probabilities of the classes."""
    if isinstance(member, MarsClassification):
        return predict_probabilities(member, values, kernels)
    return predict_mean(member, values, kernels)


def predict(ensemble: Ensemble, values: Floats, kernels: MarsKernels) -> Floats:
    """Return one column for each response or class."""
    total = np.tile(ensemble.intercept, (len(values), 1))
    for rows, block in row_blocks(values, ROWS_PER_BLOCK):
        sums = total[rows]
        for member, weight in zip(ensemble.members, ensemble.weights.tolist(), strict=True):
            output = member_output(member, block, kernels)
            output *= weight
            sums += output
    np.fmax(total, ensemble.floor, out=total)
    np.fmin(total, ensemble.ceiling, out=total)
    if ensemble.members and isinstance(ensemble.members[0], MarsClassification):
        np.maximum(total, LEAST_PROBABILITY, out=total)
        total /= total.sum(axis=1, keepdims=True)
    return total
