"""Which pairs of nodes can be edges."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from netinfer.core.errors import list_some, quote
from netinfer.core.extras import is_from
from netinfer.core.labels import as_labels, find_rows, label_order
from netinfer.core.pairs import (
    NO_PAIRS,
    adjacency_of,
    ordered,
    pair_keys,
    pairs_from_keys,
    positions_in,
)
from netinfer.core.resources import row_blocks
from netinfer.core.types import AnyIntegers, Booleans, Integers, Labels
from netinfer.core.validation import check_flag


@dataclass(frozen=True, eq=False)
class PairSpace:
    """The nodes, and the pairs of them that a network may join.

    A pair is two row numbers. Unless the space is directed, its order does not matter, and its
    canonical form has the lower row first.

    Attributes
    ----------
    labels : (n,) array
    directed : bool
    n_first : int or None
        In a two-mode space, the size of the first side, which `labels` lists before the second.
        Pairs then have an end on each side, and one label may stand for a node on both.
    groups : (n,) array of int, or None
        Codes from 0 up. Pairs then have both ends in one group.
    """

    labels: Labels
    directed: bool = False
    n_first: int | None = None
    groups: Integers | None = None

    @classmethod
    def of(
        cls,
        nodes: int | Iterable[object],
        partners: int | Iterable[object] | None = None,
        *,
        directed: bool = False,
    ) -> Self:
        """The space of these labels or, with `partners`, of two sides. A count numbers its rows."""
        directed = check_flag("directed", directed)
        first = as_labels(nodes)
        if partners is None:
            return cls(first, directed)
        if directed:
            raise ValueError("A two-mode network has no direction: leave directed=False.")
        second = as_labels(partners)
        dtype = first.dtype if first.dtype == second.dtype else object
        return cls(np.concatenate([first, second], dtype=dtype), False, len(first))

    def per_node(self, given: Any, name: str) -> Labels:
        """One value for each node, from a sequence, or from a Series or mapping by label."""
        if hasattr(given, "items"):
            names = as_labels(given.keys())
            if ((rows := find_rows(names, self.labels)) < 0).any():
                raise ValueError(f"{name} has no value for {list_some(self.labels[rows < 0])}.")
            given = np.fromiter((value for _, value in given.items()), object)[rows]
        values = given if isinstance(given, np.ndarray) else np.asarray(given, dtype=object)
        if values.shape != self.labels.shape:
            raise ValueError(
                f"{name} needs one value for each of {self.n_nodes:,} nodes, but has shape "
                f"{values.shape}."
            )
        return values

    def within(self, groups: Any) -> Self:
        """Only the pairs within a group. `groups` has a value per node, by position or by label."""
        if groups is None:
            return self
        values = self.per_node(groups, "groups")
        if values.dtype.kind in "biuU":
            return replace(self, groups=np.unique(values, return_inverse=True)[1])
        from pandas import factorize

        if ((codes := factorize(values)[0]) < 0).any():
            raise ValueError(
                f"Every node needs a group, but these have none: "
                f"{list_some(self.labels[codes < 0])}."
            )
        return replace(self, groups=codes.astype(np.int64))

    def take(self, rows: Integers) -> Self:
        """The space of some nodes, numbered as listed. Those of a first side must come first."""
        n_first = None if self.n_first is None else int(np.count_nonzero(rows < self.n_first))
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, labels=self.labels[rows], n_first=n_first, groups=groups)

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    @property
    def is_plain(self) -> bool:
        """Whether the pairs are simply all i < j."""
        return not self.directed and self.n_first is None and self.groups is None

    @property
    def sides(self) -> tuple[slice, slice]:
        """The rows that a pair's first end may have, and those that its second may."""
        if self.n_first is None:
            return slice(0, self.n_nodes), slice(0, self.n_nodes)
        return slice(0, self.n_first), slice(self.n_first, self.n_nodes)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a matrix with a cell for each pair: the sizes of the two `sides`."""
        return tuple(side.stop - side.start for side in self.sides)

    @cached_property
    def n_pairs(self) -> int:
        return self.count(lambda pairs: np.ones(len(pairs), dtype=bool))

    def label_order(self) -> Integers:
        """The rows in the order that breaks ties, side by side: see `labels.label_order`."""
        sides = self.sides[: 1 if self.n_first is None else 2]
        return np.concatenate([side.start + label_order(self.labels[side]) for side in sides])

    def canonical(self, pairs: Integers) -> Integers:
        """Each pair in its one form."""
        return pairs if self.directed else ordered(pairs)

    def keys(self, pairs: AnyIntegers) -> Integers:
        """One integer per pair. Keys sort as the canonical pairs do."""
        if self.directed:
            return np.asarray(pairs[:, 0].astype(np.int64) * self.n_nodes + pairs[:, 1])
        return pair_keys(pairs, self.n_nodes)

    def unique(self, pairs: AnyIntegers) -> Integers:
        """The distinct pairs, canonical and sorted."""
        keys = np.sort(self.keys(pairs))
        return pairs_from_keys(keys[np.diff(keys, prepend=-1) > 0], self.n_nodes)

    def are_among(self, pairs: AnyIntegers, others: AnyIntegers) -> Booleans:
        """Which of the pairs `others` holds too."""
        return positions_in(np.sort(self.keys(others)), self.keys(pairs)) >= 0

    def allows(self, first: AnyIntegers, second: AnyIntegers) -> Booleans:
        """Whether these ends, which broadcast against each other, make a pair."""
        allowed: Booleans = first != second
        if self.n_first is not None:
            allowed &= (first < self.n_first) != (second < self.n_first)
        if self.groups is not None:
            allowed &= self.groups[first] == self.groups[second]
        return allowed

    def pairs(self) -> Integers:
        """Every pair, canonical and sorted."""
        nodes, parts = np.arange(self.n_nodes), [NO_PAIRS]
        for rows in row_blocks(self.sides[0].stop, self.n_nodes):
            first = nodes[rows, None]
            listed = np.argwhere(self.allows(first, nodes) & (self.directed | (first < nodes)))
            listed[:, 0] += rows.start
            parts.append(listed)
        return np.vstack(parts)

    def count(self, holds: Callable[[Integers], Booleans], *marks: Booleans) -> int:
        """How many pairs meet a condition, in O(n). See `count_by_node`."""
        return int(self.count_by_node(holds, *marks).sum()) // (1 if self.directed else 2)

    def count_by_node(self, holds: Callable[[Integers], Booleans], *marks: Booleans) -> Integers:
        """For each node, how many of the pairs that start there meet a condition.

        `holds(pairs)` must depend only on the `marks` of the two ends, so that one node can stand
        for all that are marked alike.
        """
        nothing = np.zeros(self.n_nodes, dtype=np.int64)
        codes = sum((mark * 2**bit for bit, mark in enumerate(marks)), start=nothing)
        n_codes, example = 2 ** len(marks), np.zeros(2 ** len(marks), dtype=np.int64)
        example[codes] = np.arange(self.n_nodes)
        table = holds(example[np.indices((n_codes, n_codes)).reshape(2, -1).T])
        table = table.reshape(n_codes, n_codes)
        cells = self._cells
        partner_cells = cells if self.n_first is None else cells ^ 1  # The same group's other side.
        sizes = np.bincount(cells * n_codes + codes, minlength=(cells.max(initial=0) + 2) * n_codes)
        counts: Integers = (sizes.reshape(-1, n_codes) @ table.T)[partner_cells, codes]
        return counts - table[codes, codes] if self.n_first is None else counts

    def strata(self, *marks: Booleans) -> Integers:
        """A number for each node, equal for those that may trade places in a shuffle."""
        strata = self._cells
        for mark in marks:
            strata = 2 * strata + mark
        return strata

    def adjacency(self, pairs: Integers) -> sparse.csr_array:
        """The 0/1 matrix of distinct pairs, which is symmetric unless they have a direction."""
        return adjacency_of(pairs, self.n_nodes, directed=self.directed)

    def find(self, labels: Labels, *, as_text: bool = False) -> tuple[Integers, Integers]:
        """Each label's row as a first end and as a second, or -1. With `as_text`, "7" finds 7."""

        def find_on(side: slice) -> Integers:
            own = self.labels[side]
            if as_text and len(set(texts := [str(each) for each in own.tolist()])) == len(texts):
                own = np.array(texts, dtype=object)
            rows = find_rows(own, labels)
            return np.where(rows < 0, -1, rows + side.start)

        first = find_on(self.sides[0])
        return first, first if self.n_first is None else find_on(self.sides[1])

    def name(self, first: int, second: int) -> str:
        """Two rows, as a message should name them."""
        return name_pair(self.labels, first, second)

    @property
    def _cells(self) -> Integers:
        """Twice a node's group, plus its side."""
        cells = np.zeros(self.n_nodes, dtype=np.int64) if self.groups is None else 2 * self.groups
        if self.n_first is not None:
            cells[self.n_first :] += 1
        return cells


def name_pair(labels: Labels, first: int, second: int) -> str:
    """Two rows, as a message should name them."""
    return f"the pair ({quote(labels[first])}, {quote(labels[second])})"


def split_groups(X: Any, groups: Any) -> tuple[Any, Any]:
    """The table and each node's group, where `groups` may name a column, which is then dropped."""
    if groups is None or not np.isscalar(groups):
        return X, groups
    if not is_from(X, "pandas", "DataFrame") or groups not in X.columns:
        raise ValueError(
            f"groups must name a column of a data frame, or give each node's group, but is "
            f"{quote(groups)}."
        )
    return X.drop(columns=[groups]), X[groups].to_numpy()
