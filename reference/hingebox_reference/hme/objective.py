"""The penalty, and the M step that raises the penalized likelihood (spec/hme.md, H4 and H6)."""

import copy
import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import HmeKernels, Sample, Sums
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.hme.shrinkage import MIN_PENALTY, Shrinkage
from hingebox_reference.hme.tree import Parameters, layers

LONGEST_STEP = 10.0
MIN_VARIANCE = 1e-6
POOLING_ROWS = 8.0
"""The experts' variances are drawn toward each other with the weight of this many rows."""
ROWS_PER_FEATURE = 2.0
"""A narrow expert gains nothing from this many rows, which its slopes and gates can always fit."""


class Pooled(NamedTuple):
    """One expert fitted to all rows, toward which the others are drawn."""

    coef: Floats
    variances: Floats
    rank: int
    """The number of independent features."""


class Point(NamedTuple):
    parameters: Parameters
    sums: Sums
    objective: float


class Objective:
    """The penalized log-likelihood of one shape of tree on one sample."""

    def __init__(
        self,
        sample: Sample,
        shape: Shape,
        pooled: Pooled,
        settings: HmeSettings,
        kernels: HmeKernels,
    ) -> None:
        self.sample, self.shape, self.pooled, self.kernels = sample, shape, pooled, kernels
        self.n_rows = float(sample.weights.sum())
        n_outputs, n_features = pooled.coef.shape
        self._gate_shrinkages = [
            (layer, Shrinkage.of_softmax(layer.n_children - 1, settings.gate_ridge, n_features))
            for layer in layers(shape)
        ]
        self._expert_shrinkage = (
            Shrinkage.of_softmax(n_outputs, settings.expert_ridge, n_features)
            if sample.is_classes
            else Shrinkage.of_regressions(pooled.variances, settings.expert_ridge, n_features)
        )
        self._pooling = max(POOLING_ROWS * settings.variance_penalty, MIN_PENALTY)
        self._charge = ROWS_PER_FEATURE * pooled.rank * settings.variance_penalty

    def on(self, sample: Sample) -> "Objective":
        """Return the same penalties and tree, for other rows."""
        other = copy.copy(self)
        other.sample, other.n_rows = sample, float(sample.weights.sum())
        return other

    def neutral(self) -> Parameters:
        """Return even gates, and experts that all equal the pooled one."""
        n_experts, (coef, variances, _) = math.prod(self.shape), self.pooled
        gates = np.zeros((n_experts - 1, coef.shape[1]))
        return Parameters(gates, np.array([coef] * n_experts), np.array([variances] * n_experts))

    def at(self, parameters: Parameters, given: Floats | None = None) -> Point:
        sums = self.kernels.sweep(self.sample, self.shape, parameters, given)
        return Point(parameters, sums, sums.log_likelihood - self.penalty(parameters))

    def penalty(self, parameters: Parameters) -> float:
        gates, experts, variances = parameters
        offsets = experts - self.pooled.coef
        total = sum(
            shrinkage.penalty(layer.of(gates)) for layer, shrinkage in self._gate_shrinkages
        )
        if self.sample.is_classes:
            return total + self._expert_shrinkage.penalty(offsets)
        total += self._pooling / 2.0 * float(np.log(variances / _harmonic_mean(variances)).sum())
        total += self._charge / 2.0 * float(np.log1p(self.pooled.variances / variances).sum())
        return total + self._expert_shrinkage.penalty(offsets[:, :, None])

    def maximize(self, point: Point) -> Parameters:
        """Take one Newton step in every network, which for a Gaussian expert is exact."""
        (gates, experts, variances), sums, _ = point
        gates = gates.copy()
        for (layer, shrinkage), curvatures in zip(
            self._gate_shrinkages, sums.gate_curvatures, strict=True
        ):
            coef = layer.of(gates)
            coef += _shortened(shrinkage.step(coef, layer.of(sums.gate_slopes), curvatures))
        steps = self.expert_steps(point)
        if not self.sample.is_classes:
            fall = steps * (2.0 * sums.expert_slopes - steps @ sums.expert_curvatures)
            squares = sums.squares - fall.sum(axis=2) + self._pooling * _harmonic_mean(variances)
            squares += self._charge / (1.0 / variances + 1.0 / self.pooled.variances)
            variances = np.maximum(squares / (sums.masses + self._pooling)[:, None], MIN_VARIANCE)
        return Parameters(gates, experts + steps, variances)

    def expert_steps(self, point: Point) -> Floats:
        (_, experts, variances), sums, _ = point
        offsets, slopes = experts - self.pooled.coef, sums.expert_slopes
        step, curvatures = self._expert_shrinkage.step, sums.expert_curvatures
        if self.sample.is_classes:
            return _shortened(step(offsets, slopes, curvatures))
        # Each response is a network of its own, with one score.
        scales = variances[:, :, None, None]
        return step(offsets[:, :, None], slopes[:, :, None], curvatures[:, None], scales)[:, :, 0]


def _shortened(steps: Floats) -> Floats:
    """A saturated softmax has almost no curvature, so its steps would swing ever wider (H6)."""
    longest = np.abs(steps).max(axis=(1, 2), keepdims=True)
    shortened: Floats = steps * (LONGEST_STEP / np.maximum(longest, LONGEST_STEP))
    return shortened


def _harmonic_mean(variances: Floats) -> Floats:
    mean: Floats = len(variances) / (1.0 / variances).sum(axis=0)
    return mean
