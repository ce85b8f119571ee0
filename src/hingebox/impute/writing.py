"""Putting encoded fills into a copy of the caller's table, in each column's own type."""

import datetime
import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hingebox.table.columns import encode_column
from hingebox.table.frames import RawTable, is_from, view_table
from hingebox.table.inputs import match_columns
from hingebox.table.schema import SECONDS_PER_DAY, Column, Schema
from hingebox_reference.arrays import Bools, Floats, Ints
from hingebox_reference.impute.columns import ColumnFacts

MICROSECOND_STEPS = SECONDS_PER_DAY * 10**6, 10**6, 1

Fills = dict[int, tuple[Ints, NDArray[Any]]]
"""For each column with gaps, their rows and their new cells."""


def write_fills(
    X: Any,
    schema: Schema,
    facts: tuple[ColumnFacts, ...],
    filled: Floats,
    gaps: Bools,
    indicators: dict[str, int],
) -> Any:
    """Return X's training columns, with `filled` at the gaps, and then the indicators."""
    raw = view_table(X)
    is_array = isinstance(raw.source, np.ndarray)
    flags = {name: gaps[:, position] for name, position in indicators.items()}
    if is_array and raw.source.dtype == np.float64 and not any(c.levels for c in schema.columns):
        return _extended(filled, flags)

    positions = match_columns(schema, raw, "Imputer") or list(range(raw.shape[1]))
    fills: Fills = {}
    for at in np.flatnonzero(gaps.any(axis=0)).tolist():
        column, cells = schema.columns[at], raw.column(positions[at])
        # A level that training did not see is encoded as a gap, but is none.
        rows = np.flatnonzero(cells.isna() if column.levels else gaps[:, at])
        if rows.size and (facts[at].gap_share < 1.0 or column.kind == "number"):
            fills[at] = rows, _decoded(column, facts[at], filled[rows, at], cells)
        for name in (name for name, position in indicators.items() if position == at):
            flags[name] = cells.isna().to_numpy()
    if is_array:
        return _extended(_filled_array(raw, fills), flags)
    numbers = {name: flag.astype(np.int8) for name, flag in flags.items()}
    if is_from(X, "pandas", "DataFrame"):
        return _filled_pandas(X.iloc[:, positions].copy(), fills, numbers)
    return _filled_polars(X[:, positions], fills, numbers)


def _decoded(
    column: Column, facts: ColumnFacts, values: Floats, cells: "pd.Series[Any]"
) -> NDArray[Any]:
    if column.kind == "category":
        return _levels_as_written(column, cells)[values.astype(np.int64)]
    if column.kind in ("date", "duration"):
        return _times(column, facts, values)
    if column.kind == "boolean" and cells.dtype.kind not in "iuf":
        return values > 0.5
    return values


def _levels_as_written(column: Column, cells: "pd.Series[Any]") -> NDArray[Any]:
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


def _extended(table: NDArray[Any], flags: dict[str, Bools]) -> NDArray[Any]:
    if not flags:
        return table
    kind = table.dtype if table.dtype.kind in "iuf" else np.dtype(object)
    return np.column_stack([table.astype(kind), np.array(list(flags.values()), np.int8).T])


def _filled_array(raw: RawTable, fills: Fills) -> NDArray[Any]:
    table: NDArray[Any] = raw.source
    has_text = any(isinstance(new[0], str) for _, new in fills.values())
    table = table.astype(object if has_text or table.dtype.kind in "US" else table.dtype)
    for at, (rows, new) in fills.items():
        table[rows, at] = new
    return table


def _filled_pandas(frame: pd.DataFrame, fills: Fills, flags: dict[str, Any]) -> pd.DataFrame:
    for at, (rows, new) in fills.items():
        frame.isetitem(at, _filled_series(frame.iloc[:, at], rows, new))  # type: ignore[arg-type]
    if not flags:
        return frame
    return pd.concat([frame, pd.DataFrame(flags, frame.index)], axis=1)


def _filled_series(cells: "pd.Series[Any]", rows: Ints, values: NDArray[Any]) -> "pd.Series[Any]":
    new, dtype = _like(cells, pd.Series(values)), cells.dtype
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


def _like(cells: "pd.Series[Any]", new: "pd.Series[Any]") -> "pd.Series[Any]":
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


def _filled_polars(frame: Any, fills: Fills, flags: dict[str, Any]) -> Any:
    import polars as pl

    changed = []
    for at, (rows, values) in fills.items():
        cells = frame.to_series(at)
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
    return frame.with_columns(*changed, *(pl.Series(name, flag) for name, flag in flags.items()))
