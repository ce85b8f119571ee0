"""Linear regressions that differ from cluster to cluster: a mixture of Gaussians (I9)."""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.linear import JITTER, centred, gaussians
from hingebox_reference.weights import whole_rows

ROWS_PER_CLUSTER = 10
FEWEST_ROWS = 3
N_PASSES = 8
# Each cluster's covariance is drawn towards that of all rows by this many rows.
PRIOR_ROWS = 2.0
START = 0.5


def fit_local(
    linear: Mixture, points: Floats, weights: Floats, draws: Floats, kernels: ImputeKernels
) -> Mixture:
    """Start a cluster at the row that each draw, from 0 to 1, picks; then make a few EM passes."""
    running = np.cumsum(weights)
    n_clusters = min(len(draws), int(whole_rows(running[-1])) // ROWS_PER_CLUSTER)
    if n_clusters < 2:
        return linear
    anchors = np.searchsorted(running, draws[:n_clusters] * running[-1], side="right")
    spheres = np.tile(np.eye(points.shape[1]) / START, (n_clusters, 1, 1))
    mixture = Mixture(np.zeros(n_clusters), kernels.fill(linear, points[anchors]), spheres)
    prior = PRIOR_ROWS * np.linalg.inv(linear.precisions[0])
    for _ in range(N_PASSES):
        moments = kernels.moments(mixture, points, weights)[1]
        counts, means, products = centred(moments[whole_rows(moments[:, -1, -1]) >= FEWEST_ROWS])
        covariances = (products + prior) / (counts + PRIOR_ROWS)[:, None, None]
        mixture = gaussians(counts, means, covariances + JITTER * np.eye(len(prior)))
    return mixture
