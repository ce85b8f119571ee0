"""Least squares with weights that are not negative and fit in a budget (spec/bagging.md, B6).

The unspent budget is the weight of one more column, all zeros: the slack. The weights then add up
to the budget exactly, and an active-set method moves weight between the columns.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.ties import first_highest, first_lowest, highest_first, tie_tolerance

SLACK = 0
# Below this share of the budget, and of what would match the target's size, a weight is rounding.
NEGLIGIBLE = 1e-9


class Move(NamedTuple):
    """One change of the weights. Columns are numbered from 0, and the slack is -1."""

    entered: int | None
    """None if the move began by dropping the lightest column."""
    left: tuple[int, ...]
    rss: float


class Garrote:
    """Minimizes |target - columns @ weights|². At first every weight is 0."""

    def __init__(self, columns: Floats, target: Floats, budget: float) -> None:
        # A power of two changes no digit, and keeps squares in range.
        self._unit = math.ldexp(1.0, math.frexp(float(np.abs(target).max(initial=0.0)))[1])
        self._columns = np.column_stack([np.zeros(len(target)), columns / self._unit])
        self._target = self._residual = target / self._unit
        self._total = float(self._target @ self._target)
        self._budget = budget
        self._weights = np.append(budget, np.zeros(columns.shape[1]))
        sizes = np.linalg.norm(self._columns, axis=0)
        unlimited = np.full(len(sizes), math.inf)
        self._matching = np.divide(math.sqrt(self._total), sizes, out=unlimited, where=sizes > 0)
        self._allowed = np.ones(len(self._weights), dtype=bool)
        self.moves: list[Move] = []

    @property
    def weights(self) -> Floats:
        return self._weights[1:].copy()

    def grow(self, most: int | None = None) -> None:
        """Bring in columns until none helps, or until `most` of them have weight."""
        visited = {tuple(self._active)}
        untried = self._allowed.copy()
        while True:
            active = self._active
            if most is not None and np.count_nonzero(self.weights) >= most:
                untried[1:] = False
            untried[active] = False
            entering = self._best_entry(np.flatnonzero(untried).tolist())
            if entering is None:
                return
            weights = self._settled(self._weights, sorted([*active, entering]))
            reached = tuple(np.flatnonzero(weights).tolist())
            # Only rounding can lead back, and refusing that guarantees an end.
            if reached in visited:
                untried[entering] = False
                continue
            visited.add(reached)
            self._accept(weights, entering)
            untried = self._allowed.copy()

    def cut(self, most: int) -> None:
        """Drop the lightest column and solve again on the others, until `most` are left (B7)."""
        while np.count_nonzero(self.weights) > most:
            lightest = 1 + ranking(self.weights)[-1]
            weights = self._weights.copy()
            weights[lightest] = 0.0
            self._allowed = weights > 0
            self._allowed[SLACK] = True
            weights[np.flatnonzero(weights)[0]] += self._weights[lightest]
            self._accept(self._settled(weights, np.flatnonzero(weights).tolist()), None)
            self.grow()

    def widen(self, budget: float) -> None:
        """Solve for a larger, finite budget, starting from the present solution."""
        weights = self._weights.copy()
        weights[self._active[0]] += budget - self._budget
        self._budget = budget
        self._accept(self._settled(weights, self._active), None)
        self.grow()

    @property
    def _active(self) -> list[int]:
        active: list[int] = np.flatnonzero(self._weights).tolist()
        return active

    def _shifts(self, pivot: int, others: Sequence[int]) -> Floats:
        """Return how the fit changes as weight moves from the pivot to each other column."""
        shifts: Floats = self._columns[:, others] - self._columns[:, pivot, None]
        return shifts

    def _best_entry(self, candidates: list[int]) -> int | None:
        """Among columns that would lower the RSS, pick the one that could lower it most."""
        pivot, *others = self._active
        tolerance = tie_tolerance(float(self._residual @ self._residual), self._total)
        shifts = self._shifts(pivot, candidates)
        helpful = np.flatnonzero(self._residual @ shifts > tolerance)
        if not helpful.size:
            return None
        spanned = np.linalg.qr(self._shifts(pivot, others))[0]
        new = shifts[:, helpful] - spanned @ (spanned.T @ shifts[:, helpful])
        sizes = np.maximum(np.einsum("ij,ij->j", new, new), np.finfo(float).tiny)
        gains = (self._residual @ new) ** 2 / sizes
        return candidates[int(helpful[first_highest(gains.tolist(), tolerance)])]

    def _settled(self, start: Floats, active: list[int]) -> Floats:
        """Walk toward the best weights for some columns, dropping those that reach 0 on the way."""
        weights = start[active]
        while True:
            aim = self._unconstrained(active)
            floor = NEGLIGIBLE * np.minimum(self._matching[active], self._budget)
            falling = np.flatnonzero((aim < floor) | (aim <= 0.0))
            if not falling.size:
                break
            now, drop = weights[falling], -np.minimum(aim[falling], 0.0)
            shares = np.divide(now, now + drop, out=np.zeros_like(now), where=now > 0)
            # Of columns that reach 0 together the last goes, as the first would have entered.
            leaving = falling[::-1][first_lowest(shares[::-1].tolist(), NEGLIGIBLE)]
            moving = np.isfinite(weights)
            weights[moving] += shares.min() * (aim[moving] - weights[moving])
            weights = np.delete(np.maximum(weights, 0.0), leaving)
            active = active[:leaving] + active[leaving + 1 :]
        settled = np.zeros_like(start)
        settled[active] = aim
        return settled

    def _unconstrained(self, active: list[int]) -> Floats:
        """Return the best weights of any sign that add up to the budget."""
        pivot, *others = active
        spent = 0.0 if pivot == SLACK else self._budget
        rest = self._target - spent * self._columns[:, pivot]
        shifts = self._shifts(pivot, others)
        sizes = np.maximum(np.abs(shifts).max(axis=0), np.finfo(float).tiny)
        moved = np.linalg.lstsq(shifts / sizes, rest)[0] / sizes
        return np.append(self._budget - moved.sum(), moved)

    def _accept(self, weights: Floats, entered: int | None) -> None:
        left = np.flatnonzero((self._weights > 0) & (weights == 0)) - 1
        self._weights = weights
        self._residual = self._target - self._columns[:, 1:] @ weights[1:]
        rss = float(self._residual @ self._residual) * self._unit * self._unit
        self.moves.append(Move(None if entered is None else entered - 1, tuple(left.tolist()), rss))


def ranking(weights: Floats) -> list[int]:
    """Return the numbers of the positive weights, heaviest first; ties go to the lower number."""
    kept = np.flatnonzero(weights)
    order = highest_first(weights[kept].tolist(), NEGLIGIBLE * float(weights.sum()))
    return [int(kept[at]) for at in order]
