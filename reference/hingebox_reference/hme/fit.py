"""Fit a mixture: race the starts, finish the best, and choose among shapes (spec/hme.md)."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold, Mapper, in_turn, usable_folds
from hingebox_reference.hme.em import Run, advance
from hingebox_reference.hme.features import centre_and_scale, design, distinct, learn_features
from hingebox_reference.hme.kernels import HmeKernels, Problem
from hingebox_reference.hme.model import HmeModel, Responses, standardized
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.penalties import Penalties
from hingebox_reference.hme.pooled import fit_pooled
from hingebox_reference.hme.reach import learn_reach
from hingebox_reference.hme.restarts import TIE, Race, auto_starts
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.hme.starts import from_responsibilities
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.hme.trace import HmeTrace, Rounds, ShapeScore
from hingebox_reference.memory import check_memory
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ranges import prediction_limits
from hingebox_reference.ties import first_lowest


class HmeFit(NamedTuple):
    model: HmeModel
    trace: HmeTrace


class HmeJob(NamedTuple):
    settings: HmeSettings
    kernels: HmeKernels
    n_starts: int | None
    """None follows the size of an expert."""
    draw: Callable[[tuple[int, int, int]], Floats]
    """Returns standard normal draws of the given shape: starts by experts by features."""
    responsibilities: Floats | None = None
    """Rows by experts. If given, they are the only start."""
    folds: Sequence[Fold] = ()
    mapper: Mapper = in_turn
    progress: Progress = silent
    mapped_kernels: HmeKernels | None = None
    """For the jobs of the mapper, which may already keep every core busy."""


class _Search(NamedTuple):
    sample: Sample
    settings: HmeSettings
    kernels: HmeKernels
    draws: Floats


def fit_hme(job: HmeJob, table: Table, y: Floats, weights: Floats, n_classes: int = 0) -> HmeFit:
    """Fit rows by responses, or one column of class numbers if `n_classes` is not 0."""
    settings, used = job.settings, weights > 0
    if not used.all():
        table, y = table.take(used), y[used]
    features = learn_features(table, weights[used])
    responses = _learn_responses(y[:, :0] if n_classes else y, weights[used], settings)
    n_experts = max(map(math.prod, settings.shapes))
    n_scores, n_features = max(1, n_classes - 1), len(features.columns) + 1
    n_starts = job.n_starts or auto_starts(n_scores * n_features)
    _check_size(y.shape, (n_starts, n_experts, n_features), n_scores, settings)
    inputs = design(features, table.values)
    if not (kept := distinct(inputs, weights[used])).all():
        features, inputs = features.take(kept), inputs[np.append(True, kept)]
    draws = job.draw((n_starts, n_experts, len(inputs)))
    outputs = standardized(responses, y, n_classes - 1)
    sample = Sample(inputs, outputs, weights[used], n_classes > 0)
    search = _Search(sample, settings, job.mapped_kernels or job.kernels, draws)
    unit = float(sample.weights.sum() * np.log(responses.scales).sum())

    shape, scores = settings.shapes[0], []
    if len(settings.shapes) > 1:
        usable = usable_folds(job.folds, weights)[0] if settings.criterion == "cv" else []
        folds = [_fold_weights(fold, weights)[:, used] for fold in usable]
        scores = [score + 2.0 * unit for score in _score_shapes(search, folds, job)]
        shape = settings.shapes[first_lowest(scores, TIE * sample.weights.sum())]

    objective = _objective(search, shape)
    rounds: Rounds = ()
    if job.responsibilities is None:
        run, rounds = Race(objective, settings, job.mapper, job.progress).best_of(draws)
    else:
        given = np.ascontiguousarray(job.responsibilities[used].T)
        run = Run.beginning(objective.at(from_responsibilities(objective, given)))
    objective.kernels = job.kernels
    run = advance(objective, settings, settings.max_iter, run, job.progress)
    trace = HmeTrace(
        tuple(map(ShapeScore, settings.shapes, scores, strict=False)),
        rounds,
        np.array(run.objectives) - unit,
        np.array(run.log_likelihoods) - unit,
        run.converged,
        run.point.masses / objective.n_rows,
        _bic(objective, run) + 2.0 * unit,
    )
    penalties = objective.problem.penalties
    reach = None if n_classes else learn_reach(penalties, run.point, settings.extrapolation)
    return HmeFit(HmeModel(features, responses, shape, run.point.parameters, reach), trace)


def _learn_responses(y: Floats, weights: Floats, settings: HmeSettings) -> Responses:
    moments = [centre_and_scale(column, weights) for column in y.T]
    centres, scales = np.array(moments).reshape(-1, 2).T.copy()
    limits = prediction_limits(y, settings.extrapolation)
    return Responses(centres, np.where(scales > 0.0, scales, 1.0), *limits)


def _check_size(
    y_shape: tuple[int, ...], sizes: tuple[int, ...], n_scores: int, settings: HmeSettings
) -> None:
    (n_rows, n_responses), (n_starts, n_experts, n_features) = y_shape, sizes
    widest = max(max(shape, default=2) for shape in settings.shapes)
    equations = n_experts * (n_scores**2 + n_responses + widest) * n_features**2
    each_row = 2.2 * n_features + 2 * (n_scores + n_responses + n_experts) + 3
    cells = n_rows * each_row + equations * (2 * n_starts + 12)
    advice = f"Use fewer experts, starts or columns; levels and gaps make {n_features:,} features."
    check_memory(8.0 * cells, advice)


def _objective(search: _Search, shape: Shape) -> Objective:
    sample, settings, kernels, _ = search
    penalties = Penalties.of(fit_pooled(sample, kernels), settings)
    return Objective(Problem(sample, shape, penalties), kernels)


def _bic(objective: Objective, run: Run) -> float:
    """Count every coefficient and variance, apart from those of collinear features (H12)."""
    gates, experts, variances = run.point.parameters
    count = (len(gates) + experts[..., 0].size) * objective.pooled.rank + variances.size
    return count * math.log(max(objective.n_rows, 2.0)) - 2.0 * run.point.log_likelihood


def _fold_weights(fold: Fold, weights: Floats) -> Floats:
    tested = weights * np.bincount(fold.test, minlength=len(weights))
    return np.array([fold.train_weights(weights), tested])


def _score_shapes(search: _Search, folds: list[Floats], job: HmeJob) -> list[float]:
    shapes = search.settings.shapes
    if search.settings.criterion == "bic":
        return job.mapper(partial(_fitted_bic, search), shapes)
    totals = np.sum(job.mapper(partial(_held_out, search), folds), axis=0)
    scale = search.sample.weights.sum() / sum(fold[1].sum() for fold in folds)
    return [-2.0 * float(total * scale) for total in totals]


def _best_run(objective: Objective, search: _Search) -> Run:
    run, _ = Race(objective, search.settings).best_of(search.draws)
    return advance(objective, search.settings, search.settings.max_iter, run)


def _fitted_bic(search: _Search, shape: Shape) -> float:
    objective = _objective(search, shape)
    return _bic(objective, _best_run(objective, search))


def _held_out(search: _Search, fold: Floats) -> list[float]:
    """Return each shape's log-likelihood of a fold's test rows."""
    train, test = (search.sample._replace(weights=np.ascontiguousarray(part)) for part in fold)
    totals = []
    for shape in search.settings.shapes:
        objective = _objective(search._replace(sample=train), shape)
        fitted = _best_run(objective, search).point.parameters
        totals.append(objective.on(test).at(fitted).log_likelihood)
    return totals
