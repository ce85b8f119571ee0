"""Fills come back in the caller's kind of table, and in each column's own type."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hingebox import Imputer

DAYS = pd.date_range("2024-01-01", periods=30)
COUNT = np.arange(30)
COLUMNS = {
    "float32": pd.Series(COUNT / 7, dtype="float32"),
    "Int64": pd.Series(COUNT, dtype="Int64"),
    "huge": pd.Series(2**60 + COUNT * 1001, dtype="Int64"),
    "arrow": pd.Series(COUNT, dtype="int32[pyarrow]"),
    "boolean": pd.Series(COUNT > 12, dtype="boolean"),
    "flags": pd.Series(COUNT > 12, dtype=object),
    "text": pd.Series(np.where(COUNT > 12, "b", "a")),
    "objects": pd.Series(["low"] * 13 + [7] * 17, dtype=object),
    "ordered": pd.Series(pd.Categorical.from_codes(COUNT // 10, ["z", "y", "x", "w"], True)),
    "bins": pd.Series(pd.cut(COUNT, 3)),
    "clock": pd.Series([dt.time(9 + n // 10) for n in range(30)]),
    "days": pd.Series(DAYS),
    "zoned": pd.Series(DAYS.tz_localize("Asia/Tokyo")),
    "dates": pd.Series(DAYS.date),
    "periods": pd.Series(DAYS.to_period("D")),
    "waits": pd.Series(pd.to_timedelta(COUNT, "min")),
}
GAPS = np.isin(COUNT, [4, 25])


@pytest.mark.parametrize("name", COLUMNS)
def test_a_pandas_column_keeps_its_type(name):
    whole = pd.DataFrame({"count": COUNT, name: COLUMNS[name]}).set_axis([5] * 30)
    gappy = whole.copy()
    gappy.iloc[GAPS, 1] = None
    filled = Imputer("linear").fit_transform(gappy)
    pd.testing.assert_frame_equal(filled[~GAPS], whole[~GAPS], check_exact=True)
    assert gappy[name].isna().sum() == 2
    assert list(map(type, filled[name])) == list(map(type, whole[name]))
    if name != "waits":
        pd.testing.assert_frame_equal(filled, whole, rtol=1e-3, check_exact=False)


@pytest.mark.parametrize(
    "cells",
    [
        pl.Series(COUNT, dtype=pl.UInt8),
        pl.Series(COUNT > 12),
        *(
            pl.Series(["a"] * 13 + ["b"] * 17, dtype=kind)
            for kind in (pl.String, pl.Categorical, pl.Enum(["b", "a"]))
        ),
        pl.Series(DAYS.date.tolist()),
        pl.Series(DAYS.to_numpy()).dt.convert_time_zone("Asia/Tokyo"),
        pl.Series([dt.timedelta(days=n) for n in range(30)]),
        pl.Series(COUNT).cast(pl.Decimal(10, 1)),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_a_polars_column_keeps_its_type(cells):
    whole = pl.DataFrame({"count": COUNT, "cells": cells})
    gappy = whole.with_columns(pl.when(pl.Series(~GAPS)).then("cells"))
    filled = Imputer("linear", add_indicator=True).fit_transform(gappy)
    assert filled.drop("cells_missing").equals(whole)
    assert filled["cells"].dtype == cells.dtype
    assert filled["cells_missing"].to_list() == GAPS.tolist()


@pytest.mark.parametrize("other", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("order", [["a", "b"], ["b", "a"]])
def test_a_frame_of_numbers_keeps_its_labels_and_is_left_as_it_was(other, order):
    X = pd.DataFrame({"a": [1.0, np.nan, 5.0], "b": np.array([2, 4, 9], other)}, [7, 7, 1])
    X.columns.name, X.attrs["source"] = "measure", "survey"
    model, expected = Imputer("mean").fit(X), X.fillna(3.0)
    filled = model.transform(X[order])
    pd.testing.assert_frame_equal(filled, expected)
    assert filled.attrs == X.attrs
    filled.iloc[0] = 0
    assert X.iloc[0].tolist() == [1, 2]
    given = pl.from_pandas(X[order], nan_to_null=False)
    assert model.transform(given).equals(pl.from_pandas(expected))
    assert given["a"].is_nan().any()


def test_arrays_keep_their_type():
    single = np.array([[1, 2], [np.nan, 4], [3, 6]], dtype=np.float32)
    assert Imputer("mean").fit_transform(single).dtype == np.float32
    rows = [[1.0, "a"], [None, "b"], [3.0, None], [2.0, "b"]]
    assert Imputer("mean").fit_transform(rows)[1:3].tolist() == [[2.0, "b"], [3.0, "b"]]
    codes = np.array([[10.0], [30.0], [30.0], [np.nan]])
    assert Imputer("mean", categorical_features=[0]).fit_transform(codes)[3, 0] == 30.0


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("gap", [None, np.nan])
def test_a_single_row_of_gaps_has_no_types_to_keep(library, gap):
    names = ["float32", "Int64", "boolean", "text", "days", "waits"]
    model = Imputer("mean").fit(pd.DataFrame({name: COLUMNS[name] for name in names}))
    filled = model.transform(library.DataFrame({name: [gap] for name in names}))
    row = [filled[name][0] for name in names]
    assert row[1:4] == [14.5, True, "b"]
    assert (row[4].month, row[5].total_seconds()) == (1, 870)


def test_an_unseen_level_stays_and_a_missing_one_is_added():
    model = Imputer("mean", add_indicator=True).fit(pd.DataFrame({"city": ["Oslo", "Oslo", None]}))
    for dtype in (object, "category"):
        filled = model.transform(pd.DataFrame({"city": ["Lima", None]}, dtype=dtype))
        assert filled.to_numpy().tolist() == [["Lima", 0], ["Oslo", 1]]
