"""The weights of one column's candidates (spec/impute.md, I11)."""

from functools import cache
from itertools import product

import numpy as np

from hingebox_reference.arrays import Floats

# As if this many more cells had shown the candidates' errors to be equal and unrelated.
PRIOR_CELLS = 10.0
LEAST_RIDGE = 1e-6
# A candidate with less would cost time at every gap, and gain next to nothing.
LEAST_WEIGHT = 0.1
# The errors are those of models fitted on some of the rows. More rows help flexible ones most.
FINAL_GAINS = np.array([1.0, 1.0, 1.8, 1.3, 1.1])


def blend_weights(products: Floats, n_cells: float) -> Floats:
    """Return weights of 0 or more that sum to 1 and give the least squared error.

    The best ones have no constraint but their sum on some subset, so every subset is tried.
    """
    subsets = _subsets(len(products))
    ridge = LEAST_RIDGE + np.diag(products).min() * PRIOR_CELLS / n_cells
    systems = subsets * products * subsets.mT + ridge * np.eye(len(products))
    solutions = np.linalg.solve(systems, subsets)[:, :, 0]
    # A solution's sum is the reciprocal of its error.
    sums = np.where(solutions.min(axis=1) >= 0.0, solutions.sum(axis=1), 0.0)
    weights: Floats = solutions[sums.argmax()] * FINAL_GAINS[: len(products)]
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0.0
    return weights / float(weights.sum())


@cache
def _subsets(count: int) -> Floats:
    """Return each subset but the empty one, as a column of 0s and 1s."""
    return np.array(list(product([0.0, 1.0], repeat=count))[1:])[:, :, None]
