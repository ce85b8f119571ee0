"""MARS for a numeric response, with a link and with intervals (spec/mars.md, M17 and M19)."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.glm.families import FAMILIES, MAX_LOG_MEAN
from hingebox_reference.glm.fit import fit_glm
from hingebox_reference.mars.fit import MarsFit, MarsJob, fit_mars
from hingebox_reference.mars.intervals import Spread, fit_spreads
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import predict
from hingebox_reference.weights import weighted_mean

RegressionFamily = Literal["gaussian", "poisson", "gamma"]

# Enough to keep a region of zero counts finite, and too little to move any other fit.
RIDGE = 1e-6


class MarsRegression(NamedTuple):
    fit: MarsFit
    """Its coefficients and limits are on the scale of the link."""
    family: RegressionFamily = "gaussian"
    converged: bool = True
    spreads: tuple[Spread, ...] = ()
    """One for each response, unless intervals were not asked for."""


def fit_regression(
    job: MarsJob, y: Floats, family: RegressionFamily = "gaussian", with_intervals: bool = True
) -> MarsRegression:
    fit = fit_mars(job, y)
    regression = MarsRegression(fit) if family == "gaussian" else _with_link(job, y, fit, family)
    if not with_intervals:
        return regression
    fitted = predict_mean(regression, job.table.values, job.kernels)
    return regression._replace(spreads=fit_spreads(job, fit, y - fitted))


def predict_mean(regression: MarsRegression, values: Floats, kernels: MarsKernels) -> Floats:
    return FAMILIES[regression.family].mean(predict(regression.fit.model, values, kernels))


def _with_link(job: MarsJob, y: Floats, fit: MarsFit, family: RegressionFamily) -> MarsRegression:
    """Keep the basis that least squares chose, and fit its coefficients by maximum likelihood."""
    link, model = FAMILIES[family].link, fit.model
    log_unit = link(weighted_mean(y, job.weights))
    design = job.kernels.basis(model.terms, job.table.values)
    glms = [
        fit_glm(design, y[:, [k]] / np.exp(log_unit[k]), job.weights, family, RIDGE)
        for k in range(y.shape[1])
    ]
    coef = np.hstack([glm.coef for glm in glms])
    coef[0] += log_unit
    ceiling = np.minimum(link(model.ceiling), MAX_LOG_MEAN)
    model = replace(model, coef=coef, floor=link(model.floor), ceiling=ceiling)
    converged = all(glm.converged for glm in glms) or not y.any()
    return MarsRegression(fit._replace(model=model), family, converged)
