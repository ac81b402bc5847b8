"""From the weights of a network to the costs of its vertices' pairs."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from _netinfer.matching.edges import are_in_order, sort_edges
from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.errors import option
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import count_pairs
from netinfer.core.resources import require_memory
from netinfer.core.types import AnyIntegers, Booleans, Floats, Indices, Numbers
from netinfer.matching.costs import Costs, EdgeCosts, MatrixCosts
from netinfer.matching.problem import EXACT_LIMIT, Scale
from netinfer.matching.solution import edge_list
from netinfer.matching.solver import too_large_integers
from netinfer.matching.vertices import Vertices

_TILE = 256


class Reading(NamedTuple):
    """How weights become costs."""

    #: -1 if the most weight is wanted, and else 1.
    sign: int
    #: The number of edges is fixed, so that a constant may be taken off.
    may_shift: bool
    #: An infinite weight rules its pair out, and is no error.
    infinity_forbids: bool = False


def costs_of(
    form: EdgeTable | Matrix, vertices: Vertices, reading: Reading
) -> tuple[Costs, Scale, float]:
    """The costs, the way back from them, and the cost above which a pair is forbidden.

    How many pairs are offered, and not the form that they came in, decides between a matrix and a
    list of edges. The two are searched differently, and may choose differently among equals.
    """
    n_first = vertices.space.n_first
    if n_first is None:
        shape, fewest = (len(vertices),) * 2, max(count_pairs(len(vertices)), 1)
    else:
        shape = n_first, len(vertices) - n_first
        fewest = shape[0] * (shape[1] - vertices.nodes.directed) // 2 + 1
    offset = np.array([0, n_first or 0])
    if isinstance(form, EdgeTable):
        edges, scale = _read_edges(form, vertices, reading)
        if len(edges.values) < fewest:
            return edges, scale, np.inf
        matrix = np.full(shape, np.inf)
        matrix[tuple((edges.pairs - offset).T)] = edges.values
        matrix = np.minimum(matrix, matrix.T) if n_first is None else matrix
    else:
        matrix, scale = _read_matrix(form, vertices, reading)
    if vertices.nodes.n_first is None:
        np.fill_diagonal(matrix, 0)
    if n_first is None or matrix.max(initial=0) < np.inf:
        return MatrixCosts(vertices, matrix), scale, np.inf
    if isinstance(form, EdgeTable) or np.count_nonzero(is_offered := matrix < np.inf) >= fewest:
        return MatrixCosts(vertices, matrix), scale, sys.float_info.max
    pairs, costs = edge_list(np.argwhere(is_offered) + offset, matrix[is_offered])
    return EdgeCosts(len(vertices), pairs, costs), scale, np.inf


def _read_matrix(form: Matrix, vertices: Vertices, reading: Reading) -> tuple[Floats, Scale]:
    """A matrix of our own, in which a forbidden pair costs infinity."""
    matrix = form.values
    require_memory(
        (8 + matrix.itemsize) * matrix.size,
        f"Matching on a matrix of {len(matrix):,} by {matrix.shape[1]:,}",
        "Pass a sparse matrix or, if the weights are distances, match the points themselves.",
    )
    rows, columns = (vertices.rows[side] for side in vertices.space.sides)
    if not vertices.are_rows:
        matrix = matrix[np.ix_(rows, columns - (vertices.nodes.n_first or 0))]
    if vertices.has_sides:
        matrix = np.array(matrix, np.float64 if matrix.dtype.kind == "f" else None, order="C")
    else:
        matrix = _symmetric(vertices, matrix)
    if vertices.nodes.n_first is None:
        # The diagonal is ignored, so it must not widen the range of the weights.
        np.fill_diagonal(matrix, matrix[0, 1] if len(matrix) > 1 else 0)
    is_forbidden = None
    if vertices.has_sides and matrix.dtype.kind == "f" and not np.isfinite(matrix).all():
        is_wrong = _are_wrong(matrix, reading) & (rows[:, None] != columns)
        for row, column in np.argwhere(is_wrong)[:1]:
            pair = row, len(rows) + column
            _refuse_weight(vertices, pair, matrix[row, column], reading.infinity_forbids)
        is_forbidden = np.isinf(matrix)
    costs, scale = _as_costs(matrix, reading)
    if is_forbidden is not None:
        costs[is_forbidden] = np.inf
    return costs, scale


def _read_edges(table: EdgeTable, vertices: Vertices, reading: Reading) -> tuple[EdgeCosts, Scale]:
    """Loops are ignored, and repeats must agree."""
    pairs, values = _joined(table, vertices.nodes)
    ends = np.ascontiguousarray(vertices.pairs(pairs), dtype=np.int32)
    if not (is_in_order := are_in_order(ends, len(vertices))):
        numbered = ends, np.arange(len(ends), dtype=np.float64)
        ends, numbers = sort_edges(len(vertices), [numbered], keep_repeats=True)
        values = values.take(numbers.astype(np.intp))
    if values.dtype.kind == "f" and not (is_finite := np.isfinite(values)).all():
        for edge in np.flatnonzero(_are_wrong(values, reading))[:1]:
            _refuse_weight(vertices, ends[edge], values[edge], reading.infinity_forbids)
        ends, values = ends[is_finite], values[is_finite]
    # A file does not tell 3 from 3.0, and whole numbers can be matched exactly.
    if table.is_text and ((values % 1 == 0) & (np.abs(values) < EXACT_LIMIT)).all():
        values = values.astype(np.int64)
    if not is_in_order and len(ends):
        ends, values = _without_repeats(vertices, ends, values)
    costs, scale = _as_costs(values, reading)
    return EdgeCosts(len(vertices), ends, costs), scale


def _joined(table: EdgeTable, nodes: PairSpace) -> tuple[AnyIntegers, Numbers]:
    """The table's pairs as rows of the nodes, and their weights, which are 1 if it has none."""
    pairs, values = table.pairs, table.required_weights
    values = np.ones(len(pairs), dtype=np.int64) if values is None else values
    if table.nodes is nodes.labels and nodes.is_plain:
        # The pairs of a matrix stored by column are a reversed view of some in order.
        return pairs[:, ::-1] if pairs.strides[1] < 0 else pairs, values
    join = table.join(nodes, "weights")
    return join.pairs, values[join.lines]


def _are_wrong(values: Floats, reading: Reading) -> Booleans:
    return np.isnan(values) if reading.infinity_forbids else ~np.isfinite(values)


def _without_repeats(
    vertices: Vertices, pairs: Indices, values: Numbers
) -> tuple[Indices, Numbers]:
    """Each of the sorted pairs once, at the least of its weights, which must agree."""
    is_first = np.ones(len(pairs), dtype=bool)
    is_first[1:] = (pairs[1:, 0] != pairs[:-1, 0]) | (pairs[1:, 1] != pairs[:-1, 1])
    starts = np.flatnonzero(is_first)
    pairs = pairs.take(starts, axis=0)
    if (is_first[1:] | (values[1:] == values[:-1])).all():
        return pairs, values.take(starts)
    least, most = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    for edge in np.flatnonzero(_disagree(least, most))[:1]:
        _refuse_asymmetry(vertices, pairs[edge], least[edge], most[edge])
    return pairs, least


def _symmetric(vertices: Vertices, matrix: Numbers) -> Numbers:
    n_nodes = len(matrix)
    # Tile by tile, because reading a large matrix down its columns is slow.
    symmetric = np.empty(
        (n_nodes, n_nodes), np.float64 if matrix.dtype.kind == "f" else matrix.dtype
    )
    for top in range(0, n_nodes, _TILE):
        for left in range(top, n_nodes, _TILE):
            rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
            tile = _agreed_tile(vertices, matrix[rows, columns], matrix[columns, rows].T, top, left)
            symmetric[rows, columns], symmetric[columns, rows] = tile, tile.T
    return symmetric


def _agreed_tile(
    vertices: Vertices, upper: Numbers, lower: Numbers, top: int, left: int
) -> Numbers:
    """One tile above the diagonal, checked against its mirror image."""
    upper, lower = np.array(upper, order="C"), np.array(lower, order="C")
    if top == left:
        np.fill_diagonal(upper, 0)
        np.fill_diagonal(lower, 0)
    for tile in (upper, lower) if upper.dtype.kind == "f" else ():
        if not np.isfinite(tile).all():
            row, column = np.argwhere(~np.isfinite(tile))[0]
            _refuse_weight(vertices, (top + row, left + column), tile[row, column])
    if (upper == lower).all():
        return upper
    for row, column in np.argwhere(_disagree(upper, lower))[:1]:
        pair = (top + row, left + column)
        _refuse_asymmetry(vertices, pair, upper[row, column], lower[row, column])
    least: Numbers = np.minimum(upper, lower)
    return least


def _disagree(first: Numbers, second: Numbers) -> Booleans:
    """Where two weights differ by more than the arithmetic that made them could explain."""
    differ: Booleans = first != second
    if first.dtype.kind != "f" or not differ.any():
        return differ
    sizes = np.abs(first)
    tolerance = float(np.finfo(first.dtype).eps) ** 0.625
    allowed = tolerance * np.maximum(sizes, np.median(sizes))
    too_far: Booleans = np.abs(first / 2 - second / 2) > allowed
    return too_far


def _as_costs(values: Numbers, reading: Reading) -> tuple[Floats, Scale]:
    """`sign * values` as doubles that we own. A matrix of doubles is ours already."""
    sign, is_integer, offset = reading.sign, values.dtype.kind != "f", 0
    if is_integer and values.size:
        low, high = sorted([sign * int(values.min()), sign * int(values.max())])
        if low <= -EXACT_LIMIT or high >= EXACT_LIMIT:
            offset = low if reading.may_shift else 0
            if low - offset <= -EXACT_LIMIT or abs(offset) > 2**1000:
                raise too_large_integers()
            # What is still too high is capped, which does no harm unless it is chosen.
            exact = np.minimum(sign * values.astype(object) - offset, EXACT_LIMIT)
            return exact.astype(np.float64), Scale(sign, offset, is_integer)
    costs = values.astype(np.float64, copy=values.ndim == 1)
    return np.negative(costs, out=costs) if sign < 0 else costs, Scale(sign, offset, is_integer)


def _refuse_weight(
    vertices: Vertices, pair: Iterable[int], weight: float, infinity_forbids: bool = False
) -> NoReturn:
    fault = f"The weight of {vertices.name(pair)} is {'NaN' if np.isnan(weight) else 'infinite'}"
    if infinity_forbids:
        raise ValueError(f"{fault}. To rule out a pair, give it an infinite cost.")
    raise ValueError(
        f"{fault}, but weights must be finite. To rule out a pair, leave it out of a sparse graph, "
        "or give it any finite weight and list it among the known non-edges."
    )


def _refuse_asymmetry(vertices: Vertices, pair: Iterable[int], one: Any, other: Any) -> NoReturn:
    fault = f"{vertices.name(pair)} has both {one} and {other}"
    if vertices.has_sides:
        raise ValueError(f"A pair can have only one weight, but {fault}. Combine them first.")
    raise ValueError(
        f"The weights must be symmetric, but {fault}. Combine them first, by their mean for "
        f"instance, or pass {option('directed', True)}."
    )
