"""What the objective takes from the log-likelihood (spec/hme.md, H4)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.glm.families import between_classes
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.hme.tree import Parameters, levels

MIN_PENALTY = 1e-6
FEW_FEATURES = 8
"""With fewer, regressions have few ways to fit noise, and must bend with the slopes they have."""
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


class Penalties(NamedTuple):
    pooled: Pooled
    gate_strength: float
    expert_strength: float
    pooling: float
    charge: float

    @classmethod
    def of(cls, pooled: Pooled, settings: HmeSettings) -> Penalties:
        n_features = pooled.coef.shape[1]
        easing = min(n_features / FEW_FEATURES, 1.0) ** 2 if pooled.variances.size else 1.0
        return cls(
            pooled,
            max(settings.gate_ridge * n_features, MIN_PENALTY),
            max(settings.expert_ridge * n_features * easing, MIN_PENALTY),
            max(POOLING_ROWS * settings.variance_penalty, MIN_PENALTY),
            ROWS_PER_FEATURE * pooled.rank * settings.variance_penalty,
        )


class Networks(NamedTuple):
    """Coefficients under a penalty that is a ridge near 0, and lets go where the data insist."""

    coef: Floats
    """Its last axes are scores and features."""
    strength: Floats | float

    def between(self) -> Floats:
        return between_classes(self.coef.shape[-2])

    def sizes(self) -> Floats:
        """Return what a plain ridge would charge for each feature."""
        squares: Floats = (self.coef * (self.between() @ self.coef)).sum(axis=-2, keepdims=True)
        return self.strength * squares / 2.0


def gate_networks(shape: Shape, penalties: Penalties, gates: Floats) -> list[Networks]:
    return [Networks(level.of(gates), penalties.gate_strength) for level in levels(shape)]


def expert_networks(penalties: Penalties, experts: Floats) -> Networks:
    """Each response is a network of its own, with one score, measured by the pooled variance."""
    coef, variances, _ = penalties.pooled
    offsets, strength = experts - coef, penalties.expert_strength
    if variances.size:
        return Networks(offsets[:, :, None], strength / variances[:, None, None])
    return Networks(offsets, strength)


def penalty(shape: Shape, penalties: Penalties, parameters: Parameters) -> float:
    gates, experts, variances = parameters
    every = [*gate_networks(shape, penalties, gates), expert_networks(penalties, experts)]
    coefficients = sum(np.log1p(networks.sizes()).sum() for networks in every)
    unequal = np.log(variances / harmonic_mean(variances)).sum()
    narrow = np.log1p(penalties.pooled.variances / variances).sum()
    return float(coefficients + (penalties.pooling * unequal + penalties.charge * narrow) / 2.0)


def harmonic_mean(variances: Floats) -> Floats:
    mean: Floats = len(variances) / (1.0 / variances).sum(axis=0)
    return mean
