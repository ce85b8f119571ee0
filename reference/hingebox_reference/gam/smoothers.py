"""Each term's smoother under the working weights, and its penalty (spec/gam.md, G6 and G7)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints
from hingebox_reference.gam.design import Batch, Design, level_weights
from hingebox_reference.gam.kernels import GamKernels, Smoothers
from hingebox_reference.gam.splines import gram

# The penalties that a search may choose, in units of the constant model's working weight.
LADDER = np.append(np.inf, 2.0 ** np.arange(36, -13, -1))
START_DF = 5.0
# Moves of a penalty's logarithm while its df is matched.
LEAST_SWING, REACH_GROWTH = 0.05, 1.2


class Scales(NamedTuple):
    n_rows: float
    level: float
    """A row's working weight in the constant model."""
    ridge: float
    """The least penalty on a line of variance 1."""
    bend_ridge: float
    """The same for the roughest bend that a term's df asks for."""
    caution: float
    """The least penalty that a search gives to a small line."""


class Goals(NamedTuple):
    """For each term of a batch, what its penalty should achieve."""

    lines: Ints
    is_auto: Bools
    df: Floats
    """Of the bends alone; where the data will choose, the value to start from."""
    least_penalty: Floats


class Spectrum(NamedTuple):
    """A batch's bends, freed of their own constant and line, and turned to be uncorrelated."""

    information: Floats
    rotation: Floats | None = None
    """Terms by bends by directions."""
    straight: Floats | None = None
    """Terms by 2 by directions: the constant and the line that each direction has shed."""
    directions: Floats | None = None


def set_goals(batch: Batch, design: Design, scales: Scales) -> Goals:
    plans = [design.plans[at] for at in batch.terms]
    start = min(START_DF, scales.n_rows / (4 * design.n_terms))
    wanted = [start if p.request.df is None else p.request.df - bool(p.line) for p in plans]
    available = batch.available()
    is_auto = np.array([plan.request.df is None for plan in plans])
    if batch.basis is None:
        df, least = (
            available.astype(np.float64),
            np.maximum(scales.ridge, scales.caution * is_auto) / available,
        )
    else:
        df = np.minimum(wanted, available * np.where(is_auto, 0.75, 1.0))
        last = batch.squares[np.arange(len(df)), np.maximum(np.ceil(df).astype(int) - 1, 0)]
        least = np.maximum(last, 1e-3) * max(scales.bend_ridge / scales.n_rows, 1e-7 * scales.level)
    return Goals(np.array([plan.line for plan in plans]), is_auto, df, least)


def even_spectrum(batch: Batch, level: float) -> Spectrum:
    """Under a multiple of the rows' own weights, the bends are uncorrelated as they are."""
    if batch.basis is None:
        return Spectrum(level * batch.squares)
    n_terms, size = batch.squares.shape
    rotation = np.eye(size)[None].repeat(n_terms, axis=0)
    directions = np.ascontiguousarray(batch.basis[..., 2:].mT)
    return Spectrum(level * batch.squares, rotation, np.zeros((n_terms, 2, size)), directions)


def decompose(
    batch: Batch,
    weights: Floats,
    ridge: float,
    kernels: GamKernels,
    old: Spectrum | None,
    held: Bools,
) -> Spectrum:
    """`held` terms shed the same lines as in `old`, so that their penalties keep their meaning."""
    rows, basis = batch.rows, batch.basis
    if basis is None:
        return Spectrum(level_weights(rows, weights))
    if rows.dense is None:
        products = gram(basis, kernels.moments(rows, weights))
    else:
        products = (rows.dense * weights @ rows.dense.T)[None]
    own, shared = products[:, :2, :2], products[:, :2, 2:]
    straight = np.linalg.solve(own + np.diag([0.0, ridge]), shared)
    if held.any() and old and old.straight is not None and old.rotation is not None:
        kept = old.straight @ old.rotation.mT
        kept[:, 0] = (shared[:, 0] - own[:, 0, 1:] * kept[:, 1]) / own[:, 0, :1]
        straight[held] = kept[held]
    shed = straight.mT @ (shared - own @ straight / 2)
    information, rotation = kernels.diagonalize(products[:, 2:, 2:] - shed - shed.mT)
    turned: Floats = straight @ rotation
    functions = np.concatenate([-turned, rotation], axis=1)
    directions = functions.mT @ basis.mT
    return Spectrum(np.maximum(information, 0.0), rotation, turned, directions)


def match_df(information: Floats, goals: Goals) -> Floats:
    """Return the penalties at which each smoother's trace is the goal, by Newton's method."""
    least = np.maximum(goals.least_penalty, 1e-13 * information.max(axis=1))
    guess = np.minimum(goals.df.astype(int), information.shape[1] - 1)
    penalties = np.maximum(2 * information[np.arange(len(least)), guess], least)
    for _ in range(60):
        kept = information / (information + penalties[:, None])
        step = (kept.sum(axis=1) - goals.df) / ((kept - kept * kept).sum(axis=1) + 1e-300)
        moved = np.maximum(penalties * np.exp(np.minimum(np.maximum(step, -1.5), 1.5)), least)
        if abs(moved / penalties - 1.0).max() < 1e-6:
            break
        penalties = moved
    matched: Floats = np.where(goals.df > 0, moved, np.inf)
    return matched


class Damper:
    """Limits each penalty's move, since a matched penalty changes the weights that it matched."""

    def __init__(self, n_terms: int) -> None:
        self._reach, self._last = np.full(n_terms, np.inf), np.zeros(n_terms)

    def approach(self, penalties: Floats, wanted: Floats) -> Floats:
        gap = np.log(np.divide(wanted, penalties, np.ones(len(wanted)), where=wanted != penalties))
        half = abs(self._last) / 2
        swings = (gap * self._last < 0) & (np.minimum(abs(gap), half) > LEAST_SWING)
        self._reach = np.where(swings, half, self._reach * REACH_GROWTH)
        self._last = gap.clip(-self._reach, self._reach)
        moved: Floats = penalties * np.exp(self._last)
        return moved


def fixed_smoothers(spectrum: Spectrum, penalties: Floats) -> Smoothers:
    costs = np.zeros((len(penalties), 1))
    return Smoothers(spectrum.directions, spectrum.information, penalties[:, None], costs)


def searching_smoothers(
    spectrum: Spectrum, penalties: Floats, goals: Goals, level: float
) -> Smoothers:
    """Offer the whole ladder. Times the dispersion, the costs give the marginal likelihood."""
    ladders = np.maximum(level * LADDER, goals.least_penalty[:, None])
    ladders = np.where(goals.is_auto[:, None], ladders, penalties[:, None])
    costs = np.log1p(spectrum.information[:, None] / ladders[..., None]).sum(axis=2)
    return Smoothers(spectrum.directions, spectrum.information, ladders, costs)


def trace(information: Floats, penalties: Floats) -> Floats:
    df: Floats = (information / (information + penalties[:, None])).sum(axis=1)
    return df
