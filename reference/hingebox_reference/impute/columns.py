"""What each column holds, taken alone (spec/impute.md, I1)."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.impute.kernels import ImputeKernels, Survey
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import whole_rows

MOST_LEVELS = 60
# As a share of the range; only vanishing weights can make a standard deviation smaller.
LEAST_SCALE = 1e-9
# Two values in fewer rows than this are a small sample, and no sign of a switch.
FEWEST_FOR_SWITCH = 10
# Where half of the weight lies on each side of a step, a median is the middle of the step.
HALVES = 0.5 + RELATIVE_TOLERANCE * np.array([-1.0, 1.0])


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


def describe_columns(
    table: Table, weights: Floats, by_median: bool, kernels: ImputeKernels
) -> tuple[ColumnFacts, ...]:
    surveys = kernels.survey(table.values, weights)
    medians = _medians(table.values, weights, surveys) if by_median else [None] * len(surveys)
    return tuple(
        [
            _describe_levels(survey, table.values[:, at], weights)
            if table.n_levels[at] and survey.seen
            else _describe_numbers(survey, medians[at])
            for at, survey in enumerate(surveys)
        ]
    )


def heaviest_first(shares: Floats) -> list[int]:
    """Order shares from the largest; those that agree to nine decimals stay in order."""
    return [int(at) for at in np.argsort(-np.round(shares, 9), kind="stable")]


def _describe_numbers(survey: Survey, median: float | None) -> ColumnFacts:
    seen, missing, lowest, highest, between, mean, variance = survey
    if not seen:
        return ColumnFacts(1.0)
    span = highest - lowest
    scale = span * max(LEAST_SCALE, math.sqrt(variance))
    typical = min(lowest + span * mean, highest) if median is None else median
    is_switch = (
        span > 0.0
        and not between
        and ((lowest, highest) == (0.0, 1.0) or bool(whole_rows(seen) >= FEWEST_FOR_SWITCH))
    )
    return ColumnFacts(missing / (seen + missing), typical, scale, lowest, highest, is_switch)


def _describe_levels(survey: Survey, x: Floats, weights: Floats) -> ColumnFacts:
    is_seen = ~np.isnan(x)
    counts = np.bincount(x[is_seen].astype(np.int64), weights[is_seen]).astype(np.float64)
    shares = counts / counts.sum()
    order = heaviest_first(shares)
    common = sorted(level for level in order[:MOST_LEVELS] if whole_rows(counts[level]) >= 2)
    levels = tuple(common) if len(common) > 1 else ()
    kept = tuple(float(shares[level]) for level in levels)
    gap_share = survey.missing / (survey.seen + survey.missing)
    return ColumnFacts(gap_share, float(order[0]), levels=levels, shares=kept)


def _medians(values: Floats, weights: Floats, surveys: list[Survey]) -> list[float]:
    """Gaps sort last. Without weights, the running weight is the rank, and a plain sort will do."""
    halves = np.outer([survey.seen for survey in surveys], HALVES)
    if np.all(weights == 1.0):
        middles = np.take_along_axis(np.sort(values.T), halves.astype(np.int64), axis=1)
    else:
        middles = np.empty_like(halves)
        for at, x in enumerate(values.T):
            order = np.argsort(x)
            middles[at] = x[order[np.searchsorted(np.cumsum(weights[order]), halves[at])]]
    medians: list[float] = (middles.sum(axis=1) / 2.0).tolist()
    return medians
