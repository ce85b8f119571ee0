"""Finding where a table ends, above any totals, remarks and blank rows."""

import re
from mmap import mmap

from hingebox.reading.layout import Layout
from hingebox.reading.numbers import is_number
from hingebox.reading.records import split_records
from hingebox.reading.words import quoted, tidy
from hingebox.text import count_of

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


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
        elif filled and _is_total(filled[0], memoryview(data)[first:start], layout):
            remarks.append(filled[0])
        elif filled:
            break
        n_empty += not filled and len(cells) > 1
        cut, n_skipped = start, len(remarks)
    if n_skipped:
        label = quoted(remarks[n_skipped - 1])
        return cut, f"Skipped {count_of(n_skipped, 'row')} below the table, starting with {label}."
    return cut, f"Skipped {count_of(n_empty, 'row')} of empty cells at the end." if n_empty else ""


def _is_total(label: str, above: memoryview, layout: Layout) -> bool:
    """A label that other rows have too is a level."""
    if not _TOTAL.fullmatch(label) or len(layout.sample) < 5:
        return False
    edge = re.escape(layout.separator) + r'"\r\n'
    return not re.search(rf"(?<![^{edge}]) *{re.escape(label)} *[{edge}]".encode(), above)
