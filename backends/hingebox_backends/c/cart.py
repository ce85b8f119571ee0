"""The CART kernels of backends/c/cart, behind the reference's protocol."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from hingebox_backends.c.binding import check, ffi, lib, pointer, strided_table
from hingebox_backends.c.sorted_tables import SortingKernels, problem_arrays
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.cart.model import Splits, Tree
from hingebox_reference.cart.settings import Criterion, Problem
from hingebox_reference.folds import Fold

_CRITERIA = {name: getattr(lib, f"HB_CART_{name.upper()}") for name in get_args(Criterion)}


def _packed(problem: Problem) -> tuple[Any, list[Any]]:
    """Return a problem as C holds it, and what that points at."""
    table, order, y, weights, costs, settings = problem
    if costs.shape != (len(costs), len(costs)):
        raise ValueError("The costs are not a square matrix")
    arrays = problem_arrays(table, order, y[:, None], weights)
    arrays.append(pointer(np.ascontiguousarray(costs)))
    rules = _CRITERIA[settings.criterion], settings.gaps == "learn"
    limits = settings.min_split, settings.min_leaf, settings.max_depth, settings.max_surrogates
    fields = (*table.values.shape, len(costs), *arrays, *rules, *limits)
    return ffi.new("hb_cart_problem *", fields), arrays


def _whole_numbers(array: Ints) -> Any:
    return pointer(np.ascontiguousarray(array, dtype=np.int64), "int64_t")


def _copied(start: Any, count: int, dtype: type = np.float64) -> NDArray[Any]:
    return (
        np.frombuffer(ffi.buffer(start, 8 * count), dtype).copy() if count else np.empty(0, dtype)
    )


def _unpacked(grown: Any, n_classes: int) -> Tree:
    n_nodes, n_splits, n_levels = grown.n_nodes, grown.n_splits, grown.n_listed_levels
    splits = Splits(
        _copied(grown.columns, n_splits, np.int64),
        _copied(grown.cuts, n_splits),
        _copied(grown.rooms, n_splits),
        _copied(grown.low_sides, n_splits, np.int64),
        _copied(grown.agreements, n_splits),
        _copied(grown.adjusted, n_splits),
        _copied(grown.first_level, n_splits + 1, np.int64),
        _copied(grown.levels, n_levels, np.int64),
        _copied(grown.level_sides, n_levels, np.int64),
    )
    return Tree(
        _copied(grown.right, n_nodes, np.int64),
        _copied(grown.weights, n_nodes),
        _copied(grown.predictions, n_nodes),
        _copied(grown.counts, n_nodes * n_classes),
        _copied(grown.risks, n_nodes),
        _copied(grown.gains, n_nodes),
        _copied(grown.gap_sides, n_nodes, np.int64),
        _copied(grown.first_split, n_nodes + 1, np.int64),
        splits,
    )


class CKernels(SortingKernels):
    def grow(self, problem: Problem) -> tuple[Tree, Floats]:
        packed, result = _packed(problem), ffi.new("hb_cart_tree **")
        try:
            check(lib.hb_cart_grow(packed[0], result))
            grown = result[0]
            return _unpacked(grown, problem.n_classes), _copied(grown.strengths, grown.n_nodes)
        finally:
            lib.hb_cart_close(result[0])

    def held_out_losses(self, problem: Problem, alphas: Floats, fold: Fold) -> Floats:
        packed, totals = _packed(problem), np.empty((2, len(alphas)))
        train, test = _whole_numbers(fold.train), _whole_numbers(fold.test)
        rows = train, len(train), test, len(test)
        check(lib.hb_cart_validate(packed[0], *rows, pointer(alphas), len(alphas), pointer(totals)))
        return totals

    def find_leaves(self, tree: Tree, values: Floats) -> Ints:
        splits = tree.splits
        n_nodes, n_splits, n_levels = len(tree.right), len(splits.columns), len(splits.levels)
        numbers = [tree.right, tree.gap_sides, tree.first_split, splits.columns, splits.low_sides]
        numbers += [splits.first_level, splits.levels, splits.level_sides]
        arrays = [*map(_whole_numbers, numbers), pointer(splits.cuts)]
        sizes = [n_nodes, n_nodes, n_nodes + 1, n_splits, n_splits, n_splits + 1, n_levels]
        if list(map(len, arrays)) != [*sizes, n_levels, n_splits]:
            raise ValueError("The arrays of the tree do not match each other")
        packed = ffi.new("hb_cart_tree *", (n_nodes, n_splits, n_levels, *arrays))
        table, leaves = strided_table(values), np.empty(len(values), dtype=np.int64)
        check(lib.hb_cart_find_leaves(packed, *table, self.n_threads, pointer(leaves, "int64_t")))
        return leaves
