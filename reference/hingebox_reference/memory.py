"""Refusing a job that cannot fit in memory, before it starts."""

import math
import os
from functools import cache
from pathlib import Path

from hingebox_reference.errors import InputError

GIB = 2**30


class TooLargeError(InputError, MemoryError):
    """A job needs more memory than there is."""


def check_memory(n_bytes: float, advice: str) -> None:
    """Raise unless the estimate fits; `advice` is a sentence that says what to lower."""
    if n_bytes > memory_limit():
        raise TooLargeError(
            f"This needs about {n_bytes / GIB:,.1f} GiB of memory, and there is "
            f"{memory_limit() / GIB:,.1f} GiB. {advice}"
        )


@cache
def memory_limit() -> float:
    """Return the machine's memory, or its container's if that is less."""
    limits = [math.inf]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (text := container.read_text().strip()).isdigit():
        limits.append(int(text))
    return min(limits)
