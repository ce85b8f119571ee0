"""Small tables that many tests share."""

import numpy as np
import pandas as pd


def base(n_rows=200, seed=0):
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 3))
    return X, np.abs(X[:, 0] - 0.5) + X[:, 1] * X[:, 2] + 0.05 * random.normal(size=n_rows)


def mixed(n_rows=300, seed=0):
    """A frame with every kind of column and some gaps, and a response that uses most of them."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "dose $1$": random.random(n_rows),
            "age": random.integers(20, 80, n_rows).astype(np.int16),
            "city": random.choice(["Oslo", "Lima", "Pune", "Kyiv"], n_rows),
            "smoker": random.random(n_rows) < 0.4,
            "seen": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(900, size=n_rows), "D"),
            "constant": 1.0,
        }
    )
    y = 4 * np.abs(X["dose $1$"] - 0.4) + X["age"] / 30 + 2 * X["city"].isin(["Lima", "Pune"])
    y += (
        X["smoker"] + (X["seen"] - X["seen"].min()).dt.days / 600 + 0.2 * random.normal(size=n_rows)
    )
    X.loc[::11, "dose $1$"] = np.nan
    X.loc[::13, "city"] = None
    return X, y.rename("outcome")
