"""How far a box and its limits can be trusted (spec/prim.md, Built on these rules)."""

import math
from functools import partial
from typing import Any

import numpy as np

from hingebox.prim.study import Sample
from hingebox.running import job_mapper, random_generator
from hingebox_reference.prim.limits import Limits, without
from hingebox_reference.prim.redundancy import Moments, moments
from hingebox_reference.prim.resampling import permuted_standing, resampled_box, standing
from hingebox_reference.ties import RELATIVE_TOLERANCE


def measure(sample: Sample, box: Limits) -> Moments:
    """Return the moments of a box's open rows, measured from the lowest response of all rows."""
    search = sample.search
    rows = np.flatnonzero(search.holds(box) & search.uncovered)
    return moments(search.response[rows] - sample.totals.lowest, search.weights[rows])


def quasi_p(sample: Sample, box: Limits, column: int) -> float:
    """Return the chance of so high a mean in as many rows of the box with one limit removed."""
    from scipy import special

    inside, wider = measure(sample, box), measure(sample, without(box, column))
    if not inside.weight or not wider.squares:
        return 1.0
    search = sample.search
    n_rows = inside.weight / search.settings.design_effect
    if not sample.is_binary:
        error = math.sqrt(wider.squares / wider.weight / n_rows)
        return float(special.ndtr((wider.mean - inside.mean) / error))
    height = search.response[search.weights > 0].max() - sample.totals.lowest
    hits, density = n_rows * min(1.0, inside.mean / height), min(1.0, wider.mean / height)
    return float(special.betainc(hits, n_rows - hits + 1.0, density)) if hits else 1.0


def draw_seeds(count: int, random_state: Any) -> list[int]:
    """Give each job a seed, so that its rows are drawn only when it runs."""
    seeds: list[int] = random_generator(random_state).integers(2**63, size=count).tolist()
    return seeds


def permutation_p(
    sample: Sample, box: Limits, rotated: tuple[int, ...], seeds: list[int], n_jobs: int | None
) -> float:
    whole, inside = measure(sample, ()), measure(sample, box)
    if not 0 < inside.weight < whole.weight:
        return 1.0
    weights, means = np.array([whole[:2], inside[:2]]).T
    bar = standing(weights, means)[0] * (1.0 - RELATIVE_TOLERANCE)
    by_chance = job_mapper(n_jobs)(partial(_permuted, sample, rotated), seeds)
    return (1 + int(np.count_nonzero(np.array(by_chance) >= bar))) / (1 + len(seeds))


def _permuted(sample: Sample, rotated: tuple[int, ...], seed: int) -> float:
    search = sample.unrotated
    permutation = np.random.default_rng(seed).permutation(np.count_nonzero(search.open_weights))
    return permuted_standing(search, rotated, permutation)


def resampled_boxes(
    sample: Sample, box: Limits, seeds: list[int], n_jobs: int | None
) -> list[Limits]:
    share = measure(sample, box).weight / measure(sample, ()).weight
    return job_mapper(n_jobs)(partial(_resampled, sample, share), seeds)


def _resampled(sample: Sample, share: float, seed: int) -> Limits:
    return resampled_box(sample.search, share, sample.resample(seed))
