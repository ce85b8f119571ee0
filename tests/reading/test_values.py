import numpy as np
import pandas as pd
import pytest

from hingebox import InputError
from hingebox.reading.filling import filled_text
from hingebox.reading.roles import input_columns
from hingebox.reading.settings import Reading
from saved_files import cells, read


def file_of(values, separator=","):
    return f"v{separator}y\n" + "".join(f'"{value}"{separator}1\n' for value in values)


def column(values, separator=",", **options):
    return cells(file_of(values, separator), "y", **options)["v"]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1,234.5", "12", "1,000,000", "1,23,456"], [1234.5, 12, 1e6, 123456]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1 234,5", "1\u202f000", "0,5"], [1234.5, 1000, 0.5]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["1,234", "999"], [1234, 999]),
        (["$1,200.50", "-$3", "($4.25)", "$0", " $ -  "], [1200.5, -3, -4.25, 0, 0]),
        (["3,50 €", "12 €"], [3.5, 12]),
        (["12.5%", "7 %", "0.3"], [0.125, 0.07, 0.3]),
        (["\u22123.5", "3.5-", "\uff11\uff12", "1E-3", "+.5"], [-3.5, -3.5, 12, 0.001, 0.5]),
        (["1", ".", "None", "#N/A", "99999999999999999999"], [1, None, None, None, 1e20]),
        (["TRUE", "false", "", "True"], [True, False, None, True]),
        (["None", "Some", "-", "NA"], ["None", "Some", "-", None]),
        (["1st", "2nd", "1.2.3"], ["1st", "2nd", "1.2.3"]),
        (["2011-12", "2012-13", "2013-14"], ["2011-12", "2012-13", "2013-14"]),
        (["May", "June", "Jan-24"], ["May", "June", "Jan-24"]),
        (["12-34-56", "20-45-99", "40-11-62"], ["12-34-56", "20-45-99", "40-11-62"]),
    ],
)
def test_values_as_people_write_them(written, values):
    assert column(written) == values


@pytest.mark.parametrize(
    "written",
    [
        ["2024-01-31", "2024-02-01 13:05:00"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01T13:05Z"],
        ["31/01/2024", "01/02/2024 13:05"],
        ["1/31/24", "2/1/24 1:05 PM"],
        ["31.01.2024", "1.2.2024 13:05:00"],
        ["2024/1/31", "2024/02/01 13:05"],
        ["31JAN2024", "01FEB2024:13:05:00"],
        ["January 31, 2024", "February 1, 2024 at 1:05 PM"],
        ["31 Jan 2024", "01-Feb-24 13:05"],
        ["January 31st, 2024", "Thu, Feb 1, 2024 1:05 pm"],
    ],
)
def test_dates_become_time(written):
    assert column(written) == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1, 13, 5)]


@pytest.mark.parametrize("written", ["2024 Q2", "2024-Q2", "Q2 2024", "2024M04", "2024 Apr"])
def test_a_quarter_or_a_month_is_its_first_day(written):
    assert column([written]) == [pd.Timestamp(2024, 4, 1)]


def test_short_years_keep_their_order_or_are_refused():
    assert [day.year for day in column(["1/31/55", "1/31/75", "1/31/05"])] == [1955, 1975, 2005]
    with pytest.raises(InputError, match="'1/31/42' and '1/31/38' leave the century in doubt"):
        column(["1/31/38", "1/31/42", "1/31/75"])
    assert len(column(["1/31/1838", "1/31/2042"])) == 2


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (["50-", "55-"], "'50-' is -50"),
        ([f"Jan-{year}" for year in range(15, 25)] * 2, "categories: 'Jan-15' is no number"),
        (["not tested"] * 50 + ["1.5", "2.7"], "not as numbers: row 2 has 'not tested'"),
    ],
)
def test_a_reading_that_could_surprise_is_noted(written, words):
    assert words in read(file_of(written))[1][0]


def test_levels_in_another_case_are_joined_and_other_near_misses_are_noted():
    written = ["Male", "Male", "MALE", "male.", "Xx", "XX"] * 3
    notes = []
    joined = input_columns(read(file_of(written))[0].frame, Reading(), notes.append)["v"]
    assert joined.tolist() == ["Male" if len(cell) > 2 else cell for cell in written]
    assert "read 'MALE' as 'Male'" in notes[0] and "'XX' and 'Xx'" in notes[1]


def test_each_word_of_a_level_may_have_its_own_case():
    frame = read(file_of(["MIT Press", "MIT Press", "MIT press", "hId", "hid"] * 3))[0].frame
    assert set(input_columns(frame, Reading(), [].append)["v"]) == {"MIT Press", "hId", "hid"}


def test_times_become_durations():
    hours = [pd.Timedelta(hours=h) for h in (0.5, 21.25, 26)]
    assert column(["12:30 AM", "9:15 PM", "26:00:00"]) == hours


def test_doubt_is_refused_and_an_option_settles_it():
    with pytest.raises(InputError, match=r"row 2 has '01/02/2024'.*--date-order"):
        column(["01/02/2024", "03/04/2024"])
    assert column(["01/02/2024"], date_order="mdy") == [pd.Timestamp(2024, 1, 2)]
    for separator, cell, as_point, as_comma in (
        (";", "1.234", 1.234, 1234),
        ("\t", "1,234", 1234, 1.234),
    ):
        with pytest.raises(InputError, match=f"row 3 has '{cell}'.*--decimal"):
            column(["7", cell], separator)
        assert column([cell], separator, decimal=".") == [as_point]
        assert column([cell], separator, decimal=",") == [as_comma]


def test_another_column_can_show_the_decimal_mark():
    assert cells("a;b\n1.234;0,5\n")["a"] == [1234]
    assert cells("a;b\n1.234;0.5\n")["a"] == [1.234]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ([*range(50), "n.d."], "row 52 has 'n.d.'"),
        (["0", "1"] * 20 + ["l"], "row 42 has 'l'"),
        (["1", "2", "three", "4"], "row 4 has 'three'"),
        ([*range(30), *["not measured"] * 70], "row 32 has 'not measured'"),
        (["1.5", "2.5", "3,5", "4.5"], "row 4 has '3,5'"),
        (["1", "2", "3", "inf"], "row 5 has 'inf'"),
        (["1", "1e200"], "row 3 has '1e"),
        (["$1", "€2"], "row 3 has '€2'"),
        ([f"{n} kg" for n in range(40)], "row 2 has '0 kg'"),
        (["2024-01-30", "2024-01-31", "2024-02-31"], "row 4 has '2024-02-31'"),
        (["2024-01-30", "2024-01-31", "soon"], "row 4 has 'soon'"),
        (["2024-01-30", "2024-01-31"] * 20 + ["soon", "later", "never"], "row 42 has 'soon'"),
        (["30/01/2024", "31/01/2024", "01/29/2024"], "row 4 has '01/29/2024'"),
    ],
)
def test_a_stray_cell_is_named(written, cause):
    with pytest.raises(InputError, match=cause):
        column(written)


def test_a_stray_word_can_be_declared_a_gap_or_a_level():
    written = ["1", "2", "n.d.", "10"]
    assert column(written, missing=("n.d.",)) == [1, 2, None, 10]
    assert column(written, categorical=("V",)) == written


def test_levels_that_mix_numbers_and_words_are_noted():
    table, notes = read(file_of(["2", "4", "more"] * 5))
    assert list(table.frame["v"].cat.categories) == ["2", "4", "more"]
    assert notes == ["Read 'v' as text, not as numbers: row 4 has 'more'."]


COUNT = np.arange(1, 61)
SCATTERED = np.random.default_rng(0).choice(np.arange(100_000, 999_999), 60, replace=False)


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("", COUNT - 1, False),
        ("Unnamed: 0", SCATTERED, False),
        ("n", COUNT, False),
        ("PassengerId", COUNT[::-1], False),
        ("customer_id", SCATTERED, False),
        ("CUSTID", COUNT * 7, False),
        ("Invoice", SCATTERED, False),
        ("account number", SCATTERED, False),
        ("input record", COUNT + 1000, False),
        ("ID", [*COUNT[:-1], "15A"], False),
        ("ref", [f"A-{n}" for n in COUNT], False),
        ("comment", [f"it was seen {n} times in all" for n in COUNT], False),
        ("remarks", ["call back next week", "was away on leave", *[None] * 58], False),
        ("customer", [f"customer {n % 40}" for n in COUNT], False),
        ("nothing", [None] * 60, False),
        ("day", COUNT, True),
        ("x", COUNT, True),
        ("year", COUNT + 1960, True),
        ("price", SCATTERED, True),
        ("paid", SCATTERED, True),
        ("lipid", COUNT * 3, True),
        ("price index", COUNT * 7, True),
        ("Number", COUNT % 9, True),
        ("store_id", COUNT % 5, True),
        ("town", [f"town {n // 2}" for n in COUNT], True),
        ("constant", [1] * 60, True),
    ],
)
def test_ids_are_set_aside_and_real_inputs_are_not(name, values, is_input):
    frame = read(pd.DataFrame({name: values, "z": np.sin(COUNT)}).to_csv(index=False))[0].frame
    first, notes = frame.columns[0], []
    assert (first in input_columns(frame, Reading(), notes.append)) == is_input
    assert len(notes) == (not is_input or name == "store_id")
    assert first in input_columns(frame, Reading(keep=(first,)), notes.append)


def test_serial_dates_stay_numbers_and_are_noted():
    notes = []
    frame = pd.DataFrame({"StartDate": 45_000 + 3 * COUNT, "updates": COUNT % 7})
    frame["date"] = 20240101 + COUNT % 28
    assert input_columns(frame, Reading(), notes.append).equals(frame)
    assert [note.split("'")[1] for note in notes] == ["StartDate", "date"]


def test_a_lone_column_that_counts_up_is_the_input():
    assert list(input_columns(pd.DataFrame({"n": COUNT}), Reading(), pytest.fail)) == ["n"]


def test_filling_changes_only_the_gaps():
    text = '\ufeffTitle\r\na;b;ok\r\n1,50;"x;y";TRUE\r\n\r\nNA; "z" ;\r\n 3 ;?;FALSE'
    table, _ = read(text, "a", keep_text=True)
    filled = table.frame.fillna({"a": 2.25, "b": "x;y", "ok": True})
    expected = text.replace("NA", "2,25").replace("?", '"x;y"').replace(" ;\r", " ;TRUE\r")
    assert "".join(filled_text(table, filled)) == expected


@pytest.mark.parametrize(("n_numbers", "n_first"), [(2, 250), (105, 1)])
def test_a_gap_word_can_be_a_level_in_wide_files_and_in_long_runs(n_numbers, n_first):
    frame = pd.DataFrame({"region": ["NA"] * n_first + ["EU", "AS", "NA", None] * 10})
    numbers = np.random.default_rng(0).random((len(frame), n_numbers))
    frame = frame.join(pd.DataFrame(numbers).add_prefix("v"))
    found = cells(frame.to_csv(index=False), levels=("NA",))
    assert found["region"] == ["NA"] * n_first + ["EU", "AS", "NA", None] * 10
