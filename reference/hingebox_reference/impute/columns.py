"""What each column holds, taken alone (spec/impute.md, I1)."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import weighted_mean, whole_rows

MOST_LEVELS = 60
# As a share of the range; only vanishing weights can make a standard deviation smaller.
LEAST_SCALE = 1e-9
# Two values in fewer rows than this are a small sample, and no sign of a switch.
FEWEST_FOR_SWITCH = 10


class ColumnFacts(NamedTuple):
    gap_share: float
    typical: float = 0.0
    """The mean, the median, or the commonest level."""
    scale: float = 0.0
    """The standard deviation of a numeric column."""
    lowest: float = 0.0
    highest: float = 0.0
    is_switch: bool = False
    """Whether it has just two values, one of which every fill must be."""
    levels: tuple[int, ...] = ()
    """The levels that are common enough to be modelled."""
    shares: tuple[float, ...] = ()
    """Their shares of the observed rows."""

    @property
    def width(self) -> int:
        """Its number of coordinates (I2)."""
        return len(self.levels) or int(self.scale > 0.0)


def describe_column(x: Floats, n_levels: int, weights: Floats, by_median: bool) -> ColumnFacts:
    is_gap = np.isnan(x)
    seen = np.flatnonzero(~is_gap & (weights > 0))
    gap_share = float(weighted_mean(is_gap.astype(np.float64), weights))
    if not seen.size:
        return ColumnFacts(1.0)
    x, weights = x[seen], weights[seen]
    if n_levels:
        counts = np.bincount(x.astype(np.int64), weights).astype(np.float64)
        return _describe_levels(gap_share, counts)
    lowest, highest = float(x.min()), float(x.max())
    if lowest == highest:
        return ColumnFacts(gap_share, lowest, 0.0, lowest, highest)
    # Measured from the lowest value, in ranges, no origin or unit costs digits.
    span = highest - lowest
    position = (x - lowest) / span
    mean = float(weighted_mean(position, weights))
    scale = span * max(LEAST_SCALE, math.sqrt(weighted_mean((position - mean) ** 2, weights)))
    typical = _median(x, weights) if by_median else min(lowest + span * mean, highest)
    is_switch = bool(np.all((x == lowest) | (x == highest))) and bool(
        (lowest, highest) == (0.0, 1.0) or whole_rows(weights.sum()) >= FEWEST_FOR_SWITCH
    )
    return ColumnFacts(gap_share, typical, scale, lowest, highest, is_switch)


def heaviest_first(shares: Floats) -> list[int]:
    """Order shares from the largest; those that agree to nine decimals stay in order."""
    return [int(at) for at in np.argsort(-np.round(shares, 9), kind="stable")]


def _describe_levels(gap_share: float, counts: Floats) -> ColumnFacts:
    shares = counts / counts.sum()
    order = heaviest_first(shares)
    common = sorted(level for level in order[:MOST_LEVELS] if whole_rows(counts[level]) >= 2)
    levels = tuple(common) if len(common) > 1 else ()
    kept = tuple(float(shares[level]) for level in levels)
    return ColumnFacts(gap_share, float(order[0]), levels=levels, shares=kept)


def _median(x: Floats, weights: Floats) -> float:
    """Where half of the weight lies on each side of a step, take the middle of the step."""
    order = np.argsort(x)
    running = np.cumsum(weights[order])
    halves = running[-1] * (0.5 + RELATIVE_TOLERANCE * np.array([-1.0, 1.0]))
    return float(x[order[np.searchsorted(running, halves)]].mean())
