"""Each way to give an attribute kernel, against its matrix written out."""

import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics.pairwise import pairwise_kernels, polynomial_kernel

from _netinfer.hsic.kernel import Kernel
from netinfer import NetHSIC
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, as_tuples

POINTS = np.random.default_rng(0).random((7, 3))
SQUARED = ((POINTS[:, None] - POINTS) ** 2).sum(axis=2)
PEOPLE = pd.DataFrame(
    {
        "age": [31, 45, 27, 52, 38, 44],
        "floor": [1, 2, 1, 3, 3, 2],
        "gene": ["MKVLA", "mkvls", "GGHHG", "GGHHA", "MKHHG", "VLAGG"],
    }
)


def assert_uses(gram, X, **options):
    model = NetHSIC(6, node_kernel="common_neighbors", **options).fit(X)
    edges = as_tuples(model.network_.edges)
    assert len(edges) == 6
    assert oracles.is_forward(gram, edges, "common_neighbors")
    assert model.hsic_ == pytest.approx(oracles.hsic(gram, edges, "common_neighbors"))


def spectrum(strings, k):
    counts = [Counter(s.upper()[i : i + k] for i in range(len(s) - k + 1)) for s in strings]
    return np.array([[sum(a[run] * b[run] for run in a) for b in counts] for a in counts])


def test_numbers_become_z_scores_and_categories_stay_unscaled():
    table = PEOPLE[["age"]].assign(team=list("aabbba"))
    z = (table["age"] - table["age"].mean()) / table["age"].std(ddof=0)
    team = table["team"].to_numpy(dtype=object)
    assert_uses(np.outer(z, z) + (team[:, None] == team), table)


@pytest.mark.parametrize("name", ["poly", "sigmoid", "cosine", "chi2", "additive_chi2"])
def test_kernels_named_in_scikit_learn(name):
    gram = pairwise_kernels(POINTS, metric=name)
    assert_uses(gram, POINTS, attribute_kernel=name, standardize=False)


def test_the_gaussian_kernel_takes_gamma_or_the_median():
    options = {"attribute_kernel": "rbf", "standardize": False}
    assert_uses(np.exp(-3 * SQUARED), POINTS, attribute_kernel_params={"gamma": 3}, **options)
    assert_uses(np.exp(-SQUARED / np.median(SQUARED[SQUARED > 0])), POINTS, **options)


def test_a_median_distance_of_zero_is_passed_over():
    values = np.array([0, 0, 0, 0, 1.0])
    gram = np.exp(-(np.subtract.outer(values, values) ** 2))
    assert_uses(gram, values[:, None], attribute_kernel="rbf")


@pytest.mark.parametrize(
    ("function", "gram"),
    [
        (lambda table: (table @ table.T) ** 2, (POINTS @ POINTS.T) ** 2),
        (lambda left, right: (left @ right.T) ** 2, (POINTS @ POINTS.T) ** 2),
        (lambda x, y: np.minimum(x, y).sum(), np.minimum(POINTS[:, None], POINTS).sum(axis=2)),
        (polynomial_kernel, (POINTS @ POINTS.T / 3 + 1) ** 3),
        (RBF(0.5), np.exp(-2 * SQUARED)),
    ],
)
def test_callables(function, gram):
    assert_uses(gram, POINTS, attribute_kernel=function, standardize=False)


def test_a_precomputed_frame_is_aligned_by_label():
    gram = pd.DataFrame(np.exp(-SQUARED), index=list("abcdefg"), columns=list("abcdefg"))
    assert_uses(gram.to_numpy(), gram[list("gfedcba")], attribute_kernel="precomputed")


def test_the_spectrum_kernel_counts_shared_runs_in_any_case():
    options = {"attribute_kernel": "spectrum"}
    counts = spectrum(PEOPLE["gene"], 2)
    parameters = {"k": 2, "normalize": False}
    assert_uses(counts, PEOPLE[["gene"]], attribute_kernel_params=parameters, **options)
    counts = spectrum(PEOPLE["gene"], 3)
    lengths = np.sqrt(counts.diagonal())
    assert_uses(counts / np.outer(lengths, lengths), PEOPLE["gene"].tolist(), **options)


def test_the_words_kernel_counts_shared_words_and_codes():
    tags = ["GO:01 GO:02", "go:02; GO:03", "cell-cycle, GO:01", "Cell-cycle cell-cycle.", "GO:03"]
    counts = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 0, 0, 2], [0, 0, 1, 0]])
    table = pd.DataFrame({"tags": tags, "name": list("vwxyz"), "flat": 1})
    options = {"attribute_kernel_params": {"normalize": False}}
    kernels = {"tags": "words", ("name", "flat"): "linear"}
    assert_uses(counts @ counts.T, table, attribute_kernel=kernels, **options)


def test_each_column_may_have_its_own_kernel():
    age, floor = PEOPLE["age"].to_numpy(), PEOPLE["floor"].to_numpy()
    gram = np.exp(-0.01 * (age[:, None] - age) ** 2) + (floor[:, None] == floor)
    assert_uses(
        gram + spectrum(PEOPLE["gene"], 2),
        PEOPLE,
        attribute_kernel={"age": "rbf", "floor": "delta", "gene": "spectrum"},
        attribute_kernel_params={"age": {"gamma": 0.01}, "k": 2, "normalize": False},
        standardize=False,
    )


@pytest.mark.parametrize("name", INCREMENTAL)
@pytest.mark.parametrize("standardize", [True, False])
def test_sparse_input_gives_the_network_of_dense_input(name, standardize):
    table = sparse.random_array((20, 60), density=0.1, rng=0)
    model = NetHSIC(25, node_kernel=name, standardize=standardize)
    expected = model.fit(table.toarray()).network_
    network = model.fit(table).network_
    np.testing.assert_array_equal(network.edges, expected.edges)
    np.testing.assert_allclose(network.scores, expected.scores, atol=1e-9)


@pytest.mark.parametrize("name", ["degree", "common_neighbors", "random_walk"])
def test_sparse_input_stays_sparse(name):
    table = sparse.random_array((5000, 20_000), density=3e-4, rng=0)
    tracemalloc.start()
    network = NetHSIC(20, node_kernel=name, n_jobs=1).fit(table).network_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(network.edges) == 20
    assert peak < 8 * 5000**2 / 4


@pytest.mark.parametrize("name", INCREMENTAL)
def test_more_columns_than_nodes_and_dependent_columns(name):
    table = np.tile(POINTS, 20)
    model = NetHSIC(8, node_kernel=name, standardize=False).fit(table)
    assert oracles.is_forward(POINTS @ POINTS.T, as_tuples(model.network_.edges), name)


def test_the_lagged_kernel_is_the_highest_cross_correlation():
    series = np.random.default_rng(0).standard_normal((12, 30)) * np.arange(1, 13)[:, None]
    series[:, 9] = 2  # A time at which all the series agree still counts.
    series[1::2, 2:] = series[::2, :-2] * 2
    series[:, 20], series[3, 7] = 1, np.nan
    units = np.nan_to_num(series - np.nanmean(series, axis=1, keepdims=True))
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    gram = np.array([[np.correlate(a, b, "full")[27:32].max() for a in units] for b in units])
    series = pd.DataFrame(series)
    expected = NetHSIC(6, attribute_kernel="precomputed", node_kernel="random_walk").fit(gram)
    model = NetHSIC(6, attribute_kernel="lagged", attribute_kernel_params={"max_lag": 2})
    assert sorted(model.fit(series).network_.edges.tolist()) == np.arange(12).reshape(6, 2).tolist()
    model.set_params(node_kernel="random_walk").fit(series)
    np.testing.assert_allclose(model.network_.scores, expected.network_.scores)
    with pytest.raises(ValueError, match="only 3 columns"):
        model.fit(series.iloc[:, :3])


def test_the_lagged_kernel_reads_a_constant_time_as_it_does_the_others():
    series = pd.DataFrame(np.random.default_rng(0).integers(10, 99, (8, 6)) / 10)
    series[2] = [9.5] * 7 + [np.nan]
    spelt = series.map(lambda value: str(value).replace(".", ","), na_action="ignore")
    model = NetHSIC(attribute_kernel="lagged")
    expected = model.fit(series).network_.scores
    np.testing.assert_allclose(model.fit(spelt).network_.scores, expected)


def test_the_lagged_kernel_tells_another_quantity_from_growth():
    rng, model = np.random.default_rng(0), NetHSIC(attribute_kernel="lagged")
    series = pd.DataFrame(rng.lognormal(size=(20, 30)))
    model.fit(series * 2.0 ** np.arange(30))
    with pytest.warns(UserWarning, match="'elevation' is on another scale"):
        model.fit(series.assign(elevation=rng.uniform(100, 900, 20)))


@pytest.mark.parametrize("step", [1, 2, 40])
@pytest.mark.parametrize("n_thin", [0, 200])
@pytest.mark.parametrize("n_dense", [0, 3, 4, 9])
def test_a_grid_of_distances_spans_several_tiles(n_dense, n_thin, step):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(700, n_dense))
    thin = sparse.random_array((700, n_thin + 1), density=0.02, format="csr", rng=rng)
    points = np.hstack([dense, thin.toarray() * (n_thin > 0)])
    rows, columns = np.array([5, 699, 300]), np.arange(3, 700, step)
    grid = Kernel(dense, thin if n_thin else None).distance_grid(rows, columns, -2)
    expected = np.square(points[rows, None] - points[columns]).sum(axis=2)
    np.testing.assert_allclose(grid, -2 * expected, atol=1e-12)
