"""Opening a file, and reading all of it into a typed frame."""

import codecs
import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hingebox.reading.blocks import Block, is_text
from hingebox.reading.kinds import OR_CATEGORICAL, as_categories, distinct_words, infer, note_dates
from hingebox.reading.layout import Layout
from hingebox.reading.levels import is_padded, may_be_padded
from hingebox.reading.parquet import MAGIC, Parquet
from hingebox.reading.roles import find_inputs
from hingebox.reading.settings import Note, Reading
from hingebox.reading.sheet import Sheet
from hingebox.reading.stamps import read_stamps
from hingebox.reading.text_column import TextColumn
from hingebox.reading.totals import without_totals
from hingebox.reading.values import Spelling, refuse_huge
from hingebox.reading.words import find_name, find_names
from hingebox.running import thread_count
from hingebox.table.schema import Schema
from hingebox_reference.errors import InputError
from hingebox_reference.memory import check_memory

ROWS_FOR_THREADS = 100_000

_PACKED = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "is a workbook. Save the sheet as CSV."),
    **dict.fromkeys([".gz", ".zip", ".bz2", ".xz", ".zst"], "is compressed. Unpack it first."),
}


class Source(NamedTuple):
    file: Sheet | Parquet
    layout: Layout | None
    spelling: Spelling
    text: str | None


class FileTable(NamedTuple):
    frame: pd.DataFrame
    """Indexed by row number, as a spreadsheet shows it. Dropped columns are not in it."""
    source: Source
    inputs: list[str]
    """The column for each input of the model that was given."""
    padded_target: pd.Series[Any] | None
    """The target as the file spells it, if it has cells such as 01."""

    @property
    def encoding(self) -> str:
        return self.source.spelling.reading.encoding


@contextmanager
def open_source(
    path: Path, reading: Reading, note: Note, wanted: Iterable[str] = (), keep_text: bool = False
) -> Iterator[Source]:
    """Open a file, or standard input for "-". The `wanted` names help to find the header."""
    if path.suffix.lower() in _PACKED:
        raise InputError(f"{path} {_PACKED[path.suffix.lower()]}")
    with ExitStack() as stack:
        raw: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        binary = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        if binary.peek(len(MAGIC)).startswith(MAGIC):
            file = Parquet(io.BytesIO(binary.read()) if keep_text else binary)
            yield Source(file, None, Spelling(reading, None), None)
            return
        try:
            read = _utf8_reader(binary, reading.encoding, stack)
            data = b"".join(iter(lambda: read(1 << 24), b"")) if keep_text else None
            sheet = Sheet(read if data is None else io.BytesIO(data).read, reading, wanted, note)
            text = None if data is None else data.decode()
            yield Source(sheet, sheet.layout, Spelling(reading, sheet.layout), text)
        except UnicodeError as error:
            if isinstance(error, UnicodeEncodeError):
                raise
            name = codecs.lookup(reading.encoding).name.upper()
            raise InputError(
                f"The file is not {name} text. Name its encoding, as in --encoding cp1252 "
                "(Western Windows) or --encoding utf-16, or save it as CSV UTF-8."
            ) from None


def _utf8_reader(binary: Any, encoding: str, stack: ExitStack) -> Callable[[int], bytes]:
    try:
        if _is_utf8(encoding):
            return binary.read  # type: ignore[no-any-return]
        stream = io.TextIOWrapper(binary, encoding, newline="")
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is no known encoding.") from None
    stack.callback(stream.detach)
    return lambda size: stream.read(size).encode(errors="replace")


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def read_table(
    path: Path,
    reading: Reading,
    note: Note,
    needed: dict[str, str] | None = None,
    keep_text: bool = False,
    schema: Schema | None = None,
) -> FileTable:
    """Read a whole file. `needed` maps options to the columns that they name, to fail early.

    Given a model's `schema`, its categories are read as categories.
    """
    needed = needed or {}
    if path.is_file():
        check_memory(path.stat().st_size, "Fit a sample of the rows.")
    wanted = [*needed.values(), *(schema.names if schema else ())]
    with open_source(path, reading, note, wanted, keep_text) as source:
        names = source.file.names
        kept = {option: find_name(names, name, option) for option, name in needed.items()}
        dropped = set(find_names(names, reading.drop, "--drop")) - set(kept.values())
        # The categorical columns, each with its spellings of a gap.
        gaps, inputs = reading.gaps, list[str]()
        declared = dict.fromkeys(find_names(names, reading.categorical, "--categorical"), gaps)
        if schema:
            inputs = find_inputs([name for name in names if name not in dropped], schema)
            pairs = zip(inputs, schema.columns, strict=True)
            declared |= {name: gaps.difference(own.levels) for name, own in pairs if own.levels}
        target = kept.get("--target")
        if target and not may_be_padded(source.file.first_cells().get(target, ()), gaps):
            target = None
        blocks = _all_blocks(source, path, [*declared, target] if target else declared)
    if not blocks:
        raise InputError("The file has a header, but no rows.")
    rows = blocks[0].rows.append([block.rows for block in blocks[1:]])
    padded = _padded(target, names.index(target), blocks, rows, source.spelling) if target else None

    def read_column(at: int) -> tuple[Any, list[str]]:
        name, notes = names[at], list[str]()
        values = _join(name, at, blocks, rows, declared.get(name), source.spelling, notes.append)
        return values, notes

    places, columns = [at for at, name in enumerate(names) if name not in dropped], {}
    with ThreadPoolExecutor(thread_count(-1)) as pool:
        results = (pool.map if len(rows) >= ROWS_FOR_THREADS else map)(read_column, places)
        for at, (values, notes) in zip(places, results, strict=True):
            columns[names[at]] = values
            for line in notes:
                note(line)
    frame = without_totals(columns, rows, note)
    spare = names[source.layout.n_named :] if source.layout else []
    frame = frame.drop(columns=[n for n in spare if n in frame and frame[n].isna().all()])
    return FileTable(frame, source, inputs, padded)


def _all_blocks(source: Source, path: Path, as_text: Collection[str]) -> list[Block]:
    """Return the rows in one block if pandas can read the file by itself, which is quickest."""
    file, is_utf8 = source.file, _is_utf8(source.spelling.reading.encoding)
    is_on_disk = str(path) != "-" and path.is_file() and path.resolve().parent != Path("/dev/fd")
    if isinstance(file, Sheet) and is_utf8 and is_on_disk and (whole := file.whole(path, as_text)):
        return [whole]
    return [block for block in file.blocks(as_text) if len(block.rows)]


def _padded(
    name: str, at: int, blocks: Sequence[Block], rows: Any, spelling: Spelling
) -> pd.Series[Any] | None:
    column = spelling.text(name, rows, *(block.columns[at] for block in blocks))
    has_zeros = any(map(is_padded, column.cells))
    return pd.Series(column.categories(), rows, name=name) if has_zeros else None


def _join(
    name: str,
    at: int,
    blocks: Sequence[Block],
    rows: Any,
    category_gaps: Collection[str] | None,
    spelling: Spelling,
    note: Note,
) -> Any:
    pieces = [block.columns[at] for block in blocks]
    for block in blocks:
        block.columns[at] = None  # so that the table is not in memory twice
    if category_gaps is not None:
        return as_categories(TextColumn.of(name, rows, pieces, category_gaps))
    if (values := read_stamps(name, rows, pieces, spelling)) is not None:
        note_dates(name, spelling, note)
    elif all(map(is_text, pieces)):
        if (values := distinct_words(pieces)) is None:
            values = infer(spelling.text(name, rows, *pieces), spelling, note)
    else:
        advice = OR_CATEGORICAL.format(name)
        for number, (block, piece) in enumerate(zip(blocks, pieces, strict=True)):
            if is_text(piece):
                column = spelling.text(name, block.rows, piece)
                pieces[number] = spelling.convert(column, "number", advice)
        values = np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
    if isinstance(values, np.ndarray):
        refuse_huge(name, rows, values)
    return values
