"""The part of a PRIM case that asks about one trajectory (spec/prim.md, P15 to P20)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.prim import evidence
from hingebox_reference.prim.bumping import bump_once, bumped_front
from hingebox_reference.prim.fit import PrimJob
from hingebox_reference.prim.limits import Limits
from hingebox_reference.prim.validation import trajectory


class Resample(NamedTuple):
    weights: Floats
    columns: Ints


class ByHand(NamedTuple):
    step: int
    covered: tuple[int, ...] = ()
    rotated: tuple[int, ...] = ()
    permutations: tuple[Ints, ...] = ()
    resamples: tuple[Resample, ...] = ()


class Findings(NamedTuple):
    """A side on a rotated column is rounded, so boxes are told by their columns and figures."""

    slopes: tuple[Floats, ...]
    peeled_columns: tuple[int, ...]
    weights: Floats
    means: Floats
    test_weights: Floats
    coverages: Floats
    quasi_p: tuple[float, ...]
    standings: tuple[float, ...]
    p_value: float
    resampled_columns: tuple[tuple[int, ...], ...]
    front_columns: tuple[tuple[int, ...], ...]
    front_weights: Floats
    front_means: Floats


def run_by_hand(job: PrimJob, y: Floats, asked: ByHand) -> Findings:
    uncovered = ~np.isin(np.arange(len(y)), asked.covered)
    unrotated = job.search(y, job.weights)._replace(uncovered=uncovered)
    search = unrotated.rotated(asked.rotated)
    peeling = trajectory(unrotated, job.folds, rotated=asked.rotated)
    peels, weights, means, totals, held_out = peeling
    box = peeling.box(asked.step)
    standings = [
        evidence.permuted_standing(unrotated, asked.rotated, order) for order in asked.permutations
    ]
    resampled = [evidence.resampled_box(search, box, drawn.weights) for drawn in asked.resamples]
    front = bumped_front(search, [bump_once(search, *drawn) for drawn in asked.resamples])
    return Findings(
        tuple(unrotated.find_rotation(asked.rotated).slopes) if asked.rotated else (),
        _columns(peels),
        weights,
        means,
        np.zeros(len(weights)) if held_out is None else held_out.weights,
        totals.coverage(weights, means - totals.lowest),
        tuple(evidence.quasi_p(search, box, limit.column) for limit in box),
        tuple(standings),
        evidence.permutation_p(search, box, standings),
        tuple(map(_columns, resampled)),
        tuple(map(_columns, front.boxes)),
        front.weights,
        front.means,
    )


def _columns(limits: Limits) -> tuple[int, ...]:
    return tuple(limit.column for limit in limits)
