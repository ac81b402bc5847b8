"""Node attributes as the plain values that graph libraries and file formats accept."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.errors import list_some
from netinfer.core.labels import as_labels, find_rows
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Labels

_TYPE_OF_INFERRED = {
    "boolean": bool,
    "integer": int,
    "floating": float,
    "mixed-integer-float": float,
}


@dataclass(frozen=True)
class NodeAttribute:
    """One value per node, each of `type` (bool, int, float or str), or None where it is missing."""

    name: str
    type: type
    values: list[Any]


def node_attributes(
    tables: Any, space: PairSpace, reserved: Collection[str] = ()
) -> list[NodeAttribute]:
    """Join a table, or one per side, to the nodes. A name that is taken gains an underscore."""
    if tables is None:
        return []
    if space.n_first is not None and isinstance(tables, tuple | list) and len(tables) == 2:
        parts = [
            _rows_for(table, space.labels[side]).astype(object)
            for table, side in zip(tables, space.sides, strict=True)
        ]
        table = pd.concat(parts)
    else:
        table = _rows_for(tables, space.labels)
    taken = set(reserved)
    attributes = []
    for heading, column in table.items():
        name = str(heading)
        while name in taken:
            name += "_"
        taken.add(name)
        attributes.append(_plain_column(name, column.astype(object)))
    return attributes


def _rows_for(table: Any, nodes: Labels) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(
            f"attributes must be a data frame indexed by label, not this {type(table).__name__}."
        )
    rows = find_rows(as_labels(table.index), nodes)
    if (rows < 0).any():
        raise ValueError(
            f"attributes has no row for the nodes {list_some(nodes[rows < 0])}. Its index must "
            "hold the labels."
        )
    return table.iloc[rows]


def _plain_column(name: str, column: "pd.Series[Any]") -> NodeAttribute:
    present = column.dropna()
    kind: type = _TYPE_OF_INFERRED.get(pd.api.types.infer_dtype(present), str)
    if kind is int and max(map(abs, present)) > np.iinfo(np.int64).max:
        kind = str
    cells = zip(column, column.isna(), strict=True)
    return NodeAttribute(name, kind, [None if blank else kind(cell) for cell, blank in cells])
