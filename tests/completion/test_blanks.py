"""Blanks, levels and flags that only new nodes have, in a fit or in `predict_network`."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from netinfer import NetworkCompleter
from netinfer.completion.strangers import idle_columns
from netinfer.tables import encode_table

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


IS_NEW = np.arange(N_NODES) >= 110


def chances_of_new_nodes(table, truth):
    """The fitted model, and the chances and outcomes of the pairs of new and seen nodes."""
    survey = np.where(IS_NEW[:, None] | IS_NEW, np.nan, truth)
    model = NetworkCompleter(n_edges=0, random_state=0).fit(table, survey)
    pairs = np.argwhere(IS_NEW[:, None] & ~IS_NEW)
    return model, model.score_pairs(pairs), truth[*pairs.T]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.assign(age=table["age"].mask(IS_NEW)),
        lambda table: table.mask(np.c_[IS_NEW, IS_NEW]),
        lambda table: table.assign(months=(12 * table["age"]).round().mask(IS_NEW)),
        lambda table: table.assign(
            form=np.where(IS_NEW, "web", np.resize(["post", "call"], N_NODES))
        ),
    ],
)
def test_what_only_new_nodes_have_does_not_cost_them_their_edges(change):
    runs = [
        chances_of_new_nodes(change(table), truth)[1:] for table, truth in map(school, range(3))
    ]
    expected, found = np.sum(runs, axis=(0, 2))
    assert expected == pytest.approx(found, rel=0.4)


WAVE = 1.0 + IS_NEW
IS_FIRST = np.arange(N_NODES) == 0


@pytest.mark.parametrize(
    "wave",
    [WAVE, WAVE + IS_FIRST, np.where(IS_FIRST, None, np.where(IS_NEW, "late", "early"))],
    ids=["all", "but for one seen node", "but for a blank"],
)
def test_a_column_that_only_marks_the_new_nodes_changes_nothing(wave):
    table, truth = school(0)
    model, chances, _ = chances_of_new_nodes(table.assign(wave=wave), truth)
    np.testing.assert_allclose(chances, chances_of_new_nodes(table, truth)[1])
    assert model.columns_[-1].note == "the seen nodes hardly differ"


def test_idle_columns_are_found_in_a_sparse_table_and_a_rare_flag_is_kept():
    is_rare = np.arange(N_NODES) % 30 == 0
    table = sparse.csr_array(np.column_stack([is_rare, WAVE]))
    assert idle_columns(encode_table(table, standardize=True), ~IS_NEW) == [1]


def test_two_arrays_may_be_followed_by_frames_with_blanks():
    table, truth = school(0)
    first, second = (table[["age"]][rows] for rows in (slice(30), slice(30, 60)))
    model = NetworkCompleter(n_edges=9, random_state=0)
    model.fit(first.to_numpy(), truth[:30, 30:60], partners=second.to_numpy())
    network = model.predict_network(first.mask(first > 1), partners=second)
    assert len(network.edges) == 9


def test_a_later_profile_is_read_by_the_fitted_columns():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 35))).add_prefix("sample ")
    model = NetworkCompleter(n_edges=9, random_state=0).fit(table, np.corrcoef(table) > 0.2)
    same, wider = map(model.predict_network, (table, table.assign(size=100.0 * table.index)))
    np.testing.assert_allclose(wider.scores, same.scores)


def test_either_of_two_sides_may_have_new_nodes_with_blanks():
    (table, truth), half = school(0), N_NODES // 2
    first, second = table[:half], table[half:].assign(age=table["age"].mask(IS_NEW))
    survey = np.where(IS_NEW, np.nan, truth)[:half, half:]
    model = NetworkCompleter(n_edges=0, random_state=0).fit(first, survey, partners=second)
    expected = model.score_pairs(np.argwhere(np.isnan(survey))).sum()
    assert expected == pytest.approx(truth[:half, IS_NEW].sum(), rel=0.6)
