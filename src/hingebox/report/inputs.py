"""A line about each input of a model."""

from typing import Any, NamedTuple

import numpy as np

from hingebox.estimator import Estimator
from hingebox.table.schema import Column
from hingebox_reference.arrays import Floats

MOST_LEVELS_SHOWN = 4
MOST_DAYS_WITH_TIMES = 7


class InputRow(NamedTuple):
    name: str
    kind: str
    values: str
    importance: float | None


def input_rows(model: Estimator[Any], X: Any) -> list[InputRow]:
    """Describe the inputs, the most important first."""
    columns, values = model.schema_.columns, model._encode(X)
    importances = getattr(model, "feature_importances_", [None] * len(columns))
    rows = [
        InputRow(column.name, column.kind, _describe(column, cells), importance)
        for column, cells, importance in zip(columns, values.T, importances, strict=True)
    ]
    return sorted(rows, key=lambda row: -(row.importance or 0.0))


def _describe(column: Column, cells: Floats) -> str:
    cells = cells[~np.isnan(cells)]
    if not len(cells):
        return "always missing"
    if column.kind == "boolean":
        return f"true in {cells.mean():.0%}"
    if column.kind == "category":
        commonest = np.argsort(-np.bincount(cells.astype(int)), kind="stable")[:MOST_LEVELS_SHOWN]
        n_more = len(column.levels) - len(commonest)
        return ", ".join(map(column.describe, commonest.tolist())) + f" and {n_more:,} more" * (
            n_more > 0
        )
    if column.kind == "date" and np.ptp(cells) > MOST_DAYS_WITH_TIMES:
        cells = np.floor(cells)
    low, high = (column.describe(end, np.ptp(cells)) for end in (cells.min(), cells.max()))
    return column.with_unit(f"always {low}" if low == high else f"{low} to {high}")
