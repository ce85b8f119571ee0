"""What a bagging case asks, what answers it, and how close the numbers must be."""

from typing import Literal, NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.bagging import reading
from hingebox_reference.bagging.fit import BaggingJob, bag_classification, bag_regression, solve
from hingebox_reference.bagging.linear import fit_linear, predict_linear
from hingebox_reference.bagging.model import Member, OutOfBag, predict
from hingebox_reference.bagging.settings import DRAW_WEIGHT, GarroteSettings
from hingebox_reference.bagging.solver import Move, ranking
from hingebox_reference.folds import Fold
from hingebox_reference.mars.classification import Decision
from hingebox_reference.mars.fit import MarsJob
from hingebox_reference.mars.kernels import MarsKernels, NumpyKernels
from hingebox_reference.mars.regression import RegressionFamily
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.terms import FactorKind
from hingebox_reference.weights import weighted_mean

RULES = {
    "members": "B2",
    "predictions": "B3",
    "out_of_bag": "B4",
    "intercept": "B5",
    "moves": "B6",
    "weights": "B6",
    "kept": "B9",
    "occurrences": "B10",
    "least_squares": "B11",
    "cv_errors": "B12",
    "budget": "B12",
}


class Inputs(NamedTuple):
    task: Literal[RegressionFamily, Decision, "columns", "linear"]
    table: Table
    y: Floats
    """Rows by responses. For classes, one column of class numbers from 0."""
    weights: Floats
    garrote: GarroteSettings | None
    new_rows: Floats | None = None
    samples: tuple[Floats, ...] = ()
    """For each member, the count of each row."""
    settings: MarsSettings | None = None
    draw_weight: float = DRAW_WEIGHT
    mixed_rows: Floats | None = None
    folds: tuple[Fold, ...] = ()


BareFactor = tuple[int, FactorKind, float, tuple[int, ...]]
"""Column, kind, knot and levels."""


class Answer(NamedTuple):
    members: tuple[tuple[tuple[BareFactor, ...], ...], ...] = ()
    """The terms of every member drawn, without the constant."""
    out_of_bag: OutOfBag | None = None
    least_squares: Floats | None = None
    cv_errors: tuple[float, ...] = ()
    budget: float | None = None
    moves: tuple[Move, ...] = ()
    kept: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()
    intercept: Floats | None = None
    predictions: Floats | None = None
    occurrences: tuple[reading.Occurrence, ...] = ()


def run(inputs: Inputs, backend: Backend) -> Answer:
    if inputs.task == "columns":
        return _solve_columns(inputs)
    if inputs.task == "linear":
        return _fit_linear(inputs)
    kernels: MarsKernels = backend.kernels("mars", NumpyKernels)
    order, settings = kernels.sort_columns(inputs.table.values), inputs.settings or MarsSettings()
    mars = MarsJob(inputs.table, order, inputs.weights, settings, kernels, inputs.folds)
    samples, task = inputs.samples, inputs.task
    job = BaggingJob(
        mars,
        samples.__getitem__,
        len(samples),
        inputs.garrote,
        inputs.draw_weight,
        inputs.mixed_rows,
    )
    if task == "gaussian" or task == "poisson" or task == "gamma":
        ensemble, trace = bag_regression(job, inputs.y, task)
    else:
        classes = inputs.y[:, 0].astype(np.int64)
        ensemble, trace = bag_classification(job, classes, max(2, int(classes.max()) + 1), task)
    return Answer(
        tuple(map(_bare_terms, trace.drawn)),
        ensemble.out_of_bag,
        moves=trace.moves,
        kept=ensemble.numbers,
        weights=tuple(ensemble.weights.tolist()),
        intercept=ensemble.intercept,
        predictions=predict(ensemble, _new_table(inputs).values, kernels),
        occurrences=tuple(reading.occurrences(ensemble)),
    )


def _new_table(inputs: Inputs) -> Table:
    return (
        inputs.table if inputs.new_rows is None else inputs.table._replace(values=inputs.new_rows)
    )


def _bare_terms(member: Member) -> tuple[tuple[BareFactor, ...], ...]:
    terms = member.fit.model.terms[1:]
    return tuple(tuple((f.column, f.kind, f.knot, f.levels) for f in term) for term in terms)


def _solve_columns(inputs: Inputs) -> Answer:
    roots = np.sqrt(inputs.weights)
    columns, y = inputs.table.values * roots[:, None], inputs.y[:, 0] * roots
    weights, moves = solve(columns, y, inputs.garrote or GarroteSettings())
    kept = ranking(weights)
    return Answer(moves=moves, kept=tuple(kept), weights=tuple(weights[kept].tolist()))


def _fit_linear(inputs: Inputs) -> Answer:
    budget = None if inputs.garrote is None else inputs.garrote.budget
    model = fit_linear(inputs.table, inputs.y[:, 0], inputs.weights, budget, inputs.folds)
    kept = ranking(model.shrinkage)
    return Answer(
        least_squares=model.least_squares,
        cv_errors=model.cv_errors,
        budget=model.budget,
        kept=tuple(kept),
        weights=tuple(model.shrinkage[kept].tolist()),
        predictions=predict_linear(model, _new_table(inputs))[:, None],
    )


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """Allow a set share of each quantity's scale; more where members come from an iteration."""
    share = 1e-7 if inputs.task in ("gaussian", "indicators", "columns", "linear") else 1e-5
    centred = inputs.y - (inputs.task != "columns") * weighted_mean(inputs.y, inputs.weights)
    variance = float(weighted_mean(centred**2, inputs.weights).sum())
    variance = 1.0 if inputs.task in ("logistic", "indicators", "optimal_scoring") else variance
    rounding = 1e-14 * float(np.abs(inputs.y).max())
    size = Tolerance(10 * share * variance**0.5 + rounding, 10 * share)
    square = Tolerance(share * variance + rounding**2, share)
    return {
        "out_of_bag": square,
        "coverage": Tolerance(1e-12),
        "misclassified": Tolerance(1e-12),
        "least_squares": Tolerance(_coefficient_bounds(inputs, 10 * share * variance**0.5), share),
        "cv_errors": square,
        "budget": Tolerance(0.0, 1e-14),
        "rss": Tolerance((share * variance + rounding**2) * float(inputs.weights.sum()), share),
        "weights": Tolerance(10 * share * sum(answer.weights)),
        "intercept": size,
        "predictions": size,
        "share": Tolerance(10 * share),
    }


def _coefficient_bounds(inputs: Inputs, effect: float) -> tuple[float, ...]:
    """Let each linear coefficient move its column's effect by a given amount."""
    if inputs.task != "linear":
        return ()
    values = inputs.table.values[inputs.weights > 0]
    ranges = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    units = np.where((ranges > 0) & np.equal(inputs.table.n_levels, 0), ranges, 1.0)
    return tuple(np.repeat(effect / units, np.maximum(inputs.table.n_levels, 1)).tolist())
