"""Deciding what a column of text holds, for training."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.dates import ORDER_WORDS, YEAR_AND_MONTH, is_date, is_time
from hingebox.reading.numbers import is_number
from hingebox.reading.roles import is_id_name
from hingebox.reading.settings import Note
from hingebox.reading.text_column import TextColumn
from hingebox.reading.values import Spelling, refuse_strays
from hingebox.reading.words import GAPS_AMONG_NUMBERS, TRUTH, TRUTH_OR_BIT, WITH_UNIT, quoted, tidy
from hingebox.table.columns import NUMBERS_THAT_ARE_NOT_CODES
from hingebox_reference.arrays import MAX_LEVELS, Bools
from hingebox_reference.errors import InputError

SAMPLE_CELLS = 500
# Words are strays while there are few different ones, or they fill few of the rows.
FEW_WORDS = 10
RARE_SHARE = 0.1
# More levels than this, with figures in them, may be amounts or dates in an unknown spelling.
FEW_LEVELS = 6

OR_CATEGORICAL = ", or --categorical {!r} if the column holds categories"

_OPEN_ENDED = re.compile(r"\d+ ?(\+|(or )?more)|[<>]=? ?\d+|\d+ ?- ?\d+")
_FIGURE = re.compile(r"\b\d")
_CODE = re.compile(r"-?(0|[1-9][0-9]{0,14})")


def infer(column: TextColumn, spelling: Spelling, note: Note) -> Any:
    """Return the rows as numbers, booleans, dates, times or categories."""
    bare = column.without(GAPS_AMONG_NUMBERS)
    if not column.cells:
        return np.full(len(column.codes), np.nan)
    is_truth = all(cell.lower() in TRUTH_OR_BIT for cell in bare.cells)
    if is_truth and any(cell.lower() in TRUTH for cell in bare.cells):
        truth = np.array([TRUTH_OR_BIT[cell.lower()] for cell in bare.cells])
        return pd.arrays.BooleanArray(truth[bare.codes], bare.codes < 0)
    step = 1 + len(bare.cells) // SAMPLE_CELLS
    sample = bare.cells[::step]

    def mostly(test: Callable[[str], bool]) -> bool:
        """Say whether most of the different cells pass, or those of most rows."""
        passed = np.array(list(map(test, sample)), dtype=bool)
        if passed.all() or not passed.any():
            return bool(passed.any())
        counts = bare.counts()[::step]
        return bool(2 * passed.sum() > len(sample) or 2 * counts[passed].sum() > counts.sum())

    advice = OR_CATEGORICAL.format(column.name)
    if mostly(is_date) and _are_dates(bare, lost := np.isnat(moments := spelling.dates(bare))):
        refuse_strays(bare, lost, "date", advice)
        note_dates(column.name, spelling, note)
        return bare.spread(moments)
    if mostly(is_time):
        times = spelling.convert(bare, "duration", advice)
        note(f"Read {column.name!r} as hours and minutes. As an input, it counts in days.")
        return times
    _refuse_units(bare, sample)
    if any(map(is_number, sample)):
        values = spelling.numbers(bare)
        words = np.isnan(values)
        if not words.any():
            _note_spelling(bare, spelling, note)
            return bare.spread(values)
        if _are_strays(bare, words) and not is_id_name(column.name):
            refuse_strays(bare, words, "number", advice)
        if words.mean() <= 0.5 or 5 * bare.counts()[~words].sum() >= bare.counts().sum():
            note(f"Read {column.name!r} as text, not as numbers: {bare.point_at(words)}.")
    elif FEW_LEVELS < len(bare.cells) <= len(bare.codes) / 2 and all(map(_FIGURE.search, sample)):
        note(f"Read {column.name!r} as categories: {quoted(sample[0])} is no number or full date.")
    return column.categories()


def note_dates(name: str, spelling: Spelling, note: Note) -> None:
    order = spelling.orders.get(name)
    note(f"Read {name!r} as dates{', ' + ORDER_WORDS[order] if order else ''}.")


def distinct_words(pieces: Sequence[Any]) -> Any:
    """Return text that has too many values to be categories, unread. For other text, None."""
    if sum(map(len, pieces)) < 2 * MAX_LEVELS or any(map(_is_packed, pieces)):
        return None
    cells = pd.concat([pd.Series(piece, dtype=str, copy=False) for piece in pieces]).array
    if len(cells[:1000].unique()) < 500:
        return None
    if not any(len(cells[:n].unique()) > MAX_LEVELS + 1 for n in (MAX_LEVELS + 2, 2 * MAX_LEVELS)):
        return None
    spread = cells[np.linspace(0, len(cells) - 1, SAMPLE_CELLS // 2, dtype=int)]
    sample = [tidy(cell) for cell in spread.dropna()]
    tests = is_number, is_date, is_time, WITH_UNIT.fullmatch
    is_words = all(5 * sum(bool(test(cell)) for cell in sample) < len(sample) for test in tests)
    return cells if is_words else None


def as_categories(column: TextColumn) -> Any:
    """Return declared categories. Whole numbers stay numbers, so that 2 sorts before 10."""
    if all(_CODE.fullmatch(cell.removesuffix(".0")) for cell in column.cells):
        return column.categories([int(cell.removesuffix(".0")) for cell in column.cells])
    return column.categories()


def _is_packed(cells: Any) -> bool:
    return isinstance(cells, pd.Categorical) or cells.dtype.kind == "S"


def _are_dates(column: TextColumn, lost: Bools) -> bool:
    """Tell dates with a few mistakes from codes such as 12-34-56, or seasons such as 2019-20."""
    cells = [column.cells[at] for at in np.flatnonzero(lost)]
    if any(map(YEAR_AND_MONTH.fullmatch, cells)):
        return False
    return 2 * sum(map(is_date, cells)) <= len(column.cells)


def _are_strays(column: TextColumn, words: Bools) -> bool:
    """Tell a damaged column of numbers from levels such as 1, 2, "many", and from mixed codes."""
    counts = column.counts()
    n_word_rows, n_rows = int(counts[words].sum()), int(counts.sum())
    is_rare = n_word_rows <= RARE_SHARE * n_rows or (n_word_rows == 1 and n_rows > 2)
    if (~words).sum() > NUMBERS_THAT_ARE_NOT_CODES:
        return is_rare or bool(words.sum() <= FEW_WORDS)
    texts = (cell for cell, is_word in zip(column.cells, words, strict=True) if is_word)
    return is_rare and not all(map(_OPEN_ENDED.fullmatch, texts))


def _refuse_units(column: TextColumn, sample: list[str]) -> None:
    """Measurements such as "12 kg" would otherwise pass for IDs or for many categories."""
    if len(sample) <= NUMBERS_THAT_ARE_NOT_CODES:
        return
    found = (WITH_UNIT.fullmatch(cell) for cell in sample if not is_number(cell))
    for unit, count in Counter(match[1] for match in found if match).most_common(1):
        if 2 * count > len(sample):
            place = column.point_at(np.array([cell.endswith(unit) for cell in column.cells]))
            raise InputError(
                f"Column {column.name!r} holds numbers with a unit: {place}. Remove {unit!r} from "
                f"its cells, or pass --drop {column.name!r} or --categorical {column.name!r}."
            )


def _note_spelling(column: TextColumn, spelling: Spelling, note: Note) -> None:
    """Show one cell with its value, if the column's spelling leaves room for doubt."""
    mark = spelling.marks.get(column.name)
    signs = "%(" + ("" if mark is None else ",." if mark != spelling.usual_mark else ",")
    for cell in column.cells[:SAMPLE_CELLS]:
        if any(sign in cell for sign in signs) or cell.endswith("-"):
            value = spelling.numbers(column._replace(cells=[cell]))[0]
            note(f"Read {column.name!r} as numbers: {quoted(cell)} is {value:.15g}.")
            return
