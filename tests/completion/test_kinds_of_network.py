"""Networks with no attributes, a direction, two sides, groups or respondents; and other nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from benchmarks.suite.completion_tasks import Task, planted_task
from netinfer import KnownPairs, NetworkCompleter, assign, read_network

TASK = planted_task(120, 600)
TABLE = pd.DataFrame(TASK.table[:, :5], [f"n{at}" for at in range(120)], list("abcde"))
LISTED = TASK.hide_edges(0)


def fit(X, y, *, partners=None, pair_attributes=None, groups=None, **options):
    model = NetworkCompleter(random_state=0, **options)
    return model.fit(X, y, partners=partners, pair_attributes=pair_attributes, groups=groups)


def hide(truth, share=0.2):
    is_hidden = np.random.default_rng(0).random(truth.shape) < share
    return np.where(is_hidden, np.nan, truth), np.argwhere(is_hidden)


@pytest.fixture(scope="module")
def model():
    return fit(TABLE, TABLE.index.to_numpy()[LISTED.edges])


def test_a_network_needs_no_attributes():
    graph = nx.relabel_nodes(nx.connected_watts_strogatz_graph(150, 8, 0.05, seed=0), "n{}".format)
    hidden = [*graph.edges][::10]
    graph.remove_edges_from(hidden)
    model = fit(None, graph)
    found = {*map(frozenset, model.predicted_.nodes[model.predicted_.edges])}
    assert len(found & {*map(frozenset, hidden)}) > len(hidden) / 3
    assert "no attributes" in " ".join(model.summary())
    bare = fit(pd.DataFrame(index=sorted(graph)), graph).predicted_
    assert {*map(frozenset, bare.nodes[bare.edges])} == found


def test_reciprocity_and_senders_are_learned():
    rng = np.random.default_rng(0)
    activity, mutual = rng.standard_normal(80), np.triu(rng.random((80, 80)) < 0.05, 1)
    truth = (mutual | mutual.T | (rng.random((80, 80)) < 0.2 * (activity[:, None] > 1))) & ~np.eye(
        80, dtype=bool
    )
    y, pairs = hide(truth)
    model = fit(pd.DataFrame({"activity": activity}), y, directed=True)
    assert model.predicted_.directed
    assert roc_auc_score(truth[*pairs.T], model.score_pairs(pairs)) > 0.85
    terms = model.explain(pairs[y[*pairs.T[::-1]] == 1])
    assert terms["reciprocity"].mean() > 1
    loud_to_quiet = np.argwhere((activity[:, None] > 1) & (activity < 0))
    sent, received = (model.score_pairs(loud_to_quiet[:, ::way]).mean() for way in (1, -1))
    assert sent > 2 * received


def test_degrees_hold_both_ways_in_a_directed_network():
    ring = [(node, (node + 1) % 40) for node in range(40)]
    network = fit(TASK.table[:40], ring, degrees=2, directed=True).network_
    assert_array_equal(network.adjacency.sum(axis=0), 2)
    assert_array_equal(network.adjacency.sum(axis=1), 2)


@pytest.mark.parametrize("form", ["other columns", "same columns", "similarities"])
@pytest.mark.parametrize("unknown", ["cells", "rows"])
def test_two_sides(form, unknown):
    rng = np.random.default_rng(0)
    first, second = rng.random((90, 2)), rng.random((60, 2))
    truth = 1.0 * (np.abs(first[:, None] - second).max(axis=2) < 0.2)
    y, pairs = hide(truth)
    if unknown == "rows":
        y = np.where(np.arange(90)[:, None] < 20, np.nan, truth)
        pairs = np.argwhere(np.isnan(y))
    X, partners, options = first, second, {}
    if form == "same columns":
        X, partners = (pd.DataFrame(each, columns=["x", "y"]) for each in (first, second))
    elif form == "similarities":
        X, partners = (rbf_kernel(each, gamma=20) for each in (first, second))
        options = {"attribute_kernel": "precomputed"}
    model = fit(X, y, partners=partners, **options)
    assert roc_auc_score(truth[*pairs.T], model.score_pairs(pairs)) > 0.96
    found = model.predicted_.biadjacency.toarray() > 0
    assert np.isnan(y[found]).all()
    assert truth[found].mean() > 0.7
    assert_allclose(model.explain(pairs[:9])["probability"], model.score_pairs(pairs[:9]))


@pytest.mark.parametrize("seed", [1, 10, 12, 15])
def test_new_rows_get_as_many_edges_as_promised(seed):
    """The partners have no attributes, so some features hardly vary within a fold."""
    rng = np.random.default_rng(seed)
    X = 1.0 * (rng.random((600, 8)) < 0.25)
    logits = X @ rng.normal(0, 0.5, (8, 500)) + rng.normal(-2.5, 1, 500)
    chance = expit(logits + rng.normal(0, 0.7, (600, 1)))
    y = 1.0 * (rng.random(chance.shape) < chance)
    y[:150] = np.nan
    model = fit(X, y, partners=pd.DataFrame(index=range(500)), n_edges=0)
    promised = model.score_pairs(np.argwhere(np.isnan(y))).sum()
    assert promised == pytest.approx(chance[:150].sum(), rel=0.2)


def test_similarities_are_joined_by_label():
    likeness = pd.DataFrame(rbf_kernel(TASK.table[:, :3], gamma=1), TABLE.index, TABLE.index)
    survey, labels = TASK.hide_nodes(0), TABLE.index.to_numpy()
    known = KnownPairs(labels[survey.edges], surveyed=labels[survey.surveyed.astype(int)])
    model = fit(likeness.iloc[:, ::-1], known, attribute_kernel="precomputed")
    pairs = TASK.unknown_pairs(survey)
    assert roc_auc_score(TASK.is_edge(pairs), model.score_pairs(pairs)) > 0.8


@pytest.mark.parametrize("form", ["array", "frame"])
def test_attributes_of_pairs(form):
    rng = np.random.default_rng(0)
    met = np.triu(rng.random((70, 70)), 1)
    task = Task(np.empty((70, 0)), np.argwhere(met > 0.9))
    table, name = np.dstack([met + met.T]), "pair attribute 0"
    if form == "frame":
        listed, name = np.argwhere(met > 0.5), "met"
        table = pd.DataFrame(
            {"met": met[*listed.T], "source": listed[:, 1], "target": listed[:, 0]}
        )
    model = fit(task.table, task.hide_nodes(0), pair_attributes=table)
    assert task.is_edge(model.predicted_.edges).mean() > 0.9
    assert model.explain(model.predicted_).iloc[:, 4:].mean().idxmax() == name


def test_groups_are_never_joined_and_one_may_be_all_new():
    other = planted_task(100, 500, seed=1)
    table = pd.DataFrame(np.vstack([TASK.table, other.table])).assign(
        school=np.repeat([*"AB"], [120, 100])
    )
    model = fit(table, LISTED, groups="school")
    in_second = model.predicted_.edges >= 120
    assert_array_equal(*in_second.T)
    assert other.is_edge(model.predicted_.edges[in_second[:, 0]] - 120).mean() > 0.3
    assert model.score_pairs([(0, 200)]) == 0


@pytest.mark.parametrize("directed", [False, True])
def test_respondents_give_calibrated_guesses_about_the_others(directed):
    task = planted_task(200, 1500)
    arcs = np.vstack([task.edges, task.edges[:, ::-1]]) if directed else task.edges
    is_known = arcs[:, 0] < 80
    model = fit(task.table, KnownPairs(arcs[is_known], respondents=range(80)), directed=directed)
    predicted = model.predicted_
    assert (predicted.edges[:, 0] >= 80).all()
    assert len(predicted.edges) == pytest.approx((~is_known).sum(), rel=0.3)
    assert task.is_edge(predicted.edges).sum() == pytest.approx(predicted.scores.sum(), rel=0.3)


def test_the_summary_says_that_weights_were_not_used(model):
    weighted = [(*edge, 1 + at % 3) for at, edge in enumerate(LISTED.edges.tolist())]
    assert "weights" in " ".join(fit(TASK.table, weighted, n_edges=0).summary())
    assert "weights" not in " ".join(model.summary())


def test_any_number_of_edges(model):
    known = TABLE.index.to_numpy()[LISTED.edges]
    every, few, none = (fit(TABLE, known, n_edges=each).predicted_ for each in ("all", 7, 0))
    assert len(every.edges) == len(TASK.unknown_pairs(LISTED))
    assert (np.diff(every.scores) <= 0).all()
    assert_array_equal(few.edges, every.edges[:7])
    assert_array_equal(model.rank_pairs(7).edges, few.edges)
    assert len(none.edges) == 0


def test_a_fitted_model_serves_other_nodes(model):
    before = model.score_pairs(TASK.edges)
    other = planted_task(120, 600, seed=1)
    table = pd.DataFrame(other.table[:, :5], columns=TABLE.columns).iloc[:, ::-1]
    alone = model.predict_network(table)
    assert len(alone.edges) == pytest.approx(600, rel=0.35)
    assert other.is_edge(alone.edges).mean() > 0.35
    survey = other.hide_nodes(0)
    given = model.predict_network(table, survey)
    assert given.is_known.sum() == len(survey.edges)
    assert other.is_edge(given.edges[~given.is_known]).mean() > 0.35
    assert_array_equal(model.score_pairs(TASK.edges), before)
    again = model.predict_network(TABLE, TABLE.index.to_numpy()[LISTED.edges])
    assert_array_equal(again.edges[~again.is_known], model.predicted_.edges)
    with pytest.raises(ValueError, match="no column 'e'"):
        model.predict_network(table.drop(columns="e"))
    with pytest.raises(ValueError, match="fitted to X, and needs just that"):
        model.predict_network(table, partners=table)


@pytest.mark.parametrize("hidden", [Task.hide_nodes, Task.hide_edges])
def test_the_terms_of_an_explanation_add_up_to_the_log_odds(hidden):
    table = TABLE.reset_index(drop=True).assign(low=[*"xyz"] * 40)
    model = fit(table, hidden(TASK, 0))
    pairs = np.vstack([TASK.edges[:40], np.random.default_rng(0).permutation(120).reshape(-1, 2)])
    frame = model.explain(pairs)
    assert frame.index.tolist() == [*map(tuple, pairs.tolist())]
    assert_allclose(frame["probability"], model.score_pairs(pairs))
    assert_allclose(frame.iloc[:, 3:].sum(axis=1), logit(frame["probability"]))
    assert ((frame["low"] < frame["probability"]) & (frame["probability"] < frame["high"])).all()
    sizes = frame[[*"abcde", "low_"]].abs().mean()
    assert sizes[[*"abc"]].min() > sizes[["e", "low_"]].max()


def test_explain_goes_by_label(model):
    assert model.explain([("n3", "n8")])["probability"].item() == pytest.approx(
        model.score_pairs([(8, 3)])[0]
    )
    assert model.explain([]).empty
    for pair, cause in [(("n3", "x"), "do not exist"), (("n3", "n3"), "cannot be an edge")]:
        with pytest.raises(ValueError, match=cause):
            model.explain([pair])


@pytest.mark.parametrize("extension", ["csv", "xlsx", "graphml", "gexf"])
def test_files_tell_known_edges_from_predicted_ones(model, tmp_path, extension):
    model.network_.write(path := tmp_path / f"network.{extension}")
    assert_array_equal(read_network(path, TABLE.index).edges, model.network_.edges)
    predicted = read_network(path, TABLE.index, where={"status": "predicted"})
    assert_array_equal(predicted.edges, model.predicted_.edges)


def test_a_two_mode_network_needs_a_table_for_each_side():
    with pytest.raises(ValueError, match="Give the second side as partners"):
        fit(TASK.table[:10], assign(TASK.table[:10, :5], capacity=2))


def test_other_nodes_may_have_no_pair(model):
    assert not len(model.predict_network(TABLE, groups=range(120)).edges)
    with pytest.raises(ValueError, match="at least two nodes, but X has 1"):
        model.predict_network(TABLE[:1])


def test_later_pair_attributes_are_read_by_the_fitted_columns():
    ends = pd.DataFrame(TASK.edges[::2], columns=["source", "target"])
    pairs = ends.assign(w=np.arange(len(ends)) % 7)
    for fitted in ends, pairs:
        model = fit(TASK.table, LISTED.edges, pair_attributes=fitted, n_edges=20)
        same, wider = (
            model.predict_network(TASK.table, LISTED.edges, pair_attributes=each)
            for each in (fitted, pairs.assign(other=-pairs["w"]))
        )
        assert_array_equal(wider.scores, same.scores)
    with pytest.raises(ValueError, match="lacks columns that the model was fitted to: 'w'"):
        model.predict_network(TASK.table, pair_attributes=ends)
    with pytest.raises(ValueError, match="at least two pairs that can be edges, but lists 1"):
        fit(TASK.table, LISTED.edges, pair_attributes=pairs[:1])


def test_a_table_whose_columns_all_say_nothing_is_as_good_as_none():
    ring = [(node, (node + step) % 40) for node in range(40) for step in (1, 2, 3)][1:]
    table = pd.DataFrame({"name": [f"pupil {node}" for node in range(40)], "year": 7})
    model = NetworkCompleter(n_edges=5, random_state=0)
    bare = model.fit(None, ring).network_.to_frame()
    pd.testing.assert_frame_equal(model.fit(table, ring).network_.to_frame(), bare)
    assert [column.kind for column in model.columns_] == ["ignored", "ignored"]
    varied = model.predict_network(table.assign(year=np.arange(40)), ring)
    assert varied.edges[len(ring)].tolist() == [0, 1]


@pytest.mark.parametrize(
    "form", [dict, lambda degrees: pd.DataFrame(degrees, ["out", "in"]).T[["in", "out"]]]
)
def test_degrees_out_and_in_may_be_pairs_by_label(form):
    arcs = [(f"n{node}", f"n{(node + step) % 30}") for node in range(30) for step in (1, 2)]
    degrees = {f"n{node}": (2 + (node == 4), 2 + (node == 9)) for node in range(30)}
    degrees = form(degrees)
    predicted = NetworkCompleter(degrees, directed=True, random_state=0).fit(None, arcs).predicted_
    assert predicted.nodes[predicted.edges].tolist() == [["n4", "n9"]]


def test_one_column_of_the_source_may_have_to_match_another_of_the_target():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((150, 4))
    chances = expit(2 - 8 * np.abs(table[:, :1] - table[:, 1])) * (1 - np.eye(150))
    y = 1.0 * (truth := rng.random(chances.shape) < chances)
    y[100:] = y[:, 100:] = np.nan
    pairs = np.argwhere(np.isnan(y) & (chances > 0))
    scores = fit(table, y, directed=True, n_edges=0).score_pairs(pairs)
    ours, best = (average_precision_score(truth[*pairs.T], s) for s in (scores, chances[*pairs.T]))
    assert ours > best - 0.05


@pytest.mark.parametrize(("sign", "way"), [(1, "from high to low"), (-1, "from low to high")])
def test_a_hierarchy_is_named_as_one(sign, way):
    rng = np.random.default_rng(0)
    grades = rng.standard_normal((80, 1))
    truth = rng.random((80, 80)) < 0.3 * (grades > grades.T)
    importances = fit(sign * grades, 1.0 * truth, directed=True).importances_
    assert importances["effect"][0] == f"edges run {way}"


def test_one_directed_edge_is_too_little_to_learn_from():
    with pytest.raises(ValueError, match="no non-edge to learn from"):
        fit(TABLE, [("n0", "n1")], directed=True, new_nodes=True)
