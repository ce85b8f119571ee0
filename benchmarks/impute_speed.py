"""Time fit_transform beside IterativeImputer and mice, with 15% of the cells hidden."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from benchmarks.impute_accuracy import HIDDEN_SHARE, IterativeImputer  # type: ignore[attr-defined]
from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame, run_r
from hingebox.impute.estimators import Imputer
from hingebox_reference.arrays import Floats

SIZES = [(100, 10), (1_000, 10), (10_000, 10), (100_000, 10), (2_000, 50)]
# One completed table, and otherwise the defaults.
MICE = 'emit("t", seconds(function() mice::mice(d, m = 1, printFlag = FALSE), 0.5))'


def gappy_table(n_rows: int, n_columns: int) -> Floats:
    """Three hidden factors and noise, with a bend in every third column."""
    random = np.random.default_rng(7)
    X = random.normal(size=(n_rows, 3)) @ random.normal(size=(3, n_columns))
    X[:, ::3] = np.abs(X[:, ::3] + 1.0)
    X += 0.5 * random.normal(size=X.shape)
    return np.where(random.random(X.shape) < HIDDEN_SHARE, np.nan, X)


def beside_peers(sizes: list[tuple[int, int]]) -> Iterator[list[str]]:
    for n_rows, n_columns in sizes:
        X = gappy_table(n_rows, n_columns)
        imputers = IterativeImputer(), Imputer("linear"), Imputer()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            peer, linear, auto = (seconds(partial(i.fit_transform, X), 0.5, 1) for i in imputers)
        mice = float(run_r('loadNamespace("mice")\n' + MICE, d=as_frame(X))["t"][0])
        times = map(duration, (peer, mice, linear, auto))
        yield [f"{n_rows:,} x {n_columns}", *times, f"{peer / linear:.1f}", f"{peer / auto:.1f}"]


def each_strategy() -> Iterator[list[str]]:
    large = gappy_table(1_000_000, 10)
    small = large[:100_000]
    row = small[np.isnan(small).sum(axis=1) == 2][:1]
    for imputer in (Imputer("mean"), Imputer("linear"), Imputer()):
        times = [seconds(partial(imputer.fit_transform, X), 0.5, 1) for X in (large, small)][::-1]
        times += [seconds(partial(imputer.transform, X), 0.3, 1) for X in (small, row)]
        yield [imputer.strategy, *map(duration, times)]


def main() -> None:
    speeds = ["linear, times faster", "auto, times faster"]
    header = ["table", "IterativeImputer", "mice", "linear", "auto", *speeds]
    print_table(header, beside_peers(SIZES))
    header = ["strategy", "100,000 rows", "1,000,000 rows", "transform 100,000", "transform 1"]
    print_table(header, each_strategy())
