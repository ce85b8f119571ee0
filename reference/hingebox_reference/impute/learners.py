"""CART and MARS as models of one column given others (spec/impute.md, I7)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, RowOrder, Table
from hingebox_reference.cart.fit import CartJob, fit_classification, fit_regression
from hingebox_reference.cart.kernels import CartKernels
from hingebox_reference.cart.kernels import NumpyKernels as NumpyCart
from hingebox_reference.cart.model import Tree
from hingebox_reference.cart.settings import CartSettings, Criterion, Problem
from hingebox_reference.folds import Fold
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.kernels import ImputeKernels, NumpyKernels
from hingebox_reference.mars.fit import MarsJob, fit_mars
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.kernels import NumpyKernels as NumpyMars
from hingebox_reference.mars.model import MarsModel, predict
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.weights import whole_rows

FEWEST_IN_LEAF = 3
MOST_LEAVES = 200


class Kernels(NamedTuple):
    impute: ImputeKernels
    cart: CartKernels
    mars: MarsKernels

    @classmethod
    def chosen_by(cls, choose: Callable[[str, Any], Any]) -> Kernels:
        """`choose` is given a method's name and the maker of its NumPy kernels."""
        return cls(*map(choose, cls._fields, (NumpyKernels, NumpyCart, NumpyMars), strict=True))


class ColumnModel(NamedTuple):
    column: int
    inputs: tuple[int, ...]
    """The columns that it reads; the tree and the terms number them from 0."""
    tree: Tree | None = None
    mars: MarsModel | None = None


class Lesson(NamedTuple):
    """What a model of one column learns from."""

    column: int
    inputs: tuple[int, ...]
    table: Table
    order: RowOrder
    y: Floats
    """The column's coordinates."""
    weights: Floats
    """0 where the column is a gap."""
    n_classes: int

    @classmethod
    def of(
        cls,
        coding: Coding,
        column: int,
        inputs: tuple[int, ...],
        filled: Floats,
        y: Floats,
        weights: Floats,
        kernels: Kernels,
    ) -> Lesson:
        counts, table = np.where(np.isnan(y[:, 0]), 0.0, weights), coding.inputs(filled, inputs)
        order, y = kernels.mars.sort_columns(table.values), np.where(np.isnan(y), 0.0, y)
        return cls(column, inputs, table, order, y, counts, coding.n_classes[column])


def fit_tree(lesson: Lesson, kernels: CartKernels, folds: Sequence[Fold] = ()) -> Tree:
    """Grow a tree, and prune it to its lowest held-out error if a fold can measure that."""
    _, _, table, order, y, weights, n_classes = lesson
    leaf = max(FEWEST_IN_LEAF, int(whole_rows(weights.sum())) // MOST_LEAVES)
    criterion: Criterion = "gini" if n_classes else "squared_error"
    settings = CartSettings(criterion, 2 * leaf, leaf, max_surrogates=0, standard_errors=0.0)
    target = np.where(y.any(axis=1), y.argmax(axis=1), n_classes - 1.0) if n_classes else y[:, 0]
    if not any(fold.is_usable(weights) for fold in folds):
        costs = 1.0 - np.eye(n_classes)
        return kernels.grow(Problem(table, order, target, weights, costs, settings))[0]
    job = CartJob(table, order, weights, settings, kernels, folds)
    if n_classes:
        return fit_classification(job, target.astype(np.int64), n_classes).model.tree
    return fit_regression(job, target).model.tree


def fit_hinges(lesson: Lesson, kernels: MarsKernels, max_degree: int, max_terms: int) -> MarsModel:
    settings = MarsSettings(max_degree, max_terms, extrapolation=0.0)
    job = MarsJob(lesson.table, lesson.order, lesson.weights, settings, kernels)
    return fit_mars(job, lesson.y).model


def tree_predictions(tree: Tree, values: Floats, kernels: CartKernels) -> Floats:
    leaves = kernels.find_leaves(tree, values)
    if not tree.counts.size:
        return tree.predictions.take(leaves)[:, None]
    counts = tree.counts.reshape(len(tree.right), -1)
    return counts[leaves, :-1] / tree.weights[leaves, None]


def model_predictions(model: ColumnModel, values: Floats, kernels: Kernels) -> dict[str, Floats]:
    """Return the column's coordinates according to its tree and to its MARS model."""
    found = {}
    if model.tree is not None:
        found["cart"] = tree_predictions(model.tree, values, kernels.cart)
    if model.mars is not None:
        found["mars"] = predict(model.mars, values, kernels.mars)
    return found


def refill(
    coding: Coding, model: ColumnModel, points: Floats, filled: Floats, kernels: Kernels
) -> None:
    """Replace the fills of one column by what its only model makes of the present fills."""
    block = coding.blocks[model.column]
    if (rows := np.flatnonzero(np.isnan(points[:, block.start]))).size:
        values = coding.inputs(filled[rows], model.inputs).values
        (filled[rows, block],) = model_predictions(model, values, kernels).values()
