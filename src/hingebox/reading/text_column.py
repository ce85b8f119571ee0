"""A column of text, held as its different cells so that each is read once."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.blocks import distinct_cells
from hingebox.reading.words import quoted, tidy
from hingebox_reference.arrays import Bools, Ints


class TextColumn(NamedTuple):
    name: str
    rows: Any
    cells: list[str]
    """The different cells, tidied."""
    codes: Any
    """Each row's place in `cells`, or -1 for a gap."""

    @classmethod
    def of(cls, name: str, rows: Any, pieces: Iterable[Any], gaps: Collection[str]) -> TextColumn:
        """Join the cells of consecutive blocks."""
        places: dict[str, int] = {}
        raw_places: dict[str, int] = {}

        def place_of(raw: str) -> int:
            cell = tidy(raw)
            raw_places[raw] = -1 if cell in gaps else places.setdefault(cell, len(places))
            return raw_places[raw]

        codes = []
        for piece in pieces:
            cells, positions = distinct_cells(piece)
            numbers = [raw_places[raw] if raw in raw_places else place_of(raw) for raw in cells]
            # The last number is for the cells that pandas took as gaps.
            kind = np.min_scalar_type(-2 - len(places))
            codes.append(np.array([*numbers, -1], dtype=kind).take(positions))
        return cls(name, rows, list(places), np.concatenate(codes) if codes[1:] else codes[0])

    def without(self, gaps: Collection[str]) -> TextColumn:
        """Turn these cells into gaps."""
        if frozenset(gaps).isdisjoint(self.cells):
            return self
        kept = np.array([cell not in gaps for cell in self.cells])
        places = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        cells = [cell for cell in self.cells if cell not in gaps]
        return self._replace(cells=cells, codes=places[self.codes])

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]

    def spread(self, values: Any) -> Any:
        """Turn a value for each different cell into a value for each row."""
        return np.append(values, np.array([None], dtype=values.dtype)).take(self.codes)

    def categories(self, labels: Sequence[Any] | None = None) -> Any:
        """Return the rows as categories: the cells themselves, or a label for each."""
        if labels is None:
            return pd.Categorical.from_codes(
                self.codes, pd.Index(self.cells, dtype=object), validate=False
            )
        places, found = pd.factorize(np.array(labels, dtype=object))
        codes = np.append(places, -1)[self.codes]
        return pd.Categorical.from_codes(codes, pd.Index(found.tolist()))

    def first_of(self, chosen: Bools) -> tuple[int, str]:
        """Return the first row that has one of some cells, and that cell."""
        position = int(np.append(chosen, False)[self.codes].argmax())
        return self.rows[position], self.cells[self.codes[position]]

    def point_at(self, chosen: Bools) -> str:
        row, cell = self.first_of(chosen)
        return f"row {row} has {quoted(cell)}"
