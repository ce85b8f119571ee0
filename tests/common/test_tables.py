"""Reading the caller's tables, targets and weights."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hingebox import InputError, MARSClassifier, MARSRegressor
from hingebox.table.inputs import encode_table
from hingebox.table.schema import format_number
from hingebox.training import read_training
from samples import base

NAN = np.nan


def read(X, **options):
    return read_training(X, np.arange(len(X)), options.pop("weights", None), "number", **options)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (np.array([1, 2, 3], dtype=np.uint8), "number", [1, 2, 3]),
        (np.array([0.5, 2, 3], dtype=np.float16), "number", [0.5, 2, 3]),
        (pd.array([1, None, 3], dtype="Int64"), "number", [1, NAN, 3]),
        (pd.array([1, None, 3], dtype="int32[pyarrow]"), "number", [1, NAN, 3]),
        (np.array([1, None, 2.5], dtype=object), "number", [1, NAN, 2.5]),
        (np.array([1, pd.NA, 2], dtype=object), "number", [1, NAN, 2]),
        ([Decimal("1.5"), None, Decimal(2)], "number", [1.5, NAN, 2]),
        ([None, None, None], "number", [NAN, NAN, NAN]),
        ([True, False, True], "boolean", [1, 0, 1]),
        ([True, None, False], "boolean", [1, NAN, 0]),
        (pd.array([True, None, False], dtype="boolean"), "boolean", [1, NAN, 0]),
        (["b", None, "a"], "category", [1, NAN, 0]),
        (pd.Categorical(["b", None, "a"], ["z", "b", "a"]), "category", [1, NAN, 0]),
        (pd.Categorical([10, 2, 10]), "category", [1, 0, 1]),
        (pd.to_datetime(["1970-01-02", None, "1970-01-11"]), "date", [1, NAN, 10]),
        (pd.to_datetime(["1970-01-02T06:00+06:00"] * 3), "date", [1, 1, 1]),
        ([dt.date(1970, 1, 3), None, dt.date(1969, 12, 31)], "date", [2, NAN, -1]),
        (pd.to_timedelta([12, None, 48], "h"), "duration", [0.5, NAN, 2]),
    ],
)
def test_each_column_type_is_encoded_alike_in_training_and_prediction(cells, kind, expected):
    X = pd.DataFrame({"a": cells, "b": "text"})
    training = read(X)
    assert training.schema.columns[0].kind == kind
    np.testing.assert_array_equal(training.table.values[:, 0], expected)
    np.testing.assert_array_equal(encode_table(training.schema, X, "")[:, 0], expected)


def test_polars_nulls_and_enums():
    X = pl.DataFrame(
        {"n": [1, None, 3], "e": pl.Series(["y", None, "x"], dtype=pl.Enum(["y", "x"]))}
    )
    np.testing.assert_array_equal(read(X).table.values, [[1, 1], [NAN, NAN], [3, 0]])
    np.testing.assert_array_equal(read(X[["n"]]).table.values[:, 0], [1, NAN, 3])


def test_lists_and_text_arrays_keep_their_numbers():
    rows = [[1.5, "a"], [2.5, "b"]]
    for X in (rows, np.array(rows)):
        assert [column.kind for column in read(X).schema.columns] == ["number", "category"]


def test_declared_codes_match_whether_they_come_as_numbers_or_text():
    schema = read(pd.DataFrame({"zip": [10, 20, 30]}), categorical=["zip"]).schema
    for cells in ([20.0, 99.0], ["20", "99"]):
        encoded = encode_table(schema, pd.DataFrame({"zip": cells}), "")
        np.testing.assert_array_equal(encoded[:, 0], [1, NAN])


def test_a_level_with_no_weight_is_never_seen():
    training = read(pd.DataFrame({"a": ["x", "y", "z"]}), weights=[1, 0, 2])
    assert training.schema.columns[0].levels == ("x", "z")


def test_a_stray_word_among_numbers_is_refused():
    X = pd.DataFrame({"dose": [*map(str, range(50)), "n/k"]})
    with pytest.raises(InputError, match="'dose' holds numbers, but row 50 has 'n/k'"):
        read(X)
    assert len(read(X, categorical=["dose"]).schema.columns[0].levels) == 51


def test_a_word_in_a_number_column_is_refused_at_prediction():
    schema = read(pd.DataFrame({"dose": [1.0, 2.0]})).schema
    with pytest.raises(InputError, match=r"'dose'.*row 1 has 'high'"):
        encode_table(schema, pd.DataFrame({"dose": ["1", "high"]}), "")


def test_numbered_columns_in_another_order_are_matched_or_refused():
    X = pd.DataFrame(np.eye(3))
    moved = X[[2, 0, 1]]
    np.testing.assert_array_equal(encode_table(read(moved).schema, X, ""), moved)
    with pytest.raises(InputError, match="by position"):
        encode_table(read(X).schema, moved, "")


def test_y_and_weights_follow_the_index_of_x():
    X = pd.DataFrame({"a": [1.0, 2.0, 3.0]}, index=[7, 8, 9])
    backwards = pd.Series([3, 2, 1], index=[9, 8, 7])
    training = read_training(X, backwards, backwards, "number")
    assert training.responses[:, 0].tolist() == training.weights.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="index of y"):
        read_training(X, pd.Series([1, 2, 3]), None, "number")


@pytest.mark.parametrize(
    ("weights", "kind", "expected", "reading"),
    [
        ([0, 1, 3], "auto", [0, 1, 3], "counts"),
        ([0, 0.1, 0.3], "auto", [0, 0.5, 1.5], "relative"),
        ([0, 100, 300], "relative", [0, 0.5, 1.5], "relative"),
        ([0, 0.5, 2.5], "counts", [0, 0.5, 2.5], "counts"),
    ],
)
def test_how_weights_are_read(weights, kind, expected, reading):
    training = read(np.eye(3), weights=weights, weight_kind=kind)
    np.testing.assert_allclose(training.weights, expected)
    assert f"read as {reading} (N = {sum(expected):g})" in training.schema.describe_rows()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": pd.Series([1.0, NAN, 2.0], name="price")}, "'price' is missing"),
        ({"y": [1.0, np.inf, 2.0]}, "contains infinity"),
        ({"y": ["1", "two", "3"]}, "has 'two'"),
        ({"y": [1e-200, 2e-200, 0]}, "below the limit"),
        ({"y": [1, 2]}, "3 rows but y has 2"),
        ({"sample_weight": [1, -1, 1]}, "not negative"),
        ({"sample_weight": [0, 0, 0]}, "zero"),
        ({"X": pd.DataFrame(np.eye(3), columns=["a", "b", "a"])}, "named 'a'"),
        ({"X": np.eye(3) * 1e200}, "past the limit"),
        ({"X": pd.DataFrame({"tiny": [0, 1e-90, 2e-90]})}, "'tiny' has a range"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        MARSRegressor().fit(**{"X": np.eye(3), "y": [1, 2, 3]} | change)


def test_one_class_and_bad_parameters_are_refused():
    X, y = base(20)
    with pytest.raises(InputError, match="only one class, 'a'"):
        MARSClassifier().fit(X, ["a"] * 20)
    with pytest.raises(InputError, match="max_degree must be a whole number of 1 or more, not 0"):
        MARSRegressor(max_degree=0).fit(X, y)
    with pytest.raises(InputError, match="Did you mean 'x1'"):
        MARSRegressor(linear_features=["x11"]).fit(X, y)


def test_numbers_get_the_digits_that_their_scale_needs():
    assert format_number(50.0) == "50"
    assert format_number(0.123456789) == "0.123457"
    assert format_number(1e9 + 0.25, scale=1.0) == "1000000000.25"


@pytest.mark.parametrize("n_rows", [100, 3000])
def test_polars_text_with_a_stray_word_is_refused_unless_it_is_categorical(n_rows):
    cells = [str(at % 50) for at in range(n_rows)]
    cells[7] = "unknown"
    frame, y = pl.DataFrame({"dose": cells}), np.arange(n_rows) % 3.0
    with pytest.raises(ValueError, match="row 7 has 'unknown'"):
        MARSRegressor().fit(frame, y)
    model = MARSRegressor().fit(frame.cast(pl.Categorical), y)
    assert len(model.schema_.columns[0].levels) == 51


@pytest.mark.parametrize("rows", [[0], [1], [2], [3], [4], [0, 1, 2, 3, 4]])
def test_an_array_of_objects_is_encoded_as_its_frame_would_be(rows):
    trained = pd.DataFrame({0: [1.5, 2.0, 3.0], 1: ["nan", "b", "None"], 2: ["1", "x", "x"]})
    new = [[0.5, "b", 1.0], [NAN, NAN, "x"], [None, None, NAN], [2, "new", 1], ["4", "nan", "1"]]
    expected = np.array([[0.5, 1, 0], [NAN, NAN, 1], [NAN] * 3, [2, NAN, 0], [4, 2, 0]])
    schema, cells = read(trained).schema, np.array(new, dtype=object)[rows]
    for given in (cells, pd.DataFrame(cells)):
        np.testing.assert_array_equal(encode_table(schema, given, "It"), expected[rows])
