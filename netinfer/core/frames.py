"""A data frame as a network: a list of edges, or a matrix with labels on its axes."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.forms import as_numbers, from_pairs, unlabelled_nodes
from netinfer.core.labels import are_row_numbers, as_labels, find_rows
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Numbers

_SOURCES, _TARGETS = ("source", "from"), ("target", "to")
_DISTANCES = ("cost", "distance")
_WEIGHTS = ("weight", "value", "strength", "score", "count", *_DISTANCES)


def from_frame(frame: pd.DataFrame, name: str, space: PairSpace | None) -> EdgeTable | Matrix:
    """Columns named as ends make an edge list. Else numbers throughout may make a matrix."""
    names = [str(column).strip().casefold() for column in frame.columns]
    ends = _find(names, _SOURCES), _find(names, _TARGETS)
    if None in ends:
        if (matrix := _as_matrix(frame, name, space)) is not None:
            return matrix
        if len(names) < 2:
            raise ValueError(f"As a table of edges, {name} needs two columns: source and target.")
        ends = 0, 1
    others = ["" if at in ends else each for at, each in enumerate(names)]
    weight_at, rank_at = _find(others, _WEIGHTS), _find(others, ["rank"])
    spare = [
        at
        for at, dtype in enumerate(frame.dtypes)
        if at not in (*ends, rank_at) and dtype.kind in "iuf"
    ]

    def column(at: int | None) -> Numbers | None:
        return None if at is None else _numbers(frame.iloc[:, at], name)

    return from_pairs(
        frame.iloc[:, [at or 0 for at in ends]].to_numpy(dtype=object),
        name,
        weights=column(weight_at),
        ranks=column(rank_at),
        are_distances=weight_at is not None and names[weight_at] in _DISTANCES,
        spare=column(spare[0]) if len(spare) == 1 else None,
    )


def names_edges(frame: pd.DataFrame) -> bool:
    """Whether the columns' names say that the rows are edges: two ends, or a third as weight."""
    names = [str(column).strip().casefold() for column in frame.columns]
    has_ends = None not in (_find(names, _SOURCES), _find(names, _TARGETS))
    return has_ends or (len(names) == 3 and names[2] in _WEIGHTS)


def _find(names: list[str], wanted: Collection[str]) -> int | None:
    return next((names.index(each) for each in wanted if each in names), None)


def _as_matrix(frame: pd.DataFrame, name: str, space: PairSpace | None) -> Matrix | None:
    # pandas reads number labels as numbers down the side and as text along the top.
    top, side = frame.columns.astype(str), frame.index.astype(str)
    has_defaults = [isinstance(axis, pd.RangeIndex) for axis in frame.axes]
    is_square, is_two_mode = len(top) == len(side), space is not None and space.n_first is not None
    holds_numbers = all(dtype.kind in "biuf" for dtype in set(frame.dtypes))
    if len(top) == 2 and (has_defaults[0] or not holds_numbers):
        sizes = [2, 2] if space is None else [each.stop - each.start for each in space.sides]
        if not (holds_numbers and all(has_defaults) and list(frame.shape) == sizes):
            return None
    if all(has_defaults) and holds_numbers:
        nodes = unlabelled_nodes(frame.shape, name, space)
        # Shuffled rows that were once numbered still go by those numbers.
        if space is not None and not is_two_mode and not are_row_numbers(space.labels):
            nodes["by_position"] = (find_rows(space.labels, nodes["nodes"]) < 0).any()
        return Matrix(**nodes, values=_numbers(frame, name)) if is_square or is_two_mode else None
    sides = [as_labels(axis) for axis in frame.axes] if holds_numbers or is_square else []
    if is_square and set(top) == set(side) and not (is_two_mode and len(side) < space.n_nodes):  # type: ignore[union-attr]
        return Matrix(nodes=sides[0], values=_numbers(frame.iloc[:, top.get_indexer(side)], name))
    if not holds_numbers or (has_defaults[0] and len(top) <= 3 and not is_square):
        return None
    if is_square and any(has_defaults) and not is_two_mode:
        labels = sides[has_defaults[0]]
        if space is None or (find_rows(space.labels, labels) >= 0).any():
            return Matrix(nodes=labels, values=_numbers(frame, name))
        return None
    if has_defaults[0] and not is_two_mode:
        return None
    if space is not None and not is_two_mode and (find_rows(space.labels, sides[1]) < 0).all():
        return None
    return Matrix(
        nodes=np.concatenate(sides, dtype=object),
        is_second=np.repeat([False, True], frame.shape),
        values=_numbers(frame, name),
    )


def _numbers(cells: Any, name: str) -> Numbers:
    has_blanks = cells.isna().to_numpy().any()
    return as_numbers(
        cells.to_numpy(dtype=object, na_value=np.nan) if has_blanks else cells.to_numpy(), name
    )
