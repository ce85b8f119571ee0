"""What the additive regressor and classifier share: fitting, and the ways to read a model."""

import math
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy.special import stdtrit

from hingebox.estimator import Estimator
from hingebox.gam.checks import check_model
from hingebox.gam.requests import term_requests
from hingebox.parameters import CHANCE, check_parameter
from hingebox.running import progress_bar, thread_count
from hingebox.training import Training
from hingebox_backends import load_backend
from hingebox_reference.arrays import Floats
from hingebox_reference.gam import model
from hingebox_reference.gam.fit import fit_gam
from hingebox_reference.gam.kernels import GamKernels, NumpyKernels
from hingebox_reference.gam.model import GamModel
from hingebox_reference.gam.settings import GamSettings
from hingebox_reference.glm.families import FamilyName
lazy from hingebox.gam.plots import plot_terms
lazy from hingebox.gam.summary import summarize, term_table


def gam_kernels(n_jobs: int | None = None) -> GamKernels:
    return load_backend().kernels("gam", NumpyKernels, thread_count(n_jobs))


class BaseGAM(Estimator[GamModel]):
    _record_type = GamModel

    def _fit_family(
        self,
        training: Training,
        y: Floats,
        family: FamilyName,
        extrapolation: float = math.inf,
        offset: Floats | None = None,
    ) -> GamModel:
        terms = term_requests(self, training.schema.columns)
        settings = GamSettings(terms, family, int(self.max_iter), float(extrapolation))
        kernels = gam_kernels(self.n_jobs)
        with progress_bar(self.verbose, "GAM", "step") as progress:
            record = fit_gam(
                training.table, y, training.weights, settings, kernels, offset, progress
            )
        self._warn_unless(record.converged, "Raise max_iter, or lower df.")
        return record

    def _check_record(self) -> None:
        check_model(self._record, self._schema)

    def _parameter_to_save(self, name: str) -> Any:
        value = super()._parameter_to_save(name)
        return dict(value.items()) if name == "df" and hasattr(value, "items") else value

    @property
    def _sides(self) -> list[str]:
        """What each additive predictor stands for."""
        target, family = self._schema.target, self._record.family
        if len(target.classes) > 2:
            return [f"score of {label}" for label in target.classes]
        if target.classes:
            return [f"log-odds({target.names[0]} = {target.classes[1]})"]
        return [target.names[0] if family == "gaussian" else f"log({target.names[0]})"]

    @property
    def term_names_(self) -> list[str]:
        """One term for each column, in order, and then one for each of `interactions`."""
        names = self._schema.names
        return [":".join(names[at] for at in term.columns) for term in self._record.terms]

    @property
    def intercept_(self) -> Any:
        """The constant; with three or more classes, one for each."""
        return self._shaped(self._record.constants.copy())[()]

    @property
    def df_(self) -> Floats:
        """Each term's degrees of freedom; with three or more classes, terms by classes."""
        return self._shaped(self._statistic("df"))

    @property
    def deviance_(self) -> float:
        return self._record.steps[-1].deviance

    @property
    def converged_(self) -> bool:
        return self._record.converged

    @property
    def n_iter_(self) -> int:
        return len(self._record.steps)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the terms' variances. An interaction counts half for each."""
        deviations, shares = self._statistic("deviation"), np.zeros(self.n_features_in_)
        variances = ((deviations / (deviations.max() or 1.0)) ** 2).sum(axis=1)
        for term, variance in zip(self._record.terms, variances, strict=True):
            shares[list(term.columns)] += variance / len(term.columns)
        return shares / (float(shares.sum()) or 1.0)

    def contributions(self, X: Any) -> Floats:
        """Return rows by terms (by classes, if three or more), on the scale of the link.

        Each term averages 0 over the training rows. With `intercept_`, a row's terms add up to its
        predictor.
        """
        found = model.contributions(self._record, self._encode(X), gam_kernels())
        return self._shaped(found.transpose(2, 0, 1))

    def contribution_bands(self, X: Any, level: float = 0.95) -> Floats:
        """Return pointwise bands for `contributions(X)`: a last axis holds the low and high end."""
        return self._shaped(self._bands(self._encode(X), level), axis=2)

    def term_table(self) -> pd.DataFrame:
        """Return the figures of `summary()`, with a row for each term (and class)."""
        return term_table(self)

    def summary(self) -> str:
        """Return each term's df, linear coefficient, standard error, Z and test."""
        return summarize(self)

    def plot(self, ax: Any = None, *, terms: Any = None, X: Any = None, level: float = 0.95) -> Any:
        """Draw each term with its band and rug; of many, the twelve that vary most.

        `terms` picks them by name or position. The rug shows quantiles of the training rows, or
        the rows of `X` if it is given.
        """
        return plot_terms(self, ax, terms, None if X is None else self._encode(X), level)

    def _statistic(self, name: str) -> Floats:
        return np.array([[getattr(own, name) for own in t.statistics] for t in self._record.terms])

    @property
    def _residual_df(self) -> float:
        """Infinite where the dispersion is known."""
        if self._record.family in ("poisson", "multinomial"):
            return math.inf
        return max(self._schema.effective_rows - 1 - float(self._statistic("df").sum()), 1.0)

    def _half_width(self, level: float) -> float:
        check_parameter("level", level, CHANCE)
        return float(stdtrit(min(self._residual_df, 1e10), (1 + level) / 2))

    def _bands(self, values: Floats, level: float) -> Floats:
        """Return rows by terms by predictors by ends."""
        record, kernels = self._record, gam_kernels()
        margins = self._half_width(level) * model.standard_errors(record, values, kernels)
        found = model.contributions(record, values, kernels)
        return np.stack([found - margins, found + margins], axis=-1).transpose(2, 0, 1, 3)

    def _predictor_band(self, values: Floats, level: float) -> Floats:
        """Return the first predictor's ends by rows."""
        record, kernels = self._record, gam_kernels()
        errors = model.standard_errors(record, values, kernels, by_term=False)[0, 0]
        margins = self._half_width(level) * np.array([-errors, errors])
        ends: Floats = model.predictors(record, values, kernels)[0] + margins
        return ends
