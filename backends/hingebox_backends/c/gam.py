"""The kernels of backends/c/gam, behind the reference's protocol."""

from typing import Any

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.gam.curves import Bundle
from hingebox_reference.gam.kernels import NumpyKernels, Rows, Smoothers, Sweep
from hingebox_reference.gam.splines import Spline


def _curves(bundle: Bundle) -> list[Any]:
    layout, numbers = pointer(bundle.layout, "int64_t"), pointer(bundle.numbers)
    return [(len(bundle.layout), layout, len(bundle.numbers), numbers)]


def _table(values: Floats) -> list[Any]:
    """Point at a table however it is strided; the caller keeps it alive."""
    if values.dtype != np.float64 or not values.flags.aligned:
        raise TypeError(f"C needs an aligned float64 table, not {values.dtype}")
    start = ffi.cast("double *", values.ctypes.data)
    return [(*values.shape, values.strides[0] // 8, values.strides[1] // 8, start)]


def _rows(rows: Rows, *by_row: Floats) -> list[Any]:
    shape = rows.cells.shape
    if any(array.shape != shape[1:] for array in by_row) or (
        rows.places is not None and rows.places.shape != shape
    ):
        raise ValueError("The arrays by row do not match")
    places = ffi.NULL if rows.places is None else pointer(rows.places)
    return [(*shape, rows.n_cells, pointer(rows.cells, "int32_t"), places)]


def _is_small(products: Floats, *by_column: Floats) -> bool:
    """BLAS is quicker on a larger system."""
    size = len(products)
    if products.shape != (size, size) or any(array.shape != (size,) for array in by_column):
        raise ValueError("The arrays by column do not match the products")
    return bool(size <= lib.HB_GAM_MOST_LINES)


class CKernels:
    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads

    def locate(self, bundle: Bundle, values: Floats, n_cells: int) -> Rows:
        places = np.empty((len(bundle.layout), len(values)))
        cells = np.empty(places.shape, dtype=np.int32)
        out = pointer(cells, "int32_t"), pointer(places)
        check(lib.hb_gam_locate(_curves(bundle), _table(values), n_cells, self.n_threads, *out))
        return Rows(n_cells, cells, places)

    def moments(self, rows: Rows, weights: Floats) -> Floats:
        moments = np.empty((len(rows.cells), rows.n_cells, lib.HB_GAM_MOMENTS))
        given = _rows(rows, weights), pointer(weights)
        check(lib.hb_gam_moments(*given, self.n_threads, pointer(moments)))
        return moments

    def bases(self, splines: list[Spline], moments: Floats) -> tuple[Floats, Floats]:
        count, n_cells, n_moments = moments.shape
        if (count, n_moments) != (len(splines), lib.HB_GAM_MOMENTS):
            raise ValueError("The moments do not match the splines")
        layout = np.array([(len(s.knots), s.is_cyclic) for s in splines], dtype=np.int64)
        scales = np.array([(s.stiffness, s.spread.offset, s.spread.deviation) for s in splines])
        knots = np.concatenate([spline.knots for spline in splines])
        packed = [(count, len(knots), pointer(layout, "int64_t"), pointer(scales), pointer(knots))]
        basis, squares = np.empty((count, 4 * n_cells, n_cells + 2)), np.empty((count, n_cells))
        out = pointer(basis), pointer(squares)
        check(lib.hb_gam_bases(packed, n_cells, pointer(moments), self.n_threads, *out))
        return basis, squares

    def diagonalize(self, matrices: Floats) -> tuple[Floats, Floats]:
        count, size, n_columns = matrices.shape
        if size != n_columns:
            raise ValueError("The matrices are not square")
        values, vectors = np.empty((count, size)), np.empty(matrices.shape)
        out = pointer(values), pointer(vectors)
        check(lib.hb_gam_diagonalize(count, size, pointer(matrices), self.n_threads, *out))
        return values, vectors

    def inverse_root(self, products: Floats, penalties: Floats) -> Floats:
        if not _is_small(products, penalties):
            return NumpyKernels.inverse_root(products, penalties)
        root = np.empty(products.shape)
        check(lib.hb_gam_inverse_root(len(root), *map(pointer, (products, penalties, root))))
        return root

    def choose_penalties(
        self, products: Floats, sums: Floats, penalties: Floats, prices: Floats, least: Floats
    ) -> tuple[Floats, Floats]:
        if not _is_small(products, sums, penalties, prices, least):
            return NumpyKernels.choose_penalties(products, sums, penalties, prices, least)
        size, chosen, n_rows = len(products), penalties.copy(), ffi.new("int64_t *")
        root = np.empty((2 * size, size))
        arrays = map(pointer, (products, sums, prices, least, chosen, root))
        check(lib.hb_gam_choose_penalties(size, *arrays, n_rows))
        return chosen, root[: n_rows[0]]

    def sweep(self, rows: Rows, smoothers: Smoothers, coef: Floats, state: Sweep) -> Floats:
        if rows.dense is not None:
            # A surface's sweep is two matrix products, which BLAS does best.
            return NumpyKernels().sweep(rows, smoothers, coef, state)
        directions, information, penalties, costs = smoothers
        if not (
            coef.shape == information.shape
            and penalties.shape == costs.shape
            and len(coef) == len(costs) == len(rows.cells)
            and (directions is None or directions.shape == (*coef.shape, 4 * rows.n_cells))
        ):
            raise ValueError("The smoothers do not match the terms")
        arrays = [ffi.NULL if array is None else pointer(array) for array in smoothers]
        packed = [(coef.shape[1], costs.shape[1], *arrays, state.tie_tolerance)]
        chosen = np.empty(len(coef))
        updated = map(pointer, (state.weights, coef, state.residuals, state.change, chosen))
        check(lib.hb_gam_sweep(_rows(rows, *state[:3]), packed, *updated))
        return chosen

    def expand(self, rows: Rows, terms: Ints, functions: Floats) -> Floats:
        if rows.dense is not None:
            return NumpyKernels().expand(rows, terms, functions)
        if functions.shape != (len(terms), 4 * rows.n_cells):
            raise ValueError("The functions do not match the terms")
        expanded = np.empty((len(terms), rows.cells.shape[1]))
        given = len(terms), pointer(np.ascontiguousarray(terms), "int64_t"), pointer(functions)
        check(lib.hb_gam_expand(_rows(rows), *given, pointer(expanded)))
        return expanded

    def evaluate(self, bundle: Bundle, values: Floats) -> Floats:
        functions = np.empty((bundle.n_functions, len(values)))
        check(lib.hb_gam_evaluate(_curves(bundle), _table(values), pointer(functions)))
        return functions
