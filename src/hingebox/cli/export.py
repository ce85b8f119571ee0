"""`hingebox export`."""

from pathlib import Path
from typing import Any

import click

import hingebox
from hingebox.cli.options import FILE, OUTPUT
from hingebox.cli.output import refuse_overwriting, text_output
from hingebox.reading.words import split_names

LANGUAGES = {".py": "python", ".sql": "sql", ".tex": "latex"}


@click.command()
@click.argument("model_file", type=FILE)
@click.option(
    "--language",
    type=click.Choice(list(LANGUAGES.values()), case_sensitive=False),
    help="By default, the one that the output file's ending implies, or else Python.",
)
@click.option("--output", "-o", type=OUTPUT, help="Write to this file, not to standard output.")
@click.option("--table", metavar="NAME", help="SQL: the table to read.  [default: input]")
@click.option(
    "--id",
    "ids",
    multiple=True,
    metavar="COLUMNS",
    help="SQL: copy these into the result. Repeat the option, or list names between commas.",
)
@click.option("--dialect", metavar="NAME", help="SQL: sqlite or postgresql.  [default: sqlite]")
@click.option("--digits", type=int, help="LaTeX: the digits of a coefficient.  [default: 4]")
def export(model_file: Path, language: str | None, output: Path | None, **options: Any) -> None:
    """Write a saved model as Python, SQL or LaTeX.

    The Python and the SQL give the model's predictions, and need no hingebox.
    """
    refuse_overwriting([model_file], {"--output": output})
    language = language or LANGUAGES.get(output.suffix.lower() if output else "", "python")
    model = hingebox.load(model_file)
    options["ids"] = tuple(split_names(model.schema_.names, options["ids"]))
    given = {name: value for name, value in options.items() if value not in (None, ())}
    source = hingebox.export(model, language, **given)
    with text_output(output) as out:
        out.write(source)
