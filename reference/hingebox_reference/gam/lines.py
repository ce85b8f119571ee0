"""The joint fit of the constant, the lines and the gap indicators (spec/gam.md, G8 and G9)."""

import math

import numpy as np

from hingebox_reference.arrays import Floats

# A diagonal is multiplied by this, so that rounding cannot make its matrix indefinite.
INFLATION = 1 + 1e-11


def inverse_cholesky(matrix: Floats) -> Floats:
    """Return the lower triangle R for which R'R is the inverse."""
    # An upper triangle is inverted without pivoting, so the rows' scales do not matter.
    return np.asarray(np.linalg.inv(np.linalg.cholesky(matrix).T).T)


def inverse_root(products: Floats, penalties: Floats) -> Floats:
    """Return that R for products plus penalties. A column with an infinite penalty gets zeros.

    With copied columns, the inverse itself would lose twice as many digits as R does.
    """
    used = penalties < np.inf
    padded = products * used * used[:, None]
    padded.flat[:: len(used) + 1] = np.where(used, products.diagonal() * INFLATION + penalties, 1.0)
    return inverse_cholesky(padded) * used


def choose_penalties(
    products: Floats, sums: Floats, penalties: Floats, prices: Floats, least: Floats
) -> tuple[Floats, Floats]:
    """Give each column that has a price, in turn, its best penalty given those of the others.

    A column keeps the share 1 - price / gain of its coefficient, or is left out if that is not
    positive. At a price of one dispersion, this maximizes the marginal likelihood. Also return a
    root of the inverse for the new penalties.
    """
    penalties, root = penalties.copy(), inverse_root(products, penalties)
    for column in prices.nonzero()[0].tolist():
        if penalties[column] < np.inf:
            own = root[:, column]
            root -= own[:, None] * (own @ root / (own @ own))
            root[:, column], penalties[column] = 0.0, np.inf
        remainder = -(root @ products[column] @ root)
        remainder[column] = 1.0
        finite = np.where(penalties < np.inf, penalties, 0.0)
        spread = float(remainder @ products @ remainder + remainder**2 @ finite)
        gain = float(remainder @ sums) ** 2 / spread if spread > 0.0 else 0.0
        if gain > prices[column] * (1 + 1e-6):
            penalties[column] = max(spread / (gain / prices[column] - 1.0), least[column])
            root = np.concatenate([root, [remainder / math.sqrt(spread + penalties[column])]])
    return penalties, root
