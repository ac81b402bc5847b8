"""Attributes of pairs, such as the distance between two towns or last year's trade."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netinfer.core.errors import list_some
from netinfer.core.forms import from_pairs
from netinfer.core.frames import named_ends
from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import dense
from netinfer.tables import Attributes, TableEncoder

_MOST_FEATURES = 64
# Unknown pairs may lack a column this many times as often as known ones, and still be like them.
_FAMILIAR = 4
# That no unknown pair has a column means something only if this many were expected to.
_FEWEST_EXPECTED = 10


@dataclass(frozen=True, eq=False)
class PairTable:
    """`values[lines[u, v]]` describes a pair. Line 0 is for the pairs that are not listed.

    The last column of `values` says whether a pair is listed. `names` has a name for each.
    `pairs` and `is_filled` have a row for each line from 1 on.
    """

    lines: sparse.csr_array
    values: Floats
    names: list[Any]
    pairs: Integers
    is_filled: Booleans

    def coverage(self, known: KnownRows) -> Floats:
        """For each column, the share of the known pairs that have it."""
        counts = self.is_filled[~np.isnan(known.status(self.pairs))].sum(axis=0)
        return np.asarray(counts / (len(known.edges) + known.n_non_edges))

    def shortfall(self, known: KnownRows, usual: Floats) -> Floats:
        """For each column, what share of the `usual` coverage the unknown pairs clearly lack.

        Where many known pairs lack a column too, that may be a sign, unless no unknown pair has it.
        """
        n_unknown = known.space.n_pairs - len(known.edges) - known.n_non_edges
        counts = self.is_filled[np.isnan(known.status(self.pairs))].sum(axis=0)
        is_short = n_unknown - counts > _FAMILIAR * (1 - usual) * n_unknown
        is_short |= (counts == 0) & (usual * n_unknown >= _FEWEST_EXPECTED)
        return np.asarray(
            1 - np.divide(counts, usual * n_unknown, np.ones(len(usual)), where=is_short)
        )

    def thinned(self, shares: Floats) -> "PairTable":
        """With each column hidden in that share of the pairs, and in those that are unlisted."""
        shares = np.maximum(shares, shares[-1])
        is_kept = np.random.default_rng(0).random((len(self.values), 1)) >= shares
        return replace(self, values=self.values * is_kept, is_filled=self.is_filled & is_kept[1:])

    def name(self, chosen: Booleans) -> str:
        """The chosen columns, in words."""
        names = [self.names[at] for at in np.flatnonzero(chosen[:-1])]
        return list_some(dict.fromkeys(names)) if names else "an entry"


class PairReader:
    """Reads a table of pairs. The first one settles how."""

    def __init__(self) -> None:
        self._encoder: TableEncoder | None = None
        #: The column behind each feature, or None until a table has been read.
        self._names: list[Any] | None = None
        #: The places of the columns that had blanks. Each gets a feature that tells them.
        self._with_blanks = np.empty(0, np.int64)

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

        values, has_cell = self._encode(columns)

        # Without a direction, a pair that is listed both ways has the mean of the two.
        distinct = space.unique(pairs)
        owners = np.searchsorted(space.keys(distinct), space.keys(pairs))
        sums = np.zeros((len(distinct) + 1, values.shape[1] + 1))
        np.add.at(sums, owners + 1, np.column_stack([values, np.ones(len(pairs))]))
        is_filled = np.zeros((len(distinct), sums.shape[1]), dtype=bool)
        np.logical_or.at(is_filled, owners, np.column_stack([has_cell, np.ones(len(pairs), bool)]))
        lines = sparse.csr_array((np.arange(len(distinct)) + 1, distinct.T), (space.n_nodes,) * 2)
        lines = lines if space.directed else lines + lines.T
        names = [*(self._names or ()), "listed pair"]
        return PairTable(lines, sums / np.maximum(sums[:, -1:], 1), names, distinct, is_filled)

    def _encode(self, columns: pd.DataFrame) -> tuple[Floats, Booleans]:
        """The first table's features, whatever other columns this has, and which are filled."""
        read = self._fit(columns) if self._names is None else None
        if self._encoder is None:
            return np.empty((len(columns), 0)), np.empty((len(columns), 0), dtype=bool)
        if absent := [name for name in dict.fromkeys(self._names or ()) if name not in columns]:
            raise ValueError(
                f"pair_attributes lacks columns that the model was fitted to: {list_some(absent)}."
            )
        read = read or self._encoder.transform(columns)
        has_cell, told = ~(read.blank_variance > 0).toarray(), self._with_blanks
        owners = np.append(
            np.repeat(np.arange(len(read.columns)), np.diff(read.columns.bounds)), told
        )
        values = np.column_stack([dense(read.values), has_cell[:, told]])
        values[~has_cell[:, owners] & np.isin(owners, told)] = 0  # As in a pair that is not listed.
        return values, has_cell[:, owners]

    def _fit(self, columns: pd.DataFrame) -> Attributes | None:
        self._names = []
        if not columns.shape[1]:
            return None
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
        self._with_blanks = np.unique(read.blank_variance.nonzero()[1])
        names += columns.columns[self._with_blanks].tolist()
        return read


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
