"""What a form of a network means as weights, or as the costs between two sides."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.errors import list_some, option
from netinfer.core.extras import is_from
from netinfer.core.forms import read_form
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Labels
from netinfer.matching.vertices import Vertices


def read_graph(weights: Any, directed: bool) -> tuple[EdgeTable | Matrix, Vertices]:
    """The `weights` of a graph, and its vertices."""
    if _are_tuples(weights) and len(weights) == len(weights[0]):
        # Rows that mirror their columns are a matrix, though they could pass for edges.
        weights = [*map(list, weights)] if [*zip(*weights, strict=False)] == [*weights] else weights
    form = read_form(weights, "weights")
    is_rectangle = form.is_second is not None and (form.by_position or isinstance(form, Matrix))
    if is_rectangle or _are_points(form, weights):
        raise ValueError(
            "weights must be a square matrix with the same labels on both axes, a graph, or edges "
            "as tuples or as a frame with a source and a target. For points, use match_points; for "
            "the costs between two sets, assign."
        )
    _warn_if_unweighted(form, "weights")
    if form.directed and not directed:
        warnings.warn(
            f"weights has directed edges, which were taken as undirected. To keep their "
            f"directions, pass {option('directed', True)}.",
            stacklevel=4,
        )
    if form.is_second is None or ((directed or _mixes_sides(form)) and _has_distinct_labels(form)):
        # The nodes keep their order, on which a sequence of degrees depends.
        is_second = None if directed else form.is_second
        return form, Vertices.of(PairSpace(form.nodes, directed), is_second)
    if directed:
        raise ValueError(f"A two-mode network has no direction: leave out {option('directed')}.")
    return form, Vertices.of(form.own_space())


def read_sides(costs: Any) -> EdgeTable | Matrix:
    """`costs` with two sides. Any table of numbers is a matrix, however narrow or square."""
    if is_from(costs, "pandas", "DataFrame") and _is_matrix(costs):
        from netinfer.core.frames import TableRules

        sides = PairSpace.of(costs.index, costs.columns)
        is_second = np.repeat([False, True], costs.shape)
        values = TableRules("costs").numbers(costs)
        return Matrix(nodes=sides.labels, is_second=is_second, values=values)
    if _are_tuples(costs) and len(costs[0]) == 2 and not isinstance(costs[0][0], str):
        raise ValueError(
            "costs holds pairs of numbers, which could be edges or the rows of a matrix. Pass an "
            "array, or tuples of (row, column, cost)."
        )
    # A frame that comes this far is no bare matrix, so its shape says nothing of the sides.
    is_frame = is_from(costs, "pandas", "DataFrame")
    shape: tuple[int, ...] = () if is_frame else getattr(costs, "shape", ())
    if isinstance(costs, list | tuple) and len(costs) and np.ndim(costs[0]) == 1:
        shape = len(costs), len(costs[0])
    if 0 in shape:
        raise ValueError(f"costs needs a row and a column, but has shape {shape}.")
    form = read_form(costs, "costs", PairSpace.of(*shape) if len(shape) == 2 else None)
    _warn_if_unweighted(form, "costs")
    return form if isinstance(form, Matrix) and form.is_second is not None else with_sides(form)


def nodes_for(
    table: EdgeTable, labels: list[Labels], *, has_sides: bool, directed: bool
) -> tuple[EdgeTable, PairSpace]:
    """A file's weights, and their nodes: those of no table, one table, or one for each side."""
    table = with_zeros(table)
    if len(labels) == 2:
        return table, PairSpace.of(labels[0], labels[1])
    if table.is_second is not None and labels and not has_sides:
        # One table may list both sides of a graph.
        has_sides = not set(table.nodes.tolist()) <= set(labels[0].tolist())
    elif table.is_second is not None:
        has_sides = True
    if not has_sides:
        return table, PairSpace(labels[0] if labels else table.nodes, directed)
    table = with_sides(table)
    first, second = (table.own_space().labels[side] for side in table.own_space().sides)
    return table, PairSpace.of(labels[0] if labels else first, second, directed=directed)


def with_sides(form: EdgeTable | Matrix) -> EdgeTable:
    """The listed pairs. Unless they have sides, their sources become one and their targets one."""
    table = with_zeros(form)
    if table.is_second is not None:
        return table
    if table.directed is False:
        raise ValueError(
            "This graph does not say which side each node is on. Mark its nodes 0 or 1, as "
            "`bipartite` in networkx or `type` in igraph, or give each edge a direction."
        )
    (sources, first), (targets, second) = (
        np.unique(ends, return_inverse=True) for ends in table.pairs.T
    )
    return replace(
        table,
        nodes=table.nodes[np.concatenate([sources, targets])],
        is_second=np.repeat([False, True], [len(sources), len(targets)]),
        pairs=np.column_stack([first, second + len(sources)]),
        directed=None,
        by_position=False,
        is_filled=None,
    )


def with_zeros(form: EdgeTable | Matrix) -> EdgeTable:
    """Every pair that has a weight. The table of a matrix may have left out its zeros."""
    if isinstance(form, Matrix):
        return form.edge_table(zeros=True)
    if form.is_filled is None or form.weights is None:
        return form
    offset = np.array([0, len(form.nodes) - form.is_filled.shape[1]])
    values = np.zeros(form.is_filled.shape, form.weights.dtype)
    values[tuple((form.pairs - offset).T)] = form.weights
    return replace(form, pairs=np.argwhere(form.is_filled) + offset, weights=values[form.is_filled])


def _warn_if_unweighted(form: EdgeTable | Matrix, name: str) -> None:
    """Weights under an unusual name would otherwise be taken as 1 without a word."""
    if isinstance(form, EdgeTable) and form.required_weights is None and form.other_columns:
        warnings.warn(
            f"Every edge of {name} was given a weight of 1. If the weights are in "
            f"{list_some(form.other_columns)}, pass them as numbers under the name 'weight'.",
            stacklevel=2,
        )


def _are_tuples(rows: Any) -> bool:
    return isinstance(rows, list | tuple) and {*map(type, rows)} == {tuple}


def _is_matrix(frame: Any) -> bool:
    from netinfer.core.frames import names_edges

    holds_numbers = all(dtype.kind in "biuf" for dtype in set(frame.infer_objects().dtypes))
    return holds_numbers and not names_edges(frame)


def _are_points(form: EdgeTable | Matrix, given: Any) -> bool:
    """Whether rows of numbers were read as edges, although nothing said that they are."""
    if isinstance(form, Matrix) or form.has_every_node or form is given:
        return False
    if is_from(given, "pandas", "DataFrame"):
        from netinfer.core.frames import names_edges

        has_numbers = any(dtype.kind in "biuf" for dtype in given.dtypes.iloc[:2])
        return has_numbers and not names_edges(given)
    if isinstance(given, list | np.ndarray) and len(given) and not isinstance(given[0], tuple):
        return not any(isinstance(label, str) for label in form.nodes)
    return any(isinstance(label, float) for label in form.nodes)


def _mixes_sides(form: EdgeTable | Matrix) -> bool:
    assert form.is_second is not None
    return bool((form.is_second[:-1] > form.is_second[1:]).any())


def _has_distinct_labels(form: EdgeTable | Matrix) -> bool:
    return len(set(form.nodes.tolist())) == len(form.nodes)
