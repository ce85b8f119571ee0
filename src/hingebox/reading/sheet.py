"""A delimited text file, read all at once or from top to bottom in blocks of rows."""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.blocks import Block
from hingebox.reading.footer import find_footer
from hingebox.reading.layout import find_layout
from hingebox.reading.lines import Lines
from hingebox.reading.numbers import OTHER_MARK
from hingebox.reading.records import MAX_ROW_BYTES, Record, lines_of, split_records, swallows_rows
from hingebox.reading.regular import Parsed, RegularParser
from hingebox.reading.settings import Note, Reading
from hingebox.reading.words import GAPS_AMONG_NUMBERS, quoted, tidy
from hingebox.running import thread_count
from hingebox.text import count_of
from hingebox_reference.errors import InputError

HEAD_BYTES = 1 << 20
FOOTER_BYTES = 1 << 16
# pandas spends some time on each column of each block, so wider tables get larger blocks.
BLOCK_BYTES_PER_COLUMN = 1 << 19
MAX_BLOCK_BYTES = 1 << 25
MAX_THREADS = 4


class Sheet:
    def __init__(
        self, read: Callable[[int], bytes], reading: Reading, wanted: Iterable[str], note: Note
    ) -> None:
        """`read` returns at least so many bytes of UTF-8, or fewer at the end."""
        self._read, self._note, self._ahead, self._at_end = read, note, b"", False
        head = self._take_lines(HEAD_BYTES)
        self.layout = find_layout(head.decode("utf-8-sig"), reading, wanted, note)
        self.names, self._gaps = self.layout.names, reading.gaps
        top = "".join(row.text for row in self.layout.top).encode()
        self._start = len(top) + len(BOM_UTF8) * head.startswith(BOM_UTF8)
        self._ahead = head[self._start :] + self._ahead
        self._next_row, self._n_blank = len(self.layout.top) + 1, 0

    def first_cells(self) -> dict[str, Sequence[str]]:
        """Return the text of each column's first rows."""
        return dict(zip(self.names, self.layout.sample_columns(), strict=True))

    def whole(self, path: Path, as_text: Collection[str]) -> Block | None:
        """Return all the rows of a UTF-8 file on disk, if they are regular and have no footer."""
        with path.open("rb") as file:
            data = mmap(file.fileno(), 0, access=ACCESS_READ)
        end, skipped = find_footer(data, self._start, FOOTER_BYTES, self.layout)
        parser = RegularParser(self.layout, self._gaps, as_text)
        lines = Lines(data, self._start, end, self.layout.separator)
        if skipped or not (parsed := parser.parse_file(path, lines)):
            return None
        block = self._numbered(parsed)
        self._note_blank_rows()
        return block

    def blocks(self, as_text: Collection[str], keep_empty: bool = False) -> Iterator[Block]:
        """Yield the rows of data. With `keep_empty`, a row of bare separators is a row of gaps."""
        parser = RegularParser(self.layout, self._gaps, as_text)
        unfinished = b""
        for data, is_last, parsed in self._parse_ahead(parser):
            if parsed and not unfinished:
                yield self._numbered(parsed)
            else:
                text = (unfinished + data).decode()
                block, unfinished = self._parse_row_by_row(text, is_last, keep_empty)
                for at in parser.numbers:
                    block.columns[at] = self._plain_numbers(block.columns[at])
                yield block
        self._note_blank_rows()

    def _numbered(self, parsed: Parsed) -> Block:
        first, self._next_row = self._next_row, self._next_row + parsed.n_rows
        self._n_blank += parsed.n_rows - len(parsed.block.rows)
        return parsed.block._replace(rows=parsed.block.rows + first)

    def _note_blank_rows(self) -> None:
        if self._n_blank:
            self._note(f"Skipped {count_of(self._n_blank, 'blank row')}.")

    def _parse_ahead(self, parser: RegularParser) -> Iterator[tuple[bytes, bool, Parsed | None]]:
        """Yield each block, whether it is the last, and its parse if it is regular."""
        size = min(MAX_BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * len(self.names))
        n_threads = min(MAX_THREADS, thread_count(-1))
        waiting: deque[tuple[bytes, bool, Future[Parsed | None]]] = deque()
        is_last = False
        with ThreadPoolExecutor(n_threads) as pool:
            while waiting or not is_last:
                while not is_last and len(waiting) <= n_threads:
                    data, is_last = self._take_lines(size), self._at_end
                    if is_last:
                        end, skipped = find_footer(data, 0, FOOTER_BYTES, self.layout)
                        data = data[:end]
                        if skipped:
                            self._note(skipped)
                    waiting.append((data, is_last, pool.submit(parser.parse_block, data)))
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
        cells = np.array(kept, dtype=object).reshape(len(kept), width)
        return Block(pd.Index(rows, dtype=np.int64), list(cells.T)), unfinished

    def _plain_numbers(self, cells: Any) -> Any:
        """Return a column as numbers if all are plain or gaps, since text takes far more room."""
        joined, mark = "".join(cells.tolist()), self.layout.mark
        if not joined or "\0" in joined or OTHER_MARK[mark] in joined:
            return cells
        gaps = GAPS_AMONG_NUMBERS.union(self._gaps)
        texts = [None if cell in gaps else cell.replace(mark, ".") for cell in cells.tolist()]
        try:
            # The last cell keeps pandas from trying whole numbers, which overflow.
            return np.array(pd.to_numeric(np.array([*texts, "0.5"], object))[:-1], np.float64)
        except ValueError:
            return cells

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
