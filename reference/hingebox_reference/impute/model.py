"""A fitted imputer, and how it fills new rows (spec/impute.md, I13)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding, Gaps
from hingebox_reference.impute.columns import ColumnFacts
from hingebox_reference.impute.kernels import Mixture
from hingebox_reference.impute.learners import ColumnModel, Kernels, model_predictions, refill
from hingebox_reference.impute.settings import Strategy
from hingebox_reference.impute.trace import Rounds

CANDIDATES = ("mean", "linear", "local", "cart", "mars")
MEAN, LINEAR, LOCAL, CART, MARS = range(len(CANDIDATES))


class Member(NamedTuple):
    """A fit gives one of these. A file may hold several, whose fills are averaged."""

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

    @cached_property
    def plain_fills(self) -> Floats:
        """What each column is filled with if it has no model."""
        coding = self.coding
        cells: Floats = coding.typical.copy()
        cells[coding.owners] = coding.cells(
            Gaps.of(np.full((1, coding.width), np.nan)), coding.means
        )
        return cells


def fill(model: Imputation, values: Floats, kernels: Kernels) -> Floats:
    """Return a copy with every gap filled. Each row's fills depend on that row alone."""
    if not model.members:
        return np.where(np.isnan(values), model.plain_fills, values)
    coding, filled = model.coding, values.copy(order="K")
    gappy = np.isnan(np.einsum("ij->i", values)).nonzero()[0]
    for block in coding.row_blocks(len(gappy)):
        rows = gappy[block]
        points = coding.points(values[rows])
        gaps = Gaps.of(points)
        cells = coding.cells(gaps, _coordinates(model, points, gaps, kernels))
        filled[rows[gaps.rows], coding.owners[gaps.places]] = cells
    if idle := coding.unmodelled:
        filled[:, idle] = np.where(np.isnan(values[:, idle]), coding.typical[idle], values[:, idle])
    return filled


def _coordinates(model: Imputation, points: Floats, gaps: Gaps, kernels: Kernels) -> Floats:
    if model.blend is not None:
        weights = model.blend.weights[model.coding.owners]
        blends = [_blended(model.coding, m, weights, points, gaps, kernels) for m in model.members]
        return sum(blends[1:], blends[0]) / len(blends)
    linear, _, models = model.members[0]
    filled = kernels.impute.fill([linear], points)
    for one in models * len(model.rounds.changes):
        refill(model.coding, one, points, filled, kernels)
    return filled.take(gaps.flat)


def _blended(
    coding: Coding, member: Member, weights: Floats, points: Floats, gaps: Gaps, kernels: Kernels
) -> Floats:
    """Return the blend at each gap, given the candidates' weights for each coordinate."""
    places, filled = gaps.places, kernels.impute.fill([member.linear], points)
    total: Floats = (weights[:, MEAN] * coding.means)[places]
    total += weights[:, LINEAR][places] * coding.clipped(filled.take(gaps.flat), places)
    if not member.mixtures:
        return total
    # The mixtures cost most, so only the rows that need them get a local fill.
    rows = np.bincount(gaps.rows, weights[:, LOCAL:].sum(axis=1)[places]).nonzero()[0]
    if not rows.size:
        return total
    filled[rows] = kernels.impute.fill(member.mixtures, points.take(rows, axis=0))
    total += weights[:, LOCAL][places] * coding.clipped(filled.take(gaps.flat), places)

    if not member.models:
        return total
    used = sorted({column for one in member.models for column in one.inputs})
    inputs = coding.inputs(filled, used).values.T
    for one in member.models:
        block = coding.blocks[one.column]
        if (rows := gaps.rows_of(block)).size:
            values = inputs.take([*map(used.index, one.inputs)], axis=0).take(rows, axis=1).T
            for name, predicted in model_predictions(one, values, kernels).items():
                share = weights[block.start, CANDIDATES.index(name)]
                total[gaps.span(block)] += share * predicted.ravel("F")
    return total
