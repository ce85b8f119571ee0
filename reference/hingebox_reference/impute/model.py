"""A fitted imputer, and how it fills new rows (spec/impute.md, I12)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import ColumnFacts
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.learners import ColumnModel, Kernels, model_predictions, refill
from hingebox_reference.impute.settings import Strategy
from hingebox_reference.impute.trace import Rounds

CANDIDATES = ("mean", "linear", "local", "cart", "mars")


class Member(NamedTuple):
    """All that is fitted on one set of rows."""

    linear: Mixture
    mixtures: tuple[Mixture, ...] = ()
    models: tuple[ColumnModel, ...] = ()


class Blend(NamedTuple):
    """Both are columns by candidates."""

    weights: Floats
    errors: Floats
    """Held-out mean squared errors over the column's variance, and last that of the blend."""


@dataclass(frozen=True)
class Imputation:
    strategy: Strategy
    columns: tuple[ColumnFacts, ...]
    members: tuple[Member, ...] = ()
    rounds: Rounds = Rounds()  # noqa: RUF009
    blend: Blend | None = None

    @cached_property
    def coding(self) -> Coding:
        return Coding(self.columns)


def fill(model: Imputation, values: Floats, kernels: Kernels) -> Floats:
    """Return a copy with every gap filled. Each row's fills depend on that row alone."""
    if not model.members:
        return np.where(np.isnan(values), fill_alone(model), values)
    coding, filled = model.coding, values.copy(order="K")
    gappy = np.flatnonzero(np.isnan(values).any(axis=1))
    for block in coding.row_blocks(len(gappy)):
        rows = gappy[block]
        cells = values[rows]
        points = _fill_points(model, coding.points(cells), kernels)
        filled[rows] = np.where(np.isnan(cells), coding.values(points), cells)
    return filled


def fill_alone(model: Imputation) -> Floats:
    """Return what each column is filled with if it has no model."""
    typical: Floats = model.coding.values(model.coding.means[None])[0]
    return typical


def local_fill(mixtures: tuple[Mixture, ...], points: Floats, kernels: ImputeKernels) -> Floats:
    total = kernels.fill(mixtures[0], points)
    for mixture in mixtures[1:]:
        total += kernels.fill(mixture, points)
    return total / len(mixtures)


def _fill_points(model: Imputation, points: Floats, kernels: Kernels) -> Floats:
    coding = model.coding
    if model.blend is not None:
        shares = dict(zip(CANDIDATES, model.blend.weights[coding.owners].T, strict=True))
        blends = (_blended(coding, member, shares, points, kernels) for member in model.members)
        return sum(blends, np.zeros_like(points)) / len(model.members)
    linear, _, models = model.members[0]
    filled = kernels.impute.fill(linear, points)
    for one in models * len(model.rounds.changes):
        refill(coding, one, points, filled, kernels)
    return filled


def _blended(
    coding: Coding, member: Member, shares: dict[str, Floats], points: Floats, kernels: Kernels
) -> Floats:
    linear = kernels.impute.fill(member.linear, points)
    local = local_fill(member.mixtures, points, kernels.impute)
    total = shares["mean"] * coding.means + shares["linear"] * coding.clipped(linear)
    total += shares["local"] * coding.clipped(local)
    for one in member.models:
        block = coding.blocks[one.column]
        if (rows := np.flatnonzero(np.isnan(points[:, block.start]))).size:
            values = coding.inputs(local[rows], one.inputs).values
            for name, predicted in model_predictions(one, values, kernels).items():
                total[rows, block] += shares[name][block] * predicted
    return total
