"""Parsing rows with one call of pandas, and checking that it had nothing to gloss over.

pandas pads a short row, ends a cell at a NUL and lets a stray quotation mark swallow rows, all in
silence. Such text is not regular, and is left to be read row by row.
"""

import io
import warnings
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.blocks import Block, count_in_cells, has_blank_row, is_text
from hingebox.reading.dates import is_date
from hingebox.reading.layout import Layout
from hingebox.reading.lines import Lines
from hingebox.reading.numbers import are_plain, is_number
from hingebox.reading.words import GAPS_AMONG_NUMBERS, TRUTH

FEW_LEVELS = 30
WIDE_COLUMNS = 100
# The least room that time stamps get beyond the longest in the first rows.
SPARE_BYTES = 4

Types = dict[int, Any]


class Parsed(NamedTuple):
    block: Block
    """Its rows are numbered from 0."""
    n_rows: int
    """Empty lines included."""


class RegularParser:
    def __init__(self, layout: Layout, gaps: frozenset[str], as_text: Collection[str]) -> None:
        """Sort the columns by what the first rows hold. Those `as_text` are left as they are."""
        self._layout, self._gaps = layout, gaps
        self._verbatim = {at for at, name in enumerate(layout.names) if name in as_text}
        self._has_doubtful_gaps = False
        self.numbers: set[int] = set()
        """The columns that begin with plain numbers only."""
        self._empty: set[int] = set()
        self._truths: Types = {}
        self._stamps: Types = {}
        self._n_levels: dict[int, int] = {}
        for at, cells in enumerate(layout.sample_columns()):
            found = set(cells) - self._gaps - GAPS_AMONG_NUMBERS
            is_free = at not in self._verbatim
            if not found:
                self._empty.add(at)
            elif is_free and are_plain(found, layout.mark):
                self.numbers.add(at)
                self._has_doubtful_gaps |= not self._gaps.issuperset(set(cells) - found)
            elif is_free and all(cell.lower() in TRUTH for cell in found):
                self._truths[at] = "boolean"
            elif is_free and all(":" in cell and is_date(cell) for cell in found):
                # Bytes are the quickest text to make, and stamps.py reads them by whole words.
                n_words = -(-(max(map(len, found)) + SPARE_BYTES) // 8)
                self._stamps[at] = f"S{8 * n_words}"
            elif len(found) < 0.98 * len(cells) and any(map(_is_word, found)):
                self._n_levels[at] = len(found)

    def parse_file(self, path: Path, lines: Lines) -> Parsed | None:
        """Parse the `lines`, which are all below the header. Given a path, pandas uses threads."""
        types = dict.fromkeys(self._verbatim, str) | self._truths | self._stamps
        # Here Arrow's strings are quicker to make than categories, and Python's are slower.
        if pd.StringDtype().storage == "python":
            types |= {at: "category" for at, n in self._n_levels.items() if n <= FEW_LEVELS}
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return self._parse(path.absolute(), lines, types, self._layout.is_padded)

    def parse_block(self, data: bytes) -> Parsed | None:
        """Parse some of the rows. They alone cannot show a column's kind, so text stays text."""
        types: Types = dict.fromkeys(set(range(len(self._layout.names))) - self.numbers, str)
        types |= dict.fromkeys(self._n_levels, "category") | self._stamps
        lines = Lines(data, 0, len(data), self._layout.separator)
        parsed = None if self._layout.is_padded else self._parse(data, lines, types, False)
        return parsed or self._parse(data, lines, types, is_padded=True)

    def _parse(
        self, source: Path | bytes, lines: Lines, types: Types, is_padded: bool
    ) -> Parsed | None:
        with ThreadPoolExecutor(1) as pool:
            counting = pool.submit(lines.census)
            if any("\n" in cell for row in self._layout.sample for cell in row):
                pool.submit(lambda: lines.filled_rows)  # they will be needed
            columns = self._columns(source, types, is_padded)
        n_rows, n_separators, has_quotes, has_nul = counting.result()
        if columns is None or has_nul:
            return None
        rows: Any = pd.RangeIndex(n_rows)
        if len(columns[0]) != n_rows:
            if lines.filled_rows is None:
                return None
            n_rows = len(lines.filled_rows)
            rows = pd.Index(np.flatnonzero(lines.filled_rows), copy=False)
        for cells in filter(is_text, columns if has_quotes else ()):
            n_quoted, n_quotes = count_in_cells(cells, self._layout.separator + '"')
            n_separators -= n_quoted
            if n_quotes and not is_padded and _has_padding(cells):
                return None  # pandas took the marks around a padded cell for text
        is_full = len(rows) == len(columns[0]) and n_separators == len(rows) * (len(columns) - 1)
        is_regular = is_full and not has_blank_row(columns)
        return Parsed(Block(rows, columns), n_rows) if is_regular else None

    def _columns(self, source: Path | bytes, types: Types, is_padded: bool) -> list[Any] | None:
        """Call pandas; a second time if some columns turn out to need reading as text."""
        try:
            frame = pd.read_csv(
                io.BytesIO(source) if isinstance(source, bytes) else source,
                sep=self._layout.separator,
                decimal=self._layout.mark,
                header=None,
                dtype=types or None,
                keep_default_na=False,
                na_values=self._gaps_for(types),
                # With one column, an empty line is a row with a gap.
                skip_blank_lines=len(self._layout.names) > 1,
                compression=None,
                skipinitialspace=is_padded,
                skiprows=None if isinstance(source, bytes) else len(self._layout.top),
                low_memory=not isinstance(source, bytes),
            )
        except ValueError, IndexError, OverflowError:
            return None
        if frame.shape[1] != len(self._layout.names):
            return None
        columns = [cells.values for _, cells in frame.items()]
        if again := [at for at, cells in enumerate(columns) if self._is_amiss(at, cells, types)]:
            return self._columns(source, types | dict.fromkeys(again, str), is_padded)
        return columns

    def _gaps_for(self, types: Types) -> Any:
        """Give gaps to the columns that pandas converts. Text is quickest if left as it is."""
        is_wide = len(self._layout.names) >= WIDE_COLUMNS
        if is_wide and not self._verbatim and not self._has_doubtful_gaps:
            return self._gaps  # one list for all, since each list takes time to set up
        gaps = dict.fromkeys(self._empty, self._gaps)
        gaps |= dict.fromkeys([*self.numbers, *self._truths], self._gaps | GAPS_AMONG_NUMBERS)
        return {at: spellings for at, spellings in gaps.items() if types.get(at) is not str}

    def _is_amiss(self, at: int, cells: Any, types: Types) -> bool:
        """Say whether a column has lost some of its text, without becoming what it should."""
        if types.get(at) in (str, "boolean") or cells.dtype.kind in "if":
            return False
        if cells.dtype.kind == "S":
            return bool(cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any())  # cut off
        if isinstance(cells, pd.Categorical):
            cells = cells.categories  # pandas makes numbers or booleans of them if it can
        return at in self.numbers or not isinstance(cells.dtype, pd.StringDtype)


def _is_word(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in TRUTH


def _has_padding(cells: Any) -> bool:
    return cells.dtype.kind == "S" or bool(pd.Series(cells).str.startswith(" ").any())
