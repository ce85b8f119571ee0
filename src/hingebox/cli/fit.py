"""`hingebox fit`."""

from pathlib import Path

import click

from hingebox.cli.methods import METHODS

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("method", type=click.Choice(list(METHODS)))
@click.argument("file", type=FILE)
@click.option("--target", required=True, help="The column to predict.")
@click.option("--save", type=click.Path(dir_okay=False), help="Write the model to this JSON file.")
def fit(method: str, file: Path, target: str, save: str | None) -> None:
    """Fit a model to a CSV file, and print it."""
    import hingebox
    from hingebox.cli.reading import read_table
    from hingebox.table.schema import find_column

    table = read_table(file)
    y = table.pop(table.columns[find_column(list(table.columns), target, "--target")])
    names = METHODS[method]
    model = getattr(hingebox, names.regressor if y.dtype.kind in "iuf" else names.classifier)()
    click.echo(model.fit(table, y).summary())
    if save:
        model.save(save)
