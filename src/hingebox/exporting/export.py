"""`hingebox.export`, which joins a method's formula to a language's writer."""

import inspect
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from hingebox.estimator import Estimator
from hingebox.exporting.expressions import Formula
from hingebox.exporting.latex import write_latex
from hingebox.exporting.program import name_outputs
from hingebox.exporting.python import write_python
from hingebox.exporting.sql import write_sql
from hingebox.model_file import public_class
from hingebox_reference.errors import InputError

WRITERS: dict[str, Callable[..., str]] = {
    "python": write_python,
    "sql": write_sql,
    "latex": write_latex,
}


def export(model: Estimator[Any], language: str = "python", **options: Any) -> str:
    """Return a fitted MARS, MARS ensemble, NonNegativeGarrote, PRIM, CART or GAM as source text.

    "python" is a module with `predict(row)` that needs only the standard library.
    "sql" is a query. `table` names its source, `ids` lists columns to copy to the result, such
    as a key, and `dialect` names the database.
    "latex" is a set of equations, with numbers rounded to `digits`.
    """
    if language not in WRITERS:
        raise InputError(f"language must be one of {', '.join(WRITERS)}, not {language!r}.")
    writer = WRITERS[language]
    unknown = sorted(options.keys() - list(inspect.signature(writer).parameters)[3:])
    if unknown:
        raise InputError(f"An export to {language} has no option {unknown[0]!r}.")
    outputs = name_outputs(formula_of(model), model._schema)
    return writer(public_class(model).__name__, outputs, model._schema, **options)


def formula_of(model: Estimator[Any]) -> Formula:
    """Call `formula(model)` of the module `formula.py` beside the model's class."""
    kind = public_class(model) if isinstance(model, Estimator) else type(model)
    module = f"{kind.__module__.rpartition('.')[0]}.formula"
    if not isinstance(model, Estimator) or find_spec(module) is None:
        raise InputError(
            f"{kind.__name__} cannot be exported. MARS, its ensembles, NonNegativeGarrote, PRIM, "
            "CART and GAM can."
        )
    formula: Formula = import_module(module).formula(model)
    return formula
