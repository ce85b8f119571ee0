"""Splits on other columns that imitate a node's own (spec/cart.md, T8)."""

from itertools import islice

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.cart.model import LEFT, RIGHT, Split, split_between
from hingebox_reference.cart.search import first_tied, group_sums
from hingebox_reference.cart.settings import Problem
from hingebox_reference.ties import RELATIVE_TOLERANCE, first_highest, highest_first
from hingebox_reference.weights import whole_rows

MIN_SURROGATE_ROWS = 2


def side_weights(sides: Ints, weights: Floats) -> Floats:
    """Return, for each row, the weight that it adds to the left and to the right."""
    added: Floats = weights[:, None] * (sides[:, None] == [LEFT, RIGHT])
    return added


def heavier_side(sent: Floats) -> int:
    totals = sent.sum(axis=0)
    return first_highest(totals.tolist(), RELATIVE_TOLERANCE * totals.sum())


def find_surrogates(problem: Problem, rows: Ints, primary: int, sent: Floats) -> list[Split]:
    """Return the best surrogates in order, given the side_weights of the node's own split."""
    total, majority = float(sent.sum()), float(sent.sum(axis=0).max())
    tolerance, heavier = RELATIVE_TOLERANCE * total, heavier_side(sent)
    found: list[tuple[float, Split]] = []
    for column, n_levels in enumerate(problem.table.n_levels):
        x = problem.table.values[rows, column]
        values, groups = group_sums(x[~np.isnan(x)], sent[~np.isnan(x)])
        if column == primary or len(values) < 2:
            continue
        if n_levels:
            agreeing, split = _by_levels(column, values, groups, heavier, tolerance)
        else:
            agreeing, split = _by_cut(column, values, groups, tolerance)
        if agreeing > majority + tolerance:
            adjusted = (agreeing - majority) / (total - majority)
            found.append((agreeing, split._replace(agreement=agreeing / total, adjusted=adjusted)))

    best_first = highest_first([score for score, _ in found], tolerance)
    return [found[at][1] for at in islice(best_first, problem.settings.max_surrogates)]


def _by_cut(column: int, values: Floats, groups: Floats, tolerance: float) -> tuple[float, Split]:
    below = np.cumsum(groups, axis=0)[:-1]
    above = groups.sum(axis=0) - below
    lighter = np.minimum(below.sum(axis=1), above.sum(axis=1))
    # Cuts by the side that low values take.
    agreeing = (below + above[:, ::-1]) * (whole_rows(lighter) >= MIN_SURROGATE_ROWS)[:, None]
    place, low_side = divmod(first_tied(agreeing.ravel(), agreeing.max() - tolerance), 2)
    low, high = values[place : place + 2].tolist()
    return float(agreeing.max()), split_between(column, low, high, low_side)


def _by_levels(
    column: int, values: Floats, groups: Floats, heavier: int, tolerance: float
) -> tuple[float, Split]:
    values, groups = values[groups.any(axis=1)], groups[groups.any(axis=1)]
    sides = np.where(groups[:, 1 - heavier] > groups[:, heavier] + tolerance, 1 - heavier, heavier)
    split = Split(column, levels=tuple(map(int, values)), level_sides=tuple(sides.tolist()))
    return float(groups[np.arange(len(groups)), sides].sum()), split
