"""Bases of cubic splines whose roughness is the sum of squared coefficients (spec/gam.md, G4).

A function is a list of four Bézier values for each cell. In a fit, all splines are padded to the
same number of cells, of which the last holds the gaps.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.gam.curves import Curve
from hingebox_reference.gam.knots import Spread
from hingebox_reference.gam.lines import inverse_cholesky

# Every coefficient is penalized by this share of its weight. That bounds the condition number:
# beside a far outlier, the smoothest bend still has nine correct digits.
LEAST_PENALTY = 1e-7

_BINOMIALS = np.outer([1.0, 3.0, 3.0, 1.0], [1.0, 3.0, 3.0, 1.0])
_POWERS = np.add.outer(np.arange(4), np.arange(4))
# Two numbers whose squares add up to a cell's roughness, for a width of 1.
_BENDS = np.array([[3.0, -3.0, -3.0, 3.0], np.sqrt(3.0) * np.array([1.0, -3.0, 3.0, -1.0])])


class Spline(NamedTuple):
    column: int
    knots: Floats
    is_cyclic: bool
    spread: Spread
    stiffness: float

    def curve(self, by_cell: Floats) -> Curve:
        """Turn functions from the padded form of the fit into the form that a model keeps."""
        n_cells = len(self.knots) - 1
        controls = by_cell.take(_unshared(n_cells), axis=1)
        return Curve(self.column, self.knots, controls, by_cell[:, -4], self.is_cyclic)


@cache
def _unshared(n_cells: int) -> Ints:
    """Number the Bézier values, leaving out each one that the next cell repeats."""
    kept = np.arange(3 * n_cells + 1)
    return kept + np.minimum(kept // 3, n_cells - 1)


def gram(basis: Floats, moments: Floats) -> Floats:
    """Return the weighted products of functions, from the moments by cell; also for a batch."""
    by_cell = basis.reshape(*moments.shape[:-1], 4, -1)
    weighted = (moments.take(_POWERS, axis=-1) * _BINOMIALS) @ by_cell
    products: Floats = basis.mT @ weighted.reshape(basis.shape)
    return products


def spline_basis(spline: Spline, moments: Floats) -> tuple[Floats, Floats]:
    """Return as columns the constant, the standardized line, and bends from the smoothest on.

    Bends have roughness 1, and are uncorrelated with each other and with the first two. Also
    return each bend's weighted sum of squares. A cyclic spline's line is 0.
    """
    _, knots, is_cyclic, spread, stiffness = spline
    widths = np.diff(knots) / (knots[-1] - knots[0])
    by_cell = _b_splines(widths, is_cyclic)
    b_splines = np.concatenate(by_cell)
    bending = np.concatenate(_BENDS @ by_cell * np.sqrt(stiffness / widths**3)[:, None, None])
    data = gram(b_splines, moments)
    penalty_root = np.vstack([bending, np.diag(np.sqrt(LEAST_PENALTY * data.diagonal()))])

    line = np.zeros(len(knots)) if is_cyclic else spread.standardize(knots)
    straight = np.ones((len(data), 1 if is_cyclic else 2))
    if not is_cyclic:
        straight[:, 1] = np.convolve(np.pad(line, 2, "edge"), np.ones(3), "valid") / 3
    bends, squares = _bends(data, penalty_root, straight)
    lines = (line[:-1, None] + np.diff(line)[:, None] * np.arange(4) / 3).ravel()
    return np.column_stack([np.ones(len(lines)), lines, b_splines @ bends]), squares


def _bends(data: Floats, penalty_root: Floats, straight: Floats) -> tuple[Floats, Floats]:
    """Return the bends' B-spline coefficients, and their sums of squares.

    They are the eigenvectors of the penalty's share in data plus penalty. The straight functions
    are given a share of 2, which sets them apart. The root is whitened before it is squared: in
    the penalty itself, a smooth function's roughness is a small difference of large numbers.
    """
    straight = straight / np.sqrt((data @ straight * straight).sum(axis=0) + 1e-300)
    along, whiten = data @ straight, inverse_cholesky(data + penalty_root.T @ penalty_root)
    whitened = np.vstack([penalty_root, np.sqrt(2.0) * along.T]) @ whiten.T
    shares, vectors = np.linalg.eigh(whitened.T @ whitened)
    n_bends = len(data) - len(straight.T)
    shares = np.maximum(shares[:n_bends], LEAST_PENALTY / 2)
    coef = whiten.T @ vectors[:, :n_bends] / np.sqrt(shares)
    return coef - straight @ (along.T @ coef), np.maximum(1.0 / shares - 1.0, 0.0)


def _b_splines(widths: Floats, is_cyclic: bool) -> Floats:
    """Return cells by Bézier values by B-splines."""
    count = len(widths)
    padded = np.pad(widths, 2, "wrap" if is_cyclic else "constant")[:, None]
    far_left, left, own, right, far_right = (padded[shift : shift + count] for shift in range(5))
    size = count if is_cyclic else count + 3
    a, b, c, d = (np.eye(size)[(np.arange(count) + k) % size] for k in range(4))

    def between(low: Floats, high: Floats, past_low: Floats, before_high: Floats) -> Floats:
        mixed: Floats = (before_high * low + past_low * high) / (past_low + before_high)
        return mixed

    second, third = between(b, c, left, own + right), between(b, c, left + own, right)
    first = between(between(a, b, far_left + left, own), second, left, own)
    fourth = between(third, between(c, d, own, right + far_right), own, right)
    return np.stack([first, second, third, fourth], axis=1)
