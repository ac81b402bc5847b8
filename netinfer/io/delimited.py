"""Delimited text: find the separator from the first rows, then let pandas read the table."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from netinfer.core.resources import require_memory
from netinfer.tables.cells import Notation, is_number

Row: TypeAlias = tuple[str, ...]

_SEPARATORS = "\t;|,"  # On a tie, the one least likely to stand inside a cell wins.
_FIRST_LINES = re.compile(r"(?:[#%!].*\n)*+(?:\n*+.++\n){0,60}")
_QUOTED = re.compile(r'(?<![^\s;|,])"(?:[^"]|"")*+"(?![^\s;|,])')
_QUOTED_BY_R = re.compile(r'(?<![^\s;|,])"(?:\\"|[^"\n])*+"(?![^\s;|,])')
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_MARKDOWN = re.compile(r"^(?:```\w*|[|: +]*---[-|: +]*)$", re.MULTILINE)
_SEPARATING_COMMA = re.compile(r",(?:(?<!\d,)|(?!\d))")
_SURE_FRACTION = re.compile(r"\s-?(?![1-9]\d{0,2}[.,]\d{3}\s)\d+([.,])\d+(?=\s)")
_HEAD_ROWS, _HEAD_CELLS = 200, 50_000
_LARGE, _WIDE = 2**15, 200
_BLANKS = ["", "NA", "NaN", "nan", "n/a", "N/A", "#N/A", "null", "NULL"]
# Older versions may miss a number's last digit, unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def tidy(cell: str) -> str:
    """A cell without what cannot be seen: outer spaces, and a second way to encode an accent."""
    return unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b")


class Delimited:
    """A text's first rows, keyed by line in `head`, and the way to the rest."""

    def __init__(self, text: str, decimal: str | None) -> None:
        text = text.replace("\0", "").rstrip("\x1a")  # Padding, from fixed-width exports and DOS.
        hint = _EXCEL_HINT.match(text)
        text = text[hint.end() :] if hint else text
        text += "" if text.endswith("\n") else "\n"
        if _MARKDOWN.search(text, 0, 2000):
            text = _MARKDOWN.sub("", text)
        if "\\" in text and '\\"' in text:  # R's write.table escapes a quotation mark so.
            text = _QUOTED_BY_R.sub(lambda cell: cell[0][:-1].replace('\\"', '""') + '"', text)
        self._separator = separator = hint[1] if hint else _find_separator(text)
        if separator == " ":
            text = text.replace("\t", " ")
        spaces = " \t".replace(separator, "") + '"' * separator.isspace()
        self._is_tidy = text.isascii() and not any(space in text for space in spaces)
        self._data = text.encode()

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
        is_plain = separator == "," or (separator != ";" and "," not in text)
        self._decimal = decimal or ("." if is_plain else shown)

    def read(self, first_line: int, labels: Collection[int]) -> tuple[pd.DataFrame, Any]:
        """The rows from a line on, and their lengths. Cells are text, or numbers that lost nothing.

        Only a large file gets numbers, and in the columns `labels` only integers.
        """
        start = 0
        for _ in range(first_line - 1):
            start = self._data.find(b"\n", start) + 1 or len(self._data)
        data = memoryview(self._data)[start:]
        if not data:
            return pd.DataFrame(dtype=object), np.empty(0, dtype=np.int64)
        # Counting shows whether each line is a whole row, as in most large files.
        n_lines, n_marks = (_count(data, mark) for mark in ("\n", self._separator))
        widths = {len(row) for line, row in self.head.items() if line >= first_line}
        frame = None
        if len(widths) == 1 and n_marks == n_lines * ((width := widths.pop()) - 1):
            lines, lengths = first_line + np.arange(n_lines), np.full(n_lines, width)
            frame = self._parse(data, width, labels)
        if frame is None or len(frame) != n_lines:
            spans = ((line, len(row)) for line, row in self._rows(bytes(data), first_line))
            lines, lengths = np.fromiter(spans, np.dtype((np.int64, 2))).T
            width = max(1, lengths.max())
            job = f"A table {width:,} cells wide"
            require_memory(40 * len(lines) * width, job, "Check its longest line.")
            frame = self._parse(data, width, labels)
        if frame is None or len(frame) != len(lines):
            raise ValueError("The rows cannot be told apart. Check the quotation marks.")
        frame.index = pd.Index(lines)
        return frame, lengths

    def _parse(self, rows: memoryview, width: int, labels: Collection[int]) -> pd.DataFrame | None:
        """Let pandas type the columns, then read again as text those that may have lost by it."""
        data = self._separator.join(map(str, range(width))).encode() + b"\n" + rows
        settings: dict[str, Any] = {"sep": self._separator, "skipinitialspace": True}
        settings |= {"skip_blank_lines": False, "low_memory": False, "keep_default_na": False}
        parts, rest = list[pd.DataFrame](), np.ones(width, dtype=bool)
        try:
            if len(data) > _LARGE:
                numbers: dict[str, Any] = {"na_values": _BLANKS, "decimal": self._decimal or "."}
                numbers.update({} if _IS_EXACT else {"float_precision": "round_trip"})
                # A tall table is quicker in chunks. A column whose chunks disagree is read again.
                numbers |= settings | {"low_memory": width < _WIDE}
                with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                    typed = pd.read_csv(io.BytesIO(data), **numbers)
                parts = self._faithful(typed.set_axis(range(width), axis=1), data, labels)
                rest[np.concatenate([part.columns for part in parts]).astype(int)] = False
            if rest.any():
                chosen = None if rest.all() else np.flatnonzero(rest).tolist()
                texts = pd.read_csv(io.BytesIO(data), dtype=object, usecols=chosen, **settings)
                parts.append(self._tidied(texts, np.flatnonzero(rest)))
        except pd.errors.ParserError:
            return None
        return pd.concat(parts, axis=1).sort_index(axis=1)

    def _faithful(self, typed: pd.DataFrame, data: bytes, labels: Collection[int]) -> list[Any]:
        """The columns that say all that their text does: not `007` as 7, nor `NA` as no name."""
        typed = typed.copy() if typed.shape[1] > len(typed) else typed  # It merges the columns.
        kinds = np.array([dtype.kind for dtype in typed.dtypes])
        is_float = (kinds == "f") & ~typed.columns.isin(labels) & (self._decimal is not None)
        floats, integers, words = (typed.loc[:, s] for s in (is_float, kinds == "i", kinds == "O"))
        is_whole = ~(np.modf(floats[:1000].to_numpy())[0] > 0).any(axis=0)
        if (is_whole.any() or integers.size) and _has_padded_numbers(data):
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


def _count(data: memoryview, mark: str) -> int:
    """In blocks that stay in cache, which is several times as fast as `bytes.count`."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(block == ord(mark))) for block in blocks)


def _has_padded_numbers(data: bytes) -> bool:
    """Whether any cell may start as `007` or `+49` does."""
    octets = np.frombuffer(data, np.uint8)
    for start in range(0, len(octets), 2**16):
        block = octets[start : start + 2**16 + 2]
        opens = (block[:-2] < ord("-")) | (block[:-2] == ord(";")) | (block[:-2] == ord("|"))
        pads = (block[1:-1] == ord("0")) | (block[1:-1] == ord("+"))
        if (opens & pads & (block[2:] - ord("0") < 10) & (block[:-2] != ord("+"))).any():
            return True
    return False


def _find_separator(text: str) -> str:
    first_lines = _FIRST_LINES.match(text)
    assert first_lines
    text = _QUOTED.sub("q", first_lines[0]) if '"' in first_lines[0] else first_lines[0]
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
