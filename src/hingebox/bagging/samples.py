"""Drawing bootstrap samples and mixed rows (spec/bagging.md, B1 and B8)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hingebox.running import random_generator
from hingebox.training import Training
from hingebox_reference.arrays import Floats, Ints

# Up to this mean count, drawing one row at a time is quick, and matches a table of repeated rows.
MOST_REPEATS = 16
N_MIXED_ROWS = 500
BORROWED_SHARE = 0.25


@dataclass(frozen=True)
class Bootstrap:
    """Draws a member's sample from the seed and its number alone, wherever the member runs."""

    weights: Floats
    are_counts: bool
    seed: int

    @classmethod
    def of(cls, training: Training, random_state: Any) -> Bootstrap:
        seed = int(random_generator(random_state).integers(2**63))
        return cls(training.weights, training.schema.weight_kind == "counts", seed)

    def __call__(self, number: int) -> Floats:
        random, weights = np.random.default_rng([self.seed, number]), self.weights
        if not self.are_counts:
            return weights * _resample(random, np.flatnonzero(weights), len(weights))
        rows, total = np.flatnonzero(weights), float(weights.sum())
        counts = weights[rows].astype(np.int64)
        if total <= MOST_REPEATS * len(rows) and np.array_equal(counts, weights[rows]):
            return _resample(random, np.repeat(rows, counts), len(weights))
        drawn = np.zeros(len(weights))
        drawn[rows] = random.multinomial(max(1, round(total)), weights[rows] / total)
        return drawn

    def mixed_rows(self, values: Floats) -> Floats:
        """Draw rows of the table, and give each some cells of another."""
        random = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[0]))
        shares = self.weights / self.weights.sum()
        own, other = values[random.choice(len(values), (2, N_MIXED_ROWS), p=shares)]
        mixed: Floats = np.where(random.random(own.shape) < BORROWED_SHARE, other, own)
        return mixed


def _resample(random: np.random.Generator, rows: Ints, n_rows: int) -> Floats:
    drawn = rows[random.integers(len(rows), size=len(rows))]
    return np.bincount(drawn, minlength=n_rows).astype(np.float64)
