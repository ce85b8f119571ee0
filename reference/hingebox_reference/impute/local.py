"""Linear regressions that differ from cluster to cluster: a mixture of Gaussians (I9)."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Fold
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.linear import JITTER, centred, gaussians, linear_without
from hingebox_reference.weights import whole_rows

ROWS_PER_CLUSTER = 6
FEWEST_ROWS = 3
# In few coordinates more clusters gain nothing, and in many they cost too much.
NARROW, WIDE = 4, 24
FEW_CLUSTERS = 8
N_PASSES, N_FINAL_PASSES = 4, 2
# Each cluster's covariance is drawn towards that of all rows by this many rows.
PRIOR_ROWS = 0.15
# Without this variance, a cluster that has one level only would shut out every row of another.
LEVEL_BLUR = 0.05
# Of a cluster's mean square. Far out, rounding could otherwise leave a negative variance.
FAR_BLUR = 1e-10


class FoldModels(NamedTuple):
    linear: Mixture
    mixture: Mixture
    """Like the linear model, it has not seen the test rows."""
    final: Mixture
    """The mixture once it has."""


def fit_fold(
    coding: Coding,
    whole: Mixture,
    points: Floats,
    weights: Floats,
    kernels: ImputeKernels,
    task: tuple[Fold, Floats],
) -> FoldModels:
    """Start a cluster at the row that each draw, from 0 to 1, picks; then make a few EM passes."""
    (train, test), draws = task
    linear = linear_without(coding, whole, points, weights, test, kernels)
    rows, counts, width = points.take(train, axis=0), weights[train], coding.width
    running = np.cumsum(counts)
    most = int(whole_rows(running[-1])) // max(ROWS_PER_CLUSTER, width // 2)
    draws = draws[: most if NARROW < width <= WIDE else min(most, FEW_CLUSTERS)]
    if len(draws) < 2:
        return FoldModels(linear, linear, whole)

    filled = kernels.fill([linear], rows)
    anchors = filled[np.searchsorted(running, draws * running[-1], side="right")]
    spheres = Mixture(np.zeros(len(draws)), anchors, np.tile(np.eye(width), (len(draws), 1, 1)))
    blur = np.where(coding.is_level, LEVEL_BLUR, JITTER)
    improve = partial(_improve, PRIOR_ROWS * kernels.invert(linear.precisions)[0], blur, kernels)
    # Spheres would fill gaps badly, so the first pass takes the linear fills as observed.
    mixture = improve(improve(spheres, filled, counts, 1), rows, counts, N_PASSES - 1)
    both = np.concatenate([train, test])
    final = improve(mixture, points.take(both, axis=0), weights[both], N_FINAL_PASSES)
    return FoldModels(linear, mixture, final)


def _improve(
    prior: Floats,
    blur: Floats,
    kernels: ImputeKernels,
    mixture: Mixture,
    points: Floats,
    weights: Floats,
    n_passes: int,
) -> Mixture:
    for _ in range(n_passes):
        moments = kernels.moments(mixture, points, weights)[1]
        counts, means, products = centred(moments[whole_rows(moments[:, -1, -1]) >= FEWEST_ROWS])
        covariances = (products + prior) / (counts + PRIOR_ROWS)[:, None, None]
        variances = np.einsum("cii->ci", covariances)  # a view
        variances += np.maximum(blur, FAR_BLUR * (means**2 + variances))
        mixture = gaussians(counts, means, covariances, kernels)
    return mixture
