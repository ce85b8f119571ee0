"""The predictive distribution of a response: a mixture of normals (spec/hme.md, H14)."""

from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.model import HmeModel, expert_outputs, expert_priors, predict

BISECTIONS = 60


class Mixture(NamedTuple):
    priors: Floats
    """Rows by experts by 1."""
    means: Floats
    """Rows by experts by responses."""
    deviations: Floats
    """Experts by responses."""

    @classmethod
    def at(cls, model: HmeModel, values: Floats) -> Mixture:
        """Where the prediction is held back, the whole distribution moves with it."""
        priors, means = expert_priors(model, values)[:, :, None], expert_outputs(model, values)
        means = (
            means - (priors * means).sum(axis=1, keepdims=True) + predict(model, values)[:, None]
        )
        return cls(priors, means, np.sqrt(model.parameters.variances) * model.responses.scales)

    def variance(self) -> Floats:
        priors, means, deviations = self
        between = means - (priors * means).sum(axis=1, keepdims=True)
        return np.asarray((priors * (deviations**2 + between**2)).sum(axis=1))

    def quantile(self, share: float, normal_cdf: Callable[[Floats], Floats]) -> Floats:
        """Bisect between the experts' own quantiles. NumPy has no normal distribution function."""
        priors, means, deviations = self
        own = means + deviations * NormalDist().inv_cdf(share)
        low, high = own.min(axis=1), own.max(axis=1)
        for _ in range(BISECTIONS):
            middle = (low + high) / 2.0
            below = (priors * normal_cdf((middle[:, None] - means) / deviations)).sum(axis=1)
            low, high = np.where(below < share, middle, low), np.where(below < share, high, middle)
        return np.asarray((low + high) / 2.0)

    def sample(self, uniforms: Floats, normals: Floats) -> Floats:
        """Turn uniform draws, rows by samples, and normal ones for each response into samples."""
        priors, means, deviations = self
        chosen = (priors.cumsum(axis=1)[:, :-1] <= uniforms[:, None]).sum(axis=1)
        centres = np.take_along_axis(means, chosen[:, :, None], axis=1)
        return np.asarray(centres + deviations[chosen] * normals)
