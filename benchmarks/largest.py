"""The largest tables. This needs about 8 GiB."""

from collections.abc import Iterator

from benchmarks.growth import time_and_memory
from benchmarks.support.measure import duration, print_table

TALL = (10_000_000, 10)
JOBS: list[tuple[str, dict[str, object], tuple[int, int]]] = [
    ("MARSRegressor", {"max_terms": 21}, TALL),
    ("PRIMRegressor", {"max_boxes": 1}, TALL),
    ("CARTRegressor", {"ccp_alpha": 1e-4}, TALL),
    ("GAMRegressor", {}, TALL),
    ("MARSRegressor", {}, (2000, 2000)),
]


def rows() -> Iterator[list[object]]:
    for name, options, shape in JOBS:
        elapsed, peak = time_and_memory(name, options, shape)
        call = f"`{name}({', '.join(f'{key}={value}' for key, value in options.items())})`"
        yield [call, "{:,} x {:,}".format(*shape), duration(elapsed), f"{peak:.2f} GiB"]


def main() -> None:
    print_table(["Fit", "Table", "Time", "Peak memory"], rows())
