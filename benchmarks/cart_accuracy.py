"""CART beside R's rpart on real tables: the same trees, and the error with defaults."""

from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import CLASSIFICATION, REGRESSION, RealTable, data_file, real_tables
from hingebox import CARTClassifier, CARTRegressor

N_FOLDS, N_REPEATS, MOST_ROWS = 5, 3, 3000

RPART = """
library(rpart)
set.seed(1)
grow <- function(rows, ...) rpart(y ~ ., rows, maxcompete = 0, {options} ...)
whole <- grow(table, cp = {whole}, xval = 0)
emit("leaves", whole$where)
emit("sizes", whole$cptable[, "nsplit"] + 1)
emit("risks", whole$cptable[, "rel error"])
emit("alphas", whole$cptable[, "CP"])
for (name in names(folds)) {{
  predicted <- numeric(nrow(table))
  for (fold in unique(folds[[name]])) {{
    test <- folds[[name]] == fold
    model <- grow(table[!test, ], cp = 0)
    path <- model$cptable
    best <- which.min(path[, "xerror"])
    kept <- which(path[, "xerror"] <= path[best, "xerror"] + path[best, "xstd"])[1]
    predicted[test] <- predict(prune(model, path[kept, "CP"]), table[test, ], type = "vector")
  }}
  emit(name, predicted)
}}
"""


def compare(table: RealTable, has_classes: bool) -> dict[str, Any]:
    """Both see the same outer folds; rpart's tree is its one-standard-error tree."""
    kind = CARTClassifier if has_classes else CARTRegressor
    X, y = table.X, pd.factorize(table.y)[0] + 1 if has_classes else table.y.to_numpy(float)
    folds = pd.DataFrame({f"f{n}": table.fold_numbers(N_FOLDS, n) for n in range(N_REPEATS)})
    options = 'method = "class", parms = list(split = "information"),' if has_classes else ""
    code = RPART.format(options=options, whole=-1 if has_classes else 0)
    rpart, errors = run_r(code, table=as_frame(X, y=y), folds=folds), np.zeros(2)
    for seed, name in enumerate(folds):
        ours = table._replace(y=pd.Series(y)).held_out(kind(), N_FOLDS, seed)
        misses = np.stack([ours, rpart[str(name)]]) - y
        errors += np.mean(misses != 0 if has_classes else misses**2, axis=1) / N_REPEATS

    whole = kind(ccp_alpha=0.0).fit(X, y)
    meetings = pd.DataFrame({"ours": whole.apply(X), "theirs": rpart["leaves"]})
    both = meetings.groupby(["ours", "theirs"])["ours"].transform("size")
    is_same = both.eq(meetings.groupby("ours")["ours"].transform("size"))
    is_same &= both.eq(meetings.groupby("theirs")["ours"].transform("size"))
    path, prices = whole.pruning_path(), np.maximum(rpart["alphas"], 0.0)
    risks = path["error"].to_numpy() / path["error"].iloc[-1]
    our_costs = np.min(risks + prices[:, None] * path["n_leaves"].to_numpy(), axis=1)
    excess = our_costs - (rpart["risks"] + prices * rpart["sizes"])
    return {"name": table.name, "errors": errors, "same": is_same.mean(), "excess": excess}


def beside_rpart() -> Iterator[list[object]]:
    ratios: list[float] = []
    excesses: list[float] = []
    for sources in (REGRESSION, CLASSIFICATION):
        for table in real_tables(sources, MOST_ROWS):
            found = compare(table, sources is CLASSIFICATION)
            (ours, theirs), same = found["errors"], found["same"]
            ratios.append(ours / theirs)
            excesses += found["excess"].tolist() if same == 1 else []
            yield [table.name, f"{same:.1%}", f"{ours:.4g}", f"{theirs:.4g}", f"{ratios[-1]:.3f}"]
    yield ["geometric mean", "", "", "", f"{geometric_mean(ratios):.3f}"]
    above, below = (int(np.sum(sign * np.array(excesses) > 1e-9)) for sign in (1, -1))
    yield [
        f"of {len(excesses)} prunings of equal trees: {above} cost more, {below} less",
        *[""] * 4,
    ]


def spam_errors() -> list[float]:
    spam = data_file("spam")
    X, y, test = spam.drop(columns=["type", "test"]), spam["type"], spam["test"] == 1
    models = (CARTClassifier(random_state=seed).fit(X[~test], y[~test]) for seed in range(5))
    return [1 - model.score(X[test], y[test]) for model in models]


def main() -> None:
    header = ["Table", "Rows in the same leaf", "hingebox's error", "rpart's", "Ratio"]
    print_table(header, beside_rpart())
    errors = spam_errors()
    listed = ", ".join(f"{error:.1%}" for error in errors)
    print(f"Spam, five seeds: {listed}; median {np.median(errors):.1%}.")
