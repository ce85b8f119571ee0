"""Every call that users make, through arrays, pandas, polars and the command line."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib import pyplot

import hingebox
from benchmarks.support.contest import ENTRANTS, peer_times, table
from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame
from hingebox.plotting import figure_of

N_ROWS, N_NEW = 10_000, 1_000_000
COMMAND = [sys.executable, "-m", "hingebox"]


def timed(call: Callable[[], object]) -> str:
    return duration(seconds(call, 0.2, 1))


def draw(model: Any) -> None:
    figure_of(model.plot()).canvas.draw()
    pyplot.close("all")


def command(*arguments: object) -> str:
    words = [*COMMAND, *map(str, arguments)]
    return timed(partial(subprocess.run, words, check=True, capture_output=True))


def measure(method: str, folder: Path) -> dict[str, str]:
    X, y = table("tall", N_ROWS, 10, with_gaps=method.startswith("impute"))
    new, model, times = X[np.arange(N_NEW) % N_ROWS], ENTRANTS[method].make(), {}
    apply = model.transform if method.startswith("impute") else model.predict
    ways: dict[str, Callable[[Any], Any]] = {
        "polars": lambda values: pl.from_pandas(as_frame(values)),
        "pandas": as_frame,
        "array": np.asarray,
    }
    model.fit(X, y)  # the first fit also imports
    for way, convert in ways.items():
        times[f"fit, {way}"] = timed(partial(model.fit, convert(X), y))
        times[f"predict 1 row, {way}"] = timed(partial(apply, convert(X[:1])))
        batch = seconds(partial(apply, convert(new)), 0.2, 2)
        times[f"predict 1,000,000 rows, {way}"] = duration(batch)
    if peer := peer_times(method, X, y, N_NEW).get("predict"):
        times["predict 1,000,000 rows, times the peer's speed"] = f"{peer[1] / batch:.1f}"
    if hasattr(model, "transform"):
        times["transform 1,000,000 rows"] = timed(partial(model.transform, new))
    saved, csv = folder / "model.json", folder / "data.csv"
    times["summary"], times["plot"] = timed(model.summary), timed(partial(draw, model))
    times["save"] = timed(partial(model.save, saved))
    times["load"] = timed(partial(hingebox.load, saved))

    as_frame(X, y=y).to_csv(csv, index=False)
    flags = [
        f"--{key.replace('_', '-')}={value}" for key, value in ENTRANTS[method].options.items()
    ]
    if method.startswith("impute"):
        times["`hingebox fit` or `impute`"] = command("impute", csv, *flags)
    else:
        fit = "fit", method, csv, "--target", "y", "--save", saved
        times["`hingebox fit` or `impute`"] = command(*fit, *flags)
        times["`hingebox predict`"] = command("predict", saved, csv)
    return times


def main() -> None:
    warnings.simplefilter("ignore")
    matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder:
        times = {method: measure(method, Path(folder)) for method in ENTRANTS}
    calls = sorted({call for found in times.values() for call in found})
    rows = ([call, *(found.get(call, "") for found in times.values())] for call in calls)
    print_table([f"{N_ROWS:,} x 10", *times], rows)
    print(f"`hingebox --help` takes {command('--help')}.")
