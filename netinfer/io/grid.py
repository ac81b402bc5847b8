"""Find the table in a file: below its titles, above its footnotes, between its empty rows."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from netinfer.core.resources import require_memory
from netinfer.io.delimited import Delimited, Row
from netinfer.io.source import PARQUET, WORKBOOK, Source
from netinfer.io.titles import SAMPLE, first_row, has_numbers, own_width
from netinfer.io.workbook import read_parquet, read_sheet
from netinfer.tables.cells import BLANKS, LINE, Notation, TextColumn, as_text, is_blank, is_number

TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt|all|mean|average):?", re.IGNORECASE)

_FOOTNOTE = re.compile(r"[*†#©(].*\s|![A-Za-z]+_")
_HEADING = re.compile(r"(?:foot ?)?notes?:?", re.IGNORECASE)
_QUOTED_ROW_NUMBER = re.compile(rb'".*"\n"\d+",')
_CREDIT = re.compile(r"(?:sources?|notes?) ?:", re.IGNORECASE)
_OTHER_FORMAT = re.compile(
    rb'\s*(?:<\?xml|<!doctype|<html|<table|\[\s*[{\[]|\{\s*"|(?:strict )?(?:di)?graph\b[^\n,;]*\{'
    rb"|nodedef>|\*(?:node|tie) data)",
    re.IGNORECASE,
)


class Grid:
    """The table in a text, a workbook or a Parquet file. What is skipped goes in the notes.

    Attributes
    ----------
    cells, lines : arrays
        The first rows as text, from which to judge whether there is a header, and their lines.
    above : list of rows
        The titles and comments.
    has_names : bool
        The format itself names the columns.
    """

    def __init__(
        self,
        source: Source,
        sheet: str | None,
        usual_sheet: str,
        decimal: str | None,
        text: bytes | None = None,
    ) -> None:
        self._notes, self.notation = source.notes, Notation()
        self.has_names = source.starts_with(PARQUET)
        self._whole: Delimited | pd.DataFrame
        if source.starts_with(WORKBOOK):
            rows = read_sheet(source, sheet, usual_sheet)
            rows = {line: row for line, row in rows.items() if any(row)}
            self._whole = pd.DataFrame(_rectangle(rows.values()), list(rows), dtype=object)
        elif sheet is not None:
            raise ValueError(f"This is not a workbook, so it has no sheet {sheet!r}.")
        elif self.has_names:
            table = read_parquet(source)
            self._whole = table.set_axis(range(table.shape[1]), axis=1).set_axis(table.index + 2)
            rows = dict(
                enumerate(
                    [tuple(map(str, table)), *_texts(table, np.arange(min(20, len(table))))], 1
                )
            )
        else:
            text = source.utf8() if text is None else text
            if _OTHER_FORMAT.match(text):
                raise ValueError(
                    "This is XML, HTML, JSON or Graphviz, or else GDF or VNA. Save it as CSV or "
                    ".xlsx."
                )
            self._whole = Delimited(text, decimal)
            rows, self.notation = self._whole.head, self._whole.notation
        self.is_text = isinstance(self._whole, Delimited)
        rows = {line: row for line, row in rows.items() if not _is_empty(row)}
        if not rows:
            raise ValueError("The file is empty.")
        cells, lines = _rectangle(rows.values()), np.fromiter(rows, np.int64)
        start = 0 if self.has_names else first_row(cells, lines, self.notation.separator)
        self._skip(lines[:start], cells[:start], "above")
        self.above = [tuple(filter(None, row)) for row in cells[:start]]
        cells, self.lines = cells[start : start + SAMPLE], lines[start : start + SAMPLE]
        self._top = rows[self.lines[0]]
        # R writes no name above its row names. Under commas, so many extra cells are more
        # likely to be decimal commas, unless they are quoted numbers or the names above again.
        is_matrix = set(self._top) >= set(cells[1:, 0])
        is_numbered = bool(text and _QUOTED_ROW_NUMBER.match(text)) and self.notation.decimal == "."
        if self.is_text and (is_matrix or is_numbered or self.notation.separator != ","):
            lengths = {len(rows[line]) for line in self.lines[1:]}
            if lengths == {len(self._top) + 1} and any(cells[1:, len(self._top)]):
                self._top, cells[0] = ("", *self._top), np.roll(cells[0], 1)
        is_shown = (cells != "").any(axis=0)
        is_beside = is_shown & (cells[0] == "") & (np.arange(len(is_shown)) > own_width(cells))
        if is_beside.any():
            self._notes.append("Skipped the cells beside the table, beyond an empty column.")
        self._shown, self._beside = np.flatnonzero(is_shown & ~is_beside), np.flatnonzero(is_beside)
        self.cells: NDArray[Any] = cells[:, self._shown]
        self.is_indented = bool(self._shown[0])

    def holds_numbers(self, at: int) -> bool:
        """Whether a column is mostly numbers, judged by the first rows below the top."""
        return TextColumn(at, pd.Series(self.cells[1:, at], dtype=object)).kind == "number"

    def frame(
        self, *, header: bool, labels: Collection[int] = (), lone_labels: bool = False
    ) -> pd.DataFrame:
        """The table by line, with "" for a column's missing name. `labels` stay as typed.

        With `lone_labels`, a line of one cell is complete.
        """
        first = self.lines[0] + (self._count_header_lines() if header else 0)
        if isinstance(self._whole, Delimited):
            frame, lengths = self._whole.read(first, self._shown[list(labels)].tolist())
        else:
            frame = self._whole.loc[first:]
            lengths = np.full(len(frame), frame.shape[1])
        if (width := max(frame.shape[1], len(self._top))) > frame.shape[1] or len(self._beside):
            frame = frame.drop(columns=self._beside, errors="ignore")
            frame = frame.reindex(columns=range(width), fill_value="")
        kept = np.flatnonzero(~self._is_layout(frame, header))
        n_footnotes = self._count_footnotes(frame.iloc[:, self._shown[0] :], kept[-50:])
        kept = kept[: len(kept) - n_footnotes]
        if len(kept) < len(frame):
            frame, lengths = frame.iloc[kept], lengths[kept]
        names = [*self._top, *[""] * (frame.shape[1] - len(self._top))]
        if self.is_text:
            self._check_lengths(frame, lengths, lone_labels)
        used = [at for at, name in enumerate(names) if name or is_filled(frame[at]).any()]
        frame = frame if len(used) == len(names) else frame[used]
        frame.columns = pd.Index([names[at] if header else "" for at in used], dtype=object)
        frame.index.name = LINE
        return frame

    def _count_header_lines(self) -> int:
        """One, unless a survey's questions or a row of units follow the names."""
        corner, *below = (re.sub(r"\W", "", cell).casefold() for cell in self.cells[:3, 0])
        n_extra = 0
        if below[1:] and below[1].startswith("importid"):
            n_extra = 2
        elif below and (below[0].startswith("importid") or corner == below[0] != ""):
            n_extra = int(not has_numbers(self.cells[1]) and len(self.cells[0]) > 2)
        elif below[1:] and not self.cells[1, 0] and not has_numbers(self.cells[1]):
            words = (at for at, cell in enumerate(self.cells[1, :20]) if not is_blank(cell))
            n_extra = int(any(map(self.holds_numbers, words)))
            n_extra += n_extra and not (corner or any(self.cells[2, 1:]))  # pandas' index name.
        elif below and self.cells[1, 0].startswith("#q2:"):  # QIIME's row of types.
            n_extra = 1
        self._skip(self.lines[1 : 1 + n_extra], self.cells[1:], "in the header of")
        last = self.cells[n_extra]  # A name may hold a line break.
        n_breaks = sum(cell.count("\n") for cell in last) if self.is_text else 0
        following = [*self.lines[n_extra + 1 :], self.lines[-1] + n_breaks + 1]
        return int(following[0] - self.lines[0])

    def _is_layout(self, frame: pd.DataFrame, header: bool) -> NDArray[np.bool_]:
        """Empty rows, comments, and repeats of the header in files that were joined end to end."""
        first = frame[self._shown[0]]
        marks = ~is_filled(first, self.cells[0, 0] if header else "")
        top = tuple(filter(None, self._top)) if header else None
        rows = _texts(frame, np.flatnonzero(marks))
        marks[marks] = [_is_empty(row) or tuple(filter(None, row)) == top for row in rows]
        if self.notation.separator == " " and first.dtype.kind == "O":
            is_comment = first.isin(["#", "%"]).to_numpy()
            if is_comment.any():
                self._notes.append(f"Comments, skipped: {is_comment.sum():,}.")
            marks |= is_comment
        return marks

    def _count_footnotes(self, frame: pd.DataFrame, last: NDArray[Any]) -> int:
        """Footnotes are lone phrases at the end, that are set apart or marked as notes."""
        rows, lines, stop = _texts(frame.iloc[:, :20], last), frame.index[last], len(last)
        for at in range(len(rows) - 1, 0, -1):
            row, text = rows[at], rows[at][0]
            # A credit may hold commas, but does not fill a row and end it with numbers.
            is_record = len(row) > 2 and all(row) and all(map(is_number, row[2:][-2:]))
            is_credit = _CREDIT.match(text) and not is_record
            if not (is_credit or (text and not any(row[1:]))):
                break
            is_prose = text.count(" ") > 1 or (_HEADING.fullmatch(text) and at < len(rows) - 1)
            is_set_apart = lines[at] > lines[at - 1] + 1 and is_prose
            stop = at if is_credit or is_set_apart or _FOOTNOTE.match(text) else stop
        self._skip(lines[stop:], rows[stop:], "below")
        return len(rows) - stop

    def _check_lengths(self, frame: pd.DataFrame, lengths: NDArray[Any], lone_labels: bool) -> None:
        for at in range(len(self._top), frame.shape[1]):
            for row in np.flatnonzero(is_filled(frame[at]))[:1]:
                other_fix = ", or name every column" if lengths.min() > len(self._top) else ""
                raise ValueError(
                    f"Line {frame.index[row]} has {lengths[row]} cells, but line {self.lines[0]} "
                    f"has {len(self._top)}. Put quotation marks around any cell that holds "
                    f"{self.notation.separator!r}{other_fix}."
                )
        rows = np.flatnonzero(lengths <= self._shown[np.flatnonzero(self.cells[0])[-1]])
        if len(short := frame.index[rows[lengths[rows] > int(lone_labels)]]):
            self._notes.append(
                f"Lines that end early, whose last cells are taken as blank: {len(short):,}, from "
                f"line {short[0]}."
            )

    def _skip(self, lines: Any, rows: Any, where: str) -> None:
        if len(lines):
            span = f"line {lines[0]}" if len(lines) == 1 else f"lines {lines[0]} to {lines[-1]}"
            cells = [*filter(None, rows[0])]
            opening = (" ".join(cells) if self.notation.separator == " " else cells[0])[:40]
            self._notes.append(f"Skipped {span}, {where} the table: {opening!r}.")


def is_filled(cells: "pd.Series[Any]", *others: str) -> NDArray[np.bool_]:
    """Which cells are neither missing, nor empty text, nor one of these `others`."""
    if cells.dtype.kind != "O":
        return np.array(cells.notna())
    return ~cells.isin(["", *others, np.nan, None, pd.NA, pd.NaT]).to_numpy()


def label_texts(cells: Any) -> NDArray[Any]:
    """Cells of any type as labels, with "" for a missing one."""
    values = np.asarray(cells)
    if values.dtype == object and pd.api.types.infer_dtype(values, skipna=False) == "string":
        return values
    if values.dtype.kind in "iu":
        return np.fromiter(map(str, values.tolist()), object, len(values))
    values = np.asarray(pd.Series(cells).astype(object))
    return np.where(pd.isna(values), "", np.fromiter(map(as_text, values), object, len(values)))


def _texts(frame: pd.DataFrame, rows: NDArray[Any]) -> list[Row]:
    if not len(rows):
        return []
    # Slicing first spares pandas from joining all the blocks of a column of text.
    cells = frame.iloc[rows[0] : rows[-1] + 1].iloc[rows - rows[0]].to_numpy(dtype=object)
    return [tuple(label_texts(row)) for row in cells]


def _rectangle(rows: Collection[Row]) -> NDArray[Any]:
    width = max(map(len, rows), default=0)
    require_memory(
        20 * len(rows) * width, f"A table {width:,} cells wide", "Check its longest line."
    )
    return np.array([row + ("",) * (width - len(row)) for row in rows], dtype=object)


def _is_empty(row: Row) -> bool:
    """Whether a row has no label, and only the likes of `#DIV/0!`."""
    return not row or (not row[0] and BLANKS.issuperset(map(str.lower, row)))


def pairs_without_total(frame: pd.DataFrame, ends: list[int], notes: list[str]) -> pd.DataFrame:
    """Drop a last line that has a word for a total at one end, and nothing at the other."""
    last = label_texts(frame.iloc[-1:, ends].to_numpy(dtype=object).ravel())
    if all(last) or not TOTAL.fullmatch("".join(last)):
        return frame
    notes.append(f"Skipped line {frame.index[-1]}, which sums up the others.")
    return frame.iloc[:-1]
