"""Reading a column of text as a known kind, and refusing a cell that is not of that kind."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hingebox.reading.dates import ORDER_WORDS, ORDERS, needs_order, parse_dates, parse_times
from hingebox.reading.layout import Layout
from hingebox.reading.numbers import CURRENCY, OTHER_MARK, parse_numbers
from hingebox.reading.settings import Reading
from hingebox.reading.text_column import TextColumn
from hingebox.reading.words import GAPS_AMONG_NUMBERS, TRUTH_OR_BIT, quoted
from hingebox_reference.arrays import MAX_MAGNITUDE, Bools, Floats
from hingebox_reference.errors import InputError

# Dates with short years that lie so far apart may well be neighbours across the century's cut.
LONGEST_SHORT_SPAN = np.timedelta64(75 * 365, "D")


class Spelling:
    """How one file writes its values. What a column has shown holds for its later blocks too."""

    def __init__(self, reading: Reading, layout: Layout | None) -> None:
        self.reading = reading
        self.gaps = reading.gaps
        self.marks: dict[str, str] = {}
        self.orders: dict[str, str] = {}
        self.usual_mark = layout.mark if layout else reading.decimal or "."
        self._is_mark_evident = not layout or bool(layout.decimal) or layout.separator == ","

    def text(self, name: str, rows: Any, *pieces: Any) -> TextColumn:
        return TextColumn.of(name, rows, pieces, self.gaps)

    def convert(self, column: TextColumn, kind: str, advice: str = "") -> Any:
        """Return a value of this kind for each row."""
        column = column.without(GAPS_AMONG_NUMBERS)
        values: Any
        if kind == "date":
            values = self.dates(column)
        elif kind == "duration":
            values = parse_times(column.cells)
        elif kind == "boolean":
            values = np.array([TRUTH_OR_BIT.get(cell.lower()) for cell in column.cells], np.float64)
        else:
            values = self.numbers(column)
        refuse_strays(column, pd.isna(values), kind, advice)
        return column.spread(values)

    def numbers(self, column: TextColumn) -> Floats:
        """Return the value of each different cell, or NaN."""
        settled = self.reading.decimal or self.marks.get(column.name)
        mark = settled or self.usual_mark
        values, joined = parse_numbers(column.cells, mark), "\n".join(column.cells)
        if not settled and OTHER_MARK[mark] in joined:
            others = parse_numbers(column.cells, OTHER_MARK[mark])
            lead = int(np.isnan(others).sum() - np.isnan(values).sum())
            differ = (values != others) & ~np.isnan(values) & ~np.isnan(others)
            if lead < 0:
                mark, values = OTHER_MARK[mark], others
            elif lead == 0 and differ.any() and not self._is_mark_evident:
                raise InputError(
                    f"In column {column.name!r}, {column.point_at(differ)}, where the mark could "
                    "be decimal or group thousands. Pass --decimal . or --decimal ,"
                )
            self.marks[column.name] = mark
        currencies = list(dict.fromkeys(CURRENCY.findall(joined)))
        if len(currencies) > 1 and not np.isnan(values).any():
            second = np.array([currencies[1] in cell for cell in column.cells])
            raise InputError(
                f"Column {column.name!r} holds amounts in {currencies[0]}, but "
                f"{column.point_at(second)}. Convert them to one currency."
            )
        return values

    def dates(self, column: TextColumn) -> Any:
        """Return the moment of each different cell, or NaT."""
        moments = self._dates_in_order(column)
        if len(moments) > 1 and np.ptp(moments) > LONGEST_SHORT_SPAN:
            first, last = (column.cells[at] for at in (moments.argmin(), moments.argmax()))
            if not re.search(r"\d{4}", f"{first} {last}"):
                raise InputError(
                    f"In column {column.name!r}, {quoted(first)} and {quoted(last)} leave the "
                    "century in doubt. Save the dates with years of four digits."
                )
        return moments

    def _dates_in_order(self, column: TextColumn) -> Any:
        settled = self.reading.date_order or self.orders.get(column.name)
        if settled or not needs_order(column.cells):
            return parse_dates(column.cells, settled or "ymd")
        # Dots go with the day first, and a short year comes first only between hyphens.
        sample = next(cell for cell in column.cells if not cell[:4].isdigit())[:5]
        orders = ORDERS[:1] if "." in sample else ORDERS if "-" in sample else ORDERS[:2]
        # An order that fails on the first cells is no rival to one that reads them all.
        first = column.cells[:100]
        fit = [order for order in orders if not np.isnat(parse_dates(first, order)).any()]
        if len(fit) == 1 and not np.isnat(moments := parse_dates(column.cells, fit[0])).any():
            self.orders[column.name] = fit[0]
            return moments
        readings = {order: parse_dates(column.cells, order) for order in orders}
        n_lost = {order: np.isnat(moments).sum() for order, moments in readings.items()}
        best, *rivals = (order for order in orders if n_lost[order] == min(n_lost.values()))
        for rival in rivals:
            differ = readings[best].view(np.int64) != readings[rival].view(np.int64)
            if differ.any() and not n_lost[best]:
                raise InputError(
                    f"In column {column.name!r}, {column.point_at(differ)}, which could be "
                    f"{ORDER_WORDS[best]} or {ORDER_WORDS[rival]}. Pass --date-order {best} or "
                    f"--date-order {rival}."
                )
        if not rivals:
            self.orders[column.name] = best
        return readings[best]


def refuse_strays(column: TextColumn, stray: Bools, kind: str, advice: str = "") -> None:
    if not stray.any():
        return
    nouns = {"boolean": "true or false", "duration": "times"}.get(kind, kind + "s")
    n_more = int(column.counts()[stray].sum()) - 1
    more = f" ({n_more:,} more cells are not {nouns} either)" if n_more > 1 else ""
    word = quoted(column.first_of(stray)[1])
    raise InputError(
        f"Column {column.name!r} should hold {nouns}, but {column.point_at(stray)}{more}. Correct "
        f"the cell, or pass --na {word} if it marks a gap{advice}."
    )


def refuse_huge(name: str, rows: Any, values: Any) -> None:
    if values.dtype.kind == "f" and (
        np.fmax.reduce(values) > MAX_MAGNITUDE or np.fmin.reduce(values) < -MAX_MAGNITUDE
    ):
        first = int((np.abs(values) > MAX_MAGNITUDE).argmax())
        advice = "leave it empty" if np.isfinite(values[first]) else f"pass --na={values[first]}"
        raise InputError(
            f"In column {name!r}, row {rows[first]} has '{values[first]:g}', and numbers must be "
            f"finite and within {MAX_MAGNITUDE:g}. Correct the cell, or {advice} to make it a gap."
        )
