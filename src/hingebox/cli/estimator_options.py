"""Turning a method's parameters into options, from its estimators' signatures and docstrings."""

import inspect
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

import hingebox
from hingebox.cli.methods import METHODS
from hingebox.cli.problem import Problem
from hingebox.parameters import COLUMNS, COMMON, Allowed
from hingebox.reading.words import find_name, find_names, loose
from hingebox_reference.errors import InputError

# The command line has its own ways to give these.
_HIDDEN = {"categorical_features", "verbose", "estimator", "random_state"}
_NOT_FOR_MEMBERS = {"intervals"}
_TAKE_A_CLASS = {"baseline"}
_BY_CLASS = {"priors"}
_RENAMED = {"target": "garrote_target"}
_SIDES = ("regression", "classification")
_WORDS = {"none": None, "true": True, "yes": True, "false": False, "no": False}
_COMMON_HELP = {
    "cv": "The folds that the method uses for its own choices; see --folds for the score's.",
    "n_jobs": "Threads; -1 is all cores, which large tables get by default.",
    "weight_kind": "Read --weights as counts or as relative; auto takes whole numbers as counts.",
}
_EXAMPLES = {
    "branching": "2,3 or, for several shapes, '2;2,2'",
    "cyclic_features": "hour=24,day=7",
    "df": "4 or age=3,dose=auto",
    "forbidden_interactions": "age,dose; repeat the option for each group",
    "interactions": "age,dose; repeat the option for each pair",
    "loss": "'0,1;5,0'",
    "priors": "balanced or yes=0.1,no=0.9",
}


def estimator_class(method: str, is_classification: bool) -> Any:
    names = METHODS[method]
    return getattr(hingebox, names.classifier if is_classification else names.regressor)


def method_options(method: str) -> list[click.Option]:
    """Return an option for each parameter of the regressor or the classifier."""
    sides = [_parameters(estimator_class(method, side)) for side in (False, True)]
    kinds = [kind for side in sides for kind, _ in side.values()]
    if method == "garrote-mars":
        kinds.append(estimator_class("bagged-mars", False))  # its docstring has the shared ones
    described = {name: text for kind in dict.fromkeys(kinds[::-1]) for name, text in _help(kind)}
    options = []
    for name, (_, default) in (sides[0] | sides[1] | sides[0]).items():
        only = [task for task, side in zip(_SIDES, sides, strict=True) if name in side]
        text = _COMMON_HELP.get(name) or described.get(name, "")
        text += f" Like {_EXAMPLES[name]}." if name in _EXAMPLES else ""
        text += f" For {only[0]} only." if len(only) == 1 else ""
        flag, key = _flag(name), f"parameter_{name}"
        if isinstance(default, bool):
            text += f" [default: {'on' if default else 'off'}]"
            options.append(click.Option([f"{flag}/--no-{flag[2:]}", key], default=None, help=text))
        else:
            text += "" if default is None else f" [default: {_shown(default)}]"
            options.append(click.Option([flag, key], multiple=True, metavar="VALUE", help=text))
    if "offset" in inspect.signature(estimator_class(method, False).fit).parameters:
        text = "A column that is added to the predictor, such as log exposure. For regression only."
        options.append(click.Option(["--offset"], metavar="COLUMN", help=text))
    return options


def given_parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the estimator's options that the user gave out of a command's values."""
    return {
        key.removeprefix("parameter_"): value
        for key, value in values.items()
        if key.startswith("parameter_") and value is not None and value != ()
    }


def build_estimator(method: str, problem: Problem, given: Mapping[str, Any], seed: int) -> Any:
    """Return an estimator with the given options, which are still text."""
    outer = estimator_class(method, problem.is_classification)
    known = _parameters(outer)
    settings = {"random_state": seed} if "random_state" in outer().get_params() else {}
    for name, texts in given.items():
        if name not in known:
            other = "regression" if problem.is_classification else "classification"
            raise InputError(f"{_flag(name)} is an option for {other}. See --task.")
        kind = known[name][0]
        allowed = kind._allowed.get(name) or COMMON.get(name)
        value = texts if isinstance(texts, bool) else _value(name, texts, allowed, problem)
        settings[name if kind is outer else f"estimator__{name}"] = value
    return outer().set_params(**settings)


def _parameters(kind: Any) -> dict[str, tuple[Any, Any]]:
    """Map each parameter to the class that takes it and its default; members' come last."""
    found = {name: (kind, p.default) for name, p in inspect.signature(kind).parameters.items()}
    if "estimator" in found:
        for name, pair in _parameters(kind._member_type).items():
            if name not in _NOT_FOR_MEMBERS:
                found.setdefault(name, pair)
    return {name: pair for name, pair in found.items() if name not in _HIDDEN}


def _help(kind: Any) -> Iterator[tuple[str, str]]:
    """Yield each parameter with its entry in the docstring."""
    entries = re.findall(r"(?m)^(\w[\w, ]*) : (.*)\n((?: +.*\n?)*)", inspect.getdoc(kind) or "")
    for names, types, text in entries:
        choices = re.findall(r'"([^"]+)"', types) if types.startswith("{") else []
        words = " ".join(text.split()).replace("`", "")
        for name in names.split(", "):
            yield name, (f"One of: {', '.join(choices)}. " if choices else "") + words


def _flag(name: str) -> str:
    return "--" + _RENAMED.get(name, name).replace("_", "-")


def _shown(default: Any) -> str:
    return ",".join(map(str, default)) if isinstance(default, tuple | list) else str(default)


def _value(name: str, texts: Sequence[str], allowed: Allowed | None, problem: Problem) -> Any:
    """Return the first reading of an option's text that the parameter accepts."""
    flag, names = _flag(name), list(problem.X.columns)
    if name.endswith("interactions"):
        return [find_names(names, [text], flag) for text in texts]
    if allowed is COLUMNS:
        return find_names(names, texts, flag)
    if name in _TAKE_A_CLASS:
        return _label(texts[-1], flag, problem)
    for value in _readings(texts):
        if name == "cv" and isinstance(value, tuple | list | dict):
            continue
        if allowed is None or allowed.accepts(value):
            if not isinstance(value, dict):
                return value
            if name in _BY_CLASS:
                return {_label(key, flag, problem): item for key, item in value.items()}
            return {find_name(names, key, flag): item for key, item in value.items()}
    words = "a whole number of 2 or more" if name == "cv" else allowed and allowed.words
    raise InputError(f"{flag} must be {words}, not {','.join(texts)!r}.")


def _label(text: str, flag: str, problem: Problem) -> Any:
    labels = problem.y.drop_duplicates().tolist()
    for spelt in (str, loose):
        for label in labels:
            if spelt(str(label)) == spelt(text):
                return label
    raise InputError(f"{flag} names the class {text!r}, which {problem.y.name!r} does not have.")


def _readings(texts: Sequence[str]) -> Iterator[Any]:
    """Yield what the text could mean: 3, "auto", 2,3 as a tuple, a=1,b=2 as a dict, or JSON."""
    text = ",".join(texts)
    if text.lstrip()[:1] in ("[", "{"):
        try:
            value = json.loads(text)
            is_flat = isinstance(value, list) and not any(isinstance(v, list) for v in value)
            yield tuple(value) if is_flat else value
        except ValueError, RecursionError:
            return
    elif "=" in text:
        pairs = (item.rpartition("=") for item in re.findall(r"([^=]*=[^,]*),?", text))
        yield {key.strip(): _scalar(value) for key, _, value in pairs}
    elif ";" in text:
        yield [tuple(map(_scalar, row.split(","))) for row in text.split(";")]
    else:
        if "," not in texts[-1]:
            yield from (_scalar(texts[-1]), texts[-1])
        yield tuple(_scalar(item) for item in text.strip("()").split(",") if item.strip())


def _scalar(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return _WORDS.get(text.strip().lower(), text.strip())
