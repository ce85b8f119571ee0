"""100 members of 21 terms on one thread, beside a loop over R's earth."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.simulated import simulate
from hingebox import BaggedMARSRegressor, GarroteMARSRegressor, MARSRegressor

N_TEST_ROWS = 10_000

EARTH = """
suppressMessages(library(earth))
set.seed(0)
x <- as.matrix(train[names(train) != "y"])
new <- as.matrix(test)
member <- function(number) {
  rows <- sample(nrow(x), replace = TRUE)
  earth(x[rows, ], train$y[rows], degree = 2, nk = 21)
}
invisible(member(0))
emit("fit", seconds(function() members <<- lapply(1:100, member)))
emit("predict", seconds(function() predicted <<- rowMeans(sapply(members, predict, new))))
emit("predictions", predicted)
emit("terms", mean(sapply(members, function(model) nrow(model$dirs))))
"""


def beside_earth(n_rows: int) -> Iterator[list[object]]:
    X, y, _ = simulate("friedman", n_rows, 10, seed=1)
    test = simulate("friedman", N_TEST_ROWS, 10, seed=2)
    earth = run_r(EARTH, train=as_frame(X, y=y), test=as_frame(test.X))
    member = MARSRegressor(max_terms=21)
    results = [("earth", earth["fit"][0], earth["predict"][0], earth["predictions"])]
    grown = [earth["terms"][0]]
    for name, kind in [("bagging", BaggedMARSRegressor), ("garrote", GarroteMARSRegressor)]:
        model = kind(member)
        fit, predict = seconds(partial(model.fit, X, y)), seconds(partial(model.predict, test.X))
        results.append((name, fit, predict, model.predict(test.X)))
        grown.append(np.mean([len(fitted.pruning_path()) for fitted in model.estimators_]))
    for (name, fit, predict, predicted), n_terms in zip(results, grown, strict=True):
        yield [
            f"{n_rows:,} x 10",
            name,
            f"{n_terms:.1f}",
            duration(fit),
            f"{earth['fit'][0] / fit:.1f}",
            duration(predict),
            f"{np.mean((predicted - test.mean) ** 2) / test.mean.var():.4f}",
        ]


def main() -> None:
    header = ["Data", "Method", "Forward terms", "Fit", "Ratio", "Predict 10,000", "Error"]
    print_table(header, (row for n_rows in (100, 5_000) for row in beside_earth(n_rows)))
