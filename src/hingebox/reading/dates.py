"""Dates and times of day as people write them."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

ORDERS = ("dmy", "mdy", "ymd")
ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
YEAR_AND_MONTH = re.compile(r"\d{4}-\d\d", re.ASCII)
FIRST_SHORT_YEAR = "40"

_MONTH_NAMES = "january february march april may june july august september october november"
_MONTHS = {
    spelling: str(number)
    for number, name in enumerate([*_MONTH_NAMES.split(), "december"], 1)
    for spelling in (name, name[:3], name[:4], f"m{number:02}")
} | {"q1": "1", "q2": "4", "q3": "7", "q4": "10"}
_CLOCK = r"(\d{1,4}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)?"
_TIME = re.compile(_CLOCK, re.ASCII | re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ][\d:.]+(?:Z|[-+][\d:]+)?)?)?", re.ASCII)
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<date>\d{1,4}(?P<mark>[-/])\d\d?(?P=mark)\d{1,4}|\d\d?\. ?\d\d?\. ?\d{4}"
    r"|(?:\d\d|\d{4})\.\d\d\.\d\d"
    r"|(?:\d\d?(?:st|nd|rd|th|\.)?[- /]?)?[a-z]{3,9}\.?[- /]?(?:\d\d?(?:st|nd|rd|th)?,?[- /])?"
    r"(?:\d{4}|\d\d)|\d\d?/\d{4}|\d{4}/\d\d?"
    r"|(?:19|20)\d\d[- ]?(?:q\d|m\d\d|[a-z]{3,9})|q\d[- /](?:19|20)\d\d)"
    rf"(?:(?:,? +|t|:| at )(?P<time>{_CLOCK}) ?(?P<zone>z|utc|gmt|[-+]\d\d:?\d\d)?)?",
    re.ASCII,
)
_FIELD = re.compile(r"[qm]?\d+|[a-z]{3,}")


def is_date(cell: str) -> bool:
    """Say whether a cell has the shape of a date, whether or not the calendar has that day."""
    return _iso_form(cell, "dmy") != "NaT" or _iso_form(cell, "ymd") != "NaT"


def is_time(cell: str) -> bool:
    return _seconds(cell) is not None


def parse_dates(cells: Sequence[str], order: str) -> NDArray[np.datetime64]:
    """Return each cell's moment in UTC, or NaT. `order` settles only what a cell leaves open."""
    forms = [cell if _ISO.fullmatch(cell) else _iso_form(cell, order) for cell in cells]
    moments = pd.to_datetime(forms, format="ISO8601", errors="coerce", utc=True, cache=False)
    return np.array(moments.tz_localize(None).as_unit("us"), dtype="datetime64[us]")


def needs_order(cells: Sequence[str]) -> bool:
    return not all(cell[:4].isdigit() for cell in cells)


def parse_times(cells: Sequence[str]) -> NDArray[np.timedelta64]:
    """Return each time of day or duration, such as 9:30 PM or 26:15:00, or NaT."""
    seconds = np.array([_seconds(cell) for cell in cells], dtype=np.float64)
    return np.array(pd.to_timedelta(seconds, unit="s").as_unit("us"), dtype="timedelta64[us]")


def _seconds(cell: str) -> float | None:
    if not (found := _TIME.fullmatch(cell)):
        return None
    hours, minutes, half = int(found[1]), int(found[2]), (found[4] or "").lower()
    seconds = float((found[3] or "0").replace(",", "."))
    if minutes >= 60 or seconds >= 60 or (half and not 1 <= hours <= 12):
        return None
    if half:
        hours = hours % 12 + 12 * (half == "pm")
    return 3600 * hours + 60 * minutes + seconds


def _iso_form(cell: str, order: str) -> str:
    if _ISO.fullmatch(cell):
        return cell
    found = _DATE.fullmatch(cell.lower())
    if not found or not (fields := _year_month_day(found["date"], order)):
        return "NaT"
    year, month, day = fields
    if len(year) == 2:
        year = ("20" if year < FIRST_SHORT_YEAR else "19") + year
    date = f"{year}-{month:0>2}-{day:0>2}"
    if not found["time"]:
        return date
    clock = _iso_clock(found["time"], found["zone"] or "z")
    return f"{date}T{clock}" if clock else "NaT"


@lru_cache(1 << 12)
def _iso_clock(time: str, zone: str) -> str | None:
    if (seconds := _seconds(time)) is None:
        return None
    zone = zone if zone[0] in "+-" else ""
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:09.6f}{zone}"


@lru_cache(1 << 15)
def _year_month_day(date: str, order: str) -> tuple[str, str, str] | None:
    fields = _FIELD.findall(date)
    if name := next((field for field in fields if field[0].isalpha()), None):
        fields.remove(name)
        # "Jan-24" could be a day or a year.
        if name not in _MONTHS or (len(fields) == 1 and len(fields[0]) != 4) or len(fields) > 2:
            return None
        return fields[-1], _MONTHS[name], fields[0] if len(fields) == 2 else "1"
    if len(fields) == 2:
        month, year = sorted(fields, key=len)
        return year, month, "1"
    if len(fields[0]) == 4:
        order = "ymd"
    year, month, day = (fields[order.index(letter)] for letter in "ymd")
    return (year, month, day) if len(year) in (2, 4) and len(month + day) <= 4 else None
