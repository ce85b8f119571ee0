"""The layout that all summaries share, and short forms of the caller's names."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from textwrap import wrap

from hingebox_reference.errors import InputError


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Align cells in columns: the first `left` of them to the left, and the rest to the right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if at < left else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def printable(text: str) -> str:
    """Escape line breaks and terminal codes in a caller's text."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def sql_quoted(text: str, mark: str = '"') -> str:
    """Write a caller's text as an SQL name, or between apostrophes as a string."""
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{text!r} holds a character that SQL cannot write.")
    return mark + text.replace(mark, mark * 2) + mark


def explained(error: float, total: float) -> float:
    """Return the share of a total error that a model removes, such as R²."""
    return 1.0 - error / total if 0.0 < total < math.inf else 0.0


def paragraph(text: str) -> list[str]:
    """Break a long line of a summary, such as a list of names."""
    return wrap(printable(text), 100, subsequent_indent="  ", break_on_hyphens=False)


def count_of(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shorten(text: str, most: int) -> str:
    """Cut a long text in the middle, since its end may be what sets it apart."""
    tail = most // 3
    return text if len(text) <= most else text[: most - tail - 1] + "…" + text[-tail:]


def short_names(names: list[str], most: int) -> list[str]:
    """Shorten names; those that would then read alike keep the part where they differ."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[shorten(name, most)].append(name)
    head, short = most // 4, {}
    for text, group in alike.items():
        if len(group) == 1:
            short[group[0]] = text
            continue
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*group, strict=False))
        start = max(head, len(list(shared)) - 4)
        for name in group:
            short[name] = f"{name[:head]}…{shorten(name[start:], most - head - 1)}"
    return [short[name] for name in names]
