"""Points: the optimum over all pairs, whatever their shape, metric, thread count or processor."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits

from netinfer import KnownPairs, b_matching_graph, match_points, min_weight_b_matching
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.matching import Matching, match_blocks, match_mapped_points, match_points_with_loss
from netinfer.matching.costs import EdgeCosts
from netinfer.matching.degrees import read_degrees
from netinfer.matching.problem import pose
from netinfer.matching.solution import edge_list
from netinfer.matching.solver import solve
from netinfer.matching.vertices import Vertices
from netinfer.tables import Category
from tests.matching.oracles import gaussian, spelt


def odd_clusters():
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((20, 10)) * 10
    return np.rint((np.repeat(centres, 101, 0) + rng.standard_normal((2020, 10))) * 1024)


def on_every_edge(distances, b, min_degree=None, known=None):
    """The optimum with all pairs listed, so that no scan or pricing takes part."""
    pairs, nodes = np.column_stack(np.triu_indices(len(distances), 1)), PairSpace.of(len(distances))
    costs = EdgeCosts(nodes.n_nodes, *edge_list(pairs, distances[*pairs.T]))
    problem = pose(Vertices.of(nodes), costs, read_degrees(nodes, b, min_degree), known)
    return Matching(problem, solve(problem)).weight


@pytest.mark.parametrize(
    ("points", "b", "optimum"),
    [
        pytest.param(lambda: load_digits().data, 10, 4_322_450, id="digits"),
        pytest.param(lambda: gaussian(300, 10), 10, 11_714_429_086, id="300"),
        pytest.param(lambda: gaussian(10_000, 10), 10, 184_524_707_636, id="10000"),
        pytest.param(odd_clusters, 9, 97_902_853_543, id="clusters"),
    ],
)
def test_known_optima(points, b, optimum):
    assert match_points(points(), b).weight == optimum


SHAPES = {
    "line": lambda rng: rng.standard_normal((700, 1)),
    "plane": lambda rng: rng.standard_normal((1500, 2)),
    "hubs": lambda rng: rng.standard_normal((600, 150)) * rng.lognormal(0, 0.5, (600, 1)),
    "one point": lambda rng: np.full((601, 3), 0.1),
    "duplicates": lambda rng: np.repeat(rng.standard_normal((40, 5)), 15, axis=0),
    "few duplicates": lambda rng: np.repeat(rng.standard_normal((200, 5)), 3, axis=0),
    "odd clusters": lambda rng: np.repeat(rng.random((30, 4)), 21, 0) * 1e4 + rng.random((630, 4)),
    "heavy tails": lambda rng: rng.standard_cauchy((700, 4)),
    "grid": lambda rng: np.indices((25, 25)).reshape(2, -1).T,
    "ratings": lambda rng: rng.integers(5, size=(700, 3)),
    "mixed columns": lambda rng: rng.standard_normal((700, 8)) * 10.0 ** np.arange(-4, 4),
    "mixed rows": lambda rng: rng.standard_normal((700, 3)) * 10.0 ** rng.integers(-4, 5, (700, 1)),
    "outlying pair": lambda rng: np.vstack([rng.random((600, 3)), np.full((6, 3), 1e12)]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("b", "metric"), [(1, "euclidean"), (5, "sqeuclidean"), (3, "cityblock"), (2, "chebyshev")]
)
def test_awkward_shapes_are_solved_alike_everywhere(shape, b, metric, on_every_path):
    points = SHAPES[shape](np.random.default_rng(0))
    matching = match_points(points, b, metric=metric, n_jobs=2)
    assert matching.verify()
    assert matching.error_bound <= 1e-11 * matching.weight or matching.weight == 0
    for other in on_every_path(lambda: match_points(points, b, metric=metric, n_jobs=1)):
        np.testing.assert_array_equal(other.edges, matching.edges)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", ["cityblock", "chebyshev"])
def test_the_scan_loses_no_pair_under_other_norms(shape, metric):
    points = SHAPES[shape](np.random.default_rng(1))
    best = min_weight_b_matching(squareform(pdist(points, metric)), 2)
    assert match_points(points, 2, metric=metric).weight == pytest.approx(best.weight, rel=1e-11)


def test_a_matrix_gives_the_same_edges_on_one_thread_or_two():
    weights = squareform(np.random.default_rng(0).integers(3, size=600 * 599 // 2))
    one, two = (
        match_blocks(weights.__getitem__, PairSpace.of(600), 3, n_jobs=n_jobs) for n_jobs in (1, 2)
    )
    np.testing.assert_array_equal(one.edges, two.edges)


@pytest.mark.parametrize(
    "metric",
    [
        *("sqeuclidean", "euclidean", "cosine", "correlation", "seuclidean", "mahalanobis"),
        *("cityblock", "chebyshev", "canberra", "minkowski", "hamming", "jensenshannon"),
        lambda first, second: np.abs(first - second).sum() ** 0.5,
    ],
)
def test_metrics_are_scipys(metric):
    points = np.random.default_rng(0).integers(1, 30, size=(90, 5)) * [1, 1, 2, 5, 0.1]
    matching = match_points(points, 3, metric=metric)
    assert matching.weight == pytest.approx(on_every_edge(squareform(pdist(points, metric)), 3))
    assert matching.verify()


@pytest.mark.parametrize("metric", ["sqeuclidean", "cosine", "cityblock"])
@pytest.mark.parametrize("width", [40, 2000])
def test_sparse_points(metric, width):
    rest = sparse.random_array((80, width), density=8 / width, rng=0)
    points = sparse.coo_matrix(sparse.hstack([np.ones((80, 1)), rest]))
    expected = on_every_edge(squareform(pdist(points.toarray(), metric)), 3)
    assert match_points(points, 3, metric=metric).weight == pytest.approx(expected)


def test_dependent_columns_do_not_upset_mahalanobis():
    points = gaussian(100, 3)
    padded = np.column_stack([points, points.sum(axis=1), np.ones(100)])
    plain, dependent = (match_points(each, 3, metric="mahalanobis") for each in (points, padded))
    assert spelt(plain) == spelt(dependent)


def test_constraints_hold_over_all_pairs():
    rng, points = np.random.default_rng(0), gaussian(300, 3)
    nearest = match_points(points, 2).edges
    known = KnownPairs([(0, 299), (5, 7)], nearest[::3], surveyed=range(100))
    upper = rng.integers(2, 7, size=300)
    for lower in None, upper - 2:
        matching = match_points(points, upper, min_degree=lower, known=known)
        distances = squareform(pdist(points, "sqeuclidean"))
        assert matching.weight == on_every_edge(distances, upper, min_degree=lower, known=known)
        assert matching.verify()


@pytest.mark.parametrize("loss", [0, 3e5, 1e8])
def test_a_loss_is_added_to_known_pairs(loss):
    points, labels = gaussian(200, 3), np.arange(200)
    edges = match_points(points, 2).edges[::2]
    known = resolve_known(KnownPairs(edges, [(150, 199), (3, 180)], range(120)), PairSpace(labels))
    pairs = np.column_stack(np.triu_indices(200, 1))
    costs = pdist(points, "sqeuclidean") + loss * np.nan_to_num(2 * known.status(pairs) - 1)
    matching = match_points_with_loss(points, 4, known, loss)
    assert matching.weight == on_every_edge(squareform(costs), 4)
    assert matching.verify()


@pytest.mark.parametrize("weights", [(1e-3, 1), (1e7, 0), (3e5, 2e6)])
def test_weighted_categories_add_to_the_distances(weights):
    points, rng = gaussian(300, 2), np.random.default_rng(0)
    costs, categories = squareform(pdist(points, "sqeuclidean")), []
    for weight, n_levels in zip(weights, (40, 3), strict=True):
        codes, shares = rng.integers(-1, n_levels, 300), np.full(n_levels, 1 / n_levels)
        chances = np.vstack([np.eye(n_levels), shares])[codes]
        costs += 2 * weight * (1 - chances @ chances.T)
        categories.append(Category(codes, shares, weight))
    nothing = KnownRows.of(PairSpace.of(300))
    matching = match_mapped_points(points, 3, nothing, categories=categories)
    assert matching.weight == pytest.approx(on_every_edge(costs, 3), rel=1e-11)
    assert matching.verify()


def test_blocks_of_either_sign():
    costs = squareform(np.random.default_rng(0).standard_normal(150 * 149 // 2) ** 5)
    matching = match_blocks(costs.__getitem__, PairSpace.of(150), 4, min_degree=1)
    assert matching.weight == pytest.approx(on_every_edge(costs, 4, min_degree=1), rel=1e-12)


def test_shared_blanks_do_not_make_nodes_alike():
    table = pd.DataFrame({"x": [0, 0, np.nan, np.nan, 5, 5, 10, 10]}, index=list("abcdefgh"))
    matching = match_points(table, 1)
    assert matching.scores[:2].tolist() == [0, 0]
    assert matching.weight > 0
    assert matching.verify()


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
def test_the_graph_is_the_matching(mode):
    points = gaussian(200, 4)
    graph, matching = b_matching_graph(points, 5, mode=mode), match_points(points, 5)
    assert isinstance(graph, sparse.csr_array)
    assert graph.indices.dtype == graph.indptr.dtype == np.int32
    assert ((graph != 0) != matching.adjacency).nnz == 0
    assert graph.sum() == (1000 if mode == "connectivity" else 2 * matching.weight)


@pytest.mark.parametrize(
    ("points", "metric", "message"),
    [
        ([[0, 0], [1, 2]], "cosine", "all zero: 0"),
        ([[1, 2], [3, 3]], "correlation", "constant: 1"),
        ([[0], [1e200]], "euclidean", "Rescale them"),
        ([[0], [np.inf]], "euclidean", "infinit"),
        ([[0], [1]], "nearest", "metric"),
        ([[0], [1]], lambda first, second: np.nan, "must be finite"),
    ],
)
def test_bad_points_are_named(points, metric, message):
    with pytest.raises(ValueError, match=message):
        match_points(points, 1, metric=metric)


MANY = np.random.default_rng(0).standard_normal((1100, 8))


@pytest.mark.parametrize(
    ("points", "options"),
    [
        (MANY * 1e120, {}),
        (MANY * 1e-120, {}),
        (MANY + 1e12, {}),
        (np.vstack([MANY, np.full(8, 1e9)]), {}),
        (MANY[np.arange(1100) % 3], {}),
        (MANY * 0, {}),
        (MANY, {"known": KnownPairs(surveyed=range(500))}),
        (MANY, {"min_degree": 1}),
        (MANY, {"metric": "cosine"}),
    ],
)
def test_a_guess_at_the_duals_does_no_harm(points, options):
    assert match_points(points, 3, **options).verify()


@pytest.mark.parametrize(
    "metric", ["dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule"]
)
def test_boolean_metrics_compare_what_is_present(metric):
    counts = np.random.default_rng(0).poisson(1.5, (40, 12)) * 3
    matching = match_points(counts, 3, metric=metric)
    assert matching.weight == pytest.approx(on_every_edge(squareform(pdist(counts > 0, metric)), 3))
    assert matching.scores.min() >= 0


@pytest.mark.parametrize("metric", ["braycurtis", "dice", "jaccard", "sokalsneath"])
def test_empty_rows_are_equal(metric):
    assert match_points([[0, 0], [1, 2], [0, 0], [1, 2]], 1, metric=metric).weight == 0


def test_the_graph_announces_a_short_row():
    with pytest.warns(UserWarning, match="row 2 has one neighbour too few"):
        assert b_matching_graph([[0], [1], [50]], 1).sum(axis=1).tolist() == [1, 1, 0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_standardizing_gives_z_scores(form, unit):
    points = np.random.default_rng(0).poisson(2, (60, 3)) * [1, 1e3, 1e-3]
    expected = match_points((points - points.mean(axis=0)) / points.std(axis=0), 3).weight
    padded = form(np.column_stack([points, np.full(60, 0.1)]) * unit)
    assert match_points(padded, 3, standardize=True).weight == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "ddof", "power"),
    [({"standardize": True}, 0, 1), ({"metric": "seuclidean"}, 1, 0.5)],
)
def test_standardizing_allows_for_blanks(options, ddof, power):
    table = pd.DataFrame(gaussian(50, 2) * [1, 1e4]).mask(gaussian(50, 3)[:, 1:] > 1000)
    scores = (table - table.mean()) / table.std(ddof=ddof)
    spreads = (scores.isna() * scores.var(ddof=0)).sum(axis=1).to_numpy()
    squares = squareform(pdist(scores.fillna(0), "sqeuclidean")) + spreads + spreads[:, None]
    matching = match_points(table, 3, **options)
    assert spreads.any()
    assert matching.weight == pytest.approx(on_every_edge(squares**power, 3))


def test_a_large_group_of_duplicates_needs_few_searches(searches):
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (10_000, 3)) * (rng.random((10_000, 3)) < 0.15)
    assert len(match_points(counts, 3, partial=True).edges) == 15_000
    assert searches.call_count <= 10


def test_blanks_under_the_euclidean_distance_need_few_searches(searches):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((4_000, 2))).mask(rng.random((4_000, 2)) < 0.3)
    assert match_points(table, 3, metric="euclidean").verify()
    assert searches.call_count <= 5


def test_an_unused_degree_does_not_spread_a_little_in_each_search(searches):
    points = np.linspace(0, 1, 3001)[:, None]
    matching = match_points(points, 25, metric="euclidean", caliper=0.05, partial=True)
    assert len(matching.edges) == 3001 * 25 // 2
    assert searches.call_count <= 8
    assert matching.verify()
