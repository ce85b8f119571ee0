"""`hingebox predict` and `hingebox show`, which use a saved model."""

import sys
from pathlib import Path

import click
lazy from tqdm import tqdm

import hingebox
from hingebox.cli.options import FILE, OUTPUT, SOURCE, reading_options
from hingebox.cli.output import refuse_overwriting, say, shows_progress, text_output
from hingebox.reading.settings import Reading
lazy from hingebox.cli.predictions import check_request, csv_lines, predicted_columns
lazy from hingebox.reading.new_rows import read_new_rows


@click.command()
@click.argument("model_file", type=FILE)
@click.argument("file", type=SOURCE)
@click.option("--output", "-o", type=OUTPUT, help="Write to this file, not standard output.")
@click.option("--probabilities", is_flag=True, help="Add each class's probability.")
@click.option(
    "--interval",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="LEVEL",
    help="Add the ends of an interval that should hold this share of outcomes, such as 0.9.",
)
@click.option("--id", "ids", multiple=True, metavar="COLUMNS", help="Copy these from the file.")
@click.option("--offset", metavar="COLUMN", help="For a GAM that was fitted with an offset.")
@reading_options
def predict(
    model_file: Path,
    file: Path,
    output: Path | None,
    probabilities: bool,
    interval: float | None,
    ids: tuple[str, ...],
    offset: str | None,
    reading: Reading,
) -> None:
    """Write a saved model's predictions for a file, as CSV."""
    refuse_overwriting([model_file, file], {"--output": output})
    model = hingebox.load(model_file)
    check_request(model, probabilities, interval, offset)
    blocks = read_new_rows(file, reading, say, model.schema_, ids, offset)
    # A bar would run through rows that are printed on the same terminal.
    is_quiet = not shows_progress() or (not output and sys.stdout.isatty())
    bar = tqdm(unit=" rows", unit_scale=True, leave=False, delay=1, disable=is_quiet)
    with text_output(output) as out, bar:
        for number, rows in enumerate(blocks):
            columns = predicted_columns(model, rows, probabilities, interval)
            out.write(csv_lines([*columns, *rows.copied.items()], with_header=number == 0))
            bar.update(len(rows.inputs))


@click.command()
@click.argument("model_file", type=FILE)
def show(model_file: Path) -> None:
    """Print a saved model."""
    click.echo(hingebox.load(model_file).summary())
