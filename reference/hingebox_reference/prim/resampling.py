"""Peeling again on resampled or permuted rows (spec/prim.md, Built on these rules)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.prim.limits import Limit, Limits, box_of
from hingebox_reference.prim.redundancy import required_strength, simplify
from hingebox_reference.prim.search import Search
from hingebox_reference.prim.validation import matching_steps, nested_moments
from hingebox_reference.ties import RELATIVE_TOLERANCE


class Bump(NamedTuple):
    """One trajectory of bumping, scored on the original open rows."""

    peels: tuple[Limit, ...]
    weights: Floats
    excess: Floats


def bump_once(search: Search, weights: Floats, columns: Ints) -> Bump:
    table, rows = search.table, np.flatnonzero(search.open_weights)
    if len(columns) < len(table.n_levels):
        table = Table(table.values.T[columns].T, tuple(table.n_levels[at] for at in columns))
    path = search._replace(table=table, order=search.order[columns], weights=weights).peel(rows)
    peels = tuple(limit._replace(column=int(columns[limit.column])) for limit in path.limits)
    excess = search.baseline().excess[rows]
    sizes, means, _ = nested_moments(path.depths, excess, search.weights[rows], len(path.weights))
    return Bump(peels, sizes, means)


def frontier(bumps: Sequence[Bump], floor: float, min_weight: float) -> list[tuple[int, int]]:
    """Return the trajectory and step of each box that no other beats, by falling coverage.

    `floor` is the excess from which coverage is measured.
    """
    unit = RELATIVE_TOLERANCE * (bumps[0].excess[0] - floor) or 1.0
    ranked = []
    for number, (peels, weights, excess) in enumerate(bumps):
        means = np.round((excess - floor) / unit).tolist()
        totals = np.round(weights / weights[0] * (excess - floor) / unit).tolist()
        limited: set[int] = set()
        for step in range(len(weights)):
            limited.update(limit.column for limit in peels[max(0, step - 1) : step])
            if step == 0 or weights[step] >= min_weight:
                ranked.append((-totals[step], -means[step], len(limited), number, step))
    kept, best = [], -np.inf
    for _, negated_mean, _, number, step in sorted(ranked):
        if -negated_mean > best:
            kept.append((number, step))
            best = -negated_mean
    return kept


def resampled_box(search: Search, share: float, weights: Floats) -> Limits:
    """Peel under new weights to about a share of the open rows, and drop redundant limits."""
    search = search._replace(weights=weights)
    path = search.peel()
    step = matching_steps(np.array([share]), path.weights)[0]
    box = box_of(tuple(path.limits)[:step])
    return simplify(search, box, search.baseline(), required_strength(len(search.order)))[0]


def standing(weights: Floats, means: Floats) -> Floats:
    """Return how far each box after the first stands out from the first."""
    inside = weights[1:]
    distances: Floats = (means[1:] - means[0]) * np.sqrt(inside / (weights[0] - inside))
    return distances


def permuted_standing(search: Search, rotated: tuple[int, ...], permutation: Ints) -> float:
    """Return the best standing of any box, once the open rows' responses are permuted."""
    rows, response = np.flatnonzero(search.open_weights), search.baseline().excess
    response[rows] = response[rows[permutation]]
    path = search._replace(response=response).rotated(rotated).peel()
    return float(standing(path.weights, path.means).max(initial=0.0))
