from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from netinfer import KnownPairs, NodeSplit
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace


def as_set(pairs):
    return {frozenset(pair) for pair in pairs}


def every_known_pair(known):
    return as_set(known.edges) | as_set(known.non_edges) | as_set(combinations(known.surveyed, 2))


@given(st.integers(0, 10**6), st.integers(0, 12))
def test_a_fold_parts_the_known_pairs_by_whether_they_touch_its_nodes(seed, n_surveyed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(100)[:12].tolist()
    pairs = rng.permutation(list(combinations(labels, 2)))
    known = KnownPairs(pairs[:10], pairs[10:20], labels[:n_surveyed])
    table = pd.DataFrame({"x": range(12)}, index=labels)

    folds = list(NodeSplit(3, random_state=seed).split(table, known))

    everything = every_known_pair(known)
    assert sorted(node for fold in folds for node in fold.nodes) == sorted(set().union(*everything))
    for fold in folds:
        hidden = {pair for pair in everything if pair & set(fold.nodes)}
        assert as_set(fold.test_pairs) == hidden
        assert len(fold.test_pairs) == len(hidden)
        assert as_set(fold.test_edges) == hidden & as_set(known.edges)
        assert every_known_pair(fold.train) == everything - hidden
        assert as_set(fold.train.edges) == as_set(known.edges) - hidden


def test_groups_are_held_out_whole():
    groups = np.repeat(list("abcdef"), 3)
    y = groups[:, None] == groups
    for fold in NodeSplit(3, random_state=0).split(sparse.eye_array(18), y, groups):
        assert len(fold.nodes) == 6
        assert len(set(groups[fold.nodes])) == 2


def test_the_seed_decides_the_folds():
    def first_fold(seed):
        folds = NodeSplit(random_state=seed).split(np.eye(30), np.zeros((30, 30)))
        return next(folds).nodes.tolist()

    assert first_fold(0) == first_fold(0) != first_fold(1)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="5 folds of the 2 nodes"):
        NodeSplit().split(np.eye(9), KnownPairs([(0, 1)]))
    with pytest.raises(ValueError, match="one value for each of 9 nodes"):
        NodeSplit().split(np.eye(9), np.zeros((9, 9)), groups=[1, 2])
    with pytest.raises(ValueError, match="n_splits must be at least 2"):
        NodeSplit(1)


@pytest.mark.parametrize("kind", ["directed", "two-mode", "respondents"])
def test_a_fold_of_another_kind_of_network(kind):
    rng = np.random.default_rng(0)
    y = matrix = 1.0 * (rng.random((8, 5 if kind == "two-mode" else 8)) < 0.4)
    if kind != "two-mode":
        np.fill_diagonal(matrix, np.nan)
    if kind == "respondents":
        matrix[3:] = np.nan
        y = KnownPairs(np.argwhere(matrix == 1), respondents=range(3))
    space = PairSpace.of(8, 5) if kind == "two-mode" else PairSpace.of(8, directed=True)
    for fold in NodeSplit(2, directed=kind != "two-mode", random_state=0).split(np.eye(8), y):
        is_hidden = np.zeros(matrix.shape, dtype=bool)
        is_hidden[fold.nodes] = True
        if kind != "two-mode":
            is_hidden |= is_hidden.T
        assert fold.test_pairs.tolist() == np.argwhere(is_hidden & ~np.isnan(matrix)).tolist()
        assert fold.test_edges.tolist() == np.argwhere(is_hidden & (matrix == 1)).tolist()
        pairs = np.argwhere(np.ones(matrix.shape)) + np.array([0, space.n_first or 0])
        status = resolve_known(fold.train, space).status(pairs)
        np.testing.assert_array_equal(status, np.where(is_hidden, np.nan, matrix).ravel())
