"""Writing a file and reading it back, for the tests of the reader and the commands."""

import tempfile
from pathlib import Path

from click.testing import CliRunner

from hingebox.cli.main import main
from hingebox.reading.settings import Reading
from hingebox.reading.table import read_table


def read(contents, target=None, keep_text=False, **options):
    """Return the table in some text or bytes, and the reader's notes."""
    notes = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        needed = {"--target": target} if target else None
        return read_table(path, Reading(**options), notes.append, needed, keep_text), notes


def cells(contents, target=None, **options):
    """Return each column as a list, with None for a gap."""
    frame = read(contents, target, **options)[0].frame.astype(object)
    return frame.where(frame.notna(), None).to_dict("list")


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
