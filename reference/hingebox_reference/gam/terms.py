"""Reading each term's function, test and uncertainty off a predictor (spec/gam.md, G13 and G15)."""

import math
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.gam.curves import Curve, Shape
from hingebox_reference.gam.design import Batch, Plan, gap_share
from hingebox_reference.gam.model import Statistics
from hingebox_reference.gam.predictor import Predictor

# Of the directions that a term's smoother keeps a quarter of, at most so many are joint.
JOINT_BENDS, JOINT_LEVELS, JOINT_BUDGET = 4, 32, 160
# Less information than this is rounding error, which must not enter the bands.
LEAST_INFORMATION = 1e-9


class Reading(NamedTuple):
    """The functions are a term's effect, the joint ones, and the deviation of the rest."""

    functions: Shape
    penalties: list[float]
    """One for each joint function."""
    mean: float
    """What centring took from the effect."""
    statistics: Statistics


class _Smooth(NamedTuple):
    """One term of a batch."""

    batch: Batch
    at: int
    coef: Floats
    information: Floats
    penalty: float
    df: float
    bends: Floats
    """The coefficients of the basis's constant, line and bends, in each direction."""
    directions: Floats | None
    cautious_penalty: float
    """A term that was shrunk away could still be there, so its band keeps some width."""


def read_terms(
    predictor: Predictor, table: Table, dispersion: float, unit: float, budget: int
) -> list[Reading]:
    """`unit` is that of the standardized response; `budget` bounds the joint bends and levels."""
    design, smooths = predictor.design, _smooths(predictor)
    errors = np.sqrt(dispersion * predictor.joint_variances()).tolist()
    joint_df, coef = predictor.joint_df().tolist(), predictor.joint_coef.tolist()
    share = budget // max(len(smooths), 1)
    readings = []
    for at, plan in enumerate(design.plans):
        smooth = smooths.get(at)
        if smooth and plan.kind == "factor":
            reading = _factor(plan, smooth, table, dispersion, min(JOINT_LEVELS, 2 * share))
        elif smooth and plan.kind == "surface":
            reading = _surface(smooth)
        else:
            reading = _curve(plan, smooth, predictor, table, dispersion, min(JOINT_BENDS, share))
        own = [column for column in (plan.line, plan.gap) if column]
        per_x = unit / plan.spread.deviation if plan.spread and plan.line else 0.0
        statistics = Statistics(
            sum(joint_df[column] for column in own) + (smooth.df if smooth else 0.0),
            coef[plan.line] * per_x + 0.0,
            errors[plan.line] * per_x,
            *(_test(smooth, dispersion) if smooth else (0.0, 0.0)),
            coef[plan.gap] * unit if plan.gap else 0.0,
        )
        readings.append(reading._replace(statistics=statistics))
    return readings


def _smooths(predictor: Predictor) -> dict[int, _Smooth]:
    smooths = {}
    for number, batch in enumerate(predictor.design.batches):
        information, rotation, straight, directions = predictor.spectra[number]
        coef, df = predictor.batch_coef[number], predictor.batch_df(number).tolist()
        penalties = predictor.batch_penalties[number].tolist()
        most = np.maximum(information.max(axis=1), LEAST_INFORMATION * predictor.scales.level)
        cautious, bends = np.minimum(penalties, most).tolist(), coef
        if rotation is not None and straight is not None:
            bends = np.concatenate([-straight, rotation], axis=1)
        for at, term in enumerate(batch.terms):
            own = None if directions is None else directions[at]
            smooths[term] = _Smooth(
                batch,
                at,
                coef[at],
                information[at],
                penalties[at],
                df[at],
                bends[at],
                own,
                cautious[at],
            )
    return smooths


def _test(smooth: _Smooth, dispersion: float) -> tuple[float, float]:
    """Return the smoother's gain, scaled to have a chi-square's mean and variance if it is idle."""
    information, penalty = smooth.information, smooth.penalty
    if smooth.df < 1e-6:
        return 0.0, 0.0
    coef = smooth.coef
    kept = information / (information + penalty)
    weights = kept * (2.0 - kept)
    mean, half_variance = float(weights.sum()), float(weights @ weights)
    if smooth.directions is None:
        coef = coef - coef @ information / information.sum()
        mean, half_variance = (part * smooth.df / kept.sum() for part in (mean, half_variance))
    gain = float(coef * coef @ (information + 2.0 * penalty * (information > 0))) / dispersion
    return float(gain * mean / half_variance), float(mean * mean / half_variance)


def _curve(
    plan: Plan,
    smooth: _Smooth | None,
    predictor: Predictor,
    table: Table,
    dispersion: float,
    most_joint: int,
) -> Reading:
    column, spread = plan.request.columns[0], plan.spread
    if spread is None:
        knots = np.empty(0) if table.n_levels[column] else np.array([0.0, 1.0])
        nothing = Curve(column, knots, np.zeros((2, table.n_levels[column] or 4)), np.zeros(2))
        return Reading(Shape((nothing,)), [], 0.0, Statistics())
    if smooth and smooth.batch.basis is not None:
        line = smooth.batch.basis[smooth.at, :, 1]
    else:
        low, high = spread.standardize(spread.candidates[[0, -1]])
        line = np.append(low + (high - low) * np.arange(4) / 3, np.zeros(4))
    joint = [line] if plan.line else []
    if plan.gap:
        at_gap = np.append(np.zeros(len(line) - 4), np.ones(4))
        joint.append(at_gap - gap_share(spread, predictor.scales.n_rows))
    own = [at for at in (plan.line, plan.gap) if at]
    effect = predictor.joint_coef[own] @ np.array(joint).reshape(len(own), len(line))
    penalties = [predictor.scales.ridge] * len(own)
    if not smooth or smooth.directions is None:
        functions = np.array([effect, *joint, np.zeros(8)])
        curve = Curve(column, spread.candidates[[0, -1]], functions[:, :4], functions[:, 4])
        return Reading(Shape((curve,)), penalties, 0.0, Statistics())

    directions, penalty = smooth.directions - smooth.bends[0][:, None], smooth.cautious_penalty
    count = min(most_joint, int(np.count_nonzero(3 * smooth.information >= penalty)))
    rest = np.sqrt(dispersion / (smooth.information[count:] + penalty) @ directions[count:] ** 2)
    functions = np.array([effect + smooth.coef @ directions, *joint, *directions[:count], rest])
    shape = Shape((smooth.batch.splines[smooth.at].curve(functions),))
    mean = float(smooth.bends[0] @ smooth.coef)
    return Reading(shape, penalties + [penalty] * count, mean, Statistics())


def _factor(
    plan: Plan, smooth: _Smooth, table: Table, dispersion: float, most_joint: int
) -> Reading:
    column = plan.request.columns[0]
    size, penalty = table.n_levels[column] + 1, smooth.cautious_penalty
    shares = smooth.batch.squares[smooth.at, :size] / smooth.batch.squares[smooth.at].sum()
    seen, mean = shares > 0, float(shares @ smooth.coef[:size])
    effect = (smooth.coef[:size] - mean) * seen
    if seen.sum() <= most_joint:
        joint = ((np.arange(size) == seen.nonzero()[0][:, None]) - shares[seen, None]) * seen
        rest = np.zeros(size)
    else:
        joint = np.empty((0, size))
        rest = np.sqrt(dispersion * (1 - shares) / (smooth.information[:size] + penalty)) * seen
    # A level that training did not see could be anywhere among the others.
    rest[~seen] = math.sqrt(shares @ effect**2)
    functions = np.vstack([effect, joint, rest])
    curve = Curve(column, np.empty(0), functions[:, :-1], functions[:, -1])
    return Reading(Shape((curve,)), [penalty] * len(joint), mean, Statistics())


def _surface(smooth: _Smooth) -> Reading:
    margins = smooth.batch.margins
    assert margins is not None and margins.mix is not None
    directions = smooth.bends[2:].T @ margins.mix
    mix = np.vstack([smooth.coef @ directions, directions, np.zeros(directions.shape[1])])
    penalties = [smooth.cautious_penalty] * len(directions)
    mean = float(smooth.bends[0] @ smooth.coef)
    return Reading(margins._replace(mix=mix), penalties, mean, Statistics())
