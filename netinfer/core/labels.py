"""Node labels, and the way from a label to its row. Row numbers need no pandas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from netinfer.core.errors import list_some
from netinfer.core.extras import is_from
from netinfer.core.types import Integers, Labels, Table

if TYPE_CHECKING:
    import pandas as pd


def as_labels(nodes: int | Iterable[object]) -> Labels:
    """Distinct labels as a flat array. A count stands for that many row numbers."""
    if isinstance(nodes, int | np.integer):
        return np.arange(nodes)
    is_array = isinstance(nodes, np.ndarray) or is_from(nodes, "pandas", "Index")
    if is_array and np.asarray(nodes).dtype.kind in "iu":
        labels = np.array(nodes)
        if (labels[1:] > labels[:-1]).all():
            return labels
    else:
        # `tolist` gives plain Python values, but turns nanoseconds into integers.
        is_plain = isinstance(nodes, np.ndarray) and not nodes.dtype.str.endswith("[ns]")
        labels = np.fromiter(np.asarray(nodes).tolist() if is_plain else nodes, object)
    index = _index(labels)
    if not index.is_unique:
        repeated = index[index.duplicated()].unique()
        raise ValueError(f"Each node needs its own label, but these repeat: {list_some(repeated)}.")
    return labels


def labels_of(table: Table) -> Labels:
    """A frame's index, or the row numbers of any other table."""
    is_labelled = is_from(table, "pandas", "DataFrame", "Series")
    return as_labels(table.index if is_labelled else np.shape(table)[0])


def are_row_numbers(labels: Labels) -> bool:
    """Whether the labels are 0, 1, 2 and so on, in that order."""
    return labels.dtype.kind in "iu" and np.array_equal(labels, np.arange(len(labels)))


def label_order(labels: Labels) -> Integers:
    """The rows in an order that the labels alone decide, so that row order changes no result.

    Row numbers keep their order. Other labels are scrambled, because names and identifiers often
    follow something that shapes the network.
    """
    if are_row_numbers(labels):
        return np.arange(len(labels))
    from pandas.util import hash_array

    # A file's 7 is text, and must fall where the number 7 does, unless both are labels.
    texts = [str(label) for label in labels.tolist()]
    if len(distinct := set(texts)) < len(texts):
        texts = [repr(label) for label in labels.tolist()]
    elif all(str(row) in distinct for row in range(len(texts))):
        return np.argsort([int(text) for text in texts]).astype(np.int64)
    return np.argsort(hash_array(np.array(texts, dtype=object), categorize=False))


def in_label_order(table: Table) -> tuple[Table, Integers]:
    """A table with its rows in `label_order`, and the row that each came from."""
    order = label_order(labels_of(table))
    return table if are_row_numbers(order) else table.iloc[order], order


def find_rows(labels: Labels, wanted: Labels) -> Integers:
    """The row of each wanted label, in the shape of `wanted`; -1 where no node has it."""
    if not wanted.size:
        return np.empty(wanted.shape, dtype=np.int64)
    if are_row_numbers(labels):
        if wanted.dtype == object and all(type(each) is int for each in wanted.flat):
            wanted = np.asarray(np.clip(wanted, -1, len(labels)), dtype=np.int64)
        if wanted.dtype.kind in "iu":
            return np.where((wanted >= 0) & (wanted < len(labels)), wanted.astype(np.int64), -1)
    rows = _index(labels).get_indexer(_index(wanted.ravel()))
    return np.asarray(rows, dtype=np.int64).reshape(wanted.shape)


def require_rows(labels: Labels, wanted: Labels, source: str) -> Integers:
    """Like `find_rows`, but an unknown label is an error that blames `source`."""
    rows = find_rows(labels, wanted)
    if (rows < 0).any():
        raise unknown_labels(wanted[rows < 0], labels, source)
    return rows


def unknown_labels(unknown: Iterable[object], labels: Labels, source: str) -> ValueError:
    """The error for labels that `source` names, and no node has."""
    return ValueError(
        f"{source} names nodes that do not exist: {list_some(dict.fromkeys(unknown))}. "
        f"The nodes are {list_some(labels, 3)}."
    )


def label_pairs(pairs: Any, source: str) -> Labels:
    """Pairs of labels as a (k, 2) array. A frame gives its named ends, or its first two columns."""
    if is_from(pairs, "pandas", "DataFrame"):
        from netinfer.core.frames import named_ends

        pairs = pairs.iloc[:, named_ends(pairs.columns) or slice(2)].to_numpy(dtype=object)
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,):
        return pairs
    ends: list[object] = []
    for pair in pairs:
        both = () if isinstance(pair, str) or not isinstance(pair, Iterable) else tuple(pair)
        if len(both) != 2:
            raise ValueError(f"{source} must hold pairs of nodes, but holds {pair!r}.")
        ends += both
    return np.fromiter(ends, object).reshape(-1, 2)


def _index(labels: Labels) -> "pd.Index":
    import pandas as pd

    return pd.Index(labels, dtype=labels.dtype if labels.dtype.kind in "iuf" else object)
