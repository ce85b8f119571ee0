"""The hot loop that a backend supplies, and its NumPy form (spec/hme.md, H4 to H6)."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.maximize import maximize
from hingebox_reference.hme.penalties import Penalties, penalty
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.sweep import Sample, sweep
from hingebox_reference.hme.tree import Parameters


class Problem(NamedTuple):
    sample: Sample
    shape: Shape
    penalties: Penalties


class Point(NamedTuple):
    """What one sweep over the rows says about some parameters."""

    parameters: Parameters
    log_likelihood: float
    objective: float
    proposal: Parameters
    """Where the M step leads."""
    masses: Floats
    """Each expert's sum of weight times responsibility."""
    gains: Floats
    """Each expert's step times its slopes."""
    moments: Floats
    """Experts by 2 by features: the sums of mass times z, and times z². Empty for classes."""
    matrices: Any
    """The left sides of the M step's equations, in a form that only their backend reads."""


class HmeKernels(Protocol):
    def evaluate(
        self, problem: Problem, parameters: Parameters, given: Floats | None, kept: Any
    ) -> Point:
        """Take the E step, find the objective, and take the M step.

        `given`, experts by rows, takes the place of the responsibilities. For classes, `kept` may
        be an earlier point's matrices, which then serve again.
        """


class NumpyKernels:
    def evaluate(
        self, problem: Problem, parameters: Parameters, given: Floats | None, kept: Any
    ) -> Point:
        sample, shape, penalties = problem
        sums = sweep(sample, shape, parameters, given)
        proposal, matrices = maximize(shape, penalties, parameters, sums, kept)
        slopes, curvatures = sums.experts
        moments = np.stack([curvatures[:, 0], curvatures.diagonal(axis1=1, axis2=2)], axis=1)
        return Point(
            parameters,
            sums.log_likelihood,
            sums.log_likelihood - penalty(shape, penalties, parameters),
            proposal,
            sums.masses,
            ((proposal.experts - parameters.experts) * slopes).sum(axis=(1, 2)),
            moments[:, :, :0] if sample.is_classes else moments,
            matrices,
        )
