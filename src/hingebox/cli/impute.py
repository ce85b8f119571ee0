"""`hingebox impute`, which fills the gaps of a file."""

import math
from pathlib import Path
from typing import Any

import click
lazy import pandas as pd

import hingebox
from hingebox.cli.options import FILE, OUTPUT, SOURCE, column_options, reading_options
from hingebox.cli.output import refuse_overwriting, say, shows_progress, text_output
from hingebox.reading.settings import Reading
from hingebox.text import count_of
from hingebox_reference.errors import InputError
from hingebox_reference.impute.settings import STRATEGIES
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
    refuse_overwriting([file, *([model] if model else [])], {"--output": output, "--save": save})
    imputer = None if model is None else hingebox.load(model)
    if imputer is not None:
        if not isinstance(imputer, hingebox.Imputer):
            raise InputError(f"{model} holds a {type(imputer).__name__}, not an Imputer.")
        coded = tuple(column.name for column in imputer.schema_.columns if column.levels)
        reading = reading._replace(categorical=(*reading.categorical, *coded))
    table = read_table(file, reading, say, keep_text=True)
    X = table.frame if model else input_columns(table.frame, reading, say)
    note_codes(X, table.source.layout, table.source.spelling.gaps, say)
    if gaps:
        with text_output(output) as out:
            out.write(hingebox.gap_report(X).summary() + "\n")
        return
    if imputer is None:
        imputer = hingebox.Imputer(verbose=shows_progress(), **parameters).fit(X)
    filled = _for_the_file(imputer, imputer.transform(X), table)
    with text_output(output, table.encoding) as out:
        out.writelines(filled_text(table, filled))
        if save:
            imputer.save(save)
    counts = X[imputer.schema_.names].isna().sum() - filled[imputer.schema_.names].isna().sum()
    where = f" in {count_of(int((counts > 0).sum()), 'column')}" if counts.any() else ""
    say(f"Filled {count_of(int(counts.sum()), 'gap')}{where} (strategy {imputer.strategy_}).")


def _for_the_file(imputer: Any, filled: pd.DataFrame, table: FileTable) -> pd.DataFrame:
    """Round the fills, and keep indicators off the names of columns that were set aside."""
    for column, facts in zip(imputer.schema_.columns, imputer.record_.columns, strict=True):
        cells = table.frame[column.name]
        if facts.gap_share == 1.0:
            filled[column.name] = cells
        elif column.kind == "number" and facts.scale and cells.dtype.kind == "f":
            fills = filled[column.name].round(_decimals(cells.dropna(), facts.scale))
            filled[column.name] = cells.fillna(fills.clip(facts.lowest, facts.highest) + 0.0)
    for name in filled.columns[len(imputer.schema_.columns) :]:
        if name in table.source.file.names:
            raise InputError(f"The file already has a column {name!r}, which an indicator needs.")
    return filled


def _decimals(observed: pd.Series[float], scale: float) -> int:
    """Whole numbers stay whole. Others get four digits of the standard deviation."""
    if len(observed) and (observed % 1 == 0).all():
        return 0
    return min(200, max(1, 3 - math.floor(math.log10(scale))))
