"""Blend the candidates for each column by their held-out errors (spec/impute.md, I9 to I11)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Fold
from hingebox_reference.impute.candidates import HeldOut, try_column
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.kernels import Mixture
from hingebox_reference.impute.local import FoldModels, fit_fold
from hingebox_reference.impute.mixing import blend_weights
from hingebox_reference.impute.model import CANDIDATES, LINEAR, LOCAL, MEAN, Blend, Member
from hingebox_reference.impute.screen import column_correlations, waves

# If more than one column in so many is curved, the others gain from local fills too.
CURVED_TABLE = 5


def fit_blend(
    job: ImputeJob, coding: Coding, points: Floats, linear: Mixture
) -> tuple[Member, Blend]:
    fit = partial(fit_fold, coding, linear, points, job.weights, job.kernels.impute)
    fitted = job.mapper(fit, zip(job.folds, job.draws, strict=True))
    held_out = _held_out(coding, points, job.weights, job.folds, fitted)
    try_one = partial(
        try_column, coding, held_out, column_correlations(coding, linear), job.kernels
    )
    tried = zip(coding.modelled, job.mapper(try_one, coding.modelled), strict=True)
    trials = {column: trial for column, trial in tried if trial}

    weights = np.zeros((len(coding.columns), len(CANDIDATES)))
    weights[coding.unmodelled, MEAN] = weights[coding.modelled, LINEAR] = 1.0
    errors = np.full((len(coding.columns), len(CANDIDATES) + 1), np.nan)
    is_table_curved = CURVED_TABLE * sum(trial.is_curved for trial in trials.values()) > len(trials)
    for column, (tested, products, shares, is_curved, _) in trials.items():
        errors[column, : len(products)] = np.diag(products)
        if not (is_curved or is_table_curved):
            products = products[:LOCAL, :LOCAL]
            shares = blend_weights(products, tested)
        weights[column, : len(shares)], errors[column, -1] = shares, shares @ products @ shares
    mixtures = tuple(fold.final for fold in fitted) if weights[:, LOCAL:].any() else ()
    models = tuple(trial.model for trial in trials.values() if trial.model)
    return Member(linear, mixtures, models), Blend(weights, errors)


def _held_out(
    coding: Coding,
    points: Floats,
    weights: Floats,
    folds: Sequence[Fold],
    fitted: Sequence[FoldModels],
) -> HeldOut:
    tests = [test[weights[test] > 0] for _, test in folds]
    is_odd = np.zeros(len(points), dtype=np.bool_)
    # A row that several folds test stays in one half.
    for number, test in enumerate(tests):
        is_odd[test] = number % 2
    rows, ends = np.concatenate(tests), np.cumsum([len(test) for test in tests])
    points, weights = points[rows], weights[rows]
    linears, mixtures, _ = zip(*fitted, strict=True)
    cosines = waves(coding, points, weights)
    return HeldOut(points, weights, cosines, is_odd[rows], ends, linears, mixtures)
