"""The text of CSV cells, kept from running as a formula."""

import pandas as pd

from hingebox.reading.numbers import is_plain

_FORMULA_STARTS = tuple("=+-@\t\r\uff1d\uff0b\uff0d\uff20")


def safe_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    start = text.lstrip(" \n")
    runs = start.startswith(_FORMULA_STARTS) and len(start) > 1 and not is_plain(start, ".")
    return "'" + text if runs else text


def csv_cell(text: str, separator: str = ",") -> str:
    # A spreadsheet may split at semicolons or tabs whatever the file's separator is.
    if separator in text or any(mark in text for mark in '";\t\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def clock_text(duration: pd.Timedelta) -> str:
    """Write hours, minutes and seconds, such as 26:15:00.5."""
    whole, rest = divmod(abs(duration), pd.Timedelta(seconds=1))
    minutes, seconds = divmod(whole, 60)
    sign, fraction = "-" * (duration.days < 0), f".{rest.value:09}".rstrip("0.")
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}{fraction}"
