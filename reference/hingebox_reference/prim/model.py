"""A fitted rule list, and prediction from it (spec/prim.md, P14)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.prim.kernels import PrimKernels
from hingebox_reference.prim.limits import Limits
from hingebox_reference.prim.settings import Direction
from hingebox_reference.prim.trace import Peeling


class Origin(NamedTuple):
    """Where a box came from."""

    target: int
    peeling: Peeling
    chosen: int


class PrimModel(NamedTuple):
    """Every limit is placed (P11), those of the trajectories too."""

    boxes: tuple[Limits, ...]
    weights: Floats
    """Of the training rows that each box is the first to hold, and last of the rest."""
    outputs: Floats
    """For the same groups: one column of means, or each class's share."""
    origins: tuple[Origin, ...]
    spans: Floats
    """The training range of each column that a trajectory limits, for plots."""
    direction: Direction
    is_validated: bool
    is_constant: bool
    """Whether the response had a single value."""
    left_out: tuple[int, ...] = ()
    """The columns that every attempt left out (P21)."""


def importances(model: PrimModel) -> Floats:
    """Share out what the peels up to each chosen step took from the sum of squares.

    A peel counts for its column if the finished box still limits it.
    """
    gains = np.zeros(len(model.spans))
    for box, (_, peeling, chosen) in zip(model.boxes, model.origins, strict=True):
        limited, steps = {limit.column for limit in box}, slice(chosen + 1)
        weights, rises = peeling.weights[steps], np.diff(peeling.means[steps])
        falls = rises**2 * weights[:-1] * weights[1:] / np.maximum(-np.diff(weights), 0.5)
        for limit, fall in zip(peeling.peels, falls, strict=False):
            gains[limit.column] += fall * (limit.column in limited)
    return gains / (gains.sum() or 1.0)


def apply(model: PrimModel, values: Floats, kernels: PrimKernels) -> Ints:
    return kernels.first_box(model.boxes, values)


def predict(model: PrimModel, values: Floats, kernels: PrimKernels) -> Floats:
    return model.outputs.take(apply(model, values, kernels), axis=0)
