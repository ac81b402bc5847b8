"""Every cached gain and state against recomputation."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from _netinfer.base.monitor import Monitor
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.node_kernels import resolve_node_kernel
from netinfer.nethsic.objective import ADD, REMOVE, Objective
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, PATH_KERNELS, as_array, kernels, pair_lists


def make_scorer(kernel, name, n_threads=1, **parameters):
    return Objective(kernel, resolve_node_kernel(name, parameters), n_threads).scorer(Monitor())


def low_rank(n, rank, seed=0):
    features = np.random.default_rng(seed).standard_normal((n, rank))
    features -= features.mean(axis=0)
    return CentredKernel(features), features @ features.T


def assert_gains(scorer, gram, edges, name, directions, pairs=None, **parameters):
    before = oracles.trace(gram, edges, name, **parameters)
    tolerance = 1e-9 * (1 + abs(before))
    assert scorer.value() == pytest.approx(before, abs=tolerance)
    for direction in directions:
        gains = scorer.gains(direction)
        for u, v in pairs or combinations(range(len(gram)), 2):
            if ((u, v) in edges) == (direction == REMOVE):
                expected = oracles.trace(gram, edges ^ {(u, v)}, name, **parameters) - before
                assert [gains[u, v], gains[v, u]] == pytest.approx([expected] * 2, abs=tolerance)


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=40)
@given(data=st.data())
def test_gains_and_state_follow_any_sequence_of_moves(name, data):
    kernel, gram = data.draw(kernels())
    n = len(gram)
    scorer, edges = make_scorer(kernel, name), set(data.draw(pair_lists(n, 20)))
    scorer.load(as_array(edges))
    for moves in data.draw(st.lists(pair_lists(n, 6), min_size=1, max_size=5)):
        for move, gain in zip(moves, scorer.play(as_array(moves)), strict=True):
            before = oracles.trace(gram, edges, name)
            edges ^= {move}
            after = oracles.trace(gram, edges, name)
            assert gain == pytest.approx(after - before, abs=1e-9 * (1 + abs(before)))
        assert_gains(scorer, gram, edges, name, [data.draw(st.sampled_from([ADD, ADD, REMOVE]))])
    assert_gains(scorer, gram, edges, name, [ADD, REMOVE])


@pytest.mark.parametrize("name", PATH_KERNELS)
@settings(max_examples=40)
@given(data=st.data())
def test_distances_and_counts_follow_any_sequence_of_moves(name, data):
    n = data.draw(st.integers(2, 12))
    scorer, edges = make_scorer(low_rank(n, 2)[0], name), set()
    for move in data.draw(pair_lists(n, 60)):
        scorer.play(as_array([move]))
        edges ^= {move}
        distances, counts = oracles.distances_and_counts(oracles.adjacency_of(edges, n))
        np.testing.assert_array_equal(scorer.state.distances, distances)
        np.testing.assert_array_equal(scorer.state.counts, counts)


@pytest.mark.parametrize("name", PATH_KERNELS)
@settings(max_examples=15)
@given(st.integers(20, 70), st.floats(0.5, 2), st.integers(0, 2**32))
def test_a_table_kept_between_steps_equals_a_fresh_one(name, n, density, seed):
    random, (kernel, _) = np.random.default_rng(seed), low_rank(n, 5, seed)
    pairs = random.permutation(list(combinations(range(n), 2)))[: int(density * n)]
    kept, edges = make_scorer(kernel, name, n_threads=2), set(map(tuple, pairs))
    kept.load(pairs)
    for _ in range(12):
        kept.gains(ADD)
        move = tuple(
            random.choice(pairs) if random.random() < 0.5 else np.sort(random.choice(n, 2, False))
        )
        kept.play(as_array([move]))
        edges ^= {move}
        fresh = make_scorer(kernel, name)
        fresh.load(as_array(edges))
        expected = fresh.gains(ADD)
        scale = np.nanmax(np.abs(expected))
        np.testing.assert_allclose(kept.gains(ADD), expected, atol=1e-11 * scale)


@settings(max_examples=15)
@given(st.sampled_from([1, 4, 9]), st.integers(0, 2**32))
def test_shortest_path_mends_its_table_after_small_changes(rank, seed):
    """Edges between the twigs of a long path change few distances, and the table is kept."""
    random, n = np.random.default_rng(seed), 90
    kernel, gram = low_rank(n, rank, seed)
    edges = {(u, u + 1) for u in range(49)} | {(10 * (u % 5), u) for u in range(50, 84)}
    scorer = make_scorer(kernel, "shortest_path", n_threads=2)
    scorer.load(as_array(edges))
    scorer.gains(ADD)
    choices = [(u, u + 5) for u in range(50, 79)] + [(u, u + 1) for u in range(84, 89)]
    for n_moves in 1, 2, 1, 3:
        moves = as_array(random.choice(choices, n_moves).tolist())
        scorer.play(moves)
        for move in moves.tolist():
            edges ^= {tuple(move)}
        pairs = [*random.choice(list(combinations(range(n), 2)), 4).tolist(), [3, moves[0, 0]]]
        assert_gains(scorer, gram, edges, "shortest_path", [ADD], list(map(tuple, pairs)))


@pytest.mark.parametrize("name", INCREMENTAL)
def test_caches_do_not_drift_over_a_long_run(name):
    n, random = 70, np.random.default_rng(1)
    kernel, gram = low_rank(n, 3)
    pairs = random.permutation(list(combinations(range(n), 2)))[:200]
    is_slow = name in [*PATH_KERNELS, "regularized_laplacian"]
    moves = random.choice(pairs, 500 if name == "diffusion" else 5_000 if is_slow else 100_000)
    scorer = make_scorer(kernel, name)
    scorer.gains(ADD)
    total = scorer.value() + scorer.play(moves).sum()
    toggled, times = np.unique(moves, axis=0, return_counts=True)
    edges = set(map(tuple, toggled[times % 2 == 1].tolist()))
    assert total == pytest.approx(oracles.trace(gram, edges, name), rel=1e-8)
    assert_gains(scorer, gram, edges, name, [ADD, REMOVE], list(map(tuple, pairs[:12].tolist())))


def test_path_counts_beyond_64_bits():
    layers = np.arange(3 * 45).reshape(-1, 3).tolist()
    edges = {(u, v) for low, high in pairwise(layers) for u in low for v in high}
    kernel, gram = low_rank(3 * 45, 2)
    scorer = make_scorer(kernel, "betweenness")
    scorer.play(as_array(sorted(edges)))
    assert scorer.state.counts[0, -1] == pytest.approx(3.0**43)
    assert 3.0**43 > 2.0**64
    pairs = [(0, 3), (60, 63), (0, 134), (2, 9), (60, 61)]
    assert_gains(scorer, gram, edges, "betweenness", [ADD, REMOVE], pairs)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("p_step", {"a": 3.5}),
        ("p_step", {"a": 2.5, "p": 3}),
        ("regularized_laplacian", {"sigma": 0.2}),
        ("regularized_laplacian", {"sigma": 30}),
        ("p_step", {"a": 2, "p": 12}),
        ("diffusion", {"sigma": 0.01}),
        ("diffusion", {"sigma": 1.5}),
        ("diffusion", {"sigma": 8}),
        ("diffusion", {"sigma": 500}),
        ("inverse_cosine", {}),
    ],
)
@settings(max_examples=8)
@given(data=st.data())
def test_spectral_kernels_with_parameters(name, parameters, data):
    kernel, gram = data.draw(kernels(max_nodes=6))
    scorer, edges = make_scorer(kernel, name, **parameters), set()
    for move in data.draw(pair_lists(len(gram), 12)):
        scorer.play(as_array([move]))
        edges ^= {move}
    assert_gains(scorer, gram, edges, name, [ADD, REMOVE], **parameters)


@pytest.mark.parametrize("n_pairs", [10, 3000, 9000])
def test_the_edge_set_is_right_with_rows_hashed_and_whole(n_pairs):
    random, (kernel, gram) = np.random.default_rng(0), low_rank(3200, 2)
    pairs = np.column_stack(np.triu_indices(3200, 1))
    moves = random.choice(random.choice(pairs, n_pairs, replace=False), 4 * n_pairs)
    scorer = make_scorer(kernel, "laplacian")
    scorer.play(moves)
    toggled, times = np.unique(moves, axis=0, return_counts=True)
    edges = toggled[times % 2 == 1]
    np.testing.assert_array_equal(np.argwhere(np.triu(scorer.gains(REMOVE) < 0)), edges)
    assert scorer.value() == pytest.approx(oracles.trace(gram, edges, "laplacian"))
