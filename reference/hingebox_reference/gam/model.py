"""A fitted additive model, and what can be computed from it (spec/gam.md, G14 and G15)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.curves import Bundle, Shape
from hingebox_reference.gam.kernels import GamKernels
from hingebox_reference.gam.scoring import Step
from hingebox_reference.gam.settings import TermKind
from hingebox_reference.glm.families import FAMILIES, FamilyName, softmax


class Statistics(NamedTuple):
    """One term in one predictor."""

    df: float = 0.0
    slope: float = 0.0
    slope_error: float = 0.0
    chi_square: float = 0.0
    """Tests the bends of a spline, and all of a cyclic spline, a factor or a surface."""
    test_df: float = 0.0
    gap_effect: float = 0.0
    deviation: float = 0.0
    """The term's standard deviation over the training rows."""


class Term(NamedTuple):
    kind: TermKind
    columns: tuple[int, ...]
    effect: Shape
    """One function for each predictor."""
    statistics: tuple[Statistics, ...]
    rug: Floats
    """Quantiles of a numeric column, or the weights of a factor's levels and then of its gaps."""


class Uncertainty(NamedTuple):
    """Of one predictor."""

    shapes: tuple[Shape, ...]
    """For each term, the functions with a joint covariance, then the deviation of the rest."""
    root: Floats
    """Row by row, the lower triangle of R, where R'R is the covariance; the constant is first."""


@dataclass(frozen=True)
class GamModel:
    family: FamilyName
    constants: Floats
    terms: tuple[Term, ...]
    floor: float
    ceiling: float
    """The predictor, without any offset, is kept between these."""
    has_offset: bool
    dispersion: float
    null_deviance: float
    steps: tuple[Step, ...]
    converged: bool
    uncertainties: tuple[Uncertainty, ...]

    @cached_property
    def effects(self) -> Bundle:
        return Bundle([term.effect for term in self.terms])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "effects"}


def contributions(model: GamModel, values: Floats, kernels: GamKernels) -> Floats:
    """Return terms by predictors by rows."""
    found = np.empty((len(model.terms) * len(model.constants), len(values)))
    for rows, functions in model.effects.chunks(values, kernels.evaluate):
        found[:, rows] = functions
    return found.reshape(len(model.terms), len(model.constants), len(values))


def predictors(model: GamModel, values: Floats, kernels: GamKernels) -> Floats:
    """Return predictors by rows, without any offset."""
    sums = np.empty((len(model.constants), len(values)))
    for rows, functions in model.effects.chunks(values, kernels.evaluate):
        functions.reshape(len(model.terms), len(sums), -1).sum(axis=0, out=sums[:, rows])
    sums += model.constants[:, None]
    return np.minimum(np.maximum(sums, model.floor, out=sums), model.ceiling, out=sums)


def means(model: GamModel, links: Floats) -> Floats:
    """Turn predictors by rows into rows by means, or rows by the classes' probabilities."""
    return (
        softmax(links.T) if model.family == "multinomial" else FAMILIES[model.family].mean(links.T)
    )


def standard_errors(
    model: GamModel, values: Floats, kernels: GamKernels, by_term: bool = True
) -> Floats:
    """Return terms by predictors by rows; or, for the whole predictor, one such layer."""
    errors = np.empty((len(model.terms) if by_term else 1, len(model.constants), len(values)))
    for k, (shapes, packed) in enumerate(model.uncertainties):
        bundle = Bundle(shapes)
        size = 1 + bundle.starts[-1] - len(shapes)
        root = np.zeros((size, size))
        root[np.tril_indices(size)] = packed
        unit = float(abs(root).max()) or 1.0
        root /= unit
        rests = np.array(bundle.starts[1:]) - 1
        spans = [slice(start, rest) for start, rest in zip(bundle.starts, rests, strict=False)]
        own = [root[:, 1 + s.start - at : 1 + s.stop - at] for at, s in enumerate(spans)]
        if by_term:
            own = [np.asarray(np.linalg.qr(r, mode="r")) if r.size else r[:0] for r in own]
        for rows, functions in bundle.chunks(values, kernels.evaluate):
            if by_term:
                parts = [part @ functions[span] for part, span in zip(own, spans, strict=True)]
                joint = unit * np.array([np.linalg.norm(part, axis=0) for part in parts])
                errors[:, k, rows] = np.hypot(joint, functions[rests])
            else:
                whole = root[:, :1] + root[:, 1:] @ np.delete(functions, rests, axis=0)
                rest = np.hypot.reduce(functions[rests], axis=0, initial=0.0)
                errors[0, k, rows] = np.hypot(unit * np.linalg.norm(whole, axis=0), rest)
    return errors
