"""Model each column by CART or MARS on the present fills, and go round again (I8)."""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding, squared_moves
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.learners import ColumnModel, Lesson, fit_hinges, fit_tree, refill
from hingebox_reference.impute.trace import Rounds, StopReason

# A round that leaves more than this share of the last change has stalled.
LEAST_PROGRESS = 0.9
MAX_DEGREE, MAX_TERMS = 2, 21


def fit_chained(
    job: ImputeJob, coding: Coding, points: Floats, filled: Floats
) -> tuple[tuple[ColumnModel, ...], Rounds]:
    """Improve `filled` in place, and return each column's last model."""
    models: dict[int, ColumnModel] = {}
    changes: list[float] = []
    while not (stop := _stop_reason(changes, job)):
        before = filled.copy()
        for column in coding.modelled:
            if coding.gap_shares[column]:
                models[column] = _fit_column(job, coding, column, points, filled)
                refill(coding, models[column], points, filled, job.kernels)
        squares = squared_moves(before, filled, job.weights)
        changes.append(coding.largest_change(squares, float(job.weights.sum())))
        job.progress(len(changes), job.settings.max_iter)
    # New rows may have gaps where the training rows had none.
    for column in np.setdiff1d(coding.modelled, list(models)).tolist():
        models[column] = _fit_column(job, coding, column, points, filled)
    return tuple(models[column] for column in coding.modelled), Rounds(tuple(changes), stop)


def _stop_reason(changes: list[float], job: ImputeJob) -> StopReason | None:
    if changes and changes[-1] < job.settings.tol:
        return "converged"
    if len(changes) > 1 and changes[-1] > LEAST_PROGRESS * changes[-2]:
        return "stalled"
    return "max_iter" if len(changes) == job.settings.max_iter else None


def _fit_column(
    job: ImputeJob, coding: Coding, column: int, points: Floats, filled: Floats
) -> ColumnModel:
    others, kernels = tuple(other for other in coding.modelled if other != column), job.kernels
    y = points[:, coding.blocks[column]]
    lesson = Lesson.of(coding, column, others, filled, y, job.weights, kernels)
    if job.settings.strategy == "cart":
        return ColumnModel(column, others, tree=fit_tree(lesson, kernels.cart, job.folds))
    return ColumnModel(column, others, mars=fit_hinges(lesson, kernels.mars, MAX_DEGREE, MAX_TERMS))
