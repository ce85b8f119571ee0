"""The MARS kernels of backends/c/mars, behind the reference's protocols."""

from functools import lru_cache
from itertools import accumulate
from typing import Any, get_args

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer, strided_table
from hingebox_backends.c.sorted_tables import SortingKernels, level_flags, problem_arrays
from hingebox_reference.arrays import Floats
from hingebox_reference.mars.candidates import (
    BALANCE_TOLERANCE,
    HINGE_SHARE,
    INDEPENDENT_SHARE,
    Addition,
    Candidate,
    Prices,
    Problem,
    subset_factor,
)
from hingebox_reference.mars.deletion import DeletionPath
from hingebox_reference.mars.kernels import Search
from hingebox_reference.mars.settings import Spans
from hingebox_reference.mars.terms import Factor, FactorKind, Term

_KINDS = {kind: getattr(lib, f"HB_MARS_{kind.upper()}") for kind in get_args(FactorKind)}


def _fields(factor: Factor, keep_alive: list[Any]) -> tuple[Any, ...]:
    column, kind, knot, at_gap, levels, blend, _ = factor
    if not levels and blend is None:
        return column, _KINDS[kind], knot, at_gap
    members = level_flags(levels)
    keep_alive.append(members)
    return column, _KINDS[kind], knot, at_gap, members, len(members), *(blend or ())


class CSearch:
    def __init__(self, problem: Problem, n_threads: int) -> None:
        table, order, responses, weights, capacity = problem
        n_rows, self._n_columns = table.values.shape
        self._n_responses, self._n_terms = responses.shape[1], 0
        arrays = problem_arrays(table, order, responses, weights)
        self._keep_alive = arrays.copy()
        sizes = n_rows, self._n_columns, self._n_responses, capacity, n_threads
        shares = INDEPENDENT_SHARE, HINGE_SHARE, BALANCE_TOLERANCE
        started = ffi.new("hb_mars_search **")
        check(lib.hb_mars_start(ffi.new("hb_mars_problem *", (*sizes, *arrays, *shares)), started))
        self._search = ffi.gc(started[0], lib.hb_mars_close)
        self._numbers = ffi.new("double[3]")
        self._best = ffi.new("hb_mars_candidate *")

    def add_term(self, parent: int, factor: Factor | None) -> Addition:
        packed = ffi.NULL if factor is None else [_fields(factor, self._keep_alive)]
        numbers = self._numbers
        check(lib.hb_mars_add_term(self._search, parent, packed, numbers))
        self._n_terms += 1
        return numbers[0], numbers[1], numbers[2]

    def add_parent(self, parent: int, factor: Factor) -> float:
        packed = [_fields(factor, self._keep_alive)]
        check(lib.hb_mars_add_parent(self._search, parent, packed, self._numbers))
        support: float = self._numbers[0]
        return support

    def open_parent(self, parent: int, uses: bytearray, spans: Spans) -> None:
        if len(uses) != self._n_columns:
            raise ValueError("The uses do not match the table")
        check(lib.hb_mars_open_parent(self._search, parent, bytes(uses), *spans))

    def best_candidate(self, prices: Prices) -> Candidate | None:
        if len(prices.discounts) != self._n_columns:
            raise ValueError("The discounts do not match the table")
        best = self._best
        check(lib.hb_mars_best(self._search, *prices, best))
        if best.parent < 0:
            return None
        return Candidate(
            best.parent,
            best.column,
            best.gain,
            bool(best.adds_gap),
            bool(best.adds_line),
            best.knotless_gain,
            _split(best.split) if best.has_split else None,
            best.spare_levels,
        )

    def factorization(self) -> tuple[Floats, Floats]:
        triangle = np.empty((self._n_terms, self._n_terms))
        projected = np.empty((self._n_terms, self._n_responses))
        lib.hb_mars_factorization(self._search, pointer(triangle), pointer(projected))
        return triangle, projected

    def close(self) -> None:
        ffi.release(self._search)
        del self._search


def _split(split: Any) -> Factor:
    if split.kind == lib.HB_MARS_IN:
        members = np.frombuffer(ffi.buffer(split.members, split.n_members), dtype=np.uint8)
        return subset_factor(split.column, np.flatnonzero(members).tolist(), split.n_members - 1)
    return Factor(split.column, "below" if split.kind == lib.HB_MARS_BELOW else "above", split.knot)


@lru_cache(maxsize=512)
def _packed(terms: tuple[Term, ...]) -> tuple[Any, list[Any]]:
    """Return terms as C holds them, and what that points at. Packing outweighs predicting a row."""
    keep_alive: list[Any] = []
    fields = [_fields(factor, keep_alive) for term in terms for factor in term]
    starts = ffi.new("int32_t[]", [0, *accumulate(map(len, terms))])
    factors = ffi.new("hb_mars_factor[]", fields)
    return ffi.new("hb_mars_terms *", (len(terms), starts, factors)), [starts, factors, keep_alive]


class CKernels(SortingKernels):
    def start_search(self, problem: Problem) -> Search:
        return CSearch(problem, self.n_threads)

    def deletion_path(
        self, triangle: Floats, projected: Floats, rss: float, tss: float
    ) -> DeletionPath:
        n_terms = len(projected)
        if triangle.shape != (n_terms, n_terms):
            raise ValueError("The triangle does not match the projected responses")
        deleted, path_rss = ffi.new("int32_t[]", n_terms - 1), ffi.new("double[]", n_terms)
        coef = np.empty((n_terms, *projected.shape))
        inputs = pointer(triangle), pointer(projected), *projected.shape, rss, tss
        check(lib.hb_mars_delete(*inputs, deleted, path_rss, pointer(coef)))
        return DeletionPath(list(deleted), list(path_rss), coef)

    def basis(self, terms: tuple[Term, ...], values: Floats) -> Floats:
        columns = np.empty((len(terms), len(values)))
        self._evaluate(terms, ffi.NULL, 0, values, columns)
        return columns.T

    def combine(self, terms: tuple[Term, ...], coef: Floats, values: Floats) -> Floats:
        if len(coef) != len(terms):
            raise ValueError("The coefficients do not match the terms")
        total = np.empty((len(values), coef.shape[1]))
        self._evaluate(terms, pointer(np.ascontiguousarray(coef)), coef.shape[1], values, total)
        return total

    def _evaluate(
        self, terms: tuple[Term, ...], coef: Any, n_responses: int, values: Floats, out: Floats
    ) -> None:
        packed, table = _packed(terms), strided_table(values)
        check(
            lib.hb_mars_evaluate(packed[0], coef, n_responses, *table, self.n_threads, pointer(out))
        )
