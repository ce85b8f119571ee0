"""Rows of a file, held as columns in whichever arrays were quickest to make."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.lines import PIECE_BYTES
from hingebox.reading.words import tidy

JOINED_CELLS = 2000


class Block(NamedTuple):
    rows: Any
    """Row numbers as a spreadsheet shows them."""
    columns: list[Any]
    """Arrays of values, or of text: strings, categories or, for time stamps, bytes."""


def is_text(cells: Any) -> bool:
    return bool(cells.dtype.kind in "OS")


def distinct_cells(cells: Any) -> tuple[list[str], Any]:
    """Return texts, and each row's place among them; -1 where pandas has found a gap."""
    if isinstance(cells, pd.Categorical):
        return cells.categories.tolist(), cells.codes
    if cells.dtype.kind == "S":
        return [cell.decode() for cell in cells.tolist()], np.arange(len(cells))
    if isinstance(cells, np.ndarray):
        # It may hold a NUL, at which pandas would stop comparing.
        return cells.tolist(), np.arange(len(cells))
    places, found = pd.factorize(cells if cells.dtype.storage == "pyarrow" else np.asarray(cells))
    return found.tolist(), places


def count_in_cells(cells: Any, characters: str) -> list[int]:
    """Count each of some ASCII characters in a column of text that pandas has parsed."""
    if isinstance(cells, pd.Categorical):
        texts = [*cells.categories, ""]
        counts = (np.array([text.count(character) for text in texts]) for character in characters)
        return [int(count.take(cells.codes).sum()) if count.any() else 0 for count in counts]
    totals = np.zeros(len(characters), np.int64)
    for text in _bytes_of(cells):
        codes = np.frombuffer(text, np.uint8)
        for piece in np.array_split(codes, 1 + len(codes) // PIECE_BYTES):
            totals += [np.count_nonzero(piece == code) for code in characters.encode()]
    return list(map(int, totals))


def has_blank_row(columns: list[Any]) -> bool:
    rows: Any = slice(None)
    for cells in sorted(columns, key=_cost):
        if is_text(cells):
            texts, places = distinct_cells(cells[rows])
            blank = np.array([*(not tidy(text) for text in texts), True]).take(places)
        else:
            blank = pd.isna(cells[rows])
        rows = np.flatnonzero(blank) if isinstance(rows, slice) else rows[blank]
        if not len(rows):
            return False
    return True


def _cost(cells: Any) -> int:
    """Rank a column by the work of finding its blank cells."""
    return len(set(cells[:100].tolist())) if is_text(cells) else 0


def _bytes_of(cells: Any) -> Iterator[Any]:
    if cells.dtype.kind == "S":
        yield cells
    elif cells.dtype.storage == "pyarrow":
        yield from (chunk.buffers()[2] or b"" for chunk in cells.__arrow_array__().chunks)
    else:
        for part in np.array_split(np.asarray(cells), 1 + len(cells) // JOINED_CELLS):
            yield "".join([cell for cell in part.tolist() if isinstance(cell, str)]).encode()
