"""Both backends on real tables and on large ones: every decision in the record must be equal."""

import os
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

import hingebox
from benchmarks.support.contest import table
from benchmarks.support.measure import print_table
from benchmarks.support.real import CLASSIFICATION, REGRESSION, real_tables
from hingebox_reference.arrays import Floats
from hingebox_reference.records import to_data


class Method(NamedTuple):
    options: dict[str, Any]
    """Fewer folds, members and passes than the defaults keep the reference's time down."""
    positions: set[str]
    """The fields of its record whose numbers are decisions too."""
    bound: float
    """On a gap between outputs: the least that its spec's Conformance section allows any table."""


class Comparison(NamedTuple):
    decisions_are_equal: bool
    gap: float
    fields: set[str]


METHODS = {
    "MARS": Method({"max_terms": 13}, {"knot"}, 1e-8),
    "GarroteMARS": Method({"n_estimators": 3, "estimator__max_terms": 7}, {"knot"}, 1e-6),
    "PRIM": Method({"cv": 3}, {"low", "high"}, 1e-11),
    "CART": Method({"cv": 2, "max_depth": 8}, {"cuts", "rooms"}, 1e-12),
    "HME": Method({"accelerate": False, "n_init": 1, "max_iter": 20}, set(), 1e-6),
    "GAM": Method({}, {"knots"}, 1e-5),
    "Imputer": Method({"cv": 2, "max_rows": 500}, {"knot", "cuts"}, 1e-4),
}
HIDDEN_SHARE = 0.15


def leaves(data: Any, field: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value in a record with its field's name, and before a list's items its length."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, key)
    elif isinstance(data, list):
        yield field, len(data)
        for item in data:
            yield from leaves(item, field)
    else:
        yield field, data


def decisions(record: Any, positions: set[str]) -> list[tuple[str, Any]]:
    """Blank out the computed numbers of a record, which leaves what was decided."""
    return [
        (field, None if isinstance(value, float) and field not in positions else value)
        for field, value in leaves(to_data(record))
    ]


def outputs(model: Any, X: Any, y: Any) -> Floats:
    """Return probabilities, or predictions or numeric fills in standard deviations."""
    if is_classifier(model):
        return np.asarray(model.predict_proba(X))
    if hasattr(model, "predict"):
        return np.asarray(model.predict(X) / np.std(y))
    filled = model.transform(X).select_dtypes("number")
    return np.asarray(filled / X[filled.columns].std().replace(0.0, 1.0), dtype=np.float64)


def compare(method: str, role: str, X: Any, y: Any) -> Comparison:
    if method == "Imputer":
        role, X = "", pd.DataFrame(X).mask(np.random.default_rng(0).random(X.shape) < HIDDEN_SHARE)
    options, positions, _ = METHODS[method]
    model = getattr(hingebox, method + role)().set_params(**options)
    records, answers = [], []
    for backend in ("c", "reference"):
        with patch.dict(os.environ, HINGEBOX_BACKEND=backend):
            records.append(decisions(model.fit(X, y).record_, positions))
            answers.append(outputs(model, X, y))
    gap = np.nan_to_num(np.abs(answers[0] - answers[1]), nan=np.inf).max(initial=0.0)
    return Comparison(records[0] == records[1], float(gap), {field for field, _ in records[0]})


def tables() -> Iterator[tuple[str, str, Any, Any]]:
    for role, sources in [("Regressor", REGRESSION), ("Classifier", CLASSIFICATION)]:
        for name, X, y in real_tables(sources):
            yield role, name, X, y
    for kind in ("tied", "gappy", "categorical"):
        yield "Regressor", f"{kind}, 100,000 rows", *table(kind, 100_000, 10)


def check(method: str) -> tuple[list[object], bool]:
    """Return a row of the results, and whether the backends agree."""
    _, positions, bound = METHODS[method]
    results = {name: compare(method, role, X, y) for role, name, X, y in tables()}
    if unseen := positions.difference(*(result.fields for result in results.values())):
        raise SystemExit(f"No record of {method} has the fields {sorted(unseen)}.")
    differing = [name for name, result in results.items() if not result.decisions_are_equal]
    gap, where = max((result.gap, name) for name, result in results.items())
    row = [method, len(results), ", ".join(differing) or "none", f"{gap:.1e} ({where})", bound]
    return row, not differing and gap <= bound


def main() -> None:
    warnings.simplefilter("ignore")
    rows, agreements = zip(*map(check, METHODS), strict=True)
    print_table(
        ["Method", "Tables", "Where a decision differs", "Largest gap in a prediction", "Bound"],
        rows,
    )
    if not all(agreements):
        raise SystemExit(1)
