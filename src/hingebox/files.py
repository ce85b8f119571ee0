"""Writing a file so that a failure leaves the old one as it was."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Give a draft to write, which takes the file's place once the block ends without an error."""
    target = Path(path)
    if target.exists() and not target.is_file():
        yield target  # a device or a pipe has no old contents, and must not be replaced
        return
    target = target.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        try:
            draft.touch()
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
