"""Encoding a whole table, for training and for prediction."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from hingebox.table.frames import RawTable, is_from, view_table
from hingebox.table.schema import Column, Schema, find_column
from hingebox_reference.arrays import MAX_MAGNITUDE, Bools, Floats, Table
from hingebox_reference.blocks import row_slices
from hingebox_reference.errors import InputError
lazy from hingebox.table.columns import encode_column, encode_objects, learn_column

# This many cells stay in cache between two passes, or while they are transposed.
CELLS_PER_BLOCK = 65_536


def learn_table(
    raw: RawTable, categorical: Iterable[str | int] | None, used: Bools | None
) -> tuple[tuple[Column, ...], Table]:
    """Describe the columns, and return a copy or view of the cells stored column after column."""
    n_rows, n_columns = raw.shape
    if n_columns == 0:
        raise InputError(
            f"X has 0 feature(s) (shape={raw.shape}) while a minimum of 1 is required."
        )
    names = raw.names or [column.name for column in _unnamed_columns(n_columns)]
    declared = set(column_positions(names, categorical, "categorical_features"))
    if raw.numbers is not None and not declared:
        columns = tuple(map(Column, names)) if raw.names else _unnamed_columns(n_columns)
        values = _by_column(raw.numbers)
    else:
        values, learned = np.empty((n_rows, n_columns), order="F"), []
        for at, name in enumerate(names):
            is_categorical = at in declared or raw.is_categorical(at)
            column, values[:, at] = learn_column(name, raw.column(at), is_categorical, used)
            learned.append(column)
        columns = tuple(learned)
    check_magnitudes(values, (f"Column {name!r}" for name in names))
    columns = _with_empty_marked(columns, values, used)
    return columns, Table(values, tuple([len(column.levels) for column in columns]))


def encode_table(schema: Schema, X: Any, owner: str) -> Floats:
    """Encode new rows as in training. Named columns are found by name, and others ignored."""
    raw, columns = view_table(X), schema.columns
    positions = match_columns(schema, raw, owner)
    if raw.numbers is not None and all(column.kind in ("number", "boolean") for column in columns):
        numbers = raw.numbers if positions is None else raw.numbers[:, positions]
        values = np.require(numbers, np.float64, "A")
    else:
        values = np.empty((raw.shape[0], len(columns)), order="F")
        for at, column in enumerate(columns):
            values[:, at] = _encoded(column, raw, positions[at] if positions else at)
    check_magnitudes(values, (f"Column {column.name!r}" for column in columns))
    return values


def _encoded(column: Column, raw: RawTable, position: int) -> Floats:
    is_objects = isinstance(raw.source, np.ndarray) and raw.source.dtype == object
    if is_objects and (values := encode_objects(column, raw.source[:, position])) is not None:
        return values
    return encode_column(column, raw.column(position))


def column_positions(names: list[str], wanted: Any, purpose: str) -> list[int]:
    """Return the positions of columns given as names, positions or a mask."""
    if wanted is None:
        return []
    listed = [wanted] if isinstance(wanted, str | int | np.integer) else list(wanted)
    if len(listed) == len(names) and all(isinstance(item, bool | np.bool_) for item in listed):
        return [position for position, chosen in enumerate(listed) if chosen]
    return [find_column(names, item, purpose) for item in listed]


def check_magnitudes(values: Floats, subjects: Iterable[str]) -> None:
    """Refuse infinite and huge numbers; `subjects` names each column."""
    cells = values.ravel(order="K")
    for first in range(0, len(cells), CELLS_PER_BLOCK):
        block = cells[first : first + CELLS_PER_BLOCK]
        if np.fmin.reduce(block) < -MAX_MAGNITUDE or np.fmax.reduce(block) > MAX_MAGNITUDE:
            break
    else:
        return
    row, position = np.argwhere(np.abs(values) > MAX_MAGNITUDE)[0]
    value = values[row, position]
    cause = "infinity" if np.isinf(value) else f"{value:g}, past the limit of {MAX_MAGNITUDE:g},"
    raise InputError(f"{list(subjects)[position]} contains {cause} at row position {row}.")


def match_columns(schema: Schema, raw: RawTable, owner: str) -> list[int] | None:
    """Return where the training columns now are, or None if they have not moved."""
    names = raw.names
    if names is None and schema.is_named and is_from(raw.source, "pandas", "DataFrame"):
        numbered = [str(position) for position in range(raw.shape[1])]
        names = numbered if set(schema.names) <= set(numbered) else None
    if names is not None and schema.is_named:
        if names == schema.names:
            return None
        positions = {name: position for position, name in enumerate(names)}
        return [
            positions[name] if name in positions else find_column(names, name, "The model")
            for name in schema.names
        ]
    if names is not None and _is_reordered(names, schema.names):
        raise InputError(
            f"The model takes its columns by position, but X has them in the order {names[:8]}. "
            "Put them in order, or pass X.to_numpy()."
        )
    if raw.shape[1] != len(schema.columns):
        raise InputError(
            f"X has {raw.shape[1]} features, but {owner} is expecting {len(schema.columns)} "
            "features as input."
        )
    return None


def _with_empty_marked(
    columns: tuple[Column, ...], values: Floats, used: Bools | None
) -> tuple[Column, ...]:
    marked = list(columns)
    for at in np.isnan(values[0 if used is None else used.argmax()]).nonzero()[0]:
        if np.isnan(values[:, at]).all(where=True if used is None else used):
            marked[at] = columns[at]._replace(is_empty=True)
    return tuple(marked)


def _is_reordered(names: list[str], unnamed: list[str]) -> bool:
    """Say whether columns are labelled 0, 1, ... or x0, x1, ..., but in another order."""
    labels = [name if name.startswith("x") else f"x{name}" for name in names]
    return labels != unnamed and sorted(labels) == sorted(unnamed)


@lru_cache(maxsize=8)
def _unnamed_columns(count: int) -> tuple[Column, ...]:
    return tuple(Column(f"x{position}") for position in range(count))


def _by_column(numbers: Any) -> Floats:
    if numbers.flags.f_contiguous:
        return np.require(numbers, np.float64, ["F", "A"])
    values = np.empty(numbers.shape, order="F")
    step = max(64, CELLS_PER_BLOCK // numbers.shape[1])
    for rows in row_slices(len(values), step):
        values[rows] = numbers[rows]
    return values
