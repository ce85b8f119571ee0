"""Regress every column on the others, all at once, by EM for one Gaussian (I5 and I6)."""

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.impute.coding import Coding, squared_moves
from hingebox_reference.impute.columns import heaviest_first
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.settings import ImputeSettings
from hingebox_reference.impute.trace import Rounds
from hingebox_reference.progress import Progress, silent

# Added to every variance, so that copied columns leave a matrix that can be inverted.
JITTER = 1e-6
LEVEL_RIDGE = 2.0
SPARSE_SHARE = 0.5
MOST_SPARSE = 8

SparsePart = tuple[slice, Floats, Floats]
"""A column's coordinates, and the points and weights of the rows in which it is observed."""


def fit_linear(
    coding: Coding,
    points: Floats,
    weights: Floats,
    settings: ImputeSettings,
    kernels: ImputeKernels,
    progress: Progress = silent,
) -> tuple[Mixture, Rounds]:
    sparse = _sparse_parts(coding, points, weights)
    unrelated = np.diag(coding.variances + JITTER)
    model = gaussians(np.ones(1), coding.means[None], unrelated[None], kernels)
    filled = np.zeros_like(points)
    moments, _ = _refill(coding, model, points, weights, filled, kernels)
    noise, changes = np.ones(coding.width), []
    for _ in range(settings.max_iter):
        model = _next_model(coding, model, moments, noise, sparse, kernels)
        moments, change = _refill(coding, model, points, weights, filled, kernels)
        noise_before, noise = noise, _noise(model)
        settling = np.abs(noise - noise_before)[~coding.is_level].max(initial=0.0)
        changes.append(float(max(change, settling)))
        progress(len(changes), settings.max_iter)
        if changes[-1] < settings.tol:
            return model, Rounds(tuple(changes), "converged")
    return model, Rounds(tuple(changes), "max_iter")


def linear_without(
    coding: Coding,
    model: Mixture,
    points: Floats,
    weights: Floats,
    left_out: Ints,
    kernels: ImputeKernels,
) -> Mixture:
    """Make one more round, in which some rows have no weight, so that the model forgets them."""
    is_kept = np.ones(len(points), dtype=np.bool_)
    is_kept[left_out] = False
    points, weights = points.compress(is_kept, axis=0), weights[is_kept]
    moments, sparse = (
        kernels.moments(model, points, weights)[1],
        _sparse_parts(coding, points, weights),
    )
    return _next_model(coding, model, moments, _noise(model), sparse, kernels)


def _next_model(
    coding: Coding,
    model: Mixture,
    moments: Floats,
    noise: Floats,
    sparse: list[SparsePart],
    kernels: ImputeKernels,
) -> Mixture:
    # A column that the others explain exactly needs no ridge.
    ridge = np.where(coding.is_level, LEVEL_RIDGE, len(coding.modelled) * noise**2)
    mean, covariance = _estimate(moments, ridge)
    for block, seen, counts in sparse:
        where_seen = _estimate(kernels.moments(model, seen, counts)[1], ridge)
        _take_regression(mean, covariance, block, *where_seen)
    return gaussians(np.ones(1), mean[None], covariance[None], kernels)


def _noise(model: Mixture) -> Floats:
    noise: Floats = np.minimum(np.diag(model.precisions[0]) ** -0.5, 1.0)
    return noise


def _refill(
    coding: Coding,
    model: Mixture,
    points: Floats,
    weights: Floats,
    filled: Floats,
    kernels: ImputeKernels,
) -> tuple[Floats, float]:
    """Write new fills over the old ones; return the moments, and how far the fills moved."""
    moments, squares = np.zeros((1, coding.width + 1, coding.width + 1)), np.zeros(coding.width)
    for rows in coding.row_blocks(len(points)):
        new, more = kernels.moments(model, points[rows], weights[rows])
        moments += more
        squares += squared_moves(filled[rows], new, weights[rows])
        filled[rows] = new
    return moments, coding.largest_change(squares, float(weights.sum()))


def gaussians(
    counts: Floats, means: Floats, covariances: Floats, kernels: ImputeKernels
) -> Mixture:
    precisions, log_determinants = kernels.invert(covariances)
    return Mixture(np.log(counts / counts.sum()) - 0.5 * log_determinants, means, precisions)


def centred(moments: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each cluster's weight, mean, and sums of products about the mean."""
    counts, sums = moments[:, -1, -1], moments[:, -1, :-1]
    means = sums / counts[:, None]
    return counts, means, moments[:, :-1, :-1] - sums[:, :, None] * means[:, None, :]


def _estimate(moments: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    (count,), (mean,), (products,) = centred(moments)
    return mean, products / count + np.diag(ridge / count + JITTER)


def _sparse_parts(coding: Coding, points: Floats, weights: Floats) -> list[SparsePart]:
    """EM crawls on a column that is mostly gaps, so the worst of those get a step of their own."""
    shares = coding.gap_shares[coding.modelled]
    if shares.max() <= SPARSE_SHARE:
        return []
    worst = [at for at in heaviest_first(shares) if round(shares[at], 9) > SPARSE_SHARE]
    return [
        (block, points[rows], weights[rows])
        for block in (coding.blocks[coding.modelled[at]] for at in worst[:MOST_SPARSE])
        if (rows := np.flatnonzero(~np.isnan(points[:, block.start]) & (weights > 0))).size
    ]


def _take_regression(
    mean: Floats, covariance: Floats, block: slice, its_mean: Floats, its_covariance: Floats
) -> None:
    """Give a block the regression on the rest that a second Gaussian has; keep the rest."""
    rest = np.delete(np.arange(len(mean)), block)
    coef = np.linalg.solve(its_covariance[np.ix_(rest, rest)], its_covariance[rest, block])
    residual = its_covariance[block, block] - its_covariance[block, rest] @ coef
    across = covariance[np.ix_(rest, rest)] @ coef
    mean[block] = its_mean[block] + (mean - its_mean)[rest] @ coef
    covariance[rest, block], covariance[block, rest] = across, across.T
    covariance[block, block] = residual + coef.T @ across
