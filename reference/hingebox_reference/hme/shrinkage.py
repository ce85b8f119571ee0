"""A penalty that is a ridge near 0, and lets go where the data insist (spec/hme.md, H4 and H6)."""

import numpy as np

from hingebox_reference.arrays import Floats

MIN_PENALTY = 1e-6
DAMPING = 1e-9
"""Keeps collinear features solvable, and moves no fixed point."""


class Shrinkage:
    """For a batch of networks, whose coefficients have scores and features as their last axes."""

    def __init__(self, between: Floats, strength: Floats | float, n_features: int) -> None:
        """`between`, scores by scores, is the quadratic form that measures each feature."""
        self._between, self._strength = between, strength
        self._form = np.kron(between, np.eye(n_features))
        self._damping = 1.0 + DAMPING * np.eye(len(self._form))

    @classmethod
    def of_softmax(cls, n_scores: int, ridge: float, n_features: int) -> "Shrinkage":
        """Measure the centred scores, so that no outcome is special (spec/glm.md, L2)."""
        between = 2.0 * (np.eye(n_scores) - 1.0 / (n_scores + 1))
        return cls(between, max(ridge * n_features, MIN_PENALTY), n_features)

    @classmethod
    def of_regressions(cls, variances: Floats, ridge: float, n_features: int) -> "Shrinkage":
        """Each response is a network with one score, measured against the pooled variance."""
        strength = max(ridge * n_features, MIN_PENALTY) / variances[:, None, None]
        return cls(np.eye(1), strength, n_features)

    def penalty(self, coef: Floats) -> float:
        return float(np.log1p(self._pull_and_sizes(coef)[1]).sum())

    def step(
        self, coef: Floats, slopes: Floats, curvatures: Floats, scales: Floats | float = 1.0
    ) -> Floats:
        """Return Newton's step under the ridge that touches the penalty here, times `scales`."""
        pull, sizes = self._pull_and_sizes(coef)
        ridges = scales * self._strength / (1.0 + sizes)
        right_sides = (slopes - ridges * pull).reshape(*coef.shape[:-2], -1, 1)
        if len(self._between) > 1:
            ridges = np.tile(ridges, len(self._between))
        steps = np.linalg.solve(curvatures * self._damping + ridges * self._form, right_sides)
        return np.asarray(steps).reshape(coef.shape)

    def _pull_and_sizes(self, coef: Floats) -> tuple[Floats, Floats]:
        if len(self._between) == 1:
            return coef, self._strength * coef * coef / 2.0
        pull = self._between @ coef
        return pull, self._strength * (coef * pull).sum(axis=-2, keepdims=True) / 2.0
