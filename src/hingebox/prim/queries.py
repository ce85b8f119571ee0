"""A box as a pandas query, an SQL condition or JSON. All three hold the exact limits."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from hingebox.prim.study import Study
from hingebox.prim.wording import BoxLimit, Side, component_terms, public_limit
from hingebox.table.schema import Label
from hingebox.text import sql_quoted
from hingebox_reference.errors import InputError
from hingebox_reference.prim.limits import Limit, Limits


class Language(NamedTuple):
    name: Callable[[str], str]
    label: Callable[[Label], str]
    side: Callable[[str, str, Side], str]
    both: str
    either: str
    missing: str
    present: str
    among: str
    not_among: str
    """Also true of a gap."""


def _query_name(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"A pandas query cannot name the column {name!r}. Use box.contains(X).")
    return "`" + name.replace("`", "``") + "`"


def _query_label(label: Label) -> str:
    if not isinstance(label, str):
        return repr(label)
    # pandas looks for backticks before it reads strings, and escaped quotes confuse it there.
    parts = (f"\\x{ord(char):02x}" if char in "`'\"\\" else repr(char)[1:-1] for char in label)
    return "'" + "".join(parts) + "'"


def _query_side(cell: str, sign: str, side: Side) -> str:
    if isinstance(side, timedelta):
        return f"{cell}.dt.total_seconds() {sign} {side.total_seconds()!r}"
    return f"{cell} {sign} {side.isoformat() if isinstance(side, datetime) else side!r}"


def _sql_label(label: Label) -> str:
    return sql_quoted(label, "'") if isinstance(label, str) else repr(label).upper()


def _sql_side(cell: str, sign: str, side: Side) -> str:
    if isinstance(side, datetime):
        # Where dates are text, this holds whether or not a midnight is stored with its time.
        text = str(side).removesuffix(" 00:00:00") if sign == ">=" else str(side)
        return f"{cell} {sign} '{text}'"
    return f"{cell} {sign} {side / timedelta(days=1) if isinstance(side, timedelta) else side!r}"


QUERY = Language(
    name=_query_name,
    label=_query_label,
    side=_query_side,
    both=" and ",
    either=" or ",
    missing="{0}.isna()",
    present="{0}.notna()",
    among="{0}.isin([{1}])",
    not_among="not {0}.isin([{1}])",
)
SQL = Language(
    name=sql_quoted,
    label=_sql_label,
    side=_sql_side,
    both=" AND ",
    either=" OR ",
    missing="{0} IS NULL",
    present="{0} IS NOT NULL",
    among="{0} IN ({1})",
    not_among="({0} NOT IN ({1}) OR {0} IS NULL)",
)


def condition(box: Limits, study: Study, language: Language) -> str:
    tests = [_test(limit, study, language) for limit in box or (Limit(0),)]
    return language.both.join(tests)


def _test(limit: Limit, study: Study, language: Language) -> str:
    column = study.columns[limit.column]
    cell, sources = _cell(limit.column, study, language)
    low, high, levels, missing, _ = public_limit(limit, column)
    is_missing = language.either.join(map(language.missing.format, sources))
    if column.levels and levels is not None and missing:
        admitted = set(levels)
        others = [level for level in column.levels if level not in admitted]
        if others:
            return language.not_among.format(cell, ", ".join(map(language.label, others)))
        levels = None
    if levels == ():
        return f"({is_missing})"
    if levels:
        tests = [language.among.format(cell, ", ".join(map(language.label, levels)))]
    else:
        sides = [(">=", low), ("<=", high)]
        tests = [language.side(cell, sign, side) for sign, side in sides if side is not None]
    test = language.both.join(tests or map(language.present.format, sources))
    return f"({test}{language.either}{is_missing})" if missing else test


def _cell(place: int, study: Study, language: Language) -> tuple[str, list[str]]:
    """Return the expression that a limit tests, and the columns in it."""
    names = study.schema.names
    if study.rotation is None or place not in study.rotation.columns:
        return language.name(names[place]), [language.name(names[place])]
    terms = component_terms(study.rotation, place)
    written = [
        f"{slope!r} * ({language.name(names[at])} - {centre!r})" for at, slope, centre in terms
    ]
    return f"({' + '.join(written)})", [language.name(names[at]) for at, _, _ in terms]


def as_json(box: Limits, study: Study, figures: dict[str, float]) -> str:
    columns = study.columns
    limits = [
        {"column": columns[limit.column].name}
        | _json_limit(public_limit(limit, columns[limit.column]))
        | _json_component(limit.column, study)
        for limit in box
    ]
    contents = {"response": study.response_name, "limits": limits, **figures}
    return json.dumps(contents, indent=2, allow_nan=False, default=_json_side)


def _json_limit(limit: BoxLimit) -> dict[str, Any]:
    return {field: value for field, value in limit._asdict().items() if value is not None}


def _json_component(place: int, study: Study) -> dict[str, Any]:
    if study.rotation is None or place not in study.rotation.columns:
        return {}
    terms = component_terms(study.rotation, place)
    names = study.schema.names
    return {"terms": [{"column": names[at], "slope": s, "centre": c} for at, s, c in terms]}


def _json_side(side: datetime | timedelta) -> str | float:
    return side.isoformat() if isinstance(side, datetime) else side / timedelta(days=1)
