"""What a caller may choose, and the defaults that follow from the data (spec/mars.md, M2)."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from hingebox_reference.weights import HALF

TERM_LIMIT = 2000
SPAN_LEVEL = 0.05
# Closer knots than these differ by less than the tie tolerance, and only cost time to tell apart.
MOST_DEFAULT_KNOTS = 20_000
# Rows times terms, which bounds the memory of a default fit.
MOST_DEFAULT_CELLS = 600_000_000


class Spans(NamedTuple):
    minimum: int
    end: int


@dataclass(frozen=True)
class MarsSettings:
    max_degree: int = 2
    max_terms: int | None = None
    penalty: float | None = None
    minspan: int | None = None
    endspan: int | None = None
    thresh: float | None = None
    extrapolation: float = 1.0
    linear_columns: tuple[int, ...] = ()
    forbidden_pairs: tuple[tuple[int, int], ...] = ()
    new_variable_penalty: float = 0.0
    max_final_terms: int | None = None
    prune: Literal["gcv", "cv", "none"] = "gcv"
    smooth: bool = False

    @property
    def knot_penalty(self) -> float:
        if self.penalty is not None:
            return self.penalty
        return 2.0 if self.max_degree == 1 else 3.0

    def term_limit(self, n_rows: float, n_columns: int) -> int:
        if self.max_terms is not None:
            return self.max_terms
        whole = max(1, int(n_rows + HALF))
        useful = max(2 * n_columns + 1, int(3.0 * math.sqrt(whole)))
        return max(21, min(200, useful, MOST_DEFAULT_CELLS // whole))


@lru_cache(maxsize=4096)
def spans(
    n_rows: int, n_columns: int, in_product: bool, minspan: int | None, endspan: int | None
) -> Spans | None:
    """Return the spans under a parent whose support holds n_rows; None if those are too few."""
    end = int(3.0 + math.log2(n_columns / SPAN_LEVEL)) if endspan is None else endspan
    if in_product and n_rows < 2 * end:
        return None
    if in_product and endspan is None:
        end = min(3 * end, max(end, n_rows // 3))
    chance = -math.log(1.0 - SPAN_LEVEL) / (n_columns * max(1, n_rows))
    minimum = max(1, int(-math.log2(chance) / 2.5), n_rows // MOST_DEFAULT_KNOTS)
    return Spans(minspan or minimum, end)
