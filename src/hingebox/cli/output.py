"""Where the commands write: results to standard output or a file, and notes to standard error."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from hingebox.files import replacing
from hingebox.text import printable


def say(line: str) -> None:
    click.echo(printable(line), err=True)


def shows_progress() -> bool:
    return sys.stderr.isatty()


@contextmanager
def text_output(path: Path | None, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Give standard output, or a draft that replaces the file once the block has succeeded."""
    if path is not None and str(path) != "-":
        with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
            yield file
        return
    sys.stdout.flush()
    stream = io.TextIOWrapper(sys.stdout.buffer, encoding, newline="")
    try:
        yield stream
    finally:
        stream.detach()


def refuse_overwriting(inputs: list[Path], outputs: dict[str, Path | None]) -> None:
    """Refuse early an output that is also an input or another output, or has no folder."""
    taken = list(inputs)
    for option, path in outputs.items():
        if str(path) == "-" and option != "--output":
            raise click.UsageError(f"{option} needs the name of a file.")
        if path is None or str(path) == "-" or (path.exists() and not path.is_file()):
            continue
        if path.resolve() in map(Path.resolve, taken):
            raise click.UsageError(f"{option} would overwrite {path}, which this command uses.")
        if not os.access(path.resolve().parent, os.W_OK):
            raise click.UsageError(f"{option} {path}: no such folder, or no permission to write.")
        taken.append(path)
