"""Additive models against R gam's fitted values, the book's spam result, and the bands' level."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from benchmarks.gam_speed import sample
from benchmarks.support.additive import MAKE_FORMULA
from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import data_file
from hingebox import GAMClassifier, GAMRegressor

N_COVERAGE_RUNS = 200
TABLES = [
    ("prostate", "lpsa", "gaussian"),
    ("la_ozone", "O3", "gaussian"),
    ("la_ozone", "O3", "poisson"),
    ("airquality", "Ozone", "gaussian"),
    ("airquality", "Ozone", "gamma"),
    ("mcycle", "accel", "gaussian"),
    ("saheart", "chd", "binomial"),
]
R_GAM = """
suppressMessages(library(gam))
gamma <- Gamma("log")
for (df in c(2, 4, 8)) {{
  model <- gam(with_df(data, df), {family}, data, control = gam.control(1e-9, 1e-9, 100, 500))
  emit(df, fitted(model))
}}
"""


def beside_r_gam() -> Iterator[list[object]]:
    for name, target, family in TABLES:
        X = data_file(name).dropna().drop(columns=["train", "gleason", "Month"], errors="ignore")
        y = X.pop(target).to_numpy(float)
        fitted = run_r(MAKE_FORMULA + R_GAM.format(family=family), data=as_frame(X, y=y))
        gaps = []
        for df in (2, 4, 8):
            if family == "binomial":
                ours = GAMClassifier(df).fit(X, y).predict_proba(X)[:, 1]
            else:
                ours = GAMRegressor(df).set_params(family=family).fit(X, y).predict(X)
            gaps.append(f"{np.abs(ours - fitted[str(df)]).max() / y.std():.1e}")
        yield [name, family, *gaps]


def spam() -> Iterator[list[object]]:
    table = data_file("spam")
    y, given = table.pop("type").to_numpy(), table.pop("test").to_numpy() > 0
    X, random = np.log(table.to_numpy() + 0.1), np.random.default_rng(0)
    splits = [given, *(random.permutation(given) for _ in range(20))]
    for df in (4, "auto"):
        models = [GAMClassifier(df).fit(X[~test], y[~test]) for test in splits]
        errors = [1 - m.score(X[test], y[test]) for m, test in zip(models, splits, strict=True)]
        n_converged = sum(model.record_.converged for model in models[1:])
        yield [
            df,
            f"{errors[0]:.2%}",
            f"{np.mean(errors[1:]):.2%}",
            f"{max(errors[1:]):.2%}",
            n_converged,
        ]


def coverage(is_binary: bool, correlation: float, df: float | str) -> list[str]:
    """Return how often 95% bands hold a curved, a straight and an idle term, and the mean."""
    random, hits = np.random.default_rng(0), []
    for run in range(N_COVERAGE_RUNS):
        n_rows = 1000 if is_binary else 300
        X = sample(n_rows + 100, correlation, False, run)[0][:, :3]
        terms = np.column_stack([np.sin(4 * X[:, 0]), X[:, 1], 0 * X[:, 2]])
        mean = expit(terms.sum(axis=1) - 1) if is_binary else terms.sum(axis=1)
        y = random.random(len(X)) < mean if is_binary else mean + 0.7 * random.normal(size=len(X))
        model = (GAMClassifier if is_binary else GAMRegressor)(df).fit(X[:n_rows], y[:n_rows])
        truth = np.column_stack([terms - terms[:n_rows].mean(axis=0), mean])[n_rows:]
        new = X[n_rows:]
        bands = np.hstack([model.contribution_bands(new), model.predict_band(new)[:, None]])
        hits.append((bands[..., 0] <= truth) & (truth <= bands[..., 1]))
    return [f"{share:.1%}" for share in np.mean(hits, axis=(0, 1))]


def main() -> None:
    print_table(["table", "family", "df=2", "df=4", "df=8"], beside_r_gam())
    print_table(["df", "test error", "mean of 20 splits", "worst", "converged"], spam())
    print_table(
        ["family", "correlation", "df", "curved", "straight", "idle", "mean"],
        (
            [
                "logistic" if is_binary else "Gaussian",
                correlation,
                df,
                *coverage(is_binary, correlation, df),
            ]
            for is_binary in (False, True)
            for correlation in (0.0, 0.8)
            for df in (4, "auto")
        ),
    )
