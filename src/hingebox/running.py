"""How a fit is run: threads, parallel jobs, random draws, folds and a progress bar."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
lazy from joblib import Parallel, cpu_count, delayed, effective_n_jobs
lazy from sklearn.model_selection import check_cv
lazy from tqdm.auto import tqdm

from hingebox.training import Training
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.errors import InputError
from hingebox_reference.folds import Fold, Mapper, in_turn
from hingebox_reference.progress import Progress, silent

# Up to this mean count, drawing one row at a time is quick, and matches a table of repeated rows.
MOST_REPEATS = 16


def thread_count(n_jobs: int | None) -> int:
    """Read n_jobs as scikit-learn does: None is 1, and -1 is every core."""
    if n_jobs is None or n_jobs == 1:
        return 1
    cores = int(cpu_count())
    return max(1, cores + 1 + n_jobs) if n_jobs < 0 else min(int(n_jobs), 4 * cores)


def job_mapper(n_jobs: int | None, progress: Progress = silent) -> Mapper:
    """Run whole fits through joblib: on threads, unless its configuration names a backend."""
    if effective_n_jobs(n_jobs) == 1 and progress is silent:
        return in_turn

    def mapper[Item, Result](
        job: Callable[[Item], Result], items: Iterable[Item], /
    ) -> list[Result]:
        listed, results = list(items), []
        parallel = Parallel(n_jobs, prefer="threads", return_as="generator")
        for result in parallel(delayed(job)(item) for item in listed):
            results.append(result)
            progress(len(results), len(listed))
        return results

    return mapper


def random_generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    return np.random.default_rng(random_state)


def bootstrap_weights(random: np.random.Generator, weights: Floats, are_counts: bool) -> Floats:
    """Return the weights of one bootstrap sample (spec/bagging.md, B1)."""
    rows, total = np.flatnonzero(weights), float(weights.sum())
    if not are_counts:
        return weights * _resample(random, rows, len(weights))
    counts = weights[rows].astype(np.int64)
    if total <= MOST_REPEATS * len(rows) and np.array_equal(counts, weights[rows]):
        return _resample(random, np.repeat(rows, counts), len(weights))
    drawn = np.zeros(len(weights))
    drawn[rows] = random.multinomial(max(1, round(total)), weights[rows] / total)
    return drawn


def _resample(random: np.random.Generator, rows: Ints, n_rows: int) -> Floats:
    drawn = rows[random.integers(len(rows), size=len(rows))]
    return np.bincount(drawn, minlength=n_rows).astype(np.float64)


def make_folds(cv: Any, training: Training, random_state: Any) -> list[Fold]:
    """Turn any of scikit-learn's forms of `cv` into folds; a number means shuffled folds."""
    if isinstance(cv, int | np.integer):
        return _dealt_folds(int(cv), training, random_generator(random_state))
    if hasattr(cv, "get_metadata_routing") and cv.get_metadata_routing().consumes(
        "split", ["groups"]
    ):
        raise InputError(
            f"{type(cv).__name__} needs groups, which fit does not take. As cv, pass "
            "list(cv.split(X, y, groups))."
        )
    y = training.classes if training.classes.size else training.responses.squeeze()
    rows = np.arange(len(training.weights))
    splits = check_cv(cv).split(training.table.values, y if y.size else None)
    try:
        folds = [Fold(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in splits]
    except IndexError as error:
        raise InputError(f"cv does not give row numbers of this table: {error}") from None
    if not folds:
        raise InputError("cv gives no folds. A generator of splits can be used only once.")
    return folds


def _dealt_folds(n_folds: int, training: Training, random: np.random.Generator) -> list[Fold]:
    """Shuffle the rows of positive weight and deal them out, one class after another."""
    rows = random.permutation(np.flatnonzero(training.weights))
    if training.classes.size:
        rows = rows[np.argsort(training.classes[rows], kind="stable")]
    numbers = np.full(len(training.weights), -1)
    numbers[rows] = np.arange(len(rows)) % n_folds
    is_used = numbers >= 0
    tests = (numbers == fold for fold in range(min(n_folds, len(rows))))
    return [Fold((is_used ^ test).nonzero()[0], test.nonzero()[0]) for test in tests]


@contextmanager
def progress_bar(verbose: int, title: str, unit: str) -> Iterator[Progress]:
    """Show a bar on standard error if `verbose`."""
    if not verbose:
        yield silent
        return
    with tqdm(desc=title, unit=unit, leave=False) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
