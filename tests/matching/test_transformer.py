import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.manifold import TSNE, Isomap
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from netinfer import BMatchingTransformer, match_points

POINTS, QUERIES = np.split(np.random.default_rng(0).standard_normal((501, 20)), [301])


@parametrize_with_checks([BMatchingTransformer(2), BMatchingTransformer(3, mode="connectivity")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("b", [4, 5])
def test_each_row_has_itself_and_then_its_partners_nearest_first(b):
    points = np.vstack([POINTS[:-2], POINTS[:2]])
    graph = (transformer := BMatchingTransformer(b)).fit_transform(points)
    partners, distances = graph.indices.reshape(-1, b + 1), graph.data.reshape(-1, b + 1)
    assert_array_equal(partners[:, 0], np.arange(301))
    assert (np.diff(distances) >= 0).all()
    assert_allclose(distances, np.take_along_axis(cdist(points, points), partners, 1))
    for first, second in match_points(points, b, metric="euclidean").edges:
        assert first in partners[second]
        assert second in partners[first]
    assert_array_equal(transformer.transform(sparse.csr_array(points)).indices, graph.indices)
    assert_array_equal(transformer.transform(points[5:8]).indices, partners[5:8].ravel())


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
def test_new_rows_go_by_the_duals_and_so_avoid_hubs(metric):
    transformer = BMatchingTransformer(6, metric=metric).fit(POINTS)
    graph, proof = transformer.transform(QUERIES), transformer.matching_.certificate
    distances = cdist(QUERIES, POINTS, metric)
    wanted = np.argsort(distances - proof.vertex_duals[:-1] * proof.unit / 2, axis=1)[:, :7]
    assert_array_equal(np.sort(graph.indices.reshape(-1, 7)), np.sort(wanted))
    assert_allclose(graph.data, distances[graph.tocoo().row, graph.indices])
    if metric != "cosine":
        nearest = np.argsort(distances, axis=1)[:, :7]
        assert np.bincount(graph.indices).max() < 0.75 * np.bincount(nearest.ravel()).max()


def test_it_runs_in_pipelines_and_isomap_keeps_every_partner():
    pipeline = make_pipeline(BMatchingTransformer(8), Isomap(n_neighbors=8, metric="precomputed"))
    pipeline.fit(POINTS)
    matching = pipeline[0].matching_
    assert_allclose(pipeline[1].dist_matrix_[*matching.edges.T], matching.scores)
    assert pipeline.transform(QUERIES).shape == (200, 2)

    embedding = TSNE(
        metric="precomputed", perplexity=5, init="random", max_iter=250, random_state=0
    )
    places = make_pipeline(BMatchingTransformer(16), embedding).fit_transform(POINTS)
    assert places.shape == (301, 2)

    blobs, sides = make_blobs(300, centers=[[0, 0], [4, 0]], random_state=0)
    spectral = SpectralClustering(
        2, affinity="precomputed_nearest_neighbors", n_neighbors=9, random_state=0
    )
    found = make_pipeline(BMatchingTransformer(9), spectral).fit_predict(blobs)
    assert adjusted_rand_score(sides, found) > 0.8
    classifier = make_pipeline(BMatchingTransformer(6), KNeighborsClassifier(metric="precomputed"))
    assert classifier.fit(blobs[:200], sides[:200]).score(blobs[200:], sides[200:]) > 0.9


def test_n_neighbors_is_the_length_of_a_row():
    transformer = BMatchingTransformer(4)
    params = transformer.get_params()
    assert params["n_neighbors"] == transformer.fit_transform(POINTS)[0].nnz == 5
    assert transformer.set_params(**params | {"b": 6}).b == 6
    assert transformer.set_params(n_neighbors=3).b == 2


def test_scanpy_keeps_every_partner():
    with warnings.catch_warnings(action="ignore"):
        scanpy = pytest.importorskip("scanpy")
        pytest.importorskip("umap")  # scanpy loads it later, and its import warns.
    cells = scanpy.AnnData(POINTS)
    scanpy.pp.neighbors(cells, transformer=BMatchingTransformer(10))
    matched = match_points(POINTS, 10, metric="euclidean").adjacency.toarray() > 0
    for graph in "distances", "connectivities":
        assert_array_equal(cells.obsp[graph].toarray() > 0, matched)
