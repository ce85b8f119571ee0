"""The `hingebox` command."""

import sys
import warnings
from typing import Any

import click

from hingebox.cli.demo import demo
from hingebox.cli.fit import fit
from hingebox.cli.predict import predict, show
from hingebox_reference.errors import InputError


class Commands(click.Group):
    """Turns the mistakes that a user can make into one line and a non-zero status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda text, *_, **__: click.echo(
                    f"Warning: {text}", err=True
                )
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(cause) from None
        except (InputError, MemoryError) as error:
            raise click.ClickException(str(error) or "Out of memory.") from None


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def conformance(arguments: tuple[str, ...]) -> None:
    """Check that a backend makes the reference's decisions."""
    from hingebox_conformance.__main__ import main as run

    sys.exit(run(arguments))


@click.group(cls=Commands, commands=[conformance, demo, fit, predict, show])
@click.version_option(package_name="hingebox")
def main() -> None:
    """Fit readable models to tables, and use them."""
