"""The committed vectors catch what a port is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.gam import (
    backfitting,
    design,
    kernels,
    knots,
    predictor,
    scoring,
    smoothers,
    terms,
)
from hingebox_reference.gam.response import Quadratic
from mistakes import failing_vectors, last_of_the_tied, wrapped

MISTAKES = {
    "df counts the constant": wrapped(
        smoothers, "match_df", lambda f, e, goals: f(e, goals._replace(df=goals.df - 1))
    ),
    "one candidate too many": wrapped(
        knots, "candidate_count", lambda f, count: min(f(count) + 1, count)
    ),
    "an outlier takes every cell": (knots, "MOST_CELLS_PER_SPAN", 1000),
    "float32 inputs": wrapped(
        kernels, "locate", lambda f, x, *a: f(x.astype(np.float32).astype(float), *a)
    ),
    "penalty ties reversed": wrapped(kernels, "first_highest", last_of_the_tied),
    "df matched only once": (scoring, "SEARCH_STEPS", 1),
    "df matched without damping": (smoothers, "LEAST_SWING", np.inf),
    "relapses not counted": (scoring, "MOST_RELAPSES", 1000),
    "matching goes on after a small step": (scoring, "MATCH_MOVEMENT", 0.0),
    "no ridge for crowded models": (scoring, "CROWDED_RIDGE_SHARE", scoring.RIDGE_SHARE),
    "200 candidates at most": wrapped(knots, "candidate_count", lambda f, n: min(f(n), 200)),
    "leaps only over the history": (backfitting, "MOST_CORE_COST", 0),
    "leaps only over the core": (backfitting, "core_cost", lambda *_: 0.0),
    "no step halving": (scoring, "MAX_HALVINGS", 0),
    "no ridge for separated classes": (scoring, "LINK_RIDGES", (0.0, 0.0)),
    "every gap has an effect": (design, "GAP_CHARGE", 1e-9),
    "lines shrink beside bends": (predictor, "BENT_DF", np.inf),
    "classes fitted apart": (Quadratic, "times", lambda self, change: self.curvatures * change),
    "bands ignore other terms": (terms, "JOINT_BENDS", 0),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("gam")
