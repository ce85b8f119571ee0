"""Penalized maximum likelihood by Newton's method with step halving (spec/glm.md, L2 and L3)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.blocks import compress, row_slices
from hingebox_reference.glm.families import (
    FAMILIES,
    Family,
    FamilyName,
    Multinomial,
    between_classes,
)
from hingebox_reference.weights import weighted_mean

MAX_ITERATIONS = 100
MAX_HALVINGS = 40
TOLERANCE = 1e-10
# The whole Hessian costs the square of the number of classes.
MOST_DIRECT_RESPONSES = 7
ROUGHEST_STEP = 1e-2
ROWS_PER_BLOCK = 4096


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
    is_classes, n_responses = isinstance(family, Multinomial), y.shape[1]
    penalty = ridge * (between_classes(n_responses) if is_classes else np.eye(n_responses))
    many_classes = is_classes and n_responses > MOST_DIRECT_RESPONSES
    newton_step = _step_by_conjugate_gradients if many_classes else _direct_step

    def objective(coef: Floats) -> float:
        deviance = weights @ family.deviance(y, (coef.T @ standard.T).T)
        return float(deviance + np.sum(coef * _penalized(coef, penalty)))

    coef = np.zeros((design.shape[1], y.shape[1]))
    coef[0] = family.link(weighted_mean(y, weights))
    null = current = objective(coef)
    converged = False
    for _ in range(MAX_ITERATIONS):
        gradient, step = newton_step(standard, y, weights, family, coef, penalty)
        if converged := bool(np.sum(step * gradient) <= TOLERANCE * null):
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
    triangle, shares = design[:0], weights / weights.sum()
    for rows in row_slices(len(design), ROWS_PER_BLOCK):
        triangle = compress(triangle, design[rows], shares[rows])
    return np.linalg.inv(triangle * np.sign(np.diag(triangle))[:, None]).astype(np.float64)


def _penalized(coef: Floats, penalty: Floats) -> Floats:
    """Return half the penalty's gradient. It leaves the constant alone."""
    return np.vstack([np.zeros_like(coef[0]), coef[1:] @ penalty])


def _direct_step(
    design: Floats, y: Floats, weights: Floats, family: Family, coef: Floats, penalty: Floats
) -> tuple[Floats, Floats]:
    """Return the penalized log-likelihood's gradient, and Newton's step."""
    flat = -_penalized(coef, penalty).ravel(order="F")
    information = np.kron(penalty, np.diag(np.arange(len(coef)) > 0))
    for rows in row_slices(len(design), ROWS_PER_BLOCK):
        block = design[rows]
        gradient, curvature = normal_equations(block, y[rows], weights[rows], family, block @ coef)
        flat += gradient
        information += curvature
    step: Floats = np.linalg.solve(information, flat).astype(np.float64)
    return flat.reshape(-1, len(coef)).T, step.reshape(-1, len(coef)).T


def _step_by_conjugate_gradients(
    design: Floats, y: Floats, weights: Floats, family: Family, coef: Floats, penalty: Floats
) -> tuple[Floats, Floats]:
    """The same for many classes, with each class's own block of the Hessian as preconditioner."""
    slopes, curvatures = family.derivatives(y, design @ coef)
    means = y - slopes
    weighted = means * weights[:, None]
    gradient = design.T @ (slopes * weights[:, None]) - _penalized(coef, penalty)
    blocks = [(design.T * (weights * column)) @ design for column in curvatures.T]
    inverses = np.linalg.inv(blocks + (penalty[0, 0] + 1e-12) * np.eye(len(coef)))

    step, direction, residual = np.zeros_like(coef), np.zeros_like(coef), gradient
    first = previous = 0.0
    for _ in range(coef.size):
        guess = np.einsum("kij,jk->ik", inverses, residual)
        size = float(np.sum(guess * residual))
        first = first or size
        # Steps far from the optimum may be rough; the last ones are exact.
        if size <= first * min(ROUGHEST_STEP, max(first, 1e-6)):
            break
        direction, previous = guess + direction * size / (previous or size), size
        change = design @ direction
        change -= np.einsum("ik,ik->i", means, change)[:, None]
        product = design.T @ (weighted * change) + _penalized(direction, penalty)
        length = size / np.sum(direction * product)
        step, residual = step + length * direction, residual - length * product
    return gradient, step
