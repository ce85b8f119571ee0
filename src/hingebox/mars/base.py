"""What the MARS regressor and classifier share: settings, and the ways to read a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
lazy import pandas as pd

from hingebox.estimator import Estimator
from hingebox.mars.terms import NamedTerm, name_term
from hingebox.parameters import (
    COLUMNS,
    CV,
    EXTRAPOLATION,
    FLAG,
    NONE,
    check_parameter,
    number,
    one_of,
    whole,
)
from hingebox.running import job_mapper, make_folds, progress_bar, thread_count
from hingebox.table.frames import is_from
from hingebox.table.inputs import column_positions
from hingebox.training import Training
from hingebox_backends import load_backend
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.mars import reading
from hingebox_reference.mars.classification import MarsClassification
from hingebox_reference.mars.fit import MarsFit, MarsJob
from hingebox_reference.mars.kernels import MarsKernels, NumpyKernels
from hingebox_reference.mars.regression import MarsRegression
from hingebox_reference.mars.settings import TERM_LIMIT, MarsSettings
from hingebox_reference.mars.terms import Term
lazy from hingebox.mars.plots import plot_overview, plot_parts, plot_path, used_columns, used_pairs
lazy from hingebox.mars.tables import forward_table, importance_table, pruning_table, term_table

SHARED_PARAMETERS = {
    "max_degree": whole(1),
    "max_terms": NONE | whole(1, TERM_LIMIT),
    "penalty": NONE | number(0.0),
    "minspan": NONE | whole(1),
    "endspan": NONE | whole(0),
    "thresh": NONE | number(0.0, 1.0, "[]"),
    "extrapolation": EXTRAPOLATION,
    "linear_features": COLUMNS,
    "forbidden_interactions": COLUMNS,
    "new_variable_penalty": number(0.0),
    "max_final_terms": NONE | whole(1),
    "prune": one_of("gcv", "cv", "none"),
    "cv": CV,
    "smooth": FLAG,
}


def mars_kernels(n_jobs: int | None = None) -> MarsKernels:
    return load_backend().kernels("mars", NumpyKernels, thread_count(n_jobs))


class BaseMARS[Record: (MarsRegression, MarsClassification)](TransformerMixin, Estimator[Record]):  # type: ignore[misc]
    @property
    def _sides(self) -> list[str]:
        """What each column of coefficients predicts."""
        raise NotImplementedError

    def _settings(self, names: list[str]) -> MarsSettings:
        groups = [] if self.forbidden_interactions is None else self.forbidden_interactions
        forbidden: list[tuple[int, int]] = []
        for group in groups:
            positions = column_positions(names, group, "forbidden_interactions")
            if len(set(positions)) < 2:
                raise InputError(
                    f"forbidden_interactions needs groups of two or more columns, not {group!r}."
                )
            forbidden += combinations(sorted(set(positions)), 2)
        return MarsSettings(
            int(self.max_degree),
            self.max_terms,
            self.penalty,
            self.minspan,
            self.endspan,
            self.thresh,
            float(self.extrapolation),
            tuple(column_positions(names, self.linear_features, "linear_features")),
            tuple(forbidden),
            float(self.new_variable_penalty),
            self.max_final_terms,
            self.prune,
            bool(self.smooth),
        )

    @contextmanager
    def _job(self, training: Training) -> Iterator[MarsJob]:
        settings, kernels = self._settings(training.schema.names), mars_kernels(self.n_jobs)
        order = kernels.sort_columns(training.table.values)
        with progress_bar(self.verbose, "MARS", "term") as progress:
            job = MarsJob(
                training.table, order, training.weights, settings, kernels, progress=progress
            )
            if self.prune == "cv":
                folds = make_folds(self.cv, training, self.random_state)
                job = job._replace(folds=folds, mapper=job_mapper(self.n_jobs))
            yield job

    @property
    def _fit(self) -> MarsFit:
        return self._record.fit

    def _name(self, term: Term) -> NamedTerm:
        return name_term(term, self._schema, self._fit.ranges)

    @property
    def terms_(self) -> list[NamedTerm]:
        """The terms, the constant first, in the order of `coef_` and of `transform`'s columns."""
        return [self._name(term) for term in self._fit.model.terms]

    @property
    def coef_(self) -> Floats:
        """One coefficient for each term; for several responses or classes, a row for each."""
        return self._shaped(self._fit.model.coef).T.copy()

    @property
    def gcv_(self) -> float:
        return self._fit.model.gcv

    @property
    def converged_(self) -> bool:
        """Whether the GLM's coefficients settled; least squares always does."""
        return self._record.converged

    @property
    def rss_(self) -> float:
        return self._fit.model.rss

    @property
    def feature_importances_(self) -> Floats:
        """Each input's share of the fall in the residual sum of squares."""
        return reading.importances(self._fit.trace, self.n_features_in_).rss

    def transform(self, X: Any) -> Floats:
        """Return the value of each term on each row."""
        return mars_kernels(self.n_jobs).basis(self._fit.model.terms, self._encode(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        schema = self._schema.with_names(self._input_names(input_features))
        terms = [name_term(term, schema, self._fit.ranges) for term in self._fit.model.terms]
        return np.array([str(term) for term in terms], dtype=object)

    def contributions(self, X: Any) -> pd.DataFrame:
        """Split each row's unclipped prediction among the constant, inputs and interactions.

        With a link or classes the parts are on the scale of `coef_`. For several responses or
        classes the columns have two levels, so `contributions(X)[response]` picks one.
        """
        model, names = self._fit.model, self._schema.names
        parts = reading.contributions(model, self._encode(X), mars_kernels(self.n_jobs))
        groups = reading.anova_groups(model)
        columns: Any = [":".join(names[at] for at in group) or "(constant)" for group in groups]
        if len(self._sides) > 1:
            target = self._schema.target
            columns = pd.MultiIndex.from_product([list(target.classes or target.names), columns])
        index = X.index if is_from(X, "pandas", "DataFrame") else None
        by_response = parts.transpose(0, 2, 1).reshape(len(parts), len(columns))
        return pd.DataFrame(by_response, index, columns)

    def derivatives(self, X: Any) -> Floats:
        """Return the slope of the unclipped prediction in each input, on the scale of `coef_`."""
        kernels = mars_kernels(self.n_jobs)
        return self._shaped(reading.derivatives(self._fit.model, self._encode(X), kernels))

    def term_table(self) -> pd.DataFrame:
        """Return the terms with their variables, knots and coefficients."""
        return term_table(self.terms_, self._fit.model.coef, self._sides)

    def forward_path(self) -> pd.DataFrame:
        """Return the terms that each step added, and the error after it."""
        return forward_table(self._fit.trace, self._name)

    def pruning_path(self) -> pd.DataFrame:
        """Return each submodel from the largest down, with the term whose deletion gave it."""
        return pruning_table(self._fit.trace, self._name)

    def importances(self) -> pd.DataFrame:
        """Return each input's importance by GCV, by RSS and by the submodels that use it."""
        return importance_table(self._fit.trace, self._schema.names)

    def plot(self, ax: Any = None) -> Any:
        """Draw the most important effects and interactions, and return the axes."""
        return plot_overview(self._fit, self._schema, self._sides, ax)

    def plot_effects(self, features: Any = None, ax: Any = None) -> Any:
        """Draw the prediction against each input (by default all in use), others averaged."""
        columns = column_positions(self._schema.names, features, "features")
        columns = columns or used_columns(self._fit)
        return plot_parts(self._fit, self._schema, self._sides, columns, [], ax)

    def plot_surfaces(self, pairs: Any = None, ax: Any = None, response: int = 0) -> Any:
        """Draw the prediction over pairs of inputs, by default all two-way interactions."""
        check_parameter("response", response, whole(0, len(self._sides) - 1))
        chosen = [
            tuple(column_positions(self._schema.names, pair, "pairs")) for pair in pairs or ()
        ]
        if any(len(set(pair)) != 2 for pair in chosen):
            raise InputError(f"pairs must be a list of pairs of columns, not {pairs!r}.")
        chosen = chosen or used_pairs(self._fit)
        return plot_parts(self._fit, self._schema, self._sides, [], chosen, ax, response)

    def plot_path(self, ax: Any = None) -> Any:
        """Draw the GCV, and any cross-validated error, against the number of terms."""
        return plot_path(self._fit.trace, self._schema.effective_rows, ax)
