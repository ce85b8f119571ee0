"""Both backends on real tables and on large ones: every decision in the record must be equal."""

import os
import warnings
from collections.abc import Iterator
from typing import Any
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

# Fewer folds, members and passes than the defaults keep the reference's time down.
METHODS: dict[str, dict[str, Any]] = {
    "MARS": {"max_terms": 13},
    "GarroteMARS": {"n_estimators": 3, "estimator__max_terms": 7},
    "PRIM": {"cv": 3},
    "CART": {"cv": 2, "max_depth": 8},
    "HME": {"accelerate": False, "n_init": 1, "max_iter": 20},
    "GAM": {},
    "Imputer": {"cv": 2, "max_rows": 500},
}
HIDDEN_SHARE = 0.15
# These numbers are decisions too.
POSITIONS = {"knot", "knots", "cut", "low", "high"}


def decisions(data: Any, field: str = "") -> Any:
    """Blank out the computed numbers of a record, which leaves what was decided."""
    if isinstance(data, dict):
        return {key: decisions(value, key) for key, value in data.items()}
    if isinstance(data, list):
        return [decisions(item, field) for item in data]
    return None if isinstance(data, float) and field not in POSITIONS else data


def outputs(model: Any, X: Any, y: Any) -> Floats:
    """Return probabilities, or predictions or numeric fills in standard deviations."""
    if is_classifier(model):
        return np.asarray(model.predict_proba(X))
    if hasattr(model, "predict"):
        return np.asarray(model.predict(X) / np.std(y))
    filled = model.transform(X).select_dtypes("number")
    return np.asarray(filled / X[filled.columns].std().replace(0.0, 1.0), dtype=np.float64)


def compare(method: str, role: str, X: Any, y: Any) -> tuple[bool, float]:
    """Say whether the decisions are equal, and return the largest gap between the outputs."""
    if method == "Imputer":
        role, X = "", pd.DataFrame(X).mask(np.random.default_rng(0).random(X.shape) < HIDDEN_SHARE)
    model = getattr(hingebox, method + role)().set_params(**METHODS[method])
    records, answers = [], []
    for backend in ("c", "reference"):
        with patch.dict(os.environ, HINGEBOX_BACKEND=backend):
            records.append(decisions(to_data(model.fit(X, y).record_)))
            answers.append(outputs(model, X, y))
    return records[0] == records[1], float(np.abs(answers[0] - answers[1]).max(initial=0.0))


def tables() -> Iterator[tuple[str, str, Any, Any]]:
    for role, sources in [("Regressor", REGRESSION), ("Classifier", CLASSIFICATION)]:
        for name, X, y in real_tables(sources):
            yield role, name, X, y
    for kind in ("tied", "gappy", "categorical"):
        yield "Regressor", f"{kind}, 100,000 rows", *table(kind, 100_000, 10)


def check(method: str) -> list[object]:
    results = {name: compare(method, role, X, y) for role, name, X, y in tables()}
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
