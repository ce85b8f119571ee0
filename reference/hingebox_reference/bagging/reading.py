"""Taking an ensemble apart: what occurs in its members, their trees and their effects (B10)."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.bagging.model import Ensemble, Member
from hingebox_reference.mars import reading
from hingebox_reference.mars.terms import Term, columns_of


class Occurrence(NamedTuple):
    columns: tuple[int, ...]
    """One column, used in any term; or the columns of an interaction."""
    n_members: int
    share: float
    """Of the members' total weight."""


class Node(NamedTuple):
    term: Term
    number: int | None
    """The term's place in the model; None for a parent that the model lacks."""


def occurrences(ensemble: Ensemble) -> list[Occurrence]:
    """Return the columns in use and then the interactions, each in the order of their columns."""
    holders = defaultdict(list)
    for member, weight in zip(ensemble.members, ensemble.weights.tolist(), strict=True):
        groups = {columns_of(term) for term in member.fit.model.terms[1:]}
        for columns in groups | {(column,) for group in groups for column in group}:
            holders[columns].append(weight)
    total = sum(ensemble.weights.tolist())
    return [
        Occurrence(columns, len(holders[columns]), sum(holders[columns]) / total)
        for columns in sorted(holders, key=lambda columns: (len(columns), columns))
    ]


def importances(ensemble: Ensemble, n_columns: int) -> Floats:
    """Average the members' importances by RSS (M20), and scale them to add up to 1."""
    total = np.zeros(n_columns)
    for member, weight in zip(ensemble.members, ensemble.weights, strict=True):
        total += weight * reading.importances(member.fit.trace, n_columns).rss
    return total / (total.sum() or 1.0)


def term_tree(terms: tuple[Term, ...]) -> list[Node]:
    """List terms depth first, a child being its parent times one factor; the root is the first."""
    numbers = {term: number for number, term in enumerate(terms)}
    arrivals: dict[Term, int] = {}
    for term in terms:
        for depth in range(len(term) + 1):
            arrivals.setdefault(term[:depth], len(arrivals))

    def path(term: Term) -> list[int]:
        return [arrivals[term[:depth]] for depth in range(len(term) + 1)]

    return [Node(term, numbers.get(term)) for term in sorted(arrivals, key=path)]


def along(ensemble: Ensemble, column: int) -> Ensemble:
    """Return the ensemble in which a gap in any other column stands for each factor's mean."""

    def averaged(member: Member) -> Member:
        terms = tuple(
            tuple(f if f.column == column else f._replace(at_gap=f.mean) for f in term)
            for term in member.fit.model.terms
        )
        return member._replace(
            fit=member.fit._replace(model=replace(member.fit.model, terms=terms))
        )

    return ensemble._replace(members=tuple(map(averaged, ensemble.members)))
