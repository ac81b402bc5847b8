"""Forward selection and backward elimination against the same searches done naively."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from _netinfer.base.monitor import Monitor
from _netinfer.hsic.greedy import make_best_moves
from _netinfer.hsic.row_bounds import RowBounds
from _netinfer.hsic.shortlist import Shortlist
from netinfer import KnownPairs, NetHSIC
from netinfer.core.pair_space import PairSpace
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.constraints import Constraints
from netinfer.nethsic.node_kernels import NODE_KERNELS
from netinfer.nethsic.objective import ADD, Objective
from netinfer.nethsic.search import Search
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, as_tuples, kernels, pair_lists, tables

SKIPPING = ["laplacian", "random_walk", "common_neighbors", "degree", "degree_delta", "p_step"]


def make_search(kernel, name, y=None, max_degree=None, groups=None):
    constraints = Constraints.resolve(y, max_degree, PairSpace.of(kernel.n_nodes).within(groups))
    return Search(Objective(kernel, NODE_KERNELS[name]), constraints)


def draw_known(data, n):
    pairs = data.draw(pair_lists(n, 4, unique=True))
    return sorted(pairs[::2]), pairs[1::2]


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=25)
@given(data=st.data())
def test_forward_selection(name, data):
    kernel, gram = data.draw(kernels(max_nodes=7))
    forced, forbidden = draw_known(data, len(gram))
    search = make_search(kernel, name, KnownPairs(forced, forbidden))
    n_free = data.draw(st.integers(0, search.constraints.n_unknown_pairs))
    ranking = as_tuples(search.forward(n_free))
    assert len(ranking) == n_free
    assert oracles.is_forward(gram, ranking, name, forced, forbidden)


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=15)
@given(data=st.data())
def test_backward_elimination(name, data):
    kernel, gram = data.draw(kernels(max_nodes=7))
    forced, forbidden = draw_known(data, len(gram))
    search = make_search(kernel, name, KnownPairs(forced, forbidden))
    ranking = search.backward(search.constraints.n_unknown_pairs)
    assert oracles.is_backward(gram, as_tuples(ranking), name, forced, forbidden)


@pytest.mark.parametrize("name", SKIPPING)
@settings(max_examples=30)
@given(data=st.data())
def test_skipping_candidates_changes_nothing(name, data):
    """At sizes where bounds and shortlists matter, against scoring every pair at every step."""
    kernel, gram = data.draw(kernels(min_nodes=20, max_nodes=90))
    n = kernel.n_nodes
    surveyed = np.arange(n) < data.draw(st.sampled_from([0, 0, n // 3]))
    respondents = np.arange(n) >= data.draw(st.sampled_from([n, n, n - 3]))
    groups = np.arange(n) % data.draw(st.sampled_from([1, 1, 2, 7, 15]))
    max_degree = data.draw(st.sampled_from([n, n, 3, 12]))
    known = KnownPairs([], [], np.flatnonzero(surveyed), np.flatnonzero(respondents))
    search = make_search(kernel, name, known, max_degree, groups if groups.any() else None)
    scorer = search.objective.scorer(Monitor())
    finder = search.objective.finder(
        scorer, search.constraints.candidates(), ADD, search.constraints.known
    )
    is_open = np.triu(groups[:, None] == groups, 1) & ~np.outer(surveyed, surveyed)
    is_open &= np.outer(~respondents, ~respondents)
    distances, degrees = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram, np.zeros(n)
    n_moves = data.draw(st.sampled_from([n, 400]))
    moves, scorer = make_best_moves(finder, n_moves), search.objective.scorer(Monitor())
    for u, v in moves:
        gains = np.where(is_open, scorer.gains(ADD), -np.inf)
        is_best = gains >= gains.max() - 1e-9
        if np.ptp(gains[is_best]) < 1e-13 * (1 + abs(gains.max())):
            is_best &= distances <= distances[is_best].min() + 1e-8
            if np.ptp(distances[is_best]) < 1e-13:
                sums = degrees[:, None] + degrees
                is_best &= sums == sums[is_best].min()
        assert is_best[u, v]
        scorer.play(np.array([[u, v]]))
        degrees[[u, v]] += 1
        is_open[u, v] = False
        is_open &= np.outer(degrees < max_degree, degrees < max_degree)
    assert len(moves) == n_moves or not is_open.any()


@pytest.mark.parametrize("name", ["degree", "degree_delta", "common_neighbors"])
@pytest.mark.parametrize("form", ["plain", "skewed", "wide", "sparse", "mixed", "gram", "steered"])
def test_long_searches_take_the_best_pair_at_every_step(name, form):
    """Long enough for lists to be reused, slack to be measured and potentials to be rebuilt."""
    random, n = np.random.default_rng(0), 150
    dense = random.standard_normal((n, {"wide": 60, "sparse": 0}.get(form, 3)))
    dense = oracles.centred(np.eye(n)) @ dense ** (3 if form == "skewed" else 1)
    thin = sparse.random_array((n, 80), density=0.1, rng=random).tocsr()
    kernel = CentredKernel(dense, thin if form in ("sparse", "mixed") else None)
    gram = dense @ dense.T
    gram += 0 if kernel.thin is None else oracles.centred((thin @ thin.T).toarray())
    if form == "gram":
        gram -= 2 * np.outer(dense[:, 0], dense[:, 0])
        kernel = CentredKernel(dense[:, :0], gram=gram, magnitude=1)
    search, start = make_search(kernel, name), np.zeros(n)
    if form == "steered" and name == "degree":
        start = 20 * random.standard_normal(n)
        search = replace(search, objective=replace(search.objective, head_start=start))
    # Each pair once, since the address sanitizer is slow to allocate arrays of n² numbers.
    first, second = np.triu_indices(n, 1)
    between, nodes, is_open = gram[first, second], np.arange(n), np.ones(len(first), bool)
    degrees, pulls = np.zeros(n, int), np.zeros((n, n))
    for u, v in search.forward(2500):
        own, link = np.diag(gram) + 2 * (gram @ degrees + start), 2 * between
        if name == "degree_delta":
            by_degree = gram @ (degrees[:, None] == np.arange(degrees.max() + 2))
            own = 2 * (np.diag(gram) + by_degree[nodes, degrees + 1] - by_degree[nodes, degrees])
            gaps = np.abs(degrees[first] - degrees[second])
            link = between * (4 * (gaps == 0) - 2 * (gaps == 1))
        if name == "common_neighbors":
            own, link = np.diag(gram), 2 * (pulls[first, second] + pulls[second, first])
            pulls[[u, v]] += gram[[v, u]]
        gains = np.where(is_open, own[first] + own[second] + link, -np.inf)
        (taken,) = np.flatnonzero((first == u) & (second == v))
        assert gains[taken] >= gains.max() - 1e-7
        is_open[taken] = False
        degrees[[u, v]] += 1


@pytest.mark.parametrize("name", ["degree_delta", "common_neighbors"])
@settings(max_examples=12)
@given(
    width=st.sampled_from([1, 2, 4, 12]),
    power=st.sampled_from([1, 1, 3]),
    n_levels=st.sampled_from([0, 20, 200]),
    max_degree=st.sampled_from([None, None, 150]),
    seed=st.integers(0, 2**32),
)
def test_passing_over_few_nodes_changes_nothing(name, width, power, n_levels, max_degree, seed):
    """At a size where pools and streaks leave most nodes out, against finders that read all."""
    random, n = np.random.default_rng(seed), 1500
    dense = random.standard_normal((n, width)) ** power
    levels = sparse.csr_array(np.eye(n_levels + 1)[random.integers(n_levels + 1, size=n)])
    kernel = CentredKernel(dense - dense.mean(axis=0), levels if n_levels else None)
    search = make_search(kernel, name, max_degree=max_degree)
    parts = search.objective.scorer(Monitor()), search.constraints.candidates(), ADD
    plain = Shortlist(*parts, np.arange(n)) if name == "degree_delta" else RowBounds(*parts)
    expected, found = make_best_moves(plain, 3 * n), search.forward(3 * n)
    # Two equal gains may be taken in either order, and the searches then part.
    n_same = np.argmax(np.append((expected != found).any(axis=1), True))
    gains = [search.trace_path(edges[: n_same + 1])[1] for edges in (expected, found)]
    np.testing.assert_allclose(*gains, rtol=1e-11, atol=1e-8)


@settings(max_examples=25)
@given(
    n=st.sampled_from([3, 20, 70, 300]),
    width=st.sampled_from([21, 64]),
    n_levels=st.sampled_from([0, 20]),
    max_degree=st.sampled_from([None, 40]),
    seed=st.integers(0, 2**32),
)
def test_streaks_in_a_wide_table_make_the_best_moves(n, width, n_levels, max_degree, seed):
    random = np.random.default_rng(seed)
    dense = random.standard_normal((n, width)) + random.standard_normal((n, 1))
    dense -= dense.mean(axis=0)
    levels = np.eye(n_levels + 1)[random.integers(n_levels + 1, size=n)]
    kernel = CentredKernel(dense, sparse.csr_array(levels) if n_levels else None)
    edges = make_search(kernel, "common_neighbors", max_degree=max_degree).forward(
        min(3 * n, n * (n - 1) // 2)
    )
    features = np.hstack([dense, levels - levels.mean(axis=0)])
    gram, degrees = features @ features.T, np.zeros(n)
    gains = np.add.outer(gram.diagonal(), gram.diagonal())
    np.fill_diagonal(gains, -np.inf)
    for u, v in edges:
        assert gains[u, v] >= gains.max() - 1e-7 > -np.inf
        gains[[u, v]] += 2 * gram[[v, u]]
        gains[:, [u, v]] += 2 * gram[:, [v, u]]
        gains[u, v] = gains[v, u] = -np.inf
        degrees[[u, v]] += 1
        is_full = degrees == max_degree
        gains[is_full] = gains[:, is_full] = -np.inf


@pytest.mark.parametrize("name", ["degree", "degree_delta"])
@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), scale=st.sampled_from([0.01, 1]))
def test_features_of_one_node_hide_no_move(name, seed, scale):
    random, n = np.random.default_rng(seed), 12
    dense = scale * random.standard_normal((n, 2))
    thin = np.hstack([np.diag(random.uniform(0, 3, n)), random.random((n, 3)) < 0.2])
    kernel = CentredKernel(dense - dense.mean(axis=0), sparse.csr_array(thin))
    features = np.hstack([dense, thin])
    edges = make_search(kernel, name).forward(2 * n)
    assert oracles.is_forward(features @ features.T, as_tuples(edges), name)


@pytest.mark.parametrize("name", SKIPPING)
def test_more_ties_than_a_shortlist_holds(name):
    model = NetHSIC(3, node_kernel=name, attribute_kernel="precomputed").fit(np.eye(150))
    small = NetHSIC(3, node_kernel=name, attribute_kernel="precomputed").fit(np.eye(30))
    assert oracles.is_forward(np.eye(30), as_tuples(small.network_.edges), name)
    assert model.network_.edges.tolist() == small.network_.edges.tolist()


@pytest.mark.parametrize("name", INCREMENTAL)
@pytest.mark.parametrize("search", ["forward", "backward"])
@settings(max_examples=5)
@given(table=tables(3, 6))
def test_the_path_holds_the_hsic_of_each_beginning(name, search, table):
    model = NetHSIC("all", node_kernel=name, search=search, standardize=False).fit(table)
    edges = as_tuples(model.network_.edges)
    path = [oracles.hsic(table @ table.T, edges[:k], name) for k in range(len(edges) + 1)]
    np.testing.assert_allclose(model.hsic_path_, path[1:], atol=1e-9)
    np.testing.assert_allclose(model.network_.scores, np.diff(path), atol=1e-9)
    assert model.hsic_ == model.hsic_path_[-1]


@pytest.mark.parametrize("name", ["auto", *INCREMENTAL])
def test_threads_and_instruction_paths_change_nothing(name, on_every_path):
    table = np.random.default_rng(0).standard_normal((70, 5))

    def infer(n_jobs):
        network = NetHSIC(150, node_kernel=name, n_jobs=n_jobs).fit(table).network_
        return network.edges.tolist(), network.scores.tolist()

    expected = infer(1)
    assert all(result == expected for result in on_every_path(lambda: infer(2)))


def test_near_nodes_keep_their_order_beside_a_far_outlier():
    table = np.array([[0], [3], [10], [12], [20], [21], [1e9]])
    edges = NetHSIC(3, node_kernel="random_walk").fit(table).network_.edges
    assert edges.tolist() == [[4, 5], [2, 3], [0, 1]]
