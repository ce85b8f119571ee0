"""Breiman's non-negative garrote for linear regression (spec/bagging.md, B11 and B12)."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.bagging.solver import Garrote
from hingebox_reference.bagging.survey import exact_mean
from hingebox_reference.blocks import compress, row_blocks
from hingebox_reference.errors import InputError
from hingebox_reference.folds import Fold, Mapper, in_turn
from hingebox_reference.memory import check_memory
from hingebox_reference.ranges import column_ranges
from hingebox_reference.ties import first_lowest, tie_tolerance

N_BUDGETS = 20
MOST_COEFFICIENTS = 2_000
ROWS_PER_BLOCK = 4096
# Directions of the standardized design with a smaller share of the top singular value are unused.
LEAST_SINGULAR_SHARE = 1e-6


class LinearGarrote(NamedTuple):
    """A numeric column has one coefficient, and a categorical column one for each level."""

    centre: float
    means: Floats
    least_squares: Floats
    """These two are by coefficient."""
    shrinkage: Floats
    """By column."""
    budget: float
    cv_errors: tuple[float, ...] = ()
    """For each of `budgets`, where cross-validation chose among them."""


def budgets(n_columns: int) -> list[float]:
    """Return the budgets to try. They are closest near 0, and the last allows least squares."""
    return [n_columns * (step / N_BUDGETS) ** 2 for step in range(1, N_BUDGETS + 1)]


def spans(n_levels: Sequence[int]) -> list[slice]:
    """Return where each column's coefficients are."""
    ends = np.cumsum([0, *(max(1, count) for count in n_levels)]).tolist()
    return [slice(first, last) for first, last in pairwise(ends)]


def fit_linear(
    table: Table,
    y: Floats,
    weights: Floats,
    budget: float | None,
    folds: Sequence[Fold] = (),
    mapper: Mapper = in_turn,
) -> LinearGarrote:
    """Fit one response; a `budget` of None is chosen by cross-validation."""
    width = spans(table.n_levels)[-1].stop
    if width > MOST_COEFFICIENTS:
        raise InputError(
            f"The linear garrote takes up to {MOST_COEFFICIENTS:,} numeric columns and levels in "
            f"all, and this table has {width:,}."
        )
    check_memory(24.0 * table.values.size, "Use fewer rows or columns.")
    errors: list[float] = []
    if budget is None:
        tried = budgets(column_ranges(table.values, weights).n_varying)
        folds = [fold for fold in folds if fold.is_usable(weights)]
        budget = tried[-1]
        if folds:
            by_fold = mapper(partial(_held_out_errors, table, y, weights, tried), folds)
            tested = sum(weights[fold.test].sum() for fold in folds)
            errors = (np.sum(by_fold, axis=0) / tested).tolist()
            budget = tried[first_lowest(errors, tie_tolerance(min(errors), errors[0]))]
    model, garrote = _least_squares(table, y, weights, budget)
    garrote.grow()
    return model._replace(shrinkage=garrote.weights, cv_errors=tuple(errors))


def predict_linear(model: LinearGarrote, table: Table) -> Floats:
    total = np.full(len(table.values), model.centre)
    for column, span in enumerate(spans(table.n_levels)):
        if share := model.shrinkage[column]:
            total += share * _effect(model, table, column, span)
    return total


def level_effects(model: LinearGarrote, span: slice) -> Floats:
    coef = model.least_squares[span]
    return coef - float(np.sum(coef * model.means[span]))


def _effect(model: LinearGarrote, table: Table, column: int, span: slice) -> Floats:
    """Return a column's centred part of the least-squares fit, which is 0 at a gap."""
    x = table.values[:, column]
    if not table.n_levels[column]:
        return np.where(np.isnan(x), 0.0, (x - model.means[span]) * model.least_squares[span])
    by_level = np.append(level_effects(model, span), 0.0)
    effect: Floats = by_level[np.nan_to_num(x, nan=-1.0).astype(np.int64)]
    return effect


def _held_out_errors(
    table: Table, y: Floats, weights: Floats, tried: list[float], fold: Fold
) -> Floats:
    model, garrote = _least_squares(table, y, fold.train_weights(weights), tried[0])
    test = table.take(fold.test)
    effects = np.array([_effect(model, test, *place) for place in enumerate(spans(table.n_levels))])
    errors = []
    for budget in tried:
        garrote.widen(budget)
        residuals = y[fold.test] - model.centre - garrote.weights @ effects
        errors.append(np.sum(weights[fold.test] * residuals**2))
    return np.array(errors)


def _least_squares(
    table: Table, y: Floats, weights: Floats, budget: float
) -> tuple[LinearGarrote, Garrote]:
    """Return the unshrunk model, and the unsolved garrote on its columns' effects."""
    if not weights.all():
        table, y, weights = table.take(weights > 0), y[weights > 0], weights[weights > 0]
    columns = zip(table.values.T, table.n_levels, strict=True)
    means = np.concatenate([_means(x, n_levels, weights) for x, n_levels in columns])
    centre = float(exact_mean(y, weights))
    places = spans(table.n_levels)
    owners = np.repeat(np.arange(len(places)), [span.stop - span.start for span in places])
    is_level = np.array(table.n_levels)[owners] > 0
    levels = np.concatenate([np.arange(span.stop - span.start) for span in places])

    triangle = np.empty((0, len(means) + 1))
    for rows, block in row_blocks(table.values, ROWS_PER_BLOCK):
        x = block[:, owners]
        centred = np.where(np.isnan(x), 0.0, np.where(is_level, x == levels, x) - means)
        triangle = compress(triangle, np.column_stack([centred, y[rows] - centre]), weights[rows])
    design, target = triangle[:, :-1], triangle[:, -1]
    sizes = np.hypot.reduce(design, axis=0)
    varies = sizes != 0
    coef = np.zeros(len(means))
    standard = design[:, varies] / sizes[varies]
    coef[varies] = np.linalg.lstsq(standard, target, LEAST_SINGULAR_SHARE)[0] / sizes[varies]
    effects = np.add.reduceat(design * coef, [span.start for span in places], axis=1)
    model = LinearGarrote(centre, means, coef, np.ones(len(places)), budget)
    return model, Garrote(effects, target, budget)


def _means(x: Floats, n_levels: int, weights: Floats) -> Floats:
    """Return a column's mean, or its levels' shares, over the rows where it is present."""
    present = ~np.isnan(x)
    if not present.any():
        return np.zeros(max(1, n_levels))
    if not n_levels:
        return exact_mean(x[present, None], weights[present])
    totals = np.bincount(x[present].astype(np.int64), weights[present], n_levels)
    shares: Floats = totals / totals.sum()
    return shares
