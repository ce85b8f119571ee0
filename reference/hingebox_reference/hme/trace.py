"""What a fit decided on its way (spec/hme.md)."""

from typing import NamedTuple

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.settings import Shape

Rounds = tuple[tuple[int, ...], ...]
"""The starts that survived each round, best first."""


class ShapeScore(NamedTuple):
    shape: Shape
    score: float
    """BIC, or twice the negated log-likelihood of the held-out rows. Lower is better."""


class HmeTrace(NamedTuple):
    """Likelihoods and objectives are totals over the rows, in the units of the responses."""

    shapes: tuple[ShapeScore, ...]
    """Empty if only one shape was asked for."""
    rounds: Rounds
    objectives: Floats
    """At the winning start, and after each of its passes."""
    log_likelihoods: Floats
    converged: bool
    shares: Floats
    """Each expert's share of the training rows."""
    bic: float
