"""Drawing bootstrap samples and mixed rows (spec/bagging.md, B1 and B8)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hingebox.running import bootstrap_weights, random_generator
from hingebox.training import Training
from hingebox_reference.arrays import Floats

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
        random = np.random.default_rng([self.seed, number])
        return bootstrap_weights(random, self.weights, self.are_counts)

    def mixed_rows(self, values: Floats) -> Floats:
        """Draw rows of the table, and give each some cells of another."""
        random = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[0]))
        shares = self.weights / self.weights.sum()
        own, other = values[random.choice(len(values), (2, N_MIXED_ROWS), p=shares)]
        mixed: Floats = np.where(random.random(own.shape) < BORROWED_SHARE, other, own)
        return mixed
