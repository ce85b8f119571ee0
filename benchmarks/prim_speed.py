"""PRIM's speed beside Platypus PRIM's `find_box`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.prim_peers import run_peer
from hingebox import PRIMClassifier, peel


def planted(n_rows: int, kind: str = "uniform") -> tuple[pd.DataFrame, Any]:
    """Return ten columns, and a noisy 0/1 response that is high in a box on three of them."""
    random = np.random.default_rng(n_rows)
    X = pd.DataFrame(random.random((n_rows, 10))).add_prefix("x")
    inside = (X["x0"] > 0.5) & (X["x1"] < 0.6) & (X["x2"] > 0.3)
    y = random.random(n_rows) < np.where(inside, 0.8, 0.1)
    return (np.floor(X * 10) if kind == "ten values" else X), y


def one_trajectory(X: pd.DataFrame, y: Any) -> pd.DataFrame:
    table: pd.DataFrame = peel(X, y, cv=None).table
    return table


def beside_platypus() -> Iterator[list[str]]:
    jobs = [(n_rows, "uniform") for n_rows in (100, 1000, 10_000, 100_000)]
    jobs.append((100_000, "ten values"))
    tables = [planted(*job) for job in jobs]
    peers = run_peer("platypus", [X.assign(y=y) for X, y in tables])
    for (n_rows, kind), (X, y), peer in zip(jobs, tables, peers, strict=True):
        calls = partial(one_trajectory, X, y), partial(PRIMClassifier().fit, X, y)
        ours = (seconds(call, 0.3) for call in calls)
        cells = [f"{duration(time)} ({peer['seconds'] / time:.1f}x)" for time in ours]
        yield [f"{n_rows:,} x 10, {kind}", duration(peer["seconds"]), *cells]


def main() -> None:
    header = ["Table", "Platypus", "`peel(cv=None).table`", "`PRIMClassifier().fit`"]
    print_table(header, beside_platypus())
