from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from netinfer import KnownPairs, StructuredMetricLearner, match_points
from netinfer.metric.inputs import Reader
from netinfer.metric.settings import SOLVERS
from tests.metric import oracles

X, TRUTH, Y = oracles.cliques()


def fit(table, y=Y, **params):
    return StructuredMetricLearner(**{"b": 4, "max_iter": 5, "random_state": 0, **params}).fit(
        table, y
    )


def distances(table, **params):
    return fit(table, **params).predict_network(table).scores


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(
    "table",
    [
        pytest.param(X * [1e-150, 1, 1e150, 1e9, 1e-9, 1], id="units"),
        pytest.param(X + 1.7e9, id="offset"),
        pytest.param(np.c_[X, np.full(60, 0.7)], id="constant column"),
        pytest.param(sparse.csr_array(X), id="sparse"),
        pytest.param(np.asfortranarray(X, dtype=np.float32), id="float32"),
        pytest.param(X.tolist(), id="lists"),
    ],
)
def test_the_form_of_the_columns_changes_nothing(table, diagonal):
    assert_allclose(distances(table, diagonal=diagonal), distances(X, diagonal=diagonal), rtol=1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_dependent_columns_just_work(solver):
    table = np.c_[X, X[:, :2] + X[:, 3:5], X[:, 0]]
    table.flags.writeable = False
    assert fit(table, solver=solver).score(table, TRUTH) > 0.9


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("diagonal", [False, True])
def test_more_columns_than_edges_or_nodes_just_work(solver, diagonal):
    rng = np.random.default_rng(0)
    table = rng.standard_normal((60, 200))
    table[:, :40] = table[:, :40] / 2 + np.repeat(rng.standard_normal((12, 40)), 5, axis=0)
    learner = fit(table, solver=solver, diagonal=diagonal)
    assert learner.components_.shape[1] == 200
    hidden = np.argwhere(np.isnan(Y) & (TRUTH == 1))
    euclidean = match_points(table / table.std(axis=0), 4).adjacency[tuple(hidden.T)].mean()
    assert learner.score(table, KnownPairs(hidden)) > euclidean + 0.1


@pytest.mark.parametrize("solver", SOLVERS)
def test_differences_as_attributes_of_pairs_teach_as_nodes_do(solver):
    differences = np.abs(X[:, None] - X)
    learner = fit(differences, solver=solver, diagonal=True)
    expected = fit(X, solver=solver, diagonal=True).get_mahalanobis_matrix()
    assert_allclose(learner.get_mahalanobis_matrix(), expected, rtol=0.05, atol=1e-3)
    assert fit(differences, solver=solver).score(differences, TRUTH) > 0.9


def test_a_frame_is_joined_by_label_and_may_hold_categories():
    labels = np.random.default_rng(0).permutation(60)
    table = pd.DataFrame({"noise": X[:, 3], "team": np.repeat(list("abcdefghijkl"), 5)}, labels)
    known = KnownPairs(labels[np.argwhere(Y == 1)], surveyed=labels[~np.isnan(np.diag(Y))])
    learner = fit(table, known, b=None)
    network = learner.predict_network(table[["team", "noise"]])
    assert learner.b_ == 4
    assert_array_equal(network.nodes, labels)
    assert_array_equal(network.adjacency.toarray(), TRUTH)


def test_a_category_may_have_other_levels_in_each_network():
    tables = [
        pd.DataFrame({"x": X[:, 0], "team": pd.Categorical(np.repeat(levels, 30))})
        for levels in ([1, 2], [2, 9])
    ]
    learner = fit(tables, [Y, Y])
    assert [column.kind for column in learner.columns_] == ["number", "category"]
    assert len(learner.feature_names_) == 4


def test_a_series_is_a_table_of_one_column_in_a_list_of_networks_too():
    column, known = pd.Series(X[:, 0], name="x"), [None, Y]
    expected = fit([column.to_frame()] * 2, known).components_
    assert_array_equal(fit([column] * 2, known).components_, expected)


def test_a_blank_is_a_random_draw_from_its_column():
    table = pd.DataFrame({"x": [0, 1, 5, np.nan, np.nan], "c": ["a", "a", "b", None, "b"]})
    reader, factor = Reader([table], None), np.random.default_rng(0).standard_normal((3, 3))
    numbers, levels = [0, 1, 5], [[1, 0], [0, 1]]
    fillings = {
        0: [[0, 1, 0]],
        3: [[x, *level] for x in numbers for level in levels],
        4: [[x, 0, 1] for x in numbers],
    }
    pairs = np.array([(0, 3), (0, 4), (3, 4)])
    expected = [
        np.mean(
            [np.sum((factor @ np.subtract(a, b)) ** 2) for a in fillings[i] for b in fillings[j]]
        )
        for i, j in pairs
    ]
    geometry = reader.nodes(table).geometry.mapped(factor)
    assert_allclose(geometry.distances(pairs), expected)
    assert_allclose(geometry.distance_rows(slice(None))[tuple(pairs.T)], expected)


@pytest.mark.parametrize("structure", oracles.BY_DEGREE)
def test_shared_blanks_do_not_rank_first(structure):
    table = pd.DataFrame(X.copy())
    table.iloc[::10] = np.nan
    network = fit(table, structure=structure).predict_network(table)
    assert not (network.edges[:60] % 10 == 0).any()


@pytest.mark.parametrize(
    ("table", "y", "params", "message"),
    [
        (X, KnownPairs(surveyed=range(9)), {}, "no known edges"),
        (X, KnownPairs([(0, 1)], [(1, 0)]), {}, r"contradictory: the pair \(0, 1\)"),
        (X, Y[1:, 1:], {}, r"shape \(59, 59\), but these nodes need"),
        ([X, X], Y, {}, "y must be a list of 2"),
        ([X], [Y, Y], {}, "X must be a list of 2"),
        ([X, X[:, 1:]], [Y, Y], {}, r"X\[1\] and X\[0\] differ"),
        ([X, X[:, None] - X], [Y, Y], {}, r"X\[1\] and X\[0\] differ"),
        (np.ones((60, 2)), Y, {}, "No attribute varies"),
        (np.ones((60, 59, 2)), Y, {}, r"shape \(n, n, 2\)"),
        (np.triu(np.ones((60, 60)))[..., None], Y, {}, r"up to sign.*\(0, 1\)"),
        (np.full((60, 60, 1), np.nan), Y, {}, "NaN"),
        (X, Y, {"b": 60}, "b=60 needs more than 60 nodes"),
        (X, Y, {"b": 0}, "b must be at least 1"),
        (X, Y, {"solver": "subgrad"}, "Did you mean 'subgradient'"),
        (X, Y, {"structure": "ring"}, "Unknown structure"),
        (X, Y, {"margin": 0}, "margin must be above 0"),
        (X, Y, {"max_loss": 9}, "Only the extragradient and subnetworks"),
        (X, Y, {"param_grid": {"margin": [1, 2]}}, "needs validation edges"),
    ],
)
def test_bad_input_is_named(table, y, params, message):
    with pytest.raises(ValueError, match=message):
        fit(table, y, **params)


def test_a_word_is_not_a_flag_and_a_prediction_is_of_one_network():
    with pytest.raises(TypeError, match="diagonal must be True or False, not 'no'"):
        fit(X, diagonal="no")
    with pytest.raises(ValueError, match="only fit takes several networks"):
        fit(X).predict_network([X, X])


def test_bad_validation_is_named():
    with pytest.raises(ValueError, match="needs validation edges"):
        StructuredMetricLearner().fit(X, Y, validation=Y)
    with pytest.raises(ValueError, match="validation is contradictory"):
        StructuredMetricLearner().fit(X, Y, validation=1 - TRUTH)
    with pytest.raises(ValueError, match="Unknown name in param_grid 'b'"):
        StructuredMetricLearner(param_grid={"b": [1]}).fit(X, Y, validation=TRUTH)


@pytest.mark.filterwarnings("ignore:.*may take roughly")
def test_jobs_past_the_limits_are_refused_with_advice(monkeypatch):
    with pytest.raises(ValueError, match=r"limited to 2,048 dimensions.*diagonal"):
        fit(sparse.eye_array(2100), KnownPairs([(0, 1)]))

    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
    line, known = np.arange(20_000.0)[:, None], KnownPairs([(0, 1)], surveyed=range(20_000))
    with pytest.raises(ValueError, match=r"limited to.*199,990,001.*GB.*subgradient"):
        fit(line, known, solver="extragradient")
    with pytest.raises(ValueError, match=r"12,497,501 known pairs.*GB.*subgradient"):
        fit(line, KnownPairs([(0, 1)], surveyed=range(5000)), solver="extragradient")
    with pytest.raises(ValueError, match=r"Ranking all pairs of 20,000 nodes.*GB"):
        fit(X[:, :1]).rank_pairs(line)
