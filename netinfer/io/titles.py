"""Tell the titles and comments at the top of a file from the first row of its table."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netinfer.core.frames import named_ends
from netinfer.tables.cells import is_blank, is_number

LABEL_HEADING = re.compile(
    r"(?i:#?(?:.*[\W_])?(?:id|name|label|node|vertex|code|key|sample|gene|country|person)s?)"
    r"|\w*[a-z]I[dD]"
)
SAMPLE, _MOST_TITLE_ROWS = 200, 12
_COMMENT = re.compile(r"[#%](?:$|[\s#%])|![A-Za-z]+_")


def has_numbers(row: NDArray[Any]) -> bool:
    return any(map(is_number, row[:SAMPLE]))


def first_row(cells: NDArray[Any], lines: NDArray[Any], separator: str) -> int:
    """Where the table starts, among a file's first rows that are not empty."""
    start = _count_comments(cells, separator)
    cells = cells[:, : own_width(cells[start:])]
    start += _first_wide_row(cells[start : start + SAMPLE], separator)
    return start + _evident_header(cells[start : start + SAMPLE, :SAMPLE], lines[start:])


def own_width(cells: NDArray[Any]) -> int:
    """The width without whatever is set beside the table, beyond an empty column."""
    counts = (cells != "").sum(axis=0)
    usual = np.flatnonzero(4 * counts > 3 * counts.max())
    gaps = usual[-1] + np.flatnonzero(counts[usual[-1] :] == 0)
    return int(gaps[0]) if len(gaps) and counts[: gaps[0]].astype(bool).sum() > 1 else len(counts)


def _count_comments(cells: NDArray[Any], separator: str) -> int:
    """How many of the first rows are comments. `#metoo` is a label if the data has others."""

    def is_comment(row: NDArray[Any]) -> bool:
        if separator == " " or not any(row[1:]) or row[0].startswith("!"):
            return bool(row[0].startswith(("#", "%")) or _COMMENT.match(row[0]))
        # A header may start with "#" or "% urban", but then it has other names beside that.
        return bool(_COMMENT.match(row[0])) and len(row[0]) > 1 and not all(row)

    count = next((at for at, row in enumerate(cells) if not is_comment(row)), len(cells))
    later = (cell for cell in cells[count:, :2].flat if not _COMMENT.match(cell))
    if count == len(cells) or any(cell.startswith("#") and not is_blank(cell) for cell in later):
        count = next((at for at in range(count) if not _COMMENT.match(cells[at, 0])), count)
    # cBioPortal describes each column in full rows of comments, above the true header.
    n_marked = next((at for at, row in enumerate(cells) if not row[0].startswith("#")), 0)
    if n_marked > count + 2 and LABEL_HEADING.fullmatch((header := cells[n_marked])[0]):
        others = [*cells[n_marked:, 0], *cells[:, 1:2].flat]
        if not (has_numbers(header) or any(cell.startswith("#") for cell in others)):
            return n_marked
    return min(count, len(cells) - 1)


def _first_wide_row(cells: NDArray[Any], separator: str) -> int:
    """The first row that spans the table. Titles and export details are narrower."""
    filled = cells != ""
    counts = filled.sum(axis=1)
    usual = np.flatnonzero(2 * filled[counts > 1].sum(axis=0) > (counts > 1).sum())
    widest = np.sort(counts)[-2:][0]  # One overlong row does not count.
    spans = filled[:, usual[1:]].all(axis=1) & (2 * counts > widest)
    spans &= (counts > 1) | ~filled[:, usual[:1]].any(axis=1)
    if separator == " ":
        spans &= counts <= widest  # A title has as many cells as words.
    at = first = int(np.argmax(spans))
    while at and counts[at - 1] > max(1, counts[at] / 2) and _belongs_above(cells, at):
        at -= 1
    while at >= first and at + 2 < len(cells) and _is_a_detail(cells[at]):
        at += 1
    return at


def _belongs_above(cells: NDArray[Any], at: int) -> bool:
    """Whether the row above is a header that lacks a name, or data that lacks a cell."""
    ends, row, below = cells[at - 1, :2], cells[at], cells[at + 1 :]
    could_be_an_edge = all(ends) and is_number(ends[0]) == is_number(ends[1])
    names_a_node = could_be_an_edge and any(end in cells[at:, :2] for end in ends)
    shares_a_value = ((below == row) & (row != ""))[below[:, 0] != row[0]].any()
    return not _is_a_detail(cells[at - 1]) and (names_a_node or shares_a_value or has_numbers(row))


def _is_a_detail(row: NDArray[Any]) -> bool:
    """Whether a row is like `By:,Ann`, but not like the header `Name:,Team:`."""
    first, *others = filter(None, row)
    return first.endswith(":") and not any(cell.endswith(":") for cell in others)


def _evident_header(cells: NDArray[Any], lines: NDArray[Any]) -> int:
    """0, unless a row soon after is plainly the header. A title may hold commas."""
    if LABEL_HEADING.fullmatch(cells[0, 0]) or named_ends(cells[0, :2]):
        return 0
    for at in range(1, min(_MOST_TITLE_ROWS, len(cells) - 1)):
        row, below = cells[at : at + 2]
        others = cells[(cells != row).any(axis=1)]
        recurs = any(name in others[at:, :2] for name in filter(None, row[:2]))
        if recurs or has_numbers(row) or (row == cells[0]).all():
            continue
        if named_ends(row[:2]):
            return at
        # A header has words where the rows below have numbers, and no row above it is like those.
        numeric = [column for column in range(1, len(row)) if is_number(below[column])]
        if numeric and not any(map(is_blank, row[below != ""])):
            n_breaks = "".join(cells[at - 1]).count("\n")  # As a survey's questions have.
            is_marked = LABEL_HEADING.fullmatch(row[0]) or lines[at] > lines[at - 1] + n_breaks + 1
            ends_a_table = at > 1 and all(map(is_number, cells[at - 1, numeric]))
            if is_marked and not (ends_a_table or (others[:, numeric] == row[numeric]).any()):
                return at
    return 0
