"""What the caller decides about an additive model (spec/gam.md, G1)."""

from typing import Literal, NamedTuple

from hingebox_reference.glm.families import FamilyName

TermKind = Literal["spline", "cyclic", "line", "factor", "surface", "none"]

MAX_DF = 100


class TermRequest(NamedTuple):
    kind: TermKind
    columns: tuple[int, ...]
    """Two for a surface, else one."""
    df: float | None = None
    """None lets the data choose. A line or a factor with any number is not shrunk."""
    period: float = 0.0


class GamSettings(NamedTuple):
    terms: tuple[TermRequest, ...]
    """Surfaces come last."""
    family: FamilyName = "gaussian"
    max_steps: int = 100
    extrapolation: float = 1.0
