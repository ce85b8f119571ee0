"""A Parquet file, read in blocks of rows."""

import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import pandas as pd
lazy import pyarrow as pa
lazy from pyarrow import ArrowException, types

from hingebox.reading.blocks import Block, is_text
from hingebox.reading.cells_out import clock_text
from hingebox.reading.layout import SAMPLE_ROWS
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
        with _refusing_damage():
            self._head = next(self._file.iter_batches(SAMPLE_ROWS), None)

    def first_cells(self) -> dict[str, Sequence[str]]:
        """Return the first rows of each column that is stored as text."""
        with _refusing_damage():
            heads = [_cells(column, False) for column in self._head.columns] if self._head else []
        pairs = zip(self.names, heads, strict=False)
        return {name: cells.tolist() for name, cells in pairs if is_text(cells)}

    def as_text(self) -> dict[str, list[str]]:
        """Return every cell as text that loses nothing. A null is empty."""
        with _refusing_damage():
            return dict(zip(self.names, map(_texts, self._file.read().columns), strict=True))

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
        elif types.is_floating(column.type):
            column = column.cast(pa.float64())
        checks = types.is_integer, types.is_floating, types.is_timestamp, types.is_duration
        if any(check(column.type) for check in checks):
            return column.to_numpy(zero_copy_only=False)
    if types.is_nested(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    return column.cast(pa.string()).fill_null("").to_numpy(zero_copy_only=False)


def _texts(column: Any) -> list[str]:
    # Arrow would write a duration as a bare count, and pad each time stamp with zeros.
    if types.is_duration(column.type):
        return ["" if pd.isna(cell) else clock_text(cell) for cell in column.to_pandas()]
    if types.is_timestamp(column.type):
        return list(column.to_pandas().astype("string").fillna(""))
    return list(_cells(column, as_text=True))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"The file cannot be read as Parquet: {error}") from None
