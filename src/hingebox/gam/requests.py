"""Turning an estimator's parameters into one request for each term."""

from collections.abc import Iterable, Mapping
from typing import Any

from hingebox.parameters import COLUMNS, NONE, Allowed, check_parameter, number, one_of, whole
from hingebox.table.inputs import column_positions
from hingebox.table.schema import Column, find_column
from hingebox_reference.errors import InputError
from hingebox_reference.gam.settings import MAX_DF, TermKind, TermRequest

_FROM_ONE, _ZERO = number(1.0, MAX_DF, "[]"), number(0.0, 0.0, "[]")
_ONE_DF = one_of("auto") | _FROM_ONE | _ZERO._replace(words="0")
_SEVERAL = Allowed(
    lambda df: isinstance(df, Iterable) and not isinstance(df, str), "one of those for each column"
)
SHARED_PARAMETERS = {
    "df": _ONE_DF | _SEVERAL,
    "linear_features": COLUMNS,
    "cyclic_features": NONE | Allowed(lambda v: isinstance(v, Mapping), "a dict of column: period"),
    "interactions": COLUMNS,
    "max_iter": whole(1, 10_000),
}


def term_requests(estimator: Any, columns: tuple[Column, ...]) -> tuple[TermRequest, ...]:
    names = [column.name for column in columns]
    lines = column_positions(names, estimator.linear_features, "linear_features")
    periods = {}
    for name, period in (estimator.cyclic_features or {}).items():
        check_parameter(f"The period of {name!r}", period, number(1e-100, 1e100))
        periods[find_column(names, name, "cyclic_features")] = float(period)
    pairs = _pairs(estimator.interactions, names)
    for purpose, positions in [
        ("linear_features", lines),
        ("cyclic_features", periods),
        ("interactions", [at for pair in pairs for at in pair]),
    ]:
        for at in positions:
            if columns[at].kind == "category":
                raise InputError(f"{purpose} needs numbers, but {names[at]!r} holds categories.")
            if purpose != "cyclic_features" and at in periods:
                raise InputError(f"{names[at]!r} cannot be in both cyclic_features and {purpose}.")

    groups: list[tuple[int, ...]] = [*((at,) for at in range(len(columns))), *pairs]
    requests = []
    for group, df in zip(groups, _dfs(estimator.df, names, groups), strict=True):
        at = group[0]
        kind: TermKind = "cyclic" if at in periods else "line" if at in lines else "spline"
        kind = "surface" if len(group) == 2 else "factor" if columns[at].levels else kind
        requests.append(TermRequest(kind, group, df, periods.get(at, 0.0)))
    return tuple(requests)


def _pairs(interactions: Any, names: list[str]) -> list[tuple[int, ...]]:
    pairs: list[tuple[int, ...]] = []
    for pair in [] if interactions is None else interactions:
        positions = column_positions(names, pair, "interactions")
        if len(positions) != 2 or positions[0] == positions[1]:
            raise InputError(f"interactions needs a list of pairs of columns, but has {pair!r}.")
        if set(positions) in map(set, pairs):
            raise InputError(f"interactions has {pair!r} twice.")
        pairs.append(tuple(positions))
    return pairs


def _dfs(df: Any, names: list[str], groups: list[tuple[int, ...]]) -> list[float | None]:
    """A term that a list or a dict does not mention is left to the data."""
    if _ONE_DF.accepts(df):
        return [None if isinstance(df, str) else float(df)] * len(groups)
    if hasattr(df, "items"):
        given = {}
        for key, value in df.items():
            parts = key if isinstance(key, tuple) else (key,)
            given[frozenset(find_column(names, part, "df") for part in parts)] = value
            if next(reversed(given)) not in map(frozenset, groups):
                raise InputError(f"df names {key!r}, which is not in interactions.")
        listed = [given.get(frozenset(group), "auto") for group in groups]
    else:
        listed = list(df)
        if len(listed) not in (len(names), len(groups)):
            raise InputError(f"df has {len(listed)} values, but X has {len(names)} columns.")
        listed += ["auto"] * (len(groups) - len(listed))
    for group, value in zip(groups, listed, strict=True):
        check_parameter(f"The df of {names[group[0]]!r}", value, _ONE_DF)
    return [None if isinstance(value, str) else float(value) for value in listed]
