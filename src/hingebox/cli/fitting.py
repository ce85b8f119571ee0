"""Fitting and validating an estimator on a problem, with progress on a terminal."""

from typing import Any

from sklearn.base import clone

from hingebox.cli.output import shows_progress
from hingebox.cli.problem import Problem
from hingebox.running import progress_bar
from hingebox.validation import Trial, Validation, cross_validate

# Below this, starting threads costs more than it saves.
CELLS_FOR_THREADS = 20_000


def fitted(estimator: Any, problem: Problem) -> Any:
    model = _threaded(estimator, problem.X.size).set_params(verbose=int(shows_progress()))
    model.fit(problem.X, problem.y, **problem.per_row)
    # How this run was carried out is no part of the saved model.
    return model.set_params(verbose=estimator.verbose, n_jobs=estimator.n_jobs)


def validated(estimator: Any, trial: Trial, title: str = "Cross-validation") -> Validation:
    with progress_bar(shows_progress(), title, "fold") as progress:
        return cross_validate(_threaded(estimator, trial.X.size), trial, progress)


def _threaded(estimator: Any, n_cells: int) -> Any:
    is_large = estimator.n_jobs is None and n_cells >= CELLS_FOR_THREADS
    return clone(estimator).set_params(n_jobs=-1 if is_large else estimator.n_jobs)
