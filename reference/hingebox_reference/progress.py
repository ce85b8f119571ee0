"""How a driver tells its caller how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the units of work done, and the most that there can be."""


def silent(done: int, total: int) -> None:
    """Report nothing."""
