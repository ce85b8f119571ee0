"""Each method with its defaults, its fastest peers with theirs, and tables of many kinds."""

import sys
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.impute import IterativeImputer

import hingebox
from benchmarks.support.dummies import with_dummies
from benchmarks.support.measure import seconds
from benchmarks.support.prim_peers import run_peer
from benchmarks.support.r import as_frame, run_r
from hingebox_reference.arrays import Floats


class Peer(NamedTuple):
    name: str
    packages: str
    fit: str
    """R code that fits `data`, with its `inputs`; `smooths(options)` is an additive formula."""
    for_classes: str | None
    """What goes in place of {classes} there if y is 0 or 1; None if the peer cannot classify."""
    predict: str = "predict(model, new)"


class Entrant(NamedTuple):
    estimator: str
    options: dict[str, Any]
    peers: tuple[Peer, ...]

    def make(self, has_classes: bool = False) -> Any:
        name = self.estimator.replace("Regressor", "Classifier") if has_classes else self.estimator
        return getattr(hingebox, name)(**self.options)


_LOGISTIC = ", glm = list(family = binomial)"
_EARTH = Peer("earth", "earth", "earth(y ~ ., data, degree = 2{classes})", _LOGISTIC)
_MDA = Peer(
    "mda",
    "mda",
    "mars(model.matrix(y ~ ., data)[, -1], data$y, degree = 2)",
    None,
    "predict(model, model.matrix(~ ., new)[, -1])",
)
_EARTHS = Peer(
    "earth, 10 times",
    "earth",
    "lapply(1:10, function(e) "
    "earth(y ~ ., data[sample(nrow(data), replace = TRUE), ], degree = 2{classes}))",
    _LOGISTIC,
    "Reduce(`+`, lapply(model, predict, new))",
)
_RPART = Peer("rpart", "rpart", "rpart(y ~ ., data{classes})", ", method = 'class'")
_FLEXMIX = Peer(
    "flexmix, one start",
    "flexmix",
    "flexmix(reformulate(inputs, 'y'), data, k = 4, control = control, "
    "concomitant = FLXPmultinom(reformulate(inputs)){classes})",
    ", model = FLXMRglm(cbind(y, 1 - y) ~ ., family = 'binomial')",
    "predict(model, new, aggregate = TRUE)",
)
_BINOMIAL = ", family = binomial"
_BAM = Peer(
    "mgcv bam",
    "mgcv",
    "bam(smooths(paste(', k =', pmin(n_values, 10))), data = data, discrete = TRUE{classes})",
    _BINOMIAL,
)
_GAM = Peer("gam", "gam", "gam(smooths(''), data = data{classes})", _BINOMIAL)

ENTRANTS = {
    "mars": Entrant("MARSRegressor", {}, (_EARTH, _MDA)),
    "bagged-mars": Entrant("BaggedMARSRegressor", {"n_estimators": 10}, (_EARTHS,)),
    "prim": Entrant("PRIMRegressor", {}, ()),
    "cart": Entrant("CARTRegressor", {}, (_RPART,)),
    "hme": Entrant("HMERegressor", {}, (_FLEXMIX,)),
    "gam": Entrant("GAMRegressor", {}, (_BAM, _GAM)),
    "impute": Entrant("Imputer", {}, ()),
    "impute-linear": Entrant("Imputer", {"strategy": "linear"}, ()),
}

_SCRIPT = """
suppressMessages(library({packages}))
inputs <- setdiff(names(data), "y")
n_values <- sapply(data[inputs], function(x) if (is.numeric(x)) length(unique(na.omit(x))) else 0)
smooths <- function(options) reformulate(
  ifelse(n_values > 3, paste0("s(", inputs, options, ")"), inputs), "y", env = globalenv())
fit <- function() {{
  set.seed(0)
  model <<- suppressWarnings({fit})
}}
set.seed(0)
new <- data[sample(nrow(data), {n_new}, replace = TRUE), inputs, drop = FALSE]
# A model that is only to predict need not converge, and may take longer.
control <- if (nrow(new)) list(iter.max = 3, minprior = 0)
setTimeLimit(elapsed = if (nrow(new)) 6 * {patience} else {patience})
tryCatch({{
  if (nrow(new)) fit() else emit("fit", seconds(fit, 0.3))
  if (nrow(new)) emit("predict", seconds(function() {predict}, 0.3))
}}, error = function(e) emit("error", utf8ToInt(conditionMessage(e))))
"""

PATIENCE = 10


def has_classes(y: Floats) -> bool:
    return bool(np.isin(y, (0, 1)).all())


def peer_time(method: str, X: Any, y: Floats, n_new: int = 0) -> tuple[float, str] | None:
    """Return the fastest peer and its time to fit, or to predict `n_new` rows; None if all fail.

    Why a peer failed goes to standard error.
    """
    times: list[tuple[float, str]] = []
    for peer in ENTRANTS[method].peers:
        if (classes := peer.for_classes if has_classes(y) else "") is None:
            continue
        fields = peer._replace(fit=peer.fit.format(classes=classes))._asdict()
        script = _SCRIPT.format(**fields, n_new=n_new, patience=PATIENCE)
        found = run_r(script, data=as_frame(X, y=y))
        if (error := found.pop("error", None)) is not None:
            print(f"{peer.name} on {X.shape}: {bytes(error.astype(np.uint8))!r}", file=sys.stderr)
        times += [(float(elapsed[0]), peer.name) for elapsed in found.values()]
    if method == "prim" and not n_new:
        boxes = run_peer("platypus", [as_frame(X, y=y > y.mean())])
        times += [(box["seconds"], "Platypus, one box") for box in boxes if box]
    if method.startswith("impute"):
        numbers = with_dummies(as_frame(X))
        imputer, new = IterativeImputer().fit(numbers), numbers[np.arange(n_new) % len(X)]
        call = partial(imputer.transform, new) if n_new else partial(imputer.fit, numbers)
        times.append((seconds(call, 0.3, 1), "IterativeImputer"))
    return min(times, default=None)


def table(kind: str, n_rows: int, n_columns: int, with_gaps: bool = False) -> tuple[Any, Floats]:
    """Correlated normal inputs, and a response that no default or kernel was tuned on."""
    random = np.random.default_rng(7)
    X = random.normal(size=(n_rows, n_columns)) + 0.5 * random.normal(size=(n_rows, 1))
    if kind == "tied":
        X = np.round(X)
    a, b, c, d, e, f = X.T[:6]
    y = np.tanh(2 * a) * (b > 0) + np.log1p(c * c) + 0.5 * np.abs(d - 0.5) - 0.3 * e * f
    y += 0.5 * random.normal(size=n_rows)
    if kind == "two classes":
        y = np.where(y > np.median(y), 1.0, 0.0)
    if kind == "gappy" or with_gaps:
        X[random.random(X.shape) < 0.1] = np.nan
    if kind != "categorical":
        return X, y
    frame = as_frame(X)
    for name, n_levels in [("x1", 4), ("x3", 20), ("x8", 8)]:
        frame[name] = pd.qcut(frame[name], n_levels, [f"level {at}" for at in range(n_levels)])
    return frame, y
