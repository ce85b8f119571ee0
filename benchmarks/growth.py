"""How time and memory grow with rows, columns and model size, beside ESL 9.7."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.memory import fitter, time_and_memory


class Subject(NamedTuple):
    """A method with settings that fix its amount of work, and a parameter that sets its size."""

    estimator: str
    options: dict[str, Any]
    sized: Callable[[int], dict[str, Any]] | None
    in_book: str


SUBJECTS = [
    Subject(
        "MARSRegressor",
        {"max_terms": 21, "thresh": 0.0},
        lambda size: {"max_terms": 10 * size + 1},
        "N·m² + p·m·N for each of m terms",
    ),
    Subject(
        "BaggedMARSRegressor", {"n_estimators": 4}, lambda size: {"n_estimators": 2 * size}, ""
    ),
    Subject("PRIMRegressor", {"max_boxes": 1}, None, ""),
    Subject("CARTRegressor", {}, None, "p·N·log N"),
    Subject(
        "HMERegressor",
        {"n_init": 1, "max_iter": 20, "tol": 0.0, "accelerate": False},
        lambda size: {"branching": (2, size)},
        "N·p² for each network",
    ),
    Subject(
        "HMEClassifier",
        {"n_init": 1, "max_iter": 20, "tol": 0.0, "accelerate": False},
        None,
        "N·p²·K² for each network",
    ),
    Subject("GAMRegressor", {}, None, "p·N·log N + m·p·N for m cycles"),
    Subject("Imputer", {"strategy": "linear"}, None, ""),
]


def exponent(sizes: list[int], fit_at: Callable[[int], Callable[[], object]]) -> str:
    times = [seconds(fit_at(size), budget=0.2, least=1) for size in sizes]
    return f"{np.polyfit(np.log(sizes), np.log(times), 1)[0]:.2f}"


def exponents(subject: Subject) -> list[object]:
    name, options, sized, in_book = subject
    in_size = ""
    if sized:
        in_size = exponent([2, 4, 8], lambda size: fitter(name, options | sized(size), 20_000, 10))
    elif name.endswith("Classifier"):
        in_size = exponent([3, 6, 12], lambda k: fitter(name, options, 20_000, 10, k)) + " (K)"
    in_rows = exponent([10_000, 40_000, 160_000], lambda n: fitter(name, options, n, 10))
    in_columns = exponent([10, 20, 40, 80], lambda p: fitter(name, options, 20_000, p))
    return [name, in_rows, in_columns, in_size, in_book]


def tenfold() -> Iterator[list[object]]:
    """Fit with the defaults, except that an ensemble has four members."""
    methods = ["MARS", "BaggedMARS", "PRIM", "CART", "HME", "GAM"]
    names = [method + role for method in methods for role in ("Regressor", "Classifier")]
    for name in [*names, "Imputer"]:
        options = {"n_estimators": 4} if name.startswith("Bagged") else {}
        small = time_and_memory(name, options, (100_000, 10), repeats=3)
        large = time_and_memory(name, options, (1_000_000, 10), repeats=2)
        ratios = (f"{more / less:.1f}" for more, less in zip(large, small, strict=True))
        yield [name, duration(large[0]), f"{large[1]:.2f} GiB", *ratios]


def main() -> None:
    warnings.simplefilter("ignore")
    print_table(["Exponent in", "N", "p", "size", "The book"], map(exponents, SUBJECTS))
    print_table(
        ["1,000,000 x 10", "Time", "Memory", "Time / 100,000's", "Memory / 100,000's"], tenfold()
    )
