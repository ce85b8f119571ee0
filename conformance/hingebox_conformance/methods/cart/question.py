"""What a CART case asks, what answers it, and how close the numbers must be."""

from typing import NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.cart.fit import CartJob, fit_classification, fit_regression, probabilities
from hingebox_reference.cart.kernels import CartKernels, NumpyKernels
from hingebox_reference.cart.model import Split, Tree, importances
from hingebox_reference.cart.settings import CartSettings
from hingebox_reference.folds import Fold

RULES = {
    "left_out": "T15",
    "nodes": "T10",
    "weight": "T2",
    "prediction": "T2",
    "risk": "T2",
    "gain": "T3",
    "cut": "T4",
    "room": "T4",
    "levels": "T5",
    "level_sides": "T5",
    "split": "T7",
    "surrogates": "T8",
    "agreement": "T8",
    "adjusted": "T8",
    "gap_side": "T9",
    "strengths": "T11",
    "n_leaves": "T11",
    "alphas": "T11",
    "risks": "T11",
    "cv_errors": "T12",
    "cv_standard_errors": "T12",
    "chosen": "T13",
    "leaves": "T9",
    "predictions": "T2",
    "probabilities": "T2",
    "importances": "T14",
}


class Inputs(NamedTuple):
    table: Table
    y: Floats
    """Responses, or class numbers from 0."""
    weights: Floats
    settings: CartSettings
    new_rows: Floats
    n_classes: int = 0
    priors: Floats | None = None
    loss: Floats | None = None
    folds: tuple[Fold, ...] = ()


class Visit(NamedTuple):
    """A node of the whole tree."""

    split: Split | None
    surrogates: tuple[Split, ...]
    gap_side: int
    weight: float
    prediction: float
    risk: float
    gain: float


class Answer(NamedTuple):
    left_out: tuple[int, ...]
    nodes: tuple[Visit, ...]
    strengths: Floats
    n_leaves: Ints
    alphas: Floats
    risks: Floats
    cv_errors: Floats
    cv_standard_errors: Floats
    chosen: int
    leaves: Ints
    """For the new rows, nodes of the pruned tree."""
    predictions: Floats
    probabilities: Floats | None
    importances: Floats


def run(inputs: Inputs, backend: Backend) -> Answer:
    kernels: CartKernels = backend.kernels("cart", NumpyKernels)
    order = kernels.sort_columns(inputs.table.values)
    job = CartJob(inputs.table, order, inputs.weights, inputs.settings, kernels, inputs.folds)
    if inputs.n_classes:
        classes = inputs.y.astype(np.int64)
        fit = fit_classification(job, classes, inputs.n_classes, inputs.priors, inputs.loss)
    else:
        fit = fit_regression(job, inputs.y)
    tree, (path, cv_errors, cv_standard_errors, chosen), _, _, left_out = fit.model
    leaves = kernels.find_leaves(tree, inputs.new_rows)
    return Answer(
        left_out,
        tuple(_visit(fit.whole, node) for node in range(len(fit.whole.right))),
        fit.strengths,
        path.n_leaves,
        path.alphas,
        path.risks,
        cv_errors,
        cv_standard_errors,
        chosen,
        leaves,
        tree.predictions[leaves],
        probabilities(fit.model, leaves) if inputs.n_classes else None,
        np.add(*importances(tree, len(inputs.table.n_levels))),
    )


def _visit(tree: Tree, node: int) -> Visit:
    splits = tree.splits_at(node)
    figures = (float(array[node]) for array in (tree.weights, tree.predictions, tree.risks))
    weight, prediction, risk = figures
    own, side, gain = splits[0] if splits else None, tree.gap_sides[node], tree.gains[node]
    return Visit(own, tuple(splits[1:]), int(side), weight, prediction, risk, float(gain))


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """Allow what the order of a sum can change (spec/cart.md, Conformance)."""
    root = answer.nodes[0]
    mean_risk = root.risk / root.weight
    largest = 0.0 if inputs.n_classes else float(np.abs(inputs.y[inputs.weights > 0]).max())
    gained = sum(node.gain for node in answer.nodes)
    per_row = Tolerance(1e-12 * mean_risk, 1e-9)
    return {
        "weight": Tolerance(0.0, 1e-11),
        "prediction": Tolerance(1e-12 * largest),
        "predictions": Tolerance(1e-12 * largest),
        "risk": Tolerance(1e-12 * root.risk, 1e-9),
        "gain": Tolerance(1e-11 * max(root.risk, gained), 1e-9),
        "agreement": Tolerance(1e-9),
        "adjusted": Tolerance(1e-9),
        "strengths": per_row,
        "alphas": per_row,
        "risks": per_row,
        "cv_errors": per_row,
        "cv_standard_errors": Tolerance(1e-7 * float(answer.cv_errors.max(initial=0.0)), 1e-9),
        "probabilities": Tolerance(1e-11),
        "importances": Tolerance(1e-8),
    }
