"""Blanks, rare levels and slips should cost no more than the nodes that have them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from netinfer import KnownPairs, StructuredMetricLearner, match_points
from netinfer.metric.blanks import BlankModel

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(150, 5)), columns=list("abcde")).assign(
    kind=RANDOM.choice(list("pqr"), 150), flag=0
)
TRUTH = match_points(TABLE[["a", "b"]], 4).adjacency.toarray()
KNOWN = np.where(np.maximum.outer(*[np.arange(150)] * 2) < 100, TRUTH, np.nan)
SOME_NEW = np.arange(100, 150, 5)


def changed(column, rows, value, table=TABLE):
    table = table.copy()
    table.loc[rows, column] = value
    return table


def fit(table, **params):
    return StructuredMetricLearner(4, **params).fit(table, KNOWN)


def recall(learner, table, rows=SOME_NEW):
    return (TRUTH * learner.predict_network(table).adjacency.toarray())[rows].sum() / 4 / len(rows)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize(
    ("column", "value"), [("kind", "z"), ("kind", list("ABCDEFGHIJ")), ("flag", 1)]
)
def test_what_only_new_nodes_have_does_not_decide_their_edges(column, value, diagonal):
    table = changed(column, SOME_NEW, value)
    assert recall(fit(table, diagonal=diagonal), table) > 0.8


@pytest.mark.parametrize("diagonal", [False, True])
def test_a_rare_level_is_as_far_from_others_as_the_components_say(diagonal):
    table = changed("kind", [0, 120, 121], ["a", "z", "z"])
    learner = fit(table, diagonal=diagonal, max_iter=2)

    def distances(kind):
        pair = changed("kind", 1, kind, table[:2])
        return -learner.predict_network(pair).scores[0], np.diff(learner.transform(pair), axis=0)

    learner.set_params(b=1)
    shares = table["kind"].value_counts(normalize=True)
    scored, gaps = zip(*map(distances, shares.index), strict=True)
    assert_allclose(scored, np.square(gaps).sum(axis=(1, 2)))
    assert distances(None)[0] == pytest.approx(shares.to_numpy() @ scored)
    assert learner.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize("column", ["a", "c"])
@pytest.mark.parametrize("is_in_fit", [False, True])
def test_a_blank_in_one_of_two_like_columns_loses_nothing(column, is_in_fit):
    table = TABLE.assign(inches=(TABLE[column] * 2.54).round(1))
    blanked = changed("inches", SOME_NEW, np.nan, table)
    learner = fit(blanked if is_in_fit else table)
    assert recall(learner, blanked) > 0.8
    assert_allclose(learner.transform(blanked), learner.transform(table), atol=0.5)


def test_blanks_follow_the_conditional_normal_distribution():
    random, covariance = np.random.default_rng(0), np.array([[4, 3, 1], [3, 4, 2], [1, 2, 4]])
    numbers = random.multivariate_normal([10, 10, 10], covariance, 4000)
    is_blank = random.random(numbers.shape) < 0.2
    model = BlankModel(np.where(is_blank, numbers.mean(axis=0), numbers), is_blank)
    blanks = np.array([[True, False, True], [True, True, True]])
    filled, variances = model.fill(np.full((2, 3), 12.0), blanks)
    assert_allclose(filled, [[11.5, 12, 11], [10, 10, 10]], atol=0.1)
    assert_allclose(variances, [[1.75, 0, 3], [4, 4, 4]], rtol=0.08)


@pytest.mark.parametrize(("row", "value"), [(0, 999), (0, -10), (120, 999)])
def test_one_slip_does_not_silence_its_column(row, value):
    table = changed("a", row, value)
    assert recall(fit(table), table, np.arange(100, 150)) > 0.8


@pytest.mark.parametrize("structure", ["b_matching", "knn", "top_k", "tree", "cliques"])
def test_a_node_that_is_not_learned_from_is_still_validated_and_predicted(structure):
    table, couples = changed("a", [0, 120], 999), np.arange(150).reshape(-1, 2)
    learner = StructuredMetricLearner(structure=structure, max_iter=1)
    learner.fit(table, KnownPairs(couples[:50]), validation=KnownPairs(couples))
    assert learner.history_["validation_recall"].max() == learner.score(table, couples[50:])


@pytest.mark.parametrize("diagonal", [False, True])
def test_teams_as_columns_of_0_and_1_carry_over_to_teams_with_no_known_edge(diagonal):
    teams = np.arange(150) // 10
    table, truth = np.c_[np.eye(15)[teams], TABLE[["a", "b", "c"]]], np.equal.outer(teams, teams)
    learner = StructuredMetricLearner(9, diagonal=diagonal)
    learner.fit(table, KnownPairs(np.argwhere(np.triu(truth, 1)[:100]), surveyed=range(100)))
    assert truth[*learner.predict_network(table).edges.T].all()
