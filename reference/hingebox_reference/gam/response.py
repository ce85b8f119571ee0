"""The response, and the deviance as a function of the predictors (spec/gam.md, G11)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.blocks import weighted_products
from hingebox_reference.glm.families import FAMILIES, FamilyName, softmax

# No row's working weight falls below this share of its weight in the constant model.
LEAST_CURVATURE = 1e-10


class Quadratic(NamedTuple):
    """The deviance near the current fit. Arrays are predictors by rows, and include the weights."""

    slopes: Floats
    curvatures: Floats
    probabilities: Floats | None = None
    """With three or more classes, these couple the predictors."""
    weights: Floats | None = None

    def times(self, change: Floats) -> Floats:
        """Return the fall of the slopes that a change of the predictors brings."""
        if self.probabilities is None or self.weights is None:
            return self.curvatures * change
        centred = change - np.einsum("kn,kn->n", self.probabilities, change)
        fall: Floats = self.weights * self.probabilities * centred
        return fall

    def products(self, functions: list[Floats], rows: slice) -> Floats:
        """Return the Hessian for the coefficients of each predictor's functions, on some rows."""
        if self.probabilities is None or self.weights is None:
            return weighted_products(functions[0], self.curvatures[0, rows])
        weights = self.weights[rows]
        pairs = list(zip(functions, self.probabilities[:, rows], strict=True))
        products = -weighted_products(np.concatenate([f * shares for f, shares in pairs]), weights)
        end = 0
        for own, shares in pairs:
            start, end = end, end + len(own)
            products[start:end, start:end] += weighted_products(own, weights * shares)
        return products


class Response:
    """Predictors are arrays of predictors by rows: one, or one for each of three or more classes.

    A Gaussian response is first standardized: the caller's is `origin` plus `unit` times it.
    """

    def __init__(self, y: Floats, weights: Floats, offset: Floats | None, name: FamilyName) -> None:
        self.name, self.weights, self._family = name, weights, FAMILIES[name]
        self.n_rows = float(weights.sum())
        self.origin, self.unit = 0.0, 1.0
        self.starts_even = offset is None or self.has_fixed_weights
        """Whether the first working weights are a multiple of the rows' own."""
        self.offset = np.zeros(len(y)) if offset is None else offset
        if name == "gaussian":
            y, self.offset = self._standardized(y - self.offset), np.zeros(len(y))
        n_classes = max(2, int(y.max()) + 1) if name == "multinomial" else 0
        self.y = (y == np.arange(1, n_classes)[:, None]).astype(float) if n_classes else y[None]
        self.constants = self._best_constants()
        self.null_predictors = self.constants[:, None] + self.offset
        self.null_deviance = self.deviance(self.null_predictors)
        self.levels = np.zeros(len(self.constants))
        curvatures = self.quadratic(self.null_predictors).curvatures
        self.levels = np.maximum(curvatures.sum(axis=1) / self.n_rows, 1e-12)

    @property
    def has_fixed_weights(self) -> bool:
        return self.name in ("gaussian", "gamma")

    def deviance(self, predictors: Floats) -> float:
        against_first = predictors if len(predictors) == 1 else predictors[1:] - predictors[0]
        return float(self.weights @ self._family.deviance(self.y.T, against_first.T))

    def quadratic(self, predictors: Floats) -> Quadratic:
        weights, least = self.weights, LEAST_CURVATURE * self.levels[:, None]
        if len(predictors) > 1:
            shares = softmax(predictors.T).T
            slopes = np.vstack([1.0 - self.y.sum(axis=0), self.y]) - shares
            curvatures = np.maximum(shares * (1.0 - shares), least)
            return Quadratic(weights * slopes, weights * curvatures, shares, weights)
        slopes, curvatures = self._family.derivatives(self.y.T, predictors.T)
        if self.has_fixed_weights:
            return Quadratic(weights * slopes.T, weights[None])
        return Quadratic(weights * slopes.T, weights * np.maximum(curvatures.T, least))

    def pearson(self, quadratic: Quadratic) -> float:
        return float((quadratic.slopes**2 / quadratic.curvatures).sum())

    def _standardized(self, y: Floats) -> Floats:
        low, width = float(y.min()), float(np.ptp(y))
        shares = (y - low) / (width or 1.0)
        mean = float(self.weights @ shares) / self.n_rows
        shares -= mean
        deviation = float(np.sqrt(shares * self.weights @ shares / self.n_rows)) or 1.0
        self.origin, self.unit = low + mean * width, deviation * width
        return shares / deviation

    def _best_constants(self) -> Floats:
        means = self.y @ self.weights / self.n_rows
        if self.name == "gaussian":
            return np.zeros(1)
        if self.name == "multinomial":
            logs = np.log(np.maximum(np.append(1.0 - means.sum(), means), 1e-12))
            constants: Floats = logs[1:] - logs[0] if len(means) == 1 else logs - logs.mean()
            return constants
        scales = self._family.mean(self.offset)
        if self.name == "gamma":
            return self._family.link(self.y / scales @ self.weights / self.n_rows)
        return self._family.link(means * self.n_rows / (scales @ self.weights))
