"""Reading rows to predict, block by block, with the kinds that a model learned in training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.blocks import Block, is_text
from hingebox.reading.levels import gist
from hingebox.reading.numbers import parse_numbers
from hingebox.reading.roles import find_inputs
from hingebox.reading.settings import Note, Reading
from hingebox.reading.stamps import read_stamps
from hingebox.reading.table import Source, open_source
from hingebox.reading.text_column import TextColumn
from hingebox.reading.values import Spelling, refuse_huge
from hingebox.reading.words import find_name, find_names, quoted
from hingebox.table.schema import Column, Label, Schema
from hingebox.text import count_of
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError


class NewRows(NamedTuple):
    inputs: pd.DataFrame
    copied: dict[str, Any]
    """The cells of some columns, as the file has them."""
    offset: Floats | None


def read_new_rows(
    path: Path,
    reading: Reading,
    note: Note,
    schema: Schema,
    copy: Sequence[str] = (),
    offset: str | None = None,
) -> Iterator[NewRows]:
    with open_source(path, reading, note, schema.names) as source:
        names = source.file.names
        copied = find_names(names, copy, "--id")
        offset = offset and find_name(names, offset, "--offset")
        found = find_inputs(names, schema, [*copied, offset or ""])
        columns = dict(zip(found, schema.columns, strict=True))
        as_text = {name for name, column in columns.items() if column.kind == "category"}
        readers = {name: _ColumnReader(column, source.spelling) for name, column in columns.items()}
        empty = [column.name for column in schema.columns if not column.is_empty]
        n_rows, places = 0, {name: at for at, name in enumerate(names)}
        for block in source.file.blocks({*as_text, *copied}, keep_empty=True):
            if len(block.rows):
                inputs = {
                    reader.column.name: reader.read(block.rows, block.columns[places[name]])
                    for name, reader in readers.items()
                }
                frame = pd.DataFrame(inputs, index=block.rows, copy=False)
                cells = {name: block.columns[places[name]] for name in copied}
                known = _offsets(offset, block, places[offset], source) if offset else None
                yield NewRows(frame, cells, known)
                n_rows += len(frame)
                empty = [name for name in empty if pd.isna(inputs[name]).all()]
    if not n_rows:
        raise InputError("The file has a header, but no rows.")
    for reader in readers.values():
        reader.report(note)
    if empty:
        more = f" and {count_of(len(empty) - 1, 'more input')}" * (len(empty) > 1)
        note(f"Found only gaps in {empty[0]!r}{more}.")


def _offsets(name: str, block: Block, at: int, source: Source) -> Floats:
    values: Floats = _ColumnReader(Column(name), source.spelling).read(
        block.rows, block.columns[at]
    )
    if (gaps := np.isnan(values)).any():
        raise InputError(f"The offset {name!r} has a gap in row {block.rows[int(gaps.argmax())]}.")
    return values


class _ColumnReader:
    def __init__(self, column: Column, spelling: Spelling) -> None:
        self.column, self._spelling = column, spelling
        self._exact = {str(level): level for level in column.levels}
        self._alike = _unambiguous([gist(str(level)) for level in column.levels], column.levels)
        values = parse_numbers(list(self._exact), ".").tolist()
        self._by_value = _unambiguous(values, list(self._exact.values()))
        self._n_unseen, self._example = 0, ""

    def read(self, rows: Any, cells: Any) -> Any:
        name, kind = self.column.name, self.column.kind
        if self.column.is_empty:
            return np.full(len(rows), np.nan)
        if kind == "category":
            # A level such as "NA", learned from a frame, is no gap.
            gaps = self._spelling.gaps - self._exact.keys()
            return self._levels(TextColumn.of(name, rows, [cells], gaps))
        if cells.dtype.kind in "if" and kind != "number":
            cells = np.array([f"{value:.17g}" for value in cells.tolist()], dtype=object)
        if kind == "date":
            moments = read_stamps(name, rows, [cells], self._spelling)
            cells = cells if moments is None else moments
        if is_text(cells):
            cells = self._spelling.convert(self._spelling.text(name, rows, cells), kind)
        refuse_huge(name, rows, cells)
        return cells

    def report(self, note: Note) -> None:
        if self._n_unseen:
            note(
                f"In {self.column.name!r}, training never saw the value of "
                f"{count_of(self._n_unseen, 'row')}, such as {quoted(self._example)}. Those "
                "count as gaps."
            )

    def _levels(self, column: TextColumn) -> Any:
        levels = [self._exact.get(cell, self._alike.get(gist(cell))) for cell in column.cells]
        if None in levels:
            values = parse_numbers(column.cells, self._spelling.usual_mark).tolist()
            pairs = zip(levels, values, strict=True)
            levels = [self._by_value.get(v) if level is None else level for level, v in pairs]
            unseen = np.array([level is None for level in levels])
            self._n_unseen += int(column.counts()[unseen].sum())
            if self._n_unseen and not self._example:
                self._example = column.first_of(unseen)[1]
        return column.categories(levels)


def _unambiguous(keys: Sequence[Any], levels: Sequence[Label]) -> dict[Any, Label]:
    counts = Counter(keys)
    return {key: level for key, level in zip(keys, levels, strict=True) if counts[key] == 1}
