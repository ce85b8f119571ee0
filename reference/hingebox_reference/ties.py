"""When two scores count as equal (spec/common.md, C2)."""

from collections.abc import Sequence

RELATIVE_TOLERANCE = 1e-10
FLOOR_SHARE = 1e-3


def tie_tolerance(current: float, total: float) -> float:
    """Return the tolerance for a model whose sum of squares has fallen from total to current."""
    return RELATIVE_TOLERANCE * max(current, FLOOR_SHARE * total)


def first_lowest(scores: Sequence[float], tolerance: float) -> int:
    """Return the position of the first score that ties with the lowest."""
    limit = min(scores) + tolerance
    return next(position for position, score in enumerate(scores) if score <= limit)


def first_highest(scores: Sequence[float], tolerance: float) -> int:
    """Return the position of the first score that ties with the highest."""
    return first_lowest([-score for score in scores], tolerance)
