"""Learning the kind of one column, and encoding its cells as numbers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from hingebox.table.schema import Column, ColumnKind, Label
from hingebox.table.target import as_label, label_order
from hingebox_reference.arrays import MAX_LEVELS, Bools, Floats
from hingebox_reference.errors import InputError

# A text column with more different numbers than this, and few words, is a damaged number column.
NUMBERS_THAT_ARE_NOT_CODES = 20

_ONE_CELL: dict[type, str] = {float: "floating", np.float64: "floating", str: "string"}
_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(["floating", "integer", "mixed-integer-float", "decimal", "empty"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date", "period"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta"], "duration"),
    **dict.fromkeys(["categorical", "string", "bytes", "time", "interval"], "category"),
    "boolean": "boolean",
}


def learn_column(
    name: str, cells: pd.Series[Any], is_categorical: bool, used: Bools | None
) -> tuple[Column, Floats]:
    """Describe and encode a column. Only the `used` rows contribute levels."""
    kind = "category" if is_categorical else _kind_of(name, cells)
    if kind != "category":
        column = Column(name, kind)
        return column, encode_column(column, cells)
    codes, found = _factorize(cells)
    seen = np.bincount((codes if used is None else codes[used]) + 1, minlength=len(found) + 1)[1:]
    levels = sorted({label for label, n in zip(found, seen, strict=True) if n}, key=label_order)
    if not is_categorical:
        _refuse_stray_words(name, cells, found, seen)
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"Column {name!r} has {len(levels):,} different values, and the limit for categories "
            f"is {MAX_LEVELS:,}. If it holds IDs or free text, leave it out."
        )
    column = Column(name, "category", tuple(levels)) if levels else Column(name)
    return column, _level_numbers(column, codes, found)


def encode_column(column: Column, cells: pd.Series[Any]) -> Floats:
    """Encode cells as a known column. A level that it lacks becomes a gap."""
    if column.is_empty and not (column.kind == "number" and cells.dtype.kind in "iuf"):
        return np.full(len(cells), np.nan)
    if column.kind == "category":
        return _level_numbers(column, *_factorize(cells))
    if column.kind in ("number", "boolean") and _holds_plain_numbers(cells):
        return np.asarray(cells.values, dtype=np.float64)
    if cells.dtype.kind == "c":
        raise InputError(f"Complex data not supported, but column {column.name!r} holds some.")
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(object)
    if column.kind in ("date", "duration"):
        return _days(column, cells)
    if cells.dtype.kind in "mM":
        raise InputError(f"Column {column.name!r} held numbers in training, but now holds times.")
    if cells.dtype.kind not in "biuf":
        cells = _converted(column, cells, pd.to_numeric(cells.astype(object), errors="coerce"))
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def encode_objects(column: Column, cells: NDArray[np.object_]) -> Floats | None:
    """Encode plain floats or text without a Series, which costs more than a few rows do."""
    inferred = _ONE_CELL.get(type(cells[0])) if len(cells) == 1 else infer_dtype(cells, False)
    if (column.kind, inferred) == ("number", "floating"):
        return cells.astype(np.float64)
    if (column.kind, inferred, len(cells)) == ("category", "string", 1):
        return _level_numbers(column, slice(1), [as_label(cells[0])])
    if column.kind == "category" and infer_dtype(cells) in ("string", "floating", "empty"):
        codes, found = pd.factorize(cells)
        return _level_numbers(column, codes, [as_label(value) for value in found.tolist()])
    return None


def _holds_plain_numbers(cells: pd.Series[Any]) -> bool:
    return isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf"


def _kind_of(name: str, cells: pd.Series[Any]) -> ColumnKind:
    if _holds_plain_numbers(cells):
        return "number"
    inferred = infer_dtype(cells.dropna() if cells.dtype == object else cells, skipna=True)
    if inferred in _KINDS:
        return _KINDS[inferred]
    if inferred == "complex":
        return "number"
    for row, cell in cells.dropna().items():
        if not isinstance(cell, str | int | float | np.generic):
            raise TypeError(
                f"Column {name!r} holds a {type(cell).__name__} in row {row}, but each argument "
                "must be a string, a date or a number."
            )
    return "category" if any(isinstance(cell, str) for cell in cells) else "number"


def _factorize(cells: pd.Series[Any]) -> tuple[Any, list[Label]]:
    """Return each cell's place among some labels, or -1; not every label need occur."""
    values: Any = cells.array
    is_coded = isinstance(values, pd.Categorical) and len(values.categories) <= max(
        len(values), 100
    )
    codes, found = (
        (values.codes.astype(np.intp), values.categories) if is_coded else values.factorize()
    )
    return codes, [as_label(value) for value in found.tolist()]


def _level_numbers(column: Column, codes: Any, found: list[Label]) -> Floats:
    numbers: dict[Label, float] = {level: n for n, level in enumerate(column.levels)}
    if strangers := [label for label in found if label not in numbers]:
        # A level read from a file as "1" and from an array as 1.0 is the same level.
        by_text = {_plain_text(level): n for n, level in enumerate(column.levels)}
        numbers |= {label: by_text.get(_plain_text(label), np.nan) for label in strangers}
    known = [numbers[label] for label in found]
    encoded: Floats = np.array([*known, np.nan], dtype=np.float64)[codes]
    return encoded


def _plain_text(label: Label) -> str:
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


def _refuse_stray_words(name: str, cells: pd.Series[Any], found: list[Label], seen: Any) -> None:
    if len(found) <= NUMBERS_THAT_ARE_NOT_CODES:
        return
    is_number = pd.to_numeric(pd.Series(found, dtype=object), errors="coerce").notna().to_numpy()
    mostly = seen[is_number].sum() >= 0.8 * seen.sum()
    if mostly and NUMBERS_THAT_ARE_NOT_CODES < is_number.sum() < len(found):
        word = found[int(is_number.argmin())]
        row = cells.index[int((cells == word).fillna(False).argmax())]
        raise InputError(
            f"Column {name!r} holds numbers, but row {row} has {word!r}. Correct that cell, or "
            "declare the column categorical."
        )


def _days(column: Column, cells: pd.Series[Any]) -> Floats:
    if cells.isna().all():
        return np.full(len(cells), np.nan)
    if cells.dtype.kind in "biuf":
        raise InputError(f"Column {column.name!r} held {column.kind}s in training, not numbers.")
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    times: Any
    if column.kind == "date":
        times = pd.to_datetime(cells, errors="coerce", utc=True, format="ISO8601")
        times = times.dt.tz_localize(None)
    else:
        times = pd.to_timedelta(cells, errors="coerce")
    microseconds = _converted(column, cells, times).dt.as_unit("us").to_numpy()
    days: Floats = np.where(np.isnat(microseconds), np.nan, microseconds.view(np.int64) / 864e8)
    return days


def _converted(column: Column, cells: pd.Series[Any], converted: Any) -> Any:
    """Return converted cells, unless the conversion lost one."""
    lost = converted.isna().to_numpy() & cells.notna().to_numpy()
    if lost.any():
        first = int(lost.argmax())
        raise InputError(
            f"Column {column.name!r} should hold a {column.kind} in each row, but row "
            f"{cells.index[first]} has {cells.iloc[first]!r}."
        )
    return converted
