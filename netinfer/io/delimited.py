"""Delimited text: find the separator from the first rows, then let pandas read the table."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from netinfer.core.resources import require_memory, thread_count
from netinfer.core.threads import in_threads
from netinfer.tables.cells import Notation, is_number

Row: TypeAlias = tuple[str, ...]

_SEPARATORS = "\t;|,"  # On a tie, the one least likely to stand inside a cell wins.
_FIRST_LINES = re.compile(rb"(?:[#%!].*\n)*+(?:\n*+.++\n){0,60}")
_QUOTED = re.compile(rb'(?<![^\s;|,])"(?:[^"]|"")*+"(?![^\s;|,])')
_QUOTED_BY_R = re.compile(rb'(?<![^\s;|,])"(?:\\"|[^"\n])*+"(?![^\s;|,])')
_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?=\n)', re.IGNORECASE)
_MARKDOWN = re.compile(rb"^(?:```\w*|[|: +]*---[-|: +]*)$", re.MULTILINE)
_SEPARATING_COMMA = re.compile(r",(?:(?<!\d,)|(?!\d))")
_SURE_FRACTION = re.compile(r"\s-?(?![1-9]\d{0,2}[.,]\d{3}\s)\d+([.,])\d+(?=\s)")
_HEAD_ROWS, _HEAD_CELLS, _LONG_CELL = 200, 50_000, 2**17
# In bytes. pandas spends time on each column of each block, so a wide table has few blocks.
_LARGE, _BLOCK, _BLOCK_PER_COLUMN = 2**15, 2**22, 2**13
_BLANKS = ["", "NA", "NaN", "nan", "n/a", "N/A", "#N/A", "null", "NULL"]
# Older versions may miss a number's last digit, unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def tidy(cell: str) -> str:
    """A cell without what cannot be seen: outer spaces, and a second way to encode an accent."""
    return unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b")


class Delimited:
    """A text's first rows, keyed by line in `head`, and the way to the rest."""

    def __init__(self, data: bytes, decimal: str | None) -> None:
        data = data.replace(b"\0", b"").rstrip(b"\x1a")  # Padding, from fixed widths and DOS.
        hint = _EXCEL_HINT.match(data)
        data = data[hint.end() :] if hint else data
        data += b"" if data.endswith(b"\n") else b"\n"
        if _MARKDOWN.search(data, 0, 2000):
            data = _MARKDOWN.sub(b"", data)
        if b"\\" in data and b'\\"' in data:  # R's write.table escapes a quotation mark so.
            data = _QUOTED_BY_R.sub(lambda cell: cell[0][:-1].replace(b'\\"', b'""') + b'"', data)
        self._separator = separator = hint[1].decode() if hint else _find_separator(data)
        self._data = data = data.replace(b"\t", b" ") if separator == " " else data
        spaces = " \t".replace(separator, "") + '"' * separator.isspace()
        self._is_tidy = data.isascii() and not any(space in data for space in spaces.encode())

        self.head: dict[int, Row] = {}
        n_rows = n_cells = 0
        for line, row in self._rows(self._data, 1):
            self.head[line] = tuple(map(str.strip if self._is_tidy else tidy, row))
            if any(row) and not row[0].startswith(("#", "%", "!")):
                n_rows, n_cells = n_rows + 1, n_cells + len(row)
            if n_rows > _HEAD_ROWS or (n_rows > 5 and n_cells > _HEAD_CELLS):
                break
        cells = "\n".join("\n".join(row[:500]) for row in self.head.values())
        marks = set(_SURE_FRACTION.findall(f"\n{cells}\n"))
        shown = next(iter(marks)) if len(marks) == 1 else None
        self.notation = Notation(shown, separator=separator)
        is_plain = separator == "," or (separator != ";" and b"," not in data)
        self._decimal = decimal or ("." if is_plain else shown)

    def read(self, first_line: int, labels: Collection[int]) -> tuple[pd.DataFrame, Any]:
        """The rows from a line on, and their lengths. Cells are text, or numbers that lost nothing.

        Only a large file gets numbers, and in the columns `labels` only integers.
        """
        start = 0
        for _ in range(first_line - 1):
            start = self._data.find(b"\n", start) + 1 or len(self._data)
        if start == len(self._data):
            return pd.DataFrame(dtype=object), np.empty(0, dtype=np.int64)
        widths = {len(row) for line, row in self.head.items() if line >= first_line}
        frame = self._read_even(start, widths.pop(), labels) if len(widths) == 1 else None
        if frame is not None:
            frame.index = pd.RangeIndex(first_line, first_line + len(frame))
            return frame, np.broadcast_to(frame.shape[1], len(frame))
        rows = self._data[start:]
        spans = ((line, len(row)) for line, row in self._rows(rows, first_line))
        lines, lengths = np.fromiter(spans, np.dtype((np.int64, 2))).T
        width = max(1, lengths.max())
        job = f"A table {width:,} cells wide"
        require_memory(40 * len(lines) * width, job, "Check its longest line.")
        frame = self._parse([memoryview(rows)], width, labels)
        if frame is None or len(frame) != len(lines):
            raise ValueError("The rows cannot be told apart. Check the quotation marks.")
        return frame.set_axis(pd.Index(lines)), lengths

    def _read_even(self, start: int, width: int, labels: Collection[int]) -> pd.DataFrame | None:
        """The table, if each line is a whole row, as in most large files. Threads share it."""
        size, blocks = max(_BLOCK, _BLOCK_PER_COLUMN * width), list[memoryview]()
        while start < len(self._data):
            stop = self._data.find(b"\n", start + size) + 1 or len(self._data)
            blocks.append(memoryview(self._data)[start:stop])
            start = stop
        n_lines = _each(partial(_count_even_lines, ord(self._separator), width), blocks)
        frame = self._parse(blocks, width, labels) if all(n_lines) else None
        return frame if frame is not None and len(frame) == sum(n_lines) else None

    def _parse(
        self, blocks: list[memoryview], width: int, labels: Collection[int]
    ) -> pd.DataFrame | None:
        """Let pandas type the columns, then read again as text those that may have lost by it."""
        header = self._separator.join(map(str, range(width))).encode() + b"\n"

        def parse(**settings: Any) -> pd.DataFrame:
            settings |= {"sep": self._separator, "skipinitialspace": True, "low_memory": False}
            settings |= {"skip_blank_lines": False, "keep_default_na": False}
            parts: list[pd.DataFrame]
            parts = _each(lambda rows: pd.read_csv(io.BytesIO(header + rows), **settings), blocks)
            return _stacked(parts) if parts[1:] else parts[0]

        parts, rest = list[pd.DataFrame](), np.ones(width, dtype=bool)
        try:
            if sum(map(len, blocks)) > _LARGE:
                exact = {} if _IS_EXACT else {"float_precision": "round_trip"}
                typed = parse(na_values=_BLANKS, decimal=self._decimal or ".", **exact)
                parts = self._faithful(typed.set_axis(range(width), axis=1), blocks, labels)
                rest[np.concatenate([part.columns for part in parts]).astype(int)] = False
            if rest.any():
                chosen = None if rest.all() else np.flatnonzero(rest).tolist()
                texts = parse(dtype=object, usecols=chosen)
                parts.append(self._tidied(texts, np.flatnonzero(rest)))
        except pd.errors.ParserError:
            return None
        return pd.concat(parts, axis=1).sort_index(axis=1)

    def _faithful(
        self, typed: pd.DataFrame, blocks: list[memoryview], labels: Collection[int]
    ) -> list[Any]:
        """The columns that say all that their text does: not `007` as 7, nor `NA` as no name."""
        typed = typed.copy() if typed.shape[1] > len(typed) else typed  # It merges the columns.
        kinds = np.array([dtype.kind for dtype in typed.dtypes])
        is_float = (kinds == "f") & ~typed.columns.isin(labels) & (self._decimal is not None)
        floats, integers, words = (typed.loc[:, s] for s in (is_float, kinds == "i", kinds == "O"))
        if self._decimal == "," and self._separator != ";":  # `1,3` may be two answers.
            floats = floats.loc[:, (floats.min() < 1) | (floats.max() >= 100)]
        is_whole = ~(np.modf(floats[:1000].to_numpy())[0] > 0).any(axis=0)
        if (is_whole.any() or integers.size) and any(_each(_has_padded_numbers, blocks)):
            floats, integers = floats.loc[:, ~is_whole], integers.iloc[:, :0]
        elif is_whole.any():
            floats = floats.loc[:, ~(is_whole & (floats.abs().max() >= 2**53))]
        is_text = [infer_dtype(c) == "string" and not c.hasnans for _, c in words.items()]
        words = words.loc[:, is_text]
        return [floats, integers, words if self._is_tidy else self._tidied(words, words.columns)]

    def _tidied(self, texts: pd.DataFrame, columns: Any) -> pd.DataFrame:
        cells = np.where(texts.isna(), "", texts.to_numpy(dtype=object))
        if not self._is_tidy:
            codes, distinct = pd.factorize(cells.ravel())
            cells = np.fromiter(map(tidy, distinct), object)[codes].reshape(cells.shape)
        return pd.DataFrame(cells, columns=columns, dtype=object)

    def _rows(self, data: bytes, first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Each row and the line on which it starts, which pandas cannot tell."""
        last = ""

        def lines() -> Iterator[str]:
            nonlocal last
            for line in io.BytesIO(data):
                yield (last := line.decode())
            last = ""

        # Unquoted cells such as `"big` and `5" disk` would swallow the rows between them.
        closing = re.compile(rf'(?:[^"]|"")*+" *[{re.escape(self._separator)}\n]')
        reader = csv.reader(lines(), delimiter=self._separator, skipinitialspace=True)
        start, limit = first_line, csv.field_size_limit(2**30)
        try:
            for row in reader:
                end = first_line + reader.line_num - 1
                if not last:
                    raise ValueError(f"A quotation mark opened on line {start} is never closed.")
                if end > start and not closing.match(last):
                    raise ValueError(
                        f"A quotation mark on line {start} joins it to line {end}. Remove the "
                        "mark, or double it and put its cell in quotation marks."
                    )
                yield start, row
                start = end + 1
        finally:
            csv.field_size_limit(limit)


def _each(work: Callable[[memoryview], Any], blocks: list[memoryview]) -> list[Any]:
    return list(in_threads(work, blocks, thread_count(None)))


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One frame, in which a block of `True` does not turn into 1 beside a block of numbers."""
    for part in parts:
        if len(booleans := part.select_dtypes(bool).columns):
            part[booleans] = part[booleans].astype(object)
    return pd.concat(parts, ignore_index=True)


def _count_even_lines(separator: int, width: int, block: memoryview) -> int:
    """How many lines there are, or 0 unless they have `width` cells on average.

    pandas refuses a longer line, unless it is the first, whose extra cells it takes for an index.
    """
    is_end, is_separator = (np.asarray(block) == mark for mark in (ord("\n"), separator))
    n_lines, n_first = np.count_nonzero(is_end), np.count_nonzero(is_separator[: is_end.argmax()])
    is_even = n_first == width - 1 and np.count_nonzero(is_separator) == n_lines * n_first
    return int(n_lines) if is_even else 0


def _has_padded_numbers(block: memoryview) -> bool:
    """Whether any cell may start as `007` or `+49` does."""
    octets = np.append(np.uint8(ord("\n")), block)
    for start in range(0, len(octets), 2**18):  # So that the masks stay in the cache.
        part = octets[start : start + 2**18 + 2]
        before, first, second = part[:-2], part[1:-1], part[2:]
        opens = (before < ord("-")) | (before == ord(";")) | (before == ord("|"))
        pads = (first == ord("0")) | (first == ord("+"))
        if (opens & pads & (second - ord("0") < 10) & (before != ord("+"))).any():
            return True
    return False


def _first_lines(data: bytes) -> bytes:
    found = _FIRST_LINES.match(data)
    return found[0] if found else b""


def _find_separator(data: bytes) -> str:
    text = _first_lines(_QUOTED.sub(b"q", data[: len(_first_lines(data)) + _LONG_CELL])).decode()
    lines = [line for line in text.split("\n") if line.strip(f" {_SEPARATORS}")]
    lines = [line for line in lines if not line.startswith(("# ", "% "))] or lines
    present = [separator for separator in _SEPARATORS if separator in text]
    # Under `gene,x`, the bar in `A2M|2,7` is no separator: it would make the header a title.
    even = [
        separator
        for separator in present
        if len(lines) > 2
        and {line.count(separator) or -1 for line in lines[1:]} == {lines[0].count(separator)}
    ]
    fits = {separator: _fit(lines, separator) for separator in even or present}
    best = max(fits, key=fits.__getitem__, default=",")
    # Spaces stand inside many cells, so they must fit far better, unless all commas are decimal.
    margin = 0.99 if best == "," and not _SEPARATING_COMMA.search(text) else 2
    spaced = [" ".join(line.split()) for line in lines]
    return " " if _fit(spaced, " ") > margin * max(fits.get(best, 0), 0) else best


def _fit(lines: list[str], separator: str) -> float:
    """How many lines have the usual number of cells, less those that look unsplit."""
    lines = [line for line in lines if separator in line]
    usual = max(Counter(line.count(separator) for line in lines).values(), default=0)
    others = set(_SEPARATORS) - {separator}
    unsplit = sum(
        any(not (others.isdisjoint(cell) or is_number(cell)) for cell in cells[:12])
        for cells in (line.split(separator, 12) for line in lines)
    )
    return usual + (len(lines) - usual) / 2 - unsplit / 3
