"""What a caller may choose, and the defaults that follow from the data (spec/mars.md, M2)."""

import math
from dataclasses import dataclass
from typing import Literal

TERM_LIMIT = 2000
SPAN_LEVEL = 0.05


@dataclass(frozen=True)
class MarsSettings:
    max_degree: int = 2
    max_terms: int | None = None
    penalty: float | None = None
    minspan: int | None = None
    endspan: int | None = None
    thresh: float = 1e-3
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
        return min(200, max(20, 2 * n_columns, int(n_rows / 20))) + 1

    def spans(self, support: float, n_columns: int, parent_degree: int) -> tuple[int, int]:
        """Return the minimum span and the end span under a parent that holds `support` rows."""
        chance = -math.log(1.0 - SPAN_LEVEL) / (n_columns * support)
        minimum = max(1, int(-math.log2(chance) / 2.5))
        end = int(3.0 + math.log2(n_columns / SPAN_LEVEL))
        return (self.minspan or minimum, end if self.endspan is None else self.endspan)
