"""Edges that were set aside on poor grounds are taken back, or the search starts again."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from netinfer import match_points, min_weight_b_matching
from netinfer.matching import restricted, warm_start


@pytest.fixture
def events(monkeypatch):
    """Fixes as many edges as can be, and counts what that leads to."""
    counts, add = Counter(), restricted.RestrictedSolve._add

    def counting_add(self, edges, *, as_matched):
        counts["matched" if as_matched else "unmatched"] += 0 < len(edges[0]) <= self.room
        counts["out of room"] += len(edges[0]) > self.room
        add(self, edges, as_matched=as_matched)

    narrowest = [each._replace(n_kept=1, least_reach=0) for each in warm_start._ROUNDS]
    monkeypatch.setattr(warm_start, "_ROUNDS", narrowest)
    monkeypatch.setattr(restricted.RestrictedSolve, "_add", counting_add)
    return counts


@pytest.mark.parametrize("on_points", [False, True])
def test_misjudged_edges_are_taken_back(events, on_points):
    for seed in range(150):
        rng = np.random.default_rng(seed)
        n, b = int(rng.integers(12, 60)), int(rng.integers(1, 7))
        points = rng.integers(rng.choice([6, 1000]), size=(n, 2))
        min_degree = rng.choice([None, None, b - 1])
        if on_points:
            matching = match_points(points, b, min_degree=min_degree)
        else:
            u, v = np.array(list(combinations(range(n), 2))[1:]).T  # All would be a matrix.
            costs = np.square(points[u] - points[v]).sum(axis=1)
            graph = sparse.coo_array((costs, (u, v)), shape=(n, n))
            matching = min_weight_b_matching(graph, b, min_degree=min_degree)
        assert matching.verify()
    assert min(events[kind] for kind in ("matched", "unmatched", "out of room")) >= 3
