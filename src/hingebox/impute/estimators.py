"""The imputer."""

from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
lazy import pandas as pd

from hingebox.estimator import Estimator
from hingebox.impute.writing import write_fills
from hingebox.parameters import CV, FLAG, NONE, Allowed, number, one_of, whole
from hingebox.running import job_mapper, make_folds, progress_bar, random_generator, thread_count
from hingebox.training import TargetKind, Training
from hingebox_backends import load_backend
from hingebox_reference.arrays import Ints
from hingebox_reference.folds import Fold
from hingebox_reference.impute.fit import fit_imputation
from hingebox_reference.impute.job import N_CLUSTERS, ImputeJob
from hingebox_reference.impute.learners import Kernels
from hingebox_reference.impute.model import Imputation, fill
from hingebox_reference.impute.settings import MOST_ROUNDS, STRATEGIES, ImputeSettings, Strategy
lazy from hingebox.impute.checks import check_imputation
lazy from hingebox.impute.plots import plot_imputer
lazy from hingebox.impute.summary import column_table, summarize

# Larger samples fill a little better, and cost little beside filling a large table.
SAMPLE_DIVISOR, SAMPLE_LIMITS = 8, (1000, 2500)


def impute_kernels(n_jobs: int | None = None) -> Kernels:
    return Kernels.chosen_by(partial(load_backend().kernels, n_threads=thread_count(n_jobs)))


class Imputer(TransformerMixin, Estimator[Imputation]):  # type: ignore[misc]
    """Fill the gaps of a table, and leave every observed cell as it was.

    Parameters
    ----------
    strategy : "auto", "mean", "median", "linear", "cart" or "mars"
        "mean" and "median" use each column alone, and the mode for categories. The next three
        model each column on the others. "auto" blends such models by held-out error.
    add_indicator : bool
        Add a 0/1 column `NAME_missing` for each column that had a gap in training.
    max_iter : int
        The most rounds of an iteration.
    tol : float
        Stop when no column's fills move by this many of its standard deviations.
    cv : int, splitter or list of splits
        The folds on which "auto" fits and weighs its models, and "cart" prunes its trees.
    max_rows : int, "auto" or None
        In "auto", each fold learns from its own sample of about this many rows, and tests on half
        as many. "auto" is an eighth of the table, but from 1,000 to 2,500. None uses all.
    categorical_features : list of names or positions
        Columns of numbers that are really codes.
    weight_kind : "auto", "counts" or "relative"
    random_state, n_jobs, verbose
    """

    _record_type = Imputation
    _target_kind: ClassVar[TargetKind] = "none"
    _allowed: ClassVar[dict[str, Allowed]] = {
        "strategy": one_of(*STRATEGIES),
        "add_indicator": FLAG,
        "max_iter": whole(1, MOST_ROUNDS),
        "tol": number(0.0, ends="()"),
        "cv": CV,
        "max_rows": one_of("auto") | NONE | whole(2),
    }

    def __init__(
        self,
        strategy: Strategy = "auto",
        *,
        add_indicator: bool = False,
        max_iter: int = 100,
        tol: float = 0.01,
        cv: Any = 4,
        max_rows: int | Literal["auto"] | None = "auto",
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn how to fill each column, with or without gaps in X. y is ignored."""
        return super().fit(X, None, sample_weight)

    def transform(self, X: Any) -> Any:
        """Return the training columns of X with their gaps filled: a frame for a frame."""
        values, schema, record = self._encode(X), self.schema_, self.record_
        filled = fill(record, values, impute_kernels(self.n_jobs))
        indicators = self._indicators(schema.names)
        return write_fills(X, schema, record.columns, values, filled, indicators)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = self._input_names(input_features)
        return np.array([*names, *self._indicators(names)], dtype=object)

    @property
    def strategy_(self) -> Strategy:
        """The strategy in use, which is a simpler one where the table allows no more."""
        return self._record.strategy

    @property
    def n_iter_(self) -> int:
        return max(1, len(self._record.rounds.changes))

    def column_table(self) -> pd.DataFrame:
        """Return each column's share of gaps and, for "auto", its weights and held-out errors."""
        return column_table(self._record, self._schema)

    def summary(self) -> str:
        """Return how each column is filled, and how well."""
        return summarize(self._record, self._schema)

    def plot(self, ax: Any = None) -> Any:
        """Draw each column's share of gaps and, for "auto", how well it is filled."""
        return plot_imputer(self.column_table(), ax)

    def _fit_record(self, training: Training) -> Imputation:
        settings = ImputeSettings(self.strategy, int(self.max_iter), float(self.tol))
        is_auto = self.strategy == "auto"
        kernels = impute_kernels(None if is_auto else self.n_jobs)
        job = ImputeJob(training.table, training.weights, settings, kernels)
        if is_auto or self.strategy == "cart":
            random = random_generator(self.random_state)
            folds = self._folds(training, random)
            job = job._replace(folds=folds, draws=list(random.random((len(folds), N_CLUSTERS))))
        with progress_bar(self.verbose, "Imputer", "step" if is_auto else "round") as progress:
            mapper = job_mapper(self.n_jobs, progress) if is_auto else job.mapper
            record = fit_imputation(job._replace(mapper=mapper, progress=progress))
        self._warn_unless(record.rounds.stop != "max_iter", "Raise max_iter or tol.")
        return record

    def _folds(self, training: Training, random: np.random.Generator) -> list[Fold]:
        folds = make_folds(self.cv, training, random)
        if self.strategy != "auto" or self.max_rows is None:
            return folds
        sample = partial(_sample, training=training, random=random)
        fitting = np.clip(training.schema.n_rows // SAMPLE_DIVISOR, *SAMPLE_LIMITS)
        most = int(fitting if self.max_rows == "auto" else self.max_rows)
        return [Fold(sample(train, most), sample(test, most // 2)) for train, test in folds]

    def _indicators(self, names: list[str]) -> dict[str, int]:
        """Name each indicator, and say which column it is for."""
        indicators: dict[str, int] = {}
        for position, facts in enumerate(self._record.columns if self.add_indicator else ()):
            if facts.gap_share:
                name = f"{names[position]}_missing"
                while name in names or name in indicators:
                    name += "_"
                indicators[name] = position
        return indicators

    def _check_record(self) -> None:
        check_imputation(self.record_, self.schema_)


def _sample(rows: Ints, most: int, training: Training, random: np.random.Generator) -> Ints:
    """Draw `most` of some rows, and more where a column would be left with few values."""
    rows = rows[training.weights[rows] > 0]
    if len(rows) <= most:
        return rows
    kept, wanted = random.choice(len(rows), most, replace=False), most // 10
    for x in training.table.values.T:
        if np.count_nonzero(~np.isnan(x[rows[kept]])) < wanted:
            kept = np.union1d(kept, random.permutation(np.flatnonzero(~np.isnan(x[rows])))[:wanted])
    return rows[np.sort(kept)]
