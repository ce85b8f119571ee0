"""The `hingebox` command."""

import atexit
import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from click.exceptions import NoArgsIsHelpError

from hingebox.cli.compare import compare
from hingebox.cli.demo import demo
from hingebox.cli.export import export
from hingebox.cli.fit import fit
from hingebox.cli.impute import impute
from hingebox.cli.output import say
from hingebox.cli.predict import predict, show
from hingebox.text import printable
from hingebox_reference.errors import InputError
lazy from hingebox_conformance.__main__ import main as run

OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Commands(click.Group):
    """Turns the mistakes that a user can make into one line and a non-zero status."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the program, in which searching the libraries for garbage is a waste of time."""
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors(), warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: say(f"Warning: {text}")
            return super().invoke(ctx)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError, NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        # With no context, click prints no usage lines.
        raise click.UsageError(printable(" ".join(error.format_message().split()))) from None
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise click.ClickException(printable(cause)) from None
    except (InputError, MemoryError, UnicodeEncodeError) as error:
        raise click.ClickException(printable(str(error)) or "Out of memory.") from None


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def conformance(arguments: tuple[str, ...]) -> None:
    """Check that a backend makes the reference's decisions."""
    sys.exit(run(arguments))


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[compare, conformance, demo, export, fit, impute, predict, show],
)
@click.version_option(package_name="hingebox")
def main() -> None:
    """Fit readable models to tables, and use them."""
