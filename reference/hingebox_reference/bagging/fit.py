"""Fit MARS to bootstrap samples, then average the members or garrote them (spec/bagging.md)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.bagging.model import Ensemble, Member, member_output
from hingebox_reference.bagging.settings import (
    DRAW_WEIGHT,
    MATCHING_MEMBERS,
    MIXED_SHARE,
    GarroteSettings,
    member_settings,
)
from hingebox_reference.bagging.solver import Garrote, Move, ranking
from hingebox_reference.bagging.survey import Drawn, Survey, survey
from hingebox_reference.bagging.trace import BaggingTrace
from hingebox_reference.blocks import compress
from hingebox_reference.folds import Mapper, in_turn
from hingebox_reference.mars.classification import DEFAULT_RIDGE, Decision, fit_classification
from hingebox_reference.mars.fit import MarsJob
from hingebox_reference.mars.regression import RegressionFamily, fit_regression
from hingebox_reference.memory import check_memory
from hingebox_reference.ranges import prediction_limits

BYTES_PER_MEMBER = 20_000


class BaggingJob(NamedTuple):
    """Everything that a fit needs apart from its responses."""

    mars: MarsJob
    """Its weights are those of the training rows. All members share its table and sort."""
    sample: Callable[[int], Floats]
    """Given a member's number, the count of each row in its sample."""
    n_members: int
    garrote: GarroteSettings | None = None
    draw_weight: float = DRAW_WEIGHT
    mixed_rows: Floats | None = None
    """More rows on which to match the bagged prediction, where members disagree more (B8)."""
    mapper: Mapper = in_turn


class BaggingFit(NamedTuple):
    ensemble: Ensemble
    trace: BaggingTrace


def bag_regression(job: BaggingJob, y: Floats, family: RegressionFamily = "gaussian") -> BaggingFit:
    floor, ceiling = prediction_limits(y[job.mars.weights > 0], job.mars.settings.extrapolation)
    is_gaussian = family == "gaussian"
    fit_member = partial(fit_regression, y=y, family=family, with_intervals=False)
    limits = floor if is_gaussian else np.maximum(floor, 0.0), ceiling
    return _bag(job, fit_member, y, limits, recentres=is_gaussian)


def bag_classification(
    job: BaggingJob,
    classes: Ints,
    n_classes: int,
    decision: Decision = "logistic",
    ridge: float = DEFAULT_RIDGE,
) -> BaggingFit:
    indicators = (classes[:, None] == np.arange(n_classes)).astype(np.float64)
    fit_member = partial(
        fit_classification, classes=classes, n_classes=n_classes, decision=decision, ridge=ridge
    )
    limits = np.zeros(n_classes), np.ones(n_classes)
    return _bag(job, fit_member, indicators, limits, recentres=False)


def _bag(
    job: BaggingJob,
    fit_member: Callable[[MarsJob], Member],
    y: Floats,
    limits: tuple[Floats, Floats],
    recentres: bool,
) -> BaggingFit:
    n_members, garrote = job.n_members, job.garrote
    check_memory(_bytes_needed(job, y), "Lower n_estimators.")
    mars = job.mars._replace(settings=member_settings(job.mars.settings))
    draw = partial(_draw, mars, fit_member, job.sample, job.draw_weight)
    drawn = job.mapper(draw, range(n_members))
    members = tuple(member for member, _ in drawn)
    found = survey(mars, y, drawn, garrote is not None, recentres)

    moves: tuple[Move, ...] = ()
    if garrote is None:
        weights, intercept = np.full(n_members, 1.0 / n_members), np.zeros(y.shape[1])
        kept = list(range(n_members))
    else:
        weights, intercept, moves = _garrote(job, members, found, garrote, recentres)
        kept = ranking(weights)
    chosen = tuple(members[number] for number in kept), tuple(kept), weights[kept]
    ensemble = Ensemble(*chosen, intercept, *limits, n_members, found.out_of_bag)
    return BaggingFit(ensemble, BaggingTrace(members, moves))


def _draw(
    job: MarsJob,
    fit_member: Callable[[MarsJob], Member],
    sample: Callable[[int], Floats],
    draw_weight: float,
    number: int,
) -> Drawn:
    counts = sample(number)
    return Drawn(fit_member(job._replace(weights=draw_weight * counts)), np.packbits(counts == 0))


def solve(columns: Floats, y: Floats, settings: GarroteSettings) -> tuple[Floats, tuple[Move, ...]]:
    """Return a weight for each centred column, and the moves that led there (B6 to B8)."""
    if settings.target == "ensemble":
        garrote = Garrote(columns, columns.mean(axis=1), settings.budget)
        garrote.grow(settings.max_members or MATCHING_MEMBERS)
    else:
        garrote = Garrote(columns, y, settings.budget)
        garrote.grow()
        garrote.cut(settings.max_members or columns.shape[1])
    return garrote.weights, tuple(garrote.moves)


def _garrote(
    job: BaggingJob,
    members: tuple[Member, ...],
    found: Survey,
    settings: GarroteSettings,
    recentres: bool,
) -> tuple[Floats, Floats, tuple[Move, ...]]:
    """Return the members' weights, the intercept and the moves (B5, B8 and B9)."""
    varies = np.array([len(member.fit.model.terms) > 1 for member in members])
    offsets = found.means if recentres else np.zeros_like(found.means)
    columns = found.triangle[:, :-1]
    if settings.target == "ensemble" and (rows := job.mixed_rows) is not None:
        outputs = np.array([member_output(member, rows, job.mars.kernels) for member in members])
        centred = (outputs - found.centre - offsets[:, None]).reshape(len(members), -1).T
        row_weight = MIXED_SHARE * float(job.mars.weights.sum()) / len(rows)
        columns = compress(columns, centred, np.full(len(centred), row_weight))
    weights, moves = solve(columns * varies, found.triangle[:, -1], settings)
    aim = offsets.mean(axis=0) if settings.target == "ensemble" else 0.0
    if not weights.any() and not varies.all():
        # A centred constant changes nothing, and gives the caller a typical model to read.
        weights[varies.argmin()] = min(1.0, settings.budget)
        offsets = found.means
    intercept = (1.0 - weights.sum()) * found.centre + aim - np.einsum("e,ek->k", weights, offsets)
    return weights, intercept, moves


def _bytes_needed(job: BaggingJob, y: Floats) -> float:
    """Estimate what is held beside the search of one member, which checks its own needs."""
    n_rows, n_responses = map(int, y.shape)
    width = job.n_members + n_responses + 1
    triangle = 0 if job.garrote is None else 48.0 * width * min(width, y.size)
    return job.n_members * (BYTES_PER_MEMBER * n_responses + n_rows / 8.0) + triangle
