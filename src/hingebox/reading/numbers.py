"""Numbers as people write them: decimal commas, groups of digits, currencies and per cents."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from hingebox_reference.arrays import Floats

OTHER_MARK = {".": ",", ",": "."}
CURRENCY = re.compile(r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪]")

_SWAP_MARKS = str.maketrans(".,", ",.")
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}(?:([, '\u2019])[0-9]{3}(?:\1[0-9]{3})*|(?:,[0-9]{2})+,[0-9]{3})"
    r"(?:\.[0-9]*)?"
)
_GROUP_MARKS = re.compile(r"[, '\u2019]")


def is_plain(cell: str, mark: str) -> bool:
    """Say whether pandas reads a cell as a number by itself."""
    return _PLAIN.fullmatch(cell if mark == "." else cell.translate(_SWAP_MARKS)) is not None


def are_plain(cells: Iterable[str], mark: str) -> bool:
    if mark == ",":
        cells = (cell.translate(_SWAP_MARKS) for cell in cells)
    return all(map(_PLAIN.fullmatch, cells))


def is_number(cell: str) -> bool:
    return bool(
        _PLAIN.fullmatch(cell) or _plain_form(cell) or _plain_form(cell.translate(_SWAP_MARKS))
    )


def evident_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of most of the cells that can be read in only one way."""
    lead = 0
    for cell in cells:
        if "." in cell or "," in cell:
            lead += bool(_plain_form(cell)) - bool(_plain_form(cell.translate(_SWAP_MARKS)))
            if abs(lead) > 200:
                break
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(cells: Sequence[str], mark: str) -> Floats:
    """Return each cell's value with this decimal mark, or NaN. pandas converts all the digits."""
    if mark == ",":
        cells = [cell.translate(_SWAP_MARKS) for cell in cells]
    forms = [cell if _PLAIN.fullmatch(cell) else _plain_form(cell) or "nan" for cell in cells]
    # The last cell keeps pandas from trying whole numbers, which overflow.
    values = pd.to_numeric(np.array([*forms, "0.5"], dtype=object), errors="coerce")
    return np.array(values[:-1], dtype=np.float64)


def _plain_form(cell: str) -> str | None:
    """Rewrite a number that has a decimal point as a program would write it."""
    if not cell.isascii():
        # Only the wide forms: NFKC would also turn a superscript into a digit.
        wide = (unicodedata.normalize("NFKC", c) if "\uff00" < c < "\uff5f" else c for c in cell)
        cell = "".join(wide).replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
        cell = cell.replace("\N{THIN SPACE}", " ")
    if _has_outer_currency(cell):
        cell = CURRENCY.sub("", cell, count=1).strip()
        cell = "0" if cell == "-" else cell  # as a spreadsheet's accounting format writes it
    if cell[:1] == "(" and cell[-1:] == ")":
        cell = "-" + cell[1:-1].strip()
    elif cell[-1:] == "-":
        cell = "-" + cell[:-1]
    exponent = "e-2" if cell[-1:] == "%" else ""
    cell = cell[:-1].rstrip() if exponent else cell
    if _GROUPED.fullmatch(cell):
        cell = _GROUP_MARKS.sub("", cell)
    return cell + exponent if _PLAIN.fullmatch(cell + exponent) else None


def _has_outer_currency(cell: str) -> bool:
    found = CURRENCY.search(cell)
    return bool(found and (found.start() <= 1 or found.end() >= len(cell) - 1))
