"""What a case on additive models asks, what answers it, and how close the numbers must be."""

from typing import NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance.suite import Tolerance
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.gam import model
from hingebox_reference.gam.fit import fit_gam
from hingebox_reference.gam.kernels import GamKernels, NumpyKernels
from hingebox_reference.gam.scoring import Step
from hingebox_reference.gam.settings import GamSettings, TermKind

RULES = {
    "kinds": "G1",
    "knots": "G3",
    "steps": "G12",
    "halvings": "G11",
    "deviance": "G10",
    "converged": "G12",
    "df": "G7",
    "constants": "G13",
    "contributions": "G14",
    "predictions": "G14",
    "z": "G13",
    "chi_square": "G13",
    "standard_errors": "G15",
}


class Inputs(NamedTuple):
    table: Table
    y: Floats
    """One number for each row; for the multinomial family, class numbers from 0."""
    weights: Floats
    settings: GamSettings
    new_rows: Floats
    offset: Floats | None = None


class Answer(NamedTuple):
    kinds: tuple[TermKind, ...]
    knots: tuple[Floats, ...]
    """For each spline, cyclic or not."""
    steps: tuple[Step, ...]
    converged: bool
    df: Floats
    """Terms by predictors, as are z and chi_square."""
    constants: Floats
    contributions: Floats
    """New rows by terms by predictors, as are the standard errors."""
    predictions: Floats
    """New rows by means, or by the probabilities of the classes."""
    z: Floats
    chi_square: Floats
    standard_errors: Floats


def run(inputs: Inputs, backend: Backend) -> Answer:
    kernels: GamKernels = backend.kernels("gam", NumpyKernels)
    table, y, weights, settings, rows, offset = inputs
    fit = fit_gam(table, y, weights, settings, kernels, offset)
    figures = [term.statistics for term in fit.terms]
    return Answer(
        tuple(term.kind for term in fit.terms),
        tuple(t.effect.curves[0].knots for t in fit.terms if t.kind in ("spline", "cyclic")),
        fit.steps,
        fit.converged,
        np.array([[own.df for own in term] for term in figures]),
        fit.constants,
        model.contributions(fit, rows, kernels).transpose(2, 0, 1),
        model.means(fit, model.predictors(fit, rows, kernels)),
        np.array([[own.slope / (own.slope_error or 1.0) for own in term] for term in figures]),
        np.array([[own.chi_square for own in term] for term in figures]),
        model.standard_errors(fit, rows, kernels).transpose(2, 0, 1),
    )


def tolerances(inputs: Inputs, answer: Answer) -> dict[str, Tolerance]:
    """The fit stops at about 1e-5 of the response's spread, so nothing finer is defined."""
    y, weights = inputs.y, inputs.weights
    is_gaussian = inputs.settings.family == "gaussian"
    unit = float(np.ptp(y if inputs.offset is None else y - inputs.offset)) if is_gaussian else 1.0
    # Where the data leave a term open, as with copied columns, its standard error shows it.
    sizes = unit + np.abs(answer.contributions) + answer.standard_errors
    by_row = 1e-5 * sizes.max(axis=(1, 2))
    slopes = 1.0 if is_gaussian else answer.predictions.max(axis=1)
    deviance = max(step.deviance for step in answer.steps)
    return {
        "deviance": Tolerance(1e-8 * (deviance + unit**2 * float(weights.sum())), 1e-6),
        "df": Tolerance(1e-4),
        "constants": Tolerance(1e-5 * unit, 1e-5 * (not is_gaussian) + 1e-14),
        "contributions": Tolerance(tuple(by_row.tolist())),
        "predictions": Tolerance(tuple((by_row * slopes).tolist()), 1e-14),
        "z": Tolerance(1e-3, 1e-4),
        "chi_square": Tolerance(1e-3, 1e-4),
        "standard_errors": Tolerance(1e-5 * unit, 1e-3),
    }
