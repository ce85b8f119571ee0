"""The search for one box: its rows, its response and the means to peel and paste them."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints, RowOrder, Table
from hingebox_reference.prim.kernels import PrimKernels
from hingebox_reference.prim.limits import Limit, Limits
from hingebox_reference.prim.problem import Baseline, Path, Peeler, PeelRules, Problem
from hingebox_reference.prim.redundancy import released, required_strength
from hingebox_reference.prim.rotation import Rotation, find_rotation
from hingebox_reference.prim.settings import PrimSettings, quota
from hingebox_reference.prim.trace import Release
from hingebox_reference.ranges import column_ranges
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import weighted_mean

NO_ROWS = np.empty(0, dtype=np.int64)


def lowest_of(response: Floats, weights: Floats) -> float:
    """Return the lowest response of positive weight, which is usually the lowest of all."""
    row = response.argmin()
    return float(response[row] if weights[row] else response.compress(weights > 0).min())


class Search(NamedTuple):
    table: Table
    order: RowOrder
    peeler: Peeler
    response: Floats
    """Negated if low values are sought."""
    weights: Floats
    """Of all rows, covered or not. Support is a share of their sum."""
    uncovered: Bools
    settings: PrimSettings
    kernels: PrimKernels

    @property
    def open_weights(self) -> Floats:
        return self.weights * self.uncovered

    @property
    def min_rows(self) -> int:
        return quota(self.settings.min_support, float(self.weights.sum()))

    def baseline(self) -> Baseline:
        weights = self.open_weights
        lowest = lowest_of(self.response, weights)
        excess = self.response - lowest
        tolerance = RELATIVE_TOLERANCE * float(weighted_mean(excess, weights))
        return Baseline(lowest, Problem(self.table, self.order, excess, weights), tolerance)

    def holds(self, box: Limits) -> Bools:
        inside: Bools = self.kernels.first_box((box,), self.table.values) == 0
        return inside

    def peel(self, followed: Ints = NO_ROWS) -> Path:
        rules = PeelRules(self.settings.peel_alpha, self.min_rows, self.settings.criterion)
        return self.peeler(self.response, self.open_weights, rules, followed)

    def paste(self, box: Limits, baseline: Baseline) -> tuple[Limit, ...]:
        alpha = self.settings.paste_alpha
        return self.kernels.paste(baseline.problem, box, alpha, baseline.tolerance) if alpha else ()

    def simplify(
        self, box: Limits, baseline: Baseline, required: float | None = None
    ) -> tuple[Limits, tuple[Release, ...]]:
        """Release what is no stronger than required; by default, than chance."""
        if required is None:
            n_columns = column_ranges(self.table.values, self.weights).n_varying
            required = required_strength(float(baseline.problem.weights.sum()), n_columns)
        releases = self.kernels.find_releases(
            baseline.problem, box, required * self.settings.design_effect, baseline.tolerance
        )
        return reduce(released, releases, box), releases

    def on_table(self, table: Table, order: RowOrder) -> Search:
        return self._replace(table=table, order=order, peeler=self.kernels.peeler(table, order))

    def find_rotation(self, columns: tuple[int, ...]) -> Rotation:
        return find_rotation(self.table.values, columns, self.response, self.open_weights)

    def turned(self, rotation: Rotation) -> Search:
        table = Table(rotation.apply(self.table.values), self.table.n_levels)
        return self.on_table(table, self.kernels.sort_columns(table.values))

    def rotated(self, columns: tuple[int, ...]) -> Search:
        """Return the search on the principal axes of some columns, if any are given."""
        return self.turned(self.find_rotation(columns)) if columns else self
