"""Finding a backend by name (docs/backends.md)."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import cast
lazy from importlib.metadata import entry_points

from hingebox_reference.errors import InputError
lazy from hingebox_backends.c.binding import lib

ENVIRONMENT_VARIABLE = "HINGEBOX_BACKEND"
ENTRY_POINT_GROUP = "hingebox.backends"
INSTRUCTION_SETS = ("baseline", "avx2", "avx512")
"""In the order of C's hb_isa."""


@dataclass(frozen=True)
class Backend:
    name: str
    plugin: object = None
    """Has, for each method that it supplies, a function from a thread count to kernels."""

    def supplies(self, method: str) -> bool:
        """Say whether a method's kernels are this backend's own, and not borrowed."""
        return self.plugin is None or getattr(self.plugin, method, None) is not None

    def kernels[Kernels](
        self, method: str, reference: Callable[[], Kernels], n_threads: int = 1
    ) -> Kernels:
        """Return a method's kernels; `reference` makes its NumPy ones, and so fixes their type."""
        supplied = getattr(self.plugin, method, None)
        if supplied is None and self.name != "reference" and c_is_built():
            supplied = _c_kernels(method)
        return reference() if supplied is None else cast(Kernels, supplied(n_threads))


def active_backend() -> str:
    """Return the name of the backend in use: "c", "reference" or a plug-in's."""
    return load_backend().name


def load_backend(name: str | None = None) -> Backend:
    """Return the named backend, or the one that HINGEBOX_BACKEND names, or the default."""
    return _load(name or os.environ.get(ENVIRONMENT_VARIABLE, ""))


def use_instruction_set(name: str) -> None:
    """Make the C kernels use one of INSTRUCTION_SETS from now on. All give the same bits."""
    if name not in INSTRUCTION_SETS:
        choices = ", ".join(INSTRUCTION_SETS)
        raise InputError(f"There is no instruction set {name!r}. The choices are: {choices}.")
    load_backend("c")
    if lib.hb_use_isa(INSTRUCTION_SETS.index(name)) != lib.HB_OK:
        raise InputError(f"This processor lacks {name}.")


@contextmanager
def recycling_memory() -> Iterator[None]:
    """Let the C kernels of folds or members reuse each other's memory until the block ends."""
    if not c_is_built():
        yield
        return
    lib.hb_recycle(1)
    try:
        yield
    finally:
        lib.hb_recycle(-1)


@cache
def c_is_built() -> bool:
    try:
        import_module("hingebox_backends._kernels")
    except ImportError:
        return False
    return True


@cache
def _c_kernels(method: str) -> Callable[[int], object]:
    return cast(Callable[[int], object], import_module(f"hingebox_backends.c.{method}").CKernels)


@cache
def _load(name: str) -> Backend:
    built_in = ["c", "reference"] if c_is_built() else ["reference"]
    if not name and not c_is_built():
        warnings.warn(
            "hingebox was installed without its C library, so it uses the much slower NumPy "
            "reference. Install it again with a C compiler, or set "
            f"{ENVIRONMENT_VARIABLE}=reference to silence this warning.",
            stacklevel=2,
        )
    if not name or name in built_in:
        return Backend(name or built_in[0])

    plugins = entry_points(group=ENTRY_POINT_GROUP)
    choices = f"The choices are: {', '.join([*built_in, *sorted(plugins.names)])}."
    if name not in plugins.names:
        cause = "was not built at installation" if name == "c" else "is not installed"
        raise InputError(f"The backend {name!r} {cause}. {choices}")
    try:
        return Backend(name, plugins[name].load())
    except Exception as error:
        raise InputError(f"The backend {name!r} failed to load: {error}. {choices}") from error
