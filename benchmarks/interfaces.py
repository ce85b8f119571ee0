"""Every call that users make, through arrays, pandas, polars and the command line."""

import os
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib
import numpy as np
import polars as pl
from matplotlib import pyplot

import hingebox
from benchmarks.support.contest import ENTRANTS, peer_time, table
from benchmarks.support.measure import command_seconds, duration, one_thread, print_table, seconds
from benchmarks.support.r import as_frame
from hingebox.plotting import figure_of
from hingebox_reference.arrays import Floats

TABLES = [
    ("tall", 10_000, 10),
    ("tiny", 100, 10),
    ("wide", 1000, 100),
    ("tied", 5000, 10),
    ("categorical", 5000, 10),
    ("gappy", 5000, 10),
]
# A batch is a million rows of ten columns. The peers and the reference get a tenth of one.
BATCH_CELLS, SLOW_SHARE = 10_000_000, 10
MOST_FLEXMIX_ROWS = 10_000
WAYS: dict[str, Callable[[Any], Any]] = {
    "polars": pl.from_pandas,
    "pandas": lambda frame: frame,
    "array": lambda frame: np.ascontiguousarray(frame.to_numpy()),
}
ONE_ROW, RATIO = "predict 1 row, array", "predict, times the peer's speed"


def timed(call: Callable[[], object]) -> str:
    return duration(seconds(call, 0.1, 2))


def draw(model: Any) -> None:
    figure_of(model.plot()).canvas.draw()
    pyplot.close("all")


def fits_and_predictions(method: str, model: Any, X: Any, y: Floats) -> dict[str, str]:
    frame, times = as_frame(X), {}
    batch = frame.iloc[np.arange(BATCH_CELLS // X.shape[1]) % len(X)].reset_index(drop=True)
    apply = model.transform if method.startswith("impute") else model.predict
    model.fit(X, y)  # the first fit also imports
    for way, convert in WAYS.items():
        times[f"fit, {way}"] = timed(partial(model.fit, convert(frame), y))
        row = convert(frame.iloc[[int(frame.isna().any(axis=1).argmax())]])
        times[f"predict 1 row, {way}"] = timed(partial(apply, row))
        times[f"predict a batch, {way}"] = timed(partial(apply, convert(batch)))
    if method == "mars":
        times["transform a batch"] = timed(partial(model.transform, WAYS["array"](batch)))

    # R is given a frame of factors, and so are we.
    convert = WAYS["array" if isinstance(X, np.ndarray) else "pandas"]
    model.fit(convert(frame), y)
    some = convert(batch[: len(batch) // SLOW_SHARE])
    shared = some[:MOST_FLEXMIX_ROWS] if method == "hme" else some
    if peer := peer_time(method, X, y, len(shared)):
        times[RATIO] = f"{peer[0] / seconds(partial(apply, shared), 0.2):.1f}"
    with patch.dict(os.environ, HINGEBOX_BACKEND="reference"):
        times["predict a tenth of a batch, reference"] = timed(partial(apply, some))
    return times


def readings(model: Any, saved: Path) -> dict[str, str]:
    return {
        "summary": timed(model.summary),
        "plot": timed(partial(draw, model)),
        "save": timed(partial(model.save, saved)),
        "load": timed(partial(hingebox.load, saved)),
    }


def commands(method: str, csv: Path, saved: Path) -> dict[str, str]:
    options = ENTRANTS[method].options
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    if method.startswith("impute"):
        fit: list[object] = ["impute", csv, "--drop", "y"]
        predict: list[object] = ["impute", csv, "--model", saved]
    else:
        fit, predict = ["fit", method, csv, "--target", "y"], ["predict", saved, csv]
    once = partial(command_seconds, least=1, env=one_thread())
    return {
        "`hingebox fit`": duration(once(*fit, *flags, "--save", saved)),
        "`hingebox predict`": duration(once(*predict)),
    }


def measure(method: str, kind: str, n_rows: int, n_columns: int) -> dict[str, str]:
    X, y = table(kind, n_rows, n_columns, with_gaps=method.startswith("impute"))
    model = ENTRANTS[method].make()
    with tempfile.TemporaryDirectory() as folder:
        saved, csv = Path(folder) / "model.json", Path(folder) / "data.csv"
        as_frame(X, y=y).to_csv(csv, index=False)
        times = fits_and_predictions(method, model, X, y)
        return times | readings(model, saved) | commands(method, csv, saved)


def main() -> None:
    warnings.simplefilter("ignore")
    matplotlib.use("agg")
    by_table = {}
    for kind, n_rows, n_columns in TABLES:
        name = f"{kind}, {n_rows:,} x {n_columns}"
        by_table[name] = times = [measure(method, kind, n_rows, n_columns) for method in ENTRANTS]
        calls = sorted({call for found in times for call in found})
        rows = ([call, *(found.get(call, "") for found in times)] for call in calls)
        print_table([name, *ENTRANTS], rows)
    for call in (RATIO, ONE_ROW):
        rows = ([name, *(found.get(call, "") for found in own)] for name, own in by_table.items())
        print_table([call, *ENTRANTS], rows)
    print(f"`hingebox --help` takes {duration(command_seconds('--help'))}.")
