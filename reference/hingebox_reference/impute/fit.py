"""Fit an imputer by any strategy (spec/impute.md)."""

from hingebox_reference.impute.blend import fit_blend
from hingebox_reference.impute.chained import fit_chained
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import describe_column
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.linear import fit_linear
from hingebox_reference.impute.model import Imputation, Member
from hingebox_reference.memory import check_memory

# The cost of "auto" grows with the cube of the columns, and its gain does not.
MOST_BLENDED_COLUMNS = 100
MOST_BLENDED_WIDTH = 400


def fit_imputation(job: ImputeJob) -> Imputation:
    (values, n_levels), weights, settings = job.table, job.weights, job.settings
    strategy, kernels = settings.strategy, job.kernels.impute
    columns = tuple(
        describe_column(x, count, weights, strategy == "median")
        for x, count in zip(values.T, n_levels, strict=True)
    )
    coding = Coding(columns)
    if strategy in ("mean", "median") or len(coding.modelled) < 2:
        return Imputation("median" if strategy == "median" else "mean", columns)

    if strategy == "auto":
        usable = [
            at
            for at, fold in enumerate(job.folds)
            if weights[fold.train].any() and weights[fold.test].any()
        ]
        is_narrow = len(coding.modelled) <= MOST_BLENDED_COLUMNS
        if usable and is_narrow and coding.width <= MOST_BLENDED_WIDTH:
            folds, draws = [job.folds[at] for at in usable], [job.draws[at] for at in usable]
            _check_memory(sum(len(fold.train) + len(fold.test) for fold in folds), coding.width)
            return fit_blend(job._replace(folds=folds, draws=draws), coding)
        strategy = "linear"

    _check_memory(len(values), coding.width)
    points = coding.points(values)
    linear, rounds = fit_linear(coding, points, weights, settings, kernels, job.progress)
    if strategy == "linear":
        return Imputation(strategy, columns, (Member(linear),), rounds)
    models, rounds = fit_chained(job, coding, points, kernels.fill(linear, points))
    return Imputation(strategy, columns, (Member(linear, (), models),), rounds)


def _check_memory(n_rows: int, width: int) -> None:
    advice = "Use fewer rows or columns, or the strategy 'mean' or 'median'."
    check_memory(8.0 * width * (5.0 * n_rows + 10.0 * width), advice)
