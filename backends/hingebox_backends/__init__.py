"""Which implementation runs the hot loops: C, the NumPy reference, or a plug-in."""

from hingebox_backends.choice import (
    INSTRUCTION_SETS,
    Backend,
    active_backend,
    load_backend,
    recycling_memory,
    use_instruction_set,
)

__all__ = [
    "INSTRUCTION_SETS",
    "Backend",
    "active_backend",
    "load_backend",
    "recycling_memory",
    "use_instruction_set",
]
