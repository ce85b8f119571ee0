"""One view of NumPy arrays, lists, and pandas and polars frames."""

import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import polars as pl

from hingebox_reference.arrays import MAX_ROWS
from hingebox_reference.errors import InputError

# Fewer cells of polars text are quicker to read as Python strings than to number in polars.
ROWS_WORTH_CODING = 2000


@dataclass(frozen=True)
class RawTable:
    names: list[str] | None
    """None for an array, and for a frame whose columns are labelled 0, 1, ... in order."""
    shape: tuple[int, int]
    numbers: NDArray[Any] | None
    """The whole table, if it holds only plain numbers."""
    source: Any

    def column(self, position: int) -> pd.Series[Any]:
        if is_from(self.source, "pandas", "DataFrame"):
            return self._pandas_columns[position]
        if is_from(self.source, "polars", "DataFrame"):
            return _from_polars(self.source.to_series(position))
        cells = self.source[:, position]
        return _typed_text(cells) if cells.dtype.kind in "US" else pd.Series(cells, copy=False)

    def is_categorical(self, position: int) -> bool:
        """Say whether a column's type declares it to hold categories, as plain text does not."""
        if is_from(self.source, "polars", "DataFrame"):
            return is_from(self.source.to_series(position).dtype, "polars", "Categorical", "Enum")
        is_frame = is_from(self.source, "pandas", "DataFrame")
        return is_frame and is_from(
            self._pandas_columns[position].dtype, "pandas", "CategoricalDtype"
        )

    @cached_property
    def _pandas_columns(self) -> list[pd.Series[Any]]:
        """Listing them all takes half as long as looking each one up."""
        return [series for _, series in self.source.items()]


def is_from(value: object, library: str, *classes: str) -> bool:
    """Test a value's type without importing a library that the caller has not."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple([getattr(module, c) for c in classes]))


def view_table(X: Any) -> RawTable:
    names = numbers = None
    if type(X) is not np.ndarray and (dtypes := _frame_dtypes(X)) is not None:
        labels = list(X.columns)
        if labels != list(range(len(labels))):
            names = [str(label) for label in labels]
            _check_unique(names)
        if all(dtypes):
            numbers = X.to_numpy()
    else:
        X = as_array(X, "X")
        numbers = X if X.dtype.kind in "iuf" else None
    if len(X.shape) != 2:
        raise InputError(
            f"X must be a table of rows and columns, but its shape is {X.shape}. Reshape your data "
            "with X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    if X.shape[0] > MAX_ROWS:
        raise InputError(f"X has {X.shape[0]:,} rows, and the limit is {MAX_ROWS:,}.")
    return RawTable(names, X.shape, numbers, X)


def as_array(values: Any, name: str) -> NDArray[Any]:
    if type(values) is not np.ndarray:
        if is_from(values, "scipy.sparse", "sparray", "spmatrix"):
            raise TypeError(f"{name} is sparse, but dense data is required. Use {name}.toarray().")
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(
                values.astype(float if values.dtype.kind in "iuf" else object), np.nan
            )
        try:
            array = np.asarray(values)
        except ValueError:
            raise InputError(f"The rows of {name} differ in length.") from None
        # NumPy would turn the numbers beside a word into text.
        mixed = array.dtype.kind in "US" and isinstance(values, list | tuple)
        values = np.array(values, dtype=object) if mixed else array
    if values.dtype.kind == "c":
        raise InputError(f"Complex data not supported, but {name} holds complex numbers.")
    return np.asarray(values)


def aligned(values: Any, X: Any, name: str) -> Any:
    """Put a pandas y or weight column in the order of a pandas X's rows."""
    if not (is_from(values, "pandas", "Series", "DataFrame") and is_from(X, "pandas", "DataFrame")):
        return values
    if len(values) != len(X) or values.index.equals(X.index):
        return values
    if values.index.is_unique and X.index.is_unique and X.index.isin(values.index).all():
        return values.loc[X.index]
    raise InputError(
        f"The index of {name} is not that of X, so their rows cannot be matched. To match them by "
        f"position, pass {name}.to_numpy()."
    )


def _frame_dtypes(X: Any) -> list[bool] | None:
    """Say which of a frame's columns hold plain numbers; None if X is no frame."""
    if is_from(X, "pandas", "DataFrame"):
        return [isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in X.dtypes.tolist()]
    if is_from(X, "polars", "DataFrame"):
        return [dtype.is_integer() or dtype.is_float() for dtype in X.dtypes]
    return None


def _from_polars(series: Any) -> pd.Series[Any]:
    if series.dtype in (pl.String, pl.Categorical, pl.Enum):
        if len(series) < ROWS_WORTH_CODING:
            return pd.Series(series.to_list(), dtype=object)
        text = series.cast(pl.String)
        levels = text.drop_nulls().unique()
        codes = text.cast(pl.Enum(levels)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels.to_list(), dtype=object)))
    return pd.Series(series.to_numpy(), copy=False)


def _typed_text(cells: NDArray[Any]) -> pd.Series[Any]:
    """In an array of text, columns have lost their types; numbers get theirs back."""
    try:
        return pd.Series(cells.astype(np.float64))
    except ValueError:
        return pd.Series(cells.astype(str), dtype=object)


def _check_unique(names: list[str]) -> None:
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
