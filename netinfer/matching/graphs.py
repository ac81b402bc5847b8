"""b-matchings of weighted graphs, and of the costs between two sets."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from netinfer.core.degrees import DegreeLike
from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Floats, Integers
from netinfer.core.validation import check_flag
from netinfer.matching.costs import BlockCosts
from netinfer.matching.degrees import Degrees, read_degrees, read_loads
from netinfer.matching.distribution import match_degrees
from netinfer.matching.forms import read_graph, read_sides, with_zeros
from netinfer.matching.problem import pose
from netinfer.matching.result import Matching, best_matching
from netinfer.matching.vertices import Vertices
from netinfer.matching.weights import Reading, costs_of


def max_weight_b_matching(
    weights: Any,
    b: DegreeLike,
    *,
    directed: bool = False,
    min_degree: DegreeLike | None = None,
    known: Any = None,
    method: str = "direct",
) -> Matching:
    """The subgraph of most weight in which every node has `b` edges.

    Integer weights give the exact optimum, or are refused. Floats are rounded, so finely that the
    result is within `Matching.error_bound` of the optimum.

    Parameters
    ----------
    weights : a network in any form
        A dense matrix offers every pair, has its diagonal ignored, and is symmetric unless
        `directed`. A sparse one offers its stored entries, zeros too; without `directed`, one
        triangle is enough. A graph, a `Network`, a frame of edges, a list of tuples or a dict by
        pair offers its edges, by their weights, or 1 without any. Weights may be negative.
    b : int, sequence of int, Series or mapping by label, or DegreeDistribution
        The degrees. If their sum is odd, one node ends one short: see `Matching.short_node`.
    directed : bool
        Each node gets `b` edges out and `b` in. `b` may then also have two columns: out and
        then in, unless a frame's first is named `in` or `in_degree`.
    min_degree : as `b`, optional
        Lets each degree be anything from this to `b`.
    known : KnownPairs, or matrix of 1, 0 and NaN, optional
        Edges to force, which count toward `b`, and pairs to forbid.
    method : {"direct", "reduction"}
        "reduction" solves a 1-matching on a gadget, and verifies the result. It is a few times
        slower, for the same weight.

    Returns
    -------
    Matching

    Raises
    ------
    InfeasibleError
        If no subgraph has these degrees. It names the nodes at fault.

    Examples
    --------
    >>> weights = [[0, 3, 1, 2], [3, 0, 2, 1], [1, 2, 0, 4], [2, 1, 4, 0]]
    >>> max_weight_b_matching(weights, 1).edges.tolist()
    [[2, 3], [0, 1]]
    """
    return _match_graph(weights, -1, b, directed, min_degree, known, method)


def min_weight_b_matching(
    weights: Any,
    b: DegreeLike,
    *,
    directed: bool = False,
    min_degree: DegreeLike | None = None,
    known: Any = None,
    method: str = "direct",
) -> Matching:
    """The subgraph of least weight in which every node has `b` edges.

    Parameters
    ----------
    weights, b, directed, min_degree, known, method
        As in `max_weight_b_matching`.

    Returns
    -------
    Matching

    Examples
    --------
    >>> square = [("a", "b", 1), ("b", "c", 5), ("c", "d", 2), ("d", "a", 4)]
    >>> min_weight_b_matching(square, 1).weight
    3
    """
    return _match_graph(weights, 1, b, directed, min_degree, known, method)


def assign(
    costs: Any,
    b: DegreeLike = 1,
    *,
    capacity: DegreeLike = 1,
    min_load: DegreeLike = 0,
    maximize: bool = False,
    partial: bool = False,
    known: Any = None,
) -> Matching:
    """Give each row `b` columns, for the least total cost.

    Parameters
    ----------
    costs : array, data frame, sparse matrix, or a two-mode network in any form
        A zero is a cost. A pair is forbidden if its cost is infinite, or if a sparse matrix or a
        list of edges leaves it out. The sources of listed edges are the rows.
    b : int, sequence of int, or Series or mapping by label
        The number of columns for each row.
    capacity, min_load : as `b`
        The most and the fewest rows for each column.
    maximize : bool
        Seek the greatest total.
    partial : bool
        Let rows have fewer than `b`: take as many edges as possible, and then the best such set.
    known : KnownPairs, or matrix of 1, 0 and NaN, optional
        Pairs (row, column) to force, and to forbid.

    Returns
    -------
    Matching
        It has two sides: its `nodes` are the rows and then the columns. See `biadjacency`.

    Raises
    ------
    InfeasibleError
        If the rows cannot all be served, or the columns cannot all reach `min_load`. It names them.

    Examples
    --------
    >>> plan = assign([[0, 2], [2, 1]])
    >>> plan.nodes[plan.edges].tolist(), plan.weight
    ([[0, 0], [1, 1]], 1)
    """
    form = read_sides(costs)
    nodes = form.own_space()
    degrees = read_loads(nodes, b, capacity, min_load, partial)
    reading = Reading(-1 if check_flag("maximize", maximize) else 1, True, infinity_forbids=True)
    return match_weights(form, Vertices.of(nodes), degrees, reading, known)


def _match_graph(
    weights: Any,
    sign: int,
    b: DegreeLike,
    directed: bool,
    min_degree: DegreeLike | None,
    known: Any,
    method: str,
) -> Matching:
    form, vertices = read_graph(weights, check_flag("directed", directed))
    degrees = read_degrees(vertices.nodes, b, min_degree)
    return match_weights(form, vertices, degrees, Reading(sign, min_degree is None), known, method)


def match_weights(
    form: EdgeTable | Matrix,
    vertices: Vertices,
    degrees: Degrees,
    reading: Reading,
    known: Any,
    method: str = "direct",
    progress: bool = False,
) -> Matching:
    """The optimal b-matching of weights that have been read. A `Matrix` is on its own nodes."""
    form = form if isinstance(form, Matrix) else with_zeros(form)
    if degrees.steps is not None:  # A prior is no whole number, and makes the edges count.
        reading = reading._replace(may_shift=False)
    costs, scale, caliper = costs_of(form, vertices, reading)
    scale = scale if degrees.steps is None else replace(scale, is_integer=False)
    state = functools.partial(pose, vertices, costs, known=known, scale=scale, caliper=caliper)
    return match_degrees(state, degrees, method, None, progress)


def match_blocks(
    cost_rows: Callable[[Integers], Floats],
    space: PairSpace,
    b: DegreeLike,
    *,
    min_degree: DegreeLike | None = None,
    known: Any = None,
    partial: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Matching:
    """The b-matching of least cost over all pairs, in memory linear in the number of edges.

    `cost_rows(rows)` gives the costs from some sorted rows to every node, in the shape
    (len(rows), n). They must be finite, but for the diagonal, and symmetric unless directed. It is
    called on blocks of about two million cells, a few times over for all rows.

    If `space` is directed, the costs are those from each source, and `b` and `min_degree` may be
    (n, 2) arrays of out- and in-degrees. If it has two sides, the costs are from rows of the first
    to all of the second. The rest is as in `match_points`.
    """
    vertices = Vertices.of(space)
    costs = BlockCosts(vertices, functools.partial(_by_vertex, cost_rows, vertices))
    problem = pose(vertices, costs, read_degrees(space, b, min_degree, partial), known)
    return best_matching(problem, n_jobs=n_jobs, progress=progress)


def _by_vertex(
    cost_rows: Callable[[Integers], Floats], vertices: Vertices, rows: Integers, columns: slice
) -> Floats:
    """A block of costs in the vertices' numbers, from a function of the nodes' rows."""
    rows, second = vertices.rows[rows], vertices.nodes.sides[1]
    block, shape = np.asarray(cost_rows(np.sort(rows))), (len(rows), second.stop - second.start)
    if block.shape != shape:
        raise ValueError(f"The costs of {len(rows)} rows have shape {block.shape}, not {shape}.")
    wanted = vertices.rows[columns] - second.start
    if vertices.are_rows and len(wanted) == shape[1]:
        return block
    return np.asarray(block[np.ix_(np.argsort(np.argsort(rows)), wanted)])
