"""Refusing a loaded record whose parts do not fit together."""

import sys
from typing import Any

import numpy as np

from hingebox_reference.errors import InputError

FINITE = sys.float_info.max


def require(is_sound: bool, cause: str) -> None:
    if not is_sound:
        raise InputError(cause)


def holds(values: Any, shape: tuple[int, ...] | None, low: float, high: float) -> bool:
    """Say whether part of a loaded record has a shape (None is any), and lies within limits."""
    array = np.asarray(values)
    return shape in (None, array.shape) and bool(np.all((low <= array) & (array <= high)))
