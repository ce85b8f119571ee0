"""Peeling, as defined in spec/prim.md, P3 to P6."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints, Table
from hingebox_reference.prim.limits import Limit, admits, only_gaps
from hingebox_reference.prim.problem import Path, PeelRules
from hingebox_reference.prim.settings import Criterion, quota
from hingebox_reference.ties import RELATIVE_TOLERANCE, first_highest, rising_ranks
from hingebox_reference.weights import weighted_mean, whole_rows

# Peeling many levels one at a time would take as many steps, and each would follow noise.
MOST_SINGLE_LEVELS = 64


class Contents(NamedTuple):
    """The rows in a box."""

    values: Floats
    excess: Floats
    """The response less its lowest value in the box."""
    weights: Floats

    @property
    def mean_excess(self) -> float:
        return float(weighted_mean(self.excess, self.weights))


def peel(table: Table, response: Floats, weights: Floats, rules: PeelRules, followed: Ints) -> Path:
    """Peel until no candidate is left, and see how long each `followed` row stays in the box."""
    rows = np.flatnonzero(weights)
    limits: list[Limit] = []
    sizes, means = [], []
    depths = np.zeros(len(followed), dtype=np.int64)
    while True:
        lowest = response[rows].min()
        box = Contents(table.values[rows], response[rows] - lowest, weights[rows])
        sizes.append(box.weights.sum())
        means.append(lowest + box.mean_excess)
        limit = best_peel(box, table.n_levels, limits, rules) if box.excess.any() else None
        if limit is None:
            return Path(limits, np.array(sizes), np.array(means), depths)
        depths += (depths == len(limits)) & admits(limit, table.values[followed, limit.column])
        rows = rows[admits(limit, box.values[:, limit.column])]
        limits.append(limit)


def best_peel(
    box: Contents, n_levels: tuple[int, ...], earlier: list[Limit], rules: PeelRules
) -> Limit | None:
    """Return the limit that the best candidate leaves. Limited columns win ties (P6)."""
    current = {limit.column: limit for limit in earlier}
    n_peeled, mean = quota(rules.alpha, box.weights.sum()), box.mean_excess
    limits, scores = [], []
    for column in tie_order(len(n_levels), current):
        limit = current.get(column, Limit(column))
        if n_levels[column]:
            candidates = level_peels(box, column, n_levels[column], n_peeled)
        else:
            candidates = number_peels(box, limit, n_peeled)
        for narrower in candidates:
            kept = admits(narrower, box.values[:, column])
            n_kept, n_removed = box.weights[kept].sum(), box.weights[~kept].sum()
            if whole_rows(n_removed) >= 1 and whole_rows(n_kept) >= rules.min_rows:
                contrast = mean - float(weighted_mean(box.excess[~kept], box.weights[~kept]))
                limits.append(narrower)
                scores.append(score(rules.criterion, contrast, n_removed, n_kept))
    if not limits:
        return None
    return limits[first_highest(scores, RELATIVE_TOLERANCE * max(mean, abs(max(scores))))]


def tie_order(n_columns: int, current: dict[int, Limit]) -> list[int]:
    return sorted(range(n_columns), key=lambda column: column not in current)


def score(criterion: Criterion, contrast: float, n_removed: float, n_kept: float) -> float:
    """Score a peel whose removed rows have a mean `contrast` below the box's (P5)."""
    if criterion == "contrast":
        return contrast
    return contrast * (n_removed if criterion == "mean" else n_removed + n_kept) / n_kept


def number_peels(box: Contents, limit: Limit, n_peeled: int) -> Iterator[Limit]:
    """Yield the peels of the high side, the low side, the gaps and the numbers (P3)."""
    x = box.values[:, limit.column]
    present: Bools = ~np.isnan(x)
    limit = limit._replace(gaps=not present.all())
    values, runs = np.unique(x[present], return_inverse=True)
    for n_runs in cuts(box, present, len(values) - 1 - runs, n_peeled):
        yield limit._replace(high=float(values[-1 - n_runs]))
    for n_runs in cuts(box, present, runs, n_peeled):
        yield limit._replace(low=float(values[n_runs]))
    if limit.gaps:
        yield limit._replace(gaps=False)
        yield only_gaps(limit.column)


def level_peels(box: Contents, column: int, gap: int, n_peeled: int) -> Iterator[Limit]:
    """Yield the peels of levels, of which the gaps are the one numbered `gap` (P4)."""
    levels, codes = np.unique(np.nan_to_num(box.values[:, column], nan=gap), return_inverse=True)
    if len(levels) <= MOST_SINGLE_LEVELS:
        choices = [levels != level for level in levels]
    else:
        runs = runs_by_mean(box, codes)
        every_row = np.ones(len(codes), dtype=bool)
        choices = [runs >= n_runs for n_runs in cuts(box, every_row, runs[codes], n_peeled)]
    for is_kept in choices:
        kept = [int(level) for level in levels[is_kept]]
        yield Limit(column, levels=tuple(level for level in kept if level != gap), gaps=gap in kept)


def runs_by_mean(box: Contents, codes: Ints) -> Ints:
    """Return the number of each level's run, where runs have equal means and rise."""
    means = np.bincount(codes, box.weights * box.excess) / np.bincount(codes, box.weights)
    return rising_ranks(means, RELATIVE_TOLERANCE * box.mean_excess)


def cuts(box: Contents, listed: Bools, runs: Ints, n_peeled: int) -> list[int]:
    """Return how many runs a peel may remove, given the run of each `listed` row (P3)."""
    removed = whole_rows(np.cumsum(np.bincount(runs, box.weights[listed]), dtype=np.float64))
    enough = int(np.searchsorted(removed, n_peeled)) + 1
    if enough > len(removed):
        return []
    counts = [enough]
    if removed[enough - 1] > n_peeled:
        kept = ~listed
        kept[listed] = runs >= enough - 1
        if enough == len(removed) or has_only_highest(box, kept):
            counts = [enough - 1, enough]
    return [count for count in counts if 0 < count < len(removed)]


def has_only_highest(box: Contents, kept: Bools) -> bool:
    mean = weighted_mean(box.excess[kept], box.weights[kept])
    return bool(mean >= (1.0 - RELATIVE_TOLERANCE) * box.excess.max())
