"""When two scores count as equal (spec/common.md, C2)."""

from collections.abc import Iterator, Sequence

import numpy as np

from hingebox_reference.arrays import Floats, Ints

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


def first_highest_by_row(scores: Floats, tolerance: float) -> Ints:
    best: Ints = np.argmax(scores >= scores.max(axis=1, keepdims=True) - tolerance, axis=1)
    return best


def highest_first(scores: Sequence[float], tolerance: float) -> Iterator[int]:
    """Order the positions by taking the first highest score that is left, again and again."""
    left = list(range(len(scores)))
    return (left.pop(first_highest([scores[at] for at in left], tolerance)) for _ in scores)


def rising_ranks(keys: Floats, tolerance: float) -> Ints:
    """Rank keys from 0. Those in a run, where each ties with the one below it, share a rank."""
    rising = np.argsort(keys)
    ranks: Ints = np.append(0, np.cumsum(np.diff(keys[rising]) > tolerance))[np.argsort(rising)]
    return ranks
