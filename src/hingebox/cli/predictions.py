"""The columns that `hingebox predict` writes, and their text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.cells_out import csv_cell, safe_text
from hingebox.reading.new_rows import NewRows
from hingebox.reading.words import tidy
from hingebox_reference.errors import InputError

Named = tuple[str, Any]


def check_request(
    model: Any, probabilities: bool, interval: float | None, offset: str | None
) -> None:
    kind = type(model).__name__
    if not hasattr(model, "predict"):
        raise InputError(f"The model file holds an {kind}, which does not predict.")
    if probabilities and not hasattr(model, "predict_proba"):
        raise InputError(f"--probabilities needs a classifier, and this model is a {kind}.")
    if interval is not None and not hasattr(model, "predict_interval"):
        raise InputError(f"--interval needs a model with intervals, and a {kind} has none.")
    if getattr(model.record_, "has_offset", False) != (offset is not None):
        raise InputError(
            "This model was fitted with an offset. Name its column with --offset."
            if offset is None
            else "--offset needs a model that was fitted with one."
        )


def predicted_columns(
    model: Any, rows: NewRows, probabilities: bool, interval: float | None
) -> list[Named]:
    target, X = model.schema_.target, rows.inputs
    known = {} if rows.offset is None else {"offset": rows.offset}
    predictions = model.predict(X, **known).reshape(len(X), -1)
    columns = list(zip(target.prediction_names, predictions.T, strict=True))
    if probabilities:
        columns += zip(target.probability_names, model.predict_proba(X).T, strict=True)
    if interval is not None:
        names = (side + end for end in target.output_endings for side in ("lower", "upper"))
        columns += zip(
            names, model.predict_interval(X, interval).reshape(len(X), -1).T, strict=True
        )
    return columns


def csv_lines(columns: Sequence[Named], with_header: bool) -> str:
    cells = [_cells(values) for _, values in columns]
    lines = cells[0] if len(cells) == 1 else list(map(",".join, zip(*cells, strict=True)))
    header = [",".join(_text(name) for name in _distinct_names(columns))] if with_header else []
    return "\n".join(header + lines) + "\n"


def _distinct_names(columns: Sequence[Named]) -> list[str]:
    names: list[str] = []
    for name, _ in columns:
        while name in names:
            name += "_input"
        names.append(name)
    return names


def _cells(values: Any) -> list[str]:
    if values.dtype.kind in "biuf":
        # Trees and classifiers repeat a few values, and each needs writing only once.
        codes, found = pd.factorize(values, use_na_sentinel=False)
        texts: list[str] = np.array(list(map(repr, found.tolist())), object)[codes].tolist()
        return texts
    cells = values.tolist()
    written = {cell: _text(tidy(str(cell))) for cell in set(cells)}
    return [written[cell] for cell in cells]


def _text(text: str) -> str:
    return csv_cell(safe_text(text))
