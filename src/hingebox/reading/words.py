"""Cells and names as text: tidying, gaps, and matching what a user typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from hingebox_reference.errors import InputError

GAPS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"}
)
# The others can be real levels of a text column, so they are gaps only among numbers and dates.
GAPS_AMONG_NUMBERS = GAPS.union(
    {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "None", "na", "Na", "n.a.", "N.A.", "NAN"},
    {"Null", "-nan"},
)
TRUTH = {"true": True, "false": False}
TRUTH_OR_BIT = TRUTH | {"1": True, "0": False, "1.0": True, "0.0": False}
TOTAL_WORDS = (
    "(?:grand |sub-?)?totals?|sum|average|mean|(?:zwischen|gesamt)?(?:summe|ergebnis)|gesamt"
    "|mittelwert|totale|(?:sub|eind)?totaal|moyenne|somme|suma|summa|razem|итого|合計|合计|总计"
)
WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d\s.,][^\d\s]{0,9})")

_PADDING = " \t\r\n\0\ufeff\u200b"


def tidy(cell: str) -> str:
    """Remove padding, and give accents and spaces one spelling."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\u202f", " ")
    return cell.strip(_PADDING)


def loose(name: str) -> str:
    """Return what is left of a name when case and spacing do not count."""
    return " ".join(tidy(name).casefold().split())


def quoted(text: object) -> str:
    """Quote a cell for a message of one line."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def find_name(names: Sequence[str], wanted: str, asker: str) -> str:
    """Return the column that is meant: the one of that name, or the only one in another case."""
    if wanted in names:
        return wanted
    matches = [name for name in names if loose(name) == loose(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f"{asker} names {wanted!r}, which could be {_listed(matches, ' or ')}.")
    by_loose = {loose(name): name for name in names}
    close = get_close_matches(loose(wanted), by_loose, n=1)
    close += (name for name in by_loose if re.search(rf"\b{re.escape(loose(wanted))}", name))
    hint = f"Did you mean {by_loose[close[0]]!r}?" if close else f"It has {_listed(names, ', ')}."
    raise InputError(f"{asker} names the column {wanted!r}, which the file lacks. {hint}")


def find_names(names: Sequence[str], wanted: Iterable[str], asker: str) -> list[str]:
    return list(dict.fromkeys(find_name(names, part, asker) for part in split_names(names, wanted)))


def split_names(names: Sequence[str], wanted: Iterable[str]) -> list[str]:
    """An item that is no column's name may list names between commas."""
    found: list[str] = []
    for item in wanted:
        is_name = "," not in item or loose(item) in map(loose, names)
        found += [item] if is_name else filter(None, map(tidy, item.split(",")))
    return found


def _listed(names: Sequence[str], joint: str) -> str:
    shown = joint.join(map(quoted, names[:8]))
    return shown if len(names) <= 8 else f"{shown} and {len(names) - 8:,} more"
