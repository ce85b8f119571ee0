"""The tree of gates and experts, and the probabilities that it gives (spec/hme.md, H2 and H3).

Arrays here have the rows of the table on their last axis.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.settings import Shape

LOG_TWO_PI = math.log(2.0 * math.pi)


class Parameters(NamedTuple):
    gates: Floats
    """Scores by features. Each gate, breadth first, has a score for each child but its first."""
    experts: Floats
    """Experts by outputs by features. The outputs are the responses, or all classes but one."""
    variances: Floats
    """Experts by responses; for classes there are no columns."""


class Level(NamedTuple):
    """The gates at one depth."""

    n_gates: int
    n_children: int
    scores: slice

    def of(self, by_score: Floats) -> Floats:
        """Return a view of this level's part, as gates by scores by whatever follows."""
        return by_score[self.scores].reshape(self.n_gates, self.n_children - 1, by_score.shape[1])


@cache
def levels(shape: Shape) -> tuple[Level, ...]:
    counts = [math.prod(shape[:depth]) for depth in range(len(shape))]
    return tuple(Level(n, b, slice(n - 1, n * b - 1)) for n, b in zip(counts, shape, strict=True))


def log_sum_exp(logs: Floats, axis: int = 0) -> Floats:
    top = logs.max(axis=axis, keepdims=True)
    total: Floats = top + np.log(np.exp(logs - top).sum(axis=axis, keepdims=True))
    return total


def log_softmax(scores: Floats) -> Floats:
    """Turn networks by scores by rows into log-probabilities; the first outcome's score is 0."""
    logs = np.zeros((len(scores), scores.shape[1] + 1, scores.shape[2]))
    logs[:, 1:] = scores
    logs -= log_sum_exp(logs, axis=1)
    return logs


def log_priors(shape: Shape, gates: Floats, design: Floats) -> Floats:
    """Return, for each expert, the log of the product of the gates on its path."""
    scores, n_rows = gates @ design, design.shape[1]
    paths = np.zeros((1, n_rows))
    for level in levels(shape):
        paths = paths[:, None] + log_softmax(level.of(scores))
        paths = paths.reshape(level.n_gates * level.n_children, n_rows)
    return paths


def log_densities(outputs: Floats, variances: Floats, y: Floats) -> Floats:
    """Return each expert's log-density of y: responses, or indicators of all classes but one."""
    logs: Floats
    if variances.size:
        spread = variances[:, :, None]
        logs = -0.5 * ((y - outputs) ** 2 / spread + np.log(spread) + LOG_TWO_PI)
    else:
        logs = log_softmax(outputs) * np.vstack([1.0 - y.sum(axis=0), y])
    return np.asarray(logs.sum(axis=1))


def log_joint(shape: Shape, parameters: Parameters, design: Floats, y: Floats) -> Floats:
    gates, experts, variances = parameters
    return log_priors(shape, gates, design) + log_densities(experts @ design, variances, y)
