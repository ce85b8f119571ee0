"""Finding a table's gaps, leaving out the rows that have any, and reporting on them."""

from typing import Any, NamedTuple

import numpy as np

from hingebox.parameters import CHANCE, COLUMNS, check_parameter
from hingebox.table.frames import RawTable, aligned, as_array, is_from, view_table
from hingebox.text import count_of
from hingebox.training import read_training
from hingebox_reference.arrays import Bools
from hingebox_reference.errors import InputError
lazy from hingebox.impute.report import GapReport


class CompleteRows(NamedTuple):
    """What `drop_incomplete` left, each part in the type in which it was given."""

    X: Any
    y: Any
    sample_weight: Any
    kept: Bools
    """For each row given, whether it stayed."""

    @property
    def n_dropped(self) -> int:
        return int(np.count_nonzero(~self.kept))

    def summary(self) -> str:
        n_rows = len(self.kept)
        return (
            f"Dropped {self.n_dropped:,} of {count_of(n_rows, 'row')} "
            f"({self.n_dropped / max(n_rows, 1):.1%}) for gaps; {n_rows - self.n_dropped:,} left."
        )

    def __repr__(self) -> str:
        return f"<{self.summary()}>"


def drop_incomplete(X: Any, y: Any = None, sample_weight: Any = None) -> CompleteRows:
    """Leave out each row that has a gap in X or y. The result says how many went."""
    raw = view_table(X)
    gaps = find_gaps(raw)
    kept = np.asarray(~gaps.any(axis=1))
    y, is_one_weight = _beside(y, X, "y"), np.isscalar(sample_weight)
    weights = sample_weight if is_one_weight else _beside(sample_weight, X, "sample_weight")
    if y is not None and len(kept):
        is_frame = is_from(y, "pandas", "DataFrame") or is_from(y, "polars", "DataFrame")
        responses = y if is_frame else as_array(y, "y").reshape(len(kept), -1)
        kept &= ~find_gaps(view_table(responses)).any(axis=1)
    if len(kept) and not kept.any():
        counts = gaps.sum(axis=0)
        worst = int(counts.argmax())
        name = raw.names[worst] if raw.names else f"x{worst}"
        cause = f"Column {name!r} has {counts[worst]:,}" if counts.any() else "They are in y"
        raise InputError(
            f"Every row has a gap, so none would be left. {cause}. Leave out a column, or keep "
            "the gaps: every estimator accepts them in X."
        )
    weights = weights if is_one_weight else _take(weights, kept)
    return CompleteRows(_take(X, kept), _take(y, kept), weights, kept)


def gap_report(X: Any, *, alpha: float = 0.05, categorical_features: Any = None) -> GapReport:
    """Count a table's gaps and their patterns, and test whether the observed cells predict them.

    If cells are missing completely at random, the chance that any column is called predictable
    is at most `alpha`.
    """
    check_parameter("alpha", alpha, CHANCE)
    check_parameter("categorical_features", categorical_features, COLUMNS)
    training = read_training(X, None, None, "none", categorical_features)
    return GapReport.of(training.schema.columns, training.table.values, alpha)


def find_gaps(raw: RawTable) -> Bools:
    """Mark NaN, None, NA and NaT."""
    if raw.numbers is not None:
        return np.asarray(np.isnan(raw.numbers))
    gaps = np.empty(raw.shape, dtype=np.bool_, order="F")
    for position in range(raw.shape[1]):
        gaps[:, position] = raw.column(position).isna().to_numpy()
    return gaps


def _beside(values: Any, X: Any, name: str) -> Any:
    if np.isscalar(values):
        raise InputError(f"{name} should have one value for each row, but is {values!r}.")
    if values is not None and len(values) != len(X):
        raise InputError(f"X has {len(X):,} rows, but {name} has {len(values):,}.")
    return aligned(values, X, name)


def _take(values: Any, kept: Bools) -> Any:
    if values is None:
        return None
    if is_from(values, "pandas", "DataFrame", "Series"):
        return values.loc[kept]
    if is_from(values, "polars", "DataFrame", "Series"):
        return values.filter(kept)
    return as_array(values, "X")[kept]
