"""Removing the limits that do no work (spec/prim.md, P10)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.prim.limits import Limits, admits, box_of, contains, without
from hingebox_reference.prim.problem import Problem
from hingebox_reference.prim.trace import Release
from hingebox_reference.ties import first_lowest

STRENGTH_TOLERANCE = 1e-9


class Moments(NamedTuple):
    weight: float
    mean: float
    squares: float


def moments(response: Floats, weights: Floats) -> Moments:
    weight = float(weights.sum())
    if not weight:
        return Moments(0.0, 0.0, 0.0)
    mean = float((weights * response).sum()) / weight
    return Moments(weight, mean, float((weights * (response - mean) ** 2).sum()))


def strength(inside: Moments, shut_out: Moments, tolerance: float) -> float:
    """Return the squared z statistic for the rows that a limit shuts out being worse."""
    gap, weight = inside.mean - shut_out.mean, inside.weight + shut_out.weight
    if not shut_out.weight or gap <= tolerance:
        return 0.0
    between = gap * gap * inside.weight * shut_out.weight / weight
    return weight * between / (inside.squares + shut_out.squares + between) if between else 0.0


def required_strength(n_rows: float, n_columns: int) -> float:
    """Return the extended BIC's charge for a limit: for its value, and for choosing its column."""
    return math.log(max(1.0, n_rows) * n_columns**2)


def released(box: Limits, release: Release) -> Limits:
    column, part = release
    if part == "limit":
        return without(box, column)
    limit = next(limit for limit in box if limit.column == column)
    looser = limit._replace(low=-math.inf) if part == "low" else limit._replace(high=math.inf)
    return box_of([*box, looser])


def options(box: Limits) -> Iterator[Release]:
    for limit in box:
        yield Release(limit.column, "limit")
        for part, side in [("low", limit.low), ("high", limit.high)]:
            if math.isfinite(side):
                yield Release(limit.column, part)


def find_releases(
    problem: Problem, box: Limits, required: float, tolerance: float
) -> tuple[Release, ...]:
    """Release the weakest limit or side, again and again, until all are stronger than required."""
    table, _, response, weights = problem
    releases: list[Release] = []
    while box:
        outside = {limit.column: ~admits(limit, table.values[:, limit.column]) for limit in box}
        misses, strengths = np.sum([*outside.values()], axis=0), []
        inside = moments(response[misses == 0], weights[misses == 0])
        for option in options(box):
            near = np.flatnonzero(outside[option.column] & (misses == 1))
            looser = tuple(x for x in released(box, option) if x.column == option.column)
            added = near[contains(looser, table.values[near])]
            strengths.append(strength(inside, moments(response[added], weights[added]), tolerance))
        if min(strengths) > required:
            break
        releases.append(list(options(box))[first_lowest(strengths, STRENGTH_TOLERANCE)])
        box = released(box, releases[-1])
    return tuple(releases)
