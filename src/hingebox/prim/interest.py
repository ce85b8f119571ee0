"""Turning a numeric target into "of interest or not"."""

import numpy as np

from hingebox.parameters import number, one_of
from hingebox.table.schema import format_number
from hingebox_reference.arrays import Bools, Floats

THRESHOLD = number(-np.inf, np.inf, "()")
DIRECTION = one_of("max", "min")


def passes(y: Floats, threshold: float, direction: str) -> Bools:
    return y > threshold if direction == "max" else y < threshold


def interest_name(name: str, threshold: float, direction: str) -> str:
    return f"{name} {'>' if direction == 'max' else '<'} {format_number(threshold, digits=15)}"
