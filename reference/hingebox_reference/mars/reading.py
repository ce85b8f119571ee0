"""Taking a fitted model apart: importances, ANOVA components and derivatives (M20)."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.terms import HINGES, columns_of, factor_values, hinge_and_slope
from hingebox_reference.mars.trace import MarsTrace


class Importances(NamedTuple):
    """By column. The first two are shares that sum to 1, or all 0 for the constant model."""

    gcv: Floats
    rss: Floats
    n_subsets: Floats


def importances(trace: MarsTrace, n_columns: int) -> Importances:
    """Share each term's gain on the pruning path equally among its columns."""
    terms = trace.forward_terms
    by_gcv, by_rss, n_subsets = np.zeros((3, n_columns))
    used: set[int] = set()
    for smaller, larger in pairwise(trace.submodels[: trace.size]):
        columns = list(columns_of(terms[larger.newest]))
        by_rss[columns] += (smaller.rss - larger.rss) / len(columns)
        if np.isfinite(larger.gcv):
            by_gcv[columns] += (smaller.gcv - larger.gcv) / len(columns)
        used.update(columns)
        n_subsets[list(used)] += 1
    return Importances(_shares(by_gcv), _shares(by_rss), n_subsets)


def _shares(gains: Floats) -> Floats:
    positive = np.maximum(gains, 0.0)
    return positive / (positive.sum() or 1.0)


def anova_groups(model: MarsModel) -> dict[tuple[int, ...], list[int]]:
    """Group the terms' numbers by their columns: the constant, main effects, then interactions."""
    groups = defaultdict(list)
    for number, term in enumerate(model.terms):
        groups[columns_of(term)].append(number)
    return {columns: groups[columns] for columns in sorted(groups, key=lambda c: (len(c), c))}


def contributions(model: MarsModel, values: Floats, kernels: MarsKernels) -> Floats:
    """Return rows by ANOVA groups by responses; the groups add up to the unclipped prediction."""
    parts = [
        kernels.combine(tuple(model.terms[n] for n in numbers), model.coef[numbers], values)
        for numbers in anova_groups(model).values()
    ]
    return np.stack(parts, axis=1)


def derivatives(model: MarsModel, values: Floats, kernels: MarsKernels) -> Floats:
    """Return the unclipped slopes, rows by columns by responses; 0 for levels and at gaps."""
    slopes = np.zeros((*values.shape, model.coef.shape[1]))
    for term, coef in zip(model.terms, model.coef, strict=True):
        for factor in term:
            if factor.kind not in (*HINGES, "linear"):
                continue
            x = values[:, factor.column]
            own = 1.0 if factor.kind == "linear" else hinge_and_slope(factor, x)[1]
            others = kernels.basis((tuple(f for f in term if f is not factor),), values)
            slopes[:, factor.column] += np.where(np.isnan(x), 0.0, own)[:, None] * others * coef
    return slopes


def average_effect(model: MarsModel, grid: Mapping[int, Floats]) -> Floats:
    """Return the unclipped prediction at given values of some columns, points by responses.

    Every factor on another column stands at its mean. For one column in a model of degree 2, that
    is exactly the partial dependence on the training rows, apart from a constant.
    """
    n_points = len(next(iter(grid.values())))
    products = np.ones((n_points, len(model.terms)))
    for number, term in enumerate(model.terms):
        for factor in term:
            x = grid.get(factor.column)
            products[:, number] *= factor.mean if x is None else factor_values(factor, x)
    slopes: Floats = products @ model.coef
    return slopes
