"""`hingebox impute`, which fills the gaps of a file."""

import math
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
lazy import pandas as pd

import hingebox
from hingebox.cli.options import FILE, OUTPUT, SOURCE, column_options, reading_options
from hingebox.cli.output import refuse_overwriting, say, shows_progress, text_output
from hingebox.reading.settings import Reading
from hingebox.text import count_of
from hingebox_reference.errors import InputError
from hingebox_reference.impute.settings import STRATEGIES
lazy from hingebox.parameters import check_parameters
lazy from hingebox.reading.filling import filled_text
lazy from hingebox.reading.levels import note_codes
lazy from hingebox.reading.roles import input_columns
lazy from hingebox.reading.table import FileTable, read_table


@click.command()
@click.argument("file", type=SOURCE)
@click.option("--output", "-o", type=OUTPUT, help="Write here, not to standard output.")
@click.option("--strategy", type=click.Choice(STRATEGIES), default="auto", show_default=True)
@click.option("--add-indicator", is_flag=True, help="Add a 0/1 column for each column with gaps.")
@click.option("--gaps", is_flag=True, help="Print a report of the gaps, and fill nothing.")
@click.option("--save", type=OUTPUT, help="Save the imputer, for --model.")
@click.option("--model", type=FILE, help="Fill with a saved imputer, and learn nothing.")
@click.option("--max-iter", type=int, default=100, show_default=True, help="The most rounds.")
@click.option("--random-state", type=int, default=0, show_default=True, help="The seed.")
@click.option("--n-jobs", type=int, help="Threads; -1 is every core.")
@reading_options
@column_options
def impute(
    file: Path,
    output: Path | None,
    gaps: bool,
    save: Path | None,
    model: Path | None,
    reading: Reading,
    **parameters: Any,
) -> None:
    """Fill the gaps of a file, and leave everything else in it as it was."""
    if gaps:
        _refuse_beside("--gaps", ["model", "save", *parameters])
    if model:
        _refuse_beside("--model", ["keep", *(name for name in parameters if name != "n_jobs")])
    refuse_overwriting([file, *([model] if model else [])], {"--output": output, "--save": save})
    imputer = None if model is None else _load(model, parameters["n_jobs"])
    schema = None if imputer is None else imputer.schema_
    table = read_table(file, reading, say, keep_text=True, schema=schema)
    X = table.frame[table.inputs] if model else input_columns(table.frame, reading, say)
    note_codes(X, table.source.file.first_cells(), reading.gaps, say)
    if gaps:
        with text_output(output) as out:
            out.write(hingebox.gap_report(X).summary() + "\n")
        return
    if imputer is None:
        imputer = hingebox.Imputer(verbose=shows_progress(), **parameters).fit(X)
    filled = _for_the_file(imputer, X, table)
    with text_output(output, table.encoding) as out:
        out.writelines(filled_text(table, filled))
        if save:
            imputer.save(save)
    counts = X.isna().sum() - filled[X.columns].isna().sum()
    where = f" in {count_of(int((counts > 0).sum()), 'column')}" if counts.any() else ""
    say(f"Filled {count_of(int(counts.sum()), 'gap')}{where} (strategy {imputer.strategy_}).")


def _refuse_beside(option: str, ignored: list[str]) -> None:
    context = click.get_current_context()
    for name in ignored:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} does nothing with {option}.")


def _load(model: Path, n_jobs: int | None) -> Any:
    imputer = hingebox.load(model)
    if not isinstance(imputer, hingebox.Imputer):
        raise InputError(f"{model} holds a {type(imputer).__name__}, not an Imputer.")
    check_parameters({"n_jobs": n_jobs}, {})
    return imputer if n_jobs is None else imputer.set_params(n_jobs=n_jobs)


def _for_the_file(imputer: Any, X: pd.DataFrame, table: FileTable) -> pd.DataFrame:
    """Return rounded fills under the file's names, and indicators under names that it lacks."""
    filled: pd.DataFrame = imputer.transform(X.set_axis(imputer.schema_.names, axis=1))
    indicators = filled.columns[X.shape[1] :]
    for name in indicators:
        if name in table.source.file.names:
            raise InputError(f"The file already has a column {name!r}, which an indicator needs.")
    filled = filled.set_axis([*X.columns, *indicators], axis=1)
    learned = zip(X.columns, imputer.schema_.columns, imputer.record_.columns, strict=True)
    for name, column, facts in learned:
        cells = table.frame[name]
        if facts.gap_share == 1.0:
            filled[name] = cells
        elif column.kind == "number" and facts.scale and cells.dtype.kind == "f":
            fills = filled[name].round(_decimals(cells.dropna(), facts.scale))
            filled[name] = cells.fillna(fills.clip(facts.lowest, facts.highest) + 0.0)
    return filled


def _decimals(observed: pd.Series[float], scale: float) -> int:
    """Whole numbers stay whole. Others get four digits of the standard deviation."""
    if len(observed) and (observed % 1 == 0).all():
        return 0
    return min(200, max(1, 3 - math.floor(math.log10(scale))))
