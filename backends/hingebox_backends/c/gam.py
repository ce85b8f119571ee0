"""The kernels of backends/c/gam, behind the reference's protocol."""

from typing import Any

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer
from hingebox_reference.arrays import Floats
from hingebox_reference.gam.curves import Bundle
from hingebox_reference.gam.kernels import NumpyKernels, Rows, Smoothers, Sweep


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


class CKernels:
    def __init__(self, n_threads: int = 1) -> None:
        self._n_threads = n_threads

    def locate(self, bundle: Bundle, values: Floats, n_cells: int) -> Rows:
        places = np.empty((len(bundle.layout), len(values)))
        cells = np.empty(places.shape, dtype=np.int32)
        out = pointer(cells, "int32_t"), pointer(places)
        check(lib.hb_gam_locate(_curves(bundle), _table(values), n_cells, self._n_threads, *out))
        return Rows(n_cells, cells, places)

    def moments(self, rows: Rows, weights: Floats) -> Floats:
        moments = np.empty((len(rows.cells), rows.n_cells, 8))
        given = _rows(rows, weights), pointer(weights)
        check(lib.hb_gam_moments(*given, self._n_threads, pointer(moments)))
        return moments[..., :7]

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

    def evaluate(self, bundle: Bundle, values: Floats) -> Floats:
        functions = np.empty((bundle.n_functions, len(values)))
        check(lib.hb_gam_evaluate(_curves(bundle), _table(values), pointer(functions)))
        return functions
