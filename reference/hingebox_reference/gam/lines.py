"""The joint fit of the constant, the lines and the gap indicators (spec/gam.md, G8 and G9)."""

import numpy as np

from hingebox_reference.arrays import Floats

ROWS_PER_CHUNK = 8192


def weighted_products(columns: Floats, weights: Floats) -> Floats:
    products = np.zeros((len(columns), len(columns)))
    for first in range(0, len(weights), ROWS_PER_CHUNK):
        rows = slice(first, first + ROWS_PER_CHUNK)
        rooted = columns[:, rows] * np.sqrt(weights[rows])
        products += rooted @ rooted.T
    return products


def penalized_inverse(products: Floats, penalties: Floats) -> Floats:
    """Invert products plus penalties. A column with an infinite penalty gets zeros."""
    used = np.isfinite(penalties)
    both = np.outer(used, used)
    padded = products * both + np.diag(np.where(used, penalties, 1.0))
    inverse: Floats = np.linalg.inv(padded) * both
    return inverse


def choose_penalties(
    products: Floats, sums: Floats, penalties: Floats, prices: Floats, least: Floats
) -> Floats:
    """Give each column that has a price, in turn, its best penalty given those of the others.

    A column keeps the share 1 - price / gain of its coefficient, or is left out if that is not
    positive. At a price of one dispersion, this maximizes the marginal likelihood.
    """
    penalties, inverse = penalties.copy(), penalized_inverse(products, penalties)
    for column in prices.nonzero()[0].tolist():
        if penalties[column] < np.inf:
            own = inverse[column].copy()
            inverse -= own[:, None] * (own / own[column])
            inverse[column] = inverse[:, column] = 0.0
        remainder = -(inverse @ products[column])
        remainder[column] = 1.0
        spread = float(remainder @ products @ remainder + remainder**2 @ _finite(penalties, column))
        gain = float(remainder @ sums) ** 2 / spread if spread > 0.0 else 0.0
        if gain > prices[column] * (1 + 1e-6):
            penalties[column] = max(spread / (gain / prices[column] - 1.0), least[column])
            inverse += remainder[:, None] * (remainder / (spread + penalties[column]))
        else:
            penalties[column] = np.inf
    return penalties


def _finite(penalties: Floats, left_out: int) -> Floats:
    finite = np.where(penalties < np.inf, penalties, 0.0)
    finite[left_out] = 0.0
    return finite
