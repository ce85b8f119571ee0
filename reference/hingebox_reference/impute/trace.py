"""How an iteration went (spec/impute.md, I6 and I8)."""

from typing import Literal, NamedTuple

StopReason = Literal["converged", "stalled", "max_iter"]


class Rounds(NamedTuple):
    changes: tuple[float, ...] = ()
    """After each round, the largest change of any column, in its standard deviations."""
    stop: StopReason = "converged"
