"""Factors, the terms that are their products, and their values (spec/mars.md, M1)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats

FactorKind = Literal["above", "below", "linear", "missing", "present", "in", "not_in"]
HINGES = ("above", "below")


class Factor(NamedTuple):
    """A function of one column that is never negative on the training rows."""

    column: int
    kind: FactorKind
    knot: float = 0.0
    """The knot of a hinge, or the origin of a linear factor."""
    at_gap: float = 0.0
    """The factor's value where the column is missing."""
    levels: tuple[int, ...] = ()
    blend: tuple[float, float] | None = None
    """The interval over which a smoothed hinge is a cubic."""
    mean: float = 0.0
    """The factor's weighted mean over the training rows."""


Term = tuple[Factor, ...]
"""A product of factors, oldest first. The empty product is the constant."""


def factor_values(factor: Factor, x: Floats) -> Floats:
    return np.where(np.isnan(x), factor.at_gap, _present_values(factor, x))


def _present_values(factor: Factor, x: Floats) -> Floats:
    match factor.kind:
        case "above" | "below":
            return hinge_and_slope(factor, x)[0]
        case "linear":
            return x - factor.knot
        case "missing":
            return np.zeros_like(x)
        case "present":
            return np.ones_like(x)
        case "in" | "not_in":
            return np.isin(x, factor.levels, invert=factor.kind == "not_in").astype(np.float64)


def hinge_and_slope(factor: Factor, x: Floats) -> tuple[Floats, Floats]:
    """Return a hinge's values and derivatives; at a sharp knot, the derivative from the right."""
    sign = 1.0 if factor.kind == "above" else -1.0
    past = sign * (x - factor.knot)
    value = np.maximum(past, 0.0)
    slope = sign * ((x >= factor.knot) == (sign > 0))
    if factor.blend is None:
        return value, slope
    start, end = sorted(sign * (side - factor.knot) for side in factor.blend)
    inside = (start < past) & (past < end)
    share = np.clip((past - start) / (end - start), 0.0, 1.0)
    square, cube = 2.0 * end + start, -(end + start)
    cubic = share * share * (square + cube * share)
    cubic_slope = sign * share * (2.0 * square + 3.0 * cube * share) / (end - start)
    return np.where(inside, cubic, value), np.where(inside, cubic_slope, slope)


def basis(terms: Sequence[Term], values: Floats) -> Floats:
    """Return one column of values for each term."""
    columns = np.ones((len(values), len(terms)), order="F")
    for position, term in enumerate(terms):
        for factor in term:
            columns[:, position] *= factor_values(factor, values[:, factor.column])
    return columns


def combine(terms: Sequence[Term], coef: Floats, values: Floats) -> Floats:
    """Return the sum of the terms times their coefficients, one column for each response."""
    total = np.zeros((len(values), coef.shape[1]))
    for term, row in zip(terms, coef, strict=True):
        total += basis([term], values) * row
    return total


def reflection(factor: Factor) -> Factor:
    """Return one minus an indicator factor."""
    opposite: dict[FactorKind, FactorKind] = {"missing": "present", "in": "not_in"}
    kind, at_gap, mean = opposite[factor.kind], 1.0 - factor.at_gap, 1.0 - factor.mean
    return factor._replace(kind=kind, at_gap=at_gap, mean=mean)


def columns_of(term: Term) -> tuple[int, ...]:
    return tuple(sorted(factor.column for factor in term))
