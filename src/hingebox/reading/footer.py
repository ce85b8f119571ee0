"""Finding where a table ends, above any totals, remarks and blank rows."""

import re
from mmap import mmap

from hingebox.reading.layout import Layout
from hingebox.reading.numbers import is_number
from hingebox.reading.records import split_records
from hingebox.reading.words import TOTAL_WORDS, quoted, tidy
from hingebox.text import count_of

_TOTAL = re.compile(rf"(?:{TOTAL_WORDS}):?", re.IGNORECASE)
# These could be names, so they count only below a total or a blank row.
_STATISTIC = re.compile(r"(?:min|max)(?:imum)?|median|count|n|s\.?d\.?|st\w*\.? ?dev\w*|std", re.I)
# How far up a label is looked for in other rows.
LEVEL_BYTES = 1 << 20


def find_footer(data: bytes | mmap, first: int, reach: int, layout: Layout) -> tuple[int, str]:
    """Return where the rows that begin at `first` end, and a note on what lies below them.

    A footer is looked for in the last `reach` bytes.
    """
    tail = max(first, len(data) - reach)
    lines = data[tail:].splitlines(keepends=True)[tail > first :]
    start = cut = len(data)
    remarks, n_skipped, n_empty = [], 0, 0
    for line in reversed(lines):
        cells = next(split_records([line.decode()], layout.separator)).cells
        filled = list(filter(None, map(tidy, cells)))
        start -= len(line)
        if line.count(b'"') % 2 or (len(layout.names) == 1 and line.strip()):
            break
        if len(filled) == 1 and tidy(cells[0]) and not is_number(filled[0]):
            remarks.append(filled[0])
            # A full-width row with one cell is data, unless a blank row sets it apart.
            if len(cells) > 1:
                continue
        elif filled:
            is_total, is_statistic = _TOTAL.fullmatch(filled[0]), _STATISTIC.fullmatch(filled[0])
            above = slice(max(first, start - LEVEL_BYTES), start)
            if not (is_total or is_statistic) or _may_be_level(filled[0], data[above], layout):
                break
            remarks.append(filled[0])
            if is_statistic:
                continue
        n_empty += not filled and len(cells) > 1
        cut, n_skipped = start, len(remarks)
    if n_skipped:
        label = quoted(remarks[n_skipped - 1])
        return cut, f"Skipped {count_of(n_skipped, 'row')} below the table, starting with {label}."
    return cut, f"Skipped {count_of(n_empty, 'row')} of empty cells at the end." if n_empty else ""


def _may_be_level(label: str, above: bytes, layout: Layout) -> bool:
    """A label that other rows have too is a level."""
    if len(layout.sample) < 5:
        return True
    edge = re.escape(layout.separator) + r'"\r\n'
    return bool(re.search(rf"(?<![^{edge}]) *{re.escape(label)} *[{edge}]".encode(), above))
