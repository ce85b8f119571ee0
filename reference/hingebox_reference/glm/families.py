"""Response distributions with their links (spec/glm.md, L1).

Responses and linear predictors are rows by responses. For K classes they have K - 1 columns: the
first class is the baseline, with predictor 0.
"""

from typing import Literal, Protocol

import numpy as np

from hingebox_reference.arrays import Floats

FamilyName = Literal["gaussian", "poisson", "gamma", "multinomial"]

# exp() of this, squared and summed, is still finite.
MAX_LOG_MEAN = 300.0


class Family(Protocol):
    def link(self, mean: Floats) -> Floats: ...

    def mean(self, predictor: Floats) -> Floats: ...

    def deviance(self, y: Floats, predictor: Floats) -> Floats:
        """Return each row's deviance."""

    def derivatives(self, y: Floats, predictor: Floats) -> tuple[Floats, Floats]:
        """Return the log-likelihood's slopes, and the diagonal of its negated Hessian."""


class Gaussian:
    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, predictor: Floats) -> Floats:
        return predictor

    def deviance(self, y: Floats, predictor: Floats) -> Floats:
        return _row_sums((y - predictor) ** 2)

    def derivatives(self, y: Floats, predictor: Floats) -> tuple[Floats, Floats]:
        return y - predictor, np.ones(y.shape)


class _LogLink:
    def link(self, mean: Floats) -> Floats:
        return np.log(np.maximum(mean, np.exp(-MAX_LOG_MEAN)))

    def mean(self, predictor: Floats) -> Floats:
        return np.exp(np.clip(predictor, -MAX_LOG_MEAN, MAX_LOG_MEAN))


class Poisson(_LogLink):
    def deviance(self, y: Floats, predictor: Floats) -> Floats:
        capped = np.minimum(predictor, MAX_LOG_MEAN)
        return 2.0 * _row_sums(y * (self.link(y) - capped) - y + self.mean(predictor))

    def derivatives(self, y: Floats, predictor: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(predictor)
        return y - mean, mean


class Gamma(_LogLink):
    def deviance(self, y: Floats, predictor: Floats) -> Floats:
        log_ratio = np.minimum(np.log(y) - predictor, MAX_LOG_MEAN)
        return 2.0 * _row_sums(np.expm1(log_ratio) - log_ratio)

    def derivatives(self, y: Floats, predictor: Floats) -> tuple[Floats, Floats]:
        ratio = y / self.mean(predictor)
        return ratio - 1.0, ratio


class Multinomial:
    """With two classes, this is the logistic model."""

    def link(self, mean: Floats) -> Floats:
        tiny = np.exp(-MAX_LOG_MEAN)
        baseline = np.maximum(1.0 - mean.sum(axis=-1, keepdims=True), tiny)
        odds: Floats = np.log(np.maximum(mean, tiny) / baseline)
        return odds

    def mean(self, predictor: Floats) -> Floats:
        return np.exp(predictor - log_normalizer(predictor)[:, None])

    def deviance(self, y: Floats, predictor: Floats) -> Floats:
        return 2.0 * (log_normalizer(predictor) - _row_sums(y * predictor))

    def derivatives(self, y: Floats, predictor: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(predictor)
        return y - mean, mean * (1.0 - mean)


FAMILIES: dict[FamilyName, Family] = {
    "gaussian": Gaussian(),
    "poisson": Poisson(),
    "gamma": Gamma(),
    "multinomial": Multinomial(),
}


def log_normalizer(predictor: Floats) -> Floats:
    """Return log(1 + sum of exp(predictor)) for each row, without overflow."""
    top = np.maximum(predictor.max(axis=1), 0.0)
    total: Floats = top + np.log(np.exp(-top) + _row_sums(np.exp(predictor - top[:, None])))
    return total


def softmax(scores: Floats) -> Floats:
    """Turn one score for each class, or one log-odds for two classes, into probabilities."""
    by_class = np.ascontiguousarray(scores.T)
    if len(by_class) == 1:
        by_class = np.vstack([np.zeros_like(by_class), by_class])
    odds = np.exp(by_class - by_class.max(axis=0))
    probabilities: Floats = (odds / odds.sum(axis=0)).T
    return probabilities


def between_classes(n_scores: int) -> Floats:
    """Return the quadratic form that measures centred scores, so that no class is special (L2)."""
    return 2.0 * (np.eye(n_scores) - 1.0 / (n_scores + 1))


def _row_sums(values: Floats) -> Floats:
    sums: Floats = values[:, 0] if values.shape[1] == 1 else np.einsum("ik->i", values)
    return sums
