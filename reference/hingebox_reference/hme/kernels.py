"""The hot loop that a backend supplies, and its NumPy form (spec/hme.md, H5)."""

from typing import NamedTuple, Protocol

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.glm.families import FAMILIES, Family
from hingebox_reference.glm.fit import normal_equations
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.tree import Parameters, layers, levels, log_joint, log_sum_exp


class Sample(NamedTuple):
    design: Floats
    """Features by rows; the first feature is the constant."""
    y: Floats
    """Outputs by rows: standardized responses, or indicators of all classes but the first."""
    weights: Floats
    is_classes: bool


class Sums(NamedTuple):
    """All that an M step needs of the rows. Slopes have the shapes of their coefficients."""

    log_likelihood: float
    masses: Floats
    """Each expert's sum of weight times responsibility."""
    squares: Floats
    """Experts by responses: the sums of squared residuals, weighted like the masses."""
    expert_slopes: Floats
    expert_curvatures: Floats
    """A matrix for each expert. Its responses share one, which leaves out their variances."""
    gate_slopes: Floats
    gate_curvatures: tuple[Floats, ...]
    """For each of the tree's `layers`, a matrix for each gate."""


class HmeKernels(Protocol):
    def sweep(
        self, sample: Sample, shape: Shape, parameters: Parameters, given: Floats | None = None
    ) -> Sums:
        """Take the E step, and sum every network's weighted normal equations.

        `given`, experts by rows, takes the place of the responsibilities.
        """


class NumpyKernels:
    def sweep(
        self, sample: Sample, shape: Shape, parameters: Parameters, given: Floats | None = None
    ) -> Sums:
        design, y, weights, is_classes = sample
        joint = log_joint(shape, parameters, design, y)
        log_density = log_sum_exp(joint)
        masses = weights * (np.exp(joint - log_density) if given is None else given)

        outputs = parameters.experts @ design
        family = FAMILIES["multinomial" if is_classes else "gaussian"]
        slopes, curvatures = _equations(family, design, [y] * len(masses), masses, outputs)
        size = curvatures.shape[1] if is_classes else len(design)
        squares = np.einsum("ki,kri->kr", masses, (y - outputs) ** 2)
        return Sums(
            float(np.sum(weights * log_density)),
            masses.sum(axis=1),
            squares[:, : parameters.variances.shape[1]],
            slopes.reshape(parameters.experts.shape),
            curvatures[:, :size, :size],
            *_gate_equations(shape, parameters.gates, design, masses),
        )


def _gate_equations(
    shape: Shape, gates: Floats, design: Floats, masses: Floats
) -> tuple[Floats, tuple[Floats, ...]]:
    """A gate's responses are its children's shares of its mass, and that mass is the weight."""
    scores, slopes, curvatures = gates @ design, np.empty_like(gates), []
    for level in levels(shape):
        children = masses.reshape(level.n_gates, level.n_children, -1, design.shape[1]).sum(axis=2)
        own = children.sum(axis=1)
        shares = children[:, 1:] / np.where(own > 0.0, own, 1.0)[:, None]
        first, second = _equations(
            FAMILIES["multinomial"], design, list(shares), own, level.of(scores)
        )
        slopes[level.scores] = first.reshape(-1, len(design))
        curvatures += list(second)
    remaining = iter(curvatures)
    batches = [[next(remaining) for _ in range(layer.n_gates)] for layer in layers(shape)]
    return slopes, tuple(map(np.array, batches))


def _equations(
    family: Family, design: Floats, targets: list[Floats], masses: Floats, outputs: Floats
) -> tuple[Floats, Floats]:
    each = [
        normal_equations(design.T, target.T, mass, family, output.T)
        for target, mass, output in zip(targets, masses, outputs, strict=True)
    ]
    return np.array([slope for slope, _ in each]), np.array([curvature for _, curvature in each])
