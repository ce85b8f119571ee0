"""Cross-validating a trajectory, and choosing one of its boxes (spec/prim.md, P7 and P8)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.folds import Fold, Mapper, in_turn
from hingebox_reference.prim.search import Search, lowest_of
from hingebox_reference.prim.trace import HeldOut, Peeling, Totals
from hingebox_reference.ties import RELATIVE_TOLERANCE

# The standard errors by which a box must beat the open rows. The best of many steps is tested, and
# folds share training rows, so the usual 2 would pass noise far too often.
REQUIRED_Z = 3.3
# The bar is the best of many noisy means, so one standard error would favour small, lucky boxes.
ALLOWED_ERRORS = 1.5


def trajectory(
    search: Search, folds: Sequence[Fold], mapper: Mapper = in_turn, rotated: tuple[int, ...] = ()
) -> Peeling:
    """Peel, and cross-validate if there are folds. Each fold finds its own rotation."""
    path = search.rotated(rotated).peel()
    shares = path.weights / path.weights[0]
    depths = mapper(partial(_follow_fold, search, shares, rotated), folds) if folds else []
    followed = [(fold.test, x) for fold, x in zip(folds, depths, strict=True) if x is not None]
    held_out = _pool(search, followed, len(shares)) if followed else None
    totals = totals_of(search.response, search.weights)
    return Peeling(tuple(path.limits), path.weights, path.means, totals, held_out)


def totals_of(response: Floats, weights: Floats) -> Totals:
    lowest = lowest_of(response, weights)
    return Totals(float(weights.sum()), lowest, float((weights * (response - lowest)).sum()))


def matching_steps(shares: Floats, fold_weights: Floats) -> Ints:
    """Return for each share the fold's box that is nearest to it; the larger box wins a tie."""
    halfway = (fold_weights[:-1] + fold_weights[1:]) / (2.0 * fold_weights[0])
    return np.searchsorted(-halfway, -(shares + RELATIVE_TOLERANCE))


def _follow_fold(
    search: Search, shares: Floats, rotated: tuple[int, ...], fold: Fold
) -> Ints | None:
    """Return the last step that holds each of a fold's test rows; None if it is skipped."""
    training = search._replace(weights=fold.train_weights(search.weights))
    if not (search.uncovered & (training.weights > 0)).any():
        return None
    path = training.rotated(rotated).peel(fold.test)
    matches = matching_steps(shares, path.weights)
    last_steps = np.searchsorted(matches, np.arange(len(path.weights)), side="right") - 1
    return last_steps.take(path.depths)


def _pool(search: Search, followed: list[tuple[Ints, Ints]], n_steps: int) -> HeldOut | None:
    """Pool the folds' test rows, which come with their last steps."""
    rows, depths = (np.concatenate(parts) for parts in zip(*followed, strict=True))
    response, weights = search.response.take(rows), search.weights.take(rows)
    open_weights = weights * search.uncovered.take(rows)
    if not open_weights.any():
        return None
    totals, is_tested = totals_of(response, weights), np.zeros(len(search.weights), dtype=bool)
    is_tested[rows] = True
    repeats = totals.weight / float(search.weights.sum(where=is_tested))
    lowest = lowest_of(response, open_weights)
    sizes, means, variances = nested_moments(depths, response - lowest, open_weights, n_steps)
    worth = 1.0 / (repeats * search.settings.design_effect)
    return HeldOut(totals, sizes, lowest, means, variances, worth)


def nested_moments(
    depths: Ints, response: Floats, weights: Floats, n_steps: int
) -> tuple[Floats, Floats, Floats]:
    """Return the weight, mean and variance of the rows of depth k or more, for each k."""
    sizes = np.bincount(depths, weights, n_steps)
    means = np.bincount(depths, weights * response, n_steps) / np.where(sizes > 0, sizes, 1.0)
    squares = np.bincount(depths, weights * (response - means[depths]) ** 2, n_steps)
    moments, size, mean, square = [], 0.0, 0.0, 0.0
    for layer_size, layer_mean, layer_square in np.array([sizes, means, squares]).T[::-1].tolist():
        if layer_size > 0:
            share, gap = layer_size / (size + layer_size), layer_mean - mean
            square += layer_square + gap * gap * size * share
            size, mean = size + layer_size, mean + gap * share
        moments.append((size, mean, square / size if size else 0.0))
    pooled = np.array(moments[::-1]).T
    return pooled[0], pooled[1], pooled[2]


def choose_step(held_out: HeldOut | None, tolerance: float) -> int:
    """Return the largest box that beats the open rows and is about as good as any; else 0."""
    if held_out is None:
        return 0
    steps = np.flatnonzero(held_out.weights)
    rows = held_out.weights[steps] * held_out.rows_per_weight
    means, variances = held_out.excess[steps], held_out.variances[steps]
    chance = np.sqrt(np.maximum(variances, variances[0]) * (1.0 / rows - 1.0 / rows[0]))
    beats = means - means[0] > REQUIRED_Z * chance + tolerance
    if not beats.any():
        return 0
    bar = (means - ALLOWED_ERRORS * np.sqrt(variances / rows))[beats].max()
    return int(steps[(beats & (means >= bar - tolerance)).argmax()])
