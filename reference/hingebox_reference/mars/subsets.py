"""Which divisions of a column's levels are tried, and what each would gain (spec/mars.md, M7)."""

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.mars.candidates import BALANCE_TOLERANCE, subset_factor
from hingebox_reference.mars.projection import Projection, Scan


def scan_subsets(column: int, x: Floats, n_levels: int, parent: Floats, model: Projection) -> Scan:
    """Order the levels by each response's mean residual in turn, and try every cut."""
    support = parent > 0
    codes = np.nan_to_num(x[support], nan=n_levels).astype(np.int64)
    levels, positions = np.unique(codes, return_inverse=True)
    squares = np.bincount(positions, parent[support] ** 2).astype(np.float64)
    stacked = model.stacked()[support]
    products = np.zeros((len(levels), stacked.shape[1]))
    np.add.at(products, positions, parent[support, None] * stacked)
    least_step = BALANCE_TOLERANCE * np.sqrt(model.responses_square / squares.sum())

    gains: list[Floats] = []
    sides: list[Ints] = []
    for response in range(model.residuals.shape[1]):
        means = products[:, response] / squares
        rising = np.argsort(means, kind="stable")
        cuts = np.flatnonzero(np.diff(means[rising]) > least_step) + 1
        low_squares, high_squares = _sums_on_each_side(squares[rising], cuts)
        low_products, high_products = _sums_on_each_side(products[rising], cuts)
        low = low_squares < 0.5 * (1.0 - BALANCE_TOLERANCE) * squares.sum()
        lighter_products = np.where(low[:, None], low_products, high_products)
        gains += [
            model.optimistic_gains(np.where(low, low_squares, high_squares), lighter_products)
        ]
        sides += [rising[:cut] if low[at] else rising[cut:] for at, cut in enumerate(cuts)]
    return Scan(
        np.concatenate(gains),
        lambda place: subset_factor(column, levels[sides[place]].tolist(), n_levels),
        max(len(levels) - 2, 0),
    )


def _sums_on_each_side(values: Floats, cuts: Ints) -> tuple[Floats, Floats]:
    return np.cumsum(values, axis=0)[cuts - 1], np.cumsum(values[::-1], axis=0)[::-1][cuts]
