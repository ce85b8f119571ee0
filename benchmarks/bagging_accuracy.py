"""Cross-validated error of the ensembles on real tables, with defaults."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import hingebox
from benchmarks.support.measure import print_table
from benchmarks.support.real import CLASSIFICATION, REGRESSION, RealTable, Source, real_tables

N_FOLDS = 5
MOST_ROWS = 500
MOST_COLUMNS = 20
NAMES = ["One model", "Garrote", "Garrote, cut to 10", 'Ten, `target="ensemble"`']


def held_out_error(model: Any, table: RealTable) -> float:
    """Return the summed squared error of the predictions, or of the probabilities."""
    folds, total = table.fold_numbers(N_FOLDS, seed=1), 0.0
    for fold in range(N_FOLDS):
        model.fit(table.X[folds != fold], table.y[folds != fold])
        X, y = table.X[folds == fold], table.y[folds == fold].to_numpy()
        if hasattr(model, "classes_"):
            total += np.sum((model.predict_proba(X) - (y[:, None] == model.classes_)) ** 2)
        else:
            total += np.sum((model.predict(X) - y) ** 2)
    return total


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
    for name, row in [
        ("geometric mean", np.exp(np.log(ratios).mean(0))),
        ("worst", np.max(ratios, 0)),
    ]:
        yield [f"**{name}** of {len(ratios)}", *(f"{ratio:.3f}" for ratio in row)]


def main() -> None:
    print_table(["Error over bagging's", *NAMES], against_bagging(REGRESSION, "Regressor"))
    print_table(
        ["Brier score over bagging's", *NAMES], against_bagging(CLASSIFICATION, "Classifier")
    )
