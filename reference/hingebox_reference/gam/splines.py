"""Bases of cubic splines whose roughness is the sum of squared coefficients (spec/gam.md, G4).

All splines of a model are handled in one batch, padded to the same size. A function is a list of
four Bézier values for each cell; one more cell at the end holds the gaps.
"""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.curves import Curve
from hingebox_reference.gam.knots import Spread

# Every coefficient is penalized by this share of its weight, which bounds the condition number.
LEAST_PENALTY = 1e-9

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
        kept = np.arange(3 * n_cells + 1)
        kept += np.minimum(kept // 3, n_cells - 1)
        return Curve(self.column, self.knots, by_cell[:, kept], by_cell[:, -4], self.is_cyclic)


def gram(basis: Floats, moments: Floats) -> Floats:
    """Return each spline's weighted products of basis functions, from its moments by cell."""
    n_splines, _, size = basis.shape
    weighted = (moments[..., _POWERS] * _BINOMIALS) @ basis.reshape(n_splines, -1, 4, size)
    products: Floats = basis.transpose(0, 2, 1) @ weighted.reshape(basis.shape)
    return products


def spline_bases(splines: list[Spline], moments: Floats) -> tuple[Floats, Floats]:
    """Return the constant, the standardized line, and then bends from the smoothest on.

    Bends have roughness 1, and are uncorrelated with each other and with the first two. Also
    return each bend's weighted sum of squares.
    """
    n_splines, n_cells = len(splines), moments.shape[1] - 1
    widths, numbers, straight, lines = _layout(splines, n_cells)
    size = n_cells + 3
    local = _bezier_values(widths)
    b_splines = local @ (numbers[..., None] == np.arange(size))
    scales = np.sqrt(np.array([[s.stiffness] for s in splines]) / widths[:, 2:-2].clip(1e-30) ** 3)
    bends = (_BENDS @ b_splines * scales[..., None, None]).reshape(n_splines, -1, size)
    b_splines = b_splines.reshape(n_splines, -1, size)

    data, penalty = gram(b_splines, moments[:, :-1]), bends.transpose(0, 2, 1) @ bends
    diagonal = np.arange(size)
    unused = straight[..., 0] == 0
    penalty[:, diagonal, diagonal] += LEAST_PENALTY * data[:, diagonal, diagonal] + unused
    norms = np.sqrt((data + penalty)[:, diagonal, diagonal])[:, None]
    factor = np.linalg.cholesky((data + penalty) / norms / norms.transpose(0, 2, 1))
    whiten = np.linalg.inv(factor) / norms

    # The constant and the line get the eigenvalue 2, and so come last.
    free = factor.transpose(0, 2, 1) @ (straight * norms.transpose(0, 2, 1))
    free, _ = np.linalg.qr(free)
    free[[s.is_cyclic for s in splines], :, 1] = 0.0
    onto_free = free @ free.transpose(0, 2, 1)
    others = whiten - onto_free @ whiten
    shares, vectors = np.linalg.eigh(others @ penalty @ others.transpose(0, 2, 1) + 2 * onto_free)
    shares, vectors = shares[:, :-1].clip(LEAST_PENALTY / 2), vectors[..., :-1]
    vectors = vectors * ((shares < 1.5) / np.sqrt(shares))[:, None]
    if not any(s.is_cyclic for s in splines):
        shares, vectors = shares[:, :-1], vectors[..., :-1]

    basis = np.zeros((n_splines, 4 * n_cells + 4, 2 + shares.shape[1]))
    basis[:, :, 0] = 1.0
    basis[:, :-4, 1] = lines
    basis[:, :-4, 2:] = b_splines @ (whiten.transpose(0, 2, 1) @ vectors)
    return basis, (1.0 / shares - 1.0).clip(0.0)


def _layout(splines: list[Spline], n_cells: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the cells' widths with two more at each end, the numbers of each cell's B-splines,
    the B-spline coefficients of the constant and the line, and the line's Bézier values."""
    widths = np.zeros((len(splines), n_cells + 4))
    numbers = np.full((len(splines), n_cells, 4), -1.0)
    straight = np.zeros((len(splines), n_cells + 3, 2))
    padded = np.zeros((len(splines), n_cells + 5))
    in_order = np.add.outer(np.arange(n_cells), np.arange(4))
    for at, (_, knots, is_cyclic, spread, _) in enumerate(splines):
        count = len(knots) - 1
        own = (knots[1:] - knots[:-1]) / (knots[-1] - knots[0])
        if is_cyclic:
            widths[at, : count + 4] = own[np.arange(-2, count + 2) % count]
            numbers[at, :count], straight[at, :count, 0] = in_order[:count] % count, 1.0
        else:
            widths[at, 2 : count + 2] = own
            numbers[at, :count], straight[at, : count + 3, 0] = in_order[:count], 1.0
            line = spread.standardize(knots)
            padded[at, :2], padded[at, 2 : count + 3], padded[at, count + 3 :] = (
                line[0],
                line,
                line[-1],
            )
    straight[..., 1] = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3 * straight[..., 0]
    left, right = padded[:, 2:-3, None], padded[:, 3:-2, None]
    lines = left + (right - left) * np.arange(4) / 3
    return widths, numbers, straight, lines.reshape(len(splines), -1)


def _bezier_values(widths: Floats) -> Floats:
    """Return, for each cell, the four Bézier values of each of its four B-splines."""
    far_left, left, own, right, far_right = (
        widths[:, shift : widths.shape[1] - 4 + shift] for shift in range(5)
    )
    own = own.clip(1e-30)
    rows = np.zeros((6, *own.shape, 4))
    rows[0, ..., 0], rows[0, ..., 1] = own, far_left + left
    rows[1, ..., 1], rows[1, ..., 2] = own + right, left
    rows[2, ..., 1], rows[2, ..., 2] = right, left + own
    rows[3, ..., 2], rows[3, ..., 3] = right + far_right, own
    rows[:4] /= rows[:4].sum(axis=-1, keepdims=True)
    left, own, right = left[..., None], own[..., None], right[..., None]
    rows[4] = (own * rows[0] + left * rows[1]) / (left + own)
    rows[5] = (right * rows[2] + own * rows[3]) / (own + right)
    return rows[[4, 1, 2, 5]].transpose(1, 2, 0, 3)
