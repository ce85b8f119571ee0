"""Fitting and validating an estimator on a problem, with progress on a terminal."""

from typing import Any

import click
from sklearn.base import clone

from hingebox.cli.output import say, shows_progress
from hingebox.cli.problem import Problem
from hingebox.running import progress_bar
from hingebox.validation import Trial, Validation, cross_validate, plan_trial
from hingebox_reference.errors import InputError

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


def print_score(estimator: Any, problem: Problem, n_folds: int, seed: int) -> Validation | None:
    """Cross-validate. If a fold cannot be fitted, say why; the model of all rows still stands."""
    try:
        trial = plan_trial(estimator, problem.X, problem.y, problem.per_row, n_folds, seed)
        validation = validated(estimator, trial)
    except InputError as error:
        problem.notes.append(f"The model could not be cross-validated. {error}")
        say(problem.notes[-1])
        return None
    click.echo("\n" + validation.describe())
    return validation


def _threaded(estimator: Any, n_cells: int) -> Any:
    is_large = estimator.n_jobs is None and n_cells >= CELLS_FOR_THREADS
    return clone(estimator).set_params(n_jobs=-1 if is_large else estimator.n_jobs)
