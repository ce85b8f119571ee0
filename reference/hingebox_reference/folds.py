"""Cross-validation folds, which are inputs to the algorithms (spec/common.md, C4)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.errors import InputError


class Fold(NamedTuple):
    train: Ints
    test: Ints

    def is_usable(self, weights: Floats) -> bool:
        """Say whether both parts have weight."""
        return bool(weights[self.test].any() and weights[self.train].any())

    def train_weights(self, weights: Floats) -> Floats:
        """Return the weights with 0 outside the training rows, so that folds can share a sort."""
        return weights * np.bincount(self.train, minlength=len(weights))


def usable_folds(folds: Iterable[Fold], weights: Floats) -> tuple[list[Fold], float]:
    """Return the folds that have weight in both parts, and the total weight that they test."""
    usable = [fold for fold in folds if fold.is_usable(weights)]
    if not usable:
        raise InputError("Cross-validation needs a fold with weight in both its parts.")
    return usable, sum(float(weights[fold.test].sum()) for fold in usable)


class Mapper(Protocol):
    """Runs whole fits, such as folds or members, and returns their results in order."""

    def __call__[Item, Result](
        self, job: Callable[[Item], Result], items: Iterable[Item], /
    ) -> list[Result]: ...


def in_turn[Item, Result](job: Callable[[Item], Result], items: Iterable[Item], /) -> list[Result]:
    return [job(item) for item in items]
