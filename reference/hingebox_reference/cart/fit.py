"""Fit a tree: grow it, prune it, and keep the best size (spec/cart.md)."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, RowOrder, Table, emptied
from hingebox_reference.cart.kernels import CartKernels
from hingebox_reference.cart.model import Tree, subtree
from hingebox_reference.cart.pruning import Path, pruning_path, with_tolerance
from hingebox_reference.cart.settings import CartSettings, Problem
from hingebox_reference.cart.trace import CartTrace
from hingebox_reference.errors import InputError
from hingebox_reference.folds import Fold, Mapper, in_turn, usable_folds
from hingebox_reference.ties import first_lowest, tie_tolerance
from hingebox_reference.weights import whole_rows

# A column with more levels than this, and fewer rows for each, wins splits by luck.
MANY_LEVELS, FEW_ROWS_PER_LEVEL = 10, 5


class CartJob(NamedTuple):
    """Everything that a fit needs apart from its target."""

    table: Table
    order: RowOrder
    """The table's sorted columns, which the folds share."""
    weights: Floats
    """Read as counts."""
    settings: CartSettings
    kernels: CartKernels
    folds: Sequence[Fold] = ()
    """Needed only if the size is chosen by cross-validation."""
    mapper: Mapper = in_turn


class CartModel(NamedTuple):
    tree: Tree
    trace: CartTrace
    prior_factors: Floats
    """What turns the weights of the classes into probabilities; empty for regression."""
    learns_gaps: bool = False
    left_out: tuple[int, ...] = ()
    """The sparse columns, if the tree is better without them (T15)."""


class CartFit(NamedTuple):
    model: CartModel
    whole: Tree
    """The tree before pruning."""
    strengths: Floats
    """For each node of the whole tree, the alpha that prunes its split."""


def fit_regression(job: CartJob, y: Floats) -> CartFit:
    """Fit one response. The kernels see it moved and scaled, both without rounding (T1)."""
    if job.settings.criterion != "squared_error":
        raise InputError("A regression tree needs the criterion 'squared_error'.")
    y = np.where(job.weights > 0, y, y[job.weights.argmax()])
    low, high = float(y.min()), float(y.max())
    origin = low if high - low <= min(abs(low), abs(high)) else 0.0
    unit = 2.0 ** max(-500, math.frexp(high - low)[1])
    scaled, no_costs = (y - origin) / unit, np.empty((0, 0))
    return _fit_better(job, lambda job: _fit(job, scaled, no_costs, np.empty(0), origin, unit))


def fit_classification(
    job: CartJob,
    classes: Ints,
    n_classes: int,
    priors: Floats | None = None,
    loss: Floats | None = None,
) -> CartFit:
    """Fit class numbers; loss[k, j] is that of giving a row of class k the class j (T1)."""
    if job.settings.criterion == "squared_error":
        raise InputError("A classification tree needs the criterion 'gini' or 'entropy'.")
    factors = np.ones(n_classes)
    if priors is not None:
        counts = np.bincount(classes, job.weights, n_classes)
        np.divide(priors / priors.sum() * counts.sum(), counts, out=factors, where=counts > 0)
    costs = factors[:, None] * (1.0 - np.eye(n_classes) if loss is None else loss)
    return _fit_better(job, lambda job: _fit(job, classes.astype(np.float64), costs, factors))


def predict(model: CartModel, values: Floats, kernels: CartKernels) -> Floats:
    """Return each row's mean, or the number of its class."""
    return model.tree.predictions[kernels.find_leaves(model.tree, values)]


def probabilities(model: CartModel, nodes: Ints) -> Floats:
    """Return the probabilities of the classes at some nodes (T2)."""
    counts = model.tree.counts.reshape(-1, len(model.prior_factors))
    if len(nodes) > len(counts):
        return probabilities(model, np.arange(len(counts))).take(nodes, axis=0)
    masses = counts[nodes] * model.prior_factors
    shares: Floats = masses / masses.sum(axis=1, keepdims=True)
    return shares


def memory_needed(
    table: Table, weights: Floats, n_classes: int, settings: CartSettings, n_folds: int, n_jobs: int
) -> float:
    """Estimate the bytes that a fit takes at its peak, with the table and the folds."""
    n_rows, n_columns = table.values.shape
    n_leaves = min(n_rows, weights.sum() / settings.min_leaf, 2.0 ** min(settings.max_depth, 40))
    tree = n_leaves * (200 + 16 * n_classes + 56 * min(settings.max_surrogates + 1, n_columns))
    growth = n_rows * (8 * n_columns + 60) + tree + 8 * max(table.n_levels) * n_classes
    n_tables = 2 if max(table.n_levels) > MANY_LEVELS else 1
    shared = n_rows * (12 * n_columns * n_tables + 8 * n_folds + 24)
    return float(shared + 2 * tree + growth * max(1, min(n_jobs, n_folds)))


def sparse_columns(table: Table, weights: Floats) -> tuple[int, ...]:
    n_rows = whole_rows(weights.sum())
    counts = {
        column: np.count_nonzero(table.level_sums(column, weights)[:-1])
        for column, n_levels in enumerate(table.n_levels)
        if n_levels > MANY_LEVELS
    }
    return tuple(
        column
        for column, count in counts.items()
        if count > MANY_LEVELS and n_rows < FEW_ROWS_PER_LEVEL * count
    )


def _fit_better(job: CartJob, fit: Callable[[CartJob], CartFit]) -> CartFit:
    """Leave out the sparse columns, unless they lower the cross-validated error (T15)."""
    full = fit(job)
    errors = full.model.trace.cv_errors
    if not errors.size or not (sparse := sparse_columns(job.table, job.weights)):
        return full
    table, order = emptied(job.table, job.order, sparse)
    rival = fit(job._replace(table=table, order=order))
    bar = errors.min() + tie_tolerance(errors.min(), errors[-1])
    if rival.model.trace.cv_errors.min(initial=math.inf) > bar:
        return full
    return rival._replace(model=rival.model._replace(left_out=sparse))


def _fit(
    job: CartJob, y: Floats, costs: Floats, factors: Floats, origin: float = 0.0, unit: float = 1.0
) -> CartFit:
    problem = Problem(job.table, job.order, y, job.weights, costs, job.settings)
    whole, strengths = job.kernels.grow(problem)
    path, lost = pruning_path(whole, strengths)
    errors = spreads = np.empty(0)
    if job.settings.needs_folds and len(lost) > 1:
        errors, spreads = cross_validate(job, problem, path)

    square = unit * unit
    path = Path(path.alphas * square, path.n_leaves, path.risks * square)
    errors, spreads = errors * square, spreads * square
    chosen = choose_subtree(path, errors, spreads, job.settings)
    whole = whole._replace(
        predictions=whole.predictions * unit + origin,
        risks=whole.risks * square,
        gains=whole.gains * square,
    )
    tree = subtree(whole, strengths > lost[chosen]) if chosen else whole
    trace = CartTrace(path, errors, spreads, chosen)
    model = CartModel(tree, trace, factors, job.settings.gaps == "learn")
    return CartFit(model, whole, strengths * (square / whole.weights[0]))


def choose_subtree(path: Path, errors: Floats, spreads: Floats, settings: CartSettings) -> int:
    """Return a position in the path (T13)."""
    if settings.n_leaves is not None:
        return int(np.argmax(path.n_leaves <= settings.n_leaves))
    if settings.alpha == 0.0 or len(path.alphas) == 1:
        return 0
    if settings.alpha is not None:
        is_enough = path.alphas <= with_tolerance(np.array(settings.alpha), path.risks[-1])
    else:
        tolerance = tie_tolerance(errors.min(), errors[-1])
        best = len(errors) - 1 - first_lowest(errors[::-1].tolist(), tolerance)
        is_enough = errors <= errors[best] + settings.standard_errors * spreads[best] + tolerance
    return int(is_enough.nonzero()[0][-1])


def cross_validate(job: CartJob, problem: Problem, path: Path) -> tuple[Floats, Floats]:
    """Return each subtree's mean held-out loss, and its standard error (T12)."""
    folds, tested = usable_folds(job.folds, job.weights)
    typical = np.append(np.sqrt(path.alphas[:-1] * path.alphas[1:]), np.inf)
    each = job.mapper(partial(job.kernels.held_out_losses, problem, typical), folds)
    means, mean_squares = sum(each[1:], each[0]) / tested
    return means, np.sqrt(np.maximum(mean_squares - means**2, 0.0) / tested)
