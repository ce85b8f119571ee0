"""Which columns are inputs, and which only name or describe their rows."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.levels import in_one_case
from hingebox.reading.settings import Note, Reading
from hingebox.reading.words import find_name, find_names, loose
from hingebox.table.schema import Schema
from hingebox.text import count_of
from hingebox_reference.arrays import MAX_LEVELS
from hingebox_reference.errors import InputError

LEAST_ROWS = 5

_EMPTY = "is empty"
_COUNTS = "numbers the rows"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")
_NO_NAME = re.compile(r"column 1|Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_\d+__")
_ENDS_LIKE_ID = re.compile(r"(?i)(a|o|b|ac|lip|flu|liqu|sol|val|hum|cov|gr|hybr)id$")
_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "identifier", "rowid", "rownames", "rownum"}
_COUNTER_WORDS = {"#", "no", "nr", "num", "number", "index", "idx", "row", "record", "obs"}
_COUNTER_WORDS |= {"observation", "case", "serial", "code", "subject", "patient", "respondent"}
_COUNTER_WORDS |= {"ref", "reference", "invoice", "phone", "sku"}
_TIME_WORDS = {"t", "x", "time", "step", "period", "epoch", "cycle", "trial", "round", "trend"}
_TIME_WORDS |= {"second", "minute", "hour", "day", "doy", "week", "month", "quarter", "year", "age"}
_TIME_WORDS |= {"rank", "dose", "depth", "distance", "size", "length", "level", "position"}


def find_inputs(names: list[str], schema: Schema, others: Collection[str] = ()) -> list[str]:
    """Return the file's column for each of a model's inputs: by name, or else all but `others`."""
    present = set(names)
    if not schema.is_named and not present.issuperset(schema.names):
        rest = [name for name in names if name not in others]
        if len(rest) != len(schema.columns):
            raise InputError(
                f"The model's {count_of(len(schema.columns), 'input')} had no names, so the file "
                f"needs just as many columns, in the same order. It has {len(rest)}."
            )
        return rest
    found = [n if n in present else find_name(names, n, "The model") for n in schema.names]
    name, count = Counter(found).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The model has {count} inputs named like {name!r}, and the file has only one."
        )
    return found


def input_columns(
    frame: pd.DataFrame, reading: Reading, note: Note, others: Collection[str] = ()
) -> pd.DataFrame:
    """Return the inputs: all but the `others` and the columns that are set aside with a note."""
    names = [name for name in frame.columns if name not in others]
    kept = set(find_names([*frame.columns, *reading.drop], reading.keep, "--keep"))
    declared = set(
        find_names([*frame.columns, *reading.drop], reading.categorical, "--categorical")
    )
    judged = set(names) - kept - declared
    reasons = {name: _reason(name, cells) for name, cells in frame.items() if name in judged}
    if all(reasons.get(name) for name in names):
        # With nothing else to go on, a column that counts up is the input.
        counters = (name for name in names if reasons[name] == _COUNTS and not is_id_name(name))
        reasons.update(dict.fromkeys(counters))
    for name, reason in reasons.items():
        if reason:
            advice = "" if reason == _EMPTY else f" To use it, pass --keep {name!r}."
            note(f"Set aside {name!r}, which {reason}.{advice}")
    inputs = [name for name in names if not reasons.get(name)]
    if not inputs:
        raise InputError("The file has no column left to use as an input.")
    chosen = frame[inputs]
    for name, kind in zip(inputs, chosen.dtypes, strict=True):
        if isinstance(kind, pd.CategoricalDtype) and name not in declared:
            chosen[name] = in_one_case(frame[name], note)
        elif kind.kind in "if" and name in judged and _ID_WORDS.intersection(_words(name)[-1:]):
            note(f"Read {name!r} as numbers. If they are codes, use --categorical or --drop.")
        elif "date" in name.lower() and _holds_serial_dates(chosen[name]):
            note(f"Read {name!r} as numbers. If they are dates, save them like 2024-01-31.")
    return chosen


def mostly_unique(cells: pd.Series[Any]) -> bool:
    """Say whether the values of a text column have fewer than two rows each, on average."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return True  # the reader found too many values to code
    if 2 * len(cells.array.categories) <= np.count_nonzero(is_filled := cells.array.codes >= 0):
        return False
    codes = cells.array.codes[is_filled]
    counts = np.bincount(codes)
    n_single, n_values = int((counts == 1).sum()), int(np.count_nonzero(counts))
    return n_single == len(codes) >= LEAST_ROWS or (n_single > 10 and 2 * n_values > len(codes))


def _reason(name: str, cells: pd.Series[Any]) -> str | None:
    if pd.isna(cells.iat[0]) and cells.isna().all():
        return _EMPTY
    if cells.dtype.kind == "O":
        return _text_reason(cells)
    if cells.dtype.kind not in "iuf" or len(cells) < LEAST_ROWS:
        return None
    return _numeric_reason(name, cells.to_numpy())


def _text_reason(cells: pd.Series[Any]) -> str | None:
    texts = cells.cat.categories if isinstance(cells.dtype, pd.CategoricalDtype) else cells
    first = islice(filter(pd.notna, texts.array), 100)
    is_prose = np.mean([str(text).count(" ") for text in first]) >= 3
    if mostly_unique(cells) or len(texts) > MAX_LEVELS:
        return "holds free text" if is_prose else "holds IDs or names"
    is_remarks = is_prose and len(texts) == cells.count() < len(cells) / 2
    return "holds free text" if is_remarks else None


def _numeric_reason(name: str, values: Any) -> str | None:
    words = _words(name)
    if values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1:
        is_time = name != "X" and any(word.removesuffix("s") in _TIME_WORDS for word in words)
        if (np.diff(values) == 1).all() and (is_id_name(name) or not is_time):
            return _COUNTS
    is_counter_name = bool(words) and words[-1] in _COUNTER_WORDS
    is_id = is_id_name(name) or (name[-2:].lower() == "id" and not _ENDS_LIKE_ID.search(name))
    if not is_id and not is_counter_name:
        return None
    values = values[~np.isnan(values)]
    n_distinct = len(pd.unique(values))
    if (values != np.floor(values)).any() or n_distinct < max(LEAST_ROWS, 0.9 * len(values)):
        return None
    # "Price index" and "cell number" are measurements, unless their values look issued.
    low, high = float(values.min()), float(values.max())
    is_run = n_distinct == len(values) and high - low < 1.2 * len(values)
    is_code = low >= 1e5 and high < 10 * low and words[-1:] != ["index"]
    return "holds IDs" if is_id or is_run or is_code else None


def _holds_serial_dates(cells: pd.Series[Any]) -> bool:
    """Know a spreadsheet's days since 1900, from 1954 to 2064, and dates such as 20240131."""
    ranges = (20_000, 60_000), (19e6, 21e6)
    return cells.dtype.kind in "if" and any(a < cells.min() <= cells.max() < b for a, b in ranges)


def is_id_name(name: str) -> bool:
    words = _words(name)
    if _NO_NAME.fullmatch(name) or loose(name) in ("row", "index", "#", "row names", "row.names"):
        return True
    return bool(words) and (words[-1] in _ID_WORDS or words[0] == "id")


def _words(name: str) -> list[str]:
    """Split "PassengerId" and "row_no" into their words."""
    return [word.lower() for word in _WORD.findall(name)]
