"""What the HME regressor and classifier share: settings, fitting, and ways to read a model."""

import math
from typing import Any, Self

import numpy as np
lazy import pandas as pd

from hingebox.estimator import Estimator
from hingebox.hme import tables
from hingebox.hme.checks import check_fit
from hingebox.hme.shapes import BRANCHING, expert_names, read_shapes
from hingebox.hme.summary import NOT_CONVERGED, summarize
from hingebox.parameters import CV, FLAG, number, one_of, whole
from hingebox.running import job_mapper, make_folds, progress_bar, random_generator, thread_count
from hingebox.table.frames import aligned, as_array
from hingebox.table.inputs import column_positions
from hingebox.training import Training
from hingebox_backends import load_backend
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.hme.fit import HmeFit, HmeJob, fit_hme
from hingebox_reference.hme.kernels import HmeKernels, NumpyKernels
from hingebox_reference.hme.model import HmeModel, expert_outputs, expert_priors, explain
from hingebox_reference.hme.settings import HmeSettings, Shape
lazy from hingebox.hme.gate_plots import plot_gates
lazy from hingebox.hme.plots import plot_likelihood, plot_tree

MAX_STARTS = 10_000
SHARED_PARAMETERS = {
    "branching": BRANCHING,
    "criterion": one_of("bic", "cv"),
    "cv": CV,
    "n_init": one_of("auto") | whole(1, MAX_STARTS),
    "max_iter": whole(1),
    "tol": number(0.0),
    "accelerate": FLAG,
    "expert_ridge": number(0.0, 1e12, "[]"),
    "gate_ridge": number(0.0, 1e12, "[]"),
}


def hme_kernels(n_jobs: int | None = None) -> HmeKernels:
    return load_backend().kernels("hme", NumpyKernels, thread_count(n_jobs))


class BaseHME(Estimator[HmeFit]):
    _record_type = HmeFit

    def fit(self, X: Any, y: Any, sample_weight: Any = None, start: Any = None) -> Self:
        """Fit the model. A fit that fails leaves the estimator as it was.

        `start` replaces the restarts by one run from each row's expert number, or from an array of
        responsibilities, rows by experts.
        """
        training = self._read_training(X, y, sample_weight)
        return self._fit_on(training, start=aligned(start, X, "start"))

    def _fit_record(self, training: Training, start: Any = None) -> HmeFit:
        settings, random = self._settings(), random_generator(self.random_state)
        validates = len(settings.shapes) > 1 and self.criterion == "cv"
        n_classes = len(training.schema.target.classes)
        y = training.classes[:, None].astype(np.float64) if n_classes else training.responses
        with progress_bar(self.verbose, "HME", "pass") as progress:
            job = HmeJob(
                settings,
                hme_kernels(self.n_jobs),
                None if self.n_init == "auto" else int(self.n_init),
                random.standard_normal,
                None if start is None else _responsibilities(start, len(y), settings.shapes),
                make_folds(self.cv, training, self.random_state) if validates else (),
                job_mapper(self.n_jobs),
                progress,
                hme_kernels(),
            )
            record = fit_hme(job, training.table, y, training.weights, n_classes)
        self._warn_unless(record.trace.converged, NOT_CONVERGED)
        return record

    def _settings(self) -> HmeSettings:
        return HmeSettings(
            read_shapes(self.branching),
            self.criterion,
            int(self.max_iter),
            float(self.tol),
            bool(self.accelerate),
            float(self.expert_ridge),
            float(self.gate_ridge),
        )

    def _check_record(self) -> None:
        model = self._model
        if not model.parameters.gates.size:  # JSON forgets the width of an array with no rows
            gates = np.empty((0, model.features.columns.size + 1))
            model = model._replace(parameters=model.parameters._replace(gates=gates))
            self.record_ = self._record._replace(model=model)
        check_fit(self._record, self._schema)

    @property
    def _model(self) -> HmeModel:
        return self._record.model

    @property
    def branching_(self) -> Shape:
        return self._model.shape

    @property
    def experts_(self) -> list[str]:
        """Each expert's path from the root, in the order of every array with an axis of experts."""
        return expert_names(self._model.shape)

    @property
    def log_likelihood_(self) -> float:
        """Of all training rows, without the penalty."""
        return float(self._record.trace.log_likelihoods[-1])

    @property
    def history_(self) -> Floats:
        """The penalized log-likelihood of the winning start: at first, and after each EM pass."""
        return self._record.trace.objectives.copy()

    @property
    def n_iter_(self) -> int:
        return len(self._record.trace.objectives) - 1

    @property
    def converged_(self) -> bool:
        return self._record.trace.converged

    @property
    def bic_(self) -> float:
        return self._record.trace.bic

    @property
    def shape_scores_(self) -> dict[Shape, float]:
        """The `criterion` of each shape that was tried, if there were several. Lower is better."""
        return dict(self._record.trace.shapes)

    @property
    def shares_(self) -> Floats:
        """Each expert's share of the training rows."""
        return self._record.trace.shares.copy()

    @property
    def expert_coef_(self) -> Floats:
        """Experts by features, in the caller's units; or experts by outputs by features."""
        return self._shaped(tables.expert_coefficients(self._model)[:, :, 1:], axis=1)

    @property
    def expert_intercept_(self) -> Floats:
        return self._shaped(tables.expert_coefficients(self._model)[:, :, 0])

    def expert_table(self) -> pd.DataFrame:
        """Return each expert's coefficients; for classes, of the log-odds against the first."""
        return tables.expert_table(self._model, self._schema)

    def gate_table(self) -> pd.DataFrame:
        """Return the coefficients of each branch's log-odds against its first sibling."""
        return tables.gate_table(self._model, self._schema)

    def gate_probabilities(self, X: Any, depth: int | None = None) -> Floats:
        """Return each row's chance of reaching each expert, or each node at a `depth` from 1."""
        shape, priors = self._model.shape, expert_priors(self._model, self._encode(X))
        if depth is None:
            return priors
        if not whole(1, len(shape)).accepts(depth):
            raise InputError(f"depth is {depth!r}, but the tree has {len(shape)} levels of gates.")
        sizes = len(priors), math.prod(shape[:depth]), math.prod(shape[depth:])
        return np.asarray(priors.reshape(sizes).sum(axis=2))

    def expert_predictions(self, X: Any) -> Floats:
        """Return rows by experts: each one's own mean, or its probabilities of the classes."""
        return self._shaped(expert_outputs(self._model, self._encode(X)))

    def responsibilities(self, X: Any, y: Any) -> Floats:
        """Return rows by experts: the chance that each produced the row, once y is known."""
        return self._explain(X, y)[1]

    def log_density(self, X: Any, y: Any) -> Floats:
        """Return each row's log P(y | x). On the training rows they sum to `log_likelihood_`."""
        return self._explain(X, y)[0]

    def _explain(self, X: Any, y: Any) -> tuple[Floats, Floats]:
        values = self._encode(X)
        return explain(self._model, values, self._responses(X, y, len(values)))

    def summary(self) -> str:
        """Return the gates' and experts' coefficients in the caller's names and units."""
        return summarize(self._record, self._schema)

    def plot(self, ax: Any = None) -> Any:
        """Draw the tree, with each node's share of the rows and its strongest inputs."""
        return plot_tree(self._record, self._schema, ax)

    def plot_gates(self, features: Any = None, X: Any = None, ax: Any = None) -> Any:
        """Draw where each expert rules, over one input or two, with the others at their means.

        The default is the inputs that the gates use most. Rows `X` set the range, and are marked.
        """
        columns = column_positions(self._schema.names, features, "features")
        if features is not None and not 1 <= len(set(columns)) == len(columns) <= 2:
            raise InputError(f"features must name one column or two, not {features!r}.")
        values = None if X is None else self._encode(X)
        return plot_gates(self._model, self._schema, columns, values, ax)

    def plot_likelihood(self, ax: Any = None) -> Any:
        """Draw the log-likelihood and the objective after each pass."""
        return plot_likelihood(self._record.trace, ax)


def _responsibilities(start: Any, n_rows: int, shapes: tuple[Shape, ...]) -> Floats:
    if len(shapes) > 1:
        raise InputError("start needs one shape of tree, but branching lists several.")
    given, n_experts = as_array(start, "start"), math.prod(shapes[0])
    if given.ndim == 1:
        given = given[:, None] == np.arange(n_experts)
    if given.shape == (n_rows, n_experts) and given.dtype.kind in "biuf":
        totals = given.sum(axis=1, keepdims=True, dtype=np.float64)
        if given.min() >= 0 and np.all((totals > 0) & (totals < np.inf)):
            return np.asarray(given / totals, dtype=np.float64)
    raise InputError(
        f"start must hold, for each of the {n_rows} rows, an expert's number from 0 to "
        f"{n_experts - 1}, or {n_experts} responsibilities that are not negative nor all zero."
    )
