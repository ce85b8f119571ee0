"""The hot loop that a backend supplies, and its NumPy form (spec/impute.md, I4)."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from hingebox_reference.arrays import Floats, Ints

# Bounds the memory of a block of rows, each of which has a matrix for each cluster.
CELLS_PER_BLOCK = 1 << 20


class Mixture(NamedTuple):
    """Gaussian clusters. Within one, each coordinate is a linear regression on the others."""

    scores: Floats
    """For each cluster, the log of its share plus half the log determinant of its precision."""
    means: Floats
    precisions: Floats
    """The inverses of the covariance matrices."""


class ImputeKernels(Protocol):
    def fill(self, mixture: Mixture, points: Floats) -> Floats:
        """Return the points with each gap at its expected value, given the rest of its row."""

    def moments(self, mixture: Mixture, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Return the filled points, and each cluster's expected sum of (x, 1)(x, 1)'."""


class NumpyKernels:
    def fill(self, mixture: Mixture, points: Floats) -> Floats:
        return self.moments(mixture, points, np.zeros(len(points)))[0]

    def moments(self, mixture: Mixture, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        n_clusters, width = mixture.means.shape
        filled, moments = points.copy(), np.zeros((n_clusters, width + 1, width + 1))
        clusters = np.arange(n_clusters)[:, None, None, None]
        for rows, gaps in _blocks(points, n_clusters):
            shares, expected, covariances = _condition(mixture, points[rows], gaps)
            average = np.einsum("cr,cri->ri", shares, expected)
            filled[rows] = np.where(np.isnan(points[rows]), average, points[rows])
            counts = (shares * weights[rows])[:, :, None]
            extended = np.concatenate([expected, np.ones_like(counts)], axis=2)
            moments += (counts * extended).mT @ extended
            cells = clusters, gaps[:, :, None], gaps[:, None, :]
            np.add.at(moments, cells, counts[..., None] * covariances)
        return filled, moments


def _blocks(points: Floats, n_clusters: int) -> Iterator[tuple[Ints, Ints]]:
    """Give rows that have equally many gaps, and for each of them where its gaps are."""
    is_gap = np.isnan(points)
    counts = is_gap.sum(axis=1)
    for count in np.unique(counts).tolist():
        alike = np.flatnonzero(counts == count)
        step = 1 + CELLS_PER_BLOCK // (n_clusters * (count * count + points.shape[1] + 1))
        for first in range(0, len(alike), step):
            rows = alike[first : first + step]
            yield rows, np.nonzero(is_gap[rows])[1].reshape(len(rows), count)


def _condition(mixture: Mixture, points: Floats, gaps: Ints) -> tuple[Floats, Floats, Floats]:
    """Return, by cluster and row: its share, the expected point, and the covariance of the gaps."""
    scores, means, precisions = mixture
    rows = np.arange(len(points))[:, None]
    among_gaps = precisions[:, gaps[:, :, None], gaps[:, None, :]]
    offsets = np.where(np.isnan(points), 0.0, points - means[:, None])
    pulls = (offsets @ precisions)[:, rows, gaps, None]
    offsets[:, rows, gaps] = -np.linalg.solve(among_gaps, pulls)[..., 0]
    distances = np.sum((offsets @ precisions) * offsets, axis=2)
    densities = scores[:, None] - 0.5 * (distances + np.linalg.slogdet(among_gaps)[1])
    shares = np.exp(densities - densities.max(axis=0))
    covariances = np.asarray(np.linalg.inv(among_gaps), dtype=np.float64)
    return shares / shares.sum(axis=0), means[:, None] + offsets, covariances
