"""A delimited text file, read once from top to bottom in blocks of rows."""

import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, TextIO

import numpy as np
import pandas as pd

from hingebox.reading.layout import find_layout
from hingebox.reading.numbers import is_number
from hingebox.reading.records import (
    MAX_ROW_CHARACTERS,
    Record,
    lines_of,
    split_records,
    swallows_rows,
)
from hingebox.reading.settings import Note, Reading
from hingebox.reading.words import GAPS, GAPS_AMONG_NUMBERS, quoted, tidy
from hingebox.text import count_of
from hingebox_reference.errors import InputError

BLOCK_CHARACTERS = 1 << 21
# pandas spends some time on each column of each block, so wide tables get larger blocks.
BLOCK_CHARACTERS_PER_COLUMN = 1 << 14
FOOTER_CHARACTERS = 1 << 16

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


class Block(NamedTuple):
    rows: Any
    """Row numbers as a spreadsheet shows them."""
    columns: list[Any]
    """For each column, an array of numbers, or the cells as text."""


class Sheet:
    def __init__(self, stream: TextIO, reading: Reading, wanted: Iterable[str], note: Note) -> None:
        self._stream, self._note, self._ahead = stream, note, ""
        head = self._read(BLOCK_CHARACTERS)
        self.byte_order_mark = "\ufeff" if head.startswith("\ufeff") else ""
        head = head.removeprefix("\ufeff")
        self.layout = find_layout(head, reading, wanted, note)
        self.names = self.layout.names
        self._first_block = head[sum(len(record.text) for record in self.layout.top) :]
        self._gaps = GAPS | GAPS_AMONG_NUMBERS | set(reading.missing)
        self._next_row = len(self.layout.top) + 1
        self._n_blank = 0

    def blocks(self, as_text: Collection[str]) -> Iterator[Block]:
        """Yield the rows of data. Columns come as numbers only where pandas reads them rightly."""
        plain = self.layout.plain_columns(self._gaps)
        plain -= {at for at, name in enumerate(self.names) if name in as_text}
        size = max(BLOCK_CHARACTERS, BLOCK_CHARACTERS_PER_COLUMN * len(self.names))
        text = self._first_block or self._read(size)
        while text:
            if not self._ahead:
                text = self._without_footer(text)
            if text:
                yield self._parse_regular(text, plain) or self._parse_row_by_row(text)
            text = self._read(size)
        if self._n_blank:
            self._note(f"Skipped {count_of(self._n_blank, 'blank row')}.")

    def _read(self, size: int) -> str:
        """Return whole lines. Looking ahead keeps a footer in one block, and shows the last."""
        text = self._ahead + self._stream.read(size) + self._read_line()
        self._ahead = self._stream.read(FOOTER_CHARACTERS) + self._read_line()
        if len(self._ahead) < FOOTER_CHARACTERS:
            text, self._ahead = text + self._ahead, ""
        return text

    def _read_line(self) -> str:
        line = self._stream.readline(MAX_ROW_CHARACTERS)
        if len(line) == MAX_ROW_CHARACTERS:
            raise InputError(f"A line is longer than the limit of {len(line):,} characters.")
        return line

    def _parse_regular(self, text: str, plain: set[int]) -> Block | None:
        """Parse a block in which each line is one full row; return None for any other."""
        separator, width = self.layout.separator, len(self.names)
        data = text.encode(errors="replace")
        if b"\0" in data:
            return None
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                decimal=self.layout.mark,
                header=None,
                dtype=dict.fromkeys(set(range(width)) - plain, object),
                keep_default_na=False,
                na_values=dict.fromkeys(plain, self._gaps),  # type: ignore[arg-type]
                skipinitialspace=True,
                low_memory=False,
            )
        except (ValueError, IndexError, OverflowError):
            return None
        codes = np.frombuffer(data, np.uint8)
        line_end = "\n" if "\n" in text else "\r"
        n_lines = int(np.count_nonzero(codes == ord(line_end))) + (text[-1] != line_end)
        columns = [cells.to_numpy() for _, cells in frame.items()]
        if frame.shape != (n_lines, width) or any(
            columns[at].dtype.kind not in "if" for at in plain
        ):
            return None
        # pandas pads a short row in silence, so count the separators.
        extra = np.count_nonzero(codes == ord(separator)) - n_lines * (width - 1)
        if extra or '"' in text:
            texts = (cells for at, cells in enumerate(columns) if at not in plain)
            extra -= sum("".join(map(str, cells.tolist())).count(separator) for cells in texts)
        if extra or _has_blank_row(columns):
            return None
        self._next_row += len(frame)
        return Block(pd.RangeIndex(self._next_row - len(frame), self._next_row), columns)

    def _parse_row_by_row(self, text: str) -> Block:
        rows, kept, width, left = [], [], len(self.names), len(text)
        # A quoted cell can run past the end of the block.
        lines = chain(lines_of(text), self._further_lines())
        for record in split_records(lines, self.layout.separator):
            if '"' in record.text and swallows_rows(record, self.layout.separator):
                raise InputError(
                    f"Row {self._next_row} opens a quotation mark and does not close it."
                )
            # With one column, a blank line is a row with a gap.
            if width > 1 and record.is_blank:
                self._n_blank += 1
            else:
                rows.append(self._next_row)
                kept.append(record.cells if len(record.cells) == width else self._fitted(record))
            self._next_row += 1
            left -= len(record.text)
            if left <= 0:
                break
        cells = np.array(kept, dtype=object).reshape(len(kept), width)
        return Block(pd.Index(rows, dtype=np.int64), list(cells.T))

    def _further_lines(self) -> Iterator[str]:
        while self._ahead:
            line = next(lines_of(self._ahead))
            self._ahead = self._ahead[len(line) :] or self._read_line()
            yield line

    def _fitted(self, record: Record) -> list[str]:
        cells, width = record.cells or [""], len(self.names)
        if len(cells) >= self.layout.n_named and not any(map(tidy, cells[width:])):
            return (cells + [""] * width)[:width]
        advice = (
            f"Put quotation marks around any cell that holds {self.layout.separator!r}."
            if len(cells) > width
            else "Each row needs all its separators, and the file may be cut short."
        )
        raise InputError(
            f"Row {self._next_row} has {count_of(len(cells), 'cell')}, but the header (row "
            f"{self.layout.header_row}) has {self.layout.n_named}: {quoted(record.text.strip())}. "
            + advice
        )

    def _without_footer(self, text: str) -> str:
        """Cut blank rows, a row of totals and remarks off the end of the file."""
        lines = list(lines_of(text[-FOOTER_CHARACTERS:]))[len(text) > FOOTER_CHARACTERS :]
        end, remarks = len(text), list[tuple[int, str]]()
        cut, skipped = end, list[str]()
        for line in reversed(lines):
            record = next(split_records([line], self.layout.separator))
            filled = list(filter(None, map(tidy, record.cells)))
            end -= len(line)
            if line.count('"') % 2 or (len(self.names) == 1 and line.strip()):
                break
            if len(filled) == 1 and tidy(record.cells[0]) and not is_number(filled[0]):
                remarks.append((end, filled[0]))
                # A full-width row with one cell is data, unless a blank row sets it apart.
                if len(record.cells) > 1:
                    continue
            elif filled and self._is_total(filled[0], text[:end]):
                remarks.append((end, filled[0]))
            elif filled:
                break
            cut, skipped = end, [remark for _, remark in remarks]
        if skipped:
            rows = count_of(len(skipped), "row")
            self._note(f"Skipped {rows} below the table, starting with {quoted(skipped[-1])}.")
        return text[:cut]

    def _is_total(self, label: str, above: str) -> bool:
        if not _TOTAL.fullmatch(label) or len(self.layout.sample) < 5:
            return False
        edge = re.escape(self.layout.separator) + r'"\r\n'
        return not re.search(rf"(?<![^{edge}]) *{re.escape(label)} *[{edge}]", above)


def _has_blank_row(columns: list[Any]) -> bool:
    rows: Any = slice(None)
    for cells in sorted(columns, key=lambda cells: cells.dtype == object):
        blank = cells[rows] == "" if cells.dtype == object else np.isnan(cells[rows])
        rows = np.flatnonzero(blank) if isinstance(rows, slice) else rows[blank]
        if not len(rows):
            return False
    return True
