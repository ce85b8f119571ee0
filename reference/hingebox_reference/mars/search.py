"""The search for the best candidate, in NumPy (spec/mars.md, M3 to M8).

Rows are multiplied by the roots of their weights, so all sums of squares are plain ones. Running
sums give each candidate an optimistic score; a direct projection then decides among the leaders.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.candidates import (
    FREELY,
    HINGE_SHARE,
    INDEPENDENT_SHARE,
    Addition,
    Candidate,
    Prices,
    Problem,
)
from hingebox_reference.mars.knots import scan_knots
from hingebox_reference.mars.projection import Projection
from hingebox_reference.mars.settings import Spans
from hingebox_reference.mars.subsets import scan_subsets
from hingebox_reference.mars.terms import Factor, factor_values
from hingebox_reference.ties import first_highest
from hingebox_reference.weights import weighted_mean


class Lead(NamedTuple):
    """A candidate and its exact score."""

    score: float
    candidate: Candidate


class NumpySearch:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        root_weights = np.sqrt(problem.weights)
        self.responses = problem.responses * root_weights[:, None]
        self.model = Projection.empty(self.responses)
        self.columns: list[Floats] = []
        self.parents = [root_weights]
        self.openings: dict[int, tuple[bytearray, Spans]] = {}

    def add_term(self, parent: int, factor: Factor | None) -> Addition:
        weights, errors = self.problem.weights, np.sum(self.model.residuals**2, axis=1)
        self.columns.append(self._product(parent, factor))
        self.model = self.model.extended(self.columns[-1])
        mean = 1.0 if factor is None else weighted_mean(self._values(factor), weights)
        local = (self.model.directions[:, -1] ** 2 * errors)[weights > 0] / weights[weights > 0]
        return self.model.rss, float(mean), float(local.sum())

    def add_parent(self, parent: int, factor: Factor) -> float:
        self.parents.append(self._product(parent, factor))
        return float(self.problem.weights[self.parents[-1] > 0].sum())

    def open_parent(self, parent: int, uses: bytearray, spans: Spans) -> None:
        self.openings[parent] = uses, spans

    def factorization(self) -> tuple[Floats, Floats]:
        transposed = self.model.directions.T
        return np.triu(transposed @ np.column_stack(self.columns)), transposed @ self.responses

    def close(self) -> None:
        """NumPy frees its own memory."""

    def best_candidate(self, prices: Prices) -> Candidate | None:
        best = prices.tolerance
        scored: list[Lead] = []
        for parent, (uses, _) in sorted(self.openings.items()):
            for column in np.flatnonzero(uses).tolist():
                found = self._search_slot(parent, column, prices, best)
                best = max([best, *(lead.score for lead in found)])
                scored += found
        if not scored:
            return None
        return scored[first_highest([lead.score for lead in scored], prices.tolerance)].candidate

    def _search_slot(self, parent: int, column: int, prices: Prices, best: float) -> list[Lead]:
        """Score exactly, and list in tie order, the candidates that may tie with the best."""
        knotless, model = self._knotless(parent, column)
        found = {-1: Lead(_score(knotless, prices), knotless)}
        best = max(best, found[-1].score)
        for place, hope in self._hopes(knotless, model, prices.tolerance):
            if _score(hope, prices) < best - prices.tolerance:
                break
            split = self._product(parent, hope.split)
            gain = model.gain(split) if model.is_new(split, HINGE_SHARE) else 0.0
            if gain > prices.tolerance:
                candidate = hope._replace(gain=knotless.gain + gain)
                found[place] = Lead(_score(candidate, prices), candidate)
                best = max(best, found[place].score)
        return [lead for _, lead in sorted(found.items()) if lead.score > prices.tolerance]

    def _knotless(self, parent: int, column: int) -> tuple[Candidate, Projection]:
        """Add a numeric column's gap indicator and linear factor, each if it is new (M4)."""
        table, weights = self.problem.table, self.problem.weights
        model, gain, added = self.model, 0.0, [False, False]
        if not table.n_levels[column]:
            origin = float(np.fmin.reduce(table.values[weights > 0, column]))
            factors = Factor(column, "missing", at_gap=1.0), Factor(column, "linear", origin)
            for position, factor in enumerate(factors):
                values = self._product(parent, factor)
                if model.is_new(values, INDEPENDENT_SHARE):
                    gain += model.gain(values)
                    model, added[position] = model.extended(values), True
        return Candidate(parent, column, gain, added[0], added[1], gain), model

    def _hopes(
        self, knotless: Candidate, model: Projection, tolerance: float
    ) -> Iterator[tuple[int, Candidate]]:
        """Yield a slot's splits by falling optimistic gain, each with its place in tie order."""
        table, order, _, weights, _ = self.problem
        column, parent = knotless.column, self.parents[knotless.parent]
        uses, spans = self.openings[knotless.parent]
        x = table.values[:, column]
        if table.n_levels[column]:
            scan = scan_subsets(column, x, table.n_levels[column], parent, model)
        elif uses[column] == FREELY:
            rows = order[column][(parent > 0)[order[column]] & ~np.isnan(x[order[column]])]
            scan = scan_knots(column, x, rows, parent, weights, spans, model)
        else:
            return
        for place in np.argsort(-scan.gains, kind="stable").tolist():
            if scan.gains[place] <= tolerance:
                return
            gain, split = knotless.gain + float(scan.gains[place]), scan.split(place)
            yield place, knotless._replace(gain=gain, split=split, spare_levels=scan.spare_levels)

    def _values(self, factor: Factor) -> Floats:
        return factor_values(factor, self.problem.table.values[:, factor.column])

    def _product(self, parent: int, factor: Factor | None) -> Floats:
        values = self.parents[parent]
        return values if factor is None else values * self._values(factor)


def _score(candidate: Candidate, prices: Prices) -> float:
    net = candidate.gain - prices.per_level * candidate.spare_levels
    return prices.discounts[candidate.column] * net
