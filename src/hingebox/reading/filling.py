"""Writing a file again with its gaps filled, and every other character as it was."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.cells_out import clock_text, csv_cell, safe_text
from hingebox.reading.parquet import Parquet
from hingebox.reading.records import Record, lines_of, split_records
from hingebox.reading.table import FileTable


def filled_text(table: FileTable, filled: pd.DataFrame) -> Iterator[str]:
    """Yield the text of a table that was read with `keep_text`, with gaps taken from `filled`.

    Columns of `filled` that the file lacks are added on the right. Parquet comes out as CSV.
    """
    file, layout, _, text = table.source
    if isinstance(file, Parquet):
        yield from _filled_parquet(table, filled, file.as_text())
        return
    assert layout is not None and text is not None
    names = file.names
    added = [name for name in filled.columns if name not in names]
    if text.startswith("\ufeff"):
        yield "\ufeff"
    separator = layout.separator
    records = list(split_records(lines_of(text.removeprefix("\ufeff")), separator))
    changes: dict[int, dict[int, str]] = {}
    for at, name in enumerate(names):
        if name in filled.columns:
            for row, cell in _new_cells(table, filled[name], partial(_cell_in, records, at)):
                changes.setdefault(row, {})[at] = csv_cell(cell, separator)
    for at, name in enumerate(added, len(names)):
        for row, value in zip(filled.index, filled[name], strict=True):
            cell = _written(value, layout.mark)
            changes.setdefault(row, {})[at] = csv_cell(cell, separator)
    if added:
        # Above row names, a header may be one cell short.
        n_cells = len(records[layout.header_row - 1].cells)
        is_short = n_cells < layout.n_named
        changes[layout.header_row] = {
            at: csv_cell(safe_text(str(name)), separator)
            for at, name in enumerate(added, len(names) - is_short)
        }
    for row, record in enumerate(records, 1):
        yield _changed(record, separator, changes[row]) if row in changes else record.text


def _filled_parquet(
    table: FileTable, filled: pd.DataFrame, texts: dict[str, list[str]]
) -> Iterator[str]:
    """Yield a new CSV file, in which no text runs as a formula."""
    cells = pd.DataFrame(texts, dtype=object)
    cells.index += 1
    for name in filled.columns:
        if name in texts:
            new = dict(_new_cells(table, filled[name], cells[name].__getitem__))
            cells.loc[list(new), name] = list(new.values())
        else:
            cells[name] = filled[name].astype(str).reindex(cells.index, fill_value="")
    escaped = lru_cache(1 << 16)(lambda text: csv_cell(safe_text(text)))
    for row in (cells.columns, *cells.to_numpy()):
        yield ",".join(map(escaped, row)) + "\n"


def _cell_in(records: list[Record], at: int, row: int) -> str:
    return records[row - 1].cells[at]


def _new_cells(
    table: FileTable, filled: pd.Series[Any], text_in_row: Callable[[int], str]
) -> Iterator[tuple[int, str]]:
    """Yield the row and text of each filled gap. A value that the column has keeps its spelling."""
    observed, spelling = table.frame[filled.name], table.source.spelling
    new = filled[observed.isna()].dropna()
    known = observed[observed.isin(new)].drop_duplicates()
    spelt = {v: text_in_row(row).strip() for row, v in zip(known.index, known, strict=True)}
    mark = spelling.marks.get(str(filled.name), spelling.usual_mark)
    for row, value in zip(new.index, new, strict=True):
        yield row, spelt[value] if value in spelt else _written(value, mark)


def _written(value: Any, mark: str) -> str:
    if isinstance(value, pd.Timestamp):
        return value.round("s").isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, pd.Timedelta):
        return clock_text(value.round("s"))
    if isinstance(value, float | np.floating):
        return f"{value:.15g}".replace(".", mark)
    return safe_text(str(value))


def _changed(record: Record, separator: str, changes: dict[int, str]) -> str:
    body = record.text.rstrip("\r\n")
    edge = re.escape(separator)
    cells = re.findall(rf'( *(?:"(?:[^"]|"")*")?[^{edge}]*){edge}', body + separator)
    cells += [""] * (max(changes) + 1 - len(cells))
    for at, cell in changes.items():
        cells[at] = cell
    return separator.join(cells) + record.text[len(body) :]
