"""A Parquet file, read in blocks of rows."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pandas as pd
lazy import pyarrow as pa
lazy from pyarrow import ArrowException, types

from hingebox.reading.blocks import Block
from hingebox_reference.errors import InputError

MAGIC = b"PAR1\x15"
BLOCK_CELLS = 1 << 21


class Parquet:
    def __init__(self, stream: IO[bytes]) -> None:
        try:
            from pyarrow.parquet import ParquetFile
        except ImportError:
            raise InputError("To read Parquet, run: pip install 'hingebox[parquet]'") from None
        with _refusing_damage():
            self._file = ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
            self.names: list[str] = self._file.schema_arrow.names
        if len(set(self.names)) < len(self.names):
            raise InputError("Several columns have the same name. Give each its own.")

    def blocks(self, as_text: Collection[str], keep_empty: bool = False) -> Iterator[Block]:
        first = 1
        with _refusing_damage():
            for batch in self._file.iter_batches(max(1024, BLOCK_CELLS // (len(self.names) + 1))):
                named = zip(self.names, batch.columns, strict=True)
                columns = [_cells(column, name in as_text) for name, column in named]
                yield Block(pd.RangeIndex(first, first + len(batch)), columns)
                first += len(batch)


def _cells(column: Any, as_text: bool) -> Any:
    """Return numbers and times as they are, and all else as the text that a CSV file would hold."""
    if not as_text:
        if types.is_date(column.type):
            column = column.cast(pa.timestamp("us"))
        checks = types.is_integer, types.is_floating, types.is_timestamp, types.is_duration
        if any(check(column.type) for check in checks):
            return column.to_numpy(zero_copy_only=False)
    if types.is_nested(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    return column.cast(pa.string()).fill_null("").to_numpy(zero_copy_only=False)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"The file cannot be read as Parquet: {error}") from None
