"""Checking and encoding the response and the row weights."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy from sklearn.exceptions import DataConversionWarning

from hingebox.table.frames import as_array
from hingebox.table.inputs import check_magnitudes
from hingebox.table.schema import Label, Target
from hingebox_reference.arrays import MAX_MAGNITUDE, Bools, Floats, Ints
from hingebox_reference.errors import InputError
from hingebox_reference.weights import WeightKind, as_counts, infer_kind

MAX_CLASSES = 1000
MAX_TOTAL_WEIGHT = 1e15


def numeric_target(y: Any, n_rows: int, allow_several: bool) -> tuple[Target, Floats]:
    """Return y as rows by responses."""
    array = _response_array(y, n_rows, allow_several)
    names = _response_names(y, array)
    values = _as_floats(array, f"The target {names[0]!r}" if len(names) == 1 else "y")
    values = values.reshape(n_rows, -1)
    _refuse_gaps(np.isnan(values), names)
    check_magnitudes(values, (f"The target {name!r}" for name in names))
    width = float(values.max() - values.min())
    if 0.0 < width < 1.0 / MAX_MAGNITUDE:
        raise InputError(
            f"The target {names[0]!r} has a range of {width:.3g}, below the limit of "
            f"{1.0 / MAX_MAGNITUDE:g}. Change its units."
        )
    return Target(names, array.ndim == 2), values


def class_target(y: Any, n_rows: int, used: Bools | None) -> tuple[Target, Ints]:
    """Return y as class numbers. A class found only outside the `used` rows does not count."""
    array = _response_array(y, n_rows, allow_several=False)
    names = _response_names(y, array)
    found, codes = _distinct(array)
    _refuse_gaps(codes[:, None] < 0, names)
    if any(isinstance(label, float) and not label.is_integer() for label in found):
        cause = "contains infinity" if np.inf in found or -np.inf in found else "is continuous"
        raise InputError(
            f"Unknown label type: the target {names[0]!r} {cause}. A classifier needs class "
            "labels; for numbers, use the regressor."
        )
    counts = np.bincount(codes if used is None else codes[used], minlength=len(found))
    classes = sorted({label for label, n in zip(found, counts, strict=True) if n}, key=label_order)
    if len(classes) < 2:
        raise InputError(f"The target {names[0]!r} has only one class, {classes[0]!r}.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The target {names[0]!r} has {len(classes):,} classes; the limit is {MAX_CLASSES:,}."
        )
    numbers = {label: number for number, label in enumerate(classes)}
    dtype = {"U": "str", "S": "str"}.get(array.dtype.kind, array.dtype.name)
    if array.dtype.kind not in "biufUS":
        dtype = "object" if isinstance(classes[-1], str) else np.array(classes).dtype.name
    encoded = np.array([numbers.get(label, 0) for label in found], dtype=np.int64)[codes]
    return Target(names, False, tuple(classes), dtype), encoded


def known_classes(y: Any, n_rows: int, target: Target) -> Ints:
    """Return the y of new rows as the class numbers of training, with -1 for any other class."""
    found, codes = _distinct(_response_array(y, n_rows, allow_several=False))
    _refuse_gaps(codes[:, None] < 0, target.names)
    numbers = {label: number for number, label in enumerate(target.classes)}
    return np.array([numbers.get(label, -1) for label in found], dtype=np.int64)[codes]


def row_weights(given: Any, n_rows: int, kind: str) -> tuple[Floats, WeightKind | None]:
    """Return the weights as counts (spec/common.md, C3), and how they were read."""
    if given is None:
        return np.ones(n_rows), None
    weights = _as_floats(as_array(given, "sample_weight"), "sample_weight")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    invalid = ~(np.isfinite(weights) & (weights >= 0))
    if invalid.any():
        row = int(invalid.argmax())
        raise InputError(
            f"sample_weight must be finite and not negative, but is {weights[row]} at row "
            f"position {row}."
        )
    if not weights.any():
        raise InputError("Every sample_weight is zero, so there are no rows to fit.")
    readings: dict[str, WeightKind] = {"counts": "counts", "relative": "relative"}
    reading = readings.get(kind) or infer_kind(weights)
    if reading == "counts" and weights.max() < 1.0 and weights.sum() < 1.0:
        raise InputError("sample_weight, read as counts, adds up to less than one row.")
    if reading == "counts" and (weights / MAX_TOTAL_WEIGHT).sum() > 1.0:
        raise InputError(
            f"sample_weight, read as counts, adds up to more than {MAX_TOTAL_WEIGHT:g} rows. If "
            "the weights are relative, pass weight_kind='relative'."
        )
    return np.ascontiguousarray(as_counts(weights, reading)), reading


def as_label(value: Any) -> Label:
    """Return a level or class in a form that JSON keeps."""
    if type(value) is str:
        return value
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if type(value) in (bool, int, float, str) else str(value)


def label_order(label: Label) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _response_array(y: Any, n_rows: int, allow_several: bool) -> NDArray[Any]:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    array = as_array(y, "y")
    if array.ndim == 2 and array.shape[1] == 1 and not allow_several:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=5)
        array = array[:, 0]
    if array.ndim != 1 and not (allow_several and array.ndim == 2 and array.shape[1]):
        raise InputError(f"y should be a 1d array of one value for each row, not {array.shape}.")
    if len(array) != n_rows:
        raise InputError(f"X has {n_rows} rows but y has {len(array)}: inconsistent numbers.")
    return array


def _response_names(y: Any, array: NDArray[Any]) -> tuple[str, ...]:
    if hasattr(y, "columns"):
        return tuple(map(str, y.columns))
    if array.ndim == 2 and array.shape[1] > 1:
        return tuple(f"y{k}" for k in range(array.shape[1]))
    name = getattr(y, "name", None)
    return (name if isinstance(name, str) and name else "y",)


def _as_floats(array: NDArray[Any], subject: str) -> Floats:
    if array.dtype.kind in "biuf":
        return np.require(array, np.float64, "A")
    cells = array.astype(object).ravel() if array.dtype.kind not in "mM" else array.astype(str)
    numbers = np.asarray(pd.to_numeric(pd.Series(cells), errors="coerce"), dtype=np.float64)
    lost = np.isnan(numbers) & ~pd.isna(cells)
    if lost.any():
        row = np.unravel_index(lost.argmax(), array.shape)[0]
        cell = cells[lost.argmax()]
        raise InputError(f"{subject} should hold numbers, but has {cell!r} at row position {row}.")
    return numbers.reshape(array.shape)


def _distinct(array: NDArray[Any]) -> tuple[list[Label], Ints]:
    """Return the different labels, and each row's place among them; -1 for a gap."""
    codes, found = pd.factorize(array.astype(object) if array.dtype.kind in "US" else array)
    return [as_label(value) for value in found], codes.astype(np.int64, copy=False)


def _refuse_gaps(gaps: Bools, names: tuple[str, ...]) -> None:
    if gaps.any():
        row, position = np.argwhere(gaps)[0]
        raise InputError(
            f"The target {names[position]!r} is missing (NaN) in {gaps[:, position].sum()} rows, "
            f"first at row position {row}. Leave those rows out."
        )
