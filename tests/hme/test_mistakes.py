"""The committed vectors catch what a port is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.hme import em, features, fit, maximize, reach, restarts, starts, sweep
from mistakes import failing_vectors, last_of_the_tied, tied_last_first, wrapped


def in_float32(right, *arguments):
    return [part.astype(np.float32).astype(float) for part in right(*arguments)]


def diagonal_only(right, *arguments):
    slopes, curvatures = right(*arguments)
    return slopes, np.diag(np.diag(curvatures))


MISTAKES = {
    "posterior not normalized": wrapped(sweep, "log_sum_exp", lambda f, x: x.max(axis=0)[None]),
    "float32 sums": wrapped(sweep, "normal_equations", in_float32),
    "diagonal Hessian": wrapped(sweep, "normal_equations", diagonal_only),
    "gates not weighted by their mass": wrapped(
        sweep, "_gate_equations", lambda f, *a: f(*a[:3], a[3] / a[3].sum(axis=0).clip(1e-9))
    ),
    "no variance floor": (maximize, "MIN_VARIANCE", 1e-12),
    "arithmetic mean of the variances": (maximize, "harmonic_mean", lambda v: v.mean(axis=0)),
    "no halving": (em, "MAX_HALVINGS", 1),
    "no cap on steps": (maximize, "LONGEST_STEP", 1e300),
    "matrices never renewed": (em, "CYCLES_PER_RENEWAL", 1000),
    "experts trusted everywhere": (reach.Reach, "tempered", lambda _, outputs, design: outputs),
    "race ties reversed": wrapped(restarts, "highest_first", tied_last_first),
    "tree ties reversed": wrapped(starts, "first_highest", last_of_the_tied),
    "a first round too short": (restarts, "FIRST_ROUND_PASSES", 1),
    "no regrouping": (restarts, "regroupings", lambda *_: []),
    "indicators not scaled": (features, "INDICATOR_SCALE", 1.0),
    "every level has a feature": (features, "MAX_LEVEL_FEATURES", 1000),
    "trees try every feature": (starts, "MAX_TREE_FEATURES", 1000),
    "the largest shape": (fit, "first_lowest", lambda scores, _: len(scores) - 1),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("hme")
