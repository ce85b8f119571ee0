"""HMERegressor's cross-validated error beside flexmix's, and how often the starts succeed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd

from benchmarks.support.hme_tables import SMALL, SMALL_HELD_OUT
from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import HELD_OUT, REGRESSION, RealTable, Source, real_tables
from hingebox import HMERegressor
from hingebox_conformance.methods.hme.planted import planted
from hingebox_reference.arrays import Floats

N_FOLDS, MOST_ROWS = 5, 1100
# flexmix needs over a minute for each.
LEFT_OUT = {"marketing_ordinal", "CollegeDistance", "diamonds"}

# flexmix stops with an error where an expert's rows become collinear, so it gets five tries.
FLEXMIX = """
suppressMessages(library(flexmix))
predictions <- rep(NA, nrow(table))
for (fold in unique(table$fold)) {
  test <- table$fold == fold
  x <- cbind(one = 1, as.matrix(table[grep("^x", names(table))]))
  pivots <- qr(x[!test, ])
  x <- x[, sort(pivots$pivot[seq_len(pivots$rank)])]
  inputs <- colnames(x)[-1]
  for (seed in 1:5) {
    set.seed(seed)
    model <- try(silent = TRUE, flexmix(reformulate(inputs, "y"), table[!test, ], k = 4,
                                        concomitant = FLXPmultinom(reformulate(inputs))))
    if (inherits(model, "try-error")) next
    experts <- x[test, ] %*% as.matrix(parameters(model))[seq_len(ncol(x)), , drop = FALSE]
    scores <- 0 * experts
    if (model@k > 1) scores <- x[test, ] %*% parameters(model, which = "concomitant")
    gates <- exp(scores - apply(scores, 1, max))
    predictions[test] <- rowSums(gates * experts) / rowSums(gates)
    break
  }
}
emit("predictions", predictions)
"""


def flexmix_predictions(table: RealTable) -> Floats:
    """NaN marks a fold that flexmix could not fit. HINGEBOX_CACHE may name a folder for these."""
    folder = os.environ.get("HINGEBOX_CACHE")
    kept = Path(folder or ".") / f"flexmix-{table.name}.json"
    if folder and kept.exists():
        return np.array(json.loads(kept.read_text()))
    X = pd.get_dummies(table.X, drop_first=True).astype(float)
    frame = as_frame((X - X.mean()) / X.std(), y=table.y, fold=table.fold_numbers(N_FOLDS, 0))
    predictions = run_r(FLEXMIX, table=frame)["predictions"]
    if folder:
        kept.write_text(json.dumps(predictions.tolist()))
    return predictions


def beside_flexmix(sources: list[Source]) -> Iterator[list[object]]:
    """Compare on the folds that flexmix can fit."""
    ratios = []
    for table in map(RealTable.complete, real_tables(sources, MOST_ROWS)):
        theirs, y = flexmix_predictions(table), table.y.to_numpy(dtype=float)
        if not (fitted := ~np.isnan(theirs)).any():
            continue
        ours, single = (table.held_out(m, N_FOLDS, 0) for m in (HMERegressor(), HMERegressor(())))
        errors = [np.mean((y - p)[fitted] ** 2) / y.var() for p in (ours, theirs, single)]
        ratios.append(errors[0] / errors[1])
        cells = [f"{number:.3f}" for number in (*errors, ratios[-1])]
        yield [table.name, "{} x {}".format(*table.X.shape), *cells]
    overall = geometric_mean(ratios), np.median(ratios), max(ratios)
    cell = "; ".join(f"{ratio:.3f}" for ratio in overall)
    yield [f"geometric mean of {len(ratios)}; median; worst", *[""] * 4, cell]


def other_splits(sources: list[Source]) -> Iterator[list[object]]:
    """On a small table with long tails, one row can decide the comparison."""
    for table in map(RealTable.complete, real_tables(sources)):
        ratios = []
        for seed in range(1, 6):
            order = np.random.default_rng(seed).permutation(len(table.y))
            X, y = table.X.iloc[order].reset_index(drop=True), table.y[order].reset_index(drop=True)
            shuffled = RealTable(f"{table.name}{seed}", X, y)
            ours = shuffled.held_out(HMERegressor(), N_FOLDS, 0)
            theirs = flexmix_predictions(shuffled)
            ratios.append(((y - ours) ** 2)[~np.isnan(theirs)].sum() / ((y - theirs) ** 2).sum())
        yield [table.name, ", ".join(f"{ratio:.2f}" for ratio in ratios)]


def optima() -> Iterator[list[object]]:
    """The best known optimum is the best of all seeds and of a start from the true experts."""
    for n_rows, n_columns, noise in [(500, 2, 0.3), (1000, 3, 0.5), (2000, 5, 0.5)]:
        counts = []
        for data_seed in range(100, 103):
            X, y, experts, _ = planted(n_rows, n_columns, data_seed, noise)
            found = [HMERegressor(random_state=seed).fit(X, y).history_[-1] for seed in range(20)]
            best = max(*found, HMERegressor().fit(X, y, start=experts).history_[-1])
            counts.append(sum(objective > best - 0.1 for objective in found))
        yield [f"{n_rows:,} x {n_columns}", ", ".join(map(str, counts))]


def main() -> None:
    header = ["Table", "Size", "hingebox", "flexmix", "One expert", "Ratio to flexmix"]
    usual = [source for source in REGRESSION if source.name not in LEFT_OUT]
    for sources in (usual, SMALL, HELD_OUT, SMALL_HELD_OUT):
        print_table(header, beside_flexmix(sources))
    worst = [source for source in REGRESSION + SMALL if source.name in ("cpus", "Leinhardt")]
    print_table(["Table", "Ratio to flexmix on other splits"], other_splits(worst))
    print_table(["Depth-2 data", "Seeds of 20 at the best optimum, on three samples"], optima())
