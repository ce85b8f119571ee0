"""Timing a call, and printing results."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence


def seconds(call: Callable[[], object], budget: float = 1.0, least: int = 3) -> float:
    """Return the median time of a call, repeated for about `budget` seconds."""
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(elapsed: float) -> str:
    return f"{elapsed:.3g} s" if elapsed >= 0.9995 else f"{elapsed * 1e3:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
