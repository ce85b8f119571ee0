"""Local scoring: Newton's method, with backfitting for each step (spec/gam.md, G11 and G12)."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.backfitting import backfit
from hingebox_reference.gam.design import Design
from hingebox_reference.gam.kernels import GamKernels
from hingebox_reference.gam.predictor import Predictor
from hingebox_reference.gam.response import Quadratic, Response
from hingebox_reference.gam.smoothers import Scales
from hingebox_reference.progress import Progress
from hingebox_reference.ties import tie_tolerance

# These keep a fit unique where columns are copies, df outnumber rows, or classes are separated.
RIDGE_SHARE, CROWDED_RIDGE_SHARE = 1e-9, 3e-3
# For lines and for bends. Were bends as cheap, a separating line would curl back at its ends.
LINK_RIDGES, MANY_CLASSES_RIDGES = (1e-6, 1e-2), (1e-3, 0.3)
# Nearly separated classes would make a search overconfident.
CLASS_CAUTION = 0.5
# After this many steps the penalties stay as they are, so that the fit is sure to converge.
SEARCH_STEPS = 25
# The search ends with a step that moves less than this many dispersions: what noise moves one df.
SEARCH_MOVEMENT = 1.0
# Matching df ends when the steps grow again from so small a one, or for the third time. They are
# then chasing a separated outlier, and each turn of that chase magnifies rounding error.
MATCH_MOVEMENT, MOST_RELAPSES = 1e-3, 3
SWEEP_TOLERANCE, STEP_TOLERANCE, ROUGH_SHARE = 1e-10, 1e-8, 1e-2
# A Gaussian search chooses as well from rougher fits; one for classes does not.
SEARCH_SHARE = 0.1
MAX_HALVINGS = 60


class Step(NamedTuple):
    halvings: int
    deviance: float


class Scored(NamedTuple):
    predictors: list[Predictor]
    steps: tuple[Step, ...]
    converged: bool
    dispersion: float


def local_scoring(
    design: Design, response: Response, max_steps: int, kernels: GamKernels, progress: Progress
) -> Scored:
    predictors = [
        Predictor(design, _scales(design, response, level), constant, kernels)
        for level, constant in zip(response.levels, response.constants, strict=True)
    ]
    searching = design.is_auto or bool(design.charges.any())
    values, deviance = response.null_predictors, response.null_deviance
    least_scale = max(1e-3 * deviance, 1e-9 * response.n_rows * float(response.levels.max()))
    steps: list[Step] = []
    movements: list[float] = []
    converged, matching, is_gaussian = False, True, response.name == "gaussian"
    while len(steps) < max_steps and not converged:
        quadratic = response.quadratic(values)
        if not (steps and response.has_fixed_weights):
            are_even = response.starts_even and not steps
            for predictor, weights in zip(predictors, quadratic.curvatures, strict=True):
                predictor.reweigh(weights, matching, searching, are_even)
        price = None
        if searching and steps:
            price = _price(design, response, predictors[0].df(), deviance)
        for predictor in predictors:
            predictor.begin_step(price)

        scale = max(deviance, least_scale)
        share = ROUGH_SHARE if not is_gaussian else SEARCH_SHARE if searching else 0.0
        before = [predictor.coef.copy() for predictor in predictors]
        ties = tie_tolerance(scale, response.null_deviance)
        fit = backfit(predictors, quadratic, SWEEP_TOLERANCE * scale, share, ties)
        halvings, values, deviance = _halve(
            response, quadratic, values, fit.change, deviance, scale
        )
        if halvings:
            for predictor, coef in zip(predictors, before, strict=True):
                predictor.coef[:] = coef + (predictor.coef - coef) / 2.0**halvings
        steps.append(Step(halvings, deviance * response.unit**2))
        progress(len(steps), max_steps)

        if price is not None:
            searching = fit.movement > SEARCH_MOVEMENT * price and len(steps) < SEARCH_STEPS
        is_still = fit.settled if is_gaussian else fit.movement <= STEP_TOLERANCE * scale
        converged = is_still and not halvings and not searching
        movements.append(fit.movement)
        matching = (
            matching and len(steps) < SEARCH_STEPS and (searching or not _is_chase(movements))
        )
    if response.name == "gamma":
        deviance = response.pearson(response.quadratic(values))
    dispersion = _dispersion(design, response, predictors[0].df(), deviance)
    return Scored(predictors, tuple(steps), converged, dispersion)


def _is_chase(movements: list[float]) -> bool:
    rises = [False, *(later >= earlier for earlier, later in pairwise(movements))]
    n_relapses = sum(now and not before for before, now in pairwise(rises))
    return rises[-1] and (movements[-2] <= MATCH_MOVEMENT or n_relapses >= MOST_RELAPSES)


def _scales(design: Design, response: Response, level: float) -> Scales:
    least = (CROWDED_RIDGE_SHARE if design.is_crowded else RIDGE_SHARE) * response.n_rows * level
    line, bend = LINK_RIDGES if len(response.levels) == 1 else MANY_CLASSES_RIDGES
    if response.has_fixed_weights:
        line = bend = 0.0
    caution = CLASS_CAUTION if response.name == "multinomial" and design.is_auto else 0.0
    return Scales(response.n_rows, level, max(least, line), max(least, bend, caution), caution)


def _price(design: Design, response: Response, df: float, deviance: float) -> float:
    """Many df can fit few rows exactly, which says nothing about the noise."""
    crowding = min(max(len(design.joint), df) / response.n_rows, 1.0)
    least = 0.02 * crowding**4 * response.null_deviance / response.n_rows
    return max(_dispersion(design, response, df, deviance), least)


def _dispersion(design: Design, response: Response, df: float, deviance: float) -> float:
    """Counts that vary more than Poisson's law allows would otherwise be smoothed too little."""
    if response.name == "multinomial" or (response.name == "poisson" and not design.is_auto):
        return 1.0
    spare_rows = max(response.n_rows - df, 1.0)
    return max(deviance / spare_rows, 1.0 if response.name == "poisson" else 1e-8)


def _halve(
    response: Response,
    quadratic: Quadratic,
    values: Floats,
    change: Floats,
    deviance: float,
    scale: float,
) -> tuple[int, Floats, float]:
    """Halve a step until the deviance is not much above what the quadratic promised.

    With fixed penalties this makes the penalized deviance fall, yet it needs no penalties.
    """
    bend, slope = np.vdot(change, quadratic.times(change)), np.vdot(change, quadratic.slopes)
    allowed = float(1.9 * bend - 2 * slope)
    for halvings in range(MAX_HALVINGS + 1):
        trial = values + (change / 2.0**halvings if halvings else change)
        reached = response.deviance(trial)
        if reached <= deviance + allowed / 2.0**halvings + 1e-9 * scale:
            break
    return halvings, trial, reached
