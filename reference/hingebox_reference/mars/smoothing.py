"""Friedman's cubic smoothing, which gives the model a continuous derivative (spec/mars.md, M16)."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.gcv import gcv
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.terms import HINGES, Factor, Term, columns_of
from hingebox_reference.ranges import ColumnRanges
from hingebox_reference.weights import weighted_mean


def smoothed(
    model: MarsModel,
    ranges: ColumnRanges,
    values: Floats,
    responses: Floats,
    weights: Floats,
    parameters: float,
    kernels: MarsKernels,
) -> MarsModel:
    """Round off every hinge, and fit the coefficients again."""
    terms = smooth_terms(model.terms, ranges)
    roots = np.sqrt(weights)[:, None]
    centre = weighted_mean(responses, weights)
    design, y = kernels.basis(terms, values) * roots, (responses - centre) * roots
    norms = np.linalg.norm(design, axis=0)
    coef = np.linalg.lstsq(design / norms, y)[0] / norms[:, None]
    rss = float(np.sum((y - design @ coef) ** 2))
    coef[0] += centre
    score = gcv(rss, parameters, float(weights.sum()))
    return replace(model, terms=terms, coef=coef, rss=rss, gcv=score)


def smooth_terms(terms: tuple[Term, ...], ranges: ColumnRanges) -> tuple[Term, ...]:
    """Blend each hinge from halfway to the knot before it until halfway to the one after.

    A hinge's neighbours are the knots on its column in terms of the same columns, and the ends of
    the column's range.
    """
    knots: dict[tuple[tuple[int, ...], int], set[float]] = defaultdict(set)
    for term in terms:
        for factor in term:
            if factor.kind in HINGES:
                knots[columns_of(term), factor.column].add(factor.knot)

    def blended(factor: Factor, term: Term) -> Factor:
        if factor.kind not in HINGES:
            return factor
        knot, others = factor.knot, knots[columns_of(term), factor.column]
        before = max((t for t in others if t < knot), default=ranges.lowest[factor.column])
        after = min((t for t in others if t > knot), default=ranges.highest[factor.column])
        return factor._replace(blend=((before + knot) / 2.0, (knot + after) / 2.0))

    return tuple(tuple(blended(factor, term) for factor in term) for term in terms)
