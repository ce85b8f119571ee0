"""Ways to divide the levels of a categorical column (spec/cart.md, T5 and T6)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.cart.node import gains
from hingebox_reference.cart.settings import CartSettings
from hingebox_reference.ties import first_highest, rising_ranks

MAX_EXACT_LEVELS = 12
MAX_SWEEPS = 10
KEY_TOLERANCE = 1e-9


class Divisions(NamedTuple):
    """Candidates in their tie order."""

    gains: Floats
    members: Callable[[int], Bools]
    """Marks the levels on one side of a candidate."""


def divide_levels(
    sums: Floats, settings: CartSettings, spread: float, tolerance: float
) -> Divisions:
    """Take the sums of two or more levels; `spread` is the size of the node's residuals."""
    if settings.criterion == "squared_error":
        return _along(sums[:, 1] / sums[:, 0], KEY_TOLERANCE * spread, sums, settings)
    n_classes = sums.shape[1] - 1
    if n_classes == 2:
        return _along_share([0], sums, settings)
    if len(sums) <= MAX_EXACT_LEVELS:
        return _every_subset(sums, settings)
    return _improved(_best_by_classes(sums, settings, tolerance), sums, settings, tolerance)


def _along(keys: Floats, tolerance: float, sums: Floats, settings: CartSettings) -> Divisions:
    order = np.argsort(rising_ranks(keys, tolerance), kind="stable")
    running, places = np.cumsum(sums[order], axis=0), np.argsort(order)
    return Divisions(gains(running[:-1], running[-1], settings), lambda last: places <= last)


def _along_share(classes: list[int], sums: Floats, settings: CartSettings) -> Divisions:
    masses = sums[:, 1:]
    shares = masses[:, classes].sum(axis=1) / masses.sum(axis=1)
    return _along(shares, KEY_TOLERANCE, sums, settings)


def _every_subset(sums: Floats, settings: CartSettings) -> Divisions:
    # Even numbers, since the first level is never a member.
    members = np.arange(2, 2 ** len(sums), 2)[:, None] >> np.arange(len(sums)) & 1 == 1
    parts = np.einsum("sl,lk->sk", members.astype(np.float64), sums)
    return Divisions(gains(parts, sums.sum(axis=0), settings), lambda number: members[number])


def _best_by_classes(sums: Floats, settings: CartSettings, tolerance: float) -> Bools:
    """Order the levels by their share of a set of classes, which grows while that helps."""
    singles = [_along_share([k], sums, settings) for k in range(sums.shape[1] - 1)]
    first = first_highest([float(single.gains.max()) for single in singles], tolerance)
    classes, best = [first], singles[first]
    for k in range(len(singles)):
        if k != first:
            trial = _along_share([*classes, k], sums, settings)
            if trial.gains.max() > best.gains.max() + tolerance:
                classes, best = [*classes, k], trial
    return best.members(first_highest(best.gains.tolist(), tolerance))


def _improved(members: Bools, sums: Floats, settings: CartSettings, tolerance: float) -> Divisions:
    """Move one level at a time to the other side while that helps."""
    whole, part = sums.sum(axis=0), sums[members].sum(axis=0)
    best = gains(part, whole, settings)
    for _ in range(MAX_SWEEPS):
        before = best
        for level, own in enumerate(sums):
            moved = part - own if members[level] else part + own
            if (gain := gains(moved, whole, settings)) > best + tolerance:
                best, part, members[level] = gain, moved, not members[level]
        if best == before:
            break
    return Divisions(best.reshape(1), lambda _: members)
