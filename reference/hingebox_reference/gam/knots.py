"""One sort of a numeric column, and all that is read from it (spec/gam.md, G2 and G3)."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.curves import wrap

# A span between two candidates counts for at most this many cells, however long it is.
MOST_CELLS_PER_SPAN = 3
# Cells much finer than the smoother's bandwidth would make its equations singular.
FINEST_CELLS = 30
# Evenly spaced values fill a cell exactly; the nudge keeps rounding error from deciding.
NUDGE = 1e-5
# Candidates closer than this share of the range are one.
RESOLUTION = 1e-14
# Of a period: rounding beyond this is taken for real differences.
MOST_ROUNDING = 1e-6
RUG_SHARES = (np.arange(40) + 0.5) / 40


class Spread(NamedTuple):
    """How the present values of a column lie."""

    candidates: Floats
    weight_below: Floats
    """For each candidate, the weight below it plus half of its own."""
    n_distinct: int
    weight: float
    offset: float
    """The mean less the lowest value."""
    deviation: float

    def standardize(self, x: Floats) -> Floats:
        standard: Floats = (x - self.candidates[0] - self.offset) / self.deviation
        return standard

    def rug(self) -> Floats:
        """Return evenly spaced quantiles, which show where the rows are without holding them."""
        return np.interp(RUG_SHARES * self.weight, self.weight_below, self.candidates)


def read_spread(x: Floats, weights: Floats | None, period: float = 0.0) -> Spread | None:
    """Return None if the column has fewer than two different values."""
    x, rounding = _phases(x, period) if period else (x, 0.0)
    if weights is None:
        x = np.sort(x)
    else:
        order = np.argsort(x)
        x, weights = x[order], weights[order]
    if math.isnan(x[-1]):
        x = x[: x.searchsorted(np.nan)]
    if not len(x) or x[-1] - x[0] < 1e-200:
        return None
    differs = x[1:] - x[:-1] > rounding if period else x[1:] != x[:-1]
    if not differs.any():
        return None
    edges = np.concatenate([[True], differs, [True]]).nonzero()[0]
    n_distinct = len(edges) - 1
    count = candidate_count(n_distinct)
    ranks = np.arange(count) * (n_distinct - 1) // (count - 1)
    first, after = edges[ranks], edges[ranks + 1]

    width = float(x[-1] - x[0])
    shares = (x - x[0]) / width
    if weights is None:
        below, total = (first + after) / 2, float(len(x))
        shares -= (mean := float(shares.sum()) / total)
        variance = float(shares @ shares) / total
    else:
        weights = weights[: len(x)]
        running = np.concatenate([[0.0], weights.cumsum()])
        below, total = (running[first] + running[after]) / 2, float(running[-1])
        shares -= (mean := float(shares @ weights) / total)
        variance = float(shares * weights @ shares) / total
    deviation = max(math.sqrt(variance), 1e-50) * width
    return Spread(x[first], below, n_distinct, total, mean * width, deviation)


def _phases(x: Floats, period: float) -> tuple[Floats, float]:
    """Wrap the values into one period. Also return how far apart that can leave equal ones."""
    low, high = float(np.fmin.reduce(x)), float(np.fmax.reduce(x))
    # The period that the end knots will hold, by which later rows are wrapped.
    period = (low + period) - low or period
    rounding = min(2e-15 * max(-low, high), MOST_ROUNDING * period)
    phases = wrap(x, low, period)
    return np.where(low + period - phases <= rounding, low, phases), rounding


def candidate_count(n_distinct: int) -> int:
    """Every value below 50, then ever fewer, as R's gam takes them: about 200 of 3,200."""
    if n_distinct < 50:
        return n_distinct
    for low, high, fewest, most in (
        (50, 200, 50, 100),
        (200, 800, 100, 140),
        (800, 3200, 140, 200),
    ):
        if n_distinct < high:
            count = fewest * (most / fewest) ** ((n_distinct - low) / (high - low))
            return int(count) - (n_distinct in (50, 200))
    return int(200 + (n_distinct - 3200) ** 0.2 + 1e-9) - (n_distinct == 3200)


def place_knots(
    spread: Spread, n_cells: int, df: float, period: float = 0.0
) -> tuple[Floats, float]:
    """Thin the candidates so that cells are about as wide as each other, in local bandwidths.

    Also return the unit of roughness, for a range of 1: a penalty well below the one for `df`.
    """
    candidates, below = spread.candidates, spread.weight_below
    if period and candidates[0] + period > candidates[-1]:
        candidates = np.append(candidates, candidates[0] + period)
        below = np.append(below, below[0] + spread.weight)
    widths = (candidates[1:] - candidates[:-1]) / (candidates[-1] - candidates[0])
    widths[widths < RESOLUTION] = 0.0
    spans: list[float] = ((widths**3 * (below[1:] - below[:-1])) ** 0.25).tolist()
    falling = sorted(filter(None, spans), reverse=True)
    coarse = _cell_size(falling, min(3 * df + 3, 2 * len(falling)))
    unit = max(_cell_size(falling, n_cells), coarse / FINEST_CELLS)

    kept, filled = [0], 0.0
    for at, span in enumerate(spans):
        size = span / unit + NUDGE
        if size >= 1.5 and filled >= 0.25:
            kept.append(at)
        filled += size
        if filled >= 1.0:
            kept.append(at + 1)
            filled = 0.0
    if filled >= 0.25 or len(kept) == 1:
        kept.append(len(spans))
    kept[-1] = len(spans)
    return candidates[kept], coarse**4 / 16


def _cell_size(falling: list[float], n_cells: float) -> float:
    """Solve: the sum of min(MOST_CELLS_PER_SPAN, span / size) is n_cells, or as near as can be."""
    for n_long, longest in enumerate(falling):
        n_left = n_cells - MOST_CELLS_PER_SPAN * n_long
        size = math.fsum(falling[n_long:]) / n_left
        if longest <= MOST_CELLS_PER_SPAN * size or n_left <= MOST_CELLS_PER_SPAN:
            return size
    return falling[-1] / MOST_CELLS_PER_SPAN
