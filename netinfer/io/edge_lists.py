"""Edge lists, with or without a header and weights."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from netinfer.core.edge_table import EdgeTable
from netinfer.core.errors import list_some
from netinfer.core.labels import as_labels
from netinfer.core.types import Floats
from netinfer.io.grid import TOTAL, Grid
from netinfer.io.weights import TICKS, read_weights
from netinfer.tables.cells import Notation, is_blank, is_number

_SOURCE = re.compile(r"#? ?(?:source|from|src|ego|sender|origin)[\W_]?(?:node)?[\W_]?(?:id|name)?")
_TARGET = re.compile(
    r"(?:target|to|dst|alter|receiver|dest(?:ination)?)[\W_]?(?:node)?[\W_]?(?:id|name)?"
)
_WEIGHT = re.compile(r"(?:edge[\W_]?)?weights?|value|strength|score|count|cost|distance")
_NOT_A_WEIGHT = re.compile(r"|(?:.*[\W_])?id|index|key|rank|label|type|year|date|time(?:stamp)?")
_NUMBERED_HEADINGS = re.compile(r"(\D+)(?:1\n\1(?:2)|a\n\1b|i\n\1j)|u\nv|i\nj")
_ARROW = re.compile(r"<?[-–—]{1,2}>?|[→↔]")
_LIST_SEPARATOR = re.compile(r"[,;|:]")
_ROLE = re.compile(r"(?:.*[\W_])?(?:id|name|node|person|friend|actor|partner|user|neighbou?r)")


def ties_from_edge_list(
    grid: Grid, nodes: Collection[str], given: Notation, notes: list[str]
) -> EdgeTable:
    """Read an edge list. The `nodes`, if known, help to tell a header from an edge."""
    _drop_columns_before_ends(grid, nodes, notes)
    has_header = _has_header(grid, nodes)
    if has_header:
        grid.drop_repeats_of_header()
        grid.drop_units(notes)
    names = [name.lower() if has_header else "" for name in grid.cells[0]]
    # pandas and R write row numbers first, under an empty name.
    first = int(has_header and not names[0] and len(names) > 2)
    ends = named_ends(names) or [first, first + 1]
    if has_header and named_ends(names):
        _refuse_misnamed_end(grid, ends, nodes)
    if not has_header and not _is_mentioned(grid, nodes):
        notes.append(f"Line {grid.lines[0]} is taken as an edge, not a header.")
    if has_header and not named_ends(names):
        _refuse_other_tables(grid, ends, nodes)
        headings = " and ".join(map(repr, grid.cells[0, ends]))
        notes.append(f"Line {grid.lines[0]} is a header; the edges join columns {headings}.")
    cells, lines = grid.cells[int(has_header) :], grid.lines[int(has_header) :]

    if len(cells) and TOTAL.fullmatch("".join(cells[-1, ends])) and not all(cells[-1, ends]):
        notes.append(f"Skipped line {lines[-1]}, which sums up the others.")
        cells, lines = cells[:-1], lines[:-1]

    seen: dict[str, int] = {}  # Unlike pandas' factorize, this loop hears Ctrl-C.
    positions = np.fromiter((seen.setdefault(end, len(seen)) for end in cells[:, ends].flat), int)
    labels = np.fromiter(seen, object)
    is_end = (labels != "")[positions].reshape(-1, 2)
    if (nameless := ~is_end.any(axis=1)).any():
        raise ValueError(f"Line {lines[nameless][0]} has neither a source nor a target.")
    is_tie = is_end.all(axis=1)  # A lone label is a node without ties.
    pairs = (np.cumsum(labels != "") - 1)[positions].reshape(-1, 2)[is_tie]
    labels = labels[labels != ""]
    _refuse_lists_in_cells(labels, nodes)

    presumed = Notation(separator=grid.separator)

    def numbers(at: int | None) -> Floats | None:
        if at is None:
            return None
        name = grid.cells[0, at] if has_header else at + 1
        values = read_weights(name, cells[is_tie, at], lines[is_tie], given, presumed)
        if (blank := np.isnan(values)).all():
            return None
        if blank.any():
            raise ValueError(
                f"Line {lines[is_tie][blank][0]} has no number in column {name!r}. Fill it in, "
                "or delete the line."
            )
        return values

    weight_at = _weight_column(grid, names, ends, has_header)
    if weight_at is not None and has_header and names[weight_at] not in ("weight", "score"):
        notes.append(f"The weights are those in column {grid.cells[0, weight_at]!r}.")
    if weight_at is None and not named_ends(names) and cells.shape[1] > ends[1] + 1:
        _refuse_adjacency_list(cells[:, ends[1] + 1], {*labels, *nodes})
    rank_at = names.index("rank") if "rank" in names else None
    return EdgeTable(
        nodes=as_labels(labels),
        pairs=pairs,
        weights=numbers(weight_at),
        ranks=numbers(rank_at),
        has_every_node=False,
    )


def _refuse_adjacency_list(third_column: Any, labels: Collection[str]) -> None:
    filled = third_column[third_column != ""]
    if 2 * sum(cell in labels for cell in filled) >= len(filled) > 0:
        raise ValueError(
            "The third column holds labels of nodes, but an edge list has one edge on each line. "
            "If it has, name the two ends 'source' and 'target'."
        )


def _drop_columns_before_ends(grid: Grid, nodes: Collection[str], notes: list[str]) -> None:
    """Drop the arrow in `a -> b`, the relation in `a likes b`, or the number in `1 a b`."""
    if grid.cells.shape[1] < 3 or named_ends(grid.cells[0]):
        return
    sample = grid.cells[1 if len(grid.cells) > 1 else 0 : 200, :3].T
    n_words = [sum(cell in nodes and not is_number(cell) for cell in cells) for cells in sample]
    is_end = [2 * count > sample.shape[1] for count in n_words]
    at = int(is_end[0])
    if all(map(_ARROW.fullmatch, grid.cells[:200, 1])):
        at = 1
    elif not (is_end[2] and is_end[1 - at]) or any(cell in nodes for cell in sample[at]):
        return
    elif _WEIGHT.fullmatch(grid.cells[0, at].lower()):
        grid.cells[:, at:] = np.roll(grid.cells[:, at:], -1, axis=1)
        return
    notes.append(f"Skipped column {at + 1}, which holds no labels: {grid.cells[-1, at]!r}.")
    grid.cells = np.delete(grid.cells, at, axis=1)


def _refuse_lists_in_cells(labels: Iterable[str], nodes: Collection[str]) -> None:
    for label in labels if nodes else ():
        parts = [part.strip() for part in _LIST_SEPARATOR.split(label)]
        if len(parts) > 1 and label not in nodes and all(part in nodes for part in parts):
            raise ValueError(
                f"The cell {label!r} lists several nodes, but an edge list has one edge on each "
                "line."
            )


def _refuse_misnamed_end(grid: Grid, ends: Sequence[int], nodes: Collection[str]) -> None:
    """Under `drug,target,source`, the source is a database, and the first column is an end."""
    is_end = [
        any(cell in nodes for cell in cells) for cells in grid.cells[1:200, : max(ends) + 1].T
    ]
    if 0 not in ends and is_end[0] and is_end[ends[0]] != is_end[ends[1]]:
        heading = grid.cells[0, ends[is_end[ends[0]]]]
        raise ValueError(
            f"Column {heading!r} holds no labels of nodes, but {grid.cells[0, 0]!r} does. Name the "
            "two ends, and no other column, 'source' and 'target'."
        )


def _refuse_other_tables(grid: Grid, ends: Sequence[int], nodes: Collection[str]) -> None:
    """A table of nodes also starts with a column of labels, but its second column has none."""
    heading, columns = grid.cells[0, ends[1]], grid.cells[1:, ends].T
    could_list_nodes = len(set(columns[0])) == len(columns[0])
    n_sources, n_targets = (sum(cell in nodes for cell in cells[:1000]) for cells in columns)
    if _WEIGHT.fullmatch(heading.lower()) or (could_list_nodes and 10 * n_targets < n_sources):
        raise ValueError(
            f"This is not an edge list: column {heading!r} does not hold labels of nodes. If it "
            "is one, name the two ends 'source' and 'target'."
        )


def named_ends(names: Iterable[str]) -> list[int] | None:
    """Where a header has the source and the target, if it names both."""
    names = [name.lower() for name in names]
    found = [
        [at for at, name in enumerate(names) if end.fullmatch(name)] for end in (_SOURCE, _TARGET)
    ]
    return [found[0][0], found[1][0]] if all(found) else None


def _has_header(grid: Grid, nodes: Collection[str]) -> bool:
    top, below = grid.cells[0], grid.cells[1:]
    names = [name.lower() for name in top]
    if named_ends(names) and not (top[0] in nodes and top[1] in nodes):
        return True
    for at in range(2, min(len(top), 6)):
        is_word = not (is_blank(top[at]) or is_number(top[at]) or names[at] in TICKS)
        if is_word and (_holds_weights(grid, at, slice(1, 200)) or _WEIGHT.fullmatch(names[at])):
            return True
    if _is_mentioned(grid, nodes):
        return False
    if len(nodes) or not top[0] or all(map(_ROLE.fullmatch, names[:2])):
        return True
    if _WEIGHT.fullmatch(names[1]) and grid.holds_numbers(1):
        return True
    words_above_numbers = grid.holds_numbers(0) and not (is_number(top[0]) or is_number(top[1]))
    if words_above_numbers or not _NUMBERED_HEADINGS.fullmatch("\n".join(names[:2])):
        return words_above_numbers
    return not any(label.lower().startswith(names[0][:-1] or names[0]) for label in below[:5, 0])


def _is_mentioned(grid: Grid, nodes: Collection[str]) -> bool:
    """Whether a label on the first line is known to be a node."""
    ends = grid.cells[:, :2]
    return any(label in nodes or label in ends[1:] for label in filter(None, ends[0]))


def _weight_column(
    grid: Grid, names: Sequence[str], ends: Sequence[int], has_header: bool
) -> int | None:
    others = [at for at in range(len(names)) if at not in ends]
    if named := [at for at in others if _WEIGHT.fullmatch(names[at])]:
        return min(named, key=lambda at: "weight" not in names[at])
    for at in others:  # Data for link prediction marks its edges and non-edges so.
        if names[at] == "label" and set(grid.cells[1:, at]) in ({"0", "1"}, {"-1", "1"}):
            return at
    others = (
        [at for at in others if not _NOT_A_WEIGHT.fullmatch(names[at])]
        if has_header
        else others[:1]
    )
    numeric = [at for at in others if _holds_weights(grid, at, slice(int(has_header), 200))]
    if len(numeric) > 1:
        raise ValueError(
            f"Any of the columns {list_some(grid.cells[0, numeric])} could hold the weights. Name "
            "one of them 'weight', or delete them."
        )
    return numeric[0] if numeric else None


def _holds_weights(grid: Grid, at: int, rows: slice) -> bool:
    is_yes_or_no = {cell.lower() for cell in grid.cells[rows, at]} == {"yes", "no"}
    return is_yes_or_no or grid.column(at, at, rows).kind == "number"
