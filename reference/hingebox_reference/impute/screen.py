"""Cheap signs of which columns bear on which, and of where lines are not enough (I10).

Evidence is in standard errors, and comes from the held-out residuals of the linear fills.
"""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.kernels import Mixture

# Waves span this many standard deviations on each side of the mean.
REACH = 2.5
# Of 2, 3, ... half periods across that span.
N_WAVES = 4
# Added to each square, so that products which are only rounding error prove nothing.
LEAST_SQUARE = 1e-9


def column_correlations(coding: Coding, linear: Mixture) -> Floats:
    """Return, for each pair of columns, the largest absolute correlation of their coordinates."""
    covariance = np.linalg.inv(linear.precisions[0])
    spreads = np.sqrt(np.diag(covariance))
    largest = np.zeros((len(coding.columns), len(coding.columns)))
    pairs = np.ix_(coding.owners, coding.owners)
    np.maximum.at(largest, pairs, np.abs(covariance) / np.outer(spreads, spreads))
    return largest


def waves(coding: Coding, points: Floats, weights: Floats) -> Floats:
    """Return a few cosines of each numeric column, less their means, and 0 at gaps."""
    numbers = points.T[~coding.is_level]
    is_seen = ~np.isnan(numbers)
    first = np.cos((np.fmin(np.fmax(numbers, -REACH), REACH) + REACH) * (np.pi / (2.0 * REACH)))
    # Each cosine follows from the two before it, by Chebyshev's recurrence.
    cosines = [is_seen, first * is_seen]
    for _ in range(N_WAVES):
        cosines.append(2.0 * first * cosines[-1] - cosines[-2])
    centred, counts = np.stack(cosines[2:], axis=1), np.einsum("ji,i->j", is_seen, weights)
    means = np.einsum("jki,i->jk", centred, weights) / np.where(counts > 0.0, counts, 1.0)[:, None]
    centred -= means[:, :, None] * is_seen[:, None]
    return np.ascontiguousarray(centred.reshape(-1, len(points)).T)


def wave_evidence(
    coding: Coding, column: int, waves: Floats, residuals: Floats, weights: Floats
) -> Floats:
    """Return, for each other column, how far one of its waves goes with the residuals."""
    weighted = residuals.T * weights
    squares = (weighted * residuals.T) @ waves**2 + LEAST_SQUARE * weights.sum()
    scores = np.abs(weighted @ waves / np.sqrt(squares)).max(axis=0)
    evidence = np.zeros(len(coding.columns))
    evidence[coding.owners[~coding.is_level]] = scores.reshape(-1, N_WAVES).max(axis=1)
    evidence[column] = 0.0
    return evidence


def local_evidence(residuals: Floats, moves: Floats, weights: Floats) -> float:
    """Return how far the residuals go with the moves from the linear fills to the local ones."""
    products = np.sum(residuals * moves, axis=1)
    return float(np.sum(weights * products) / np.sum(weights * (products**2 + LEAST_SQUARE)) ** 0.5)
