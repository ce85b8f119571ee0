"""Splitting text into rows of cells, with the text that each row came from."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from hingebox.reading.words import tidy

MAX_ROW_BYTES = 1 << 24

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


class Record(NamedTuple):
    cells: list[str]
    text: str
    is_closed: bool = True
    """False if a quotation mark is still open at the end."""

    @property
    def is_blank(self) -> bool:
        return not any(map(tidy, self.cells))


def lines_of(text: str) -> Iterator[str]:
    """Split at line ends only; str.splitlines also splits at form feeds and the like."""
    return (line[0] for line in _LINE.finditer(text))


def split_records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    """Yield records, taking no more lines than each needs."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in chain(lines, [""]):
            taken.append(line)
            yield line

    try:
        for cells in csv.reader(noted(), delimiter=separator, skipinitialspace=True):
            if taken != [""]:
                yield Record(cells, "".join(taken), is_closed=taken[-1] != "")
            taken.clear()
    except csv.Error:
        yield Record([], "".join(taken), is_closed=False)


def swallows_rows(record: Record, separator: str) -> bool:
    """Say whether a stray quotation mark has pulled whole rows into one cell."""
    if not record.is_closed:
        return True
    body = record.text.rstrip("\r\n")
    if "\n" not in body and "\r" not in body:
        return False
    try:
        list(csv.reader(lines_of(body), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return any(cell.count(separator) >= len(record.cells) - 1 for cell in record.cells)
    return False
