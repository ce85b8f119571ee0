"""The search for one box: its rows, its response and the means to peel and paste them."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints, RowOrder, Table
from hingebox_reference.prim.kernels import PrimKernels
from hingebox_reference.prim.limits import Limit, Limits
from hingebox_reference.prim.problem import Path, PeelRules, Problem
from hingebox_reference.prim.rotation import Rotation, find_rotation
from hingebox_reference.prim.settings import PrimSettings, quota
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import weighted_mean

NO_ROWS = np.empty(0, dtype=np.int64)


class Baseline(NamedTuple):
    """The response of the open rows, measured from its lowest value (spec/prim.md, P2)."""

    lowest: float
    excess: Floats
    tolerance: float


class Search(NamedTuple):
    table: Table
    order: RowOrder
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

    def baseline(self) -> Baseline:
        weights = self.open_weights
        lowest = float(self.response[weights > 0].min())
        excess = self.response - lowest
        return Baseline(lowest, excess, RELATIVE_TOLERANCE * float(weighted_mean(excess, weights)))

    def holds(self, box: Limits) -> Bools:
        inside: Bools = self.kernels.first_box((box,), self.table.values) == 0
        return inside

    def peel(self, followed: Ints = NO_ROWS) -> Path:
        settings = self.settings
        min_rows = quota(settings.min_support, float(self.weights.sum()))
        rules = PeelRules(settings.peel_alpha, min_rows, settings.criterion)
        problem = Problem(self.table, self.order, self.response, self.open_weights)
        return self.kernels.peel(problem, rules, followed)

    def paste(self, box: Limits, baseline: Baseline) -> tuple[Limit, ...]:
        if not self.settings.paste_alpha:
            return ()
        problem = Problem(self.table, self.order, baseline.excess, self.open_weights)
        return self.kernels.paste(problem, box, self.settings.paste_alpha, baseline.tolerance)

    def find_rotation(self, columns: tuple[int, ...]) -> Rotation:
        return find_rotation(self.table.values, columns, self.response, self.open_weights)

    def turned(self, rotation: Rotation) -> "Search":
        table = Table(rotation.apply(self.table.values), self.table.n_levels)
        return self._replace(table=table, order=self.kernels.sort_columns(table.values))

    def rotated(self, columns: tuple[int, ...]) -> "Search":
        """Return the search on the principal axes of some columns, if any are given."""
        return self.turned(self.find_rotation(columns)) if columns else self
