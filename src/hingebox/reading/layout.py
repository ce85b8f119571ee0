"""Finding the table in the first lines of a file: its separator, header and decimal mark."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise, zip_longest
from typing import NamedTuple

from hingebox.reading.numbers import evident_mark, is_number, is_plain
from hingebox.reading.records import Record, lines_of, split_records, swallows_rows
from hingebox.reading.settings import Note, Reading
from hingebox.reading.words import GAPS, GAPS_AMONG_NUMBERS, loose, quoted, tidy
from hingebox.text import count_of
from hingebox_reference.errors import InputError

# In the order that settles a tie: cells hold commas more often than they hold tabs.
SEPARATORS = "\t;,|"
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1 << 16
LEAST_SAMPLE_ROWS = 20

Row = list[str]


class Layout(NamedTuple):
    separator: str
    names: list[str]
    """One for each cell of a row. A column with no name is called "column N"."""
    n_named: int
    """The columns up to the last that the header names. Rows may leave out the others."""
    header_row: int
    top: list[Record]
    """Everything above the first row of data."""
    decimal: str | None
    """The mark that the user gave, or that the first rows show."""
    sample: list[Row]
    is_padded: bool
    """Whether cells in the first rows begin with spaces."""

    @property
    def mark(self) -> str:
        return self.decimal or ("," if self.separator == ";" else ".")

    def sample_columns(self) -> list[Row]:
        return _columns(self.sample, len(self.names))


def find_layout(head: str, reading: Reading, wanted: Iterable[str], note: Note) -> Layout:
    """Lay out the table that `head` begins. The `wanted` names help to find its header."""
    if re.match("(.\0){2}|(\0.){2}", head):
        raise InputError("The file begins with NUL characters. Try --encoding utf-16-le.")
    names = set(map(loose, wanted))
    declared = re.match(r'"?sep=([^\w"\r\n])"?[,;\t]*[\r\n]', head)
    separator = reading.separator or (declared[1] if declared else _find_separator(head, names))
    records = _sample(head, separator, reading.header_row or 0)
    rows = [[tidy(cell) for cell in record.cells] for record in records]
    if declared:
        rows[0] = []
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    at = reading.header_row - 1 if reading.header_row else _find_header(rows, names)
    if at >= len(rows) or not any(rows[at]):
        raise InputError(f"--header-row names row {at + 1}, which is empty.")
    if swallows_rows(records[at], separator):
        raise InputError(f"Row {at + 1} opens a quotation mark and does not close it.")
    if not reading.header_row and not _hits(rows[at], names) and _is_data(rows[at]):
        raise InputError(
            f"Row {at + 1} holds numbers where the column names should be. Add a header, or pass "
            f"--header-row {at + 1} if these are the names."
        )
    if any(map(any, rows[:at])):
        note(f"Skipped {count_of(at, 'row')} above the header, which is row {at + 1}.")
    first = at + 1
    if _is_units(rows[first:]):
        note(f"Skipped row {first + 1}, which holds units or remarks under the header.")
        first += 1
    body = [row for row in rows[first:] if any(row)]
    header = _fit_header(rows[at], body, "".join(r.text for r in records[first : first + 1]))
    decimal = reading.decimal or evident_mark(chain.from_iterable(body))
    n_named = max(position for position, name in enumerate(header, 1) if name)
    is_padded = separator == " " or any(_is_padded(record, separator) for record in records[first:])
    top = records[:first]
    return Layout(separator, _named(header), n_named, at + 1, top, decimal, body, is_padded)


def _is_padded(record: Record, separator: str) -> bool:
    padding = separator + " "
    return (separator + record.text).count(padding) > "\n".join(record.cells).count(padding)


def _sample(head: str, separator: str, skipped: int = 0) -> list[Record]:
    records, size = [], 0
    for record in islice(split_records(lines_of(head), separator), skipped + SAMPLE_ROWS):
        records.append(record)
        size += len(record.text)
        if size > SAMPLE_CHARACTERS and len(records) >= skipped + LEAST_SAMPLE_ROWS:
            break
    return records


def _find_separator(head: str, wanted: set[str]) -> str:
    def merit(separator: str) -> tuple[bool, int]:
        rows = [record.cells for record in _sample(head, separator) if not record.is_blank]
        width = _usual_width(rows)
        is_named = any(_hits(row, wanted) for row in rows[:LEAST_SAMPLE_ROWS])
        return is_named, sum(len(row) == width for row in rows) if width > 1 else 0

    start = head[: 4 * SAMPLE_CHARACTERS]
    merits = {separator: merit(separator) for separator in SEPARATORS if separator in start}
    best = max(merits, key=merits.__getitem__, default=",")
    lines = [line.strip() for line in islice(lines_of(start), SAMPLE_ROWS) if line.strip()]
    if lines and best not in lines[0]:
        if lines[1:] and all(is_plain(line, ",") or line in GAPS for line in lines[1:]):
            return ";"  # one column, perhaps with decimal commas
        is_named, n_regular = merit(" ")
        is_one_name = loose(lines[0].strip('"')) in wanted or merits.get(best, (False,))[0]
        if is_named and n_regular >= len(lines) - 1 and not is_one_name:
            return " "
    return best


def _find_header(rows: Sequence[Row], wanted: set[str]) -> int:
    """Return the fullest of the rows above the data; above all, one with the wanted names."""
    filled = [row for row in rows if any(row)]
    lower = _columns(filled[len(filled) // 2 :], _usual_width(filled))
    n_used, numeric = sum(map(any, lower)), _numeric_columns(lower)
    full = [at for at, row in enumerate(rows) if 2 * _count_names(row) > n_used]
    full = full or [rows.index(filled[0])]
    data = (at for at in full if any(is_number(_cell(rows[at], column)) for column in numeric))
    end = next(data, full[0])
    candidates = {at for at in full if at < end} or {end}
    # Where the data seems to begin is only a guess, which a wanted name can overrule.
    for at, row in enumerate(rows[: end + LEAST_SAMPLE_ROWS]):
        if (at in full or (at < end and len(row) >= n_used)) and _hits(row, wanted):
            candidates.add(at)
            if at + 1 >= end:
                break

    def merit(at: int) -> tuple[int, int, bool]:
        n_distinct = len({rows[at][0]} | set(rows[at][1:]) - GAPS)
        hits = _hits(rows[at], wanted)
        # Lower down, a wanted name may be a mere cell, so the first row to have it stands.
        return hits, n_distinct if at <= end else 0, 0 < at <= end and not any(rows[at - 1])

    return max(sorted(candidates), key=merit)


def _count_names(row: Row) -> int:
    """Count the cells that are filled. A header may leave the one above the row names blank."""
    return len(row) if len(row) > 1 and all(row[1:]) else sum(map(bool, row))


def _fit_header(header: Row, body: Sequence[Row], first_line: str) -> Row:
    """Give the header as many cells as the rows have, if it is plain why they differ."""
    width = _usual_width(body)
    usual = [row for row in body if len(row) == width]
    if width <= len(header):
        return header[: max(width, *(at for at, name in enumerate(header, 1) if name))]
    if not any(any(row[len(header) :]) for row in usual):
        return header + [""] * (width - len(header))
    labels = [row[0] for row in usual]
    if width == len(header) + 1 and len(set(labels)) == len(labels) >= max(2, len(body) - 1):
        counts_up = all(label.isdecimal() and len(label) < 19 for label in labels) and all(
            0 < int(after) - int(before) < 20 for before, after in pairwise(labels)
        )
        if counts_up or first_line.startswith('"') or not any(map(is_number, labels)):
            return ["", *header]  # R writes row names with no cell above them
    return header


def _named(header: Row) -> list[str]:
    unwrapped = (re.sub(r"\s*[\r\n]\s*", " ", name) for name in header)
    names = [name or f"column {position}" for position, name in enumerate(unwrapped, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {quoted(name)}. Give each its own name.")
    return names


def _is_units(rows: Sequence[Row]) -> bool:
    """Say whether the first row has words, and no numbers, above several columns of numbers."""
    if len(rows) < 4 or any(map(is_number, rows[0])):
        return False
    columns = _columns(rows[1:], len(rows[0]))
    numeric = _numeric_columns(columns)
    words = {at: cell for at, cell in enumerate(rows[0]) if cell not in GAPS}
    recurs = any(cell in columns[at] for at, cell in words.items())
    return not recurs and len(words.keys() & numeric) >= 2


def _is_data(row: Row) -> bool:
    """Years and column numbers can be names, but measurements cannot."""
    numbers = [cell for cell in row if is_number(cell)]
    repeated = len(set(numbers)) < len(numbers)
    return 2 * len(numbers) > len(row) and (repeated or not all(map(str.isdecimal, numbers)))


def _numeric_columns(columns: Sequence[Row]) -> list[int]:
    def is_numeric(cells: Row) -> bool:
        filled = [cell for cell in cells if cell not in GAPS_AMONG_NUMBERS]
        return 2 * sum(map(is_number, filled[:9])) > len(filled[:9])

    return [at for at, cells in enumerate(columns) if is_numeric(cells)]


def _hits(row: Row, wanted: set[str]) -> int:
    return len(wanted.intersection(map(loose, row))) if wanted else 0


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _columns(rows: Sequence[Row], width: int) -> list[Row]:
    found = [list(cells) for cells in islice(zip_longest(*rows, fillvalue=""), width)]
    return found + [[""] * len(rows)] * (width - len(found))


def _cell(row: Row, at: int) -> str:
    return row[at] if at < len(row) else ""
