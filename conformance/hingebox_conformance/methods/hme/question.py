"""What an HME case asks, what answers it, and how close the numbers must be."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.hme.distribution import Mixture
from hingebox_reference.hme.features import design, learn_features
from hingebox_reference.hme.fit import HmeFit, HmeJob, fit_hme
from hingebox_reference.hme.kernels import HmeKernels, NumpyKernels
from hingebox_reference.hme.model import expert_priors, explain, predict
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.hme.trace import Rounds

RULES = {
    "shape_scores": "H12",
    "shape": "H12",
    "rounds": "H11",
    "log_likelihoods": "H5",
    "objectives": "H4",
    "converged": "H7",
    "gates": "H6",
    "experts": "H6",
    "variances": "H6",
    "priors": "H2",
    "predictions": "H13",
    "log_densities": "H3",
    "spreads": "H14",
    "quantiles": "H14",
    "final_objective": "H8",
}
LIKELIHOOD = 1e-8
COEFFICIENT = 1e-6
EXPLAINED_ROWS = 3


class Inputs(NamedTuple):
    table: Table
    y: Floats
    """Rows by responses. For classes, one column of class numbers from 0."""
    n_classes: int
    """0 for responses."""
    weights: Floats
    settings: HmeSettings
    draws: Floats
    """Starts by experts by features; any further columns are ignored."""
    new_rows: Floats
    responsibilities: Floats | None = None
    """Rows by experts. If given, they are the only start."""
    folds: tuple[Fold, ...] = ()
    share: float | None = None
    """Ask for the new rows' variances, and for this quantile."""


class Passes(NamedTuple):
    shape_scores: tuple[float, ...]
    shape: Shape
    rounds: Rounds
    log_likelihoods: Floats
    objectives: Floats
    converged: bool
    gates: Floats
    experts: Floats
    variances: Floats
    priors: Floats
    predictions: Floats
    log_densities: Floats
    """Of the first three rows of positive weight."""
    spreads: Floats | None
    quantiles: Floats | None


class Answer(NamedTuple):
    plain: Passes | None
    """None for an accelerated fit, which is judged by where it ends."""
    final_objective: float


def run(inputs: Inputs, backend: Backend) -> Answer:
    kernels: HmeKernels = backend.kernels("hme", NumpyKernels)
    table, y, n_classes, weights, settings, draws, _, responsibilities, folds, _ = inputs
    job = HmeJob(
        settings, kernels, len(draws), lambda size: draws[:, :, : size[2]], responsibilities, folds
    )
    fit = fit_hme(job, table, y, weights, n_classes)
    plain = None if settings.accelerate else _passes(inputs, fit)
    return Answer(plain, float(fit.trace.objectives[-1]))


def _passes(inputs: Inputs, fit: HmeFit) -> Passes:
    (model, trace), rows = fit, inputs.new_rows
    first = np.flatnonzero(inputs.weights)[:EXPLAINED_ROWS]
    spreads = quantiles = None
    if inputs.share is not None:
        mixture = Mixture.at(model, rows)
        normal_cdf = np.vectorize(lambda t: math.erfc(-t / math.sqrt(2.0)) / 2.0)
        spreads, quantiles = mixture.variance(), mixture.quantile(inputs.share, normal_cdf)
    return Passes(
        tuple(score for _, score in trace.shapes),
        model.shape,
        trace.rounds,
        trace.log_likelihoods,
        trace.objectives,
        trace.converged,
        *model.parameters,
        expert_priors(model, rows),
        predict(model, rows),
        explain(model, inputs.table.values[first], inputs.y[first])[0],
        spreads,
        quantiles,
    )


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """A total can cross 0, so its bound is relative to it plus a little for each row."""
    used, n_rows = inputs.weights > 0, float(inputs.weights.sum())
    total = Tolerance(LIKELIHOOD * n_rows / 10.0, LIKELIHOOD)
    if inputs.settings.accelerate:
        # However small `tol` is, rounding remains.
        return {"final_objective": Tolerance(max(inputs.settings.tol, LIKELIHOOD / 10.0) * n_rows)}
    features = learn_features(inputs.table.take(used), inputs.weights[used])
    reach = COEFFICIENT * np.abs(design(features, inputs.new_rows)).sum(axis=0)
    unit = 1.0 if inputs.n_classes else float(np.ptp(inputs.y[used], axis=0).max()) or 1.0
    coefficient = Tolerance(COEFFICIENT, COEFFICIENT)
    return {
        **dict.fromkeys(["shape_scores", "log_likelihoods", "objectives"], total),
        **dict.fromkeys(["gates", "experts", "log_densities"], coefficient),
        "final_objective": total,
        "variances": Tolerance(0.0, COEFFICIENT),
        "priors": Tolerance(tuple(reach.tolist())),
        "predictions": Tolerance(tuple((unit * reach).tolist()), 1e-14),
        "quantiles": Tolerance(tuple((unit * reach).tolist()), 1e-14),
        "spreads": Tolerance(tuple((unit**2 * reach).tolist()), COEFFICIENT),
    }
