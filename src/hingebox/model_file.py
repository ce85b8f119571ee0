"""Model files: versioned JSON that is checked on loading and runs no code (docs/model-files.md)."""

import hashlib
import json
import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import hingebox
from hingebox.estimator import Estimator
from hingebox.files import replacing
from hingebox.parameters import check_parameters
from hingebox.soundness import require
from hingebox.table.schema import Label, Schema, Target
from hingebox.text import printable
from hingebox_reference.arrays import MAX_ROWS
from hingebox_reference.errors import InputError
from hingebox_reference.records import from_data, to_data

FORMAT = "hingebox-model"
VERSION = 2
MAX_BYTES = 1 << 30

_FIRST_BYTES = 256
_CLASS_DTYPES = {"object", "str", *(np.dtype(code).name for code in "?bBhHiIqQefdg")}


class ModelFile(NamedTuple):
    format: str
    version: int
    estimator: str
    parameters: dict[str, Any]
    schema: Schema
    record: Any


class _UnsavableError(Exception):
    """A parameter is an object, such as a splitter, that only guided the fit."""


def save(estimator: Estimator[Any], path: str | PathLike[str]) -> None:
    name, parameters = _describe(estimator)
    contents = ModelFile(FORMAT, VERSION, name, parameters, estimator._schema, estimator._record)
    text = json.dumps(to_data(contents), allow_nan=False, separators=(",", ":"))
    text = f'{text[:-1]},"checksum":"{_checksum(text)}"}}\n'
    if len(text) > MAX_BYTES:
        raise InputError(f"The model needs {len(text):,} bytes, and the limit is {MAX_BYTES:,}.")
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def load(path: str | PathLike[str]) -> Any:
    """Return the fitted estimator that `save` wrote to a file."""
    try:
        return _parse(_read(Path(path)))
    except InputError as error:
        raise InputError(printable(f"{path} cannot be loaded: {error}")) from None
    except RecursionError:
        raise InputError(f"{path} cannot be loaded: it is nested too deeply") from None


def _read(path: Path) -> bytes:
    too_large, size = f"it is larger than {MAX_BYTES:,} bytes", path.stat().st_size
    require(size <= MAX_BYTES, too_large)
    with path.open("rb") as file:
        # Look before reading it all: the likeliest mistake is to name a large table instead.
        contents = file.read(_FIRST_BYTES)
        require(bool(contents), "it is empty")
        require(b"{" in contents, "it is not a hingebox model")
        contents += file.read(size or MAX_BYTES)  # a pipe has no size
    require(len(contents) <= MAX_BYTES, too_large)
    return contents


def _parse(contents: bytes) -> Estimator[Any]:
    try:
        data = json.loads(contents)
    except ValueError as error:
        raise InputError(f"it is not JSON, or is cut short ({error})") from None
    stated = data.pop("checksum", None) if isinstance(data, dict) else None
    estimator = _build(data)
    # This comes last because the other checks can say what is wrong.
    is_unchanged = stated is None or stated == _checksum(contents)
    require(is_unchanged, "it has changed since it was saved (its checksum does not match)")
    return estimator


def _checksum(text: str | bytes) -> str:
    """Hash the values, so that layout, the order of keys, and 1 for 1.0 make no difference."""
    data = json.loads(text, parse_int=float)
    data.pop("checksum", None)
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def _build(data: Any) -> Estimator[Any]:
    require(isinstance(data, dict) and data.get("format") == FORMAT, "it is not a hingebox model")
    version = data.get("version")
    require(type(version) is int and version >= 1, "its format version is not valid")
    require(
        version <= VERSION,
        f"its format version is {version}, and this hingebox reads up to {VERSION}. Upgrade it.",
    )
    contents = from_data(ModelFile, data, "model")
    estimator = _construct(contents.estimator, contents.parameters)
    _check_schema(contents.schema, estimator)
    estimator._hold(contents.schema, from_data(estimator._record_type, contents.record, "record"))
    estimator._check_record()
    return estimator


def _check_schema(schema: Schema, estimator: Estimator[Any]) -> None:
    target, kind = schema.target, estimator._target_kind
    require(0 < len(set(schema.names)) == len(schema.columns), "its column names are not distinct")
    for column in schema.columns:
        has_levels = bool(column.levels) == (column.kind == "category")
        require(has_levels and _are_labels(column.levels), f"{column.name!r} has bad levels")
    has_rows = 0 < schema.n_rows <= MAX_ROWS and 0 < schema.effective_rows < np.inf
    require(has_rows, "its row count is not valid")
    require(len(target.names) > 0 or kind == "none", "its target has no name")
    is_single = len(target.names) <= 1 and (kind != "classes" or not target.is_matrix)
    require(is_single or (kind == "numbers" and target.is_matrix), "it has too many targets")
    has_classes = len(target.classes) > 1 if kind == "classes" else not target.classes
    require(has_classes and _are_labels(target.classes), "its classes are not valid")
    require(target.class_dtype in _CLASS_DTYPES, "its classes have an unknown type")
    require(_keep_type(target), "its classes do not have their stated type")


def _are_labels(labels: tuple[Label, ...]) -> bool:
    has_nan = any(isinstance(label, float) and math.isnan(label) for label in labels)
    return len(set(labels)) == len(labels) and not has_nan


def _keep_type(target: Target) -> bool:
    try:
        with np.errstate(all="ignore"):
            typed = np.array(target.classes, dtype=target.class_dtype)
    except ValueError, OverflowError:
        return False
    return bool(typed.tolist() == list(target.classes))


def _construct(name: Any, parameters: Any) -> Estimator[Any]:
    kind = getattr(hingebox, name) if name in hingebox.__all__ else None
    if not (
        isinstance(kind, type) and issubclass(kind, Estimator) and isinstance(parameters, dict)
    ):
        raise InputError(f"it holds an unknown estimator, {name!r}")
    unknown = sorted(parameters.keys() - kind().get_params(deep=False).keys())
    require(not unknown, f"{name} has no parameters {unknown}")
    values = {key: _decode(value) for key, value in parameters.items()}
    check_parameters(values, kind._allowed)
    return kind(**values)


def public_class(estimator: Estimator[Any]) -> type[Estimator[Any]]:
    """Return hingebox's own class of an estimator, which a caller may have subclassed."""
    return next(
        kind
        for kind in type(estimator).__mro__
        if kind.__name__ in hingebox.__all__ and kind.__module__.startswith("hingebox.")
    )


def _describe(estimator: Estimator[Any]) -> tuple[str, dict[str, Any]]:
    public = public_class(estimator)
    parameters = {}
    for name in public().get_params(deep=False):
        try:
            value = estimator._parameter_to_save(name)
            # Explicit folds list the training rows.
            if not (name == "cv" and isinstance(value, list | tuple)):
                parameters[name] = _encode(value)
        except _UnsavableError:
            continue
    return public.__name__, parameters


def _encode(value: Any) -> Any:
    """Write a parameter as JSON; an object with one key marks what JSON has no type for."""
    if isinstance(value, np.ndarray | np.generic | range) or hasattr(value, "to_list"):
        value = np.asarray(value).tolist()
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Estimator):
        return {"estimator": list(_describe(value))}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": [_encode(item) for item in value]}
    if isinstance(value, list | set | frozenset):
        return [_encode(item) for item in value]
    raise _UnsavableError


def _decode(data: Any) -> Any:
    try:
        match data:
            case list():
                return [_decode(item) for item in data]
            case {"float": str(text)}:
                return float(text)
            case {"tuple": list(items)}:
                return tuple(_decode(items))
            case {"dict": list(pairs)}:
                return dict(_decode(pairs))
            case {"estimator": [name, parameters]}:
                return _construct(name, parameters)
    except (TypeError, ValueError) as error:
        raise InputError(f"a parameter is damaged ({error})") from None
    require(not isinstance(data, dict), "a parameter is damaged")
    return data
