"""Sweeping until nothing moves (spec/gam.md, G10)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.leaps import History, Position, core_cost, core_leap
from hingebox_reference.gam.predictor import Predictor
from hingebox_reference.gam.response import Quadratic

MAX_SWEEPS, MOST_CORE_COST = 50, 200


class Backfit(NamedTuple):
    change: Floats
    """Of the predictors, by rows."""
    movement: float
    """The sum of the sweeps' squared lengths, in units of deviance."""
    n_sweeps: int
    settled: bool


def backfit(
    predictors: list[Predictor],
    quadratic: Quadratic,
    enough: float,
    share: float,
    tie_tolerance: float,
) -> Backfit:
    """Sweep until one moves no more than `enough`, or than a share of all movement so far."""
    residuals, total = quadratic.slopes.copy(), np.zeros(quadratic.slopes.shape)
    coef = np.array([predictor.coef for predictor in predictors])
    information = np.array([predictor.information() for predictor in predictors])
    n_rows = max(len(total.T), round(predictors[0].scales.n_rows))
    n_terms = predictors[0].design.n_terms
    sizes = len(predictors), n_rows, n_terms
    # The first leap follows the second sweep. If any core is cheap by then, no history is needed.
    is_small = core_cost(coef.size, *sizes) <= min(2, MOST_CORE_COST)
    history = None if is_small else History(n_rows * len(predictors), coef.size, total.size, enough)
    movement, stretch = 0.0, 1.0
    for n_sweeps in range(1, MAX_SWEEPS + 1):
        change = _sweep(predictors, quadratic, residuals, tie_tolerance)
        swept = np.array([predictor.coef for predictor in predictors])
        penalties = np.array([predictor.penalties() for predictor in predictors])
        fall, step, coef = quadratic.times(change), swept - coef, swept
        total += change
        # Uncapped, a huge penalty would make a long step of a coefficient that hardly matters.
        pull = np.minimum(penalties, information) * step
        moved = float(np.vdot(change, fall) + np.vdot(step, pull))
        movement += moved
        if moved <= max(enough, share * movement):
            return Backfit(total, movement, n_sweeps, moved <= enough)

        residuals -= fall
        position = Position(coef, information, penalties, residuals)
        if history:
            history.add(step, change, fall, position)
        if n_sweeps == 1:
            continue
        leap = None
        if history:
            amounts = history.best_amounts(position)
            stretch = max(stretch, float(abs(amounts).max(initial=0.0)))
            # Stretching a sweep far magnifies its errors, and foretells many more sweeps.
            cost = core_cost(int(np.count_nonzero(position.core)), *sizes)
            if cost > min(n_sweeps * stretch, MOST_CORE_COST):
                leap = history.leap(amounts, position)
        step, change = leap or core_leap(predictors, quadratic, position)
        coef += step
        total += change
        residuals -= quadratic.times(change)
        for predictor, own in zip(predictors, coef, strict=True):
            predictor.coef[:] = own
    return Backfit(total, movement, MAX_SWEEPS, False)


def _sweep(
    predictors: list[Predictor], quadratic: Quadratic, residuals: Floats, tie_tolerance: float
) -> Floats:
    if quadratic.probabilities is None or quadratic.weights is None:
        return predictors[0].sweep(residuals[0], tie_tolerance)[None]
    change, mean_change = np.empty_like(residuals), np.zeros(residuals.shape[1])
    for k, (predictor, share) in enumerate(zip(predictors, quadratic.probabilities, strict=True)):
        own = residuals[k] + quadratic.weights * share * mean_change
        change[k] = predictor.sweep(own, tie_tolerance)
        mean_change += share * change[k]
    return change
