"""The hot loops that a backend supplies, and their NumPy form (spec/impute.md, I1 and I4)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.weights import weighted_mean

# Bounds the memory of a block of rows, each of which has a matrix for each cluster.
CELLS_PER_BLOCK = 1 << 20


class Survey(NamedTuple):
    """The sums that describe one column."""

    seen: float
    missing: float
    """The weights of its values and of its gaps."""
    lowest: float
    highest: float
    between: float = 0.0
    """The weight of the values strictly between those ends."""
    mean: float = 0.0
    variance: float = 0.0
    """Both on a scale from 0 to 1 between the ends, on which no origin or unit costs digits."""


class Mixture(NamedTuple):
    """Gaussian clusters. Within one, each coordinate is a linear regression on the others."""

    scores: Floats
    """For each cluster, the log of its share plus half the log determinant of its precision."""
    means: Floats
    precisions: Floats
    """The inverses of the covariance matrices."""


class ImputeKernels(Protocol):
    def survey(self, values: Floats, weights: Floats) -> list[Survey]: ...

    def invert(self, matrices: Floats) -> tuple[Floats, Floats]:
        """Return the inverses of covariance matrices, and the logs of their determinants."""

    def fill(self, mixtures: Sequence[Mixture], points: Floats) -> Floats:
        """Return the points with each gap at its expected value, averaged over the mixtures."""

    def moments(self, mixture: Mixture, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Return the filled points, and each cluster's expected sum of (x, 1)(x, 1)'."""


class NumpyKernels:
    def survey(self, values: Floats, weights: Floats) -> list[Survey]:
        return [_survey(x, weights) for x in values.T]

    def invert(self, matrices: Floats) -> tuple[Floats, Floats]:
        inverses = np.linalg.inv(matrices)
        return (inverses + inverses.mT) / 2.0, np.linalg.slogdet(matrices)[1]

    def fill(self, mixtures: Sequence[Mixture], points: Floats) -> Floats:
        fills = [self.moments(mixture, points, np.zeros(len(points)))[0] for mixture in mixtures]
        return np.where(np.isnan(points), sum(fills) / len(fills), points)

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


def _survey(x: Floats, weights: Floats) -> Survey:
    missing, is_seen = float(weights[np.isnan(x)].sum()), ~np.isnan(x) & (weights > 0)
    x, weights = x[is_seen], weights[is_seen]
    lowest, highest = float(x.min(initial=np.inf)), float(x.max(initial=-np.inf))
    found = Survey(float(weights.sum()), missing, lowest, highest)
    if lowest >= highest:
        return found
    between = float(weights[(lowest < x) & (x < highest)].sum())
    position = (x - lowest) / (highest - lowest)
    mean = float(weighted_mean(position, weights))
    variance = float(weighted_mean((position - mean) ** 2, weights))
    return found._replace(between=between, mean=mean, variance=variance)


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
