import os
from pathlib import Path

os.environ.setdefault("MPLBACKEND", "agg")
for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(name, "1")

import pandas as pd  # noqa: E402
import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("HINGEBOX_DATA"):
        pytest.skip("HINGEBOX_DATA does not name a folder of real data sets")
    return Path(os.environ["HINGEBOX_DATA"])


@pytest.fixture(scope="session")
def real_data(data_folder):
    return lambda name: pd.read_csv(data_folder / f"{name}.csv")


@pytest.fixture(params=["c", "reference"])
def backend(request, monkeypatch):
    """Run a test once on each backend."""
    monkeypatch.setenv("HINGEBOX_BACKEND", request.param)
    return request.param


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(params=["BASELINE", "AVX2", "AVX512"])
def instruction_set(request):
    """Run a test once with each instruction set that this processor has."""
    from hingebox_backends.c.binding import lib

    if lib.hb_use_isa(getattr(lib, f"HB_{request.param}")) != lib.HB_OK:
        pytest.skip(f"this processor lacks {request.param}")
    yield request.param
    lib.hb_use_isa(lib.hb_widest_isa())
