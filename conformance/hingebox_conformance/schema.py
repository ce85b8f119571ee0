"""The JSON Schema of a record type, from its type hints."""

from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import numpy as np

from hingebox_reference.records import NON_FINITE, field_types

Schema = dict[str, Any]

_PLAIN: dict[Any, Schema] = {
    Any: {},
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    str: {"type": "string"},
}


def json_schema(record: type, overrides: Mapping[str, Any]) -> Schema:
    """Describe a record, with the types of some of its fields replaced."""
    definitions: Schema = {"number": {"anyOf": [{"type": "number"}, {"enum": list(NON_FINITE)}]}}
    top = _object(field_types(record) | dict(overrides), definitions)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, "$defs": definitions}


def _describe(kind: Any, definitions: Schema) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is float:
        return {"$ref": "#/$defs/number"}
    if kind in _PLAIN:
        return _PLAIN[kind]
    if origin is Literal:
        return {"enum": list(arguments)}
    if hasattr(origin, "__value__"):
        return _describe(origin.__value__[arguments], definitions)
    if origin is np.ndarray:
        return _array(np.dtype(get_args(arguments[1])[0]), definitions)
    parts = [_describe(part, definitions) for part in arguments if part is not Ellipsis]
    if origin in (Union, UnionType):
        return {"anyOf": parts}
    if origin is dict:
        return {"type": "object", "additionalProperties": parts[1]}
    if origin is tuple and arguments[-1] is Ellipsis:
        return {"type": "array", "items": parts[0]}
    if origin is tuple:
        return {"type": "array", "prefixItems": parts, "minItems": len(parts), "items": False}
    if kind.__name__ not in definitions:
        definitions[kind.__name__] = {}  # a record may hold its own kind
        definitions[kind.__name__] = _object(field_types(kind), definitions)
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _array(dtype: np.dtype[Any], definitions: Schema) -> Schema:
    """An array is nested lists, with rows outermost."""
    cell = {"f": float, "b": bool}.get(dtype.kind, int)
    itself = {"$ref": f"#/$defs/{cell.__name__}_array"}
    items = {"anyOf": [_describe(cell, definitions), itself]}
    definitions[f"{cell.__name__}_array"] = {"type": "array", "items": items}
    return itself


def _object(fields: Mapping[str, Any], definitions: Schema) -> Schema:
    return {
        "type": "object",
        "properties": {name: _describe(kind, definitions) for name, kind in fields.items()},
        "required": list(fields),
        "additionalProperties": False,
    }
