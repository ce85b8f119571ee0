"""What the kernels are given, and what they return."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hingebox_reference.arrays import Floats, Ints, RowOrder, Table
from hingebox_reference.prim.limits import Limit
from hingebox_reference.prim.settings import Criterion


class Problem(NamedTuple):
    table: Table
    order: RowOrder
    response: Floats
    """Higher is better."""
    weights: Floats
    """Some are positive. A row of weight 0 takes no part."""


class PeelRules(NamedTuple):
    alpha: float
    min_rows: int
    criterion: Criterion


class Path(NamedTuple):
    """A sequence of nested boxes, of which the first has no limits."""

    limits: Iterable[Limit]
    """What each peel left of its column. Folds never read these, so they may be made on demand."""
    weights: Floats
    means: Floats
    depths: Ints
    """For each row that was asked about, the number of the last box that holds it."""


Peeler = Callable[[Floats, Floats, PeelRules, Ints], Path]
"""Peels one table, given a response, weights, rules, and the rows whose depths are wanted."""


class Baseline(NamedTuple):
    """The response of the open rows, measured from its lowest value (spec/prim.md, P2)."""

    lowest: float
    problem: Problem
    """Its response is the excess over the lowest, and only the open rows have weight."""
    tolerance: float
