"""What a PRIM case asks, what answers it, and how close the numbers must be."""

from typing import Any, NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.methods.prim.by_hand import ByHand, Findings, run_by_hand
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.folds import Fold
from hingebox_reference.prim.fit import Against, PrimJob, fit_classification, fit_regression
from hingebox_reference.prim.kernels import NumpyKernels, PrimKernels
from hingebox_reference.prim.limits import Limit
from hingebox_reference.prim.model import apply, predict
from hingebox_reference.prim.settings import PrimSettings
from hingebox_reference.prim.trace import Attempt, Release
from hingebox_reference.weights import weighted_mean

RULES = {
    "attempts": "P12",
    "target": "P13",
    "peels": "P6",
    "weights": "P6",
    "means": "P6",
    "test_weights": "P7",
    "test_means": "P7",
    "test_deviations": "P7",
    "chosen": "P8",
    "pastes": "P9",
    "releases": "P10",
    "boxes": "P11",
    "outputs": "P14",
    "box_numbers": "P14",
    "predictions": "P14",
    "by_hand": "P15",
    "slopes": "P19",
    "peeled_columns": "P6",
    "coverages": "P15",
    "quasi_p": "P16",
    "standings": "P17",
    "p_value": "P17",
    "resampled_columns": "P18",
    "front_columns": "P20",
    "front_weights": "P20",
    "front_means": "P20",
}


class Inputs(NamedTuple):
    table: Table
    y: Floats
    weights: Floats
    settings: PrimSettings
    folds: tuple[Fold, ...]
    new_rows: Floats
    n_classes: int = 0
    """0 for regression; otherwise y holds class numbers."""
    baseline: int | None = None
    against: Against = "rest"
    by_hand: ByHand | None = None


class Bounds(NamedTuple):
    """A limit, less the slack that only printing needs."""

    column: int
    low: float
    high: float
    levels: tuple[int, ...] | None
    gaps: bool


class Round(NamedTuple):
    target: int
    peels: tuple[Bounds, ...]
    weights: Floats
    means: Floats
    test_weights: Floats
    test_means: Floats
    test_deviations: Floats
    chosen: int
    pastes: tuple[Bounds, ...]
    releases: tuple[Release, ...]


class Answer(NamedTuple):
    attempts: tuple[Round, ...]
    boxes: tuple[tuple[Bounds, ...], ...]
    outputs: Floats
    box_numbers: Ints
    predictions: Floats
    by_hand: Findings | None


def run(inputs: Inputs, backend: Backend) -> Answer:
    kernels: PrimKernels = backend.kernels("prim", NumpyKernels)
    order = kernels.sort_columns(inputs.table.values)
    job = PrimJob(inputs.table, order, inputs.weights, inputs.settings, kernels, inputs.folds)
    if inputs.n_classes:
        classes: Any = inputs.y.astype(np.int64), inputs.n_classes, inputs.baseline, inputs.against
        model, attempts = fit_classification(job, *classes)
    else:
        model, attempts = fit_regression(job, inputs.y)
    return Answer(
        tuple(map(_round, attempts)),
        tuple(map(_bounds, model.boxes)),
        model.outputs,
        apply(model, inputs.new_rows, kernels),
        predict(model, inputs.new_rows, kernels),
        inputs.by_hand and run_by_hand(job, inputs.y, inputs.by_hand),
    )


def _bounds(limits: tuple[Limit, ...]) -> tuple[Bounds, ...]:
    return tuple(Bounds(*limit[:5]) for limit in limits)


def _round(attempt: Attempt) -> Round:
    peels, weights, means, _, held_out = attempt.peeling
    test_weights = test_means = deviations = np.zeros(len(weights))
    if held_out is not None:
        test_weights, deviations = held_out.weights, np.sqrt(held_out.variances)
        test_means = np.where(test_weights > 0, held_out.lowest + held_out.excess, 0.0)
    tested = test_weights, test_means, deviations
    decided = attempt.chosen, _bounds(attempt.pastes), attempt.releases
    return Round(attempt.target, _bounds(peels), weights, means, *tested, *decided)


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """Limits are exact. Sums may differ by their rounding (spec/prim.md, Conformance)."""
    y = inputs.y[inputs.weights > 0]
    near = 1e-11 if inputs.n_classes else float(1e-11 * np.ptp(y) + 1e-13 * np.abs(y).max())
    means, sizes = (
        ["means", "test_means", "test_deviations", "outputs", "predictions"],
        ["weights", "test_weights"],
    )
    found = dict.fromkeys(means, Tolerance(near)) | dict.fromkeys(sizes, Tolerance(0.0, 1e-11))
    if answer.by_hand is None:
        return found
    z = inputs.settings.sign * y
    mean_excess = float(weighted_mean(z - z.min(), inputs.weights[inputs.weights > 0]))
    return found | {
        "slopes": Tolerance(1e-9 * float(np.abs(answer.by_hand.slopes).max(initial=0.0))),
        "coverages": Tolerance(1e-11 + (near / mean_excess if mean_excess else 0.0)),
        "quasi_p": Tolerance(1e-300, 1e-8),
        "standings": Tolerance(near, 1e-9),
        "front_weights": found["weights"],
        "front_means": found["means"],
    }
