"""What the bindings of MARS, CART and PRIM share, as all three search sorted columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer, table_pointer
from hingebox_reference.arrays import Floats, RowOrder, Table


class SortingKernels:
    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads

    def sort_columns(self, values: Floats) -> RowOrder:
        order = np.empty(values.shape[::-1], dtype=np.int32)
        out = pointer(order, "int32_t")
        check(lib.hb_sort_columns(table_pointer(values), *values.shape, self.n_threads, out))
        return order


def problem_arrays(table: Table, order: RowOrder, responses: Floats, weights: Floats) -> list[Any]:
    """Point at a problem's arrays, in the order that C lists them. Each response is a column."""
    n_rows, n_columns = table.values.shape
    if order.shape != (n_columns, n_rows) or len(table.n_levels) != n_columns:
        raise ValueError("The sort order or the levels do not match the table")
    if not responses.shape[:-1] == weights.shape == (n_rows,):
        raise ValueError("The responses or the weights do not match the table")
    return [
        table_pointer(table.values),
        pointer(np.ascontiguousarray(responses)),
        pointer(np.ascontiguousarray(weights)),
        ffi.new("int32_t[]", table.n_levels),
        pointer(order, "int32_t"),
    ]


def level_flags(levels: Sequence[int]) -> Any:
    """Point at a flag for each level up to the highest of these; never at nothing."""
    flags = np.bincount(np.array(levels, dtype=np.int64), minlength=1)
    return pointer(flags.astype(np.uint8), "uint8_t")
