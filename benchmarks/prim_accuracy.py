"""PRIM's boxes beside published ones and EMA Workbench's, and how often it finds a box in noise."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import cross_val_score

from benchmarks.support.measure import print_table
from benchmarks.support.prim_peers import run_peer
from benchmarks.support.r import as_frame
from benchmarks.support.real import CLASSIFICATION, HELD_OUT, REGRESSION, data_file, real_tables
from hingebox import PRIMClassifier, PRIMRegressor, bump, peel

EMA, DENSITIES, N_RUNS = "EMA Workbench", (0.7, 0.8, 0.9), 200


def published() -> Iterator[list[str]]:
    data = data_file("bryant_lempert_2010")
    X, y = data.loc[:, "Cellulosic cost":"Biomass backstop price"], data["Greater than 90%"]
    searches = {"peel": peel(X, y, peel_alpha=0.1), "bump": bump(X, y, peel_alpha=0.1)}
    for name, boxes in searches.items():
        box = boxes.select(min_mean=0.75)
        yield [
            f"Bryant and Lempert, {name}",
            f"coverage {box.coverage:.3f}, density {box.mean:.3f}",
        ]
    X = data_file("spam")
    y, is_test = X.pop("type"), X.pop("test").astype(bool)
    for number, box in enumerate(PRIMClassifier(max_boxes=2).fit(X[~is_test], y[~is_test]).boxes_):
        tested = box.on(X[is_test], y[is_test])
        yield [f"spam, box {number}", f"test mean {tested.mean:.3f}, support {tested.support:.3f}"]
    for name in ("iris", "wine"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        for against in ("rest", "baseline"):
            accuracy = cross_val_score(PRIMClassifier(against=against), X, y).mean()
            yield [f"{name}, against={against}", f"cross-validated accuracy {accuracy:.3f}"]


def coverage_at(least: float, coverage: Any, density: Any) -> float:
    return float(np.max(np.asarray(coverage), where=np.asarray(density) >= least, initial=0.0))


def tables_of_interest() -> Iterator[pd.DataFrame]:
    """The rows of interest are the top quarter of a number, or the second commonest class."""
    for table in real_tables(REGRESSION + HELD_OUT + CLASSIFICATION, most_rows=2000):
        _, X, y = table.complete()
        is_class = y.dtype.kind not in "iuf" or y.nunique() < 3
        yield as_frame(X, y=y == y.value_counts().index[1] if is_class else y >= y.quantile(0.75))


def beside_ema() -> Iterator[list[str]]:
    tables, coverages = list(tables_of_interest()), defaultdict(list)
    for X, peer in zip(tables, run_peer("ema", tables, budget=0.0), strict=True):
        if peer is None:
            continue
        y = X.pop("y")
        default = peel(X, y, cv=None)
        ours = {"`peel`": default, "`peel().paste()`": default.paste()}
        ours |= {f"`{x}`": peel(X, y, cv=None, criterion=x) for x in ("contrast", "mean")}
        curves = {name: (x.table["coverage"], x.table["mean"]) for name, x in ours.items()}
        for name, curve in ({EMA: (peer["coverage"], peer["density"])} | curves).items():
            coverages[name].append([coverage_at(least, *curve) for least in DENSITIES])
    if not coverages:
        raise SystemExit("EMA Workbench failed on every table. This needs its version 3.")
    for name, found in coverages.items():
        leads = np.subtract(found, coverages[EMA])
        figures = np.mean(found, axis=0), (leads < -0.02).sum(axis=0), (leads > 0.02).sum(axis=0)
        yield [
            name,
            str(len(found)),
            *map("{:.3f} ({} below, {} above)".format, *figures, strict=True),
        ]


def false_and_true_boxes() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    X = random.random((2000, 10))
    planted = (X[:, 0] > 0.6) & (np.abs(X[:, 1] - 0.5) < 0.2)
    responses: dict[str, Callable[[], Any]] = {
        "0/1, 0.7 inside and 0.15 outside": lambda: random.random(2000) < 0.15 + 0.55 * planted,
        "normal, 1 deviation higher inside": lambda: planted + random.normal(size=2000),
        "skewed to the left": lambda: -np.exp(random.normal(size=2000) - planted),
    }
    for name, draw in responses.items():
        models = [PRIMRegressor(max_boxes=1).fit(X, draw()) for _ in range(N_RUNS)]
        fits = [model.apply(X) == 0 for model in models]
        stray = sum(model.feature_importances_[2:].any() for model in models)
        overlap = np.mean([(rows & planted).sum() / (rows | planted).sum() for rows in fits])
        shuffled = (PRIMRegressor().fit(X, random.permutation(draw())) for _ in range(N_RUNS))
        false = sum(bool(model.boxes_) for model in shuffled)
        yield [
            name,
            str(sum(rows.any() for rows in fits)),
            f"{overlap:.2f}",
            str(stray),
            str(false),
        ]


def main() -> None:
    print_table(["Data", "Result"], published())
    print_table(
        ["Mean coverage", "Tables", *(f"At density {least}" for least in DENSITIES)], beside_ema()
    )
    header = [
        "Response",
        f"Found, of {N_RUNS}",
        "Overlap",
        "With a stray limit",
        "Found once shuffled",
    ]
    print_table(header, false_and_true_boxes())
