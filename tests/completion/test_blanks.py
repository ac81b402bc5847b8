"""Blanks and new levels that only the table of `predict_network` has."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from netinfer import NetworkCompleter

N_NODES = 150


def school(seed):
    """Pupils link within their class, and to those of like age."""
    rng = np.random.default_rng(seed)
    age, room = rng.normal(size=N_NODES), rng.choice(list("pqrs"), N_NODES)
    logits = -3.5 - 3 * np.abs(age[:, None] - age) + 3 * (room[:, None] == room)
    upper = np.triu(rng.random(logits.shape) < expit(logits), 1)
    return pd.DataFrame({"age": age, "room": room}), 1.0 * (upper | upper.T)


@pytest.fixture(scope="module")
def model():
    return NetworkCompleter(random_state=0).fit(*school(0))


@pytest.mark.parametrize("column", ["age", "room"])
@pytest.mark.parametrize("n_blank", [30, N_NODES])
def test_nodes_with_blanks_expect_as_many_edges_as_they_have(model, column, n_blank):
    table, truth = school(1)
    table.loc[: n_blank - 1, column] = np.nan
    ranking = model.set_params(n_edges="all").predict_network(table)
    expected = np.bincount(ranking.edges.ravel(), np.repeat(ranking.scores, 2))
    for rows in slice(n_blank), slice(None):
        assert expected[rows].sum() == pytest.approx(truth[rows].sum(), rel=0.25)


def test_nodes_of_one_new_level_stay_alike(model):
    table, truth = school(1)
    model.set_params(n_edges=300)
    as_fitted = model.predict_network(table)
    renamed = model.predict_network(table.assign(room="room " + table["room"]))
    assert truth[*renamed.edges.T].sum() >= 0.9 * truth[*as_fitted.edges.T].sum()


def test_the_fillings_do_not_depend_on_the_order_of_rows(model):
    table = school(1)[0].rename(index="pupil {}".format)
    table.iloc[::5, 0] = np.nan
    model.set_params(n_edges=100)
    one, other = (model.predict_network(each) for each in (table, table.iloc[::-1]))
    np.testing.assert_allclose(one.scores, other.scores)


def test_a_few_blanks_in_a_category_leave_the_learned_distances_in_scale():
    table, truth = school(0)
    table.loc[:4, "room"] = None
    scored = NetworkCompleter(n_edges=0, random_state=0).fit(table, truth)._scored
    distance = scored.fit.first_stage.distance(scored.nodes.points)
    assert distance._variance.max() < 2 * np.var(distance.points, axis=0).sum()
