"""What an imputation case asks, what answers it, and how close the numbers must be."""

from typing import NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.impute.fit import fit_imputation
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.learners import ColumnModel, Kernels
from hingebox_reference.impute.model import fill
from hingebox_reference.impute.settings import ImputeSettings, Strategy
from hingebox_reference.impute.trace import StopReason

RULES = {
    "typical": "I1",
    "scales": "I1",
    "levels": "I1",
    "strategy": "I12",
    "changes": "I6",
    "stop": "I6",
    "clusters": "I9",
    "models": "I7",
    "inputs": "I10",
    "errors": "I10",
    "blend": "I11",
    "fills": "I13",
}


class Inputs(NamedTuple):
    table: Table
    weights: Floats
    settings: ImputeSettings
    new_rows: Floats
    folds: tuple[Fold, ...] = ()
    draws: tuple[Floats, ...] = ()
    """For each fold, one for each cluster."""


class Outline(NamedTuple):
    """The decisions in one column's models."""

    column: int
    inputs: tuple[int, ...]
    splits: tuple[int, ...] | None
    """The input of each of the tree's splits, a node before its left and right subtrees."""
    terms: tuple[tuple[int, ...], ...] | None
    """The inputs of each MARS term's factors."""


class Answer(NamedTuple):
    typical: tuple[float, ...]
    scales: tuple[float, ...]
    levels: tuple[tuple[int, ...], ...]
    strategy: Strategy
    changes: tuple[float, ...]
    stop: StopReason
    clusters: tuple[int, ...]
    """The number of clusters in each mixture."""
    errors: Floats | None
    blend: Floats | None
    models: tuple[Outline, ...]
    fills: tuple[Floats, ...]
    """For each column, the values of its gaps: in the table, and then in the new rows."""


def run(inputs: Inputs, backend: Backend) -> Answer:
    table, weights, settings, new_rows, folds, draws = inputs
    kernels = Kernels.chosen_by(backend.kernels)
    model = fit_imputation(ImputeJob(table, weights, settings, kernels, folds, draws))
    values = np.vstack([table.values, new_rows])
    filled = fill(model, values, kernels)
    return Answer(
        tuple(facts.typical for facts in model.columns),
        tuple(facts.scale for facts in model.columns),
        tuple(facts.levels for facts in model.columns),
        model.strategy,
        *model.rounds,
        tuple(len(one.scores) for member in model.members for one in member.mixtures),
        None if model.blend is None else model.blend.errors,
        None if model.blend is None else model.blend.weights,
        tuple(_outline(one) for member in model.members for one in member.models),
        tuple(new[np.isnan(old)] for old, new in zip(values.T, filled.T, strict=True)),
    )


def _outline(model: ColumnModel) -> Outline:
    column, inputs, tree, mars = model
    splits = None if tree is None else tuple(tree.splits.columns.tolist())
    terms = None if mars is None else tuple(tuple(f.column for f in term) for term in mars.terms)
    return Outline(column, inputs, splits, terms)


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """CART and MARS read fills on a grid, so rounding can move their inputs by a whole step."""
    share = {"mean": 1e-12, "median": 1e-12, "linear": 1e-6}.get(answer.strategy, 1e-4)
    return {
        "typical": Tolerance(tuple(1e-12 * scale for scale in answer.scales), 1e-15),
        "scales": Tolerance(0.0, 1e-12),
        "changes": Tolerance(share, share),
        "errors": Tolerance(share, share),
        "blend": Tolerance(1e-3),
        "fills": Tolerance(tuple(share * scale for scale in answer.scales), 1e-15),
    }
