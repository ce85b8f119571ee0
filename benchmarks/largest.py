"""Default fits of the largest tables. This needs about 10 GiB."""

from collections.abc import Iterator

from benchmarks.support.measure import duration, print_table
from benchmarks.support.memory import time_and_memory

TALL = (10_000_000, 10)
JOBS = [
    *((f"{method}Regressor", TALL) for method in ("MARS", "PRIM", "CART", "GAM")),
    ("MARSRegressor", (2000, 2000)),
]


def rows() -> Iterator[list[object]]:
    for name, shape in JOBS:
        elapsed, peak = time_and_memory(name, {}, shape)
        yield [name, "{:,} x {:,}".format(*shape), duration(elapsed), f"{peak:.2f} GiB"]


def main() -> None:
    print_table(["Fit", "Table", "Time", "Peak memory"], rows())
