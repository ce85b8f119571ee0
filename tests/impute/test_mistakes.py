"""The committed vectors catch what a port is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.impute import (
    blend,
    chained,
    coding,
    columns,
    kernels,
    linear,
    local,
    members,
)
from mistakes import failing_vectors, wrapped


def changed(position, change):
    """Spoil one of the things that a function returns."""

    def mistake(right, *arguments):
        parts = list(right(*arguments))
        parts[position] = change(parts[position])
        return parts

    return mistake


MISTAKES = {
    "an unweighted median": wrapped(columns, "_median", lambda f, x, w: f(x, np.ones_like(w))),
    "ties go to the later level": (
        columns,
        "heaviest_first",
        lambda s: np.argsort(s)[::-1].tolist(),
    ),
    "any two values are a switch": (columns, "FEWEST_FOR_SWITCH", 0),
    "no covariance of the gaps": wrapped(kernels, "_condition", changed(2, np.zeros_like)),
    "shares not normalised": wrapped(kernels, "_condition", changed(0, lambda s: s / s.max(0))),
    "half-precision points": wrapped(
        coding.Coding, "points", lambda f, *a: f(*a).astype(np.float16).astype(float)
    ),
    "no ridge on levels": (linear, "LEVEL_RIDGE", 0.0),
    "no step for sparse columns": (linear, "MOST_SPARSE", 0),
    "a pass too few": (local, "N_PASSES", local.N_PASSES - 1),
    "never wide": (local, "WIDE", 1000),
    "never stalls": (chained, "LEAST_PROGRESS", np.inf),
    "every column is an input": (members, "MOST_INPUTS", 1000),
    "no ridge on the blend": (blend, "PRIOR_CELLS", 0.0),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("impute")
