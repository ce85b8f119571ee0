"""One member of "auto": every candidate fitted on a fold, and its held-out errors (I10)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Fold
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import heaviest_first
from hingebox_reference.impute.kernels import Mixture
from hingebox_reference.impute.learners import (
    ColumnModel,
    Kernels,
    Lesson,
    fit_hinges,
    fit_tree,
    model_predictions,
)
from hingebox_reference.impute.linear import fit_linear
from hingebox_reference.impute.local import fit_mixtures
from hingebox_reference.impute.model import CANDIDATES, Member, local_fill
from hingebox_reference.impute.settings import ImputeSettings
from hingebox_reference.impute.trace import Rounds

MOST_INPUTS = 12
MAX_DEGREE, MAX_TERMS = 1, 11


class Trial(NamedTuple):
    member: Member
    rounds: Rounds
    products: Floats
    """For each column, the sums of products of the candidates' held-out errors."""
    tested: Floats
    """For each column, the weight of its held-out cells."""
    is_fitted: list[bool]
    """For each column, whether the training rows had a value, so that it has CART and MARS."""


class Task(NamedTuple):
    """The rows of a fold: first those for training, then those held out."""

    points: Floats
    weights: Floats
    n_train: int
    draws: Floats

    @classmethod
    def of(
        cls, coding: Coding, values: Floats, weights: Floats, fold: Fold, draws: Floats
    ) -> "Task":
        rows = np.concatenate(fold)
        return cls(coding.points(values[rows]), weights[rows], len(fold.train), draws)


def try_candidates(coding: Coding, settings: ImputeSettings, kernels: Kernels, task: Task) -> Trial:
    points, weights, n_train, draws = task
    training = points[:n_train], weights[:n_train]
    linear, rounds = fit_linear(coding, *training, settings, kernels.impute)
    mixtures = fit_mixtures(linear, *training, draws, kernels.impute)
    closeness = _closeness(coding, linear)

    n_columns, models = len(coding.columns), []
    products, tested = np.zeros((n_columns, len(CANDIDATES), len(CANDIDATES))), np.zeros(n_columns)
    is_fitted = [False] * n_columns
    for column in coding.modelled:
        block = coding.blocks[column]
        seen = np.flatnonzero(~np.isnan(points[:, block.start]) & (weights > 0))
        if not (split := int(np.searchsorted(seen, n_train))):
            continue
        # A fill that had seen this column would give it away, as it cannot at a real gap.
        known, hidden = points[seen], points[seen]
        hidden[:, block] = np.nan
        local = local_fill(mixtures, hidden, kernels.impute)
        nearest = [coding.modelled[at] for at in heaviest_first(closeness[column])]
        inputs = tuple(sorted([other for other in nearest if other != column][:MOST_INPUTS]))
        table = coding.inputs(local, inputs)
        learned = table._replace(values=np.asfortranarray(table.values[:split]))
        lesson = Lesson.of(coding, column, learned, known[:split], weights[seen[:split]], kernels)
        hinges = fit_hinges(lesson, kernels.mars, MAX_DEGREE, MAX_TERMS)
        models.append(ColumnModel(column, inputs, fit_tree(lesson, kernels.cart), hinges))
        is_fitted[column] = True

        truth, counts = known[split:, block], weights[seen[split:]]
        guesses = {
            "mean": coding.means[block],
            "linear": coding.clipped(kernels.impute.fill(linear, hidden[split:])[:, block], block),
            "local": coding.clipped(local[split:, block], block),
            **model_predictions(models[-1], table.values[split:], kernels),
        }
        errors = np.stack([guesses[name] - truth for name in CANDIDATES])
        products[column] = np.einsum("aij,bij->ab", errors * counts[:, None], errors)
        tested[column] = counts.sum()
    return Trial(Member(linear, mixtures, tuple(models)), rounds, products, tested, is_fitted)


def _closeness(coding: Coding, linear: Mixture) -> Floats:
    """Return each column's largest absolute correlation with each modelled column."""
    covariance = np.linalg.inv(linear.precisions[0])
    spreads = np.sqrt(np.diag(covariance))
    strengths = np.abs(covariance) / np.outer(spreads, spreads)
    starts = [coding.blocks[column].start for column in coding.modelled]
    closeness = np.zeros((len(coding.columns), len(starts)))
    closeness[coding.modelled] = np.maximum.reduceat(
        np.maximum.reduceat(strengths, starts), starts, axis=1
    )
    return closeness
