"""Whether the observed values of one column predict the gaps of another.

Each test looks only at rows where the predictor is observed. Gaps that merely come together are
still missing completely at random, so they are no evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, xlogy
from scipy.stats import hypergeom

from hingebox.table.schema import Column
from hingebox_reference.arrays import Bools, Floats, Ints

N_BINS = 10
# With fewer bins or gaps than this, a rank sum is too far from normal to be trusted.
FEWEST_FOR_TREND = 5


class Evidence(NamedTuple):
    p_value: float
    """Corrected for every rule, predictor and gappy column that was tried."""
    predictor: str
    words: str


class _Groups(NamedTuple):
    """Sets of rows, each a run of a column's bins: from `first` up to but without `past`."""

    first: Ints
    past: Ints
    lowest: Floats
    highest: Floats
    """The smallest and largest value in each bin."""


def find_evidence(columns: Sequence[Column], values: Floats, gaps: Bools) -> dict[int, Evidence]:
    """Return the strongest evidence for each column whose gaps could be tested."""
    counts = gaps.sum(axis=0)
    targets = np.flatnonzero((counts > 0) & (counts < len(gaps)))
    if not targets.size:
        return {}
    is_gap = np.ascontiguousarray(gaps[:, targets].T)
    found: dict[int, Evidence] = {}
    n_tests = 0
    for column, x in zip(columns, values.T, strict=True):
        for at, evidence in _test_predictor(column, x, is_gap).items():
            n_tests += 1
            target = int(targets[at])
            found[target] = min(found.get(target, evidence), evidence, key=lambda e: e.p_value)
    return {at: e._replace(p_value=min(1.0, e.p_value * n_tests)) for at, e in found.items()}


def _test_predictor(column: Column, x: Floats, is_gap: Bools) -> dict[int, Evidence]:
    order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    rising = x[order]
    if not rising.size or rising[0] == rising[-1]:
        return {}
    edges = _bin_edges(rising, bool(column.levels))
    groups = _groups(rising, edges, bool(column.levels))
    by_bin = np.add.reduceat(is_gap[:, order], edges[:-1], axis=1, dtype=np.int64)
    testable = np.flatnonzero((by_bin.sum(axis=1) > 0) & (by_bin.sum(axis=1) < len(order)))
    by_bin, n_rows = by_bin[testable], len(order)

    running = np.pad(by_bin.cumsum(axis=1), ((0, 0), (1, 0)))
    n_gaps, inside = running[:, -1], running[:, groups.past] - running[:, groups.first]
    sizes = edges[groups.past] - edges[groups.first]
    fit = _log_likelihood(inside, sizes) + _log_likelihood(n_gaps[:, None] - inside, n_rows - sizes)
    best = fit.argmax(axis=1)
    hits, size = inside[np.arange(len(best)), best], sizes[best]
    # Fisher's exact test. Too few gaps inside a group are too many outside it.
    is_more = hits * n_rows >= n_gaps * size
    tail = hypergeom.sf(
        np.where(is_more, hits, n_gaps - hits) - 1,
        n_rows,
        n_gaps,
        np.where(is_more, size, n_rows - size),
    )
    p_values = 2.0 * len(sizes) * tail
    if not column.levels and len(edges) > FEWEST_FOR_TREND:
        p_values = 2.0 * np.minimum(p_values, _trend_p_values(by_bin, edges))
    return {
        int(target): Evidence(
            float(p_values[at]),
            column.name,
            f"missing in {hits[at] / size[at]:.0%} of rows where "
            f"{_rule(column, groups, int(best[at]))}, and in "
            f"{(n_gaps[at] - hits[at]) / (n_rows - size[at]):.0%} of the others",
        )
        for at, target in enumerate(testable)
    }


def _bin_edges(rising: Floats, is_categorical: bool) -> Ints:
    """Cut sorted values into levels, or near their deciles; ties stay together."""
    changes = np.flatnonzero(np.diff(rising)) + 1
    if not is_categorical and len(changes) >= N_BINS:
        deciles = np.arange(1, N_BINS) * len(rising) / N_BINS
        nearest = np.rint(np.interp(deciles, changes, np.arange(len(changes))))
        changes = changes[np.unique(nearest.astype(np.int64))]
    return np.concatenate([[0], changes, [len(rising)]])


def _groups(rising: Floats, edges: Ints, is_categorical: bool) -> _Groups:
    """Each level, or each run of bins; a run up to the top is the rest of one from the bottom."""
    n_bins = len(edges) - 1
    if is_categorical:
        first = np.arange(n_bins if n_bins > 2 else 1)
        past = first + 1
    else:
        first, past = np.triu_indices(n_bins, 1)
    return _Groups(first, past, rising[edges[:-1]], rising[edges[1:] - 1])


def _log_likelihood(n_gaps: Ints, n_rows: Ints) -> Floats:
    share = n_gaps / n_rows
    total: Floats = xlogy(n_gaps, share) + xlogy(n_rows - n_gaps, 1.0 - share)
    return total


def _trend_p_values(by_bin: Ints, edges: Ints) -> Floats:
    """The rank-sum test, which sees a slow rise that no single cut does."""
    n_rows, n_gaps = float(edges[-1]), by_bin.sum(axis=1)
    ranks = (edges[:-1] + edges[1:] - n_rows) / 2.0
    variance = np.diff(edges) @ ranks**2 * n_gaps * (n_rows - n_gaps) / (n_rows * (n_rows - 1.0))
    p_values = 2.0 * ndtr(-np.abs(by_bin @ ranks) / np.sqrt(variance))
    # Where most rows tie, only those outside the largest bin count towards being normal.
    informative = np.minimum(n_gaps, n_rows - n_gaps) * (1.0 - np.diff(edges).max() / n_rows)
    trusted: Floats = np.where(informative >= FEWEST_FOR_TREND, p_values, 1.0)
    return trusted


def _rule(column: Column, groups: _Groups, at: int) -> str:
    low, high = groups.lowest[groups.first[at]], groups.highest[groups.past[at] - 1]
    span = groups.highest[-1] - groups.lowest[0]
    start, end = column.describe(low, span), column.describe(high, span)
    if low == high:
        return f"{column.name} is {start}"
    if groups.first[at] == 0:
        return f"{column.name} is at most {end}"
    return f"{column.name} is from {start} to {end}"
