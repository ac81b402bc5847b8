"""b-matchings of points: nearest-neighbour graphs in which every node has the same degree."""

import functools
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from netinfer.core.degrees import DegreeLike
from netinfer.core.errors import quote
from netinfer.core.known import KnownRows
from netinfer.core.types import Floats, Table
from netinfer.core.validation import check_choice, check_flag, check_number
from netinfer.matching.costs import Loss, PointCosts
from netinfer.matching.degrees import Degrees, read_degrees, read_loads
from netinfer.matching.distribution import match_degrees
from netinfer.matching.features import Features, read_features
from netinfer.matching.metrics import Metric, checked_points, point_costs
from netinfer.matching.problem import pose
from netinfer.matching.result import Matching, best_matching
from netinfer.matching.solver import solve
from netinfer.matching.vertices import Vertices

if TYPE_CHECKING:
    from netinfer.tables import Category


def match_points(
    X: Table,
    b: DegreeLike,
    *,
    metric: Metric = "sqeuclidean",
    standardize: bool = False,
    min_degree: DegreeLike | None = None,
    caliper: float | None = None,
    partial: bool = False,
    groups: Any = None,
    known: Any = None,
    method: str = "direct",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Matching:
    """The graph of least total distance in which every point has `b` neighbours.

    It is optimal over all pairs, yet memory grows only with the number of edges. Time grows from
    about n√n in a few dimensions to n² d in many.

    Parameters
    ----------
    X : array, sparse matrix or data frame
        One row per node. In a frame, categories become 0/1 columns, dates count in days, and a
        blank adds its column's variance to the node's squared distances.
    b, min_degree, known, method
        As in `max_weight_b_matching`.
    metric : str or callable
        Any that `scipy.spatial.distance.cdist` takes. "sqeuclidean", "euclidean", "cosine",
        "correlation", "seuclidean", "mahalanobis", "jaccard", "dice" and "hamming" on bits are
        much faster than the rest. Boolean metrics, such as "dice", take any value but 0 as 1.
        "haversine" is the angle between places, from their latitudes and longitudes in radians.
    standardize : bool
        Turn numbers and dates into z-scores. Otherwise they are used as given.
    caliper : float, optional
        Forbid the pairs whose distance, under `metric`, is greater.
    partial : bool
        Let nodes have fewer than `b`: take as many edges as possible, and then the best such set.
    groups : column name, sequence, or Series or mapping by label, optional
        Allow only pairs within a group. Each group whose degrees have an odd sum has a short node.
    n_jobs : int, optional
        Cores to use; by default, all. The edges do not depend on it.
    progress : bool
        Show the time left in each pass over the pairs.

    Returns
    -------
    Matching
        Its `scores` are the distances, shortest first.

    Examples
    --------
    >>> match_points([[0], [9], [1], [11]], 1).edges.tolist()
    [[0, 2], [1, 3]]
    """
    table = read_features([X], groups, metric=metric)
    return match_table(
        table,
        read_degrees(table.vertices.nodes, b, min_degree, partial),
        metric=metric,
        standardize=check_flag("standardize", standardize),
        caliper=caliper,
        known=known,
        n_jobs=n_jobs,
        progress=progress,
        method=method,
    )


def match_between(
    X: Table,
    Y: Table,
    b: DegreeLike = 1,
    *,
    capacity: DegreeLike = 1,
    min_load: DegreeLike = 0,
    metric: Metric = "sqeuclidean",
    caliper: float | None = None,
    partial: bool = False,
    groups: Any = None,
    known: Any = None,
    standardize: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Matching:
    """Give each row of `X` its `b` partners among the rows of `Y`, for the least total distance.

    It is optimal over all pairs, yet memory grows only with the numbers of rows and edges.

    Parameters
    ----------
    X, Y : arrays, sparse matrices or data frames
        They have the same columns, and are encoded as one table: same levels, same scale.
    b, capacity, min_load, partial, known
        As in `assign`, whose rows are those of `X`, and whose columns are the rows of `Y`.
    groups : column name, or a pair of sequences or Series, optional
        Allow only pairs within a group. One sequence may also list `X`'s groups and then `Y`'s, and
        one Series may give both by label if the tables share none.
    metric, caliper, standardize, n_jobs, progress
        As in `match_points`.

    Returns
    -------
    Matching
        It has two sides: its `nodes` are the rows of `X` and then those of `Y`.

    Examples
    --------
    >>> pairs = match_between([[30], [41]], [[29], [35], [40], [70]])
    >>> pairs.nodes[pairs.edges].tolist()
    [[0, 0], [1, 2]]
    """
    table = read_features([X, Y], groups, metric=metric)
    return match_table(
        table,
        read_loads(table.vertices.nodes, b, capacity, min_load, partial),
        metric=metric,
        standardize=check_flag("standardize", standardize),
        caliper=caliper,
        known=known,
        n_jobs=n_jobs,
        progress=progress,
    )


def b_matching_graph(
    X: Table,
    b: DegreeLike,
    *,
    metric: Metric = "sqeuclidean",
    mode: str = "connectivity",
    n_jobs: int | None = None,
) -> sparse.csr_array:
    """`match_points` as a symmetric matrix. For a pipeline, see `BMatchingTransformer`.

    If the degrees have an odd sum, one row has an entry too few, and a warning names it.

    Parameters
    ----------
    X, b, metric, n_jobs
        As in `match_points`.
    mode : {"connectivity", "distance"}
        The entries are 1, or the distances under `metric`. A distance of zero is a stored zero.

    Returns
    -------
    sparse matrix

    Examples
    --------
    >>> b_matching_graph([[0], [1], [5], [7]], 1).indices.tolist()
    [1, 0, 3, 2]
    """
    check_choice("mode", mode, ("connectivity", "distance"))
    table = read_features([X], metric=metric)
    vertices, nodes = table.vertices, table.vertices.nodes
    costs, degrees = point_costs(table, metric, False), read_degrees(nodes, b)
    if degrees.are_unassigned:
        degrees = read_degrees(nodes, match_points(X, b, metric=metric, n_jobs=n_jobs).degrees)
    problem = pose(vertices, costs, degrees)
    solution = solve(problem, n_jobs=n_jobs)
    if problem.degrees.n_short:
        warnings.warn(
            f"The degrees have an odd sum, so row {quote(Matching(problem, solution).short_node)} "
            "has one neighbour too few. An even b avoids that.",
            stacklevel=2,
        )
    first, second = vertices.edges(solution.edges).astype(np.int32).T
    values = solution.costs if mode == "distance" else np.ones(len(first))
    ends = np.concatenate([first, second]), np.concatenate([second, first])
    return sparse.csr_array((np.tile(values, 2), ends), shape=(problem.n_nodes, problem.n_nodes))


def match_table(
    table: Features,
    degrees: Degrees,
    *,
    metric: Metric,
    standardize: bool | None,
    caliper: float | None,
    known: Any,
    n_jobs: int | None,
    progress: bool,
    method: str = "direct",
) -> Matching:
    """The optimal b-matching of points that have been read. See `point_costs`."""
    limit = np.inf if caliper in (None, np.inf) else check_number("caliper", caliper, minimum=0)
    costs = point_costs(table, metric, standardize)
    state = functools.partial(pose, table.vertices, costs, known=known, caliper=limit)
    return match_degrees(state, degrees, method, n_jobs, progress)


def match_mapped_points(
    points: Floats,
    b: DegreeLike,
    known: KnownRows,
    *,
    categories: "Sequence[Category]" = (),
    partial: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Matching:
    """`match_points` for a learner, whose weighted `categories` add to the squared distances.

    The direction, sides and groups are those of `known.space`. The nodes are row numbers.
    """
    costs = _mapped_costs(points, categories, known)
    degrees = read_degrees(costs.vertices.nodes, b, None, partial)
    problem = pose(costs.vertices, costs, degrees, known=known)
    return best_matching(problem, n_jobs=n_jobs, progress=progress)


def match_points_with_loss(
    points: Floats,
    b: DegreeLike,
    known: KnownRows,
    loss: float,
    *,
    categories: "Sequence[Category]" = (),
    min_degree: DegreeLike | None = None,
    n_jobs: int | None = None,
) -> Matching:
    """The loss-augmented b-matching that a structured learner needs, at the speed of the scan.

    A pair costs its squared distance, plus `loss` if it is a known edge, less `loss` if it is a
    known non-edge. No pair is forced or forbidden, and the pairs that a survey or its respondents
    cover are never listed.

    The direction, sides and groups are those of `known.space`. With a direction, `b` and
    `min_degree` may be (n, 2) arrays of out- and in-degrees. The nodes are row numbers.
    """
    costs = _mapped_costs(points, categories, known)
    costs.loss = Loss(costs.vertices.known(known), check_number("loss", loss, minimum=0))
    problem = pose(costs.vertices, costs, read_degrees(costs.vertices.nodes, b, min_degree))
    return best_matching(problem, n_jobs=n_jobs)


def _mapped_costs(points: Floats, categories: "Sequence[Category]", known: KnownRows) -> PointCosts:
    vertices = Vertices.of(replace(known.space, labels=np.arange(len(points))))
    coded = tuple(each.take(vertices.rows) for each in categories if each.weight)
    return PointCosts(vertices, checked_points(points[vertices.rows]), categories=coded)
