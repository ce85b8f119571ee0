"""A fitted imputer as a table, and in words."""

import numpy as np
import pandas as pd

from hingebox.table.schema import Column, Schema
from hingebox.text import count_of, text_table
from hingebox_reference.impute.columns import ColumnFacts
from hingebox_reference.impute.model import CANDIDATES, Imputation

_HOW = {
    "mean": "each column's mean or commonest level",
    "median": "each column's median or commonest level",
    "linear": "linear regression on the other columns",
    "cart": "a tree on the other columns",
    "mars": "MARS on the other columns",
    "auto": "a blend of models, weighed by held-out error",
}
_ENDINGS = {
    "converged": "Converged after {}",
    "stalled": "Stopped after {}, when the fills settled no further",
    "max_iter": "Did not converge in {}",
}


def column_table(record: Imputation, schema: Schema) -> pd.DataFrame:
    columns = {"gap_share": record.coding.gap_shares}
    if record.blend is not None:
        weights, errors = record.blend
        columns["error"] = errors[:, -1]
        columns |= {f"{name}_weight": weights[:, at] for at, name in enumerate(CANDIDATES)}
        columns |= {f"{name}_error": errors[:, at] for at, name in enumerate(CANDIDATES)}
    return pd.DataFrame(columns, pd.Index(schema.names, name="column"))


def summarize(record: Imputation, schema: Schema) -> str:
    size = f"{schema.describe_rows()}, {count_of(len(schema.columns), 'column')}"
    lines = [f"Imputer on {size}: {_HOW[record.strategy]}."]
    if changes := record.rounds.changes:
        ending = _ENDINGS[record.rounds.stop].format(count_of(len(changes), "round"))
        lines.append(f"{ending}; the last change was {changes[-1]:.2g} standard deviations.")
    rows = [
        [column.name, _filled_by(record, at, column, facts), f"{facts.gap_share:.1%}"]
        for at, (column, facts) in enumerate(zip(schema.columns, record.columns, strict=True))
    ]
    header, footer = ["column", "filled by", "gaps"], []
    if record.blend is not None:
        header.append("error")
        for row, error in zip(rows, record.blend.errors[:, -1], strict=True):
            row.append("" if np.isnan(error) else f"{error:.2f}")
        footer = ["", "error: held-out squared error over the variance. The mean scores 1."]
    return "\n".join([*lines, "", text_table(header, rows, left=2), *footer])


def _filled_by(record: Imputation, at: int, column: Column, facts: ColumnFacts) -> str:
    if facts.gap_share == 1.0:
        return "0 (no values seen)" if column.kind == "number" else "nothing (no values seen)"
    if not (record.members and facts.width):
        return column.describe(float(record.plain_fills[at]), facts.scale)
    if record.blend is None:
        return record.strategy
    parts = sorted(zip(record.blend.weights[at], CANDIDATES, strict=True), reverse=True)
    return ", ".join(f"{name} {weight:.0%}" for weight, name in parts if weight)
