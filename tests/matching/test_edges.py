"""The compiled operations on lists of edges, against Python's own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from _netinfer.matching.edges import are_in_order, edges_around, put_in_order, sort_edges
from netinfer import min_weight_b_matching

N_VERTICES = 6
SPARE = N_VERTICES - 1

vertices = st.integers(0, SPARE)
pair_lists = st.lists(st.tuples(vertices, vertices), max_size=20)


def numbered(pairs, first=0):
    """Each edge costs its position, which shows which of some repeats was kept."""
    return np.array(pairs, np.int32).reshape(-1, 2), first + np.arange(len(pairs), dtype=float)


def listed(edges):
    return [(*pair, cost) for pair, cost in zip(edges[0].tolist(), edges[1].tolist(), strict=True)]


def naively_sorted(triples):
    return sorted((min(u, v), max(u, v), cost) for u, v, cost in triples if u != v)


def naively_in_order(triples):
    kept = {}
    for u, v, cost in naively_sorted(triples):
        kept.setdefault((u, v, cost if v == SPARE else None), (u, v, cost))
    return list(kept.values())


@given(st.lists(st.tuples(pair_lists, st.booleans()), max_size=4))
def test_lists_are_put_in_order_whether_merged_or_sorted(drawn):
    lists = []
    for number, (pairs, is_ordered) in enumerate(drawn):
        if is_ordered:
            pairs = [(u, v) for u, v, _ in naively_in_order(listed(numbered(pairs)))]
        lists.append(numbered(pairs, first=100 * number))
    expected = naively_in_order([edge for edges in lists for edge in listed(edges)])
    assert listed(put_in_order(N_VERTICES, lists)) == expected


@given(pair_lists, st.booleans())
def test_order_is_recognised(pairs, presort):
    edges = numbered(sorted(map(sorted, pairs[:4])) if presort else pairs)
    assert are_in_order(edges[0], SPARE) == (listed(edges) == naively_in_order(listed(edges)))


@given(pair_lists)
def test_sorting_can_keep_repeats(pairs):
    edges = numbered(pairs)
    result = sort_edges(N_VERTICES, [edges], keep_repeats=True)
    assert listed(result) == naively_sorted(listed(edges))


@given(pair_lists, st.sets(vertices))
def test_edges_around_some_vertices(pairs, wanted):
    edges = numbered(pairs)
    around = edges_around(N_VERTICES, edges, np.array(list(wanted), np.int32))
    assert listed(around) == [edge for edge in listed(edges) if wanted & set(edge[:2])]


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(
    ("indices", "indptr"),
    [
        ([1, 4], [0, 1, 1, 2, 2]),
        ([1, -1], [0, 1, 1, 2, 2]),
        ([1, 2**32 + 3], [0, 1, 1, 2, 2]),
        ([1, 3], [0, 9, 1, 2, 2]),
    ],
)
def test_a_malformed_sparse_matrix_is_refused(layout, indices, indptr):
    with pytest.raises(ValueError, match="malformed"):
        min_weight_b_matching(layout(([1, 1], indices, indptr), shape=(4, 4)), 1)


def test_sparse_indices_of_different_widths():
    matrix = sparse.csr_array(([5, 7], ([0, 2], [1, 3])), shape=(4, 4))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int16), matrix.indptr.astype(np.int64)
    assert min_weight_b_matching(matrix, 1).weight == 12
