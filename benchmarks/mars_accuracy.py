"""The error of MARS with its defaults, beside earth of degree 2 with its own."""

from collections.abc import Callable, Iterable, Iterator
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.support.measure import print_table
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import (
    CLASSIFICATION,
    HELD_OUT,
    REGRESSION,
    REPEATED,
    RealTable,
    Source,
    data_file,
    real_tables,
)
from benchmarks.support.simulated import FUNCTIONS, simulate
from hingebox import MARSClassifier, MARSRegressor
from hingebox_reference.arrays import Floats, Ints

EARTH = """
suppressMessages(library(earth))
predicted <- unlist(lapply(splits, function(role) {
  train <- data[role == 1, ]
  if (is.factor(data$y)) {
    model <- suppressWarnings(earth(y ~ ., train, degree = 2, glm = list(family = binomial)))
    match(predict(model, data[role == 2, ], type = "class"), levels(data$y)) - 1
  } else predict(earth(y ~ ., train, degree = 2), data[role == 2, ])
}))
emit("predicted", predicted)
"""

TRAIN, TEST = 1, 2


class Trial(NamedTuple):
    name: str
    X: pd.DataFrame
    y: Floats
    """Class numbers, if `has_classes`."""
    roles: Ints
    """For each split and row: TRAIN, TEST, or 0 for neither."""
    has_classes: bool = False

    def error(self, predicted: Floats) -> float:
        observed = np.concatenate([self.y[role == TEST] for role in self.roles])
        return float(
            np.mean(predicted != observed if self.has_classes else (predicted - observed) ** 2)
        )

    def earth_error(self) -> float:
        y = [f"c{int(label):03}" for label in self.y] if self.has_classes else self.y
        data, splits = as_frame(self.X, y=y), as_frame(self.roles.T.astype(float))
        return self.error(run_r(EARTH, data=data, splits=splits)["predicted"])

    def our_error(self) -> float:
        model = MARSClassifier() if self.has_classes else MARSRegressor(intervals=False)
        predicted = [
            model.fit(self.X[role == TRAIN], self.y[role == TRAIN]).predict(self.X[role == TEST])
            for role in self.roles
        ]
        return self.error(np.concatenate(predicted))


def cross_validation(table: RealTable, has_classes: bool = False) -> Trial:
    """Five folds, repeated on small tables. Rows with gaps go, since earth refuses them."""
    name, X, y = table = table.complete()
    repeats = range(int(np.clip(3000 // len(y), 1, 8)))
    roles = [TRAIN + (table.fold_numbers(5, seed) == fold) for seed in repeats for fold in range(5)]
    values = pd.factorize(y, sort=True)[0] if has_classes else y
    return Trial(
        f"{name} ({len(y):,} x {X.shape[1]})",
        X,
        np.asarray(values, float),
        np.array(roles),
        has_classes,
    )


def simulation(name: str, X: Floats, y: Floats, n_train: int, n_test: int) -> Trial:
    """The first rows test a model from each later run of n_train rows."""
    runs = (np.arange(len(y)) - n_test) // n_train
    roles = [np.where(runs < 0, TEST, runs == run) for run in range(runs.max() + 1)]
    return Trial(name, pd.DataFrame(X), y, np.array(roles))


def simulations() -> Iterator[Trial]:
    for function in FUNCTIONS:
        for n_rows, noise, repeats in [
            (100, 1.0, 20),
            (300, 4.0, 10),
            (1000, 1.0, 4),
            (10_000, 1.0, 1),
        ]:
            X, y, _ = simulate(function, 3000 + n_rows * repeats, 10, seed=n_rows, noise=noise)
            yield simulation(f"{function} ({n_rows:,} x 10, noise {noise:g})", X, y, n_rows, 3000)


def real_trials(sources: list[Source], has_classes: bool = False) -> Iterator[Trial]:
    return (cross_validation(table, has_classes) for table in real_tables(sources))


def compare(trials: Iterable[Trial]) -> Iterator[list[object]]:
    ratios = []
    for trial in trials:
        ours, theirs = trial.our_error(), trial.earth_error()
        ratios.append(ours / theirs)
        yield [trial.name, f"{ours:.4g}", f"{theirs:.4g}", f"{ratios[-1]:.3f}"]
    yield [
        "**geometric mean, and worst**",
        "",
        "",
        f"{geometric_mean(ratios):.3f}, {max(ratios):.3f}",
    ]


def published() -> Iterator[list[object]]:
    spam = data_file("spam")
    roles = TRAIN + spam.pop("test").to_numpy()[None]
    is_spam = np.where(spam.pop("type") == "spam", 1.0, 0.0)
    trial = Trial("spam", pd.DataFrame(np.log(spam + 0.1)), is_spam, roles, True)
    yield ["spam, test error", f"{trial.our_error():.2%}", f"{trial.earth_error():.2%}", "5.5%"]

    def hinges(X: Floats) -> Floats:
        return np.maximum(X[:, 0] - 1, 0) * (1 + np.maximum(X[:, 1] - 0.8, 0))

    def sigmoids(X: Floats) -> Floats:
        sums = X @ np.array([[1] * 5 + [0] * 5, [0] * 5 + [1, -1, 1, -1, 1]]).T
        return np.sum(1 / (1 + np.exp(-sums)), axis=1)  # type: ignore[no-any-return]

    scenarios: list[tuple[Callable[[Floats], Floats], int, float]]
    scenarios = [(hinges, 2, 0.97), (hinges, 20, 0.96), (sigmoids, 10, 0.79)]
    for number, (mean, n_columns, in_book) in enumerate(scenarios, 1):
        random = np.random.default_rng(number)
        X = random.normal(size=(11_000, n_columns))
        y = mean(X) + 0.12 * random.normal(size=len(X)) * (np.arange(len(X)) >= 1000)
        trial = simulation("", X, y, 100, 1000)
        shares = (1 - error / y[:1000].var() for error in (trial.our_error(), trial.earth_error()))
        yield [f"table 9.4, scenario {number}, R²", *(f"{share:.2f}" for share in shares), in_book]


def coverage() -> Iterator[list[object]]:
    """The noise's standard deviation depends on an input that the mean uses, or on an idle one."""
    noises: list[tuple[str, int, Callable[[Floats], Floats]]] = [
        ("0.2 + 2 x", 0, lambda x: 0.2 + 2 * x),
        ("0.5 or 2.5, by an idle input", 7, lambda x: np.where(x > 0.5, 2.5, 0.5)),
        ("constant", 0, np.ones_like),
    ]
    for name, column, deviation in noises:
        for n_rows in (300, 1000, 20_000):
            covered = []
            for seed in range(20 if n_rows < 10_000 else 3):
                X, y, mean = simulate("friedman", n_rows + 4000, 10, seed)
                y = mean + (y - mean) * deviation(X[:, column])
                ends = MARSRegressor().fit(X[4000:], y[4000:]).predict_interval(X[:4000], 0.9)
                inside = (ends[:, 0] <= y[:4000]) & (y[:4000] <= ends[:, 1])
                noisy = X[:4000, column] > 0.5
                covered.append([inside[~noisy].mean(), inside[noisy].mean()])
            yield [name, f"{n_rows:,}", *(f"{share:.1%}" for share in np.mean(covered, axis=0))]


def main() -> None:
    for title, trials in [
        ("Real table, squared error", real_trials(REGRESSION)),
        ("Held-out real table, squared error", real_trials(HELD_OUT)),
        ("Other version of a tuning table, squared error", real_trials(REPEATED)),
        ("Simulation, squared error", simulations()),
        ("Real table, misclassified", real_trials(CLASSIFICATION, True)),
    ]:
        print_table([title, "hingebox", "earth", "Ratio"], compare(trials))
    print_table(["ESL", "hingebox", "earth", "The book"], published())
    print_table(["Noise", "Rows", "90% interval, quiet half", "Noisy half"], coverage())
