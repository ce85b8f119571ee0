"""`hingebox predict` and `hingebox show`, which use a saved model."""

import sys
from pathlib import Path

import click

import hingebox
from hingebox.cli.fit import FILE


@click.command()
@click.argument("model_file", type=FILE)
@click.argument("file", type=FILE)
def predict(model_file: Path, file: Path) -> None:
    """Write predictions for the rows of a CSV file to standard output."""
    import pandas as pd

    from hingebox.cli.reading import read_table

    model = hingebox.load(model_file)
    text_columns = [column.name for column in model.schema_.columns if column.levels]
    predictions = pd.DataFrame(model.predict(read_table(file, text_columns)))
    header = ["prediction", *(f"prediction_{name}" for name in model.schema_.target.names[1:])]
    predictions.to_csv(sys.stdout, header=header, index=False, lineterminator="\n")


@click.command()
@click.argument("model_file", type=FILE)
def show(model_file: Path) -> None:
    """Print a saved model."""
    click.echo(hingebox.load(model_file).summary())
