"""Putting encoded fills into a copy of the caller's table, in each column's own type."""

import datetime
import math
import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import polars as pl

from hingebox.table.columns import encode_column
from hingebox.table.frames import RawTable, is_from, view_table
from hingebox.table.inputs import match_columns
from hingebox.table.schema import SECONDS_PER_DAY, Column, Schema
from hingebox_reference.arrays import Bools, Floats, Ints
from hingebox_reference.impute.columns import ColumnFacts

MICROSECOND_STEPS = SECONDS_PER_DAY * 10**6, 10**6, 1
NO_ROWS = np.empty(0, dtype=np.int64)

Fills = dict[int, tuple[Ints, NDArray[Any]]]
"""For each column with gaps, their rows and their new cells."""


def write_fills(
    X: Any,
    schema: Schema,
    facts: tuple[ColumnFacts, ...],
    values: Floats,
    filled: Floats,
    indicators: dict[str, int],
) -> Any:
    """Return X's training columns, with `filled` at the gaps, and then the indicators."""
    flags = {name: np.isnan(values[:, position]) for name, position in indicators.items()}
    if _is_frame_of_floats(X, schema):
        return _extended(_frame_like(X, filled), flags)
    raw = view_table(X)
    is_array = isinstance(raw.source, np.ndarray)
    if is_array and raw.source.dtype == np.float64 and not any(c.levels for c in schema.columns):
        return _extended(filled, flags)

    positions = match_columns(schema, raw, "Imputer") or list(range(raw.shape[1]))
    fills: Fills = {}
    for at, (column, position) in enumerate(zip(schema.columns, positions, strict=True)):
        if not (rows := np.isnan(values[:, at]).nonzero()[0]).size:
            continue
        if column.kind == "number" and not column.is_empty:
            fills[at] = rows, filled[rows, at]
            continue
        cells = raw.column(position)
        if column.levels or column.is_empty:
            # A value that training did not see is encoded as a gap, but is none.
            is_gap = cells.isna().to_numpy()
            rows = is_gap.nonzero()[0]
            flags |= {name: is_gap for name, flagged in indicators.items() if flagged == at}
        takes_zero = column.kind == "number" and (
            cells.dtype.kind in "iuf" or len(rows) == len(cells)
        )
        if rows.size and (facts[at].gap_share < 1.0 or takes_zero):
            fills[at] = rows, _decoded(column, facts[at], filled[rows, at], cells)
    if is_array:
        return _extended(_filled_array(raw, fills), flags)
    if is_from(X, "pandas", "DataFrame"):
        return _extended(_filled_pandas(raw, positions, fills), flags)
    return _extended(_filled_polars(X[:, positions], fills), flags)


def _is_frame_of_floats(X: Any, schema: Schema) -> bool:
    """Say whether X is a frame of just its encoded cells, so that filled ones can stand for it."""
    if is_from(X, "pandas", "DataFrame"):
        dtypes, wanted = X.dtypes.tolist(), np.dtype(np.float64)
    elif is_from(X, "polars", "DataFrame"):
        dtypes, wanted = list(map(type, X.dtypes)), sys.modules["polars"].Float64
    else:
        return False
    return (
        dtypes.count(wanted) == len(dtypes)
        and all(column.kind == "number" for column in schema.columns)
        and (not schema.is_named or list(X.columns) == schema.names)
    )


def _frame_like(X: Any, filled: Floats) -> Any:
    if is_from(X, "pandas", "DataFrame"):
        return X._constructor(filled, X.index, X.columns, copy=False).__finalize__(X)
    # Cutting up one long series is four times as quick as making one for each column.
    cells, n_rows = pl.Series(filled.ravel("F")), len(filled)
    return type(X)(
        [cells.slice(at * n_rows, n_rows).alias(name) for at, name in enumerate(X.columns)]
    )


def _decoded(
    column: Column, facts: ColumnFacts, values: Floats, cells: pd.Series[Any]
) -> NDArray[Any]:
    if column.kind == "category":
        return np.asarray(_levels_as_written(column, cells)[values.astype(np.int64)])
    if column.kind in ("date", "duration"):
        return _times(column, facts, values)
    if column.kind == "boolean" and cells.dtype.kind not in "iuf":
        return values > 0.5
    return values


def _levels_as_written(column: Column, cells: pd.Series[Any]) -> NDArray[Any]:
    """The schema knows a level such as a time of day only by its text; the cells know its type."""
    levels = np.array(column.levels, dtype=object)
    is_coded = isinstance(cells.dtype, pd.CategoricalDtype)
    own = pd.Series(cells.cat.categories if is_coded else cells.dropna().unique())
    for number, value in zip(encode_column(column, own), own, strict=True):
        if not np.isnan(number):
            levels[int(number)] = value
    return levels


def _times(column: Column, facts: ColumnFacts, days: Floats) -> NDArray[Any]:
    """Round to the largest unit by which the earliest and the latest time are wholly apart."""
    start, span = round(facts.lowest * 864e8), (facts.highest - facts.lowest) * 864e8
    step = next(step for step in MICROSECOND_STEPS if abs(math.remainder(span, step)) < 2.0)
    whole = start + np.rint((days - facts.lowest) * 864e8 / step).astype(np.int64) * step
    return whole.astype("datetime64[us]" if column.kind == "date" else "timedelta64[us]")


def _extended(table: Any, flags: dict[str, Bools]) -> Any:
    if not flags:
        return table
    numbers = {name: flag.astype(np.int8) for name, flag in flags.items()}
    if isinstance(table, np.ndarray):
        kind = table.dtype if table.dtype.kind in "iuf" else np.dtype(object)
        return np.column_stack([table.astype(kind), *numbers.values()])
    if is_from(table, "pandas", "DataFrame"):
        return pd.concat([table, pd.DataFrame(numbers, table.index)], axis=1)
    return table.hstack(type(table)(numbers))


def _filled_array(raw: RawTable, fills: Fills) -> NDArray[Any]:
    table: NDArray[Any] = raw.source
    has_text = any(isinstance(new[0], str) for _, new in fills.values())
    table = table.astype(object if has_text or table.dtype.kind in "US" else table.dtype)
    for at, (rows, new) in fills.items():
        table[rows, at] = new
    return table


def _filled_pandas(raw: RawTable, positions: list[int], fills: Fills) -> Any:
    X = raw.source
    columns: dict[int, Any] = {}
    for at, position in enumerate(positions):
        cells = raw.column(position)
        rows, new = fills.get(at, (NO_ROWS, NO_ROWS))
        if (
            isinstance(cells.dtype, np.dtype)
            and cells.dtype.kind in "iuf"
            and new.dtype.kind in "if"
        ):
            columns[at] = np.array(cells)
            columns[at][rows] = new
        else:
            columns[at] = _filled_series(cells, rows, new) if rows.size else cells
    frame = X._constructor(columns, X.index).__finalize__(X)
    frame.columns = X.columns[positions]
    return frame


def _filled_series(cells: pd.Series[Any], rows: Ints, values: NDArray[Any]) -> pd.Series[Any]:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype) and values.dtype == object:
        found = dtype.categories.get_indexer(pd.Index(values, dtype=object))
        if found.min() >= 0:
            codes = cells.cat.codes.to_numpy(copy=True)
            codes[rows] = found
            return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), cells.index)
    new = _like(cells, pd.Series(values))
    if isinstance(dtype, pd.CategoricalDtype):
        cells = cells.cat.add_categories(new[~new.isin(dtype.categories)].unique())
        new = new.astype(cells.dtype)
    elif pd.api.types.is_string_dtype(new) == pd.api.types.is_string_dtype(cells) and (
        (new.dtype.kind in "mM") == (dtype.kind in "mM")
    ):
        new = new.astype(dtype)
    elif len(rows) == len(cells):
        return new.set_axis(cells.index)  # a column of nothing but gaps had no type to keep
    else:
        cells, new = cells.astype(object), new.astype(object)
    result = cells.copy()
    result.iloc[rows] = new.array
    return result


def _like(cells: pd.Series[Any], new: pd.Series[Any]) -> pd.Series[Any]:
    """Make fills whole in a column of integers, and write dates as the column does."""
    if cells.dtype.kind in "iu" and new.dtype.kind == "f":
        return new.round()
    if new.dtype.kind != "M":
        return new
    if isinstance(cells.dtype, pd.PeriodDtype):
        return pd.Series(new.dt.to_period(cells.dtype.freq))
    example = next(iter(cells.dropna().head(1)), None)
    if zone := getattr(cells.dtype, "tz", None) or getattr(example, "tzinfo", None):
        return pd.Series(new.dt.tz_localize("UTC").dt.tz_convert(zone))
    if isinstance(example, str):
        return new.astype(str)
    return new.dt.date if type(example) is datetime.date else new


def _filled_polars(frame: Any, fills: Fills) -> Any:
    changed = []
    for at, (rows, values) in fills.items():
        cells = frame.to_series(at)
        if cells.dtype.is_float() and values.dtype.kind == "f":
            numbers = cells.to_numpy(writable=True)
            numbers[rows] = values
            changed.append(pl.Series(cells.name, numbers))
            continue
        new = pl.Series(values.tolist() if values.dtype == object else values, strict=False)
        if cells.dtype.is_integer() and new.dtype.is_float():
            new = new.round()
        is_other = cells.dtype == pl.Null or cells.dtype.is_temporal() != new.dtype.is_temporal()
        if (is_other and len(rows) == len(cells)) or new.cast(
            cells.dtype, strict=False
        ).has_nulls():
            cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
            cells = cells.cast(new.dtype)
        places = np.arange(len(cells))
        places[rows] = len(cells) + np.arange(len(rows))
        changed.append(pl.concat([cells, new.cast(cells.dtype)]).gather(places))
    return frame.with_columns(changed)
