"""The single expert that all starts begin from and all experts are drawn to (spec/hme.md, H9)."""

import numpy as np

from hingebox_reference.blocks import weighted_products
from hingebox_reference.hme.em import Run, advance
from hingebox_reference.hme.kernels import HmeKernels, Problem
from hingebox_reference.hme.maximize import MIN_VARIANCE
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.penalties import Penalties, Pooled
from hingebox_reference.hme.settings import HmeSettings
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.ties import first_lowest

RIDGE_SHARES = 10.0 ** (np.arange(4, -11, -1) / 2.0)
"""Of the number of rows: from 100 down to 1e-5."""
LOGISTIC_RIDGE = 1.0
LOGISTIC_PASSES = 50
MIN_EIGENVALUE = 1e-9


def fit_pooled(sample: Sample, kernels: HmeKernels) -> Pooled:
    linear = _ridge_by_gcv(sample)
    return _logistic(sample, linear.rank, kernels) if sample.is_classes else linear


def _logistic(sample: Sample, rank: int, kernels: HmeKernels) -> Pooled:
    zero = Pooled(np.zeros((len(sample.y), len(sample.design))), np.empty(0), rank)
    settings = HmeSettings(
        tol=1e-8, accelerate=False, expert_ridge=LOGISTIC_RIDGE / len(sample.design)
    )
    objective = Objective(Problem(sample, (), Penalties.of(zero, settings)), kernels)
    run = Run.beginning(objective.at(objective.neutral()))
    run = advance(objective, settings, LOGISTIC_PASSES, run)
    return zero._replace(coef=run.point.parameters.experts[0])


def _ridge_by_gcv(sample: Sample) -> Pooled:
    design, y, weights, _ = sample
    gram, moments = weighted_products(design, weights), (y * weights) @ design.T
    n_rows = float(weights.sum())

    # A fold's features are not centred, so take the means out first.
    means, y_means = gram[0, 1:] / n_rows, moments[:, 0] / n_rows
    spectrum, axes = np.linalg.eigh(gram[1:, 1:] - n_rows * np.outer(means, means))
    along = (moments[:, 1:] - n_rows * np.outer(y_means, means)) @ axes
    inverses = 1.0 / (spectrum + n_rows * RIDGE_SHARES[:, None])
    explained = along**2 @ (inverses * (2.0 - spectrum * inverses)).T
    rss = (y**2 @ weights - n_rows * y_means**2)[:, None] - explained
    spare = np.maximum(n_rows - 1.0 - (spectrum * inverses).sum(axis=1), 1e-3)
    errors = np.maximum(rss / n_rows, MIN_VARIANCE) * (n_rows / spare) ** 2

    best = [first_lowest(row.tolist(), 1e-6 * row.min()) for row in errors]
    slopes = (along * inverses[best]) @ axes.T
    coef = np.column_stack([y_means - slopes @ means, slopes])
    rank = 1 + int(np.sum(spectrum > MIN_EIGENVALUE * n_rows))
    return Pooled(coef, errors[np.arange(len(y)), best], rank)
