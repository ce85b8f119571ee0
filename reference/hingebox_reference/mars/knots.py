"""Which values may be knots, and what a hinge at each would gain (spec/mars.md, M5 and M6)."""

import numpy as np

from hingebox_reference.arrays import Bools, Floats, RowOrder
from hingebox_reference.mars.candidates import BALANCE_TOLERANCE
from hingebox_reference.mars.projection import Projection, Scan
from hingebox_reference.mars.settings import Spans
from hingebox_reference.mars.terms import Factor
from hingebox_reference.weights import whole_rows


def eligible_knots(value_weights: Floats, minspan: int, endspan: int) -> Bools:
    """Say which distinct values, given their weights in rising order, may be knots."""
    through = whole_rows(np.cumsum(value_weights))
    before = np.append(0.0, through[:-1])
    inner_rows = through[-1] - 2 * endspan
    n_marks = max(0.0, (inner_rows - 1) // minspan + 1)
    first_mark = endspan + 1 + (inner_rows - 1) % minspan // 2

    def marks_up_to(rank: Floats) -> Floats:
        marks: Floats = np.clip((rank - first_mark) // minspan + 1, 0, n_marks)
        return marks

    holds_mark = marks_up_to(through) > marks_up_to(before)
    is_heavy: Bools = through - before >= max(minspan, endspan)
    return holds_mark | is_heavy


def scan_knots(
    column: int,
    x: Floats,
    rows: RowOrder,
    parent: Floats,
    weights: Floats,
    spans: Spans,
    model: Projection,
) -> Scan:
    """Estimate the gain of the lighter hinge at each knot; `rows` is the support, sorted by x."""
    values, starts = np.unique(x[rows], return_index=True)
    if len(values) < 3:
        return Scan(np.empty(0), lambda place: Factor(column, "above"))
    squares = np.add.reduceat(parent[rows] ** 2, starts)
    products = np.add.reduceat(parent[rows, None] * model.stacked()[rows], starts)
    below_squares, below_products = _hinge_sums(values, squares, products)
    mirrored = _hinge_sums(-values[::-1], squares[::-1], products[::-1])
    above_squares, above_products = (sums[::-1] for sums in mirrored)

    below = below_squares < 0.5 * (1.0 - BALANCE_TOLERANCE) * (below_squares + above_squares)
    gains = model.optimistic_gains(
        np.where(below, below_squares, above_squares),
        np.where(below[:, None], below_products, above_products),
    )
    value_weights = np.add.reduceat(weights[rows], starts)
    return Scan(
        gains * eligible_knots(value_weights, *spans),
        lambda place: Factor(column, "below" if below[place] else "above", float(values[place])),
    )


def _hinge_sums(values: Floats, squares: Floats, products: Floats) -> tuple[Floats, Floats]:
    """For each value t, sum squares * (t - x)**2 and products * (t - x) over the values x below."""
    steps = np.diff(values)
    mass = np.cumsum(squares)[:-1]
    moment = np.append(0.0, np.cumsum(steps * mass))[:-1]
    hinge_squares = np.cumsum(steps * (2.0 * moment + steps * mass))
    hinge_products = np.cumsum(steps[:, None] * np.cumsum(products, axis=0)[:-1], axis=0)
    return np.append(0.0, hinge_squares), np.vstack([np.zeros_like(products[0]), hinge_products])
