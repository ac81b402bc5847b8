import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.scores import PairScores
from netinfer.decoding.top_pairs import top_pairs


class Table(PairScores):
    def __init__(self, matrix):
        self.matrix, self.n_nodes = matrix, len(matrix)

    def score(self, pairs):
        return self.matrix[pairs.first, pairs.second]


@pytest.mark.parametrize("kind", ["undirected", "directed", "two-mode"])
@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), n_values=st.sampled_from([3, 10**9]), has_room=st.booleans())
def test_each_pair_is_the_best_that_is_still_open(kind, seed, n_values, has_room):
    rng, n = np.random.default_rng(seed), 70
    values = rng.integers(n_values, size=(n, n)).astype(float)
    values = values if kind == "directed" else values + values.T
    groups = rng.integers(rng.choice([1, 1, 2, 15]), size=n)
    surveyed, respondents = rng.random((2, n)) < rng.choice([0, 0.2], (2, 1))
    is_open = (groups[:, None] == groups) & ~np.outer(surveyed, surveyed) & ~respondents[:, None]
    np.fill_diagonal(is_open, False)
    if kind != "directed":
        is_open = np.triu(is_open & ~respondents)
    if kind == "two-mode":
        is_open[:, :30] = is_open[30:] = False
    listed = rng.permutation(np.argwhere(is_open))[:40]
    is_open[tuple(listed.T)] = False
    space = PairSpace(np.arange(n), kind == "directed", 30 if kind == "two-mode" else None)
    y = KnownPairs(listed[:20], listed[20:], np.flatnonzero(surveyed), np.flatnonzero(respondents))
    known = resolve_known(y, space.within(groups) if groups.any() else space)
    count, room = rng.choice([1, 30, 90, n * n]), rng.integers(4, size=n) if has_room else None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("netinfer.decoding.decoder._MOST_ROWS", 7)
        patch.setattr("netinfer.decoding.top_pairs._FEW_TIES", 5)
        pairs, threaded = (top_pairs(Decoder(Table(values), known, k), count, room) for k in (1, 2))

    assert pairs.tolist() == threaded.tolist()
    left = np.full(n, n * n) if room is None else room.copy()
    for u, v in pairs:
        is_open &= np.outer(left > 0, left > 0)
        assert is_open[u, v]
        assert values[u, v] == values[is_open].max()
        is_open[u, v] = False
        left[[u, v]] -= 1
    assert len(pairs) == count or not (is_open & np.outer(left > 0, left > 0)).any()


def test_a_scan_of_many_groups_leaves_out_most_pairs_between_them():
    n_nodes = 3000
    groups = np.random.default_rng(0).permutation(n_nodes) % 100
    known = KnownRows.of(PairSpace.of(n_nodes).within(groups))
    decoder = Decoder(Table(np.broadcast_to(1.0, (n_nodes, n_nodes))), known)
    blocks = decoder.scan(lambda _, scores: (scores.size, np.isfinite(scores).sum()))
    n_scored, n_open = np.sum(list(blocks), axis=0)
    assert n_open == 100 * 30 * 29 // 2
    assert n_scored < n_nodes**2 / 10
