"""What only new nodes or unknown pairs have: blanks, levels, flags or another density."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit

from netinfer import KnownPairs, NetworkCompleter
from netinfer.completion.strangers import idle_columns
from netinfer.tables import encode_table

N_NODES = 150


def school(seed, base=-3.5):
    """Pupils link within their class, and to those of like age."""
    rng = np.random.default_rng(seed)
    age, room = rng.normal(size=N_NODES), rng.choice(list("pqrs"), N_NODES)
    logits = base - 3 * np.abs(age[:, None] - age) + 3 * (room[:, None] == room)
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


@pytest.mark.parametrize("base", [-2, -5])
def test_other_nodes_may_be_linked_more_densely_or_less(model, base):
    table, truth = school(1, base)
    is_unknown = IS_NEW[:, None] | IS_NEW
    model.set_params(n_edges="all")
    ranking = model.predict_network(table, np.where(is_unknown, np.nan, truth))
    expected = ranking.scores[~ranking.is_known].sum()
    assert expected == pytest.approx(truth[is_unknown].sum() / 2, rel=0.35)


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


def meetings():
    """A table of all pairs, of which those that met most are linked; and the linked ones."""
    pairs = np.argwhere(np.triu(np.ones((80, 80)), 1))
    met = np.random.default_rng(0).random(len(pairs))
    return pd.DataFrame(pairs, columns=["source", "target"]).assign(met=met), pairs[met > 0.9]


@pytest.mark.parametrize(
    ("change", "first"),
    [
        (lambda table: table[table["target"] < 60], 60),
        (lambda table: table[table["target"] < 70], 70),
        (lambda table: table.assign(met=table["met"].where(table["target"] < 70)), 70),
        (lambda table: table[(table["target"] < 60) & (table["met"] > 0.9)], 60),
    ],
    ids=["all unlisted", "some unlisted", "some blank", "only known edges listed"],
)
def test_unknown_pairs_that_lack_attributes_keep_their_edges(change, first):
    table, edges = meetings()
    survey = KnownPairs(edges[edges[:, 1] < 60], surveyed=range(60))
    model = NetworkCompleter(n_edges=0, random_state=0)
    model.fit(np.empty((80, 0)), survey, pair_attributes=change(table))
    pairs = table[["source", "target"]].to_numpy()
    chances, is_lacking = model.score_pairs(pairs), pairs[:, 1] >= first
    assert chances[is_lacking].sum() == pytest.approx(np.sum(edges[:, 1] >= first), rel=0.3)
    assert (chances[~is_lacking & (pairs[:, 1] >= 60) & (table["met"] > 0.92)] > 0.5).all()
    assert "the unknown pairs lack 'met'" in " ".join(model.summary())
    model.predict_network(np.empty((80, 0)), survey, pair_attributes=change(table))  # No warning.


def test_later_pairs_that_lack_attributes_are_warned_of():
    (table, edges), nodes = meetings(), np.empty((80, 0))
    model = NetworkCompleter(n_edges=0, random_state=0).fit(nodes, edges, pair_attributes=table)
    assert "lack 'met'" not in " ".join(model.summary())
    with pytest.warns(UserWarning, match="far more of these pairs lack 'met'"):
        model.predict_network(nodes, pair_attributes=table[table["target"] < 60])


@pytest.mark.parametrize("factor", [12, 1 / 1000])
def test_a_column_in_another_unit_gets_a_warning(factor):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.uniform(20, 65, 40), "x": rng.normal(size=40)})
    known = KnownPairs(np.argsort(table["age"].to_numpy()).reshape(-1, 2), surveyed=range(40))
    model = NetworkCompleter(random_state=0).fit(table, known)
    model.predict_network(table + 1)
    with pytest.warns(UserWarning, match="Most values of 'age' lie outside the fitted range"):
        model.predict_network(table.assign(age=table["age"] * factor))
