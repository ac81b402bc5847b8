"""The parts of the model, each against a plainer way to the same numbers."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics.pairwise import cosine_similarity

from _netinfer.decoding.lines import add_line
from _netinfer.decoding.products import sparse_times_dense
from benchmarks.suite.completion_tasks import planted_task
from netinfer import KnownPairs, NetworkCompleter
from netinfer.completion.candidates import candidate_keys
from netinfer.completion.decoding import _best_candidates
from netinfer.completion.features.base import Graph
from netinfer.completion.features.guesses import guesses
from netinfer.completion.features.similar import Likeness, nearest_with_edge
from netinfer.completion.features.walks import long_walks, sketch
from netinfer.completion.folds import FoldRunner
from netinfer.completion.geometry import Similar
from netinfer.completion.logistic import fit_logistic
from netinfer.completion.sampling import draw_non_edges
from netinfer.completion.training import TrainingPairs
from netinfer.completion.trees import Trees, grow_trees
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.core.threads import thread_limits
from netinfer.decoding.batches import PairGrid, PairList
from netinfer.decoding.decoder import Decoder


def training_for(known, n_nodes):
    return TrainingPairs.from_known(
        resolve_known(known, PairSpace(np.arange(n_nodes))), new_nodes=True
    )


@pytest.mark.parametrize("n_pairs", [3000, 30_000])
def test_each_weight_has_its_own_penalty(n_pairs):
    rng = np.random.default_rng(0)
    features, counts = rng.standard_normal((n_pairs, 4)), rng.integers(1, 5, n_pairs)
    linked, penalties = (
        features @ [2, -1, 0, 0.5] + rng.logistic(size=n_pairs) > 1,
        np.array([1, 10, 100, 1e4]),
    )

    def loss(weights):
        logits = features @ weights[:-1] + weights[-1]
        return (
            counts @ (np.logaddexp(0, logits) - linked * logits) + penalties @ weights[:-1] ** 2 / 2
        )

    weights = fit_logistic(features, linked, penalties, counts)
    assert_allclose(weights, minimize(loss, np.zeros(5)).x, atol=0.01)


@pytest.mark.parametrize("n_bends", range(5))
def test_a_line_is_an_interpolation(on_every_path, n_bends):
    rng = np.random.default_rng(n_bends)
    knots, bends, values = (
        np.sort(rng.normal(size=n_bends + 1)),
        rng.normal(size=n_bends),
        rng.normal(0, 2, 101),
    )
    heights = np.append(0, np.cumsum(np.cumsum(bends) * np.diff(knots)))

    def added():
        add_line(knots, bends, values, totals := np.ones(101))
        return totals

    assert_allclose(on_every_path(added) - np.interp(values, knots, heights), 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("width", [1, 8, 21])
def test_products_of_lists_and_grids(form, width):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(2, 9, width)) * (rng.random((2, 9, width)) < 0.4)
    first, second = np.repeat(rng.integers(9, size=20), 2), rng.integers(9, size=40)
    found = PairList(first, second).inner(form(left), form(right))
    assert_allclose(found, (left @ right.T)[first, second], atol=1e-12)
    for columns in second, np.arange(2, 7), second[:0]:
        found = PairGrid(first, columns).inner(form(left), form(right))
        assert_allclose(found, left[first] @ right[columns].T, atol=1e-12)


def test_rows_in_single_precision_are_multiplied_in_double():
    rows, nodes = np.random.default_rng(0).normal(size=(9, 21)).astype(np.float32), np.arange(9)
    exact = rows.astype(float) @ rows.astype(float).T
    assert_allclose(PairGrid(nodes, nodes).inner(rows, rows), exact, atol=1e-12)
    assert_allclose(
        PairList(nodes, nodes[::-1]).inner(rows, rows), exact[nodes, nodes[::-1]], 1e-12
    )


@pytest.mark.parametrize("width", [0, 1, 21])
def test_a_sparse_array_times_a_dense_one(width):
    rng = np.random.default_rng(0)
    left, right = sparse.random_array((9, 14), density=0.2, rng=rng), rng.normal(size=(14, width))
    rows = left.tocsr()
    found = sparse_times_dense(rows.indptr, rows.indices, rows.data, right.astype(np.float32))
    assert_allclose(found, left.toarray() @ right, atol=1e-5)


def test_long_walks_have_the_cosines_of_so_many_steps():
    ring = np.sort([(node, (node + 1) % 200) for node in range(200)])
    graph = Graph(KnownRows.of(PairSpace.of(200), ring))
    walk, grid = (graph.links.toarray() + np.eye(200)) / 3, PairGrid(*[np.arange(200)] * 2)
    for feature, steps in zip(long_walks(graph), (6, 30, 200), strict=True):
        rows = np.linalg.matrix_power(walk, steps) @ sketch(200)
        assert_allclose(feature.views(grid)[0], cosine_similarity(rows), atol=0.05)


@pytest.fixture
def two_sides():
    """Edges between 25 and 20 nodes, of which the first five are new; and their similarities."""
    rng = np.random.default_rng(0)
    linked = (rng.random((25, 20)) < 0.15) & (np.arange(25) >= 5)[:, None]
    kernels = [cosine_similarity(rng.random((size, 3)) ** 3) for size in linked.shape]
    space = PairSpace.of(np.arange(25), np.arange(20))
    known = KnownRows.of(space, np.argwhere(linked) + np.array([0, 25]), np.array([[0, 25]]))
    likeness = Likeness([*map(Similar.from_matrix, kernels)], linked.shape)
    return linked, [each - np.diag(each.diagonal()) for each in kernels], known, likeness


def test_the_likest_node_with_the_edge(two_sides):
    linked, (of_rows, of_columns), known, likeness = two_sides
    grid = PairGrid(np.arange(25), np.arange(25, 45))
    (first,), (second,) = (each.views(grid) for each in nearest_with_edge(Graph(known), likeness))
    assert_allclose(first, (of_rows[:, :, None] * linked).max(axis=1))
    assert_allclose(second, (linked[:, :, None] * of_columns).max(axis=1))


def test_a_new_node_of_one_side_takes_a_vote_of_the_seen_ones(two_sides):
    linked, (of_rows, _), known, likeness = two_sides
    voters, wanted = of_rows[:5, 5:] ** 3, np.zeros((45, 45))
    wanted[:5, 25:] = voters @ linked[5:] / voters.sum(axis=1)[:, None]
    assert wanted[0, 25] > 0.1
    wanted[0, 25] = 0  # It is a known non-edge.
    wanted[wanted < 0.1] = 0
    assert_allclose(guesses(known, np.arange(45) < 5, likeness).toarray(), wanted + wanted.T)


@pytest.mark.parametrize("directed", [False, True])
def test_no_hidden_edge_reaches_a_feature(monkeypatch, directed):
    """A fold gives the same features if what it hides was different to begin with."""
    task, runs, run = planted_task(60, 300), [], FoldRunner.run

    def recorded(runner, fold):
        runs.append((runner, fold, run(runner, fold)))
        return runs[-1][-1]

    monkeypatch.setattr(FoldRunner, "run", recorded)
    known = KnownPairs(task.edges, surveyed=range(60))
    NetworkCompleter(n_edges=0, directed=directed, n_jobs=1, random_state=0).fit(task.table, known)
    assert {fold.nodes is None for _, fold, _ in runs} == {True, False}
    for runner, fold, held_out in runs:
        known, sample = runner.training.known, runner.sample
        if fold.nodes is None:
            is_gone, is_flipped = (
                known.space.are_among(each, fold.pairs) for each in (known.edges, sample.pairs)
            )
        else:
            is_gone, is_flipped = fold.nodes[known.edges].any(axis=1), sample.touches(fold.nodes)
        assert is_gone.any()
        other = replace(
            runner,
            training=replace(runner.training, known=replace(known, edges=known.edges[~is_gone])),
            sample=replace(sample, linked=sample.linked ^ is_flipped),
        )
        with thread_limits(1):  # As in a fit.
            assert_array_equal(run(other, fold).examples.values, held_out.examples.values)


@pytest.mark.parametrize("n_rows", [0, 1, 64, 333])
@pytest.mark.parametrize("order", ["C", "F"])
def test_trees_give_what_scikit_learn_gives(n_rows, order, on_every_path):
    rng = np.random.default_rng(0)
    values = rng.integers(9, size=(2000, 5)) / 4
    linked = values[:, 0] * values[:, 1] + rng.normal(size=2000) > values[:, 2]
    model = HistGradientBoostingClassifier(max_iter=9, min_samples_leaf=200).fit(values, linked)
    # Eighths fall on the thresholds.
    rows = np.asarray(rng.integers(-2, 20, size=(333, 5)) / 8, order=order)
    expected, trees = model.decision_function(rows)[:n_rows], Trees.of(model, np.empty(0))
    for found in on_every_path(lambda: trees.logits(np.nextafter(rows, 9)[:n_rows])):
        assert_allclose(found, expected, atol=1e-12)


def test_trees_see_a_pair_alike_from_either_end():
    values = np.random.default_rng(0).normal(size=(2000, 3))
    linked = values[:, 1:].min(axis=1) > 0
    trees = grow_trees(values, np.array([0, 1, 1]), linked, np.ones(2000))
    assert_array_equal(trees.logits(values), trees.logits(values[:, [0, 2, 1]]))
    assert np.mean((trees.logits(values) > 0) == linked) > 0.98


SPACES = {
    "plain": PairSpace.of(60),
    "directed": PairSpace.of(60, directed=True),
    "two-mode": PairSpace.of(25, 35),
    "groups": PairSpace.of(60).within(np.arange(60) % 3),
    "two-mode groups": PairSpace.of(25, 35).within(np.arange(60) % 2),
}


@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_the_sample_stands_for_every_non_edge_alike(space):
    rng, pairs = np.random.default_rng(0), space.pairs()
    draws, marks = rng.random(len(pairs)), rng.random((2, 60)) < [[0.4], [0.1]]
    known = KnownRows.of(space, pairs[draws < 0.05], pairs[draws > 0.9]).covering(*marks)
    non_edges, likely = pairs[known.status(pairs) == 0], [space.keys(pairs[::k]) for k in (7, 11)]
    assert_array_equal(space.unique(draw_non_edges(known, 10**6, rng).pairs), non_edges)
    totals = np.zeros(60 * 60)
    for _ in range(400):
        sample = draw_non_edges(known, len(non_edges) // 2, rng, likely)
        totals[space.keys(sample.pairs)] += sample.counts / 400
    assert_array_equal(np.flatnonzero(totals), space.keys(non_edges))
    assert_allclose(totals[totals > 0], 1, atol=0.45)
    assert totals.sum() == pytest.approx(len(non_edges), rel=0.02)


def test_candidates_give_the_top_pairs_of_a_scan(monkeypatch):
    task = planted_task(1500, 6000)
    model = NetworkCompleter(random_state=0).fit(task.table, task.hide_edges(0))
    exact, scored = model.predicted_, model._scored
    monkeypatch.setattr("netinfer.completion.decoding._MOST_SCANNED", 0)
    found = model.rank_pairs(len(exact.edges))
    assert exact.space.are_among(exact.edges, found.edges).mean() > 0.99
    keys = candidate_keys(scored.source, scored.known, scored.fit.first_stage, 1)
    assert len(keys) < exact.space.n_pairs / 3
    expected = _best_candidates(Decoder(scored.model, scored.known), keys, None)
    assert len(expected) == pytest.approx(len(exact.edges), rel=0.05)


RING = [(node, (node + 1) % 30) for node in range(30)]
CHORDS = [(a, b) for a, b in combinations(range(30), 2) if 1 < b - a < 29]


@pytest.mark.parametrize(
    ("known", "is_edge_list"),
    [
        (KnownPairs(RING), True),
        (KnownPairs(RING, CHORDS[:2]), True),
        (KnownPairs(RING, CHORDS[::14]), True),
        (KnownPairs(RING, surveyed=range(4)), True),
        (KnownPairs(RING, CHORDS[::2]), False),
        (KnownPairs(RING, surveyed=range(25)), False),
    ],
)
def test_a_few_non_edges_are_not_taken_for_a_fair_sample(known, is_edge_list):
    assert training_for(known, 40).is_edge_list == is_edge_list
