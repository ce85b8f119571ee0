"""Fit an imputer by any strategy (spec/impute.md)."""

import numpy as np

from hingebox_reference.folds import Fold
from hingebox_reference.impute.blend import fit_blend
from hingebox_reference.impute.chained import fit_chained
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import describe_columns
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.linear import fit_linear
from hingebox_reference.impute.model import Imputation, Member
from hingebox_reference.memory import check_memory

# The cost of "auto" grows with the cube of the columns, and its gain does not.
MOST_BLENDED_COLUMNS = 100
MOST_BLENDED_WIDTH = 400


def fit_imputation(job: ImputeJob) -> Imputation:
    settings, strategy, kernels = job.settings, job.settings.strategy, job.kernels.impute
    columns = describe_columns(job.table, job.weights, strategy == "median", kernels)
    if strategy in ("mean", "median") or sum(facts.width > 0 for facts in columns) < 2:
        return Imputation("median" if strategy == "median" else "mean", columns)

    coding = Coding(columns)
    if strategy == "auto":
        is_narrow = len(coding.modelled) <= MOST_BLENDED_COLUMNS
        if is_narrow and coding.width <= MOST_BLENDED_WIDTH and (sample := _in_folds(job)):
            job = sample
        else:
            strategy = "linear"

    _check_memory(len(job.weights), coding.width)
    points = coding.points(job.table.values)
    linear, rounds = fit_linear(coding, points, job.weights, settings, kernels, job.progress)
    if strategy == "linear":
        return Imputation(strategy, columns, (Member(linear),), rounds)
    if strategy == "auto":
        member, blend = fit_blend(job, coding, points, linear)
        return Imputation(strategy, columns, (member,), rounds, blend)
    models, rounds = fit_chained(job, coding, points, kernels.fill([linear], points))
    return Imputation(strategy, columns, (Member(linear, (), models),), rounds)


def _in_folds(job: ImputeJob) -> ImputeJob | None:
    """Keep the folds with weight in both their parts, if there are any, and only their rows."""
    folds, draws, is_used = [], [], np.zeros(len(job.weights), dtype=np.bool_)
    for (train, test), its_draws in zip(job.folds, job.draws, strict=True):
        is_untested = np.ones_like(is_used)
        is_untested[test] = False
        if (fold := Fold(train[is_untested[train]], test)).is_usable(job.weights):
            folds.append(fold)
            draws.append(its_draws)
            is_used[fold.train] = is_used[test] = True
    if not folds:
        return None
    rows, numbers = np.flatnonzero(is_used), np.cumsum(is_used) - 1
    folds = [Fold(numbers[train], numbers[test]) for train, test in folds]
    return job._replace(
        table=job.table.take(rows), weights=job.weights[rows], folds=folds, draws=draws
    )


def _check_memory(n_rows: int, width: int) -> None:
    advice = "Use fewer rows or columns, or the strategy 'mean' or 'median'."
    check_memory(8.0 * width * (5.0 * n_rows + 10.0 * width), advice)
