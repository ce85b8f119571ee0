"""Racing several starts, and dropping the poor ones early (spec/hme.md, H11)."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Mapper, in_turn
from hingebox_reference.hme.em import Run, advance
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.settings import HmeSettings
from hingebox_reference.hme.starts import regroupings, start
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.hme.trace import Rounds
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ties import highest_first
from hingebox_reference.weights import HALF, even_sample

FIRST_ROUND_PASSES = 9
RACE_ROWS = 20_000
MOST_AUTO_STARTS = 16
WIDTH_FOR_ALL_STARTS = 64
TIE = 1e-8
"""For each row: objectives this close are tied."""


class Race(NamedTuple):
    objective: Objective
    settings: HmeSettings
    mapper: Mapper = in_turn
    report: Progress = silent

    def best_of(self, draws: Floats) -> tuple[Run, Rounds]:
        """Return the last run left, which may not have converged yet."""
        objective = self.objective
        if objective.shape and len(draws) > 1 and objective.n_rows > 2 * RACE_ROWS + HALF:
            smaller = objective.on(_thinned(objective.sample))
            best, rounds = self._replace(objective=smaller).best_of(draws)
            return Run.beginning(objective.at(best.point.parameters)), rounds
        numbers = list(range(len(draws) if objective.shape else 1))
        runs = self.mapper(partial(_begin, objective, draws), numbers)
        best, rounds = self._heats(runs, numbers)
        if len(runs) == 1 or len(objective.shape) == 1:
            return best, rounds
        best = advance(objective, self.settings, self.settings.max_iter, best, self.report)
        others = regroupings(objective, best.point.parameters, len(runs) // 2)
        runs = [best, *(Run.beginning(objective.at(other)) for other in others)]
        numbers = [rounds[-1][0], *range(len(draws), len(draws) + len(others))]
        best, later = self._heats(runs, numbers, 2)
        return best, rounds + later

    def _heats(self, runs: list[Run], numbers: list[int], patience: int = 1) -> tuple[Run, Rounds]:
        objective, settings = self.objective, self.settings
        rounds: Rounds = ()
        while len(runs) > 1:
            n_passes = min(patience * FIRST_ROUND_PASSES * 2 ** len(rounds), settings.max_iter)
            runs = self.mapper(partial(advance, objective, settings, n_passes), runs)
            ranked = highest_first([run.point.objective for run in runs], TIE * objective.n_rows)
            kept = list(ranked)[: (len(runs) + 1) // 2]
            runs, numbers = [runs[at] for at in kept], [numbers[at] for at in kept]
            rounds += (tuple(numbers),)
            self.report(n_passes, settings.max_iter)
        return runs[0], rounds


def auto_starts(width: int) -> int:
    """A pass costs the square of an expert's number of coefficients, so wide ones get fewer."""
    return max(1, min(MOST_AUTO_STARTS, MOST_AUTO_STARTS * WIDTH_FOR_ALL_STARTS**2 // width**2))


def _thinned(sample: Sample) -> Sample:
    """Take rows at even steps of weight along a fixed direction, whatever their order."""
    design, y, weights, is_classes = sample
    direction = np.sin(np.arange(1, len(design) + len(y) + 1))
    order = np.argsort(direction[: len(design)] @ design + direction[len(design) :] @ y)
    rows, counts = even_sample(order, weights, RACE_ROWS)
    return Sample(design.take(rows, axis=1), y.take(rows, axis=1), counts, is_classes)


def _begin(objective: Objective, draws: Floats, number: int) -> Run:
    n_experts = math.prod(objective.shape)
    return Run.beginning(objective.at(start(objective, number, draws[number, :n_experts])))
