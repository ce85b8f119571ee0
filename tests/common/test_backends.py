import numpy as np
import pytest

import hingebox
from hingebox_backends import use_instruction_set
from hingebox_backends.c.binding import pointer
from hingebox_backends.c.sorted_tables import SortingKernels
from hingebox_reference import arrays
from hingebox_reference.errors import InputError


def test_the_environment_chooses_the_backend(backend):
    assert hingebox.active_backend() == backend


def test_c_is_the_default(monkeypatch):
    monkeypatch.delenv("HINGEBOX_BACKEND", raising=False)
    assert hingebox.active_backend() == "c"


def test_an_unknown_backend_lists_the_choices(monkeypatch):
    monkeypatch.setenv("HINGEBOX_BACKEND", "fortran")
    with pytest.raises(ValueError, match="choices are: c, reference"):
        hingebox.active_backend()


@pytest.mark.parametrize("name", ["sse2", "no_memory"])
def test_an_unknown_instruction_set_lists_the_choices(name):
    with pytest.raises(InputError, match="choices are: baseline, avx2, avx512"):
        use_instruction_set(name)


@pytest.mark.parametrize("array", [np.ones(4, dtype=np.float32), np.ones(8)[::2]])
def test_c_is_never_handed_the_wrong_kind_of_array(array):
    with pytest.raises(TypeError):
        pointer(array)


@pytest.mark.parametrize("n_rows", [0, 1, 16, 17, 64, 1000, 70_000])
def test_the_sort_is_numpys_stable_sort(n_rows):
    random = np.random.default_rng(n_rows)
    normal, pick = random.normal(size=n_rows), random.choice
    columns = [
        normal,
        1e9 + normal,
        np.round(normal),
        np.exp(30 * normal),
        1.0 + 1e-15 * normal + 1e9 * (normal > 2),
        pick([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 5e-324], n_rows),
    ]
    values = np.column_stack(columns)
    np.testing.assert_array_equal(
        SortingKernels(2).sort_columns(values), arrays.sort_columns(values)
    )
