"""Long columns and files take quicker ways, which must give what short ones give."""

import numpy as np
import pandas as pd
import pytest

from hingebox import InputError
from hingebox.reading import lines, table
from hingebox.reading.roles import input_columns
from hingebox.reading.settings import Reading
from hingebox.reading.sheet import Sheet
from saved_files import cells, read

OFFSETS = np.random.default_rng(0).integers(40 * 86_400 * 1000, size=1200)
MOMENTS = pd.Series(np.datetime64("2024-01-01", "us") + OFFSETS.astype("timedelta64[ms]"))


def stamps_in(texts, **options):
    return read("at,y\n" + "".join(f'"{text}",1\n' for text in texts), **options)[0].frame["at"]


@pytest.mark.parametrize(
    ("style", "unit", "hours_ahead"),
    [
        ("%Y-%m-%d %H:%M:%S", "s", 0),
        ("%Y-%m-%dT%H:%M:%S.%fZ", "us", 0),
        ("%Y-%m-%dT%H:%M+05:30", "min", 5.5),
        ("%d.%m.%Y %H:%M", "min", 0),
        ("%m/%d/%Y %I:%M:%S %p", "s", 0),
        ("%b %d, %Y %I:%M%p", "min", 0),
    ],
)
def test_time_stamps_are_read_in_groups(style, unit, hours_ahead, monkeypatch):
    monkeypatch.setattr(table, "infer", None)
    expected = MOMENTS.dt.floor(unit).mask(MOMENTS.index % 50 == 7)
    texts = (expected + pd.Timedelta(hours=hours_ahead)).dt.strftime(style).fillna("NA")
    if "Y-" not in style:
        texts = texts.str.replace(r"(?<![:\d])0(\d)", r"\1", regex=True)
    np.testing.assert_array_equal(stamps_in(texts), expected)


@pytest.mark.parametrize(
    ("style", "stray"),
    [
        ("%Y-%m-%d %H:%M", "today"),
        ("%Y-%m-%d %H:%M", "2024-01-05 25:10"),
        ("%Y-%m-%d %H:%M", "2024-01-05 10:61"),
        ("%Y-%m-%d %H:%M", "2024-02-30 10:10"),
        ("%Y-%m-%d %H:%M", "2024-01-05 10:10 or a good deal later"),
        ("%m/%d/%Y %I:%M %p", "01/20/2024 00:10 AM"),
        ("%m/%d/%Y %I:%M %p", "01/20/2024 13:10 PM"),
    ],
)
def test_a_stray_among_time_stamps_is_named(style, stray):
    with pytest.raises(InputError, match=f"row 1202 has '{stray}'"):
        stamps_in([*MOMENTS.dt.strftime(style), stray])


def test_one_time_stamp_can_mark_a_gap():
    texts = MOMENTS.dt.strftime("%Y-%m-%d %H:%M:%S")
    assert stamps_in(texts, missing=(texts[900],)).isna().sum() == 1


def test_ids_are_set_aside_unread_and_threads_keep_the_order_of_notes(monkeypatch):
    monkeypatch.setattr(table, "ROWS_FOR_THREADS", 1)
    rows = (f"A{n},2024-01-0{1 + n % 9},{n % 7}%\n" for n in range(61_000))
    found, notes = read("ref,day,share\n" + "".join(rows))
    assert found.frame["ref"].dtype == "str"
    assert list(input_columns(found.frame, Reading(), notes.append)) == ["day", "share"]
    assert [note.split("'")[1] for note in notes] == ["day", "share", "ref"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_lines_and_cells_of_many_lines_need_no_second_parse(end, monkeypatch):
    monkeypatch.setattr(Sheet, "blocks", None)
    monkeypatch.setattr(lines, "PIECE_BYTES", 7)
    frame = read(f"a,b{end}" + f'1,"x,\n\n""y"""{end}{end}2,{end}' * 9)[0].frame
    assert list(frame.index) == [row for row in range(2, 29) if row % 3]
    assert list(frame["b"].dropna()) == ['x,\n\n"y"'] * 9


@pytest.mark.parametrize(
    ("first", "late", "value"),
    [("1.5", "-", None), ("", "007x", "007x"), ("", "2.5", 2.5), ("red", ' "a,b"', "a,b")],
)
def test_what_the_first_rows_do_not_show_is_read_rightly(first, late, value):
    assert cells("y,v\n" + f"1,{first}\n" * 300 + f"2,{late}\n")["v"][-1] == value
