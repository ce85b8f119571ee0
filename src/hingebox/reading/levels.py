"""Categories that are typed in several ways, or that look like numbers or gaps."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from hingebox.reading.settings import Note
from hingebox.reading.words import loose, quoted

_DIGITS = re.compile(r"0[0-9]{2,}")
_NARROW = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_CAPITALS = re.compile(r"[A-Z]{2,5}")


def in_one_case(cells: pd.Series[Any], note: Note) -> pd.Series[Any]:
    """Join levels such as Yes, yes and YES. Short codes and others such as hId stay apart."""
    labels = cells.cat.categories.tolist()
    if len(set(map(gist, labels))) == len(labels):
        return cells
    counts, commonest, meant = cells.value_counts().to_dict(), dict[str, str](), {}
    for label in sorted(labels, key=lambda label: (-counts[label], label)):
        is_word = len(gist(label)) > 2 or gist(label) == "no"
        is_usual = all(
            w in (w.lower(), w.upper(), w.capitalize(), w.title()) for w in label.split()
        )
        meant[label] = commonest.setdefault(gist(label), label) if is_word and is_usual else label
    if changed := next((label for label in meant if meant[label] != label), None):
        note(
            f"In {cells.name!r}, read {quoted(changed)} as {quoted(meant[changed])}. To keep them "
            f"apart, pass --categorical {cells.name!r}."
        )
    seen: dict[str, str] = {}
    for label in meant.values():
        if (first := seen.setdefault(gist(label), label)) != label:
            note(f"In {cells.name!r}, {quoted(first)} and {quoted(label)} count as different.")
            break
    return cells.map(meant).astype("category")


def note_codes(
    frame: pd.DataFrame, first_cells: Mapping[str, Sequence[str]], gaps: Collection[str], note: Note
) -> None:
    """Point out numbers with a zero in front, as postcodes have, and NA among codes such as EU."""
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    for name, cells in first_cells.items():
        kind = kinds.get(name)
        if kind in ("i", "f") and (code := next(filter(_DIGITS.fullmatch, cells), None)):
            note(f"Read {name!r} as numbers. If {code!r} is a code, pass --categorical {name!r}.")
        is_lost = kind == "O" and "NA" in gaps and "NA" in cells
        if is_lost and all(map(_CAPITALS.fullmatch, filter(None, cells))):
            note(f"In {name!r}, read 'NA' as a gap. If it is a code, pass --not-na NA.")


def is_padded(cell: str) -> bool:
    """Say whether a cell is digits with a zero in front."""
    return cell.isdecimal() and cell.startswith("0") and len(cell) > 1


def may_be_padded(first_cells: Sequence[str], gaps: Collection[str]) -> bool:
    """Say whether a column has such cells, or has a few codes of one width and so may later."""
    cells = {cell for cell in first_cells if cell not in gaps}
    widths = set(map(len, cells))
    are_codes = len(widths) == 1 and widths != {1} and 2 * len(cells) <= len(first_cells)
    return any(map(is_padded, cells)) or (are_codes and all(map(str.isdecimal, cells)))


def gist(label: str) -> str:
    """Return a label without its case, spacing, width and final stop."""
    return loose(label.translate(_NARROW)).rstrip(".")
