"""The b-matching solvers."""

import numpy as np
from scipy import sparse

from _netinfer.matching.graph import Graph
from _netinfer.matching.selection import HIGHEST_LIMIT, Rules, Selection
from netinfer import assign, b_matching_graph, match_between, match_points, min_weight_b_matching
from netinfer.core.pair_space import PairSpace
from netinfer.core.resources import thread_count
from netinfer.matching.costs import PointCosts
from netinfer.matching.scanners import PointScanner
from netinfer.matching.vertices import Vertices

from .timing import best_time


def gaussian(n_points, n_features, seed=0):
    """On a fine integer grid, so that every solver sees the same exact costs."""
    return np.rint(np.random.default_rng(seed).standard_normal((n_points, n_features)) * 1024)


#: Functions that draw `count` integer weights.
WEIGHTS = {
    "uniform weights": lambda rng, count: rng.integers(1, 10**6, count),
    "Gaussian weights": lambda rng, count: np.rint(rng.normal(0, 2**20, count)).astype(np.int64),
    "weights 1, 2 and 3": lambda rng, count: rng.integers(1, 4, count),
    "log-normal gains": lambda rng, count: -np.ceil(rng.lognormal(12, 4, count)).astype(np.int64),
}


def random_graph(n_nodes, weights="uniform weights"):
    """Ten edges per node, among them a perfect matching."""
    rng = np.random.default_rng(0)
    extra = rng.integers(n_nodes, size=(11 * n_nodes, 2))
    pairs = np.sort(np.vstack([rng.permutation(n_nodes).reshape(-1, 2), extra]))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    pairs = pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])[: 10 * n_nodes]]
    return sparse.csr_array((WEIGHTS[weights](rng, len(pairs)), pairs.T), (n_nodes, n_nodes))


def groups(n_points, size, spread):
    """An even number of far-apart groups of this size: duplicates, if they have no spread."""
    centres = 10 * gaussian(2 * round(n_points / size / 2), 10, seed=1)
    return np.repeat(centres, size, axis=0) + spread * gaussian(len(centres) * size, 10)


#: Points that breed ties or large blossoms when b is odd. Each takes a rough number of points.
DEGENERATE = {
    "duplicates in fives": lambda n_points: groups(n_points, 5, 0),
    "duplicates in 25s": lambda n_points: groups(n_points, 25, 0),
    "equal weights": lambda n_points: np.zeros((n_points, 10)),
    "six ratings from 1 to 5": lambda n_points: np.random.default_rng(0).integers(
        1, 6, (n_points, 6)
    ),
    "clusters of 11": lambda n_points: groups(n_points, 11, 1),
    "clusters of 101": lambda n_points: groups(n_points, 101, 1),
}


def scan_share_of_matrix_product(n_points, n_features):
    """The time of a float32 product of the points with themselves, over that of one scan.

    The scan also selects each point's 18 nearest, in double precision. Where its tree prunes, in
    few dimensions, the share can exceed 1.
    """
    points, rows = gaussian(n_points, n_features), np.arange(n_points, dtype=np.int32)
    vertices = Vertices.of(PairSpace.of(n_points))
    scanner = PointScanner(PointCosts(vertices, points), thread_count(None), progress=False)
    nothing = Graph(n_points + 1, [], 1.0)
    rules = Rules(
        nothing, vertices.partners, np.zeros(n_points, dtype=np.uint8), np.inf, np.inf, 1.0
    )

    def scan():
        quotas, limits = np.full_like(rows, 18), np.full(n_points, HIGHEST_LIMIT)
        scanner.scan(Selection(rules, nothing, rows, quotas, limits, 0 * limits), rows, 1.0)

    # Blocks whose product stays in cache, so that BLAS runs at its full rate.
    first, second = (points[:1000].astype(np.float32) for _ in range(2))
    product, n_blocks = np.empty((1000, 1000), dtype=np.float32), n_points**2 // 1000**2

    def multiply():
        for _ in range(n_blocks):
            np.matmul(first, second.T, out=product)

    return best_time(multiply) / best_time(scan)


class _Solve:
    timeout = 900

    def time_solve(self, *parameters):
        self.solve()

    def peakmem_solve(self, *parameters):
        self.solve()


class Points(_Solve):
    params = ([10_000, 100_000], [2, 10, 50])
    param_names = ("points", "dimensions")

    def setup(self, n_points, n_features):
        points = gaussian(n_points, n_features)
        self.solve = lambda: b_matching_graph(points, 10)


class MillionPoints(_Solve):
    repeat, number, rounds, warmup_time = 1, 1, 1, 0

    def setup(self):
        points = np.random.default_rng(0).standard_normal((1_000_000, 3))
        self.solve = lambda: match_points(points, 10)


class TwoSets(_Solve):
    params = ([20_000, 200_000], [None, 500_000])
    param_names = ("partners", "caliper")

    def setup(self, n_partners, caliper):
        X, Y = gaussian(20_000, 8), gaussian(n_partners, 8, seed=1)
        self.solve = lambda: match_between(X, Y, caliper=caliper, partial=caliper is not None)


class Assignment(_Solve):
    params = ([500, 5_000],)
    param_names = ("rows",)

    def setup(self, n_rows):
        costs = np.random.default_rng(0).random((n_rows, n_rows))
        self.solve = lambda: assign(costs)


class OtherMetrics(_Solve):
    params = ([1_000, 10_000], ["euclidean", "cosine", "cityblock"])
    param_names = ("points", "metric")

    def setup(self, n_points, metric):
        points = gaussian(n_points, 10)
        self.solve = lambda: match_points(points, 10, metric=metric)


class DegeneratePoints(_Solve):
    params = ([10_000, 100_000], list(DEGENERATE))
    param_names = ("points", "shape")

    def setup(self, n_points, shape):
        points = DEGENERATE[shape](n_points)
        self.solve = lambda: match_points(points, 9)


class SparseGraph(_Solve):
    params = ([10_000, 100_000], [1, 3])
    param_names = ("nodes", "b")

    def setup(self, n_nodes, b):
        graph = random_graph(n_nodes)
        self.solve = lambda: min_weight_b_matching(graph, b)


class Reduction(_Solve):
    params = ([1_000, 10_000],)
    param_names = ("nodes",)

    def setup(self, n_nodes):
        graph = random_graph(n_nodes)
        self.solve = lambda: min_weight_b_matching(graph, 3, method="reduction")


class DenseMatrix(_Solve):
    params = ([500, 5_000],)
    param_names = ("nodes",)

    def setup(self, n_nodes):
        weights = np.random.default_rng(0).random((n_nodes, n_nodes))
        weights += weights.T
        self.solve = lambda: min_weight_b_matching(weights, 10)


class Verify(_Solve):
    params = ([1_000, 10_000],)
    param_names = ("points",)

    def setup(self, n_points):
        self.solve = match_points(gaussian(n_points, 10), 10).verify


class DistanceScan:
    params = ([10, 50, 200],)
    param_names = ("dimensions",)
    unit = "share"

    def track_share_of_matrix_product(self, n_features):
        return scan_share_of_matrix_product(10_000, n_features)
