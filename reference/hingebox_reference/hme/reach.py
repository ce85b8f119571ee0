"""How far each expert may be trusted to depart from the pooled regression (spec/hme.md, H13)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import Point
from hingebox_reference.hme.penalties import Penalties, expert_networks


class Reach(NamedTuple):
    pooled: Floats
    """Responses by features: the pooled expert's coefficients."""
    centres: Floats
    """Experts by features: the mean of each one's rows, but 0 for the constant."""
    weights: Floats
    """Experts by responses by features: the leverage of a unit of squared distance from there."""

    def leverages(self, design: Floats) -> Floats:
        """Return experts by responses by rows."""
        pulls = self.weights * self.centres[:, None]
        constants = pulls @ self.centres[:, :, None]
        leverages: Floats = self.weights @ design**2 - 2.0 * pulls @ design + constants
        return leverages

    def tempered(self, outputs: Floats, design: Floats) -> Floats:
        """Divide each expert's departure by the row's leverage, where that is above 1."""
        pooled = self.pooled @ design
        held_back: Floats = pooled + (outputs - pooled) / np.maximum(self.leverages(design), 1.0)
        return held_back


def learn_reach(penalties: Penalties, point: Point, extrapolation: float) -> Reach:
    """The leverage of a simple regression, 1/n + (z - mean)² / scatter, summed over features."""
    sums, squares = point.moments.swapaxes(0, 1)
    n_rows = np.maximum(point.masses, 1.0)[:, None]
    centres = sums / n_rows
    scatters = np.maximum(squares - centres * sums, 0.0) + 1.0
    # A feature counts only as far as the expert has a slope of its own for it.
    sizes = expert_networks(penalties, point.parameters.experts).sizes()[:, :, 0]
    weights = sizes / (1.0 + sizes) / scatters[:, None]
    centres[:, 0], weights[:, :, 0] = 0.0, 1.0 / n_rows
    return Reach(penalties.pooled.coef, centres, weights / max(extrapolation, 1.0))
