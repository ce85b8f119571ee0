"""Time each strategy beside its peers, with 15% of the cells hidden."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.tree import DecisionTreeRegressor

import hingebox
from benchmarks.impute_accuracy import (  # type: ignore[attr-defined]
    HIDDEN_SHARE,
    IterativeImputer,
    complete_tables,
    hide,
    plain_numbers,
)
from benchmarks.support.measure import duration, print_table, seconds, seconds_in_turn
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import CLASSIFICATION, REGRESSION
from hingebox.impute.estimators import Imputer
from hingebox_reference.arrays import Floats

WAYS: dict[str, Callable[[Floats], Any]] = {
    "default": np.asarray,
    "pandas": as_frame,
    "polars": lambda X: pl.from_pandas(as_frame(X)),
}


def gappy_table(n_rows: int, n_columns: int) -> Floats:
    """Three hidden factors and noise, with a bend in every third column."""
    random = np.random.default_rng(7)
    X = random.normal(size=(n_rows, 3)) @ random.normal(size=(3, n_columns))
    X[:, ::3] = np.abs(X[:, ::3] + 1.0)
    X += 0.5 * random.normal(size=X.shape)
    return np.where(random.random(X.shape) < HIDDEN_SHARE, np.nan, X)


def timed(call: Callable[[Any], object], given: Any) -> float:
    return seconds(partial(call, given), 0.1, 1)


def times_faster(ours: Any, peer: Any, call: str, given: Any) -> float:
    calls = [partial(getattr(imputer, call), given) for imputer in (ours, peer)]
    own, theirs = np.transpose(seconds_in_turn(calls, 5))
    return round(float(np.median(theirs / own)), 1)


def mice(X: Floats, method: str) -> float:
    """Time one completed table."""
    call = f'mice::mice(d, m = 1, method = "{method}", printFlag = FALSE)'
    script = f'loadNamespace("mice")\nemit("t", seconds(function() {call}, 0.3))'
    return float(run_r(script, d=as_frame(X))["t"][0])


def fit_row(X: Floats, peer: Any, method: str, ours: list[Imputer]) -> list[str]:
    theirs = timed(peer.fit_transform, X), mice(X, method)
    times = [timed(imputer.fit_transform, X) for imputer in ours]
    ratios = [f"{duration(one)} ({min(theirs) / one:.1f})" for one in times]
    return ["{:,} x {}".format(*X.shape), *map(duration, theirs), *ratios]


def default_fits() -> None:
    sizes = [(100, 10), (1_000, 10), (10_000, 10), (100_000, 10), (2_000, 50)]
    ours = [Imputer("linear"), Imputer()]
    rows = (fit_row(gappy_table(*size), IterativeImputer(), "pmm", ours) for size in sizes)
    print_table(["fit_transform", "IterativeImputer", "mice", "linear", "auto"], rows)


def chained_fits() -> None:
    peer = IterativeImputer(DecisionTreeRegressor(min_samples_leaf=5))
    ours = [Imputer("cart"), Imputer("mars")]
    rows = (fit_row(gappy_table(n_rows, 10), peer, "cart", ours) for n_rows in (100, 1000, 10_000))
    print_table(["fit_transform", "IterativeImputer, tree", "mice, cart", "cart", "mars"], rows)


def real_fits() -> None:
    rows = []
    for name, frame in complete_tables(REGRESSION + CLASSIFICATION):
        X, peer = hide(plain_numbers(frame)).to_numpy(), IterativeImputer()
        ours, new = Imputer(), X[np.random.default_rng(0).integers(len(X), size=10**6 // len(X.T))]
        ratios = (
            times_faster(ours, peer, "fit_transform", X),
            times_faster(ours, peer, "transform", new),
        )
        rows.append([*ratios, name, "{:,} x {}".format(*X.shape), peer.n_iter_])
    header = ["auto's fit, times faster", "its transform of a million cells"]
    print_table([*header, "numbers of", "size", "the peer's rounds"], sorted(rows))


def transforms() -> None:
    X, rows = gappy_table(1_000_000, 10), []
    row = X[np.isnan(X).sum(axis=1) == 2][:1]
    for imputer in (IterativeImputer(), Imputer("linear"), Imputer()):
        transform = imputer.fit(X[:10_000]).transform
        rows.append([imputer, *(duration(timed(transform, new)) for new in (row, X[:100_000], X))])
    print_table(["transform", "one row", "100,000 x 10", "1,000,000 x 10"], rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "imputer.json"
        saving, loading = timed(imputer.save, path), timed(hingebox.load, path)
    print(f"auto saves in {duration(saving)}, and loads in {duration(loading)}.\n")


def plain_ratios(strategy: Any, X: Floats) -> Iterator[str]:
    for way, convert in WAYS.items():
        peer = SimpleImputer(strategy=strategy).set_output(transform=way)
        ours, given = Imputer(strategy), convert(X)
        fit = timed(peer.fit, given) / timed(ours.fit, given)
        yield f"{fit:.1f}, {timed(peer.transform, given) / timed(ours.transform, given):.1f}"


def plain_strategies() -> None:
    rows = (
        [strategy, "{:,} x {}".format(*size), *plain_ratios(strategy, gappy_table(*size))]
        for strategy in ("mean", "median")
        for size in [(100, 10), (10_000, 10), (1_000, 100), (1_000_000, 10)]
    )
    print_table(
        ["times SimpleImputer's fit, transform", "table", "array", "pandas", "polars"], rows
    )


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    for part in (default_fits, real_fits, transforms, chained_fits, plain_strategies):
        part()
