"""Try each candidate of "auto" on one column's held-out cells (spec/impute.md, I10)."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import heaviest_first
from hingebox_reference.impute.kernels import ImputeKernels, Mixture
from hingebox_reference.impute.learners import (
    ColumnModel,
    Kernels,
    Lesson,
    fit_hinges,
    fit_tree,
    tree_predictions,
)
from hingebox_reference.impute.mixing import blend_weights
from hingebox_reference.impute.model import CART, MARS
from hingebox_reference.impute.screen import local_evidence, wave_evidence
from hingebox_reference.mars.model import MarsModel, predict

# In standard errors. There are many waves and one local fill, so a wave needs more.
LOCAL_EVIDENCE, WAVE_EVIDENCE = 2.0, 3.5
WAVE_ODDS = 10
MOST_INPUTS = 4
MAX_DEGREE, MAX_TERMS = 1, 7


class HeldOut(NamedTuple):
    """The test rows of all folds, one fold after another, and the models that did not see them."""

    points: Floats
    weights: Floats
    waves: Floats
    is_odd: Bools
    """By the number of a row's fold. A tree learns from each half, to predict the other."""
    ends: Ints
    """Where each fold's rows end."""
    linears: Sequence[Mixture]
    mixtures: Sequence[Mixture]


class Trial(NamedTuple):
    tested: float
    """The weight of the held-out cells."""
    products: Floats
    """The mean products of the errors of the candidates tried, over the column's variance."""
    weights: Floats
    is_curved: bool
    model: ColumnModel | None


def try_column(
    coding: Coding, held_out: HeldOut, correlations: Floats, kernels: Kernels, column: int
) -> Trial | None:
    """Return None if no held-out row has a value in the column."""
    block = coding.blocks[column]
    seen = np.flatnonzero(~np.isnan(held_out.points[:, block.start]))
    if not seen.size:
        return None
    # A fill that had seen this column would give it away, as it cannot at a real gap.
    hidden, counts = held_out.points.take(seen, axis=0), held_out.weights[seen]
    truth, tested = hidden[:, block].copy(), float(counts.sum())
    hidden[:, block] = np.nan
    ends = seen.searchsorted(held_out.ends).tolist()
    by_fold = [hidden[start:end] for start, end in pairwise([0, *ends])]
    linear = _fill_each(held_out.linears, by_fold, kernels.impute)
    local = _fill_each(held_out.mixtures, by_fold, kernels.impute)
    straight, bent = (coding.clipped(fills[:, block], block) for fills in (linear, local))
    guesses = [coding.means[block], straight, bent]

    residuals, is_odd = truth - straight, held_out.is_odd[seen]
    by_waves = wave_evidence(coding, column, held_out.waves.take(seen, axis=0), residuals, counts)
    has_wave, lesson, hinges = bool(by_waves.max() > _wave_bar(held_out.waves)), None, None
    is_curved = has_wave or local_evidence(residuals, bent - straight, counts) > LOCAL_EVIDENCE
    if is_curved and is_odd.any() and not is_odd.all():
        inputs = _closest(coding, column, np.maximum(correlations[column], by_waves / tested**0.5))
        lesson = Lesson.of(coding, column, inputs, local, truth, counts, kernels)
        guesses.append(_across_halves(lesson, is_odd, kernels))
        # MARS adds up curves of single inputs, so it has nothing to gain where no wave has.
        if has_wave:
            hinges = fit_hinges(lesson, kernels.mars, MAX_DEGREE, MAX_TERMS)
            guesses.append(_as_if_left_out(lesson, hinges, kernels))

    errors = np.stack([guess - truth for guess in guesses])
    products = np.einsum("aij,bij->ab", errors * counts[:, None], errors)
    products /= tested * coding.variances[block].sum()
    weights, model = blend_weights(products, tested), None
    if lesson and weights[CART:].any():
        tree = fit_tree(lesson, kernels.cart) if weights[CART] else None
        model = ColumnModel(column, lesson.inputs, tree, hinges if weights[MARS:].any() else None)
    return Trial(tested, products, weights, is_curved, model)


def _wave_bar(waves: Floats) -> float:
    """Among more waves, chance alone gives stronger evidence."""
    return max(WAVE_EVIDENCE, math.sqrt(2.0 * math.log(max(1, WAVE_ODDS * waves.shape[1]))))


def _fill_each(models: Sequence[Mixture], parts: list[Floats], kernels: ImputeKernels) -> Floats:
    pairs = zip(models, parts, strict=True)
    return np.concatenate([kernels.fill([model], points) for model, points in pairs])


def _closest(coding: Coding, column: int, closeness: Floats) -> tuple[int, ...]:
    others = [other for other in coding.modelled if other != column]
    return tuple(sorted(others[at] for at in heaviest_first(closeness[others])[:MOST_INPUTS]))


def _across_halves(lesson: Lesson, is_odd: Bools, kernels: Kernels) -> Floats:
    """Return what a tree makes of each row, when it has learned from the other half."""
    trees = [
        fit_tree(lesson._replace(weights=lesson.weights * is_taught), kernels.cart)
        for is_taught in (~is_odd, is_odd)
    ]
    by_even, by_odd = (tree_predictions(tree, lesson.table.values, kernels.cart) for tree in trees)
    return np.where(is_odd[:, None], by_even, by_odd)


def _as_if_left_out(lesson: Lesson, hinges: MarsModel, kernels: Kernels) -> Floats:
    """Stretch each residual as GCV does. For so few terms, that serves as well as more fits."""
    stretch = math.sqrt(hinges.gcv * lesson.weights.sum() / hinges.rss) if hinges.rss else 1.0
    return lesson.y + stretch * (predict(hinges, lesson.table.values, kernels.mars) - lesson.y)
