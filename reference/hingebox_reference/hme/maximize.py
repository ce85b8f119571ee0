"""The M step: one Newton step in every network, which for a Gaussian expert is exact (H6)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.penalties import (
    Networks,
    Penalties,
    expert_networks,
    gate_networks,
    harmonic_mean,
)
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.sweep import Equations, Sums
from hingebox_reference.hme.tree import Parameters, levels

DAMPING = 1e-9
"""Keeps collinear features solvable, and moves no fixed point."""
LONGEST_STEP = 10.0
MIN_VARIANCE = 1e-6


class Step(NamedTuple):
    parameters: Parameters
    matrices: list[Floats]
    """The left sides of the equations of each level of gates, and then of the experts."""


def maximize(
    shape: Shape, penalties: Penalties, old: Parameters, sums: Sums, kept: list[Floats] | None
) -> Step:
    """`kept` matrices, of an earlier step for classes, take the place of new ones."""
    networks = gate_networks(shape, penalties, old.gates)
    networks.append(expert_networks(penalties, old.experts))
    equations = [*sums.gates, sums.experts]
    if is_regression := bool(old.variances.size):
        (slopes, curvatures), variances = sums.experts, old.variances[:, :, None, None]
        equations[-1] = Equations(slopes[:, :, None] / variances, curvatures[:, None] / variances)
    matrices = kept or list(map(_matrices, networks, equations, strict=True))
    *gate_steps, steps = map(_newton_steps, networks, equations, matrices, strict=True)

    gates = old.gates.copy()
    for level, own in zip(levels(shape), gate_steps, strict=True):
        level.of(gates)[:] += _shortened(own)
    steps = steps[:, :, 0] if is_regression else _shortened(steps)
    variances = (
        _variances(penalties, old.variances, sums, steps) if is_regression else old.variances
    )
    return Step(Parameters(gates, old.experts + steps, variances), matrices)


def _ridges(networks: Networks) -> Floats:
    """Return each feature's strength in the plain ridge that touches the penalty here."""
    return networks.strength / (1.0 + networks.sizes())


def _matrices(networks: Networks, equations: Equations) -> Floats:
    curvatures = equations.curvatures
    diagonals = _ridges(networks) * np.eye(networks.coef.shape[-1])
    ridge = np.einsum("ab,...jk->...ajbk", networks.between(), diagonals).reshape(curvatures.shape)
    return np.asarray(curvatures * (1.0 + DAMPING * np.eye(curvatures.shape[-1])) + ridge)


def _newton_steps(networks: Networks, equations: Equations, matrices: Floats) -> Floats:
    slopes = equations.slopes - _ridges(networks) * (networks.between() @ networks.coef)
    steps = np.linalg.solve(matrices, slopes.reshape(*matrices.shape[:-1], 1))
    return np.asarray(steps).reshape(slopes.shape)


def _shortened(steps: Floats) -> Floats:
    """A saturated softmax has almost no curvature, so its steps would swing ever wider."""
    longest = np.abs(steps).max(axis=(1, 2), keepdims=True)
    shortened: Floats = steps * (LONGEST_STEP / np.maximum(longest, LONGEST_STEP))
    return shortened


def _variances(penalties: Penalties, old: Floats, sums: Sums, steps: Floats) -> Floats:
    slopes, curvatures = sums.experts
    fall = (steps * (2.0 * slopes - steps @ curvatures)).sum(axis=2)
    squares = sums.squares - fall + penalties.pooling * harmonic_mean(old)
    squares += penalties.charge / (1.0 / old + 1.0 / penalties.pooled.variances)
    variances: Floats = squares / (sums.masses + penalties.pooling)[:, None]
    return np.maximum(variances, MIN_VARIANCE)
