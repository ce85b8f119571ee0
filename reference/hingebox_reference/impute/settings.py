"""What a caller may choose (spec/impute.md)."""

from dataclasses import dataclass
from typing import Literal, get_args

Strategy = Literal["auto", "mean", "median", "linear", "cart", "mars"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
MOST_ROUNDS = 10_000


@dataclass(frozen=True)
class ImputeSettings:
    strategy: Strategy = "auto"
    max_iter: int = 100
    tol: float = 0.01
    """In standard deviations of each column."""
