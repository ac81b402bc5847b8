"""NetHSIC's defaults, errors and manners."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from netinfer import KnownPairs, NetHSIC
from netinfer.nethsic.node_kernels import NODE_KERNELS
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, as_tuples

TABLE = np.random.default_rng(0).standard_normal((7, 2))


def edges_of(X, **options):
    return NetHSIC(**options).fit(X).network_.edges.tolist()


def with_cell(value):
    table = TABLE.copy()
    table[3, 1] = value
    return table


@pytest.mark.parametrize(("n", "n_edges"), [(2, 1), (3, 1), (6, 7), (9, 18), (40, 80)])
def test_the_default_is_twice_the_nodes_but_at_most_half_the_pairs(n, n_edges):
    assert len(edges_of(np.arange(n)[:, None] ** 2)) == n_edges


@pytest.mark.parametrize("name", NODE_KERNELS)
@pytest.mark.parametrize("search", ["forward", "backward", "swap", "anneal"])
def test_two_nodes_are_enough(name, search):
    assert edges_of([[0], [1]], node_kernel=name, search=search) == [[0, 1]]


def test_a_constant_column_is_reported_and_changes_nothing():
    model = NetHSIC().fit(pd.DataFrame({"real": TABLE[:, 0], "flat": 0.7}))
    assert model.network_.edges.tolist() == edges_of(TABLE[:, :1])
    assert (model.columns_[1].kind, model.columns_[1].note) == ("ignored", "constant")
    for standardize in (True, False):
        with pytest.raises(ValueError, match="constant"):
            NetHSIC(standardize=standardize).fit(np.full((7, 1), 0.7))


@pytest.mark.parametrize("name", INCREMENTAL)
@pytest.mark.parametrize("unit", [1e-120, 1e-9, 1e9, 1e120])
def test_the_unit_changes_no_edge(name, unit):
    options = {"node_kernel": name, "standardize": False}
    assert edges_of(TABLE * unit, **options) == edges_of(TABLE, **options)


@pytest.mark.parametrize("attribute_kernel", ["linear", "rbf", "precomputed"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8, np.int8])
def test_any_layout_is_read_and_left_alone(attribute_kernel, dtype):
    values = np.random.default_rng(0).integers(0, 60, (7, 7))
    values += values.T
    expected = edges_of(values.astype(float), attribute_kernel=attribute_kernel)
    for array in (
        np.asfortranarray(values.astype(dtype)),
        values.astype(dtype).repeat(2, axis=1)[:, ::2],
    ):
        array.flags.writeable = False
        assert edges_of(array, attribute_kernel=attribute_kernel) == expected


@pytest.mark.parametrize("search", ["forward", "backward"])
def test_a_callable_node_kernel(search):
    def scaled_square(adjacency, factor):
        return factor * adjacency @ adjacency

    model = NetHSIC(8, node_kernel=scaled_square, node_kernel_params={"factor": 3}, search=search)
    named = NetHSIC(8, node_kernel="common_neighbors", search=search).fit(TABLE)
    assert model.fit(TABLE).network_.edges.tolist() == named.network_.edges.tolist()
    assert model.hsic_ == pytest.approx(3 * named.hsic_)


def test_a_callable_may_scribble_on_its_argument():
    def square_in_place(adjacency):
        adjacency[:] = adjacency @ adjacency
        return adjacency

    model = NetHSIC(8, node_kernel=square_in_place, standardize=False).fit(TABLE)
    assert oracles.is_forward(TABLE @ TABLE.T, as_tuples(model.network_.edges), "common_neighbors")


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, with_cell(np.nan), "NaN"),
        ({}, with_cell(np.inf), "infinit"),
        ({}, TABLE[:1], "two nodes"),
        ({}, TABLE[:0], "two nodes"),
        ({"standardize": False}, TABLE * 1e200, "too large"),
        ({"n_edges": 22}, TABLE, "only 21 pairs"),
        ({"n_edges": 0}, TABLE, "at least 1"),
        ({"n_edges": 2.5}, TABLE, "whole number"),
        ({"n_edges": "most"}, TABLE, "Unknown n_edges"),
        ({"node_kernel": "closness"}, TABLE, "Did you mean 'closeness'"),
        ({"node_kernel": ["degree"]}, TABLE, "Unknown node_kernel"),
        ({"attribute_kernel": "gauss"}, TABLE, "Unknown attribute_kernel"),
        ({"attribute_kernel": {5: "rbf"}}, TABLE, "5"),
        ({"attribute_kernel": "spectrum"}, TABLE, "needs text"),
        ({"attribute_kernel": "words"}, ["a b"], "two nodes"),
        ({"attribute_kernel": "words"}, ["?", "!"], "has none"),
        ({"attribute_kernel": "chi2"}, TABLE, "at least 0"),
        ({"attribute_kernel": "precomputed"}, TABLE, "square"),
        ({"attribute_kernel": "precomputed"}, np.tri(4), "not symmetric"),
        ({"attribute_kernel": "precomputed"}, np.ones((4, 4)), "constant"),
        ({"attribute_kernel": "precomputed"}, np.diag([1, np.nan]), "NaN"),
        ({"attribute_kernel": lambda X: np.eye(3)}, TABLE, "7 nodes"),
        ({"attribute_kernel_params": {"gamma": 1}}, TABLE, "gamma"),
        ({"node_kernel": lambda adjacency: np.eye(3)}, TABLE, "7 nodes"),
        ({"node_kernel": lambda adjacency: adjacency * np.nan}, TABLE, "NaN"),
        ({"node_kernel": "p_step", "node_kernel_params": {"a": 1}}, TABLE, "at least 2"),
        ({"node_kernel_params": {"sigma": 1}}, TABLE, "sigma"),
        ({"search": "tabu"}, TABLE, "Unknown search"),
        ({"hubs": "high", "node_kernel": "closeness"}, TABLE, "auto and degree kernels only"),
        ({"max_degree": [1, 2]}, TABLE, "each of the 7 nodes"),
        ({"n_jobs": 0}, TABLE, "n_jobs"),
        ({"node_kernel": "closeness"}, np.arange(6000)[:, None], "at most 5,000 nodes"),
        (
            {"node_kernel": "diffusion", "node_kernel_params": {"sigma": 500}},
            np.arange(300)[:, None],
            "roughly 11 days",
        ),
        ({"node_kernel": "shortest_path", "n_jobs": 1}, np.arange(5000)[:, None], "4 days"),
        ({"n_edges": "all"}, np.arange(500_000)[:, None], "GB of memory"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*may take roughly")
def test_bad_input_names_its_cause(options, X, message):
    model = NetHSIC(**options)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X)
    assert not hasattr(model, "network_")


def test_fewer_edges_than_are_known_are_refused():
    with pytest.raises(ValueError, match="2 known edges"):
        NetHSIC(1).fit(TABLE, KnownPairs([(0, 1), (2, 3)]))


def test_it_clones_pickles_and_ends_a_pipeline():
    pipeline = make_pipeline(PCA(1), NetHSIC(5, node_kernel="closeness"))
    fitted = pickle.loads(pickle.dumps(clone(pipeline).fit(TABLE)))
    expected = edges_of(PCA(1).fit_transform(TABLE), n_edges=5, node_kernel="closeness")
    assert fitted[-1].network_.edges.tolist() == expected


class WithoutTargets(NetHSIC):
    """scikit-learn's checks pass a class per row as `y`, where ours describes pairs."""

    def fit(self, X, y=None):
        return super().fit(X)


@parametrize_with_checks([WithoutTargets(), WithoutTargets(node_kernel="random_walk")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def at_work(n, width=4, **options):
    table = np.random.default_rng(0).standard_normal((n, width))
    return lambda: NetHSIC(**options).fit(table)


LONG_JOBS = {
    "local": at_work(400_000, node_kernel="laplacian"),
    "degree": at_work(200_000, n_edges=4 * 10**6, node_kernel="degree"),
    "degree_delta": at_work(100_000, n_edges=10**6, node_kernel="degree_delta"),
    "common_neighbors": at_work(300_000, node_kernel="common_neighbors"),
    "betweenness": at_work(1000, node_kernel="betweenness"),
    "shortest_path": at_work(1500, node_kernel="shortest_path"),
    "regularized_laplacian": at_work(1000, n_edges=10**5, node_kernel="regularized_laplacian"),
    "diffusion": at_work(300, n_edges=30_000, node_kernel="diffusion"),
    "backward": at_work(400, node_kernel="closeness", search="backward"),
    "auto": at_work(300_000, width=12),
    "anneal": at_work(
        50, node_kernel="degree", search="anneal", search_params={"n_steps": 10**10}, n_jobs=1
    ),
}


@pytest.mark.parametrize("job", LONG_JOBS)
@pytest.mark.filterwarnings("ignore:.*may take roughly")
def test_ctrl_c_stops_a_fit(job, interrupt):
    interrupt(LONG_JOBS[job])


@pytest.mark.filterwarnings("ignore:.*may take roughly")
def test_a_long_fit_shows_the_time_left(interrupt, capsys):
    interrupt(at_work(300, n_edges=30_000, node_kernel="betweenness", progress=True), after=1.5)
    assert re.search(r"Adding edges.*\d+/30000 \[[\d:]+<[\d:]+", capsys.readouterr().err)
