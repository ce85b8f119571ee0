"""Passing arrays to C, and turning its status codes into exceptions."""

import threading
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingebox_backends._kernels import ffi, lib
from hingebox_reference.arrays import Floats

__all__ = ["check", "ffi", "lib", "pointer", "strided_table", "table_pointer"]

_ARRAY_TYPES: dict[str, tuple[np.dtype[Any], Any]] = {
    name: (np.dtype(dtype), ffi.typeof(f"{name}[]"))
    for name, dtype in [
        ("double", np.float64),
        ("int64_t", np.int64),
        ("int32_t", np.int32),
        ("uint8_t", np.uint8),
    ]
}
_this_thread = threading.local()


def pointer(array: NDArray[Any], c_type: str = "double") -> Any:
    """Point at a row-major array, which lives as long as the pointer does.

    cffi would reinterpret any buffer silently, so the element type is checked here.
    """
    (dtype, array_type), flags = _ARRAY_TYPES[c_type], array.flags
    if array.dtype != dtype or not flags.c_contiguous:
        raise TypeError(f"C needs a contiguous {dtype} array, not {array.dtype} {array.strides}")
    # An input that came over a network, as Dask sends them, may start at any byte.
    return ffi.from_buffer(array_type, array if flags.aligned else array.copy())


def table_pointer(values: Floats) -> Any:
    """Point at a table column after column, copying it only if it is stored otherwise."""
    return pointer(np.ascontiguousarray(values.T))


def strided_table(values: Floats) -> tuple[Any, int, int, int, int]:
    """Return a table as it is stored: a pointer, its shape, and the steps by row and by column."""
    n_rows, n_columns = values.shape
    if values.flags.c_contiguous:
        return pointer(values), n_rows, n_columns, n_columns, 1
    return table_pointer(values), n_rows, n_columns, 1, n_rows


def check(status: int) -> None:
    if status == lib.HB_OK:
        return
    if status == lib.HB_INTERRUPTED:
        raise vars(_this_thread).pop("interruption", KeyboardInterrupt())
    if status == lib.HB_NO_MEMORY:
        raise MemoryError("The C backend could not allocate memory")
    raise ValueError("The C backend was given arguments that do not fit together")


def _keep_interruption(kind: type, error: BaseException, traceback: TracebackType) -> None:
    _this_thread.interruption = error


def poll_signals() -> int:
    """Entering Python runs pending signal handlers; what they raise stops the kernel."""
    return 0


ffi.def_extern(error=1, onerror=_keep_interruption)(poll_signals)
lib.hb_set_poll(lib.poll_signals)
