"""Regress every column on the others, all at once, by EM for one Gaussian (I5 and I6)."""

import numpy as np

from hingebox_reference.arrays import Floats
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


def fit_linear(
    coding: Coding,
    points: Floats,
    weights: Floats,
    settings: ImputeSettings,
    kernels: ImputeKernels,
    progress: Progress = silent,
) -> tuple[Mixture, Rounds]:
    sparse = [
        (block, points[rows], weights[rows])
        for block in _sparse_blocks(coding)
        if (rows := np.flatnonzero(~np.isnan(points[:, block.start]) & (weights > 0))).size
    ]
    model = gaussians(np.ones(1), coding.means[None], np.diag(coding.variances + JITTER)[None])
    filled = np.zeros_like(points)
    moments, _ = _refill(coding, model, points, weights, filled, kernels)
    noise, changes = np.ones(coding.width), []
    for _ in range(settings.max_iter):
        # A column that the others explain exactly needs no ridge.
        ridge = np.where(coding.is_level, LEVEL_RIDGE, len(coding.modelled) * noise**2)
        mean, covariance = _estimate(moments, ridge)
        for block, seen, counts in sparse:
            where_seen = _estimate(kernels.moments(model, seen, counts)[1], ridge)
            _take_regression(mean, covariance, block, *where_seen)
        model = gaussians(np.ones(1), mean[None], covariance[None])

        moments, change = _refill(coding, model, points, weights, filled, kernels)
        noise_before, noise = noise, np.minimum(np.diag(model.precisions[0]) ** -0.5, 1.0)
        settling = np.abs(noise - noise_before)[~coding.is_level].max(initial=0.0)
        changes.append(float(max(change, settling)))
        progress(len(changes), settings.max_iter)
        if changes[-1] < settings.tol:
            return model, Rounds(tuple(changes), "converged")
    return model, Rounds(tuple(changes), "max_iter")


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


def gaussians(counts: Floats, means: Floats, covariances: Floats) -> Mixture:
    inverses = np.linalg.inv(covariances)
    scores = np.log(counts / counts.sum()) - 0.5 * np.linalg.slogdet(covariances)[1]
    return Mixture(scores, means, (inverses + inverses.mT) / 2.0)


def centred(moments: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each cluster's weight, mean, and sums of products about the mean."""
    counts, sums = moments[:, -1, -1], moments[:, -1, :-1]
    means = sums / counts[:, None]
    return counts, means, moments[:, :-1, :-1] - sums[:, :, None] * means[:, None, :]


def _estimate(moments: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    (count,), (mean,), (products,) = centred(moments)
    return mean, products / count + np.diag(ridge / count + JITTER)


def _sparse_blocks(coding: Coding) -> list[slice]:
    """EM crawls on a column that is mostly gaps, so the worst of those get a step of their own."""
    shares = coding.gap_shares[coding.modelled]
    worst = [at for at in heaviest_first(shares) if round(shares[at], 9) > SPARSE_SHARE]
    return [coding.blocks[coding.modelled[at]] for at in worst[:MOST_SPARSE]]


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
