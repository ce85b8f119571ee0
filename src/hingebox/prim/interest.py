"""Turning a numeric target into "of interest or not"."""

from typing import Any

import numpy as np
import pandas as pd

from hingebox.parameters import check_parameter, number, one_of
from hingebox.table.schema import format_number
from hingebox.table.target import numeric_target
from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.errors import InputError

THRESHOLD = number(-np.inf, np.inf, "()")
DIRECTION = one_of("max", "min")


def passes(y: Floats, threshold: float, direction: str) -> Bools:
    return y > threshold if direction == "max" else y < threshold


def interest_name(name: str, threshold: float, direction: str) -> str:
    return f"{name} {'>' if direction == 'max' else '<'} {format_number(threshold, digits=15)}"


def of_interest(y: Any, threshold: float, direction: str = "max") -> "pd.Series[bool]":
    """Return y > threshold, or for "min" y < threshold, as classes named like "cost > 5"."""
    check_parameter("threshold", threshold, THRESHOLD)
    check_parameter("direction", direction, DIRECTION)
    target, values = numeric_target(y, len(y), allow_several=False)
    hits = passes(values[:, 0], threshold, direction)
    name = interest_name(target.names[0], threshold, direction)
    if hits.size and hits.all() == hits.any():
        raise InputError(
            f"{'Every' if hits.any() else 'No'} row has {name}, so there is no box to find. The "
            f"target runs from {values.min():g} to {values.max():g}."
        )
    return pd.Series(hits, index=y.index if isinstance(y, pd.Series) else None, name=name)
