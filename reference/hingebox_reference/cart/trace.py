"""The decisions of a fit."""

from typing import NamedTuple

from hingebox_reference.arrays import Floats
from hingebox_reference.cart.pruning import Path


class CartTrace(NamedTuple):
    path: Path
    cv_errors: Floats
    """For each subtree of the path; empty unless cross-validation chose the size."""
    cv_standard_errors: Floats
    chosen: int
    """A position in the path."""
