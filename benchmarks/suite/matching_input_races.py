"""b-matching on structured costs, and on awkward and wide points."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph
from threadpoolctl import threadpool_limits

from netinfer import assign, b_matching_graph, match_between, match_points, max_weight_b_matching

from . import matching_inputs as inputs
from .peers.assignment import fastest_assignment_seconds
from .peers.matching import fastest_knn_seconds
from .timing import Race, best_time


def _against_assignment_solvers(make):
    costs, b = make()
    solve = partial(assign, costs, b)
    with threadpool_limits(1):  # The peers use one thread.
        return best_time(solve), fastest_assignment_seconds(costs, b, solve().weight)


def _between_shifted_clouds(n_points, width, metric):
    sets = [cloud[:, :width] for cloud in inputs.shifted_clouds(n_points)]
    solve, costs = partial(match_between, *sets, metric=metric), cdist(*sets, metric)
    with threadpool_limits(1):
        return best_time(solve), fastest_assignment_seconds(costs, 1, solve().weight)


def _against_sorting():
    """Two equal sets on one column are best paired in their order."""
    sets = [cloud[:, :1] for cloud in inputs.shifted_clouds(3_000)]
    solve = partial(match_between, *sets, metric="euclidean")

    def in_order():
        first, second = (each[each[:, 0].argsort()] for each in sets)
        return np.abs(first - second).sum()

    assert np.isclose(solve().weight, in_order())
    return best_time(solve), best_time(in_order)


def _against_uniform_weights(make, b, **options):
    graphs = make(structured=True), make(structured=False)
    return tuple(best_time(partial(max_weight_b_matching, each, b, **options)) for each in graphs)


def _against_gaussian_points(make):
    points = make()
    generic = np.random.default_rng(0).standard_normal((len(points), max(points.shape[1], 2)))
    return tuple(best_time(partial(match_points, each, 1), budget=3) for each in (points, generic))


def _on_cities():
    angles = np.radians(inputs.city_table(100_000)[["latitude", "longitude"]].to_numpy())
    (cos_lat, cos_lon), (sin_lat, sin_lon) = np.cos(angles.T), np.sin(angles.T)
    vectors = np.c_[cos_lat * cos_lon, cos_lat * sin_lon, sin_lat]
    ours = best_time(lambda: b_matching_graph(angles, 5, metric="haversine"), budget=5)
    return ours, fastest_knn_seconds(vectors, 5, brute=False)


def _against_faiss(make, metric):
    import faiss

    points = make()
    is_binary = points.dtype == bool
    rows = np.packbits(points, axis=1) if is_binary else points
    names = {"cityblock": "L1", "braycurtis": "BrayCurtis", "canberra": "Canberra"}
    width, code = points.shape[1], getattr(faiss, f"METRIC_{names.get(metric, 'L2')}")

    def search():
        index = faiss.IndexBinaryFlat(width) if is_binary else faiss.IndexFlat(width, code)
        index.add(rows)
        index.search(rows, 11)

    ours = best_time(lambda: b_matching_graph(points, 10, metric=metric), budget=3)
    return ours, best_time(search, budget=3)


def _on_sparse_rows(make):
    words = make(10_000)
    peers = (partial(kneighbors_graph, words, 10, metric="cosine", n_jobs=each) for each in (1, -1))
    ours = best_time(lambda: b_matching_graph(words, 10, metric="cosine"), budget=3)
    return ours, min(best_time(peer, budget=3) for peer in peers)


def _against_neighbors(make, b):
    points = make()
    ours = best_time(lambda: b_matching_graph(points, b), budget=3)
    return ours, fastest_knn_seconds(points, b, brute=points.shape[1] > 3)


def _on_a_million():
    points = np.random.default_rng(0).standard_normal((10**6, 3))
    ours = best_time(lambda: b_matching_graph(points, 10), budget=3)
    return ours, best_time(lambda: kneighbors_graph(points, 10, n_jobs=-1), budget=3)


def _against_the_direct_solve(n_columns, check):
    points = np.random.default_rng(0).standard_normal((10_000, n_columns))
    solve = partial(match_points, points, 4)
    work = solve().verify if check else partial(solve, method="reduction")
    return best_time(work, budget=3), best_time(solve)


RACES = [
    *(
        Race(
            f"{work}, b = 4; n = 10,000, d = {n_columns}",
            "our own direct solve",
            target,
            partial(_against_the_direct_solve, n_columns, work == "verify()"),
        )
        for work, target in {"the reduction": 1 / 10, "verify()": 1 / 3}.items()
        for n_columns in (2, 10)
    ),
    *(
        Race(
            f"b = 10; {name}",
            "scikit-learn's fastest exact kNN",
            1 / 3,
            partial(_against_neighbors, make, 10),
        )
        for name, make in inputs.HELD_OUT.items()
    ),
    Race(
        "b = 10; a million points, d = 3",
        "scikit-learn's k-d tree",
        1 / 3,
        _on_a_million,
    ),
    *(
        Race(
            f"assign, {name}",
            "the fastest of SciPy, POT, lapjv and OR-Tools",
            1 / 3,
            partial(_against_assignment_solvers, make),
        )
        for name, make in inputs.ASSIGNMENTS.items()
    ),
    Race(
        "match_between, shifted clouds; 5,000 by 5,000",
        "the fastest of those, given the matrix",
        2,
        partial(_between_shifted_clouds, 5_000, 2, "sqeuclidean"),
    ),
    Race(
        "match_between, gaps on one shifted column; 3,000 by 3,000",
        "the fastest of those, given the matrix",
        2,
        partial(_between_shifted_clouds, 3_000, 1, "euclidean"),
    ),
    Race("match_between, the same shifted column", "sorting both sets", 0, _against_sorting),
    Race(
        "b = 10; complete graph of 1,000, weights x·y",
        "our own time on uniform weights",
        1 / 10,
        partial(_against_uniform_weights, partial(inputs.complete_graph, 1_000), 10),
    ),
    Race(
        "b ≤ 1; Barabási graph of 20,000, weights x + y",
        "our own time on uniform weights",
        1 / 10,
        partial(_against_uniform_weights, partial(inputs.barabasi_graph, 20_000), 1, min_degree=0),
    ),
    *(
        Race(
            f"match_points, b = 1; {name}",
            "our own time on Gaussian points",
            1 / 4,
            partial(_against_gaussian_points, make),
        )
        for name, make in inputs.AWKWARD.items()
    ),
    Race("haversine, b = 5; 100,000 cities", "scikit-learn's fastest exact kNN", 1 / 3, _on_cities),
    *(
        Race(
            f"{metric}, b = 10; 10,000 {name}", peer, target, partial(_against_faiss, make, metric)
        )
        for name, make, metric, peer, target in [
            ("Fashion-MNIST images", inputs.fashion_images, "sqeuclidean", "faiss, flat", 1 / 0.7),
            ("embeddings, d = 768", partial(inputs.embeddings, 10_000), "cosine", "faiss, flat", 1),
            *(
                ("fingerprints", partial(inputs.fingerprints, 10_000), each, "faiss, Hamming", 0.5)
                for each in ("hamming", "jaccard")
            ),
        ]
    ),
    *(
        Race(
            f"{metric}, b = 10; 5,000 samples of 300 species",
            "faiss, flat",
            1,
            partial(_against_faiss, partial(inputs.abundances, 5_000), metric),
        )
        for metric in ("cityblock", "braycurtis", "canberra")
    ),
    *(
        Race(
            f"cosine, b = 10; 10,000 {name}",
            "scikit-learn's kNN",
            target,
            partial(_on_sparse_rows, make),
        )
        for name, make, target in [
            ("sparse documents", inputs.tf_idf, 2),
            ("sets of five tags", inputs.tags, 1),
        ]
    ),
]
