"""What PRIM records of its decisions. Means are those of the response that it maximised."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.prim.limits import Limit, Limits, box_of

ROUNDING = 1e-13


class Totals(NamedTuple):
    """Of all rows, covered or not: what support and coverage are shares of."""

    weight: float
    lowest: float
    excess: float
    """The sum of the response less its lowest value; for a 0/1 response, the count of ones."""

    def coverage(self, weights: Floats, excess: Floats) -> Floats:
        """Return the shares of that sum in boxes of some weights and mean excesses."""
        if not self.excess:
            return weights / self.weight * (self.lowest > 0)
        # 49 * (1 / 49) is just under 1, and a count should stay whole.
        sums = weights * excess
        sums = np.where(np.abs(sums - np.rint(sums)) < ROUNDING * sums, np.rint(sums), sums)
        shares: Floats = np.minimum(sums / self.excess, 1.0)
        return shares


class HeldOut(NamedTuple):
    """For each box of a trajectory, the test rows in the folds' matching boxes (P7)."""

    totals: Totals
    weights: Floats
    lowest: float
    excess: Floats
    """The mean less `lowest`, which keeps the digits in which boxes differ."""
    variances: Floats
    """This and the excess are 0 for a box with no test rows."""
    rows_per_weight: float
    """The independent rows that a unit of weight is worth."""


class Peeling(NamedTuple):
    """A trajectory: box 0 has no limits, and peel k turns box k into box k + 1."""

    peels: tuple[Limit, ...]
    weights: Floats
    means: Floats
    totals: Totals
    held_out: HeldOut | None

    def box(self, step: int) -> Limits:
        return box_of(self.peels[:step])


class Release(NamedTuple):
    """The removal of a redundant limit, or of one of its sides (P10)."""

    column: int
    part: str


class Attempt(NamedTuple):
    """One round of covering. It found no box if `box` is empty."""

    target: int
    """The class that was sought; 0 in regression."""
    peeling: Peeling
    chosen: int
    pastes: tuple[Limit, ...]
    releases: tuple[Release, ...]
    box: Limits
    left_out: tuple[int, ...]
