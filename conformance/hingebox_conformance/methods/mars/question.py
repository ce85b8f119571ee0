"""What a MARS case asks, what answers it, and how close the numbers must be."""

from typing import Literal, NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.mars import reading
from hingebox_reference.mars.classification import (
    DEFAULT_RIDGE,
    Decision,
    fit_classification,
    predict_probabilities,
)
from hingebox_reference.mars.fit import MarsFit, MarsJob
from hingebox_reference.mars.intervals import interval_offsets
from hingebox_reference.mars.kernels import MarsKernels, NumpyKernels
from hingebox_reference.mars.regression import RegressionFamily, fit_regression, predict_mean
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.terms import basis
from hingebox_reference.mars.trace import Step, StopReason, Submodel, terms_of

RULES = {
    "steps": "M8",
    "factors": "M9",
    "knot": "M5",
    "levels": "M7",
    "spare_levels": "M7",
    "at_gap": "M15",
    "mean": "M15",
    "stop": "M10",
    "deletions": "M12",
    "parameters": "M11",
    "gcv": "M11",
    "cv_errors": "M13",
    "kept": "M13",
    "coef": "M14",
    "predictions": "M14",
    "intervals": "M19",
    "importances": "M20",
    "slopes": "M20",
}


class Inputs(NamedTuple):
    table: Table
    y: Floats
    """Rows by responses. For classes, one column of class numbers from 0."""
    weights: Floats
    settings: MarsSettings
    new_rows: Floats
    task: Literal[RegressionFamily, Decision] = "gaussian"
    folds: tuple[Fold, ...] = ()
    ridge: float = DEFAULT_RIDGE
    level: float | None = None
    """Ask for intervals at this level."""
    with_slopes: bool = False


class Answer(NamedTuple):
    steps: tuple[Step, ...]
    stop: StopReason
    deletions: tuple[Submodel, ...]
    """The submodels from the largest down; each one's newest term is deleted next."""
    cv_errors: tuple[float, ...]
    kept: tuple[int, ...]
    coef: Floats
    predictions: Floats
    """For the new rows: the means, or the probabilities of the classes."""
    importances: Floats
    intervals: Floats | None
    slopes: Floats | None


def run(inputs: Inputs, backend: Backend) -> Answer:
    kernels: MarsKernels = backend.kernels("mars", NumpyKernels)
    order = kernels.sort_columns(inputs.table.values)
    job = MarsJob(inputs.table, order, inputs.weights, inputs.settings, kernels, inputs.folds)
    (model, trace, _), predictions, intervals = _fit_and_predict(inputs, job)
    return Answer(
        trace.steps,
        trace.stop,
        trace.submodels[::-1],
        trace.cv_errors,
        tuple(trace.kept(trace.size)),
        model.coef,
        predictions,
        reading.importances(trace, len(inputs.table.n_levels)).rss,
        intervals,
        reading.derivatives(model, inputs.new_rows, kernels) if inputs.with_slopes else None,
    )


def _fit_and_predict(inputs: Inputs, job: MarsJob) -> tuple[MarsFit, Floats, Floats | None]:
    task, rows, kernels = inputs.task, inputs.new_rows, job.kernels
    if task == "logistic" or task == "indicators" or task == "optimal_scoring":
        classes = inputs.y[:, 0].astype(np.int64)
        n_classes = max(2, int(classes.max()) + 1)
        classification = fit_classification(job, classes, n_classes, task, inputs.ridge)
        return classification.fit, predict_probabilities(classification, rows, kernels), None
    regression = fit_regression(job, inputs.y, task, inputs.level is not None)
    means = predict_mean(regression, rows, kernels)
    if inputs.level is None:
        return regression.fit, means, None
    offsets = [interval_offsets(s, rows, inputs.level, kernels) for s in regression.spreads]
    return regression.fit, means, means[:, :, None] + np.stack(offsets, axis=1)


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """Allow what rounding can do, which grows with the basis's condition number (spec/mars.md)."""
    terms, roots = terms_of(answer.steps), np.sqrt(inputs.weights)[:, None]
    design = basis(terms, inputs.table.values) * roots
    norms = np.linalg.norm(design, axis=0)
    share = 1e-10 + 1e-14 * float(np.linalg.cond(design / norms))
    n_rows, tss = float(inputs.weights.sum()), answer.deletions[-1].rss

    # A coefficient may move as far as changes the fitted values by a set share of their size.
    kept = list(answer.kept)
    inverse = np.linalg.inv(np.linalg.qr(design[:, kept] / norms[kept], mode="r"))
    unit = np.sqrt(tss) if inputs.task == "gaussian" else 1e3 * np.sqrt(n_rows)
    coef = 100 * share * unit * np.linalg.norm(inverse, axis=1) / norms[kept]
    coef += 1e-14 * np.abs(answer.coef).max(axis=1)
    reach = np.abs(basis([terms[number] for number in kept], inputs.new_rows)) @ coef
    if inputs.task in ("poisson", "gamma"):
        reach *= answer.predictions.max(axis=1)
    inflation = max((m.gcv / m.rss for m in answer.deletions if 0 < m.gcv < np.inf), default=1.0)
    return {
        "at_gap": Tolerance(1e-14, 1e-10),
        "mean": Tolerance(1e-14, 1e-10),
        "rss": Tolerance(share * tss),
        "parameters": Tolerance(1e-9),
        "gcv": Tolerance(share * tss * inflation, 1e-9),
        "cv_errors": Tolerance(1e-6 * tss / n_rows, 1e-6),
        "coef": Tolerance(tuple(coef.tolist())),
        "predictions": Tolerance(tuple(reach.tolist()), 1e-12),
        "importances": Tolerance(1e4 * share),
        "intervals": Tolerance(tuple((reach + 1e-5 * np.sqrt(tss / n_rows)).tolist()), 1e-5),
        "slopes": Tolerance(1e-9, 1e-6),
    }
