"""Long columns of dates with times, which nearly all differ and are slow to read one by one.

Cells that differ only in the digits of their clocks form a group. One cell of each group is read
as any date is, and the others lie before or after it by the difference of their clocks.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.values import Spelling
from hingebox.reading.words import GAPS_AMONG_NUMBERS
from hingebox.running import thread_count

LEAST_ROWS = 1000
# So many cells stay in the processor's cache.
PART_ROWS = 1 << 15

_HOUR = 3_600_000_000
_CLOCK_FIRST = re.compile(r"[^:]*(?:[ T]\d?\d:\d\d(?::\d\d)?(?![\d:]).*)?")
_HALF_DAY = re.compile(r":\d\d[\d.,]* ?[ap]m", re.IGNORECASE)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def read_stamps(name: str, rows: Any, pieces: Sequence[Any], spelling: Spelling) -> Any:
    """Return the moments of a column of bytes, or None if its cells need a closer look."""
    if len(rows) < LEAST_ROWS or any(piece.dtype.kind != "S" for piece in pieces):
        return None
    parts = [piece[n : n + PART_ROWS] for piece in pieces for n in range(0, len(piece), PART_ROWS)]
    with ThreadPoolExecutor(thread_count(-1)) as pool:
        keys, clocks = map(np.concatenate, zip(*pool.map(_split, parts), strict=True))
    groups, found = pd.factorize(keys, size_hint=LEAST_ROWS)
    firsts = np.searchsorted(np.maximum.accumulate(groups), np.arange(len(found)))
    cells = (np.concatenate(pieces) if len(pieces) > 1 else pieces[0])[firsts]
    column = spelling.text(name, rows[firsts], cells).without(GAPS_AMONG_NUMBERS)
    halves = {bool(_HALF_DAY.search(cell)) for cell in column.cells if ":" in cell}
    is_gap_timed = any(":" in gap for gap in spelling.gaps)
    if len(halves) != 1 or is_gap_timed or not all(map(_CLOCK_FIRST.fullmatch, column.cells)):
        return None
    if halves == {True}:
        is_timed = np.char.find(cells, b":")[groups] >= 0
        if clocks.max() >= 13 * _HOUR or clocks[is_timed].min() < _HOUR:
            return None
        clocks %= 12 * _HOUR
    if clocks.max() >= 24 * _HOUR or np.isnat(moments := spelling.dates(column)).any():
        return None
    shifts = clocks.view("timedelta64[us]")
    stamps = (column.spread(moments) - shifts[firsts]).take(groups)
    stamps += shifts
    return stamps


def _split(cells: Any) -> tuple[Any, Any]:
    """Return a hash of each cell without its clock's digits, and the clock in microseconds."""
    colons = np.char.find(cells, b":")
    keys, clocks = np.empty(len(cells), np.uint64), np.zeros(len(cells), np.int64)
    counts = np.bincount(colons + 1)
    for colon in (np.flatnonzero(counts) - 1).tolist():
        rows = slice(None) if counts[colon + 1] == len(cells) else np.flatnonzero(colons == colon)
        letters = cells[rows].copy().view(np.uint8).reshape(-1, cells.itemsize)
        if 2 <= colon < cells.itemsize - 6:
            clocks[rows] = _take_clock(letters, colon)
        keys[rows] = _hashes(letters)
    return keys, clocks


def _hashes(letters: Any) -> Any:
    keys = np.zeros(len(letters), np.uint64)
    for word in letters.view(np.uint64).T:
        keys = (keys ^ word) * _MIXER
        keys ^= keys >> np.uint64(32)
    return keys


def _take_clock(letters: Any, colon: int) -> Any:
    """Turn the digits of each row's clock into zeros, and return the time that they told."""

    def take(at: int, rows: Any = True, limit: int = 10) -> Any:
        digits = letters[:, at] - np.uint8(ord("0"))
        digits *= rows & (digits < limit)
        letters[:, at] -= digits
        return digits

    has_seconds = letters[:, colon + 3] == ord(":")
    hours = 10 * take(colon - 2) + take(colon - 1)
    minutes = 10 * take(colon + 1, limit=6) + take(colon + 2)
    seconds = 10 * take(colon + 4, has_seconds, 6) + take(colon + 5, has_seconds)
    clocks = ((hours * np.int32(60) + minutes) * 60 + seconds) * np.int64(1_000_000)
    goes_on = has_seconds & (letters[:, colon + 6] == ord("."))
    for place, at in enumerate(range(colon + 7, min(colon + 13, letters.shape[1]))):
        if not goes_on.any():
            break
        clocks += take(at, goes_on) * np.int64(10 ** (5 - place))
        goes_on &= letters[:, at] == ord("0")
    return clocks
