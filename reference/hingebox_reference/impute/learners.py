"""CART and MARS as models of one column given others (spec/impute.md, I7)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, RowOrder, Table
from hingebox_reference.cart.fit import CartJob, fit_classification, fit_regression
from hingebox_reference.cart.kernels import CartKernels
from hingebox_reference.cart.kernels import NumpyKernels as NumpyCart
from hingebox_reference.cart.model import Tree
from hingebox_reference.cart.settings import CartSettings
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
    ) -> Lesson:
        counts, table = np.where(np.isnan(y[:, 0]), 0.0, weights), coding.inputs(filled, inputs)
        return cls(
            column, inputs, table, np.where(np.isnan(y), 0.0, y), counts, coding.n_classes[column]
        )

    def take(self, rows: Bools) -> Lesson:
        table = self.table._replace(values=self.table.values.T.compress(rows, axis=1).T)
        return self._replace(table=table, y=self.y[rows], weights=self.weights[rows])


def fit_tree(
    lesson: Lesson, order: RowOrder, kernels: CartKernels, folds: Sequence[Fold] = ()
) -> Tree:
    """Grow a tree, and prune it to its lowest held-out error if a fold can measure that."""
    _, _, table, y, weights, n_classes = lesson
    leaf = max(FEWEST_IN_LEAF, int(whole_rows(weights.sum())) // MOST_LEAVES)
    can_prune = any(weights[fold.train].any() and weights[fold.test].any() for fold in folds)
    settings = CartSettings(
        "gini" if n_classes else "squared_error",
        min_split=2 * leaf,
        min_leaf=leaf,
        max_surrogates=0,
        alpha=None if can_prune else 0.0,
        standard_errors=0.0,
    )
    job = CartJob(table, order, weights, settings, kernels, folds)
    if not n_classes:
        return fit_regression(job, y[:, 0]).model.tree
    classes = np.where(y.any(axis=1), y.argmax(axis=1), n_classes - 1)
    return fit_classification(job, classes, n_classes).model.tree


def fit_hinges(
    lesson: Lesson, order: RowOrder, kernels: MarsKernels, max_degree: int, max_terms: int
) -> MarsModel:
    settings = MarsSettings(max_degree, max_terms, extrapolation=0.0)
    job = MarsJob(lesson.table, order, lesson.weights, settings, kernels)
    return fit_mars(job, lesson.y).model


def model_predictions(model: ColumnModel, values: Floats, kernels: Kernels) -> dict[str, Floats]:
    """Return the column's coordinates according to its tree and to its MARS model."""
    found = {}
    if (tree := model.tree) is not None:
        leaves = kernels.cart.find_leaves(tree, values)
        if tree.counts.size:
            counts = tree.counts.reshape(len(tree.right), -1)
            found["cart"] = counts[leaves, :-1] / tree.weights[leaves, None]
        else:
            found["cart"] = tree.predictions[leaves, None]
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
