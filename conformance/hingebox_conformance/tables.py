"""Random tables that are rich in what breaks implementations: ties, copies, gaps and outliers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.weights import as_counts

# On both sides of the vector widths and of the kernels' strips.
SIZES = (2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 100, 127, 129, 257, 400, 900)


def pick[Choice](random: np.random.Generator, choices: Sequence[Choice]) -> Choice:
    return choices[int(random.integers(len(choices)))]


def as_table(X: Any, levels: Mapping[int, int] | None) -> Table:
    """Take rows, or one column's values, and the number of levels of each categorical column."""
    values = np.array(X, dtype=np.float64).reshape(len(X), -1)
    return Table(values, tuple((levels or {}).get(column, 0) for column in range(values.shape[1])))


def random_table(random: np.random.Generator, n_rows: int, n_columns: int) -> Table:
    columns: list[tuple[Floats, int]] = []
    for _ in range(n_columns):
        if columns and random.random() < 0.15:
            x, n_levels = pick(random, columns)
            x = x if n_levels else x * pick(random, [1.0, -2.0, 0.1])
        elif random.random() < 0.2:
            n_levels = int(random.integers(1, 10))
            x = random.integers(n_levels, size=n_rows).astype(np.float64)
        else:
            x, n_levels = _numbers(random, n_rows), 0
        if random.random() < 0.2:
            x = np.where(random.random(n_rows) < pick(random, [0.05, 0.3]), np.nan, x)
        columns.append((x, n_levels))
    return Table(np.column_stack([x for x, _ in columns]), tuple(n for _, n in columns))


def _numbers(random: np.random.Generator, n_rows: int) -> Floats:
    uniform, normal = random.random(n_rows), random.normal(size=n_rows)
    outlier = np.where(uniform == uniform.max(), pick(random, [1e3, -1e6, 1e9, -1e9]), uniform)
    kinds = [
        uniform,
        np.floor(uniform * random.integers(1, 12)),
        np.exp(normal * pick(random, [1.0, 3.0])),
        np.round(normal, 1) + pick(random, [0.0, 1e9]),
        np.where(uniform < 0.7, 0.0, np.abs(normal)),
        np.arange(float(n_rows)),
        outlier,
    ]
    return pick(random, kinds)


def random_response(random: np.random.Generator, table: Table) -> Floats:
    """Return a kink plus an interaction, exact, noisy or rounded to whole numbers."""
    filled = np.nan_to_num(table.values, nan=-1.0)
    if random.random() < 0.5:
        inputs = np.sum(filled[:, None] > filled[None, :20], axis=1) / min(20, len(filled))
    else:
        inputs = np.clip(filled - np.median(filled, axis=0), -5.0, 5.0)
    a, b, c = inputs.T[random.integers(inputs.shape[1], size=3)]
    noise = pick(random, [0.0, 0.01, 0.3]) * random.normal(size=len(inputs))
    y: Floats = np.abs(a - 0.5) + b * c * random.integers(2) + noise
    return np.round(y) if random.random() < 0.3 else y


def quantile_classes(y: Floats, shares: Sequence[float], ties_go_down: bool = False) -> Floats:
    """Return class numbers, from cuts at these quantiles."""
    return np.digitize(y, np.quantile(y, shares), right=ties_go_down).astype(np.float64)


def equal_classes(y: Floats, n_classes: int) -> Floats:
    return quantile_classes(y, [cut / n_classes for cut in range(1, n_classes)])


def random_weights(random: np.random.Generator, n_rows: int) -> Floats:
    counts = np.append(1.0, random.integers(4, size=n_rows - 1))
    relative = as_counts(random.exponential(size=n_rows), "relative")
    return pick(random, [np.ones(n_rows), counts, relative])


def dealt_folds(n_rows: int, n_folds: int) -> tuple[Fold, ...]:
    numbers = np.arange(n_rows) % n_folds
    return tuple(
        Fold(np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold))
        for fold in range(min(n_folds, n_rows))
    )
