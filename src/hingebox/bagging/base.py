"""What the four ensembles share: their members, and the ways to read them."""

from copy import copy
from functools import cached_property
from typing import Any, ClassVar, Self

lazy import pandas as pd

from hingebox.bagging.checks import check_ensemble
from hingebox.bagging.samples import Bootstrap
from hingebox.estimator import Estimator
from hingebox.mars.base import mars_kernels
from hingebox.parameters import NONE, Allowed, check_parameter, check_parameters, whole
from hingebox.running import job_mapper, make_folds, progress_bar
from hingebox.table.inputs import column_positions
from hingebox.table.schema import Schema
from hingebox.training import Training, read_training
from hingebox_backends import recycling_memory
from hingebox_reference.arrays import Floats
from hingebox_reference.bagging import reading
from hingebox_reference.bagging.fit import BaggingFit, BaggingJob
from hingebox_reference.bagging.model import Ensemble, predict
from hingebox_reference.bagging.settings import MEMBER_PENALTY, GarroteSettings
from hingebox_reference.mars.fit import MarsJob
lazy from hingebox.bagging.plots import plot_effects, plot_occurrences, plot_overview
lazy from hingebox.bagging.summary import tree_text
lazy from hingebox.bagging.tables import member_table, occurrence_table
lazy from hingebox.bagging.trees import plot_trees

MOST_MEMBERS = 10_000


def template_rule(kind: type) -> Allowed:
    return NONE | Allowed(lambda value: isinstance(value, kind), f"a {kind.__name__}")


class BaseEnsemble(Estimator[Ensemble]):
    _record_type = Ensemble
    _member_type: ClassVar[Any]

    def _bag(self, job: BaggingJob, training: Training) -> BaggingFit:
        raise NotImplementedError

    @property
    def _garrote(self) -> GarroteSettings | None:
        return None

    @property
    def _template(self) -> Any:
        return self._member_type() if self.estimator is None else self.estimator

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters; those such as `estimator__max_terms` work on the default members too."""
        nested = any(name.startswith("estimator__") for name in parameters)
        if nested and parameters.get("estimator", self.estimator) is None:
            parameters["estimator"] = self._member_type()
        super().set_params(**parameters)
        return self

    def _read_training(self, X: Any, y: Any, sample_weight: Any) -> Training:
        check_parameters(vars(self), self._allowed)
        template = self._template
        check_parameters(vars(template), template._allowed)
        own = self.categorical_features
        categorical = template.categorical_features if own is None else own
        weight_kind = template.weight_kind if self.weight_kind == "auto" else self.weight_kind
        return read_training(X, y, sample_weight, self._target_kind, categorical, weight_kind)

    def _fit_record(self, training: Training) -> Ensemble:
        template, table = self._template, training.table
        settings = template._settings(training.schema.names)
        order = mars_kernels(self.n_jobs).sort_columns(table.values)
        mars = MarsJob(table, order, training.weights, settings, mars_kernels())
        if settings.prune == "cv":
            mars = mars._replace(folds=make_folds(template.cv, training, template.random_state))
        sample, garrote = Bootstrap.of(training, self.random_state), self._garrote
        is_matched = garrote is not None and garrote.target == "ensemble"
        with progress_bar(self.verbose, "Bagging", "member") as progress, recycling_memory():
            job = BaggingJob(
                mars,
                sample,
                int(self.n_estimators),
                garrote,
                float(self.draw_weight),
                sample.mixed_rows(table.values) if is_matched else None,
                job_mapper(self.n_jobs, progress),
            )
            ensemble = self._bag(job, training).ensemble
        converged = all(member.converged for member in ensemble.members)
        self._warn_unless(converged, "Some members' coefficients were still changing.")
        return ensemble

    def _check_record(self) -> None:
        check_ensemble(self._record, self._schema)

    def _hold(self, schema: Schema, record: Ensemble) -> Self:
        self.__dict__.pop("_members", None)
        return super()._hold(schema, record)

    def _outputs(self, X: Any) -> Floats:
        return predict(self._record, self._encode(X), mars_kernels(self.n_jobs))

    @cached_property
    def _members(self) -> list[Any]:
        schema, template = self._schema, copy(self._template)
        if template.penalty is None:
            template.penalty = MEMBER_PENALTY
        if hasattr(template, "intervals"):
            template.intervals = False
        sampled = schema._replace(effective_rows=schema.effective_rows * self.draw_weight)
        return [copy(template)._hold(sampled, member) for member in self._record.members]

    @property
    def estimators_(self) -> list[Any]:
        """The members, as fitted MARS estimators; a garrote's are the kept ones, heaviest first."""
        return list(self._members)

    @property
    def weights_(self) -> Floats:
        """The weight of each of `estimators_`."""
        return self._record.weights.copy()

    @property
    def converged_(self) -> bool:
        """Whether all of `estimators_` did."""
        return all(member.converged for member in self._record.members)

    @property
    def feature_importances_(self) -> Floats:
        """The weighted average of the members' importances."""
        return reading.importances(self._record, self.n_features_in_)

    def member_table(self) -> pd.DataFrame:
        """Return the ranked members, with their weights, sizes and variables."""
        return member_table(self._record, self._schema.names)

    def occurrences(self) -> pd.DataFrame:
        """Return how many members, and what share of the weight, use each input and interaction."""
        return occurrence_table(self._record, self._schema.names)

    def member_tree(self, position: int = 0) -> str:
        """Write one of `estimators_` as a tree, in which a child is its parent times a factor."""
        check_parameter("position", position, whole(0, len(self._members) - 1))
        return tree_text(self._members[position])

    def plot(self, ax: Any = None) -> Any:
        """Draw what the members use, and the main effects with their spread; return the axes."""
        return plot_overview(self._record, self._schema, self._garrote is not None, ax)

    def plot_effects(self, features: Any = None, ax: Any = None) -> Any:
        """Draw the prediction against each input (by default the main ones), with its spread."""
        columns = column_positions(self._schema.names, features, "features")
        return plot_effects(self._record, self._schema, columns, ax)

    def plot_occurrences(self, ax: Any = None) -> Any:
        """Draw how often the commonest inputs and interactions occur in the members."""
        return plot_occurrences(self._record, self._schema, ax)

    def plot_members(self, count: int = 4, ax: Any = None) -> Any:
        """Draw the first `count` of `estimators_`, each as a tree of its terms."""
        check_parameter("count", count, whole(1))
        return plot_trees(self._members[:count], self._record.weights, ax)
