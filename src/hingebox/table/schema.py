"""What a fit learned about the caller's columns and target, and how to write their values."""

import math
from datetime import datetime, timedelta
from difflib import get_close_matches
from numbers import Integral
from typing import Literal, NamedTuple

from hingebox.text import count_of, paragraph, printable, short_names
from hingebox_reference.errors import InputError
from hingebox_reference.weights import WeightKind

Label = bool | int | float | str
ColumnKind = Literal["number", "boolean", "date", "duration", "category"]

SECONDS_PER_DAY = 86_400


class Column(NamedTuple):
    """Booleans are encoded as 0 and 1, dates as days since 1970 in UTC, and durations as days."""

    name: str
    kind: ColumnKind = "number"
    levels: tuple[Label, ...] = ()
    is_empty: bool = False
    """Training saw only gaps, which say nothing about the kind; so later cells may be of any."""

    @property
    def labels(self) -> tuple[Label, ...]:
        """What 0, 1, ... stand for, in a category or a boolean. Other kinds have none."""
        return (False, True) if self.kind == "boolean" else self.levels

    def describe(self, value: float, scale: float = 0.0) -> str:
        """Write an encoded value, to about a millionth of `scale` (such as the column's range)."""
        if self.kind == "category":
            return str(self.levels[int(value)])
        if self.kind == "boolean":
            return str(bool(value))
        if isinstance(moment := self.as_time(value, timedelta(seconds=1)), datetime):
            return moment.isoformat().removesuffix("T00:00:00")
        return format_number(value, scale)

    def as_time(self, value: float, step: timedelta) -> datetime | timedelta | None:
        """Decode a date or duration to a whole `step`. None for other kinds, and far values."""
        if self.kind not in ("date", "duration") or not -700_000 < value < 2_900_000:
            return None
        elapsed = step * round(value * (timedelta(days=1) // step))
        return datetime(1970, 1, 1) + elapsed if self.kind == "date" else elapsed

    def with_unit(self, text: str) -> str:
        return f"{text} days" if self.kind == "duration" else text


class Target(NamedTuple):
    names: tuple[str, ...] = ("y",)
    is_matrix: bool = False
    """Whether y had two dimensions, as predictions then do."""
    classes: tuple[Label, ...] = ()
    class_dtype: str = "object"

    @property
    def output_endings(self) -> list[str]:
        """What follows "prediction", or "lower", in the name of each response's output column."""
        return ["", *(f"_{name}" for name in self.names[1:])]

    @property
    def prediction_names(self) -> list[str]:
        return [f"prediction{ending}" for ending in self.output_endings]

    @property
    def probability_names(self) -> list[str]:
        return [f"probability_{label}" for label in self.classes]


class Schema(NamedTuple):
    columns: tuple[Column, ...]
    is_named: bool
    """Whether the names are the caller's. If so, frames are matched to them by name."""
    target: Target
    n_rows: int
    """The rows of positive weight."""
    effective_rows: float
    weight_kind: WeightKind | None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def title(self, method: str, detail: str = "") -> str:
        """Return the first line of a summary."""
        task = "classification" if self.target.classes else "regression"
        first, *others = self.target.names
        target = count_of(len(others) + 1, "response") if others else first
        title = f"{method} {task} of {target} on {self.describe_rows()}"
        return printable(f"{title}: {detail}" if detail else title)

    def left_out_lines(self, columns: tuple[int, ...], reason: str) -> list[str]:
        names = ", ".join(self.columns[at].name for at in columns)
        return paragraph(f"Left out, for {reason}: {names}.")

    def with_names(self, names: list[str]) -> Schema:
        pairs = zip(self.columns, names, strict=True)
        return self._replace(columns=tuple(column._replace(name=name) for column, name in pairs))

    def with_short_names(self, most: int) -> Schema:
        return self.with_names(short_names(self.names, most))

    def describe_rows(self) -> str:
        rows = count_of(self.n_rows, "row")
        if self.weight_kind is None:
            return rows
        return f"{rows}, weights read as {self.weight_kind} (N = {self.effective_rows:,.10g})"


def find_column(names: list[str], wanted: object, purpose: str) -> int:
    """Return the position of a column that is given by name or by position."""
    if isinstance(wanted, Integral) and not isinstance(wanted, bool):
        if 0 <= int(wanted) < len(names):
            return int(wanted)
        raise InputError(f"{purpose} names column {wanted}, but there are {len(names)} columns.")
    if wanted in names:
        return names.index(str(wanted))
    close = get_close_matches(str(wanted), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"{purpose} names the column {wanted!r}, which the table lacks.{hint}")


def format_number(value: float, scale: float = 0.0, digits: int = 6) -> str:
    """Write a number to some digits, and more where it is large beside the scale that matters."""
    if 0.0 < scale < abs(value) < math.inf:
        digits = min(17, digits + int(math.log10(abs(value) / scale)))
    rounded = float(f"{value:.{digits}g}")
    return repr(rounded + 0.0).removesuffix(".0")


def shortest_number(value: float, slack: float, least_digits: int) -> str:
    """Write a number with the fewest digits that keep it within `slack` of itself."""
    texts = (format_number(value, digits=digits) for digits in range(least_digits, 17))
    close = (text for text in texts if abs(float(text) - value) < slack)
    return next(close, format_number(value, digits=17))
