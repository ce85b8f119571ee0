"""Cross-validated error of the ensembles on real tables, with defaults."""

from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np
from sklearn.base import is_classifier

import hingebox
from benchmarks.support.measure import print_table
from benchmarks.support.real import CLASSIFICATION, REGRESSION, RealTable, Source, real_tables

N_FOLDS = 5
MOST_ROWS = 500
MOST_COLUMNS = 20
NAMES = ["One model", "Garrote", "Garrote, cut to 10", 'Ten, `target="ensemble"`']


def held_out_error(model: Any, table: RealTable) -> float:
    """Return the summed squared error of the predictions, or of the probabilities."""
    y = table.y.to_numpy()
    if is_classifier(model):
        misses = table.held_out(model, N_FOLDS, 1, "predict_proba") - (y[:, None] == np.unique(y))
    else:
        misses = table.held_out(model, N_FOLDS, 1) - y
    return float(np.sum(misses**2))


def against_bagging(sources: list[Source], kind: str) -> Iterator[list[object]]:
    single, bagged, garrote = (
        getattr(hingebox, f"{prefix}MARS{kind}") for prefix in ("", "Bagged", "Garrote")
    )
    models = [single(), garrote(), garrote(max_members=10), garrote(target="ensemble")]
    ratios = []
    for table in real_tables(sources, MOST_ROWS):
        if table.X.shape[1] > MOST_COLUMNS or (kind == "Classifier" and table.y.nunique() > 6):
            continue
        baseline = held_out_error(bagged(), table)
        ratios.append([held_out_error(model, table) / baseline for model in models])
        yield [table.name, *(f"{ratio:.3f}" for ratio in ratios[-1])]
    by_model = list(zip(*ratios, strict=True))
    yield [f"**geometric mean** of {len(ratios)}", *(f"{geometric_mean(r):.3f}" for r in by_model)]
    yield [f"**worst** of {len(ratios)}", *(f"{max(r):.3f}" for r in by_model)]


def main() -> None:
    print_table(["Error over bagging's", *NAMES], against_bagging(REGRESSION, "Regressor"))
    print_table(
        ["Brier score over bagging's", *NAMES], against_bagging(CLASSIFICATION, "Classifier")
    )
