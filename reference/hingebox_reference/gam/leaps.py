"""Where inputs are related, sweeps creep along a valley, and leaps go down it (spec/gam.md, G10).

A leap minimizes the penalized quadratic over a few directions, and returns its step of the
coefficients and its change by row. Directions taken from past sweeps cost little. But in a small
system they soon depend on each other, and then each leap multiplies the rounding error of the last.
The core's directions do not depend on the path, so a leap over them shrinks that error.
"""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.blocks import row_slices
from hingebox_reference.gam.predictor import Predictor
from hingebox_reference.gam.response import Quadratic

# A coefficient whose information is under this share of its penalty cannot make sweeps slow.
CORE_SHARE = 0.03
# The work of a sweep, in multiplications of a matrix product.
WORK_PER_SWEEP, WORK_PER_CELL = 1e7, 30
VALUES_PER_CHUNK = 500_000
# These shares of their diagonals keep the leaps' equations regular.
CORE_DAMPING, HISTORY_DAMPING = 1e-9, 1e-6
# The history holds the last few sweeps, or more where rows are few and cheap to remember.
LEAST_MEMORY, MOST_MEMORY, REMEMBERED_VALUES = 6, 50, 200_000


class Position(NamedTuple):
    """Where a sweep ended. Arrays are predictors by coefficients; the residuals, by rows."""

    coef: Floats
    information: Floats
    penalties: Floats
    residuals: Floats

    @property
    def core(self) -> Bools:
        return self.information > CORE_SHARE * self.penalties


def core_cost(size: int, n_predictors: int, n_rows: int, n_terms: int) -> float:
    """Return the work of a leap over a core of some size, in sweeps."""
    sweep = n_predictors * (WORK_PER_SWEEP + WORK_PER_CELL * n_rows * n_terms)
    return (n_rows + size) * size**2 / sweep


def core_leap(
    predictors: list[Predictor], quadratic: Quadratic, position: Position
) -> tuple[Floats, Floats]:
    """Refit all the coefficients of the core together."""
    core, (coef, information, penalties, residuals) = position.core, position

    def functions(rows: slice) -> list[Floats]:
        return [p.functions(own, rows) for p, own in zip(predictors, core, strict=True)]

    products = np.diag(penalties[core] + CORE_DAMPING * information[core])
    sums = -penalties[core] * coef[core]
    size = VALUES_PER_CHUNK // len(sums) + 1
    chunks = row_slices(len(residuals.T), size)
    for rows in chunks:
        held = functions(rows)
        products += quadratic.products(held, rows)
        sums += np.concatenate([own @ residuals[k, rows] for k, own in enumerate(held)])
    step, change = np.zeros(coef.shape), np.empty(residuals.shape)
    step[core] = np.linalg.solve(products, sums)
    for rows in chunks:
        for k, own in enumerate(held if len(chunks) == 1 else functions(rows)):
            change[k, rows] = step[k, core[k]] @ own
    return step, change


class History:
    """The last few sweeps' steps and changes, and the changes' products under the Hessian."""

    def __init__(self, n_counted: int, n_coef: int, n_values: int, enough: float) -> None:
        memory = min(max(REMEMBERED_VALUES // n_counted, LEAST_MEMORY), MOST_MEMORY)
        self._steps, self._changes = np.empty((memory, n_coef)), np.empty((memory, n_values))
        self._products = np.empty((memory, memory))
        self._count, self._rounding = 0, 1e-10 * enough

    def add(self, step: Floats, change: Floats, fall: Floats, position: Position) -> None:
        """A sweep that moved a coefficient which is now left out is of no more use."""
        lost = (position.information * np.isinf(position.penalties)).ravel()
        if (self._steps[: self._count] ** 2 @ lost > self._rounding).any():
            self._count = 0
        if step.ravel() ** 2 @ lost > self._rounding:
            self._count = 0
            return
        at = self._count % len(self._steps)
        self._count += 1
        self._steps[at], self._changes[at] = step.ravel(), change.ravel()
        row = self._changes[: self._count] @ fall.ravel()
        self._products[at, : len(row)] = self._products[: len(row), at] = row

    def best_amounts(self, position: Position) -> Floats:
        """Return the combination of the remembered sweeps that does most."""
        coef, _, penalties, residuals = (array.ravel() for array in position)
        size = min(self._count, len(self._steps))
        steps = self._steps[:size]
        pulled = steps * np.where(penalties < np.inf, penalties, 0.0)
        normal = self._products[:size, :size] + pulled @ steps.T
        normal.flat[:: size + 1] = abs(normal.diagonal()) * (1 + HISTORY_DAMPING) + 1e-300
        return np.asarray(np.linalg.solve(normal, self._changes[:size] @ residuals - pulled @ coef))

    def leap(self, amounts: Floats, position: Position) -> tuple[Floats, Floats]:
        """Combine the remembered sweeps, and add the result to the newest."""
        size = len(amounts)
        steps, changes = self._steps[:size], self._changes[:size]
        step, change = amounts @ steps * (position.penalties.ravel() < np.inf), amounts @ changes
        if size:
            at, products = (self._count - 1) % len(self._steps), self._products[:size, :size]
            row = products[at] + amounts @ products
            row[at] += amounts @ row
            products[at] = products[:, at] = row
            steps[at] += step
            changes[at] += change
        return step.reshape(position.coef.shape), change.reshape(position.residuals.shape)
