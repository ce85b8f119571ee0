"""Typed records to plain JSON data and back, for model files and conformance vectors.

A record is a frozen dataclass or a NamedTuple. Its type hints are its schema: reading checks every
value against them and builds nothing but the hinted types, so no file can run code.
"""

import dataclasses
import math
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin, get_type_hints

import numpy as np

from hingebox_reference.errors import InputError

# JSON has no numbers for these.
NON_FINITE = {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}


def to_data(value: Any) -> Any:
    """Return a record as dicts, lists, strings and finite numbers, exact to the last bit."""
    if isinstance(value, np.ndarray | np.generic):
        array: Any = value
        exact = array.dtype.kind in "biu" or (array.dtype.kind == "f" and np.isfinite(array).all())
        return value.tolist() if exact else to_data(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if value is None or isinstance(value, str | int):
        return value
    kind: Any = type(value)
    if dataclasses.is_dataclass(value) or hasattr(kind, "_fields"):
        return {name: to_data(getattr(value, name)) for name in field_types(kind)}
    if isinstance(value, Mapping):
        return {key: to_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_data(item) for item in value]
    raise TypeError(f"A {type(value).__name__} cannot be written as JSON")


def from_data[Record](kind: type[Record], data: Any, where: str = "data") -> Record:
    """Rebuild a record, or raise an InputError that says where the data does not fit its type."""
    return cast(Record, _read(kind, data, where))


def _read(kind: Any, data: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return data
    if origin is Literal:
        _require(data in arguments, where, f"one of {arguments}")
        return data
    if origin in (Union, UnionType):
        return _read_union(arguments, data, where)
    if origin is tuple:
        return _read_tuple(arguments, data, where)
    if origin is dict:
        _require(isinstance(data, dict), where, "an object")
        return {key: _read(arguments[1], item, f"{where}.{key}") for key, item in data.items()}
    if origin is np.ndarray:
        return _read_array(np.dtype(get_args(arguments[1])[0]), data, where)
    if hasattr(origin, "__value__"):  # NDArray as a type alias statement
        return _read(origin.__value__[arguments], data, where)
    if kind is float:
        return _read_float(data, where)
    if kind in (int, str, bool, NoneType):
        _require(type(data) is kind, where, f"of type {kind.__name__}")
        return data
    return _read_record(kind, data, where)


def _read_float(data: Any, where: str) -> float:
    if isinstance(data, str) and data in NON_FINITE:
        return NON_FINITE[data]
    _require(type(data) is float or (type(data) is int and abs(data) < 1e308), where, "a number")
    return float(data)


def _read_union(kinds: tuple[Any, ...], data: Any, where: str) -> Any:
    if type(data) in kinds:
        return data
    failures = []
    for kind in kinds:
        try:
            return _read(kind, data, where)
        except InputError as failure:
            failures.append(failure)
    raise failures[0]


def _read_tuple(kinds: tuple[Any, ...], data: Any, where: str) -> tuple[Any, ...]:
    _require(isinstance(data, list), where, "a list")
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(data)
    _require(len(data) == len(kinds), where, f"a list of {len(kinds)}")
    return tuple(_read(kind, data[at], f"{where}[{at}]") for at, kind in enumerate(kinds))


def _read_array(dtype: np.dtype[Any], data: Any, where: str) -> Any:
    _require(isinstance(data, list), where, "a list")
    try:
        cells = np.array(data, dtype=object)
        allowed = {"f": (float, int, str), "b": (bool,)}.get(dtype.kind, (int,))
        _require(set(map(type, cells.ravel())).issubset(allowed), where, f"an array of {dtype}")
        return cells.astype(dtype)
    except ValueError, OverflowError:
        raise InputError(f"{where} should be a rectangular array of {dtype}") from None


def _read_record(kind: Any, data: Any, where: str) -> Any:
    _require(isinstance(data, dict), where, "an object")
    fields = field_types(kind)
    unknown = sorted(data.keys() - fields.keys())
    if unknown:
        raise InputError(f"{where} has an unknown field {unknown[0]!r}")
    values = {name: _read(fields[name], item, f"{where}.{name}") for name, item in data.items()}
    try:
        return kind(**values)
    except TypeError:
        raise InputError(f"{where} lacks some of {sorted(fields.keys() - data.keys())}") from None


@cache
def field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    return {name: hints[name] for name in names}


def _require(holds: bool, where: str, expected: str) -> None:
    if not holds:
        raise InputError(f"{where} should be {expected}")
