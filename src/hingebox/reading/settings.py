"""What a user can say about a file. This module imports nothing heavy."""

from collections.abc import Callable
from typing import NamedTuple

from hingebox.reading.words import GAPS

Note = Callable[[str], None]
"""Receives one line for each thing that the reader leaves out or reads in a special way."""


class Reading(NamedTuple):
    """None leaves a choice to the reader."""

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    missing: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    """Spellings of a gap that are categories in this file."""
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()

    @property
    def gaps(self) -> frozenset[str]:
        """The spellings of a gap in any column. Numbers and dates have more."""
        return GAPS.union(self.missing).difference(self.levels)
