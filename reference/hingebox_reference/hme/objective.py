"""The penalty, and the M step that raises the penalized likelihood (spec/hme.md, H4 and H6)."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import HmeKernels, Sample, Sums
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.hme.tree import Parameters, layers

MIN_VARIANCE = 1e-6
MIN_PENALTY = 1e-6
CONSTANT_SHARE = 0.1
DAMPING = 1e-9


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
        ridge = np.diag([CONSTANT_SHARE] + [1.0] * (n_features - 1))
        for_gates = max(settings.gate_ridge * n_features, MIN_PENALTY) * ridge
        for_experts = max(settings.expert_ridge * n_features, MIN_PENALTY) * ridge
        self._gate_forms = [_symmetric(layer.n_children - 1, for_gates) for layer in layers(shape)]
        if sample.is_classes:
            self._expert_forms = _symmetric(n_outputs, for_experts)[None]
        else:
            self._expert_forms = for_experts / pooled.variances[:, None, None]
        self._pooling = max(settings.variance_pooling, MIN_PENALTY)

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
        offsets = self._offsets(experts)
        total = float((offsets * (self._expert_forms @ offsets)).sum())
        for layer, form in zip(layers(self.shape), self._gate_forms, strict=True):
            coef = gates[layer.scores].reshape(layer.n_gates, -1)
            total += float((coef * (coef @ form)).sum())
        if variances.size:
            total += self._pooling * float(np.log(variances / _harmonic_mean(variances)).sum())
        return total / 2.0

    def maximize(self, point: Point) -> Parameters:
        """Take one Newton step in every network, which for a Gaussian expert is exact."""
        (gates, experts, variances), sums, _ = point
        gates = gates.copy()
        batches = zip(layers(self.shape), self._gate_forms, sums.gate_curvatures, strict=True)
        for layer, form, curvatures in batches:
            coef = gates[layer.scores].reshape(layer.n_gates, -1, 1)
            slopes = sums.gate_slopes[layer.scores].reshape(coef.shape)
            coef += _solve(curvatures + form, slopes - form @ coef)
        steps, slopes = self.expert_steps(point)
        if variances.size:
            fall = steps * (2.0 * slopes - sums.expert_curvatures[:, None] @ steps)
            squares = sums.squares - fall.sum(axis=(2, 3))
            pooled = squares + self._pooling * _harmonic_mean(variances)
            variances = np.maximum(pooled / (sums.masses + self._pooling)[:, None], MIN_VARIANCE)
        return Parameters(gates, experts + steps.reshape(experts.shape), variances)

    def expert_steps(self, point: Point) -> tuple[Floats, Floats]:
        """Return the experts' Newton steps and their slopes, both shaped as `_offsets` are."""
        (_, experts, variances), sums, _ = point
        offsets, forms = self._offsets(experts), self._expert_forms
        if variances.size:
            forms = forms * variances[:, :, None, None]
        slopes = sums.expert_slopes.reshape(offsets.shape)
        return _solve(sums.expert_curvatures[:, None] + forms, slopes - forms @ offsets), slopes

    def _offsets(self, experts: Floats) -> Floats:
        """Return, for each expert, a column vector for each system that it solves."""
        offsets: Floats = experts - self.pooled.coef
        return offsets.reshape(len(experts), len(self._expert_forms), -1, 1)


def _symmetric(n_scores: int, ridge: Floats) -> Floats:
    """Penalize the centred scores, so that no outcome is special (spec/glm.md, L2)."""
    between = 2.0 * (np.eye(n_scores) - 1.0 / (n_scores + 1))
    return (between[:, None, :, None] * ridge[:, None]).reshape(n_scores * len(ridge), -1)


def _harmonic_mean(variances: Floats) -> Floats:
    mean: Floats = len(variances) / (1.0 / variances).sum(axis=0)
    return mean


def _solve(matrices: Floats, right_sides: Floats) -> Floats:
    """The damping keeps collinear features solvable, and moves no fixed point."""
    size = matrices.shape[-1]
    damped = matrices.reshape(-1, size * size)
    damped[:, :: size + 1] *= 1.0 + DAMPING
    solutions: Floats = np.linalg.solve(damped.reshape(matrices.shape), right_sides)
    return solutions
