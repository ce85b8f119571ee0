"""Rows that add up other rows, known by their arithmetic."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.settings import Note
from hingebox.reading.words import TOTAL_WORDS
from hingebox.text import count_of
from hingebox_reference.arrays import Bools, Floats, Ints

# A spreadsheet adds up its cells before it rounds them.
TOLERANCE = 1e-3
# With no label to go by, fewer terms could add up by chance.
LEAST_TERMS = 5

_LABEL = re.compile(rf"\b(?:{TOTAL_WORDS})\b", re.IGNORECASE)


def without_totals(columns: dict[str, Any], rows: Any, note: Note) -> pd.DataFrame:
    """Return the table, less its subtotals and a last row that holds the sums of the others."""
    numbers = [cells for cells in columns.values() if cells.dtype.kind in "if"]
    is_total = _subtotals(_labelled(columns, len(rows)), numbers)
    is_total[-1] |= _ends_in_sums(columns, numbers, is_total)
    frame = pd.DataFrame(columns, index=rows, copy=False)
    if not is_total.any():
        return frame
    first = rows[int(is_total.argmax())]
    if (count := int(is_total.sum())) == 1:
        note(f"Skipped row {first}, which holds totals of the rows above it.")
    else:
        note(f"Skipped {count_of(count, 'row')} of totals, starting with row {first}.")
    frame = frame[~is_total]
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _labelled(columns: dict[str, Any], n_rows: int) -> Bools:
    """Mark the rows with a cell such as "Subtotal" or "North Total"."""
    marked = np.zeros(n_rows, dtype=bool)
    for cells in columns.values():
        if isinstance(cells, pd.Categorical):
            is_label = [bool(_LABEL.search(str(level))) for level in cells.categories.tolist()]
            if any(is_label):
                marked |= np.append(is_label, False)[cells.codes]
    return marked


def _subtotals(labelled: Bools, numbers: list[Any]) -> Bools:
    """Keep the marks of the rows that add up, unless so many do not that the label is a level."""
    places, found = np.flatnonzero(labelled), np.zeros_like(labelled)
    # A row that repeats the one above it shows nothing.
    if np.diff(places, prepend=-1).max(initial=0) <= 2:
        return found
    # The first few will rule out most long tables.
    for some in (places[:20], places):
        adds_up = _add_up(some, labelled[: some[-1] + 1], numbers)
        if adds_up.mean() < 0.75:
            return found
    found[places] = adds_up
    return found


def _add_up(places: Ints, labelled: Bools, numbers: list[Any]) -> Bools:
    """Say of some rows whether half their numbers sum or average their group, or all above."""
    n_filled, n_right = np.zeros((2, len(places)), dtype=int)
    for cells in (column[: len(labelled)] for column in numbers):
        values, is_term = cells[places], ~labelled & ~np.isnan(cells)
        sums, counts = np.cumsum(np.where(is_term, cells, 0.0))[places], np.cumsum(is_term)[places]
        group_sums, group_counts = np.diff(sums, prepend=0), np.diff(counts, prepend=0)
        is_mean = _is_close(values * counts, sums) | _is_close(values * group_counts, group_sums)
        # A year or a code equals its mean in any row, so that shows nothing.
        is_mean &= ~np.isin(values, cells[is_term])
        n_right += _is_close(values, sums) | _is_close(values, group_sums) | is_mean
        n_filled += np.abs(values) > 0
    adds_up: Bools = 2 * n_right >= np.maximum(n_filled, 1)
    return adds_up


def _ends_in_sums(columns: dict[str, Any], numbers: list[Any], is_subtotal: Bools) -> bool:
    """Say whether half the last row's numbers are sums: two, or one in a row that is not full."""
    filled = [cells for cells in numbers if not np.isnan(cells[-1])]
    # A sum stands out, which rules out most columns at a glance.
    large = [cells for cells in filled if not (np.abs(cells[:-1][:20]) >= abs(cells[-1])).any()]
    if 2 * len(large) < len(filled):
        return False
    n_sums = sum(_is_sum(cells[-1], cells[:-1][~is_subtotal[:-1]]) for cells in large)
    has_gap = any(pd.isna(cells[-1]) or str(cells[-1]) == "" for cells in columns.values())
    return 2 * n_sums >= len(filled) and n_sums >= (1 if has_gap else 2)


def _is_sum(value: float, terms: Floats) -> bool:
    terms = terms[np.abs(terms) > 0]
    stands_out = len(terms) >= LEAST_TERMS and abs(value) > np.abs(terms).max() * (1 + TOLERANCE)
    return bool(stands_out and _is_close(value, terms.sum(dtype=np.float64)))


def _is_close(values: Any, totals: Any) -> Any:
    return np.abs(values - totals) < TOLERANCE * np.abs(totals)
