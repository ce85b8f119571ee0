"""What a model is charged for, and its generalized cross-validation score (spec/mars.md, M11)."""

import math
from collections.abc import Hashable

from hingebox_reference.mars.terms import HINGES, Term

# M and N are often both whole, and then rounding in a sum of weights must not separate them.
_NEARLY_ALL = 1.0 - 1e-9


class Bill:
    """The effective number of parameters of a growing set of terms."""

    def __init__(self, knot_penalty: float) -> None:
        self.knot_penalty = knot_penalty
        self.parameters = 0.0
        self._paid: set[Hashable] = set()

    def add(self, term: Term, spare_levels: int) -> float:
        """Charge for a term, and for the choice that it brought in unless that is paid for."""
        self.parameters += 1.0
        choice: Hashable
        if spare_levels:
            choice, price = (term[:-1], term[-1].column), float(spare_levels)
        elif term and (last := term[-1]).kind in HINGES:
            choice, price = (last.column, last.knot), self.knot_penalty
        else:
            return self.parameters
        if choice not in self._paid:
            self._paid.add(choice)
            self.parameters += price
        return self.parameters


def gcv(rss: float, parameters: float, n_rows: float) -> float:
    if parameters >= _NEARLY_ALL * n_rows:
        return math.inf
    return rss / (n_rows * (1.0 - parameters / n_rows) ** 2)
