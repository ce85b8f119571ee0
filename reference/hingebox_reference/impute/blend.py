"""Blend the candidates for each column by their held-out errors (spec/impute.md, I11)."""

from functools import partial
from itertools import product

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.job import ImputeJob
from hingebox_reference.impute.members import Task, try_candidates
from hingebox_reference.impute.model import CANDIDATES, Blend, Imputation, Member

# As if this many more cells had shown the candidates' errors to be equal and unrelated.
PRIOR_CELLS = 10.0
LEAST_RIDGE = 1e-6
LEAST_WEIGHT = 0.02
# Errors are those of single members, but fills average them all, which helps flexible models most.
AVERAGING_GAINS = np.array([1.0, 1.0, 1.5, 1.3, 1.2])

_SUBSETS = np.array(list(product([0.0, 1.0], repeat=len(CANDIDATES)))[1:])


def fit_blend(job: ImputeJob, coding: Coding) -> Imputation:
    tasks = [
        Task.of(coding, job.table.values, job.weights, fold, draws)
        for fold, draws in zip(job.folds, job.draws, strict=True)
    ]
    trials = job.mapper(partial(try_candidates, coding, job.settings, job.kernels), tasks)
    products = np.sum([trial.products for trial in trials], axis=0)
    tested = np.sum([trial.tested for trial in trials], axis=0)
    is_fitted = np.all([trial.is_fitted for trial in trials], axis=0)

    weights = np.zeros((len(tested), len(CANDIDATES)))
    errors = np.zeros((len(tested), len(CANDIDATES) + 1))
    for column, variance in enumerate(coding.by_column(coding.variances)):
        if not (is_fitted[column] and tested[column]):
            weights[column, CANDIDATES.index("linear" if variance else "mean")] = 1.0
            errors[column] = np.nan
            continue
        relative = products[column] / (tested[column] * variance)
        weights[column] = blend_weights(relative, float(tested[column]))
        errors[column] = *np.diag(relative), weights[column] @ relative @ weights[column]
    members = tuple(_without_unused(trial.member, weights) for trial in trials)
    rounds = max((t.rounds for t in trials), key=lambda r: (len(r.changes), r.stop == "max_iter"))
    return Imputation("auto", tuple(coding.columns), members, rounds, Blend(weights, errors))


def blend_weights(products: Floats, n_cells: float) -> Floats:
    """Return weights of 0 or more that sum to 1 and give the least squared error.

    The best ones have no constraint but their sum on some subset, so every subset is tried.
    """
    identity = np.eye(len(products))
    ridge = LEAST_RIDGE + np.diag(products).min() * PRIOR_CELLS / n_cells
    systems = _SUBSETS[:, :, None] * products * _SUBSETS[:, None, :] + ridge * identity
    solutions = np.linalg.solve(systems, _SUBSETS[:, :, None])[:, :, 0]
    # A solution's sum is the reciprocal of its error.
    sums = np.where(solutions.min(axis=1) >= 0.0, solutions.sum(axis=1), 0.0)
    weights: Floats = solutions[sums.argmax()] * AVERAGING_GAINS
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0.0
    return weights / float(weights.sum())


def _without_unused(member: Member, weights: Floats) -> Member:
    by_name = dict(zip(CANDIDATES, weights.T, strict=True))
    models = [
        model._replace(
            tree=model.tree if by_name["cart"][model.column] else None,
            mars=model.mars if by_name["mars"][model.column] else None,
        )
        for model in member.models
    ]
    return member._replace(models=tuple(m for m in models if m.tree or m.mars))
