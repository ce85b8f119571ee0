"""Bumping: the best boxes of many trajectories (spec/prim.md, P20)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.prim.limits import Limit, Limits, box_of, limit_counts
from hingebox_reference.prim.search import Search
from hingebox_reference.prim.validation import nested_moments, totals_of
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import whole_rows


class Bump(NamedTuple):
    """One trajectory, scored on the original open rows."""

    peels: tuple[Limit, ...]
    weights: Floats
    excess: Floats


class Front(NamedTuple):
    """The boxes that no other beats on both coverage and mean, by falling coverage."""

    boxes: tuple[Limits, ...]
    weights: Floats
    means: Floats


def bump_once(search: Search, weights: Floats, columns: Ints) -> Bump:
    """Peel some of the columns under other weights."""
    narrow, rows = search, np.flatnonzero(search.open_weights)
    if len(columns) < len(search.order):
        values, n_levels = search.table
        table = Table(values.T[columns].T, tuple(n_levels[at] for at in columns))
        narrow = search.on_table(table, search.order[columns])
    path = narrow._replace(weights=weights).peel(rows)
    peels = tuple(limit._replace(column=int(columns[limit.column])) for limit in path.limits)
    excess = search.baseline().problem.response[rows]
    sizes, means, _ = nested_moments(path.depths, excess, search.weights[rows], len(path.weights))
    return Bump(peels, sizes, means)


def bumped_front(search: Search, resampled: Sequence[Bump]) -> Front:
    """Return the best boxes of the plain trajectory and of the resampled ones."""
    bumps = [bump_once(search, search.weights, np.arange(len(search.order))), *resampled]
    steps = [(bump.peels, step) for bump in bumps for step in range(len(bump.weights))]
    weights = np.concatenate([bump.weights for bump in bumps])
    excess = np.concatenate([bump.excess for bump in bumps])
    n_limits = np.concatenate([limit_counts(bump.peels) for bump in bumps])
    kept = frontier(search, weights, excess, n_limits)
    boxes = tuple(box_of(peels[:step]) for peels, step in (steps[at] for at in kept))
    return Front(boxes, weights[kept], search.baseline().lowest + excess[kept])


def frontier(search: Search, weights: Floats, excess: Floats, n_limits: Ints) -> list[int]:
    """Return the places of the unbeaten boxes, whose excess is over the lowest open row."""
    totals = totals_of(search.response, search.weights)
    lowest, _, tolerance = search.baseline()
    coverages = totals.coverage(weights, lowest - totals.lowest + excess)
    waiting = np.flatnonzero((whole_rows(weights) >= search.min_rows) | (n_limits == 0))
    kept: list[int] = []
    while waiting.size:
        widest = waiting[coverages[waiting] >= coverages[waiting].max() - RELATIVE_TOLERANCE]
        best = widest[excess[widest] >= excess[widest].max() - tolerance]
        kept.append(int(best[n_limits[best].argmin()]))
        waiting = waiting[excess[waiting] > excess[kept[-1]] + tolerance]
    return kept
