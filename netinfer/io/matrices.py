"""Adjacency matrices, with labels along the top and down one side."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.errors import list_some
from netinfer.core.labels import as_labels
from netinfer.io.edge_lists import named_ends
from netinfer.io.grid import TOTAL, Grid
from netinfer.io.spelling import loosely
from netinfer.io.weights import read_weights
from netinfer.tables.cells import Notation, is_blank, is_number


def find_matrix(grid: Grid, nodes: Collection[str], notes: list[str]) -> Grid | None:
    """The matrix in a grid, with the same labels on both axes; None if it holds an edge list."""
    if named_ends(grid.cells[0]):
        return None
    top = grid.cells[0]
    is_square = len(grid.cells) - 1 == len(top) > 2 and grid.holds_numbers(0)
    if is_square and all(label in nodes and not is_number(label) for label in top):
        return Grid(np.insert(grid.cells, 0, ["", *top], axis=1), grid.lines, grid.separator)
    for side_at in (0, grid.cells.shape[1] - 1):
        if matrix := _labelled_block(grid, side_at, notes):
            return matrix
    body = grid.cells[1:10, 1:10].ravel()
    if grid.cells.shape[1] > 2 and all(is_blank(cell) or is_number(cell) for cell in body):
        _refuse_faulty_matrix(grid.cells)
    return None


def ties_from_matrix(matrix: Grid, given: Notation, notes: list[str]) -> EdgeTable:
    """Read the result of `find_matrix`."""
    labels, body = matrix.cells[1:, 0], matrix.cells[1:, 1:]
    lines = np.repeat(matrix.lines[1:], len(labels))
    presumed = Notation(separator=matrix.separator)
    weights = read_weights(None, body.ravel(), lines, given, presumed).reshape(body.shape)
    sums = np.nansum(weights[:-1, :-1], axis=0)
    if TOTAL.fullmatch(labels[-1]) and np.allclose(weights[-1, :-1], sums, rtol=0.005, atol=0):
        notes.append(f"Skipped the row and column {labels[-1]!r}, which sum up the others.")
        labels, weights = labels[:-1], weights[:-1, :-1]
    table = Matrix(nodes=as_labels(labels), values=weights).edge_table(zeros=True)
    # Where zeros mark the non-edges, a blank is unknown. Otherwise only the edges are given.
    has_zeros = (~table.present & (table.pairs[:, 0] != table.pairs[:, 1])).any()
    return table if has_zeros else replace(table, is_filled=None)


def _labelled_block(grid: Grid, side_at: int, notes: list[str]) -> Grid | None:
    """The rows and columns whose labels pair off, if the others are only totals or remarks."""
    cells, n_columns = grid.cells, grid.cells.shape[1]
    # With a number in the corner, any symmetric matrix would seem to have labels.
    if is_number(cells[0, side_at]) or len(cells) > n_columns + 3:
        return None
    top, side = cells[0].copy(), cells[1:, side_at]
    top[side_at] = ""
    if not set(top).issuperset(side) and len(set(map(loosely, side))) == len(set(side)):
        top, side = (np.array(list(map(loosely, axis)), dtype=object) for axis in (top, side))
    position = {label: at for at, label in enumerate(top) if label}
    rows = 1 + np.flatnonzero([label in position for label in side])
    columns = [position[label] for label in side[rows - 1]]
    other_rows = np.setdiff1d(np.arange(1, len(cells)), rows)
    other_columns = np.setdiff1d(np.arange(n_columns), [side_at, *columns])

    could_be_edges = len(other_rows) or len(other_columns) or side_at
    could_be_edges = could_be_edges or (cells[0, 0] and not grid.holds_numbers(1))
    if len(set(columns)) < max(len(columns), 3 if could_be_edges else 2):
        return None
    margins = [(cells[at, side_at], cells[at]) for at in other_rows]
    margins += [(cells[0, at], cells[1:, at]) for at in other_columns]
    for name, line in margins:
        if not TOTAL.fullmatch(name) and any(map(is_number, line)):
            return None
    if names := [name for name, _ in margins if name]:
        notes.append(f"Skipped {list_some(names)}, beside the matrix.")
    rows = np.insert(rows, 0, 0)
    return Grid(
        cells[np.ix_(rows, np.insert(columns, 0, side_at))], grid.lines[rows], grid.separator
    )


def _refuse_faulty_matrix(cells: Any) -> None:
    """A block of numbers that is nearly a labelled matrix must not pass for an edge list."""
    n_rows, n_columns = cells.shape
    corner, top, side = cells[0, 0], set(cells[0, 1:]), set(cells[1:, 0])
    block = cells[-n_columns:]
    if n_rows - n_columns in (0, 1) and all(map(is_number, block[:10, 0])):
        repeats = n_columns > 4 and len(side) < n_rows - 1
        if repeats or set(block.flat) <= {"0", "1"} or (block == block.T).all():
            raise ValueError(
                "This looks like an adjacency matrix, but it needs the nodes' labels, once each, "
                "along the top and down the side. If it is an edge list, name two columns "
                "'source' and 'target'."
            )
    is_squarish = n_rows <= 2 * n_columns and (n_columns > 5 or len(top & side) > 2)
    if n_columns > 3 and (is_squarish or not corner):
        raise ValueError(
            "This looks like an adjacency matrix, but these labels are not both along the top and "
            f"down the side: {list_some(sorted(top ^ side))}. If it is an edge list, name two "
            "columns 'source' and 'target'."
        )
