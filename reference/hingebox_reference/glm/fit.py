"""Penalized maximum likelihood by Newton's method with step halving (spec/glm.md, L2 and L3)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.glm.families import FAMILIES, Family, FamilyName, Multinomial
from hingebox_reference.weights import weighted_mean

MAX_ITERATIONS = 100
MAX_HALVINGS = 40
TOLERANCE = 1e-10


class GlmFit(NamedTuple):
    coef: Floats
    """Columns of the design by columns of the response."""
    deviance: float
    converged: bool


def fit_glm(design: Floats, y: Floats, weights: Floats, name: FamilyName, ridge: float) -> GlmFit:
    """Minimize the deviance plus `ridge` times the variance of the linear predictor.

    The design's columns are independent and the first is the constant. Penalizing the predictor
    rather than the coefficients is free of units, and keeps separated classes finite.
    """
    if not weights.all():
        design, y, weights = (values[weights > 0] for values in (design, y, weights))
    family = FAMILIES[name]
    to_standard = whitening(design, weights)
    standard = (to_standard.T @ design.T).T
    penalty = ridge * _variance_form(family, design.shape[1], y.shape[1])

    def objective(coef: Floats) -> float:
        flat = coef.ravel(order="F")
        return float(weights @ family.deviance(y, standard @ coef) + flat @ penalty @ flat)

    coef = np.zeros((design.shape[1], y.shape[1]))
    coef[0] = family.link(weighted_mean(y, weights))
    null = current = objective(coef)
    converged = False
    for _ in range(MAX_ITERATIONS):
        gradient, information = normal_equations(standard, y, weights, family, standard @ coef)
        gradient -= penalty @ coef.ravel(order="F")
        flat_step = np.linalg.solve(information + penalty, gradient)
        step = flat_step.reshape(coef.shape, order="F")
        if converged := bool(flat_step @ gradient <= TOLERANCE * null):
            coef = coef + step
            break
        for _ in range(MAX_HALVINGS):
            if (trial := objective(coef + step)) <= current:
                coef, current = coef + step, trial
                break
            step = step / 2.0
        else:
            break
    deviance = float(weights @ family.deviance(y, standard @ coef))
    return GlmFit(to_standard @ coef, deviance, converged)


def normal_equations(
    design: Floats, y: Floats, weights: Floats, family: Family, predictor: Floats
) -> tuple[Floats, Floats]:
    """Return the log-likelihood's gradient and negated Hessian, one response after another."""
    n_columns, n_responses = design.shape[1], y.shape[1]
    slopes, curvatures = family.derivatives(y, predictor)
    gradient = (design.T @ (slopes * weights[:, None])).ravel(order="F")
    blocks = np.zeros((n_responses, n_columns, n_responses, n_columns))
    for k in range(n_responses):
        rooted = design * np.sqrt(weights * curvatures[:, k])[:, None]
        blocks[k, :, k] = rooted.T @ rooted
        for other in range(k if isinstance(family, Multinomial) else 0):
            shared = weights * (y[:, k] - slopes[:, k]) * (y[:, other] - slopes[:, other])
            rooted = design * np.sqrt(np.maximum(shared, 0.0))[:, None]
            blocks[k, :, other] = blocks[other, :, k] = -(rooted.T @ rooted)
    return gradient, blocks.reshape(len(gradient), len(gradient))


def whitening(design: Floats, weights: Floats) -> Floats:
    """Return T such that design @ T is the constant, then uncorrelated columns of variance 1."""
    triangle = np.linalg.qr(design * np.sqrt(weights / weights.sum())[:, None], mode="r")
    inverse: Floats = np.linalg.inv(triangle * np.sign(np.diag(triangle))[:, None])
    return inverse


def _variance_form(family: Family, n_columns: int, n_responses: int) -> Floats:
    """The predictor's variance as a quadratic form; classes are centred, so none is special."""
    between = np.eye(n_responses)
    if isinstance(family, Multinomial):
        between = 2.0 * (between - 1.0 / (n_responses + 1))
    return np.kron(between, np.diag((np.arange(n_columns) > 0).astype(np.float64))).astype(float)
