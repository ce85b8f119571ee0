"""Hide 15% of the cells of real tables, and compare the fills with IterativeImputer's."""

import warnings
from collections.abc import Iterator
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import IterativeImputer

from benchmarks.support.dummies import level_columns, with_dummies
from benchmarks.support.measure import print_table
from benchmarks.support.real import CLASSIFICATION, HELD_OUT, REGRESSION, Source, real_tables
from hingebox.impute.estimators import Imputer
from hingebox_reference.arrays import Floats
from hingebox_reference.impute.settings import Strategy

HIDDEN_SHARE = 0.15
MOST_ROWS = 3000
SEED = 2024
COMPARED: tuple[Strategy, ...] = ("auto", "linear", "mars", "cart", "mean")


def complete_tables(sources: list[Source]) -> Iterator[tuple[str, pd.DataFrame]]:
    for table in real_tables(sources, MOST_ROWS):
        whole = table.complete()
        frame = pd.concat([whole.X, whole.y], axis=1)
        yield table.name, frame.astype(dict.fromkeys(frame.select_dtypes("number"), np.float64))


def plain_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Leave out levels and 0/1 columns, which the peer was not made for."""
    return frame.loc[:, frame.nunique() > 2].select_dtypes("number")


def hide(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(SEED).random(frame.shape) < HIDDEN_SHARE)


def peer_fill(gappy: pd.DataFrame) -> pd.DataFrame:
    """Give the peer each level but the first as a 0/1 column, and take the highest score."""
    filled = gappy.select_dtypes("number")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        numbers = IterativeImputer().fit_transform(with_dummies(gappy))
    first = filled.shape[1]
    filled = pd.DataFrame(numbers[:, :first], gappy.index, filled.columns)
    for name, levels in level_columns(gappy).items():
        scores = numbers[:, first : first + levels.shape[1] - 1]
        filled[name] = levels.columns[np.column_stack([1 - scores.sum(axis=1), scores]).argmax(1)]
        first += scores.shape[1]
    return filled


def errors(truth: pd.DataFrame, gappy: pd.DataFrame, filled: pd.DataFrame) -> tuple[float, float]:
    """Return the numbers' root mean square error in standard deviations, and the levels' misses."""
    numbers = truth.select_dtypes("number")
    levels = truth.drop(columns=numbers.columns)
    offsets = (filled[numbers.columns] - numbers) / numbers.std()
    squares = offsets.to_numpy()[gappy[numbers.columns].isna()] ** 2
    misses = (filled[levels.columns].to_numpy() != levels.to_numpy())[gappy[levels.columns].isna()]
    return float(np.sqrt(squares.mean())), float(misses.mean()) if misses.size else np.nan


def compare(truth: pd.DataFrame, strategies: tuple[Strategy, ...] = COMPARED) -> Floats:
    """Return both errors for the peer, and then for each strategy."""
    gappy = hide(truth)
    fills = [peer_fill(gappy), *(Imputer(one).fit_transform(gappy) for one in strategies)]
    return np.array([errors(truth, gappy, filled) for filled in fills])


def report(title: str, scores: dict[str, Floats], strategies: tuple[Strategy, ...]) -> None:
    """Print each table's errors over the peer's, which comes first in its scores."""
    ratios = {name: row[1:] / row[0] for name, row in scores.items()}
    rows = [[name, f"{scores[name][0]:.3f}", *row.round(2)] for name, row in ratios.items()]
    by_strategy = np.transpose(list(ratios.values()))
    rows.append(["geometric mean", "", *(round(geometric_mean(row), 3) for row in by_strategy)])
    rows.append(["worst", "", *by_strategy.max(axis=1).round(3)])
    print_table([title, "IterativeImputer", *strategies], rows)


def main() -> None:
    tables = dict(complete_tables(REGRESSION + CLASSIFICATION))
    whole = {name: compare(frame) for name, frame in tables.items()}
    report("whole tables: error of numbers", {n: s[:, 0] for n, s in whole.items()}, COMPARED)
    misses = np.nanmean([scores[:, 1] for scores in whole.values()], axis=0)
    print_table(["", "IterativeImputer", *COMPARED], [["levels wrong", *misses.round(3)]])
    plain = {name: compare(plain_numbers(f), ("auto",))[:, 0] for name, f in tables.items()}
    report("numeric columns alone", plain, ("auto",))
    others = {name: compare(frame)[:, 0] for name, frame in complete_tables(HELD_OUT)}
    report("tables that nothing was tuned on", others, COMPARED)
