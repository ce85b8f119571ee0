"""Checking that a loaded tree fits itself and its schema."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingebox.soundness import holds, require
from hingebox.table.schema import Schema
from hingebox_reference.arrays import Ints
from hingebox_reference.cart.fit import CartModel
from hingebox_reference.cart.model import Splits, Tree

# Leaves room to add up and multiply a record's figures without overflow.
LARGEST = 1e290


def check_model(model: CartModel, schema: Schema) -> None:
    tree, (path, errors, spreads, chosen), factors, _, left_out = model
    n_classes, n_steps = len(schema.target.classes), path.alphas.size
    check_tree(tree, [len(column.levels) for column in schema.columns], n_classes)
    require(_are(n_classes, 1e-100, 1e100, factors), "its priors are damaged")
    is_path = _are(n_steps, -LARGEST, LARGEST, *path) and 0 <= chosen < n_steps
    require(is_path and path.n_leaves[chosen] == tree.n_leaves, "its pruning path is damaged")
    require(_are(n_steps, 1, LARGEST, path.n_leaves), "its pruning path is damaged")
    n_scored = n_steps if errors.size else 0
    require(_are(n_scored, 0.0, LARGEST, errors, spreads), "its validation is damaged")
    require(holds(left_out, None, 0, len(schema.columns) - 1), "it leaves out unknown columns")


def check_tree(tree: Tree, n_levels: Sequence[int], n_classes: int) -> None:
    """Refuse a tree that does not suit columns of these levels; regression has 0 classes."""
    n_nodes = tree.right.size
    require(_are(n_nodes, 0, n_nodes - 1, tree.right) and _is_tree(tree.right), "it is not a tree")
    is_whole = (
        _are(n_nodes, 0.0, LARGEST, tree.risks, tree.gains)
        and _are(n_nodes, 1e-100, 1e100, tree.weights)
        and _are(n_nodes, -1e101, 1e101, tree.predictions)
        and _are(n_nodes, 0, 1, tree.gap_sides)
        and _are(n_nodes * n_classes, 0.0, 1e100, tree.counts)
    )
    require(is_whole, "its nodes are damaged")
    if n_classes:
        totals = tree.counts.reshape(n_nodes, n_classes).sum(axis=1)
        is_class = np.isin(tree.predictions, range(n_classes))
        require(bool(np.all(is_class & (totals >= 1e-100))), "its classes are damaged")
    is_listed = _are_starts(tree.first_split, n_nodes, tree.splits.columns.size)
    require(is_listed, "its splits do not match its nodes")
    is_matched = np.array_equal(np.diff(tree.first_split) > 0, tree.right > 0)
    require(is_matched, "its splits do not match its nodes")
    _check_splits(tree.splits, np.array(n_levels, dtype=np.int64))
    is_upright = not tree.splits.low_sides[tree.first_split[:-1][tree.right > 0]].any()
    require(is_upright, "a node sends its low values right")


def _check_splits(splits: Splits, n_levels: Ints) -> None:
    n_splits, n_listed = splits.columns.size, splits.levels.size
    require(_are(n_splits, 0, len(n_levels) - 1, splits.columns), "it uses a column that it lacks")
    is_whole = (
        _are(n_splits, -LARGEST, np.inf, splits.cuts)
        and _are(n_splits, 0.0, LARGEST, splits.rooms)
        and _are(n_splits, 0, 1, splits.low_sides)
        and _are(n_splits, 0.0, 1.001, splits.agreements, splits.adjusted)
        and _are(n_listed, 0, 1, splits.level_sides)
        and _are(n_listed, 0, np.inf, splits.levels)
        and _are_starts(splits.first_level, n_splits, n_listed)
    )
    require(is_whole, "its splits are damaged")
    counts, limits = np.diff(splits.first_level), n_levels[splits.columns]
    require(np.array_equal(counts > 0, limits > 0), "a split does not suit its column")
    owners = np.arange(n_splits).repeat(counts)
    is_rising = (np.diff(splits.levels) > 0) | (np.diff(owners) > 0)
    is_known = splits.levels < limits[owners]
    require(bool(is_rising.all() and is_known.all()), "a split has unknown levels")


def _are(count: int, low: float, high: float, *arrays: NDArray[Any]) -> bool:
    return all(holds(array, (count,), low, high) for array in arrays)


def _are_starts(starts: Ints, count: int, end: int) -> bool:
    is_spanning = _are(count + 1, 0, end, starts) and (starts[0], starts[-1]) == (0, end)
    return is_spanning and bool(np.all(np.diff(starts) >= 0))


def _is_tree(right: Ints) -> bool:
    """Return whether a walk from the root, left first, meets each node once and in order."""
    waiting = [0]
    for node, child in enumerate(right.tolist()):
        if not waiting or waiting.pop() != node:
            return False
        if child:
            waiting += [child, node + 1]
    return not waiting
