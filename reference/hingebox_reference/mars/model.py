"""A fitted model, and its predictions (spec/mars.md, M14)."""

from dataclasses import dataclass

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.terms import Term


@dataclass(frozen=True)
class MarsModel:
    terms: tuple[Term, ...]
    """The constant comes first."""
    coef: Floats
    """Terms by responses."""
    floor: Floats
    ceiling: Floats
    """The limits of a prediction, for each response."""
    rss: float
    gcv: float


def predict(model: MarsModel, values: Floats, kernels: MarsKernels) -> Floats:
    """Return one column of predictions for each response."""
    total = kernels.combine(model.terms, model.coef, values)
    np.fmax(total, model.floor, out=total)
    return np.fmin(total, model.ceiling, out=total)
