"""A least-squares fit that grows one column at a time, by Gram-Schmidt."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.candidates import HINGE_SHARE
from hingebox_reference.mars.terms import Factor

# Far above the relative error of a running sum, so that estimates from such sums never fall short.
RUNNING_SUM_ERROR = 1e-10


class Scan(NamedTuple):
    """The splits of one column under one parent, in tie order."""

    gains: Floats
    """Optimistic estimates."""
    split: Callable[[int], Factor]
    spare_levels: int = 0


class Projection(NamedTuple):
    directions: Floats
    """An orthonormal basis of the model."""
    residuals: Floats
    responses_square: float

    @classmethod
    def empty(cls, responses: Floats) -> Projection:
        return cls(np.empty((len(responses), 0)), responses, float(np.sum(responses**2)))

    @property
    def rss(self) -> float:
        return float(np.sum(self.residuals**2))

    def new_part(self, column: Floats) -> Floats:
        """Return the part of a column outside the model; the second pass removes rounding error."""
        for _ in range(2):
            column = column - self.directions @ (self.directions.T @ column)
        return column

    def is_new(self, column: Floats, share: float) -> bool:
        return bool(np.sum(self.new_part(column) ** 2) > share * np.sum(column**2))

    def gain(self, column: Floats) -> float:
        """Return how much a new column would lower the residual sum of squares."""
        part = self.new_part(column)
        return float(np.sum((part @ self.residuals) ** 2) / (part @ part))

    def extended(self, column: Floats) -> Projection:
        part = self.new_part(column)
        direction = part / np.linalg.norm(part)
        return self._replace(
            directions=np.column_stack([self.directions, direction]),
            residuals=self.residuals - np.outer(direction, direction @ self.residuals),
        )

    def stacked(self) -> Floats:
        return np.column_stack([self.residuals, self.directions])

    def optimistic_gains(self, squares: Floats, products: Floats) -> Floats:
        """Bound the gains of columns, given their squares and their products with stacked()."""
        with_residuals, with_model = np.hsplit(products, [self.residuals.shape[1]])
        error = RUNNING_SUM_ERROR * squares
        new = squares - np.sum(with_model**2, axis=1)
        slack = RUNNING_SUM_ERROR * np.sqrt(squares * self.rss)
        explained = (np.linalg.norm(with_residuals, axis=1) + slack) ** 2
        least_new = np.maximum(new - error, HINGE_SHARE * squares)
        possible = new + error > HINGE_SHARE * squares
        gains: Floats = np.divide(explained, least_new, out=np.zeros_like(new), where=possible)
        return gains
