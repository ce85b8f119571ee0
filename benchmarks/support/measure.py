"""Timing a call, and printing results."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial


def seconds(call: Callable[[], object], budget: float = 1.0, least: int = 3) -> float:
    """Return the median time of a call, repeated for about `budget` seconds."""
    times: list[float] = []
    while len(times) < least or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def seconds_in_turn(calls: Sequence[Callable[[], object]], n_rounds: int) -> list[list[float]]:
    """Time each call once a round, so that a slow spell of the machine falls on them all."""
    return [[seconds(call, 0.0, 1) for call in calls] for _ in range(n_rounds)]


def one_thread() -> dict[str, str]:
    """Return the environment for a program that is to be timed."""
    return os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def command_seconds(*arguments: object, least: int = 3, env: dict[str, str] | None = None) -> float:
    """Time a hingebox command, with the start of Python."""
    words = [sys.executable, "-m", "hingebox", *map(str, arguments)]
    run = partial(subprocess.run, words, check=True, capture_output=True, env=env)
    return seconds(run, 0.0, least)


def duration(elapsed: float) -> str:
    return f"{elapsed:.3g} s" if elapsed >= 0.9995 else f"{elapsed * 1e3:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
