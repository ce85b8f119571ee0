"""A limit in the caller's names and values."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from hingebox.table.schema import Column, Label, shortest_number
from hingebox.text import printable
from hingebox_reference.prim.limits import Limit
from hingebox_reference.prim.rotation import Rotation

Side = int | float | datetime | timedelta

LEAST_DIGITS = 4
MICROSECONDS_PER_DAY = 86_400_000_000
# A day, a minute, a second and a millisecond.
TIME_UNITS = (MICROSECONDS_PER_DAY, 60_000_000, 1_000_000, 1000)
LONG_LIST = 6


class BoxLimit(NamedTuple):
    """What a box admits in one column. Sides are inclusive, and None where they are free."""

    low: Side | None
    high: Side | None
    levels: tuple[Label, ...] | None
    """For a text, categorical or boolean column; empty for any column if only gaps are in."""
    missing: bool
    """Whether gaps, and levels that training did not see, are admitted."""
    text: str

    def __str__(self) -> str:
        return self.text


def public_limit(limit: Limit, column: Column) -> BoxLimit:
    levels: tuple[Label, ...] | None = None
    if limit.levels is not None:
        levels = tuple(column.levels[level] for level in limit.levels)
    elif limit.low > limit.high:
        levels = ()
    elif column.kind == "boolean":
        levels = tuple(
            flag for at, flag in enumerate(column.labels) if limit.low <= at <= limit.high
        )
    if levels is not None:
        text = _level_text(column, levels, limit.gaps)
        return BoxLimit(None, None, levels, limit.gaps, printable(text))
    low, high = (_side(value, column) for value in (limit.low, limit.high))
    return BoxLimit(low, high, None, limit.gaps, printable(_range_text(limit, column)))


def join_limits(limits: list[BoxLimit]) -> str:
    if len(limits) < 2:
        return str(limits[0]) if limits else "all rows"
    return " and ".join(f"({x})" if x.missing and x.levels != () else str(x) for x in limits)


def side_text(value: float, slack: float, column: Column) -> str:
    """Write a side with the fewest digits that select the same training rows."""
    if isinstance(_side(value, column), datetime):
        rounded = (round(value * MICROSECONDS_PER_DAY / unit) * unit for unit in TIME_UNITS)
        days = (count / MICROSECONDS_PER_DAY for count in rounded)
        moment = _side(next((day for day in days if abs(day - value) < slack), value), column)
        return str(moment).removesuffix(" 00:00:00")
    return column.with_unit(shortest_number(value, slack, LEAST_DIGITS))


def component_terms(rotation: Rotation, place: int) -> list[tuple[int, float, float]]:
    """Return the column, slope and centre of each term of the component at a place."""
    slopes = rotation.slopes[rotation.columns.index(place)].tolist()
    terms = zip(rotation.columns, slopes, rotation.centres.tolist(), strict=True)
    return [term for term in terms if term[1]]


def _side(value: float, column: Column) -> Side | None:
    if not math.isfinite(value):
        return None
    if (time := column.as_time(value, timedelta(microseconds=1))) is not None:
        return time
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _range_text(limit: Limit, column: Column) -> str:
    name = column.name
    low, high = (
        side_text(value, limit.slack, column) if math.isfinite(value) else ""
        for value in (limit.low, limit.high)
    )
    if not low and not high:
        return f"{name} is present"
    if low and high:
        text = f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}"
    else:
        text = f"{name} >= {low}" if low else f"{name} <= {high}"
    return text + " or missing" * limit.gaps


def _level_text(column: Column, levels: tuple[Label, ...], gaps: bool) -> str:
    admitted = set(levels)
    others = [level for level in column.labels if level not in admitted]
    if not levels:
        return f"{column.name} is missing"
    if not others and not gaps:
        return f"{column.name} is present"
    if len(levels) > max(LONG_LIST, 2 * len(others)):
        text = f"{column.name} not in {{{', '.join(map(str, others))}}}"
        return text + (" or missing" if gaps else " and present")
    listed = f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(map(str, levels))}}}"
    return f"{column.name} {listed}" + " or missing" * gaps
