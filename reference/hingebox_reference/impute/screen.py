"""Cheap signs of which columns bear on which, and of where lines are not enough (I10).

Evidence is in standard errors, and comes from the held-out residuals of the linear fills.
"""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.kernels import Mixture

# Waves span this many standard deviations on each side of the mean.
REACH = 2.5
HALF_PERIODS = np.arange(2, 6)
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
    numbers = points[:, ~coding.is_level, None]
    angles = (np.clip(numbers, -REACH, REACH) + REACH) * (np.pi / (2.0 * REACH))
    is_seen = ~np.isnan(numbers)
    cosines = np.where(is_seen, np.cos(angles * HALF_PERIODS), 0.0)
    totals, counts = (np.einsum("i,ijk->jk", weights, cells) for cells in (cosines, is_seen))
    centred: Floats = (cosines - totals / np.where(counts > 0.0, counts, 1.0)) * is_seen
    return centred.reshape(len(points), -1)


def wave_evidence(
    coding: Coding, column: int, waves: Floats, residuals: Floats, weights: Floats
) -> Floats:
    """Return, for each other column, how far one of its waves goes with the residuals."""
    weighted = residuals.T * weights
    squares = (weighted * residuals.T) @ waves**2 + LEAST_SQUARE * weights.sum()
    scores = np.abs(weighted @ waves / np.sqrt(squares)).max(axis=0)
    evidence = np.zeros(len(coding.columns))
    evidence[coding.owners[~coding.is_level]] = scores.reshape(-1, len(HALF_PERIODS)).max(axis=1)
    evidence[column] = 0.0
    return evidence


def local_evidence(residuals: Floats, moves: Floats, weights: Floats) -> float:
    """Return how far the residuals go with the moves from the linear fills to the local ones."""
    products = np.sum(residuals * moves, axis=1)
    return float(np.sum(weights * products) / np.sum(weights * (products**2 + LEAST_SQUARE)) ** 0.5)
