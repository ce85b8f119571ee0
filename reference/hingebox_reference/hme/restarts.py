"""Racing several starts, and dropping the poor ones early (spec/hme.md, H11)."""

from functools import partial

from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Mapper
from hingebox_reference.hme.em import Run, advance
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.settings import HmeSettings
from hingebox_reference.hme.starts import start
from hingebox_reference.progress import Progress
from hingebox_reference.ties import first_highest

FIRST_ROUND_PASSES = 9
TIE = 1e-8
"""For each row: objectives this close are tied."""


def race(
    objective: Objective, settings: HmeSettings, draws: Floats, mapper: Mapper, report: Progress
) -> tuple[Run, tuple[tuple[int, ...], ...]]:
    """Return the last run left, and the starts that survived each round, best first."""
    numbers = list(range(len(draws) if objective.shape else 1))
    runs = mapper(partial(_begin, objective, draws), numbers)
    rounds: list[tuple[int, ...]] = []
    while len(runs) > 1:
        n_passes = min(FIRST_ROUND_PASSES * 2 ** len(rounds), settings.max_iter)
        runs = mapper(partial(advance, objective, settings, n_passes), runs)
        kept = best_first([run.point.objective for run in runs], TIE * objective.n_rows)
        kept = kept[: (len(runs) + 1) // 2]
        runs, numbers = [runs[at] for at in kept], [numbers[at] for at in kept]
        rounds.append(tuple(numbers))
        report(n_passes, settings.max_iter)
    return runs[0], tuple(rounds)


def best_first(scores: list[float], tolerance: float) -> list[int]:
    left = list(range(len(scores)))
    return [left.pop(first_highest([scores[at] for at in left], tolerance)) for _ in scores]


def _begin(objective: Objective, draws: Floats, number: int) -> Run:
    n_experts = len(objective.neutral().experts)
    return Run.beginning(objective.at(start(objective, number, draws[number, :n_experts])))
