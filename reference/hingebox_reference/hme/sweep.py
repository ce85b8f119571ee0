"""The E step, and every network's weighted normal equations (spec/hme.md, H5)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.glm.families import FAMILIES, Family
from hingebox_reference.glm.fit import normal_equations
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.tree import Level, Parameters, levels, log_joint, log_sum_exp


class Sample(NamedTuple):
    design: Floats
    """Features by rows; the first feature is the constant."""
    y: Floats
    """Outputs by rows: standardized responses, or indicators of all classes but the first."""
    weights: Floats
    is_classes: bool


class Equations(NamedTuple):
    slopes: Floats
    """Networks by scores by features."""
    curvatures: Floats
    """A matrix for each network. An expert's responses share one, without their variances."""


class Sums(NamedTuple):
    """All that an M step needs of the rows."""

    log_likelihood: float
    masses: Floats
    """Each expert's sum of weight times responsibility."""
    squares: Floats
    """Experts by outputs: the sums of squared residuals, weighted like the masses."""
    gates: list[Equations]
    """Level by level."""
    experts: Equations


def sweep(sample: Sample, shape: Shape, parameters: Parameters, given: Floats | None) -> Sums:
    design, y, weights, is_classes = sample
    joint = log_joint(shape, parameters, design, y)
    log_density = log_sum_exp(joint)
    masses = weights * (np.exp(joint - log_density) if given is None else given)

    scores, outputs = parameters.gates @ design, parameters.experts @ design
    family = FAMILIES["multinomial" if is_classes else "gaussian"]
    slopes, curvatures = _equations(family, design, [y] * len(masses), masses, outputs)
    size = curvatures.shape[1] if is_classes else len(design)
    return Sums(
        float(np.sum(weights * log_density)),
        masses.sum(axis=1),
        np.einsum("ki,kri->kr", masses, (y - outputs) ** 2),
        [_gate_equations(level, scores, design, masses) for level in levels(shape)],
        Equations(slopes, curvatures[:, :size, :size]),
    )


def _gate_equations(level: Level, scores: Floats, design: Floats, masses: Floats) -> Equations:
    """A gate's responses are its children's shares of its mass, and that mass is the weight."""
    children = masses.reshape(level.n_gates, level.n_children, -1, design.shape[1]).sum(axis=2)
    own = children.sum(axis=1)
    shares = children[:, 1:] / np.where(own > 0.0, own, 1.0)[:, None]
    return _equations(FAMILIES["multinomial"], design, list(shares), own, level.of(scores))


def _equations(
    family: Family, design: Floats, targets: list[Floats], masses: Floats, outputs: Floats
) -> Equations:
    each = [
        normal_equations(design.T, target.T, mass, family, output.T)
        for target, mass, output in zip(targets, masses, outputs, strict=True)
    ]
    slopes, curvatures = map(np.array, zip(*each, strict=True))
    return Equations(slopes.reshape(len(each), -1, len(design)), curvatures)
