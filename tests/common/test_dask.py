"""Folds, restarts and members run on a Dask cluster, and give the same models."""

import pytest
from joblib import parallel_config

import hingebox
from hingebox_reference.records import to_data
from samples import base

distributed = pytest.importorskip("distributed")

JOBS = {
    "MARSRegressor": {"prune": "cv"},
    "GarroteMARSRegressor": {"n_estimators": 6},
    "BaggedMARSRegressor": {"n_estimators": 6, "n_jobs": -1},
    "PRIMRegressor": {},
    "CARTRegressor": {},
    "HMERegressor": {"n_init": 4},
    "Imputer": {},
}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local)
    with cluster, distributed.Client(cluster, set_as_default=False) as connection:
        yield connection


def n_executed(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_the_workers_do_the_jobs_and_give_the_same_bits(client):
    X, y = base(400)
    X[::7, 0] = float("nan")
    for name, options in JOBS.items():
        model, before = getattr(hingebox, name)(**options), n_executed(client)
        expected = to_data(model.fit(X, y).record_)
        with parallel_config(backend="dask", client=client):
            assert to_data(model.fit(X, y).record_) == expected, name
        assert n_executed(client) > before, name
