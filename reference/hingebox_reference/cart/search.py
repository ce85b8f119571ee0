"""Finding a node's best split (spec/cart.md, T4 to T7)."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.cart.model import LEFT, RIGHT, UNDECIDED, Split, split_between
from hingebox_reference.cart.node import Node, gains
from hingebox_reference.cart.settings import CartSettings, Problem
from hingebox_reference.cart.subsets import divide_levels
from hingebox_reference.ties import RELATIVE_TOLERANCE, first_highest


class Candidates(NamedTuple):
    """A column's candidates, in their tie order."""

    gains: Floats
    build: Callable[[int], tuple[Split, int]]
    """Gives a candidate's split, and the side that it learned for gaps or UNDECIDED."""


class Choice(NamedTuple):
    split: Split
    gap_side: int
    gain: float


def best_split(problem: Problem, rows: Ints, node: Node, tolerance: float) -> Choice | None:
    settings, found = problem.settings, []
    for column, n_levels in enumerate(problem.table.n_levels):
        x, sums = problem.table.values[rows, column], node.sums
        if settings.gaps == "surrogates":
            x, sums = x[~np.isnan(x)], sums[~np.isnan(x)]
        # Gaps that remain count as one more value, above all others.
        values, groups = group_sums(np.where(np.isnan(x), np.inf, x), sums)
        if len(values) > 1 and n_levels:
            found.append(_subsets(column, values, groups, settings, tolerance))
        elif len(values) > 1:
            found.append(_cuts(column, values, groups, settings))

    best = max((candidates.gains.max() for candidates in found), default=0.0)
    if best <= tolerance:
        return None
    winner = first_highest([candidates.gains.max() for candidates in found], tolerance)
    number = first_tied(found[winner].gains, best - tolerance)
    return Choice(*found[winner].build(number), float(found[winner].gains[number]))


def first_tied(scores: Floats, least: float) -> int:
    return int(np.argmax(scores >= least))


def group_sums(x: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """Return the different values, rising, and the sums of the rows that hold each."""
    order = np.argsort(x, kind="stable")
    x = x[order]
    firsts = np.flatnonzero(np.append(len(x) > 0, x[1:] != x[:-1]))
    return x[firsts], np.add.reduceat(sums[order], firsts)


def _cuts(column: int, values: Floats, groups: Floats, settings: CartSettings) -> Candidates:
    running, has_gaps = np.cumsum(groups, axis=0), values[-1] == np.inf
    parts = np.vstack([running[:-1], running[:-2] + groups[-1]]) if has_gaps else running[:-1]

    def build(number: int) -> tuple[Split, int]:
        with_gaps, place = divmod(number, len(values) - 1)
        low, high = values[place : place + 2].tolist()
        split = Split(column, math.inf) if high == math.inf else split_between(column, low, high)
        return split, LEFT if with_gaps else RIGHT if has_gaps else UNDECIDED

    return Candidates(gains(parts, running[-1], settings), build)


def _subsets(
    column: int, values: Floats, groups: Floats, settings: CartSettings, tolerance: float
) -> Candidates:
    spread = math.sqrt(tolerance / RELATIVE_TOLERANCE / groups[:, 0].sum())
    divisions = divide_levels(groups, settings, spread, tolerance)

    def build(number: int) -> tuple[Split, int]:
        members = divisions.members(number)
        sides = np.where(members == members[0], LEFT, RIGHT).tolist()
        gap_side = sides.pop() if values[-1] == np.inf else UNDECIDED
        levels = tuple(map(int, values[: len(sides)]))
        return Split(column, levels=levels, level_sides=tuple(sides)), gap_side

    return Candidates(divisions.gains, build)
