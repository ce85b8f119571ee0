"""Sweeping until nothing moves (spec/gam.md, G10)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.predictor import Predictor

MAX_SWEEPS = 50
# Leaps combine the last few sweeps, or all where rows are few and a sweep is cheap to remember.
LEAST_MEMORY, REMEMBERED_VALUES = 6, 200_000


class Quadratic(NamedTuple):
    """The deviance near the current fit. Arrays are predictors by rows, and include the weights."""

    slopes: Floats
    curvatures: Floats
    probabilities: Floats | None = None
    """With three or more classes, these couple the predictors."""
    weights: Floats | None = None

    def times(self, change: Floats) -> Floats:
        """Return the fall of the slopes that a change of the predictors brings."""
        if self.probabilities is None or self.weights is None:
            return self.curvatures * change
        centred = change - np.einsum("kn,kn->n", self.probabilities, change)
        fall: Floats = self.weights * self.probabilities * centred
        return fall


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
    residuals, total = quadratic.slopes.copy(), np.zeros_like(quadratic.slopes)
    coef = np.concatenate([predictor.coef for predictor in predictors])
    n_values = max(total.size, predictors[0].scales.n_rows * len(predictors))
    memory = min(max(int(REMEMBERED_VALUES / n_values), LEAST_MEMORY), MAX_SWEEPS)
    history = _History(memory, len(coef), total.size)
    movement = 0.0
    for n_sweeps in range(1, MAX_SWEEPS + 1):
        change = _sweep(predictors, quadratic, residuals, tie_tolerance)
        swept = np.concatenate([predictor.coef for predictor in predictors])
        penalties = np.concatenate([predictor.penalties() for predictor in predictors])
        fall = quadratic.times(change)
        residuals -= fall
        total += change
        history.add(swept - coef, change.ravel(), fall.ravel(), penalties)
        coef = swept
        moved = history.newest_length()
        if n_sweeps > 1 and moved > max(enough, share * movement):
            step, leap = history.leap(coef, residuals.ravel())
            coef += step
            total += leap.reshape(total.shape)
            residuals -= quadratic.times(leap.reshape(total.shape))
            for predictor, own in zip(predictors, coef.reshape(len(predictors), -1), strict=True):
                predictor.coef[:] = own
        movement += moved
        if moved <= max(enough, share * movement):
            return Backfit(total, movement, n_sweeps, moved <= enough)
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


class _History:
    """The last few sweeps. Where inputs are related, plain sweeps creep along a valley, and the
    best combination of their steps leaps down it."""

    def __init__(self, memory: int, n_coef: int, n_values: int) -> None:
        self._steps, self._changes = np.empty((memory, n_coef)), np.empty((memory, n_values))
        self._products = np.zeros((memory, memory))
        self._count = self._newest = 0

    def add(self, step: Floats, change: Floats, fall: Floats, penalties: Floats) -> None:
        unused = np.isinf(penalties)
        if self._steps[: min(self._count, len(self._steps)), unused].any():
            self._count = 0
        self._newest = at = self._count % len(self._steps)
        self._count += 1
        size = min(self._count, len(self._steps))
        self._steps[at], self._changes[at] = step, change
        self._products[at, :size] = self._products[:size, at] = self._changes[:size] @ fall
        self._penalties = np.where(unused, 0.0, penalties)
        self._is_free = not step[unused].any()

    def newest_length(self) -> float:
        step = self._steps[self._newest]
        return float(self._products[self._newest, self._newest] + step * step @ self._penalties)

    def leap(self, coef: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        """Return the step, and its change by row, that is best among the remembered ones' sums."""
        size = min(self._count, len(self._steps)) * self._is_free
        steps, changes = self._steps[:size], self._changes[:size]
        pulled = steps * self._penalties
        products = self._products[:size, :size] + pulled @ steps.T
        diagonal = np.arange(size)
        products[diagonal, diagonal] = abs(products[diagonal, diagonal]) * (1 + 1e-6) + 1e-300
        amounts = np.linalg.solve(products, changes @ residuals - pulled @ coef)
        step, change = amounts @ steps, amounts @ changes
        if size:
            at = self._newest
            row = self._products[at, :size] + amounts @ self._products[:size, :size]
            row[at] += amounts @ row
            self._products[at, :size] = self._products[:size, at] = row
            self._steps[at] += step
            self._changes[at] += change
        return step, change
