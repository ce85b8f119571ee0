"""MARS with steps for hinges, which grows a CART tree (ESL 9.4.3; spec/cart.md, The link to MARS).

Nothing here knows about nodes or gains: as in MARS, each candidate is scored by a least-squares fit
of the whole model. It is for reading, and for small numeric tables without gaps.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.cart.model import LEFT, RIGHT, Split, split_between
from hingebox_reference.ties import first_lowest, tie_tolerance
from hingebox_reference.weights import whole_rows

StepTerm = tuple[tuple[Split, int], ...]
"""A product of steps. Each is 1 on one side of a cut and 0 on the other."""


class StepModel(NamedTuple):
    terms: tuple[StepTerm, ...]
    coef: Floats
    rss: float


def step_basis(terms: tuple[StepTerm, ...], values: Floats) -> Floats:
    basis = np.ones((len(values), len(terms)))
    for column, term in zip(basis.T, terms, strict=True):
        for split, side in term:
            column *= split.sides(values[:, split.column]) == side
    return basis


def forward_steps(
    values: Floats, y: Floats, weights: Floats, max_terms: int, min_support: int = 1
) -> list[StepModel]:
    """Return the models of 1, 2, ... terms. Each replaces a term by its products with a pair."""
    models = [_least_squares(((),), values, y, weights)]
    while len(models) < max_terms:
        candidates = _replacements(models[-1].terms, values, weights, min_support)
        fits = [_least_squares(terms, values, y, weights) for terms in candidates]
        errors, tolerance = [fit.rss for fit in fits], tie_tolerance(models[-1].rss, models[0].rss)
        if not fits or min(errors) >= models[-1].rss - tolerance:
            break
        models.append(fits[first_lowest(errors, tolerance)])
    return models


def _replacements(
    terms: tuple[StepTerm, ...], values: Floats, weights: Floats, min_support: int
) -> Iterator[tuple[StepTerm, ...]]:
    for at, parent in enumerate(terms):
        support = step_basis((parent,), values)[:, 0] * weights > 0
        for column, x in enumerate(values[support].T):
            for low, high in pairwise(np.unique(x).tolist()):
                knot = split_between(column, low, high)
                pair = (*parent, (knot, LEFT)), (*parent, (knot, RIGHT))
                if whole_rows(weights @ step_basis(pair, values)).min() >= min_support:
                    yield (*terms[:at], *pair, *terms[at + 1 :])


def _least_squares(
    terms: tuple[StepTerm, ...], values: Floats, y: Floats, weights: Floats
) -> StepModel:
    basis, roots = step_basis(terms, values), np.sqrt(weights)
    coef = np.linalg.lstsq(basis * roots[:, None], y * roots)[0].astype(np.float64)
    return StepModel(terms, coef, float(weights @ (y - basis @ coef) ** 2))
