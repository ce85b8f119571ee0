"""Arguments and options that several commands take."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hingebox.reading.settings import Reading

Command = Callable[..., Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SOURCE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)


def all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def columns_option(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, multiple=True, metavar="COLUMNS", help=text)


def _separator(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    text = {"tab": "\t", "\\t": "\t", "space": " "}.get(text or "", text)
    if text is not None and (len(text) != 1 or not text.isascii() or text in '"\r\n\0'):
        raise click.BadParameter("give one ASCII character, 'tab' or 'space'.")
    return text


_file_options = all_of(
    click.option("--encoding", default="utf-8", show_default=True, help="The file's encoding."),
    click.option("--separator", callback=_separator, help="What is between cells, if in doubt."),
    click.option("--decimal", type=click.Choice(".,"), help="The decimal mark, if in doubt."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="How to read a date such as 01/02/24.",
    ),
    click.option(
        "--header-row",
        type=click.IntRange(1, 10_000),
        metavar="N",
        help="The row of the column names, if in doubt.",
    ),
    click.option(
        "--na",
        "missing",
        multiple=True,
        metavar="TEXT",
        help="Text that also marks a gap; repeatable.",
    ),
    click.option(
        "--not-na",
        "levels",
        multiple=True,
        metavar="TEXT",
        help="Text such as NA that is a category, and no gap; repeatable.",
    ),
)

column_options = all_of(
    columns_option("--drop", "Leave these out. Repeat the option, or list names between commas."),
    columns_option("--keep", "Use these, though they look like IDs or row numbers."),
    columns_option("--categorical", "Read these as categories, though they hold numbers."),
)


def reading_options(command: Command) -> Command:
    """Add the options about a file, and pass them and any column options on as `reading`."""

    @wraps(command)
    def with_reading(**values: Any) -> Any:
        given = {name: values.pop(name) for name in Reading._fields if name in values}
        return command(reading=Reading(**given), **values)

    return _file_options(with_reading)


problem_options = all_of(
    click.argument("file", type=SOURCE),
    click.option("--target", required=True, metavar="COLUMN", help="The column to predict."),
    click.option(
        "--task",
        type=click.Choice(["regression", "classification"]),
        help="By default, a target of text or of two values is classified.",
    ),
    click.option(
        "--threshold",
        metavar="LIMIT",
        help="Classify whether a numeric target is above LIMIT; or write '>=5', '<5' or '<=5'.",
    ),
    click.option("--weights", metavar="COLUMN", help="The column of row weights."),
    click.option("--drop-incomplete", is_flag=True, help="Discard the rows that have a gap."),
    click.option(
        "--random-state",
        type=click.IntRange(0, 2**32 - 1),
        default=0,
        metavar="SEED",
        help="The seed of the folds, and of the method's own random draws.  [default: 0]",
    ),
    reading_options,
    column_options,
)
