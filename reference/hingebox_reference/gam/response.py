"""The response, and the deviance as a function of the predictors (spec/gam.md, G11)."""

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.gam.backfitting import Quadratic
from hingebox_reference.glm.families import FAMILIES, FamilyName, softmax

# No row's working weight falls below this share of its weight in the constant model.
LEAST_CURVATURE = 1e-10


class Response:
    """Predictors are arrays of predictors by rows: one, or one for each of three or more classes.

    A Gaussian response is first standardized: the caller's is `origin` plus `unit` times it.
    """

    def __init__(self, y: Floats, weights: Floats, offset: Floats | None, name: FamilyName) -> None:
        self.name, self.weights, self._family = name, weights, FAMILIES[name]
        self.n_rows = float(weights.sum())
        self.origin, self.unit = 0.0, 1.0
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
