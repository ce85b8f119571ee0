"""Both backends on real tables and on large ones: every decision in the record must be equal."""

import os
import warnings
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.base import is_classifier

import hingebox
from benchmarks.support.contest import table
from benchmarks.support.measure import print_table
from benchmarks.support.real import CLASSIFICATION, REGRESSION, real_tables
from hingebox_reference.records import to_data

# Fewer folds, members and passes than the defaults keep the reference's time down.
METHODS: dict[str, dict[str, Any]] = {
    "MARS": {"max_terms": 13},
    "GarroteMARS": {"n_estimators": 3, "estimator__max_terms": 7},
    "PRIM": {"cv": 3},
    "CART": {"cv": 2, "max_depth": 8},
    "HME": {"accelerate": False, "n_init": 1, "max_iter": 20},
    "GAM": {},
}
# These numbers are decisions too.
POSITIONS = {"knot", "knots", "cut", "low", "high"}


def decisions(data: Any, field: str = "") -> Any:
    """Blank out the computed numbers of a record, which leaves what was decided."""
    if isinstance(data, dict):
        return {key: decisions(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [decisions(item, field) for item in data]
    return None if isinstance(data, float) and field not in POSITIONS else data


def compare(model: Any, X: Any, y: Any) -> tuple[bool, float]:
    """Say whether the decisions are equal, and return the largest gap in predictions, in sd."""
    records, outputs = [], []
    for backend in ("c", "reference"):
        with patch.dict(os.environ, HINGEBOX_BACKEND=backend):
            records.append(decisions(to_data(model.fit(X, y).record_)))
            outputs.append(model.predict_proba(X) if is_classifier(model) else model.predict(X))
    scale = 1.0 if is_classifier(model) else float(np.std(y))
    return records[0] == records[1], float(np.abs(outputs[0] - outputs[1]).max() / scale)


def tables() -> Iterator[tuple[str, str, Any, Any]]:
    for role, sources in [("Regressor", REGRESSION), ("Classifier", CLASSIFICATION)]:
        for name, X, y in real_tables(sources):
            yield role, name, X, y
    for kind in ("tied", "gappy", "categorical"):
        yield "Regressor", f"{kind}, 100,000 rows", *table(kind, 100_000, 10)


def check(method: str) -> list[object]:
    results = {
        name: compare(getattr(hingebox, method + role)().set_params(**METHODS[method]), X, y)
        for role, name, X, y in tables()
    }
    differing = [name for name, (is_equal, _) in results.items() if not is_equal]
    gap, where = max((gap, name) for name, (_, gap) in results.items())
    return [method, len(results), ", ".join(differing) or "none", f"{gap:.1e} ({where})"]


def main() -> None:
    warnings.simplefilter("ignore")
    rows = [check(method) for method in METHODS]
    print_table(
        ["Method", "Tables", "Where a decision differs", "Largest gap in a prediction"], rows
    )
    if any(row[2] != "none" for row in rows):
        raise SystemExit(1)
