"""The checked and encoded data of one call to fit."""

from typing import Any, Literal, NamedTuple

import numpy as np

from hingebox.table.frames import aligned, view_table
from hingebox.table.inputs import learn_table
from hingebox.table.schema import Schema, Target
from hingebox.table.target import class_target, numeric_target, row_weights
from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.errors import InputError

TargetKind = Literal["number", "numbers", "classes", "none"]


class Training(NamedTuple):
    schema: Schema
    table: Table
    weights: Floats
    """Counts; rows of weight 0 are still in the table, so that folds keep their row numbers."""
    responses: Floats
    """Rows by responses; empty unless the target is numeric."""
    classes: Ints
    """Class numbers; empty unless the target is classes."""


def read_training(
    X: Any,
    y: Any,
    sample_weight: Any,
    target_kind: TargetKind,
    categorical: Any = None,
    weight_kind: str = "auto",
) -> Training:
    raw = view_table(X)
    n_rows = raw.shape[0]
    if n_rows == 0:
        raise InputError(f"X has no rows: 0 sample(s) (shape={raw.shape}).")
    weights, reading = row_weights(aligned(sample_weight, X, "sample_weight"), n_rows, weight_kind)
    used = None if reading is None or weights.all() else weights > 0
    columns, table = learn_table(raw, categorical, used)

    target, responses, classes = Target(()), np.empty((n_rows, 0)), np.empty(0, dtype=np.int64)
    if target_kind == "classes":
        target, classes = class_target(aligned(y, X, "y"), n_rows, used)
    elif target_kind != "none":
        target, responses = numeric_target(aligned(y, X, "y"), n_rows, target_kind == "numbers")
    n_used = n_rows if used is None else int(used.sum())
    total = float(weights.sum()) if reading == "counts" else float(n_used)
    schema = Schema(columns, raw.names is not None, target, n_used, total, reading)
    return Training(schema, table, weights, responses, classes)


def check_family(training: Training, family: str) -> None:
    """Refuse responses that a Poisson or gamma model cannot have produced."""
    if family not in ("poisson", "gamma"):
        return
    y = training.responses
    invalid = (y < 0 if family == "poisson" else y <= 0) & (training.weights > 0)[:, None]
    if invalid.any():
        row, position = np.argwhere(invalid)[0]
        needed = "zero or more" if family == "poisson" else "above zero"
        raise InputError(
            f"The {family} family needs the target {training.schema.target.names[position]!r} to "
            f"be {needed}, but it is {y[row, position]:g} at row position {row}."
        )
