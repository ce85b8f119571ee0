"""CART beside R's rpart and scikit-learn's trees, on the same rows and with the same settings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.simulated import messy, simulate
from hingebox import CARTClassifier, CARTRegressor

KINDS = ("regression", "three classes", "categories, gaps, weights")
GROWTH: dict[str, Any] = {"ccp_alpha": 0.0, "max_surrogates": 0}

RPART = """
library(rpart)
weights <- train$w; train$w <- NULL
fit <- function(...) rpart(y ~ ., train, weights, cp = 0, maxcompete = 0, {options} ...)
emit("growth", seconds(function() fit(xval = 0, maxsurrogate = 0), {budget}))
emit("defaults", seconds(function() fit(xval = 10, maxsurrogate = 5), 0.3))
"""


def beside_rpart(kind: str, n_rows: int) -> list[object]:
    values, response, _ = simulate("friedman", n_rows, 10, seed=1)
    X: Any = values
    y: Any = response
    random, weights = np.random.default_rng(0), None
    if kind == "categories, gaps, weights":
        weights = random.exponential(size=n_rows)
        X = messy(values, random)
    elif kind != "regression":
        y = pd.qcut(response, 3, labels=False)
    has_classes = kind.endswith("classes")
    options = 'method = "class", parms = list(split = "information"),' if has_classes else ""
    train = as_frame(X, y=y, w=np.ones(n_rows) if weights is None else weights)
    rpart, row = (
        run_r(RPART.format(options=options, budget=min(2, n_rows / 500)), train=train),
        [f"{n_rows:,} x 10", kind],
    )
    for name, settings in [("growth", GROWTH), ("defaults", {})]:
        model = (CARTClassifier if has_classes else CARTRegressor)(**settings)
        ours, theirs = seconds(partial(model.fit, X, y, weights), 0.3), rpart[name][0]
        row += [f"{duration(ours)} / {duration(theirs)}", f"{theirs / ours:.1f}"]
    return list(row)


def beside_scikit_learn() -> Iterator[list[object]]:
    X, y, _ = simulate("friedman", 100_000, 10, seed=1)
    new = simulate("friedman", 1_000_000, 10, seed=2).X
    models = (
        CARTRegressor(**GROWTH),
        DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7),
    )
    for name, method, arguments in [
        ("fit, 100 rows", "fit", (X[:100], y[:100])),
        ("fit, 100,000 rows", "fit", (X, y)),
        ("predict 1,000,000 rows", "predict", (new,)),
        ("predict one row", "predict", (new[:1],)),
    ]:
        ours, theirs = (seconds(partial(getattr(m, method), *arguments), 0.2) for m in models)
        yield [name, duration(ours), duration(theirs), f"{theirs / ours:.1f}"]


def main() -> None:
    jobs = [(kind, n_rows) for n_rows in (100_000, 100) for kind in KINDS]
    header = ["Data", "Target", "Growth, hingebox / rpart", "Ratio", "Defaults", "Ratio"]
    print_table(header, (beside_rpart(*job) for job in jobs))
    print_table(["Unpruned tree", "hingebox", "scikit-learn", "Ratio"], beside_scikit_learn())
