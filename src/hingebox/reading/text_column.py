"""A column of text, held as its different cells so that each is read once."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.words import quoted, tidy
from hingebox_reference.arrays import Bools, Ints


class TextColumn(NamedTuple):
    name: str
    rows: Any
    cells: list[str]
    """The different cells, tidied, in the order in which they first appear."""
    codes: Ints
    """Each row's place in `cells`, or -1 for a gap."""

    @classmethod
    def of(cls, name: str, rows: Any, raw: Any, gaps: Collection[str]) -> "TextColumn":
        codes, found = _factorize(raw)
        cells = list(map(tidy, found))
        if cells != found:
            places, cells = _factorize(np.array(cells, dtype=object))
            codes = places[codes]
        return cls(name, rows, cells, codes).without(gaps)

    def without(self, gaps: Collection[str]) -> "TextColumn":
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
        return np.append(values, np.array([None], dtype=values.dtype))[self.codes]

    def categories(self, labels: Sequence[Any] | None = None) -> Any:
        """Return the rows as categories: the cells themselves, or a label for each."""
        if labels is None:
            return pd.Categorical.from_codes(self.codes, pd.Index(self.cells, dtype=object))
        places, found = pd.factorize(np.array(labels, dtype=object))
        codes = np.append(places, -1)[self.codes]
        return pd.Categorical.from_codes(codes, pd.Index(found.tolist()))

    def point_at(self, chosen: Bools) -> str:
        """Name the first of some cells, as in "row 7 has 'n.d.'"."""
        place = int(chosen.argmax())
        return (
            f"row {self.rows[int((self.codes == place).argmax())]} has {quoted(self.cells[place])}"
        )


def _factorize(raw: Any) -> tuple[Ints, list[str]]:
    codes, found = pd.factorize(raw)
    cells = found.tolist()
    # pandas compares text only up to a NUL.
    if "\0" in "".join(raw.tolist()):
        cells = list(dict.fromkeys(raw))
        places = {cell: place for place, cell in enumerate(cells)}
        codes = np.array([places[cell] for cell in raw])
    return codes.astype(np.int64, copy=False), cells
