"""The hot loops of additive models: passes over the rows, and each spline's eigenproblems."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.gam import lines
from hingebox_reference.gam.curves import Bundle, bernstein, curve_values, locate
from hingebox_reference.gam.splines import Spline, spline_basis
from hingebox_reference.ties import first_highest

Cells = NDArray[np.int32]


class Rows(NamedTuple):
    """Where each row falls in each term of a batch. Arrays are terms by rows."""

    n_cells: int
    cells: Cells
    places: Floats | None = None
    """None for factors, whose cells are their levels."""
    dense: Floats | None = None
    """For a batch of one surface, in place of the cells: its basis functions by rows."""

    def take(self, rows: slice) -> Rows:
        places, dense = (
            None if array is None else np.ascontiguousarray(array[:, rows])
            for array in (self.places, self.dense)
        )
        return Rows(self.n_cells, np.ascontiguousarray(self.cells[:, rows]), places, dense)


class Smoothers(NamedTuple):
    """A batch of terms, each in directions that are uncorrelated under the working weights."""

    directions: Floats | None
    """Terms by directions by values in the cells; None if each level is a direction."""
    information: Floats
    """Terms by directions: the weighted sums of squares."""
    penalties: Floats
    """Terms by choices, from the largest penalty down."""
    costs: Floats
    """Terms by choices: what a choice has to gain."""


class Sweep(NamedTuple):
    """The arrays by rows that a sweep reads, and the two that it updates."""

    weights: Floats
    residuals: Floats
    """Working residuals times their weights."""
    change: Floats
    tie_tolerance: float


class GamKernels(Protocol):
    def locate(self, bundle: Bundle, values: Floats, n_cells: int) -> Rows:
        """Place the rows among each curve's knots. Gaps go to place 0 of the last cell."""

    def moments(self, rows: Rows, weights: Floats) -> Floats:
        """Return terms by cells by k: the sums of weight · place^k · (1 - place)^(6 - k)."""

    def bases(self, splines: list[Spline], moments: Floats) -> tuple[Floats, Floats]:
        """Return each `spline_basis`, padded with zeros. The gaps' cell has only the constant."""

    def diagonalize(self, matrices: Floats) -> tuple[Floats, Floats]:
        """Return symmetric matrices' eigenvalues, falling, and their eigenvectors as columns."""

    def inverse_root(self, products: Floats, penalties: Floats) -> Floats:
        """See `lines.inverse_root`."""

    def choose_penalties(
        self, products: Floats, sums: Floats, penalties: Floats, prices: Floats, least: Floats
    ) -> tuple[Floats, Floats]:
        """See `lines.choose_penalties`."""

    def sweep(self, rows: Rows, smoothers: Smoothers, coef: Floats, state: Sweep) -> Floats:
        """Smooth each term's partial residuals in turn (G8); return the chosen penalties."""

    def expand(self, rows: Rows, terms: Ints, functions: Floats) -> Floats:
        """Return each function, given by its values in the cells of its term, by rows."""

    def evaluate(self, bundle: Bundle, values: Floats) -> Floats:
        """Return every function of every curve, by rows."""


class NumpyKernels:
    inverse_root = staticmethod(lines.inverse_root)
    choose_penalties = staticmethod(lines.choose_penalties)

    def locate(self, bundle: Bundle, values: Floats, n_cells: int) -> Rows:
        cells = np.full((len(bundle.curves), len(values)), n_cells - 1, dtype=np.int32)
        places = np.zeros(cells.shape)
        for at, curve in enumerate(bundle.curves):
            x = values[:, curve.column]
            present = ~np.isnan(x)
            cells[at, present], places[at, present] = locate(
                x[present], curve.knots, curve.is_cyclic
            )
        return Rows(n_cells, cells, places)

    def moments(self, rows: Rows, weights: Floats) -> Floats:
        assert rows.places is not None
        sums = [
            [
                np.bincount(cells, weights * t**k * (1 - t) ** (6 - k), rows.n_cells)
                for k in range(7)
            ]
            for cells, t in zip(rows.cells, rows.places, strict=True)
        ]
        return np.array(sums, dtype=np.float64).mT

    def bases(self, splines: list[Spline], moments: Floats) -> tuple[Floats, Floats]:
        count, n_cells, _ = moments.shape
        basis, squares = np.zeros((count, 4 * n_cells, n_cells + 2)), np.zeros((count, n_cells))
        for at, spline in enumerate(splines):
            functions, own = spline_basis(spline, moments[at, : len(spline.knots) - 1])
            basis[at, : len(functions), : len(functions.T)], squares[at, : len(own)] = (
                functions,
                own,
            )
        basis[..., 0] = 1.0
        return basis, squares

    def diagonalize(self, matrices: Floats) -> tuple[Floats, Floats]:
        values, vectors = np.linalg.eigh(matrices)
        return values[:, ::-1], vectors[..., ::-1]

    def sweep(self, rows: Rows, smoothers: Smoothers, coef: Floats, state: Sweep) -> Floats:
        directions, information, penalties, costs = smoothers
        chosen = np.empty(len(coef))
        for term in range(len(coef)):
            sums = _sums(rows, term, state.residuals)
            partial = sums if directions is None else directions[term] @ sums
            partial = partial + information[term] * coef[term]
            fits = partial / (information[term] + penalties[term][:, None])
            best = first_highest((fits @ partial - costs[term]).tolist(), state.tie_tolerance)
            step = fits[best] - coef[term]
            moved = _values(rows, term, step if directions is None else step @ directions[term])
            state.residuals[:] -= state.weights * moved
            state.change[:] += moved
            coef[term], chosen[term] = fits[best], penalties[term, best]
        return chosen

    def expand(self, rows: Rows, terms: Ints, functions: Floats) -> Floats:
        if rows.dense is not None:
            return np.asarray(functions @ rows.dense)
        expanded = np.empty((len(terms), rows.cells.shape[1]))
        for at, term in enumerate(terms):
            expanded[at] = _values(rows, term, functions[at])
        return expanded

    def evaluate(self, bundle: Bundle, values: Floats) -> Floats:
        functions = [curve_values(curve, values[:, curve.column]) for curve in bundle.curves]
        return np.concatenate(functions or [np.empty((0, len(values)))])


def _sums(rows: Rows, term: int, residuals: Floats) -> Floats:
    """The transpose of _values."""
    if rows.dense is not None:
        return np.asarray(rows.dense @ residuals)
    parts = [residuals] if rows.places is None else bernstein(rows.places[term]) * residuals
    by_cell = [np.bincount(rows.cells[term], part, rows.n_cells) for part in parts]
    return np.array(by_cell, dtype=np.float64).T.ravel()


def _values(rows: Rows, term: int, function: Floats) -> Floats:
    if rows.dense is not None:
        return np.asarray(function @ rows.dense)
    if rows.places is None:
        return np.asarray(function[rows.cells[term]])
    controls = function.reshape(-1, 4)[rows.cells[term]]
    values: Floats = np.einsum("nk,kn->n", controls, bernstein(rows.places[term]))
    return values
