"""The choices that a fit is given (spec/hme.md)."""

from dataclasses import dataclass
from typing import Literal

Shape = tuple[int, ...]
"""The number of children of each gate, level by level from the root. () is a lone expert."""

MAX_EXPERTS = 1024


@dataclass(frozen=True)
class HmeSettings:
    shapes: tuple[Shape, ...] = ((2, 2),)
    """If there are several, `criterion` chooses one."""
    criterion: Literal["bic", "cv"] = "bic"
    max_iter: int = 500
    tol: float = 1e-6
    accelerate: bool = True
    expert_ridge: float = 4.0
    gate_ridge: float = 0.5
    variance_penalty: float = 1.0
    extrapolation: float = 1.0
