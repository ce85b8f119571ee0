"""Counting and finding lines in the bytes of a file, many times faster than parsing it."""

from collections.abc import Iterator
from functools import cached_property
from mmap import mmap
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools

# Small enough to stay in the processor's cache.
PIECE_BYTES = 1 << 19

_FEED, _RETURN, _QUOTE = b'\n\r"'


class Census(NamedTuple):
    n_lines: int
    n_separators: int
    has_quotes: bool
    has_nul: bool


class Lines:
    """The whole lines that lie in some bytes from `start` to `end`."""

    def __init__(self, data: bytes | mmap, start: int, end: int, separator: str) -> None:
        self._data, self._start, self._end, self._separator = data, start, end, ord(separator)
        self._codes = np.frombuffer(data, np.uint8)[:end]

    def _has(self, text: bytes, piece: slice) -> bool:
        return self._data.find(text, piece.start, piece.stop) >= 0

    def census(self) -> Census:
        n_lines = int(self._end > self._start and self._codes[-1] not in (_FEED, _RETURN))
        n_separators, has_quotes, has_nul = 0, False, False
        for piece in self._pieces():
            n_separators += int(np.count_nonzero(self._codes[piece] == self._separator))
            n_lines += int(np.count_nonzero(self._line_ends(piece)))
            has_quotes = has_quotes or self._has(b'"', piece)
            has_nul = has_nul or self._has(b"\0", piece)
        return Census(n_lines, n_separators, has_quotes, has_nul)

    @cached_property
    def filled_rows(self) -> Bools | None:
        """Say of each row whether it is more than an empty line. A quoted cell may span lines.

        Return None if a quotation mark is not at the edge of a cell, which leaves rows in doubt.
        """
        codes = self._codes
        is_edge = np.isin(np.arange(256), [_FEED, _RETURN, _QUOTE, self._separator])
        filled, n_quotes = [self._is_filled(np.array([self._start]))], 0
        for piece in self._pieces():
            ends = piece.start + np.flatnonzero(self._line_ends(piece))
            if n_quotes % 2 or self._has(b'"', piece):
                quotes = piece.start + np.flatnonzero(codes[piece] == _QUOTE)
                before, after = quotes[n_quotes % 2 :: 2] - 1, quotes[1 - n_quotes % 2 :: 2] + 1
                if not is_edge.take(codes.take(np.append(before, after), mode="clip")).all():
                    return None
                ends = ends[(n_quotes + np.searchsorted(quotes, ends)) % 2 == 0]
                n_quotes += len(quotes)
            filled.append(self._is_filled(ends + 1))
        return None if n_quotes % 2 else np.concatenate(filled)

    def _is_filled(self, starts: Any) -> Any:
        first = self._codes[starts[starts < self._end]]
        return (first != _FEED) & (first != _RETURN)

    def _pieces(self) -> Iterator[slice]:
        for start in range(self._start, self._end, PIECE_BYTES):
            yield slice(start, min(start + PIECE_BYTES, self._end))

    def _line_ends(self, piece: slice) -> Bools:
        """Mark each line feed, and each carriage return that has none after it."""
        ends: Bools = self._codes[piece] == _FEED
        if self._has(b"\r", piece):
            returns = self._codes[piece] == _RETURN
            ends[:-1] |= returns[:-1] > ends[1:]
            ends[-1] |= returns[-1] and self._data[piece.stop : piece.stop + 1] != b"\n"
        return ends
