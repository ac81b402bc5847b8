"""The one way in for a network, whatever form the user holds it in.

To add a form, write a function that returns an `EdgeTable` or a `Matrix`, and list it in `_FORMS`.
"""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from _netinfer.matching.edges import are_in_order, pairs_of_rows
from netinfer.core.edge_table import EdgeTable, Join, Matrix
from netinfer.core.extras import is_from
from netinfer.core.labels import as_labels, find_rows, label_pairs
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Booleans, Indices, Labels, Numbers


def read_form(network: Any, name: str, space: PairSpace | None = None) -> EdgeTable | Matrix:
    """A network on its own terms. The `space` that it is meant for settles what shapes cannot."""
    for recognises, read in _FORMS:
        if recognises(network):
            return read(network, name, space)
    raise TypeError(
        f"{name} must be a Network, a networkx or igraph graph, a matrix, a data frame or a list "
        f"of pairs, not this {type(network).__name__}. For a file, use read_network."
    )


def as_edge_table(network: Any, name: str, space: PairSpace | None = None) -> EdgeTable:
    """As `read_form`, with the cells of a matrix listed unless they are 0 or blank."""
    form = read_form(network, name, space)
    return form.edge_table() if isinstance(form, Matrix) else form


def join_network(network: Any, name: str, space: PairSpace | None = None) -> Join:
    """A network's pairs as rows of `space`, which by default is that of its own nodes."""
    table = as_edge_table(network, name, space)
    return table.join(space or table.own_space(), name)


def undirected_network(network: Any, name: str) -> Network:
    """A network on its own nodes, in their own order, with a warning if it loses a direction."""
    table = as_edge_table(network, name)
    if table.is_filled is not None and np.diff(np.argwhere(~table.is_filled)).any():
        raise ValueError(f"{name} holds NaN, but every pair must be known.")
    if table.is_second is None:
        return table.join(PairSpace(table.nodes), name).check().network()
    table = replace(table, is_second=None, by_position=True, directed=False)
    return table.join(PairSpace.of(len(table.nodes)), name).network()


def from_pairs(pairs: Labels, name: str, **columns: Any) -> EdgeTable:
    """The table of a (k, 2) array of labels. Integers are sorted; others go by first mention."""
    if pairs.dtype == object and all(type(end) is int and abs(end) < 2**63 for end in pairs.flat):
        pairs = pairs.astype(np.int64)
    if pairs.dtype.kind in "iu":
        labels, positions = np.unique(pairs, return_inverse=True)
    else:
        from pandas import factorize

        positions, labels = factorize(pairs.ravel().astype(object))
    if (positions < 0).any():
        raise ValueError(
            f"{name} has a missing label. pandas reads the label NA as missing, unless it is "
            "given keep_default_na=False; read_network keeps it."
        )
    return EdgeTable(nodes=labels, pairs=positions.reshape(-1, 2), has_every_node=False, **columns)


def as_numbers(weights: Any, name: str) -> Numbers:
    """Real numbers as an array, with every digit of their integers."""
    try:
        values = np.asarray(weights)
        if values.dtype.kind == "f" and not isinstance(weights, np.ndarray):
            # NumPy makes floats of a list in which some integer overflows.
            values = np.array(weights, dtype=object) if (abs(values) >= 2**63).any() else values
        if values.dtype == object and not all(isinstance(each, Integral) for each in values.flat):
            if any(isinstance(each, str) for each in values.flat):
                raise ValueError
            values = values.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.array("")
    if values.dtype.kind not in "biufO":
        raise TypeError(f"The weights in {name} must be real numbers.")
    return values.astype(np.float64) if values.itemsize > 8 else values


def unlabelled_nodes(shape: tuple[int, ...], name: str, space: PairSpace | None) -> dict[str, Any]:
    """The nodes of a matrix that has no labels. One that is not square has two sides."""
    if len(shape) != 2:
        raise ValueError(f"{name} must be a matrix or a list of pairs, but has shape {shape}.")
    fits_sides = space is not None and space.n_first is not None and sum(shape) == space.n_nodes
    if shape[0] == shape[1] and not fits_sides:
        return {"nodes": np.arange(shape[0]), "by_position": True}
    nodes = np.concatenate([np.arange(size) for size in shape])
    return {"nodes": nodes, "by_position": True, "is_second": np.repeat([False, True], shape)}


def _from_network(network: Network, name: str, space: PairSpace | None) -> EdgeTable:
    n_first = network.space.n_first
    return EdgeTable(
        nodes=network.nodes,
        is_second=None if n_first is None else np.arange(len(network.nodes)) >= n_first,
        directed=network.directed,
        pairs=network.edges,
        weights=network.scores,
        ranks=np.arange(len(network.edges), dtype=np.float64),
    )


def _from_networkx(graph: Any, name: str, space: PairSpace | None) -> EdgeTable:
    edges = list(graph.edges(data=True))
    keys = as_labels(graph.nodes)
    pairs = find_rows(keys, label_pairs([edge[:2] for edge in edges], name))
    used = dict.fromkeys(key for *_, data in edges for key in data)
    columns = {key: [data.get(key) for *_, data in edges] for key in used}
    sides = two_sides([side for _, side in graph.nodes(data="bipartite")], pairs)
    labels = [label for _, label in graph.nodes(data="label")]
    # Where both sides use a label, `to_networkx` has to key its nodes by side and label.
    if sides is not None and keys.tolist() == list(zip(sides.tolist(), labels, strict=True)):
        keys = np.fromiter(labels, object)
    return _graph_table(keys, pairs, sides, graph.is_directed(), columns, name)


def _from_igraph(graph: Any, name: str, space: PairSpace | None) -> EdgeTable:
    pairs = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    known = graph.vs.attributes()
    sides = two_sides(graph.vs["type"], pairs) if "type" in known else None
    # igraph's GraphML reader puts the labels in "id", and its GML reader in "label".
    namings = [graph.vs[key] for key in ("name", "label", "id") if key in known]
    side_of = [0] * graph.vcount() if sides is None else sides.tolist()
    distinct = [own for own in namings if len(set(zip(side_of, own, strict=True))) == len(own)]
    if "name" in known and namings[0] not in distinct:
        as_labels(namings[0])  # Raises an error that lists the repeated names.
    labels = np.fromiter(distinct[0], object) if distinct else np.arange(graph.vcount())
    columns = {key: graph.es[key] for key in graph.es.attributes()}
    return _graph_table(labels, pairs, sides, graph.is_directed(), columns, name)


def two_sides(marks: list[Any], pairs: Any) -> Booleans | None:
    """The nodes' sides, if a graph's marks are 0 and 1 and every edge joins one of each."""
    if not marks or not all(np.isscalar(mark) and mark in (0, 1) for mark in marks):
        return None
    sides = np.array(marks, dtype=bool)
    return sides if np.ptp(sides * 1) and np.diff(sides[pairs]).all() else None


def _graph_table(
    labels: Labels,
    pairs: Any,
    sides: Booleans | None,
    directed: bool,
    columns: dict[str, list[Any]],
    name: str,
) -> EdgeTable:
    """An edge without a weight weighs 1. A graph that netinfer made has ranks and scores."""
    ranks = columns.get("rank", [])
    is_ranking = len(ranks) > 0 and all(isinstance(rank, Integral | float) for rank in ranks)
    weights = None
    for key in ("weight", "score") if is_ranking else ("weight",):
        if weights is None and any(value is not None for value in columns.get(key, ())):
            weights = as_numbers([1 if value is None else value for value in columns[key]], name)
            if weights.ndim != 1:
                raise TypeError(f"The weight of each edge of {name} must be one number.")
    return EdgeTable(
        nodes=labels,
        is_second=sides,
        directed=directed,
        pairs=pairs,
        weights=weights,
        ranks=np.array(ranks, dtype=np.float64) if is_ranking else None,
        other_columns=list(columns),
    )


def _from_sparse(matrix: Any, name: str, space: PairSpace | None) -> EdgeTable:
    nodes = unlabelled_nodes(matrix.shape, name, space)
    if "is_second" in nodes:
        entries = sparse.coo_array(matrix, copy=True)
        entries.sum_duplicates()
        pairs = np.column_stack([entries.row, entries.col.astype(np.int64) + matrix.shape[0]])
        return EdgeTable(**nodes, pairs=pairs, weights=as_numbers(entries.data, name))
    # Columns serve as rows without being converted, and the ends are swapped back afterwards.
    is_by_column = matrix.format == "csc"
    rows = sparse.csr_array(matrix.T if is_by_column else matrix)
    ends = _pairs_of(rows)
    # SciPy sums repeated entries.
    if not (are_in_order(ends, matrix.shape[0]) or rows.has_canonical_format):
        rows = rows.copy()
        rows.sum_duplicates()
        ends = _pairs_of(rows)
    ends = ends[:, ::-1] if is_by_column else ends
    return EdgeTable(**nodes, pairs=ends, weights=as_numbers(rows.data, name))


def _pairs_of(matrix: sparse.csr_array) -> Indices:
    parts = matrix.indptr, matrix.indices
    return pairs_of_rows(
        *(np.require(part, np.result_type(*parts, np.int32), "C") for part in parts)
    )


def _from_frame(frame: Any, name: str, space: PairSpace | None) -> EdgeTable | Matrix:
    from netinfer.core.frames import from_frame  # It needs pandas, which arrays must not load.

    return from_frame(frame, name, space)


def _has_weights_by_pair(value: Any) -> bool:
    if is_from(value, "pandas", "Series"):
        return bool(value.index.nlevels == 2)
    return isinstance(value, dict) and any(isinstance(each, Real) for each in value.values())


def _from_weights_by_pair(weights: Any, name: str, space: PairSpace | None) -> EdgeTable:
    values = as_numbers([weight for _, weight in weights.items()], name)
    return from_pairs(label_pairs(weights.keys(), name), name, weights=values)


def _from_rows(network: Any, name: str, space: PairSpace | None) -> EdgeTable | Matrix:
    """A dense matrix, or a list of pairs or of (source, target, weight)."""
    if np.ma.is_masked(network):
        raise TypeError(f"{name} has masked entries. Pass a sparse matrix of the other ones.")
    rows = network if isinstance(network, np.ndarray) else list(network)
    if _is_matrix(rows, space):
        values = as_numbers(rows, name)
        return Matrix(**unlabelled_nodes(values.shape, name, space), values=values)
    if len(rows) and all(isinstance(row, tuple) and len(row) == 3 for row in rows):
        weights = as_numbers([row[2] for row in rows], name)
        return from_pairs(label_pairs([row[:2] for row in rows], name), name, weights=weights)
    return from_pairs(label_pairs(rows, name), name)


def _is_matrix(rows: Any, space: PairSpace | None) -> bool:
    """Rows of numbers are a matrix, unless they could be edges and no matrix has their shape."""
    is_array = isinstance(rows, np.ndarray)
    if is_array and rows.ndim != 2:
        return bool(rows.ndim and rows.dtype != object and len(rows))
    if not len(rows) or not isinstance(rows[0], list | tuple | np.ndarray):
        return False
    cells = rows[0][:1] if is_array and rows.dtype != object else rows[0]
    if not all(isinstance(cell, int | float | np.number | np.bool_ | None) for cell in cells):
        return False
    shape = len(rows), len(rows[0])
    is_listing = shape[1] == 2 or (shape[1] == 3 and isinstance(rows[0], tuple))
    if not is_listing:
        return True
    fits = shape[0] == shape[1] if space is None else shape == space.shape
    return fits and not isinstance(rows[0], tuple)


_FORMS: list[tuple[Callable[[Any], bool], Callable[..., EdgeTable | Matrix]]] = [
    (lambda value: isinstance(value, EdgeTable | Matrix), lambda value, *_: value),
    (lambda value: isinstance(value, Network), _from_network),
    (lambda value: is_from(value, "networkx", "Graph"), _from_networkx),
    (lambda value: is_from(value, "igraph", "Graph"), _from_igraph),
    (lambda value: is_from(value, "pandas", "DataFrame"), _from_frame),
    (sparse.issparse, _from_sparse),  # Before dicts, since one sparse format is a dict.
    (_has_weights_by_pair, _from_weights_by_pair),
    (lambda value: np.iterable(value) and not isinstance(value, str | bytes), _from_rows),
]
