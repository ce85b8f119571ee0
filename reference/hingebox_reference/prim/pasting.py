"""Pasting, as defined in spec/prim.md, P9."""

import math
from collections.abc import Iterator

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.prim.limits import Limit, Limits, admits, box_of, contains, without
from hingebox_reference.prim.problem import Problem
from hingebox_reference.prim.settings import quota
from hingebox_reference.ties import first_highest
from hingebox_reference.weights import weighted_mean, whole_rows

Widening = tuple[Limit, float, float]
"""A wider limit, the weight that it adds, and the sum of those rows' response less the mean."""


def paste(problem: Problem, box: Limits, alpha: float, tolerance: float) -> tuple[Limit, ...]:
    """Widen a box while its mean does not fall; return the limit that each paste gave."""
    used = problem.weights > 0
    values, response = problem.table.values[used], problem.response[used]
    weights = problem.weights[used]
    pastes: list[Limit] = []
    while True:
        inside = contains(box, values)
        size = weights[inside].sum()
        lifts = weights * (response - weighted_mean(response[inside], weights[inside]))
        found: list[Widening] = []
        for limit in box:
            x = values[:, limit.column]
            near = contains(without(box, limit.column), values) & ~admits(limit, x)
            if limit.levels is None:
                found += _wider_sides(
                    limit, x[near], weights[near], lifts[near], quota(alpha, size)
                )
            else:
                found += _more_levels(limit, x[near], weights[near], lifts[near], tolerance)
        rises = [lift / (size + added) for _, added, lift in found]
        if not rises or max(rises) < -tolerance:
            return tuple(pastes)
        pastes.append(found[first_highest(rises, tolerance)][0])
        box = box_of([*box, pastes[-1]])


def _wider_sides(
    limit: Limit, x: Floats, weights: Floats, lifts: Floats, n_pasted: int
) -> Iterator[Widening]:
    """Yield each cut up to the one that meets the quota, the widest first; then the gaps."""
    for outward, edge in [(-1.0, limit.low), (1.0, limit.high)]:
        beyond = (outward * x > outward * edge) & math.isfinite(edge)
        distances, runs = np.unique(outward * x[beyond], return_inverse=True)
        added = np.cumsum(np.bincount(runs, weights[beyond]), dtype=np.float64)
        lifted = np.cumsum(np.bincount(runs, lifts[beyond]))
        n_runs = min(len(added), int(np.searchsorted(whole_rows(added), n_pasted)) + 1)
        for run in reversed(range(n_runs)):
            value = outward * float(distances[run])
            wider = limit._replace(low=value) if outward < 0 else limit._replace(high=value)
            yield wider, added[run], lifted[run]
    gaps = np.isnan(x)
    if gaps.any():
        yield limit._replace(gaps=True), weights[gaps].sum(), lifts[gaps].sum()


def _more_levels(
    limit: Limit, x: Floats, weights: Floats, lifts: Floats, tolerance: float
) -> Iterator[Widening]:
    """Yield the limit with every further level, or the gaps, whose mean reaches the box's."""
    levels, codes = np.unique(np.nan_to_num(x, nan=-1), return_inverse=True)
    added, lifted = np.bincount(codes, weights), np.bincount(codes, lifts)
    good = lifted >= -tolerance * added
    if good.any():
        admitted = {*(limit.levels or ()), *map(int, levels[good])}
        wider = limit._replace(
            levels=tuple(sorted(admitted - {-1})), gaps=limit.gaps or -1 in admitted
        )
        yield wider, added[good].sum(), lifted[good].sum()
