"""df="auto" beside mgcv: five-fold cross-validated error on real tables. Takes some minutes."""

from collections.abc import Iterator
from statistics import geometric_mean

import numpy as np

from benchmarks.support.additive import MAKE_FORMULA
from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import CLASSIFICATION, REGRESSION, RealTable, real_tables
from hingebox import GAMClassifier, GAMRegressor
from hingebox_reference.arrays import Floats

N_FOLDS, MOST_ROWS = 5, 3000
# mgcv takes minutes on each fold of these.
TOO_WIDE = ("spam", "cells")

# mgcv refuses more coefficients than rows and levels that it has not seen, so k shrinks on small
# tables, and a new level is read as the commonest.
MGCV = """
suppressMessages(library(mgcv))
predictions <- numeric(nrow(data))
for (fold in unique(data$fold)) {{
  train <- droplevels(data[data$fold != fold, ]); test <- data[data$fold == fold, ]
  for (name in names(Filter(is.factor, train)))
    test[[name]][!test[[name]] %in% train[[name]]] <- names(which.max(table(train[[name]])))
  k <- max(3, min(10, (nrow(train) - 1) %/% (ncol(train) - 2)))
  is_large <- nrow(train) * ncol(train)^2 > 5e4
  model <- if (is_large) bam(with_k(train, k), {family}, train, discrete = TRUE)
           else gam(with_k(train, k), {family}, train, method = "REML")
  predictions[data$fold == fold] <- predict(model, test, type = "response")
}}
emit("predictions", predictions)
"""


def tables() -> Iterator[tuple[RealTable, Floats, bool]]:
    """Yield each table with its response as numbers, and whether those are two classes."""
    for sources in (REGRESSION, CLASSIFICATION):
        for table in real_tables([s for s in sources if s.name not in TOO_WIDE], MOST_ROWS):
            whole = table.complete()
            if sources is REGRESSION:
                yield whole, whole.y.to_numpy(float), False
            elif whole.y.nunique() == 2:
                yield whole, (whole.y == whole.y.max()).to_numpy(float), True


def from_mgcv(table: RealTable, y: Floats, is_binary: bool) -> Floats:
    code = MAKE_FORMULA + MGCV.format(family="binomial" if is_binary else "gaussian")
    data = as_frame(table.X, y=y, fold=table.fold_numbers(N_FOLDS, 0))
    return run_r(code, data=data)["predictions"]


def from_hingebox(table: RealTable, is_binary: bool) -> Floats:
    if is_binary:
        return table.held_out(GAMClassifier(), N_FOLDS, 0, "predict_proba")[:, 1]
    return table.held_out(GAMRegressor(), N_FOLDS, 0)


def error(y: Floats, predictions: Floats, is_binary: bool) -> float:
    """Return the log loss, or the squared error over the variance."""
    if is_binary:
        return float(-np.log(np.where(y, predictions, 1 - predictions).clip(1e-15)).mean())
    return float(np.mean((y - predictions) ** 2) / y.var())


def main() -> None:
    ratios = []

    def rows() -> Iterator[list[object]]:
        for table, y, is_binary in tables():
            ours = error(y, from_hingebox(table, is_binary), is_binary)
            theirs = error(y, from_mgcv(table, y, is_binary), is_binary)
            ratios.append(ours / theirs)
            size = "{:,} x {}".format(*table.X.shape)
            yield [table.name, size, f"{ours:.4f}", f"{theirs:.4f}", f"{ratios[-1]:.3f}"]

    print_table(["table", "size", "hingebox", "mgcv", "ratio"], rows())
    mean = geometric_mean(ratios)
    print(f"Geometric mean {mean:.3f}, median {np.median(ratios):.3f}, worst {max(ratios):.3f}")
