"""Long columns whose cells nearly all differ, which would be slow to read cell by cell."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.dates import is_date, is_time, parse_stamps
from hingebox.reading.numbers import is_number
from hingebox.reading.settings import Note
from hingebox.reading.values import Spelling
from hingebox.reading.words import WITH_UNIT, tidy
from hingebox_reference.arrays import MAX_LEVELS


def read_distinct(name: str, pieces: Sequence[Any], spelling: Spelling, note: Note) -> Any:
    """Return regular time stamps, or text with too many values to be categories; else None."""
    is_coded = any(isinstance(piece, pd.Categorical) for piece in pieces)
    if is_coded or sum(map(len, pieces)) < 2 * MAX_LEVELS:
        return None
    cells = pd.concat([pd.Series(piece, dtype=str, copy=False) for piece in pieces]).array
    if len(cells[: 2 * MAX_LEVELS].unique()) <= MAX_LEVELS:
        return None
    if not spelling.reading.missing and (moments := parse_stamps(cells)) is not None:
        note(f"Read {name!r} as dates.")
        return moments
    tests = is_number, is_date, is_time, WITH_UNIT.fullmatch
    sample = [tidy(cell) for cell in cells[np.linspace(0, len(cells) - 1, 500, dtype=int)]]
    is_words = all(5 * sum(bool(test(cell)) for cell in sample) < len(sample) for test in tests)
    return cells if is_words else None
