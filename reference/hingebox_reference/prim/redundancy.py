"""Removing the limits that do no work (spec/prim.md, P10)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.prim.limits import Limit, Limits, admits, box_of, without
from hingebox_reference.prim.search import Baseline, Search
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


def required_strength(n_columns: int) -> float:
    """Return about what the best of a table's sides reaches on noise."""
    return 2.0 + 2.0 * math.log(2 * n_columns)


def simplify(
    search: Search, box: Limits, baseline: Baseline, required: float
) -> tuple[Limits, tuple[Release, ...]]:
    """Release the weakest limit or side, again and again, until all are stronger than required."""
    values, excess, weights = search.table.values, baseline.excess, search.open_weights
    outside = {limit.column: ~admits(limit, values[:, limit.column]) for limit in box}
    misses = sum(outside.values(), np.where(weights > 0, np.int32(0), np.int32(2)))
    releases: list[Release] = []
    while box:
        rows, near = np.flatnonzero(misses == 0), np.flatnonzero(misses == 1)
        inside = moments(excess[rows], weights[rows])
        options, strengths = [], []
        for limit in box:
            rows = near[outside[limit.column][near]]
            for part, looser, freed in _loosenings(limit, values[rows, limit.column]):
                shut_out = moments(excess[rows[freed]], weights[rows[freed]])
                options.append((Release(limit.column, part), looser))
                strengths.append(strength(inside, shut_out, baseline.tolerance))
        if min(strengths) > required * search.settings.design_effect:
            break
        release, looser = options[first_lowest(strengths, STRENGTH_TOLERANCE)]
        releases.append(release)
        column = release.column
        box = without(box, column) if release.part == "limit" else box_of([*box, looser])
        misses = misses - outside[column]
        outside[column] = ~admits(looser, values[:, column])
        misses += outside[column]
    return box, tuple(releases)


def _loosenings(limit: Limit, x: Floats) -> Iterator[tuple[str, Limit, Bools | slice]]:
    """Yield each part that can go, what is then left, and which of the shut-out cells come in."""
    yield "limit", Limit(limit.column), slice(None)
    # A side that shuts out every one of those cells, and is the only side, is the whole limit.
    if math.isfinite(limit.low) and (math.isfinite(limit.high) or np.isnan(x).any()):
        yield "low", limit._replace(low=-math.inf), x < limit.low
    if math.isfinite(limit.high) and (math.isfinite(limit.low) or np.isnan(x).any()):
        yield "high", limit._replace(high=math.inf), x > limit.high
