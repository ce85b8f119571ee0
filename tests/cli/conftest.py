import pytest

from samples import mixed


@pytest.fixture
def table():
    X, y = mixed(150)
    return X.assign(outcome=y.round(4), **{"dose $1$": X["dose $1$"].round(4)})


@pytest.fixture
def csv(table, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "model.json"
