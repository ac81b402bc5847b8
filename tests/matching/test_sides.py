"""Two-mode, directed, grouped and partial matchings, against other solvers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist

from benchmarks.matching_sides import KINDS, check, optimum_by_highs
from netinfer import (
    InfeasibleError,
    KnownPairs,
    assign,
    match_between,
    match_points,
    max_weight_b_matching,
    min_weight_b_matching,
)
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.matching import Matching, match_blocks, match_mapped_points, match_points_with_loss
from netinfer.matching.solution import Solution
from tests.matching.oracles import gaussian

COSTS = arrays(
    np.float64,
    array_shapes(min_dims=2, max_dims=2, max_side=7),
    elements=st.sampled_from([0, 0, 1, 2, -3, 7.5, np.inf]),
    fill=st.nothing(),
)


def least_by_scipy(costs):
    """The cost of giving each row its own column, or None."""
    try:
        rows, columns = linear_sum_assignment(costs)
    except ValueError:
        return None
    return costs[rows, columns].sum() if len(rows) == len(costs) else None


@given(COSTS, st.booleans(), st.integers(1, 3))
def test_assign_agrees_with_linear_sum_assignment(costs, is_sparse, capacity):
    stored = np.isfinite(costs)
    form = sparse.coo_array((costs[stored], stored.nonzero()), costs.shape) if is_sparse else costs
    seats = np.repeat(costs, capacity, axis=1)
    if (expected := least_by_scipy(seats)) is None:
        with pytest.raises(InfeasibleError, match="these rows"):
            assign(form, capacity=capacity)
    else:
        assert assign(form, capacity=capacity).weight == expected
    dense = assign(costs, capacity=capacity, partial=True)
    most = assign(form, capacity=capacity, partial=True)
    n_left = len(costs) - len(most.edges)
    padded = np.hstack([seats, np.full((len(costs), len(costs)), 1000)])
    assert most.weight + 1000 * n_left == least_by_scipy(padded)
    assert most.edges.tolist() == dense.edges.tolist()
    assert most.verify()


@given(COSTS, st.sampled_from(["direct", "reduction"]))
def test_a_directed_1_matching_is_an_assignment_without_fixed_points(costs, method):
    costs = costs[: min(costs.shape), : min(costs.shape)].copy()
    stored = np.isfinite(costs)
    graph = sparse.coo_array((costs[stored], stored.nonzero()), costs.shape)
    np.fill_diagonal(costs, np.inf)
    if (expected := least_by_scipy(costs)) is None:
        with pytest.raises(InfeasibleError):
            min_weight_b_matching(graph, 1, directed=True, method=method)
        return
    matching = max_weight_b_matching(-graph, 1, directed=True, method=method)
    assert matching.directed
    assert -matching.weight == costs[*matching.edges.T].sum() == expected
    assert matching.verify()


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=120)
@given(seed=st.integers(0, 2**32), most_nodes=st.sampled_from([6, 14]))
def test_every_option_agrees_with_highs(kind, seed, most_nodes):
    check(seed, kind, most_nodes)


@pytest.mark.parametrize("kind", KINDS)
def test_larger_problems_are_proved(kind):
    assert "verified" in [check(seed, kind, 300, compare=False) for seed in range(8)]


def test_a_zero_is_a_cost():
    plan = assign([[0, 2], [2, 1]])
    assert (plan.weight, plan.biadjacency.toarray().tolist()) == (1, [[1, 0], [0, 1]])
    assert assign([[0, 2], [2, 1]], maximize=True).weight == 4


@pytest.mark.parametrize(
    ("costs", "rows"),
    [
        ([[1, 2], [np.inf, np.inf]], ("bo",)),
        ([[1, np.inf], [2, np.inf]], ("al", "bo")),
        ([[1], [2]], ("al", "bo")),
    ],
)
def test_an_unmatchable_row_is_named(costs, rows):
    with pytest.raises(InfeasibleError, match=f"these rows .*: '{rows[0]}'") as refusal:
        assign(pd.DataFrame(costs, index=["al", "bo"]))
    assert refusal.value.nodes == rows


def test_a_row_beyond_the_caliper_is_named_and_one_at_it_is_matched():
    cases, controls = pd.DataFrame({"age": [30, 70]}, ["al", "bo"]), pd.DataFrame({"age": [32, 60]})
    with pytest.raises(InfeasibleError, match=r"enough edges: 'bo'\."):
        match_between(cases, controls, metric="euclidean", caliper=2)
    assert match_between(cases, controls, metric="euclidean", caliper=10).weight == 12


@pytest.mark.parametrize("n_rows", [3, 60, 400])
def test_partial_takes_one_more_edge_at_any_price(n_rows):
    # Only by moving every row from its free column to its dear one can all be served.
    costs = np.full((n_rows, n_rows), np.inf)
    costs[np.arange(n_rows), np.arange(n_rows)] = 1000
    costs[np.arange(1, n_rows), np.arange(n_rows - 1)] = 0
    plan = assign(costs, partial=True)
    assert (plan.weight, plan.verify()) == (1000 * n_rows, True)


@pytest.mark.parametrize("huge", [1e18, -1e18])
def test_a_huge_cost_does_not_blur_a_partial_matching(huge):
    costs = [[0.001, np.inf, np.inf], [huge, 0.003, 0.002], [np.inf] * 3]
    costs = costs if huge > 0 else [[row[0], row[1]] for row in costs]
    plan = assign(costs, partial=True)
    assert plan.weight == pytest.approx(0.003 if huge > 0 else 0.004)
    assert plan.error_bound < 1e-12
    assert plan.verify()


def test_a_partial_matching_that_could_be_larger_is_rejected():
    costs = np.array([[0, 5], [5, np.inf]])
    best, lazy = assign(costs, partial=True), assign(costs, [1, 0], partial=True)
    for maximality, message in [
        (None, "nothing proves"),
        (best.certificate.maximality, "not the largest"),
        (lazy.certificate.maximality, "negative slack"),
        (replace(lazy.certificate.maximality, penalties=np.zeros(4)), "costs nothing"),
        (replace(lazy.certificate.maximality, penalties=2.0**962 * np.eye(4)[0]), "favour some"),
    ]:
        proof = replace(lazy.certificate, maximality=maximality)
        with pytest.raises(ValueError, match=message):
            Matching(best._problem, Solution(lazy.edges, lazy.scores, proof)).verify()


@pytest.mark.parametrize("shape", [(300, 300), (300, 340), (200, 2000)])
@pytest.mark.parametrize("width", [1, 3, 8])
def test_two_sets_of_points(shape, width, on_every_path):
    X, Y = np.split(gaussian(sum(shape), width), shape[:1])
    costs = cdist(X, Y, "sqeuclidean")
    assert match_between(X, Y).weight == least_by_scipy(costs)
    caliper = np.quantile(costs, 2 / shape[1], method="lower")
    near = match_between(X, Y, caliper=caliper, partial=True, n_jobs=2)
    n_matched = (maximum_bipartite_matching(sparse.csr_array(costs <= caliper)) >= 0).sum()
    price = caliper * len(X) + 1
    expected = least_by_scipy(np.where(costs <= caliper, costs, price))
    assert (len(near.edges), near.weight + price * (len(X) - n_matched)) == (n_matched, expected)
    assert near.verify()
    for other in on_every_path(
        lambda: match_between(X, Y, caliper=caliper, partial=True, n_jobs=1)
    ):
        np.testing.assert_array_equal(other.edges, near.edges)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock", "canberra", "jensenshannon"])
def test_groups_are_separate_problems(metric):
    points = np.abs(gaussian(900, 3))
    groups = np.random.default_rng(0).choice(6, 900, p=[0.5, 0.3, 0.1, 0.05, 0.03, 0.02])
    matching = match_points(points, 3, groups=groups, metric=metric)
    parts = [match_points(points[groups == each], 3, metric=metric) for each in range(6)]
    assert matching.weight == pytest.approx(sum(part.weight for part in parts), rel=1e-13)
    assert len(matching.short_nodes) == (np.bincount(groups) % 2).sum() > 1
    assert matching.verify()


@pytest.mark.parametrize("kind", ["undirected", "directed", "two-mode"])
@pytest.mark.parametrize("route", ["points", "blocks", "loss"])
def test_the_learners_entry_points_take_their_space_from_known(kind, route):
    rng, points = np.random.default_rng(0), gaussian(90, 2)
    labels = rng.permutation(90) + 100
    sides = np.split(labels, [45]) if kind == "two-mode" else [labels]
    space = PairSpace.of(*sides, directed=kind == "directed")
    pairs = space.pairs()
    edges, non_edges = np.split(labels[pairs[rng.permutation(len(pairs))[:30]]], [8])
    known = resolve_known(KnownPairs(edges, non_edges, labels[30:55], labels[:3]), space)
    b = np.column_stack([2 + np.arange(90) % 2, 3 - np.arange(90) % 2])
    b, least = (b, b - 2) if kind == "directed" else (b[:, 0], b[:, 0] - 2)
    least[:3] = 0

    distances, status = cdist(points, points, "sqeuclidean"), known.status(pairs)
    costs, forced = np.full((90, 90), np.nan), np.zeros((90, 90), dtype=bool)
    if route == "loss":
        costs[*pairs.T] = distances[*pairs.T] + 2e5 * np.nan_to_num(2 * status - 1)
        matching = match_points_with_loss(points, b, known, 2e5, min_degree=least)
    else:
        costs[*pairs.T] = np.where(status == 0, np.nan, distances[*pairs.T])
        forced[*known.edges.T] = True
        across = distances[:, space.sides[1]]
        if route == "points":
            matching = match_mapped_points(points, b, known, partial=True)
        else:
            matching = match_blocks(across.__getitem__, space, b, min_degree=least, known=known)
    is_partial = route == "points"
    bounds = least.T.ravel() * (not is_partial), b.T.ravel()
    options = {"has_sides": kind == "directed", "largest": is_partial}
    _, expected = optimum_by_highs(costs, *bounds, forced, **options)
    assert matching.weight == costs[*matching.edges.T].sum() == pytest.approx(expected)
    assert (matching.directed, matching.space.n_first) == (space.directed, space.n_first)
    assert matching.verify()


def test_two_tables_share_their_levels_and_scale():
    X = pd.DataFrame({"id": [1, 2, 3], "sex": ["m"] * 3, "age": [30, 40, 50]})
    Y = pd.DataFrame({"age": [50, 31, 30, 40], "sex": list("mmff"), "id": [1, 2, 3, 4]})
    assert match_between(X, Y).scores.tolist() == [0, 1, 2]
    variance = np.var([*X.age, *Y.age])
    assert match_between(X, Y, standardize=True).scores == pytest.approx([0, 1 / variance, 2])


@pytest.mark.parametrize(
    "groups",
    ["site", (list("ab"), list("bba")), list("abbba"), ({1: "b", 0: "a"}, pd.Series(list("bba")))],
)
def test_groups_in_any_form(groups):
    X = pd.DataFrame({"x": [0, 9], "site": list("ab")})
    Y = pd.DataFrame({"x": [0, 1, 9], "site": list("bba")})
    tables = (X, Y) if isinstance(groups, str) else (X[["x"]], Y[["x"]].to_numpy())
    assert match_between(*tables, groups=groups).edges.tolist() == [[1, 3], [0, 4]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: assign([[1, np.nan], [2, 3]]), r"pair \(0, 1\) is NaN"),
        (lambda: assign(np.ones((0, 3))), "needs a row and a column"),
        (lambda: assign([(0, 2), (2, 1)]), "could be edges or the rows of a matrix"),
        (lambda: assign([1, 2, 3]), "pairs of nodes"),
        (lambda: assign(np.ones((2, 3)), min_load=2), "min_load exceeds capacity"),
        (lambda: assign(np.ones((2, 3)), min_load=1), "partners together need more"),
        (lambda: assign(np.ones((2, 3)), capacity=[1, 1]), "each of the 3 nodes"),
        (lambda: assign([[1, np.inf]], known=KnownPairs([(0, 1)])), "not an edge"),
        (lambda: assign([("a", "x", 1), ("a", "x", 2)]), "only one weight"),
        (lambda: match_between([[1, 2]], [[1]]), "same columns, but have 2 and 1"),
        (lambda: match_between(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})), "'a', 'b'"),
        (lambda: match_between(np.ones((0, 1)), [[1], [2]]), "rows number 0 and 2"),
        (lambda: match_between([[1]], [[np.nan], [2]]), "NaN"),
        (lambda: match_between([[1]], [[2]], caliper=-1), "caliper must be at least 0"),
        (lambda: match_between([[1]], [[5]], caliper=1, known=[(0, 0)]), "beyond the caliper"),
        (lambda: match_points([[1], [2]], 1, groups=[0, 1], known=[(0, 1)]), "groups or sides"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


CASES = pd.DataFrame({"age": [1.0, 5, 9], "sex": list("fmm")})
CONTROLS = pd.DataFrame({"sex": list("mmf"), "age": [1.0, 5, 9]})


def test_one_series_of_groups_needs_distinct_labels():
    with pytest.raises(ValueError, match="share labels"):
        match_between(CASES, CONTROLS, groups=CASES.sex)
    controls = CONTROLS.set_axis([3, 4, 5])
    groups = pd.concat([controls.sex, CASES.sex])
    assert match_between(CASES, controls, groups=groups).weight == 64 + 16 + 16


@pytest.mark.parametrize("sex", [list("MMF"), [1, 1, 0], [True, True, False]])
def test_levels_that_are_written_differently_are_announced(sex):
    controls = CONTROLS.assign(sex=sex)
    with pytest.warns(UserWarning, match="'sex' has no effect.* the first has 'f', 'm'"):
        match_between(CASES, controls)
    with pytest.warns(UserWarning, match="share no group: the first has 'f', 'm'"):
        match_between(CASES, controls, groups="sex", partial=True)


@pytest.mark.parametrize("age", [["low", "mid", "high"], pd.to_datetime(["2001", "2002", "2003"])])
def test_numbers_that_the_other_table_spoils_are_announced(age):
    with pytest.warns(UserWarning, match="'age' has no effect"):
        match_between(CASES, CONTROLS.assign(age=age))


@pytest.mark.parametrize("known", [KnownPairs([("al", "bo")]), [("x", "y")]])
def test_an_edge_cannot_be_forced_within_a_side(known):
    with pytest.raises(InfeasibleError, match="sides rule out"):
        assign(pd.DataFrame(np.eye(2), ["al", "bo"], ["x", "y"]), known=known)


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_a_blank_cost_or_bound_is_named(dtype):
    costs = pd.DataFrame({"x": [1, None], "y": [2, 3]}, ["al", "bo"], dtype=dtype)
    for form in costs, costs.reset_index():
        with pytest.raises(ValueError, match=r"\('bo', 'x'\) is NaN.* infinite cost"):
            assign(form)
    with pytest.raises(ValueError, match="not nan for node 'bo'"):
        assign(costs.fillna(0), costs.x)
