"""`hingebox compare`."""

import time
from typing import Any

import click

from hingebox.cli.methods import METHODS
from hingebox.cli.options import problem_options
from hingebox.cli.output import say
from hingebox.text import count_of, text_table
lazy from hingebox.cli.estimator_options import estimator_class
lazy from hingebox.cli.fitting import fitted, validated
lazy from hingebox.cli.problem import Request, read_problem
lazy from hingebox.validation import figure, plan_trial
lazy from hingebox_reference.errors import InputError

USUAL_MEMBERS = 100

_SHARED_PARAMETERS = {"n_estimators", "random_state", "n_jobs", "weight_kind"}


def _methods(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str]:
    chosen = [name.strip().lower() for name in text.split(",")] if text else list(METHODS)
    for name in chosen:
        if name not in METHODS:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(METHODS)}.")
    return list(dict.fromkeys(chosen))


@click.command()
@problem_options
@click.option("--methods", callback=_methods, metavar="A,B", help="Try these, and not all.")
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True, metavar="N")
@click.option("--n-estimators", type=click.IntRange(1), metavar="N", help="The ensembles' members.")
@click.option("--n-jobs", type=int, help="Threads; -1 is all cores, which large tables get.")
@click.option("--weight-kind", type=click.Choice(["auto", "counts", "relative"]), default="auto")
def compare(methods: list[str], folds: int, **values: Any) -> None:
    """Cross-validate all the methods on the same folds."""
    problem = read_problem(Request(*(values[name] for name in Request._fields)))
    estimators = {name: estimator_class(name, problem.is_classification)() for name in methods}
    if values["n_estimators"] is None:
        values["n_estimators"] = count = _affordable_members(problem.X.size)
        if count < USUAL_MEMBERS and any(hasattr(e, "n_estimators") for e in estimators.values()):
            say(f"To save time, ensembles get {count} members. See --n-estimators.")
    for estimator in estimators.values():
        shared = estimator.get_params().keys() & _SHARED_PARAMETERS
        estimator.set_params(**{name: values[name] for name in shared})
    X, y, seed = problem.X, problem.y, values["random_state"]
    trial = plan_trial(estimator, X, y, problem.per_row, folds, seed)
    if trial.training.schema.weight_kind:
        say(f"Comparing on {trial.training.schema.describe_rows()}. See --weight-kind.")
    results = []
    for method, estimator in estimators.items():
        try:
            validation = validated(estimator, trial, method)
            start = time.perf_counter()
            model = fitted(estimator, problem)
            results.append((validation, method, _size(model), time.perf_counter() - start))
        except (InputError, MemoryError) as error:
            say(f"Left out {method}. {error}")
    if not results:
        raise InputError("No method could be fitted to this file.")
    results.sort(key=lambda result: result[0].scores[0].value)
    rows = []
    for validation, method, size, seconds in results:
        first, second = validation.scores
        errors = figure(first.value), figure(first.standard_error, 2), figure(second.value)
        rows.append([method, size, *errors, f"{seconds:.3f} s"])
    best = results[0][0]
    first, second = best.scores
    rows.append(
        ["baseline", best.baseline, figure(first.baseline), "", figure(second.baseline), ""]
    )
    header = ["method", "size", first.name, "standard error", second.name, "time to fit"]
    click.echo(text_table(header, rows, left=2))
    click.echo(f"\nErrors are on held-out rows, in the same {best.n_folds} folds for all.")
    reach = first.value + first.standard_error
    if not any(result[0].beats_baseline for result in results):
        click.echo("No method is clearly better than the baseline.")
    elif close := [result[1] for result in results[1:] if result[0].scores[0].value <= reach]:
        click.echo(f"Within one standard error of the best: {', '.join(close)}.")


def _affordable_members(n_cells: int) -> int:
    """Two ensembles in each fold would otherwise take hundreds of times longer than the rest."""
    return USUAL_MEMBERS if n_cells <= 10_000 else 25 if n_cells <= 50_000 else 10


def _size(model: Any) -> str:
    """Count what a reader of the model has to take in."""
    if hasattr(model, "estimators_"):
        n_terms = sum(len(member.terms_) for member in model.estimators_)
        return f"{count_of(len(model.estimators_), 'member')}, {count_of(n_terms, 'term')}"
    if hasattr(model, "get_n_leaves"):
        return count_of(model.get_n_leaves(), "leaf", "leaves")
    if hasattr(model, "experts_"):
        return count_of(len(model.experts_), "expert")
    if hasattr(model, "boxes_"):
        return count_of(len(model.boxes_), "box", "boxes")
    if hasattr(model, "df_"):
        return f"{count_of(int((model.df_ >= 0.05).sum()), 'term')}, {model.df_.sum():.1f} df"
    return count_of(len(model.terms_), "term")
