"""What a caller may choose, and the rules that turn shares into rows (spec/prim.md, P2)."""

import math
from dataclasses import dataclass
from typing import Literal

from hingebox_reference.weights import HALF

Criterion = Literal["mean", "gain_per_row", "contrast"]
Direction = Literal["max", "min"]

# 0.07 * 100 is just above 7 in floating point, and must not round up to 8.
CEILING_GUARD = 1.0 - 1e-12


@dataclass(frozen=True)
class PrimSettings:
    peel_alpha: float = 0.05
    paste_alpha: float = 0.05
    """0 turns pasting off."""
    min_support: float = 0.05
    criterion: Criterion = "gain_per_row"
    direction: Direction = "max"
    max_boxes: int = 10
    design_effect: float = 1.0
    """How many times uneven relative weights inflate the variance of a mean."""

    @property
    def sign(self) -> float:
        return 1.0 if self.direction == "max" else -1.0


def quota(share: float, weight: float) -> int:
    """Return a share of some rows as a whole number of them, rounded up and at least 1."""
    return max(1, math.ceil(share * math.floor(weight + HALF) * CEILING_GUARD))
