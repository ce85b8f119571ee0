"""The vector exp and log of backends/c/common/exp_log.inc."""

from decimal import Context, Decimal

import numpy as np
import pytest

from hingebox_backends.c.binding import check, lib, pointer

RANDOM = np.random.default_rng(0)
EXACT = Context(prec=60)
SIGNED = np.concatenate([RANDOM.uniform(-708, 709.7, 800), RANDOM.normal(size=800)])
POSITIVE = np.concatenate([np.exp(RANDOM.uniform(-744, 709, 800)), RANDOM.uniform(0.5, 2, 800)])


def computed(values):
    results = np.empty((2, len(values)))
    check(lib.hb_exp_log(pointer(values), len(values), *map(pointer, results)))
    return results


@pytest.mark.parametrize(
    ("which", "values", "exact"),
    [(0, SIGNED, EXACT.exp), (1, POSITIVE, EXACT.ln)],
    ids=["exp", "log"],
)
def test_the_error_is_about_one_unit_in_the_last_place(which, values, exact):
    results = computed(values)[which]
    errors = [float(Decimal(r) - exact(Decimal(x))) for x, r in zip(values, results, strict=True)]
    assert np.abs(errors / np.spacing(results)).max() < 1.0


def test_the_edges(instruction_set):
    exps = computed(np.array([0.0, -708.1, -1e300, -np.inf, 709.8, 1e300, np.inf, np.nan]))[0]
    np.testing.assert_array_equal(exps, [1, 0, 0, 0, np.inf, np.inf, np.inf, np.nan])
    logs = computed(np.array([1.0, 0.0, -0.0, -1.0, -np.inf, np.inf, np.nan, 2.0]))[1]
    expected = [0, -np.inf, -np.inf, np.nan, np.nan, np.inf, np.nan, np.log(2)]
    np.testing.assert_array_equal(logs, expected)


def test_every_instruction_set_gives_the_same_bits(instruction_set):
    values = np.concatenate([SIGNED, POSITIVE])
    results = computed(values)
    lib.hb_use_isa(lib.HB_BASELINE)
    np.testing.assert_array_equal(results, computed(values))
