"""The committed vectors catch what a port is likely to get wrong."""

from dataclasses import replace

import numpy as np
import pytest

from hingebox_backends import load_backend
from hingebox_conformance.methods.impute import SUITE
from hingebox_conformance.runner import judge
from hingebox_conformance.vectors import committed_vectors
from hingebox_reference.impute import (
    candidates,
    chained,
    coding,
    columns,
    kernels,
    linear,
    local,
    mixing,
)
from mistakes import wrapped


def changed(position, change):
    """Spoil one of the things that a function returns."""

    def mistake(right, *arguments):
        parts = list(right(*arguments))
        parts[position] = change(parts[position])
        return parts

    return mistake


# By the name of a vector, a mistake that it must catch.
MISTAKES = {
    "weighted median": wrapped(
        columns, "_medians", lambda f, x, w, s: f(x, np.ones_like(w), [s[0]._replace(seen=4)])
    ),
    "tied mode": (columns, "heaviest_first", lambda s: np.argsort(s, stable=True)[::-1].tolist()),
    "switch": (columns, "FEWEST_FOR_SWITCH", 0),
    "linear": wrapped(kernels, "_condition", changed(2, np.zeros_like)),
    "5 clusters": wrapped(kernels, "_condition", changed(0, lambda s: s / s.max(0))),
    "timestamps": wrapped(kernels, "weighted_mean", lambda f, *a: np.float32(f(*a))),
    "levels": (linear, "LEVEL_RIDGE", 0.0),
    "mostly gaps": (linear, "MOST_SPARSE", 0),
    "auto": (local, "N_PASSES", local.N_PASSES - 1),
    "wide mixture": (local, "WIDE", 1000),
    "narrow mixture": (local, "NARROW", 0),
    "9 clusters": wrapped(
        candidates, "_as_if_left_out", lambda f, x, m, k: f(x, replace(m, rss=0.0), k)
    ),
    "many waves": (candidates, "WAVE_ODDS", 0),
    "cart": (chained, "LEAST_PROGRESS", 0.0),
    "cart with levels": wrapped(coding, "first_highest_by_row", lambda f, s, tie: f(-s, tie)),
    "many inputs": wrapped(candidates, "_closest", lambda f, *a: f(*a[:2], -a[2])),
    "auto with levels": (local, "LEVEL_BLUR", 1e-6),
    "auto with weights": (mixing, "PRIOR_CELLS", 0.0),
    "straight": (candidates, "LOCAL_EVIDENCE", -np.inf),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught_by(name, monkeypatch):
    (vector,) = (vector for vector in committed_vectors("impute") if vector.name == name)
    monkeypatch.setattr(*MISTAKES[name])
    failure = judge(SUITE, vector, load_backend("reference")).failure
    assert failure and not failure.startswith("raised")
