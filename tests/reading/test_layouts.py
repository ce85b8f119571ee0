import pandas as pd
import pytest

from hingebox import InputError
from saved_files import cells, read

CLEAN = """dose,city,y
1.5,Zürich,10
,New York,20.25
-3,Zürich,30
4,,40
5,New York,50
6,Zürich,60
"""
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = {
    "dose": [1.5, None, -3, 4, 5, 6],
    "city": ["Zürich", "New York", "Zürich", None, "New York", "Zürich"],
    "y": [10, 20.25, 30, 40, 50, 60],
}
SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("20.25", '"20,25"'),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", "  ,  ").replace("\n", " \n"),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "blank rows": "\n" + CLEAN.replace("\n4", "\n\n,,\n  \n4") + ",,\n\n",
    "title": "Trial of 2024, second arm\n\n" + CLEAN,
    "padded title": "Trial,,\n,,\n" + CLEAN,
    "details": "Exported,2024-05-01\nRows,6\n\n" + CLEAN,
    "padded details": "Exported,2024-05-01,\nRows,6,\n,,\n" + CLEAN,
    "group names": "Inputs,Inputs,Result\n" + CLEAN,
    "units": f"{HEADER}\nmg,,kg\n{BODY}",
    "totals": CLEAN + "Total,,210.25\n",
    "totals with no label": CLEAN + "13.5,,210.25\n",
    "one total with no label": CLEAN + "\n,,210.3\n",
    "totals with any label": CLEAN + "13.5,Yhteensä,210.25\n",
    "statistics": CLEAN + ",Mean,35.04\n,SD,18.7\n,Max,60\n",
    "subtotals": CLEAN.replace("\n4", "\n,A Total,60.25\n4") + ",B Total,150\n,Total,210.25\n",
    "averages of groups": CLEAN.replace("\n4", "\n,A Mean,20.08\n4") + ",B Total,150\n",
    "footnote": CLEAN + ",,\nSource: our trial,,\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "NA": CLEAN.replace("\n,", "\nNA,").replace(",,", ",NA,"),
    "question marks": CLEAN.replace("\n,", "\n ? ,").replace(",,", ",?,"),
    "dash": CLEAN.replace("\n,", "\n-,"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "no-break spaces": CLEAN.replace("New York", "New\xa0York", 1),
    "padded with NUL": CLEAN.replace("Zürich", "Zürich\0", 1),
}


@pytest.mark.parametrize("target", ["Y", None])
@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_table(way, target):
    assert cells(SAVED[way], target) == EXPECTED


@pytest.mark.parametrize("header", [f'"",{HEADER}', HEADER])
def test_row_names_do_not_shift_the_columns(header):
    lines = [f'"{n}",{line}' for n, line in enumerate(BODY.splitlines(), 1)]
    assert cells("\n".join([header, *lines]), "y") == {"column 1": [1, 2, 3, 4, 5, 6], **EXPECTED}


def test_spaces_separate_cells_as_r_writes_them():
    text = '"a" "b c"\n"1" 1.5 "x y"\n"2" NA "z"\n'
    assert cells(text, "a") == {"column 1": [1, 2], "a": [1.5, None], "b c": ["x y", "z"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("x\n1\n\n3\n\n", {"x": [1, None, 3]}),
        ("home city\nNew York\nLa Paz\n", {"home city": ["New York", "La Paz"]}),
        ("a,b\nx,u\ny,\nz,", {"a": ["x", "y", "z"], "b": ["u", None, None]}),
        ("name,2023,2024\na,1,2\nb,3,4\n", {"name": ["a", "b"], "2023": [1, 3], "2024": [2, 4]}),
        ("0,1\n0.5,2\n1.5,3\n", {"0": [0.5, 1.5], "1": [2, 3]}),
        ("a,b,c\nNA,x,u\n1,y,v\n", {"a": [None, 1], "b": ["x", "y"], "c": ["u", "v"]}),
        ('size,n\n5" nail,1\n"a, ""b""\nc",2\n', {"size": ['5" nail', 'a, "b"\nc'], "n": [1, 2]}),
        ('"dose \n(mg)",n\n1,2\n', {"dose (mg)": [1], "n": [2]}),
        ("tags,n\na;b;c,1\nd;e;f,2\n", {"tags": ["a;b;c", "d;e;f"], "n": [1, 2]}),
    ],
)
def test_small_clean_files_are_read_as_they_stand(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "Total,1\nPartial,2\n" * 4 + "Total,3\n",
        "Ann,1\nBob,2\n" * 4 + "Max,3\n",
        "Ann,1\nBob,2\n" * 4 + "Total Fitness,7\n",
        "Ann,1\nBob,2\n" * 4 + "Bob,12\n",
        "Good,2024\nBad,2024\nAverage,2024\n" * 4,
        "Good,2024\nAverage,2024\n" * 4,
    ],
)
def test_rows_that_only_look_like_totals_are_data(rows):
    assert len(cells("name,y\n" + rows)["y"]) == rows.count("\n")


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    table, notes = read('Title\n\na,b\n1,"x\ny"\n\n2,z\n', "a")
    assert list(table.frame.index) == [4, 6]
    assert notes == ["Skipped 2 rows above the header, which is row 3.", "Skipped 1 blank row."]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "empty"),
        ("a,b\n\n", "no rows"),
        ("a,a\n1,2\n", "2 columns are named 'a'"),
        ("1.5,2.5\n3.5,4.5\n", "Row 1 holds numbers"),
        (CLEAN.replace("4,,40", "4,40"), "Row 5 has 2 cells"),
        (CLEAN.replace("4,,40", "4,5,,40"), "Row 5 has 4 cells"),
        (CLEAN.replace("1.5", "1,5").replace("4,,40", "4,40"), "Row 2 has 4 cells"),
        ("price,y\n912,5,1\n17,25,2\n340,75,3\n", "Row 2 has 3 cells"),
        (CLEAN.replace(",30", ',"30'), "Row 4 opens a quotation mark"),
        (CLEAN.replace("New", '"New'), "Row 3 opens a quotation mark"),
        (CLEAN.encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(contents, cause):
    with pytest.raises(InputError, match=cause):
        read(contents)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_can_be_named(encoding):
    assert cells(CLEAN.encode(encoding), encoding=encoding) == EXPECTED


def test_the_header_row_and_separator_can_be_named():
    assert cells("a:b\nc:d\ne:f\n", header_row=2, separator=":") == {"c": ["e"], "d": ["f"]}


def test_blocks_join_up_across_line_breaks_in_cells(small_blocks):
    frame = pd.DataFrame({"x": range(300), "note": ["one,\ntwo\n\nthree", "plain", "a,b"] * 100})
    assert cells(frame.to_csv(index=False)) == frame.to_dict("list")


@pytest.mark.parametrize(
    ("last", "cause"),
    [("7", "Row 302 has 1 cell"), ("7,8,9", "Row 302 has 3 cells"), ("7,x", "row 302 has 'x'")],
)
def test_a_fault_in_a_late_block_is_named(small_blocks, last, cause):
    with pytest.raises(InputError, match=cause):
        read("a,b\n" + "1.5,2\n" * 300 + last + "\n1,2" * 100)


def test_parquet_gives_the_same_table():
    pytest.importorskip("pyarrow")
    extra = {"seen": pd.date_range("2024-01-01", periods=6).date, "ok": [True, False, None] * 2}
    found = cells(pd.DataFrame(EXPECTED | extra).to_parquet())
    assert found == EXPECTED | extra | {"seen": list(map(pd.Timestamp, extra["seen"]))}
    with pytest.raises(InputError, match="Parquet"):
        read(pd.DataFrame(EXPECTED).to_parquet()[:-20])
