"""The PRIM kernels of backends/c/prim, behind the reference's protocol."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingebox_backends.c.binding import check, ffi, lib, pointer, strided_table
from hingebox_backends.c.sorted_tables import SortingKernels, level_flags, problem_arrays
from hingebox_reference.arrays import Floats, Ints, RowOrder, Table
from hingebox_reference.prim.limits import Limit, Limits
from hingebox_reference.prim.problem import Path, Peeler, PeelRules, Problem
from hingebox_reference.prim.trace import Release

_STEP_FIELDS = ffi.sizeof("hb_prim_step") // ffi.sizeof("double")
_PARTS = ("limit", "low", "high")
_MOST_BINS = 256


class _Call:
    """A problem as C holds it, and room for the sequence of boxes that C writes."""

    def __init__(self, problem: Problem) -> None:
        table, order, response, weights = problem
        n_rows, n_columns = table.values.shape
        self._n_levels = table.n_levels
        self._keep_alive = problem_arrays(table, order, response[:, None], weights)
        self.problem = ffi.new("hb_prim_problem *", (n_rows, n_columns, *self._keep_alive))
        # Only the pages that C writes are ever touched.
        self._steps = np.empty((n_rows + 1, _STEP_FIELDS))
        self._level_steps = np.empty(sum(table.n_levels), dtype=np.int32)
        steps = ffi.cast("hb_prim_step *", pointer(self._steps))
        self.path = ffi.new("hb_prim_path *", (0, steps, pointer(self._level_steps, "int32_t")))

    @property
    def steps(self) -> Floats:
        return self._steps[: self.path.n_steps]

    def limits(self, levels_enter: bool) -> Iterator[Limit]:
        starts = [0, *accumulate(self._n_levels)]
        for step, (number, low, high, gaps) in enumerate(self.steps[1:, :4].tolist(), start=1):
            column, levels = int(number), None
            if self._n_levels[column]:
                has_moved = self._level_steps[starts[column] : starts[column + 1]] <= step
                levels = tuple(np.flatnonzero(has_moved == levels_enter).tolist())
            yield Limit(column, low, high, levels, gaps > 0)


class _Peeler:
    """Bins the table when it is first peeled. It holds only arrays, so that it can be pickled."""

    def __init__(self, table: Table, order: RowOrder) -> None:
        self._table, self._order = table, order
        self._bins: tuple[NDArray[np.int32], NDArray[np.uint8]] | None = None

    def __call__(self, response: Floats, weights: Floats, rules: PeelRules, followed: Ints) -> Path:
        call = _Call(Problem(self._table, self._order, response, weights))
        starts, of_cell = self._bins or self._empty_bins()
        fields = starts.shape[1] - 1, pointer(starts, "int32_t"), pointer(of_cell, "uint8_t")
        bins = ffi.new("hb_prim_bins *", fields)
        if self._bins is None:
            check(lib.hb_prim_bin(call.problem, bins))
            self._bins = starts, of_cell
        criterion = getattr(lib, f"HB_PRIM_{rules.criterion.upper()}")
        rows = pointer(np.ascontiguousarray(followed, dtype=np.int64), "int64_t")
        depths = np.empty(len(followed), dtype=np.int64)
        asked = rows, len(followed), pointer(depths, "int64_t")
        check(lib.hb_prim_peel(call.problem, bins, *rules[:2], criterion, *asked, call.path))
        sizes, means = call.steps[:, 4:].T.copy()
        return Path(call.limits(levels_enter=False), sizes, means, depths)

    def _empty_bins(self) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """A candidate walks over bins and then over one bin's rows, so balance their numbers."""
        n_rows, n_columns = self._table.values.shape
        n_bins = min(_MOST_BINS, 2 + 2 * math.isqrt(n_rows))
        starts = np.empty((n_columns, n_bins + 1), dtype=np.int32)
        return starts, np.empty((n_rows, n_columns), dtype=np.uint8)


@lru_cache(maxsize=128)
def _packed(boxes: tuple[Limits, ...]) -> tuple[Any, Any, list[Any]]:
    """Return boxes' limits and starts as C holds them, and what those point at."""
    fields: list[tuple[Any, ...]] = []
    for column, low, high, levels, gaps, _ in (limit for box in boxes for limit in box):
        if levels is None:
            fields.append((column, low, high, gaps))
        else:
            members = level_flags(levels)
            fields.append((column, low, high, gaps, len(members), members))
    starts = ffi.new("int32_t[]", [0, *accumulate(map(len, boxes))])
    return ffi.new("hb_prim_limit[]", fields), starts, fields


class CKernels(SortingKernels):
    def peeler(self, table: Table, order: RowOrder) -> Peeler:
        return _Peeler(table, order)

    def paste(
        self, problem: Problem, box: Limits, alpha: float, tolerance: float
    ) -> tuple[Limit, ...]:
        call, packed = _Call(problem), _packed((box,))
        check(lib.hb_prim_paste(call.problem, packed[0], len(box), alpha, tolerance, call.path))
        return tuple(call.limits(levels_enter=True))

    def find_releases(
        self, problem: Problem, box: Limits, required: float, tolerance: float
    ) -> tuple[Release, ...]:
        call, packed = _Call(problem), _packed((box,))
        pairs, count = ffi.new("int64_t[]", 2 * len(_PARTS) * len(box)), ffi.new("int64_t *")
        asked = packed[0], len(box), required, tolerance
        check(lib.hb_prim_simplify(call.problem, *asked, pairs, count))
        return tuple(Release(pairs[2 * at], _PARTS[pairs[2 * at + 1]]) for at in range(count[0]))

    def first_box(self, boxes: tuple[Limits, ...], values: Floats) -> Ints:
        table, packed = strided_table(values), _packed(boxes)
        numbers = np.empty(len(values), dtype=np.int64)
        out = pointer(numbers, "int64_t")
        check(lib.hb_prim_first_box(*packed[:2], len(boxes), *table, self.n_threads, out))
        return numbers
