"""Generating functions. Each takes rows of uniform inputs, and returns the true mean."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hingebox_reference.arrays import Floats


class Sample(NamedTuple):
    X: Floats
    y: Floats
    mean: Floats


def friedman(X: Floats) -> Floats:
    a, b, c, d, e = X.T[:5]
    mean: Floats = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return mean


def waves(X: Floats) -> Floats:
    """Additive and smooth."""
    mean: Floats = 3 * np.sin(X[:, :5] * [3, 5, 7, 9, 11]).sum(axis=1)
    return mean


def kinks(X: Floats) -> Floats:
    """Products of hinges, and a step."""
    pairs = (np.maximum(X[:, j] - 0.3, 0) * np.abs(X[:, j + 1] - 0.6) for j in range(4))
    mean: Floats = 25 * sum(pairs) + 3.0 * (X[:, 4] > 0.7)
    return mean


def ridge(X: Floats) -> Floats:
    """Two sigmoids of sums, which products of few inputs fit badly."""
    centred = X - 0.5
    first, second = 2 * centred[:, :3].sum(axis=1), 3 * (centred[:, 3] - centred[:, 4])
    mean: Floats = 6 * np.tanh(first) + 4 * np.tanh(second)
    return mean


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    function.__name__: function for function in (friedman, waves, kinks, ridge)
}


def simulate(name: str, n_rows: int, n_columns: int, seed: int, noise: float = 1.0) -> Sample:
    random = np.random.default_rng(seed)
    X = random.random((n_rows, n_columns))
    mean = FUNCTIONS[name](X)
    return Sample(X, mean + noise * random.normal(size=n_rows), mean)


def messy(X: Floats, random: np.random.Generator) -> pd.DataFrame:
    """Cut three of ten uniform columns into categories, and hide a tenth of all the cells."""
    table = pd.DataFrame(X)
    for column, n_levels in [(3, 8), (4, 300), (9, 30)]:
        table[column] = pd.Categorical([f"level {int(x * n_levels)}" for x in X[:, column]])
    return table.mask(random.random(X.shape) < 0.1)
