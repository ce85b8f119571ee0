"""Prediction intervals from a model of the residuals' spread (spec/mars.md, M19)."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.fit import MarsFit, MarsJob, fit_mars
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel, predict
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.weights import HALF, even_sample

MOST_ROWS = 4000
MAX_LEVERAGE = 0.9
MAX_ALLOWANCE = 3.0
SPREAD_TERMS = 9
SPREAD_PENALTY = 6.0
LEAST_GAIN = 8.0
LEAST_ROOT_SHARE = 0.15

_NORMAL = NormalDist()
NORMAL_SCORES = np.linspace(-3.0, 3.0, 25)
_SHARES = np.array([_NORMAL.cdf(score) for score in NORMAL_SCORES])


class Spread(NamedTuple):
    root: MarsModel
    """Predicts the square root of a residual's size."""
    quantiles: Floats
    """Those of the residuals over their predicted size, at NORMAL_SCORES."""


def fit_spreads(job: MarsJob, fit: MarsFit, residuals: Floats) -> tuple[Spread, ...]:
    n_rows, size = float(job.weights.sum()), fit.trace.size
    table, order, weights, kernels = job.table, job.order, job.weights, job.kernels
    if n_rows > MOST_ROWS:
        rows, weights = even_sample(kernels.sort_columns(residuals[:, :1])[0], weights, MOST_ROWS)
        table, residuals = table.take(rows), residuals[rows]
        order = kernels.sort_columns(table.values)
    n_sampled = float(weights.sum())
    leverage = _leverage(kernels.basis(fit.model.terms, table.values), weights) * n_sampled / n_rows
    left_out = residuals / (1.0 - np.minimum(leverage, MAX_LEVERAGE))[:, None]

    # Leaving a row out of the coefficients does not leave it out of the choice of knots.
    allowance = _ratio(n_rows - size, n_rows - fit.trace.submodels[size - 1].parameters)
    settings = MarsSettings(
        max_degree=1,
        max_terms=SPREAD_TERMS,
        penalty=SPREAD_PENALTY,
        endspan=max(10, int(n_sampled / 20)),
        thresh=LEAST_GAIN / n_sampled,
        extrapolation=0.0,
    )
    spread_job = MarsJob(table, order, weights, settings, kernels)
    return tuple(_fit_spread(spread_job, errors * allowance) for errors in left_out.T)


def interval_offsets(spread: Spread, values: Floats, level: float, kernels: MarsKernels) -> Floats:
    """Return what to add to each row's prediction for the two ends of its interval."""
    score = -_NORMAL.inv_cdf((1.0 - level) / 2.0)
    ends = np.interp([-score, score], NORMAL_SCORES, spread.quantiles)
    ends *= max(1.0, score / NORMAL_SCORES[-1])
    sizes = predict(spread.root, values, kernels) ** 2
    return np.outer(sizes, [min(ends[0], 0.0), max(ends[1], 0.0)])


def _fit_spread(job: MarsJob, errors: Floats) -> Spread:
    roots = np.sqrt(np.abs(errors))
    n_rows = float(job.weights.sum())
    model, trace, _ = fit_mars(job, roots[:, None])
    model.floor[0] = max(LEAST_ROOT_SHARE * float(np.sum(job.weights * roots)) / n_rows, 1e-150)
    model.ceiling[0] = max(model.ceiling[0], model.floor[0])
    scaled = errors / predict(model, job.table.values, job.kernels)[:, 0] ** 2
    optimism = _ratio(n_rows, n_rows + 1.0 - trace.submodels[trace.size - 1].parameters)
    return Spread(model, _quantiles(scaled, job.weights) * optimism)


def _quantiles(values: Floats, weights: Floats) -> Floats:
    """Take the share p at rank p * (N + 1); beyond the sample, tails grow like a normal's."""
    rising = np.argsort(values)
    rising = rising[weights[rising] > 0]
    through = np.cumsum(weights[rising])
    total = float(through[-1])
    ranks = np.clip(_SHARES * (total + 1.0), 1.0, max(total, 1.0))
    whole = np.floor(ranks)
    places = np.searchsorted(through, [whole - 1.0 + HALF, whole + HALF])
    low, high = values[rising[np.minimum(places, len(rising) - 1)]]
    reach = _NORMAL.inv_cdf(max(total, 2.0) / (max(total, 2.0) + 1.0))
    quantiles: Floats = low + (ranks - whole) * (high - low)
    return quantiles * np.maximum(1.0, np.abs(NORMAL_SCORES) / reach)


def _leverage(basis: Floats, weights: Floats) -> Floats:
    """Return the leverage of one copy of each row; terms that a sample lacks are ignored."""
    gram = basis.T @ (basis * weights[:, None])
    scales = 1.0 / np.sqrt(np.maximum(np.diag(gram), 1e-300))
    gram = gram * scales * scales[:, None] + 1e-11 * np.eye(len(gram))
    whitened = (np.linalg.inv(np.linalg.cholesky(gram)) * scales) @ basis.T
    leverage: Floats = np.einsum("ji,ji->i", whitened, whitened)
    return leverage * np.minimum(weights, 1.0)


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if numerator < MAX_ALLOWANCE * denominator else MAX_ALLOWANCE
