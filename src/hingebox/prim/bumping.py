"""Bumping: the best boxes of many trajectories on resampled rows and columns (docs/prim.md)."""

from functools import partial
from typing import Any

import numpy as np

from hingebox.parameters import NONE, check_parameters, whole
from hingebox.prim.study import Sample, draw_seeds
from hingebox.prim.trajectory import BY_HAND, Trajectory, start_study
from hingebox.running import job_mapper, progress_bar
from hingebox_reference.prim.bumping import Bump, bump_once, bumped_front
from hingebox_reference.prim.settings import Criterion, Direction

_ALLOWED = BY_HAND | {"n_resamples": whole(1, 10**5), "max_features": NONE | whole(1)}


def bump(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    n_resamples: int = 50,
    max_features: int | None = None,
    peel_alpha: float = 0.05,
    min_support: float = 0.05,
    criterion: Criterion = "gain_per_row",
    direction: Direction = "max",
    threshold: float | None = None,
    exclude: Any = None,
    rotate: Any = False,
    categorical_features: Any = None,
    weight_kind: str = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Trajectory:
    """Return the boxes that no other beats on both coverage and mean, by falling coverage.

    They come from the plain trajectory and from `n_resamples` more, each peeled on a bootstrap
    sample and `max_features` random columns. None draws that number too, from half to all of
    them. The figures are those of the training rows, so check a box with `box.on(X_test, y_test)`.
    The other parameters are those of `peel`.
    """
    arguments = dict(locals())
    check_parameters(arguments, _ALLOWED)
    _, study, sample = start_study(arguments)
    with progress_bar(verbose, "PRIM", "resample") as progress:
        job = partial(_resampled, sample, max_features)
        bumps = job_mapper(n_jobs, progress)(job, draw_seeds(n_resamples, random_state))
    return Trajectory._of_front(study, sample, bumped_front(sample.search, bumps))


def _resampled(sample: Sample, max_features: int | None, seed: int) -> Bump:
    random, n_columns = np.random.default_rng([seed, 1]), len(sample.search.order)
    count = max_features or random.integers((n_columns + 1) // 2, n_columns + 1)
    columns = np.sort(random.permutation(n_columns)[:count])
    return bump_once(sample.search, sample.resample(seed), columns)
