"""Fit a MARS model: grow it, prune it, and keep the best size (spec/mars.md)."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, RowOrder, Table
from hingebox_reference.folds import Fold, Mapper, in_turn, usable_folds
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.path import model_path
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.smoothing import smoothed
from hingebox_reference.mars.trace import MarsTrace
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ranges import ColumnRanges
from hingebox_reference.ties import first_lowest, tie_tolerance


class MarsFit(NamedTuple):
    model: MarsModel
    trace: MarsTrace
    ranges: ColumnRanges


class MarsJob(NamedTuple):
    """Everything that a fit needs apart from its responses."""

    table: Table
    order: RowOrder
    """The table's sorted columns, which folds and the members of an ensemble share."""
    weights: Floats
    """Read as counts."""
    settings: MarsSettings
    kernels: MarsKernels
    folds: Sequence[Fold] = ()
    """Needed only if the size is chosen by cross-validation."""
    mapper: Mapper = in_turn
    progress: Progress = silent


def fit_mars(job: MarsJob, responses: Floats) -> MarsFit:
    """Fit rows-by-responses data by least squares, on one basis."""
    table, order, weights, settings, kernels, _, _, progress = job
    path = model_path(table, order, responses, weights, settings, kernels, progress)
    steps, stop, submodels, size, cv_errors = path.trace
    if settings.prune == "gcv":
        size = choose_size([submodel.gcv for submodel in submodels[:size]])
    elif settings.prune == "cv":
        cv_errors = cross_validate(job, responses, size)
        size = choose_size(cv_errors)
    model = path.model(size)
    if settings.smooth:
        parameters = submodels[size - 1].parameters
        model = smoothed(model, path.ranges, table.values, responses, weights, parameters, kernels)
    return MarsFit(model, MarsTrace(steps, stop, submodels, size, cv_errors), path.ranges)


def choose_size(errors: Sequence[float]) -> int:
    """Return the size of lowest error, given those of 1, 2, ... terms; the smaller wins a tie."""
    return 1 + first_lowest(errors, tie_tolerance(min(errors), errors[0]))


def cross_validate(job: MarsJob, responses: Floats, largest: int) -> tuple[float, ...]:
    """Return the mean held-out squared error of the submodels of 1 to `largest` terms (M13)."""
    folds, tested = usable_folds(job.folds, job.weights)
    quiet = job._replace(folds=(), mapper=in_turn, progress=silent)
    errors = job.mapper(partial(_held_out_errors, quiet, responses, largest), folds)
    return tuple((np.sum(errors, axis=0) / tested).tolist())


def _held_out_errors(job: MarsJob, responses: Floats, largest: int, fold: Fold) -> Floats:
    weights = fold.train_weights(job.weights)
    path = model_path(job.table, job.order, responses, weights, job.settings, job.kernels, silent)
    basis = job.kernels.basis(tuple(path.trace.forward_terms), job.table.values[fold.test])
    y, test_weights = responses[fold.test], job.weights[fold.test, None]
    errors = [
        np.sum(test_weights * (y - np.clip(basis @ coef, *path.limits)) ** 2)
        for coef in path.coef[: min(largest, path.trace.size)]
    ]
    return np.array(errors + errors[-1:] * (largest - len(errors)))
