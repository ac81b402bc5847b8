"""Attributes of pairs, such as the distance between two towns or last year's trade."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netinfer.core.errors import list_some
from netinfer.core.forms import from_pairs
from netinfer.core.frames import named_ends
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import dense
from netinfer.tables import TableEncoder

_MOST_FEATURES = 64


@dataclass(frozen=True, eq=False)
class PairTable:
    """`values[lines[u, v]]` describes a pair. Line 0 is for the pairs that are not listed.

    The last column of `values` says whether a pair is listed. `names` has a name for each.
    """

    lines: sparse.csr_array
    values: Floats
    names: list[Any]


class PairReader:
    """Reads a table of pairs. The first one settles how."""

    def __init__(self) -> None:
        self._encoder: TableEncoder | None = None
        #: The column behind each feature, or None until a table has been read.
        self._names: list[Any] | None = None

    def read(self, table: Any, given: PairSpace, order: Integers) -> PairTable:
        """`order` has, for each node of the result, its row in `given`."""
        list_pairs = _from_frame if isinstance(table, pd.DataFrame) else _from_array
        pairs, columns = list_pairs(table, given)
        is_pair = given.allows(*pairs.T)
        pairs, columns = np.argsort(order)[pairs[is_pair]], columns[is_pair].reset_index(drop=True)
        space = given.take(order)
        arcs = pairs[:, 0] * space.n_nodes + pairs[:, 1]
        by_pair = np.argsort(arcs)
        for pair in pairs[by_pair[1:][np.diff(arcs[by_pair]) == 0]][:1]:
            raise ValueError(f"pair_attributes lists {space.name(*pair)} twice.")
        pairs, columns = pairs[by_pair], columns.iloc[by_pair]

        values = self._encode(columns)

        # Without a direction, a pair that is listed both ways has the mean of the two.
        distinct = space.unique(pairs)
        owners = np.searchsorted(space.keys(distinct), space.keys(pairs))
        sums = np.zeros((len(distinct) + 1, values.shape[1] + 1))
        np.add.at(sums, owners + 1, np.column_stack([values, np.ones(len(pairs))]))
        lines = sparse.csr_array((np.arange(len(distinct)) + 1, distinct.T), (space.n_nodes,) * 2)
        lines = lines if space.directed else lines + lines.T
        names = [*(self._names or ()), "listed pair"]
        return PairTable(lines, sums / np.maximum(sums[:, -1:], 1), names)

    def _encode(self, columns: pd.DataFrame) -> Floats:
        """The features that the first table had, whatever other columns this one has."""
        if self._names is None:
            return self._fit(columns)
        if self._encoder is None:
            return np.empty((len(columns), 0))
        if absent := [name for name in dict.fromkeys(self._names) if name not in columns]:
            raise ValueError(
                f"pair_attributes lacks columns that the model was fitted to: {list_some(absent)}."
            )
        return dense(self._encoder.transform(columns).values)

    def _fit(self, columns: pd.DataFrame) -> Floats:
        self._names = []
        if not columns.shape[1]:
            return np.empty((len(columns), 0))
        if len(columns) < 2:
            raise ValueError(
                "pair_attributes must list at least two pairs that can be edges, but lists "
                f"{len(columns)}."
            )
        self._encoder = TableEncoder(standardize=True, keep_constant=True)
        read = self._encoder.fit_transform(columns)
        self._names = names = np.repeat(columns.columns, np.diff(read.columns.bounds)).tolist()
        if len(names) > _MOST_FEATURES:
            raise ValueError(
                f"pair_attributes has {len(names):,} numbers and levels, but the limit is "
                f"{_MOST_FEATURES}. Leave out some of {list_some(dict.fromkeys(names))}."
            )
        return dense(read.values)


def _from_frame(frame: pd.DataFrame, space: PairSpace) -> tuple[Integers, pd.DataFrame]:
    if frame.shape[1] < 2:
        raise ValueError("pair_attributes needs a source, a target and further columns.")
    ends = named_ends(frame.columns) or [0, 1]
    table = from_pairs(frame.iloc[:, ends].to_numpy(dtype=object), "pair_attributes")
    pairs = table.join(space, "pair_attributes").check().all_pairs
    return pairs, frame.drop(columns=frame.columns[ends])


def _from_array(table: Any, space: PairSpace) -> tuple[Integers, pd.DataFrame]:
    array = np.atleast_3d(dense(table) if sparse.issparse(table) else table)
    shape = space.shape
    if array.ndim != 3 or array.shape[:2] != shape:
        raise ValueError(
            f"pair_attributes must be a data frame of pairs, or have the shape ({shape[0]}, "
            f"{shape[1]}, d), not {array.shape}."
        )
    pairs = np.indices(shape).reshape(2, -1).T + np.array([0, space.sides[1].start])
    return pairs, pd.DataFrame(array.reshape(len(pairs), -1)).add_prefix("pair attribute ")
