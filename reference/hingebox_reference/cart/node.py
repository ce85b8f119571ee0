"""What is known of a node before it is split, and the gain of dividing it (spec/cart.md, T2-T3)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.cart.settings import CartSettings, Criterion, Problem
from hingebox_reference.ties import RELATIVE_TOLERANCE, first_lowest
from hingebox_reference.weights import whole_rows

TINY = 1e-300


class Node(NamedTuple):
    weight: float
    prediction: float
    counts: Floats
    risk: float
    impurity: float
    sums: Floats
    """What each row adds to a group. First its weight; then its weight times its residual, or for
    each class that the node holds, its scaled weight if it is of that class."""


def describe_node(problem: Problem, rows: Ints) -> Node:
    y, weights = problem.y[rows], problem.weights[rows]
    weight = float(weights.sum())
    if not problem.n_classes:
        mean = float(np.sum(weights * y)) / weight
        mean += float(np.sum(weights * (y - mean))) / weight
        risk = float(np.sum(weights * (y - mean) ** 2))
        sums = np.column_stack([weights, weights * (y - mean)])
        return Node(weight, mean, np.empty(0), risk, risk, sums)

    classes = y.astype(np.int64)
    counts = np.bincount(classes, weights, problem.n_classes).astype(np.float64)
    costs = np.sum(counts[:, None] * problem.costs, axis=0).tolist()
    best = first_lowest(costs, RELATIVE_TOLERANCE * min(costs))
    scaled = weights * problem.class_scales[classes]
    sums = np.column_stack([weights, scaled[:, None] * (classes[:, None] == counts.nonzero()[0])])
    node_impurity = float(impurity(sums.sum(axis=0), problem.settings.criterion))
    return Node(weight, float(best), counts, costs[best], node_impurity, sums)


def impurity(sums: Floats, criterion: Criterion) -> Floats:
    """Return each group's impurity; for squared error, less a part that cancels in every gain."""
    if criterion == "squared_error":
        return -(sums[..., 1] ** 2) / np.maximum(sums[..., 0], 0.25)
    masses = np.maximum(sums[..., 1:], 0.0)
    shares = masses / np.maximum(masses.sum(axis=-1, keepdims=True), TINY)
    each = 1.0 - shares if criterion == "gini" else -np.log(np.maximum(shares, TINY))
    total: Floats = np.sum(masses * each, axis=-1)
    return total


def gains(part: Floats, whole: Floats, settings: CartSettings) -> Floats:
    """Return the gain of dividing a group into each part and the rest; 0 if either is too light."""
    rest, criterion = whole - part, settings.criterion
    gain = impurity(whole, criterion) - impurity(part, criterion) - impurity(rest, criterion)
    lighter = np.minimum(part[..., 0], rest[..., 0])
    return np.where(whole_rows(lighter) >= settings.min_leaf, np.maximum(gain, 0.0), 0.0)
