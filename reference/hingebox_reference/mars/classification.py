"""MARS for classes: one basis fitted to class indicators, and three ways to use it (M18)."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.glm.families import softmax
from hingebox_reference.glm.fit import fit_glm, whitening
from hingebox_reference.mars.fit import MarsFit, MarsJob, fit_mars
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import predict
from hingebox_reference.weights import weighted_mean

Decision = Literal["logistic", "indicators", "optimal_scoring"]

DEFAULT_RIDGE = 0.5
MAX_SCORE = 1e100
# A discriminant direction explains at least this share of its variance, and leaves at least this.
LEAST_SHARE = 1e-8


class MarsClassification(NamedTuple):
    fit: MarsFit
    """Its model gives a score for each class, or with two classes one for the second."""
    decision: Decision
    converged: bool = True
    discriminants: Floats | None = None
    """For optimal scoring, the coefficients of the discriminant coordinates."""


def fit_classification(
    job: MarsJob,
    classes: Ints,
    n_classes: int,
    decision: Decision = "logistic",
    ridge: float = DEFAULT_RIDGE,
) -> MarsClassification:
    """Fit class numbers from 0. A class may have no weight, as in a bootstrap sample."""
    indicators = (classes[:, None] == np.arange(n_classes)).astype(np.float64)
    priors = weighted_mean(indicators, job.weights)
    if decision == "optimal_scoring":
        return _optimal_scoring(job, indicators, priors)
    fit = fit_mars(job, indicators[:, 1:] if n_classes == 2 else indicators)
    if decision == "indicators":
        return MarsClassification(_with_scores(fit, fit.model.coef), decision)

    seen = np.flatnonzero(priors)
    coef, converged = np.zeros((fit.trace.size, n_classes)), True
    if len(seen) > 1:
        design = job.kernels.basis(fit.model.terms, job.table.values)
        glm = fit_glm(design, indicators[:, seen[1:]], job.weights, "multinomial", ridge)
        coef[:, seen[1:]], converged = glm.coef, glm.converged
    coef[:, seen] -= coef[:, seen].mean(axis=1, keepdims=True)
    return MarsClassification(_with_scores(fit, _log_odds(coef, priors)), decision, converged)


def predict_probabilities(
    classification: MarsClassification, values: Floats, kernels: MarsKernels
) -> Floats:
    scores = predict(classification.fit.model, values, kernels)
    if classification.decision != "indicators":
        return softmax(scores)
    if scores.shape[1] == 1:
        scores = np.hstack([1.0 - scores, scores])
    positive = np.maximum(scores, 1e-300)
    probabilities: Floats = positive / positive.sum(axis=1, keepdims=True)
    return probabilities


def _optimal_scoring(job: MarsJob, indicators: Floats, priors: Floats) -> MarsClassification:
    """Flexible discriminant analysis (ESL 12.5): linear discriminant analysis on the basis."""
    scale = np.divide(1.0, np.sqrt(priors), out=np.zeros_like(priors), where=priors > 0)
    fit = fit_mars(job, indicators * scale)
    design = job.kernels.basis(fit.model.terms, job.table.values)
    to_standard = whitening(design, job.weights)[:, 1:]
    shares = job.weights / job.weights.sum()
    class_means = (indicators * shares[:, None]).T @ (design @ to_standard) * scale[:, None] ** 2
    _, correlations, directions = np.linalg.svd(class_means * np.sqrt(priors)[:, None], False)
    explained = np.minimum(correlations**2, 1.0 - LEAST_SHARE)
    kept = explained > LEAST_SHARE
    unit_within = directions[kept].T / np.sqrt(1.0 - explained[kept])
    centroids = class_means @ unit_within
    # An axis has no sign of its own: put the first class that lies off its centre below it.
    first = (np.abs(centroids) > 1e-6 * np.abs(centroids).max(axis=0)).argmax(axis=0)
    signs = -np.sign(centroids[first, np.arange(len(first))])
    discriminants, centroids = to_standard @ unit_within * signs, centroids * signs

    coef = discriminants @ centroids.T
    coef[0] += np.log(np.where(priors > 0, priors, 1.0)) - np.sum(centroids**2, axis=1) / 2.0
    scored = _with_scores(fit, _log_odds(coef, priors))
    return MarsClassification(scored, "optimal_scoring", True, discriminants)


def _log_odds(coef: Floats, priors: Floats) -> Floats:
    """Rule out the classes that had no weight, and keep one column if there are just two."""
    coef[0, priors == 0] = -MAX_SCORE
    return coef[:, 1:] - coef[:, :1] if len(priors) == 2 else coef


def _with_scores(fit: MarsFit, coef: Floats) -> MarsFit:
    limit = np.full(coef.shape[1], MAX_SCORE)
    return fit._replace(model=replace(fit.model, coef=coef, floor=-limit, ceiling=limit))
