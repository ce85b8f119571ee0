"""A delimited text file, read once from top to bottom in blocks of rows."""

import io
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.footer import without_footer
from hingebox.reading.layout import find_layout
from hingebox.reading.numbers import OTHER_MARK
from hingebox.reading.records import MAX_ROW_BYTES, Record, lines_of, split_records, swallows_rows
from hingebox.reading.settings import Note, Reading
from hingebox.reading.words import GAPS, GAPS_AMONG_NUMBERS, quoted, tidy
from hingebox.running import thread_count
from hingebox.text import count_of
from hingebox_reference.errors import InputError

HEAD_BYTES = 1 << 20
FOOTER_BYTES = 1 << 16
# pandas spends some time on each column of each block, so wider tables get larger blocks.
BLOCK_BYTES_PER_COLUMN = 1 << 19
MAX_BLOCK_BYTES = 1 << 25
MAX_THREADS = 4


class Block(NamedTuple):
    rows: Any
    """Row numbers as a spreadsheet shows them."""
    columns: list[Any]
    """For each column, a NumPy array of numbers, or any array of the cells as text."""


def is_text(cells: Any) -> bool:
    return bool(cells.dtype.kind == "O")


class Sheet:
    def __init__(
        self, read: Callable[[int], bytes], reading: Reading, wanted: Iterable[str], note: Note
    ) -> None:
        """`read` returns at least so many bytes of UTF-8, or fewer at the end."""
        self._read, self._note, self._ahead, self._at_end = read, note, b"", False
        head = self._take_lines(HEAD_BYTES).decode("utf-8-sig")
        self.layout = find_layout(head, reading, wanted, note)
        self.names = self.layout.names
        self._ahead = head[sum(len(row.text) for row in self.layout.top) :].encode() + self._ahead
        self._next_row, self._n_blank = len(self.layout.top) + 1, 0
        self._gaps = GAPS | GAPS_AMONG_NUMBERS | set(reading.missing)
        # Each spelling slows pandas down, so it is told only of those that have turned up.
        self._gaps_met = {"", "NA", *reading.missing}
        self._meet_gaps(self.layout.sample)

    def blocks(self, as_text: Collection[str], keep_empty: bool = False) -> Iterator[Block]:
        """Yield the rows of data. Columns come as numbers only where pandas reads them rightly.

        With `keep_empty`, a row of bare separators inside the table is a row of gaps.
        """
        text_types = self.layout.text_types(self._gaps, as_text)
        unfinished = b""
        for data, is_last, parsed in self._parse_ahead(text_types):
            if parsed and not unfinished:
                block, n_lines = parsed
                first, self._next_row = self._next_row, self._next_row + n_lines
                self._n_blank += n_lines - len(block.rows)
                yield block._replace(rows=block.rows + first)
            else:
                text = (unfinished + data).decode()
                block, unfinished = self._parse_row_by_row(text, is_last, keep_empty)
                for at in set(range(len(self.names))) - text_types.keys():
                    block.columns[at] = self._plain_numbers(block.columns[at])
                yield block
        if self._n_blank:
            self._note(f"Skipped {count_of(self._n_blank, 'blank row')}.")

    def _parse_ahead(self, text_types: dict[int, Any]) -> Iterator[tuple[bytes, bool, Any]]:
        """Yield each block, whether it is the last, and its parse if it is regular."""
        size = min(MAX_BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * len(self.names))
        n_threads = min(MAX_THREADS, thread_count(-1))
        waiting: deque[tuple[bytes, bool, Future[Any]]] = deque()
        is_last = False
        with ThreadPoolExecutor(n_threads) as pool:
            while waiting or not is_last:
                while not is_last and len(waiting) <= n_threads:
                    data, is_last = self._take_lines(size), self._at_end
                    if is_last:
                        data = without_footer(data, FOOTER_BYTES, self.layout, self._note)
                    parsing = pool.submit(self._parse_regular, data, text_types)
                    waiting.append((data, is_last, parsing))
                data, ends_file, parsing = waiting.popleft()
                yield data, ends_file, parsing.result()

    def _take_lines(self, size: int) -> bytes:
        """Return whole lines. Some are held back, so that a footer lies in the last block."""
        data, self._ahead = self._ahead, b""
        while not self._at_end:
            more = self._read(size)
            data += more
            self._at_end = len(more) < size
            limit = max(0, len(data) - FOOTER_BYTES)
            cut = 1 + data.rfind(b"\n", 0, limit) or 1 + data.rfind(b"\r", 0, limit)
            if cut and not self._at_end:
                cut += data.startswith(b"\r\n", cut - 1)
                self._ahead = data[cut:]
                return data[:cut]
            if not cut and limit > MAX_ROW_BYTES:
                raise InputError(f"A line is longer than the limit of {MAX_ROW_BYTES:,} bytes.")
        return data

    def _parse_regular(self, data: bytes, text_types: dict[int, Any]) -> tuple[Block, int] | None:
        """Parse a block whose lines are full rows or empty, and count them; None for any other."""
        separator, width = self.layout.separator, len(self.names)
        plain = [at for at in range(width) if at not in text_types]
        if not data or b"\0" in data:
            return None
        # Before 3.1, pandas can loop forever on a padded line after a bare carriage return.
        if b"\r" in data and (b"\r " in data or b"\r\t" in data):
            return None
        # A first row of our own fixes the width, and keeps pandas from converting categories.
        lead = separator.join("?" if at in text_types else "0" for at in range(width)) + "\n"
        try:
            frame = pd.read_csv(
                io.BytesIO(lead.encode() + data),
                sep=separator,
                decimal=self.layout.mark,
                header=None,
                dtype=text_types,
                keep_default_na=False,
                na_values=dict.fromkeys(plain, self._gaps_met),  # type: ignore[arg-type]
                skipinitialspace=True,
                low_memory=False,
            ).iloc[1:]
        except (ValueError, IndexError, OverflowError):
            return None
        line_end = b"\n" if b"\n" in data else b"\r"
        n_lines = _count(data, line_end) + (not data.endswith(line_end))
        columns: list[Any] = [cells.values for _, cells in frame.items()]
        rows = pd.RangeIndex(n_lines)
        # With one column, an empty line is a row with a gap.
        if len(frame) < n_lines and width > 1:
            rows = rows[_filled_lines(data, line_end)[:n_lines]]
        if frame.shape != (len(rows), width) or any(
            columns[n].dtype.kind not in "if" for n in plain
        ):
            return None
        # pandas pads a short row in silence, so count the separators.
        extra = _count(data, separator.encode()) - len(rows) * (width - 1)
        if b'"' in data:
            extra -= sum(_count_in_cells(columns[at], separator) for at in text_types)
        return None if extra or _has_blank_row(columns) else (Block(rows, columns), n_lines)

    def _parse_row_by_row(self, text: str, is_last: bool, keep_empty: bool) -> tuple[Block, bytes]:
        """Return the rows, and the start of a row whose quoted cell runs into the next block."""
        rows, kept, width, unfinished = [], [], len(self.names), b""
        for record in split_records(lines_of(text), self.layout.separator):
            if not (record.is_closed or is_last) and len(record.text) < MAX_ROW_BYTES:
                unfinished = record.text.encode()
                break
            if swallows_rows(record, self.layout.separator):
                raise InputError(
                    f"Row {self._next_row} opens a quotation mark and does not close it."
                )
            # With one column, a blank line is a row with a gap.
            if width > 1 and record.is_blank and not (keep_empty and len(record.cells) == width):
                self._n_blank += 1
            else:
                rows.append(self._next_row)
                kept.append(record.cells if len(record.cells) == width else self._fitted(record))
            self._next_row += 1
        self._meet_gaps(kept)
        cells = np.array(kept, dtype=object).reshape(len(kept), width)
        return Block(pd.Index(rows, dtype=np.int64), list(cells.T)), unfinished

    def _plain_numbers(self, cells: Any) -> Any:
        """Return a column as numbers if all are plain or gaps, since text takes far more room."""
        joined, mark = "".join(cells.tolist()), self.layout.mark
        if not joined or "\0" in joined or OTHER_MARK[mark] in joined:
            return cells
        gaps = self._gaps_met
        texts = [None if cell in gaps else cell.replace(mark, ".") for cell in cells.tolist()]
        try:
            # The last cell keeps pandas from trying whole numbers, which overflow.
            return np.array(pd.to_numeric(np.array([*texts, "0.5"], object))[:-1], np.float64)
        except ValueError:
            return cells

    def _meet_gaps(self, rows: Iterable[list[str]]) -> None:
        self._gaps_met = self._gaps_met.union(*map(self._gaps.intersection, rows))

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


def _count(data: bytes, character: bytes) -> int:
    """Do what bytes.count does, several times faster."""
    codes, step = np.frombuffer(data, np.uint8), 1 << 18
    starts = range(0, len(codes), step)
    return sum(int(np.count_nonzero(codes[at : at + step] == ord(character))) for at in starts)


def _filled_lines(data: bytes, line_end: bytes) -> Any:
    """Say of each line whether it holds more than its line end."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.append(np.flatnonzero(codes == ord(line_end)), len(codes))
    lengths = np.diff(ends, prepend=-1) - 1
    return lengths > (codes[ends - 1] == ord("\r"))


def _count_in_cells(cells: Any, character: str) -> int:
    if not isinstance(cells, pd.Categorical):
        return "".join(cells.to_numpy(na_value="")).count(character)
    counts = np.array([cell.count(character) for cell in cells.categories.tolist()])
    return int(counts[cells.codes].sum()) if counts.any() else 0


def _has_blank_row(columns: list[Any]) -> bool:
    rows: Any = slice(None)
    for cells in sorted(columns, key=is_text):
        blank = np.asarray(cells[rows] == "") if is_text(cells) else np.isnan(cells[rows])
        rows = np.flatnonzero(blank) if isinstance(rows, slice) else rows[blank]
        if not len(rows):
            return False
    return True
