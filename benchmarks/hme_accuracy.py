"""HMERegressor's cross-validated error beside flexmix's, and how often the starts succeed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import REGRESSION, RealTable, real_tables
from hingebox_reference.arrays import Floats

N_FOLDS, MOST_ROWS = 5, 1100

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
    scores <- if (model@k > 1) x[test, ] %*% parameters(model, which = "concomitant") else 0 * experts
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
