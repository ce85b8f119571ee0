"""Limits and boxes (spec/prim.md, P1)."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints


class Limit(NamedTuple):
    """The cells of one column that a box admits."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    """Both sides are inclusive. Where low is above high, no number is admitted."""
    levels: tuple[int, ...] | None = None
    """For a categorical column, whose sides stay infinite."""
    gaps: bool = True
    slack: float = 0.0
    """Once placed, either side may move by less than this and select the same training rows."""


Limits = tuple[Limit, ...]
"""A box: at most one limit for each column, in the order of the columns."""


def only_gaps(column: int) -> Limit:
    return Limit(column, math.inf, -math.inf)


def admits(limit: Limit, x: Floats) -> Bools:
    if limit.levels is None:
        admitted = (x >= limit.low) & (x <= limit.high)
    else:
        admitted = np.isin(x, limit.levels)
    return admitted | np.isnan(x) if limit.gaps else admitted


def contains(box: Limits, values: Floats) -> Bools:
    inside = np.ones(len(values), dtype=bool)
    for limit in box:
        inside &= admits(limit, values[:, limit.column])
    return inside


def first_box(boxes: tuple[Limits, ...], values: Floats) -> Ints:
    """Return the number of the first box that holds each row, or -1."""
    numbers = np.full(len(values), -1, dtype=np.int64)
    for number in reversed(range(len(boxes))):
        numbers[contains(boxes[number], values)] = number
    return numbers


def box_of(limits: Iterable[Limit]) -> Limits:
    """Return the box in which each limit has replaced any earlier one on its column."""
    latest = {limit.column: limit for limit in limits}
    return tuple(latest[column] for column in sorted(latest))


def limit_counts(peels: Iterable[Limit]) -> list[int]:
    """Return the number of limits in each box of a trajectory."""
    counts, columns = [0], set()
    for limit in peels:
        columns.add(limit.column)
        counts.append(len(columns))
    return counts


def without(box: Limits, column: int) -> Limits:
    return tuple(limit for limit in box if limit.column != column)
