"""From a file and a target's name to the inputs, the target and the kind of model."""

import operator
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.cli.output import say
from hingebox.reading.levels import in_one_case, note_codes
from hingebox.reading.numbers import parse_numbers
from hingebox.reading.roles import input_columns, mostly_unique
from hingebox.reading.settings import Reading
from hingebox.reading.table import read_table
from hingebox.reading.words import find_name, find_names
from hingebox.text import count_of
from hingebox_reference.errors import InputError

# A target with so few whole numbers may be class codes, and the note says how to ask for that.
FEW_VALUES = 12

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Request(NamedTuple):
    """The options that `fit` and `compare` share."""

    file: Path
    target: str
    task: str | None
    threshold: str | None
    weights: str | None
    drop_incomplete: bool
    reading: Reading


class Problem(NamedTuple):
    X: pd.DataFrame
    y: pd.Series[Any]
    per_row: dict[str, Any]
    """Further arguments of fit, such as sample_weight."""
    is_classification: bool
    notes: list[str]


def read_problem(request: Request, offset: str | None = None) -> Problem:
    notes: list[str] = []

    def note(line: str) -> None:
        notes.append(line)
        say(line)

    asked = {"--target": request.target, "--weights": request.weights, "--offset": offset}
    needed = {option: name for option, name in asked.items() if name is not None}
    table = read_table(request.file, request.reading, note, needed)
    roles = {key: find_name(table.source.file.names, name, key) for key, name in needed.items()}
    if len(set(roles.values())) < len(roles):
        raise InputError(f"{' and '.join(roles)} must name different columns.")
    frame, target = table.frame, roles.pop("--target")
    X = input_columns(frame, request.reading, note, [target, *roles.values()])

    kept = frame[target].notna().to_numpy()
    if not kept.any():
        raise InputError(f"The target {target!r} is empty in every row.")
    if not kept.all():
        note(f"Dropped {count_of(int((~kept).sum()), 'row')} with no {target!r}.")
    if request.drop_incomplete:
        complete = kept & X.notna().all(axis=1).to_numpy()
        if not complete.any():
            raise InputError("Every row has a gap, so --drop-incomplete leaves none.")
        note(f"Dropped {count_of(int(kept.sum() - complete.sum()), 'incomplete row')}.")
        kept = complete
    if not kept.all():
        X, frame = X[kept], frame.loc[kept, [target, *roles.values()]]

    note_codes(X, table.source.file.first_cells(), table.source.spelling.gaps, note)
    y = frame[target]
    declared = find_names(table.source.file.names, request.reading.categorical, "--categorical")
    if isinstance(y.dtype, pd.CategoricalDtype) and target not in declared:
        y = in_one_case(y, note)
    if y.dtype.kind == "m":
        y = (y.dt.total_seconds() / 60).rename(f"{target} in minutes")
    if request.threshold is not None:
        y = _beyond(y, request)
    y, is_classification, reason = _choose_task(y, request.task)
    if is_classification and y.dtype.kind == "i" and table.padded_target is not None:
        y, _, reason = _choose_task(table.padded_target.loc[y.index], "classification")
    if is_classification and offset is not None:
        raise InputError("--offset is an option for regression. See --task.")
    size = f"{count_of(len(X), 'row')} and {count_of(X.shape[1], 'input')}"
    note(f"{'Classification' if is_classification else 'Regression'} on {size}: {reason}")
    arguments = {"--weights": "sample_weight", "--offset": "offset"}
    per_row = {arguments[key]: _row_numbers(frame[name], key) for key, name in roles.items()}
    return Problem(X, y, per_row, is_classification, notes)


def _choose_task(y: pd.Series[Any], task: str | None) -> tuple[pd.Series[Any], bool, str]:
    """Return the target as the estimator needs it, whether it is classes, and the reason."""
    if y.dtype.kind == "M":
        raise InputError(f"The target {y.name!r} holds dates, not numbers or classes.")
    if y.dtype.kind == "O":
        if task == "regression":
            raise InputError(
                f"Regression needs numbers, but in the target {y.name!r}, row {y.index[0]} has "
                f"the category {y.iloc[0]!r}."
            )
        if task is None and mostly_unique(y):
            raise InputError(
                f"The target {y.name!r} holds text that differs in most rows, such as "
                f"{y.iloc[0]!r}. If these are classes, pass --task classification."
            )
        return y, True, f"{y.name!r} has {count_of(y.nunique(), 'class', 'classes')}."
    n_values, is_whole = y.nunique(), y.dtype.kind == "b" or bool((y == np.floor(y)).all())
    if task == "classification" or (task is None and (n_values == 2 or y.dtype.kind == "b")):
        kind: Any = np.int64 if is_whole and y.abs().max() < 2**53 else str
        labels = y.astype(bool if y.dtype.kind == "b" else kind)
        return labels, True, f"{y.name!r} has {count_of(n_values, 'class', 'classes')}."
    reason = f"{y.name!r} holds numbers."
    if task is None and is_whole and 2 < n_values <= FEW_VALUES:
        reason += f" If its {n_values} values are classes, pass --task classification."
    return y.astype(np.float64), False, reason


def _beyond(y: pd.Series[Any], request: Request) -> pd.Series[Any]:
    """Turn a numeric target into whether each row is of interest."""
    sign, text = re.findall(r"(?s)^\s*([<>]=?|)\s*(.*)", request.threshold or "")[0]
    limit = parse_numbers([text.strip()], request.reading.decimal or ".")[0]
    if np.isnan(limit):
        raise InputError(f"--threshold must be like 2.5 or '<=2.5', not {request.threshold!r}.")
    if y.dtype.kind not in "iuf":
        raise InputError(f"--threshold needs a target of numbers, and {y.name!r} is not one.")
    name = f"{y.name} {sign or '>'} {limit:.15g}"
    chosen: pd.Series[Any] = _COMPARISONS[sign or ">"](y, limit)
    if chosen.all() or not chosen.any():
        raise InputError(
            f"{'Every' if chosen.any() else 'No'} row has {name}: the target runs from "
            f"{y.min():g} to {y.max():g}."
        )
    return chosen.rename(name)


def _row_numbers(cells: pd.Series[Any], option: str) -> Any:
    least = 0.0 if option == "--weights" else -np.inf
    is_numeric = cells.dtype.kind in "biuf"
    values = cells.to_numpy(np.float64, na_value=np.nan) if is_numeric else np.full(1, np.nan)
    if not (valid := values >= least).all():
        cell = cells.iloc[int(valid.argmin())]
        found = "a gap" if pd.isna(cell) else repr(str(cell))
        raise InputError(
            f"{option} needs a number{' of 0 or more' if least == 0 else ''} in each row, but in "
            f"{cells.name!r}, row {cells.index[int(valid.argmin())]} has {found}."
        )
    return values
