"""Linear regressions that differ from cluster to cluster: a mixture of Gaussians (I9)."""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.linear import JITTER, centred, gaussians
from hingebox_reference.weights import whole_rows

ROWS_PER_CLUSTER = 10
FEWEST_ROWS = 3
WIDE = 24
CLUSTERS_IF_WIDE = 8
N_PASSES = 6
# Each cluster's covariance is drawn towards that of all rows by this many rows.
PRIOR_ROWS = 0.25


def fit_mixtures(
    linear: Mixture, points: Floats, weights: Floats, draws: Floats, kernels: ImputeKernels
) -> tuple[Mixture, ...]:
    """Fit a mixture for each row of draws. A wide table, which costs more, gets one small one."""
    used = draws if points.shape[1] <= WIDE else draws[:1, :CLUSTERS_IF_WIDE]
    return tuple(_fit_mixture(linear, points, weights, row, kernels) for row in used)


def _fit_mixture(
    linear: Mixture, points: Floats, weights: Floats, draws: Floats, kernels: ImputeKernels
) -> Mixture:
    """Start a cluster at the row that each draw, from 0 to 1, picks; then make a few EM passes."""
    running, width = np.cumsum(weights), points.shape[1]
    n_clusters = min(len(draws), int(whole_rows(running[-1])) // max(ROWS_PER_CLUSTER, width))
    if n_clusters < 2:
        return linear
    anchors = np.searchsorted(running, draws[:n_clusters] * running[-1], side="right")
    spheres = np.tile(np.eye(width), (n_clusters, 1, 1))
    filled = kernels.fill(linear, points)
    mixture = Mixture(np.zeros(n_clusters), filled[anchors], spheres)
    prior = PRIOR_ROWS * np.linalg.inv(linear.precisions[0])
    for done in range(N_PASSES):
        # Spheres would fill gaps badly, so the first pass takes the linear fills as observed.
        moments = kernels.moments(mixture, points if done else filled, weights)[1]
        counts, means, products = centred(moments[whole_rows(moments[:, -1, -1]) >= FEWEST_ROWS])
        covariances = (products + prior) / (counts + PRIOR_ROWS)[:, None, None]
        mixture = gaussians(counts, means, covariances + JITTER * np.eye(width))
    return mixture
