"""Every method's default fit on many kinds of table, on both backends and beside its peer."""

import os
import warnings
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

from benchmarks.support.contest import ENTRANTS, peer_times, table
from benchmarks.support.measure import duration, print_table, seconds

TABLES = [
    ("tiny", 100, 10),
    ("small", 1000, 10),
    ("tall", 50_000, 10),
    ("wide", 1000, 100),
    ("tied", 5000, 10),
    ("categorical", 5000, 10),
    ("gappy", 5000, 10),
]
MOST_REFERENCE_CELLS = 10_000


def rows(method: str) -> Iterator[list[object]]:
    for kind, n_rows, n_columns in TABLES:
        X, y = table(kind, n_rows, n_columns, with_gaps=method == "impute")
        fit = partial(ENTRANTS[method].make().fit, X, y)
        ours, reference = seconds(fit, 0.3, 1), ""
        if n_rows * n_columns <= MOST_REFERENCE_CELLS:
            with patch.dict(os.environ, HINGEBOX_BACKEND="reference"):
                reference = duration(seconds(fit, 0.1, 1))
        name, theirs = peer_times(method, X, y).get("fit", ("", 0.0))
        peer = (
            [f"{duration(theirs)} ({name})", f"{theirs / ours:.1f}"] if name else ["none ran", ""]
        )
        yield [method, f"{kind}, {n_rows:,} x {n_columns}", duration(ours), reference, *peer]


def main() -> None:
    warnings.simplefilter("ignore")
    header = ["Method", "Table", "C", "Reference", "Fastest peer", "Ratio"]
    print_table(header, (row for method in ENTRANTS for row in rows(method)))
