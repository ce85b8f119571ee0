"""Reading the `branching` parameter, and naming the nodes of a tree."""

import math
from itertools import product
from typing import Any

import numpy as np

from hingebox.parameters import Allowed, one_of, whole
from hingebox_reference.hme.settings import MAX_EXPERTS, Shape

AUTO_SHAPES: tuple[Shape, ...] = ((), (2,), (3,), (2, 2), (2, 3), (2, 2, 2))


def is_shape(value: Any) -> bool:
    if not _is_list(value) or len(value) > 64 or not all(map(whole(1).accepts, value)):
        return False
    return math.prod(map(int, value)) <= MAX_EXPERTS


def _is_list(value: Any) -> bool:
    return isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)


BRANCHING = one_of("auto") | Allowed(
    lambda v: is_shape(v) or (_is_list(v) and all(map(is_shape, v))),
    f"a shape such as (2, 3) with at most {MAX_EXPERTS} experts, or a list of shapes",
)


def read_shapes(branching: Any) -> tuple[Shape, ...]:
    """A gate with one child decides nothing, so it is left out."""
    if isinstance(branching, str):
        return AUTO_SHAPES
    listed = [branching] if is_shape(branching) else branching
    return tuple(tuple(int(count) for count in shape if count > 1) for shape in listed)


def node_names(shape: Shape, depth: int) -> list[str]:
    """Name the nodes of a level by their paths: "2.1" is the first child of the root's second."""
    paths = product(*(range(1, count + 1) for count in shape[:depth]))
    return [".".join(map(str, path)) or "root" for path in paths]


def expert_names(shape: Shape) -> list[str]:
    return node_names(shape, len(shape)) if shape else ["1"]
