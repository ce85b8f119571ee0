"""A box: its limits, its figures, the evidence for it, and its exports (docs/prim.md)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from hingebox.parameters import check_parameter, check_parameters, number, whole
from hingebox.prim import queries
from hingebox.prim.study import Sample, Study, draw_seeds, prim_kernels
from hingebox.prim.wording import BoxLimit, component_terms, join_limits, public_limit
from hingebox.running import job_mapper
from hingebox.table.schema import find_column, format_number
from hingebox.text import printable
from hingebox_reference.arrays import Bools
from hingebox_reference.errors import InputError
from hingebox_reference.prim.evidence import permutation_p, quasi_p
from hingebox_reference.prim.limits import Limits, box_of, without
from hingebox_reference.prim.trace import Totals
lazy from hingebox.prim.limit_plots import plot_limits
lazy from hingebox.prim.plots import plot_pairs, plot_sensitivity

_DRAWS = {"n_resamples": whole(1, 10**6), "n_permutations": whole(1, 10**6)}


class Figures(NamedTuple):
    rows: float
    support: float
    mean: float
    coverage: float

    @classmethod
    def of(cls, weight: float, excess: float, totals: Totals, sign: float) -> Figures:
        """`excess` is the box's mean less the lowest response, as the search saw them."""
        mean = sign * (totals.lowest + excess) + 0.0 if weight else math.nan
        coverage = float(totals.coverage(np.array(weight), np.array(excess)))
        return cls(weight, weight / totals.weight, mean, coverage)


@dataclass(frozen=True, eq=False, repr=False)
class Box:
    """A conjunction of limits. It never changes: each method that edits it returns a new box.

    Its figures leave out the rows of the boxes that were excluded, or that come before it.
    """

    _study: Study
    _limits: Limits
    _sample: Sample | None = None
    _recorded: Figures | None = None

    @property
    def limits(self) -> Mapping[str, BoxLimit]:
        """The limit of each column that has one, by name."""
        columns = self._study.columns
        found = {columns[x.column].name: public_limit(x, columns[x.column]) for x in self._limits}
        return MappingProxyType(found)

    @property
    def rows(self) -> float:
        """The number of rows in the box, or their weight."""
        return self._figures.rows

    @property
    def support(self) -> float:
        return self._figures.support

    @property
    def mean(self) -> float:
        """The response's mean; for a 0/1 response, the density. NaN if the box holds no row."""
        return self._figures.mean

    @property
    def coverage(self) -> float:
        """The share of all rows of interest that the box holds."""
        return self._figures.coverage

    def contains(self, X: Any) -> Bools:
        """Return whether each row meets the limits."""
        inside: Bools = prim_kernels().first_box((self._limits,), self._study.encode(X)) == 0
        return inside

    def on(self, X: Any, y: Any, sample_weight: Any = None, weight_kind: str = "auto") -> Box:
        """Return the same box, measured on other rows such as a test set."""
        check_parameters({"weight_kind": weight_kind}, {})
        return Box(self._study, self._limits, self._study.read(X, y, sample_weight, weight_kind))

    def drop(self, column: str | int) -> Box:
        """Return the box without its limit on a column."""
        names = [candidate.name for candidate in self._study.columns]
        place = find_column(names, column, "drop")
        if names[place] not in self.limits:
            raise InputError(f"The box has no limit on {names[place]!r}. It is: {self}")
        return Box(self._study, without(self._limits, place), self._sample)

    def paste(self, paste_alpha: float = 0.05) -> Box:
        """Return the box with each side widened for as long as the mean does not get worse."""
        check_parameter("paste_alpha", paste_alpha, number(0.0, 1.0, "()"))
        search = self._filled_sample.search
        search = search._replace(settings=replace(search.settings, paste_alpha=paste_alpha))
        pastes = search.paste(self._limits, search.baseline())
        return self._released(box_of([*self._limits, *pastes]), 0.0)

    def simplify(self) -> Box:
        """Return the box without the limits and sides that do no more than chance would."""
        return self._released(self._limits)

    @property
    def table(self) -> pd.DataFrame:
        """For each limit its quasi-p, and the box's figures without it."""
        sample, lines = self._required_sample, []
        for limit, (name, shown) in zip(self._limits, self.limits.items(), strict=True):
            p_value = quasi_p(sample.search, self._limits, limit.column)
            lines.append((str(shown), p_value, *self.drop(name)._figures[1:]))
        header = ["limit", "quasi_p", "support_without", "mean_without", "coverage_without"]
        return pd.DataFrame(lines, pd.Index(list(self.limits), name="column"), header)

    def stability(
        self, n_resamples: int = 50, random_state: Any = 0, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """Peel bootstrap samples down to this support, and tell how often each column is limited.

        The other columns are the 10% and 90% points of each side, where it was set.
        """
        check_parameters(locals(), _DRAWS)
        job = partial(self._filled_sample.resampled_box, self._limits)
        boxes = job_mapper(n_jobs)(job, draw_seeds(n_resamples, random_state))
        found, columns, lines = [limit for box in boxes for limit in box], self._study.columns, {}
        for place in sorted({limit.column for limit in (*self._limits, *found)}):
            column, limits = columns[place], [limit for limit in found if limit.column == place]
            shown = [public_limit(limit, column) for limit in limits]
            ends = [_spread([limit[side] for limit in shown]) for side in (0, 1)]
            in_box = column.name in self.limits
            lines[column.name] = len(limits) / n_resamples, in_box, *ends[0], *ends[1]
        header = ["share", "in_box", "low_10", "low_90", "high_10", "high_90"]
        table = pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="column"), header)
        return table.sort_values("share", ascending=False, kind="stable")

    def p_value(
        self, n_permutations: int = 199, random_state: Any = 0, n_jobs: int | None = None
    ) -> float:
        """Return the chance that peeling a shuffled response gives a box that stands out as much.

        Unlike quasi-p, this allows for the search and for the choice of a step.
        """
        check_parameters(locals(), _DRAWS)
        sample = self._required_sample
        job = partial(sample.permuted_standing, self._study.rotated_columns)
        by_chance = job_mapper(n_jobs)(job, draw_seeds(n_permutations, random_state))
        return permutation_p(sample.search, self._limits, by_chance)

    def to_query(self) -> str:
        """Return the box as an expression for pandas' `DataFrame.query`."""
        return queries.condition(self._limits, self._study, queries.QUERY)

    def to_sql(self) -> str:
        """Return the box as the condition of an SQL WHERE clause."""
        return queries.condition(self._limits, self._study, queries.SQL)

    def to_json(self) -> str:
        """Return the limits, and the figures if they are known, as JSON."""
        figures = self._figures._asdict() if self._has_figures else {}
        known = {name: value for name, value in figures.items() if math.isfinite(value)}
        return queries.as_json(self._limits, self._study, known)

    def plot(self, ax: Any = None) -> Any:
        """Draw each limit within the range of its column."""
        return plot_limits([("", self)], ax)

    def plot_pairs(self, features: Any = None, ax: Any = None) -> Any:
        """Scatter the rows on each pair of limited columns, or of `features`, with the box."""
        return plot_pairs(self, ax, features)

    def plot_sensitivity(self, ax: Any = None) -> Any:
        """Draw the mean along each limited column, among the rows that meet the other limits."""
        return plot_sensitivity(self, ax)

    def __str__(self) -> str:
        text, study = join_limits(list(self.limits.values())), self._study
        for place in (limit.column for limit in self._limits):
            if study.rotation is not None and place in study.rotation.columns:
                terms = (
                    f"{slope!r} * ({study.schema.names[at]} - {centre!r})"
                    for at, slope, centre in component_terms(study.rotation, place)
                )
                text += "\n" + printable(f"{study.columns[place].name} = {' + '.join(terms)}")
        return text

    def __repr__(self) -> str:
        text = f"Box({join_limits(list(self.limits.values()))}"
        if not self._has_figures:
            return text + ")"
        _, support, mean, coverage = self._figures
        shown = format_number(mean, digits=4)
        return f"{text}; support {support:.3g}, mean {shown}, coverage {coverage:.3g})"

    @property
    def _has_figures(self) -> bool:
        return self._recorded is not None or self._sample is not None

    @property
    def _figures(self) -> Figures:
        if self._recorded is not None:
            return self._recorded
        sample = self._required_sample
        weight, excess, _ = sample.measure(self._limits)
        return Figures.of(weight, excess, sample.totals, self._study.settings.sign)

    @property
    def _required_sample(self) -> Sample:
        if self._sample is None:
            raise InputError("A fitted model keeps no rows. Give the box some: box.on(X, y).")
        return self._sample

    @property
    def _filled_sample(self) -> Sample:
        if not self._required_sample.measure(self._limits).weight:
            raise InputError("The box holds none of these rows.")
        return self._required_sample

    def _released(self, limits: Limits, required: float | None = None) -> Box:
        sample = self._filled_sample
        kept, _ = sample.search.simplify(limits, sample.search.baseline(), required)
        return Box(self._study, sample.ruler.place_box(kept), sample)


def _spread(sides: list[Any]) -> tuple[Any, Any]:
    rising = sorted(side for side in sides if side is not None)
    tenth = len(rising) // 10
    return (rising[tenth], rising[-1 - tenth]) if rising else (math.nan, math.nan)
