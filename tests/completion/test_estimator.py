import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from benchmarks.suite.completion_tasks import Task, planted_task
from netinfer import DegreeDistribution, InfeasibleError, KnownPairs, NetworkCompleter
from netinfer.datasets import load_world_borders

SMALL, MEDIUM, LARGE = planted_task(75, 300), planted_task(150, 1000), planted_task(600, 4000)
SURVEY = SMALL.hide_nodes(0)


def complete(table=SMALL.table, known=SURVEY, degrees=None, **options):
    return NetworkCompleter(degrees, random_state=0, **options).fit(table, known)


def says(model, text):
    return text in "\n".join(model.summary())


@pytest.fixture(scope="module")
def small():
    return complete()


@pytest.fixture(scope="module")
def large():
    return complete(LARGE.table, LARGE.hide_nodes(0), n_jobs=2)


def test_the_network_is_the_known_edges_then_the_likeliest_unknown_pairs(large):
    survey = LARGE.hide_nodes(0)
    network, predicted, n_known = large.network_, large.predicted_, len(survey.edges)
    assert sorted(network.edges[:n_known].tolist()) == sorted(survey.edges.tolist())
    assert (network.scores[:n_known] == 1).all()
    assert_array_equal(network.edges[n_known:], predicted.edges)
    pairs = LARGE.unknown_pairs(survey)
    chance = large.score_pairs(pairs)
    best = np.argsort(-chance)[: round(chance.sum())]
    assert large.decoding_ == "top_pairs"
    assert_allclose(large.score_pairs(predicted.edges), chance[best])
    assert_allclose(predicted.scores, chance[best])


def test_probabilities_are_calibrated_and_the_validation_foretells_the_test(large):
    pairs = LARGE.unknown_pairs(LARGE.hide_nodes(0))
    chance, truth = large.score_pairs(pairs), LARGE.is_edge(pairs)
    bins = np.digitize(chance, [0.01, 0.1, 0.3, 0.5])
    assert_allclose(np.bincount(bins, chance), np.bincount(bins, truth), rtol=0.25)
    held_out = large.validation_.loc["new nodes"]
    achieved = average_precision_score(truth, chance)
    assert held_out["average_precision"] == pytest.approx(achieved, abs=0.05)
    assert held_out["base_rate"] == pytest.approx(truth.mean(), rel=0.15)
    assert held_out["base_rate"] < held_out["distance_only"] < achieved / 2


def test_it_names_the_attributes_that_mattered(large):
    found = large.importances_.set_index("attribute")["effect"].to_dict()
    assert found == dict.fromkeys(range(3), "alike nodes link") | {3: "high values are popular"}
    assert says(large, "3: high values are popular")
    assert not says(large, "predict nothing")


def test_it_says_when_the_attributes_predict_nothing():
    models = [complete(noise) for noise in np.random.default_rng(1).standard_normal((6, 75, 2))]
    # Like any test of significance, this one is now and then fooled.
    assert sum(says(model, "The attributes predict nothing") for model in models) >= 5
    assert all(says(model, "predict nothing") == model.importances_.empty for model in models)


def test_a_score_depends_on_neither_the_order_nor_the_company_of_a_pair(large):
    pairs = np.argwhere(np.ones((600, 600)))
    matrix = large.score_pairs(pairs).reshape(600, 600)
    assert_allclose(matrix, matrix.T)
    assert not matrix.diagonal().any()
    assert_allclose(large.score_pairs(pairs[::173]), matrix.ravel()[::173])
    assert large.score_pairs([]).shape == (0,)


def test_the_thread_count_changes_nothing():
    known = KnownPairs(LARGE.edges[(LARGE.edges < 80).all(axis=1)], surveyed=range(80))
    found = []
    for n_jobs in (1, 2):
        with threadpool_limits(n_jobs):
            found.append(complete(LARGE.table, known, n_jobs=n_jobs).predicted_)
    assert len(found[0].edges) > 1000
    assert_array_equal(found[0].edges, found[1].edges)
    assert_array_equal(found[0].scores, found[1].scores)


def test_an_edge_list_is_augmented_by_about_the_share_that_is_missing():
    model = complete(MEDIUM.table, MEDIUM.hide_edges(0))
    assert says(model, "assumed that 10% of the edges")
    assert len(model.predicted_.edges) == pytest.approx(100, rel=0.15)
    n_right = MEDIUM.is_edge(model.predicted_.edges).sum()
    assert n_right == pytest.approx(model.predicted_.scores.sum(), rel=0.35)
    assert n_right > 7


def test_nodes_that_an_edge_list_never_names_are_new_unless_it_covers_all():
    is_named = np.isin(np.arange(75), SURVEY.edges)
    new, isolated = (
        complete(known=KnownPairs(SURVEY.edges), new_nodes=flag) for flag in (True, False)
    )
    usual = SMALL.degrees.mean()
    assert new.network_.degrees[~is_named].mean() == pytest.approx(usual, rel=0.35)
    assert isolated.network_.degrees[~is_named].mean() < 0.5
    assert says(new, "new, not isolated")


@pytest.mark.parametrize("n_edges", [300, 900])
def test_the_named_nodes_of_a_thin_list_are_not_taken_for_typical(n_edges):
    """Only nodes with an edge are named, so they are several times as dense as the whole."""
    rng = np.random.default_rng(0)
    edges = rng.permutation(LARGE.edges)[:n_edges]
    listed = edges[(edges < 400).all(axis=1)]
    model = complete(LARGE.table, KnownPairs(listed), new_nodes=True)
    assert 0.5 < len(model.network_.edges) / n_edges < 1.5
    assert 0.5 < len(model.predict_network(LARGE.table).edges) / n_edges < 1.5


def test_another_network_has_the_edges_that_the_list_lacked():
    model = complete(MEDIUM.table, KnownPairs(MEDIUM.edges[::2]), missing=0.5, new_nodes=False)
    assert len(model.predict_network(MEDIUM.table).edges) == pytest.approx(1000, rel=0.15)


def test_a_known_edge_between_groups_is_not_dropped_in_silence():
    with pytest.warns(UserWarning, match=r"\(0, 1\), which the groups .* left out: 1"):
        NetworkCompleter(n_edges=0).fit(
            SMALL.table,
            KnownPairs([(0, 1), *((node, node + 2) for node in range(73))]),
            groups=np.arange(75) % 2,
        )


def test_a_whole_list_with_many_isolated_nodes_is_asked_about():
    countries, borders = load_world_borders()
    table = countries[["cap_lat", "cap_lon"]]
    for edges in borders.nodes[borders.edges], borders.nodes[borders.edges][:298]:
        with pytest.raises(ValueError, match=r"of the 252 nodes.*new_nodes=True.*new_nodes=False"):
            complete(table, edges)


def test_row_order_changes_nothing():
    table = pd.DataFrame(SMALL.table.round(), [f"n{at}" for at in range(75)])
    known, pairs = table.index.to_numpy()[SMALL.edges[::2]], []
    for rows in table, table.sample(frac=1, random_state=0):
        model = complete(rows, known, new_nodes=False)
        score = model.score_pairs([rows.index.get_indexer(["n0", "n1"])])
        pairs.append([*map(set, model.network_.nodes[model.network_.edges]), *score])
    assert pairs[0] == pairs[1]


def test_a_list_of_couples_is_extended_to_the_other_couples():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((100, 3)).repeat(2, axis=0) + 0.05 * rng.standard_normal((200, 3))
    task = Task(table, np.arange(200).reshape(-1, 2))
    with pytest.raises(ValueError, match=r"new_nodes=True.*new_nodes=False"):
        complete(table, KnownPairs(task.edges[:65]))
    model = complete(table, KnownPairs(task.edges[:65]), new_nodes=True)
    assert task.is_edge(model.predicted_.edges).sum() > 20


def test_false_edges_are_the_least_credible():
    noise = np.random.default_rng(0).permutation(150).reshape(-1, 2)
    known = KnownPairs(np.vstack([MEDIUM.edges, noise]), surveyed=range(150))
    model = complete(MEDIUM.table, known)
    assert len(model.predicted_.edges) == 0
    edges = model.network_.edges
    assert roc_auc_score(MEDIUM.is_edge(edges), -np.arange(len(edges))) > 0.85


def test_a_matrix_and_a_labelled_frame_give_the_same_network(small):
    matrix = np.full((75, 75), np.nan)
    matrix[np.ix_(SURVEY.surveyed.astype(int), SURVEY.surveyed.astype(int))] = 0
    matrix[tuple(SURVEY.edges.T)] = matrix[tuple(SURVEY.edges.T[::-1])] = 1
    table = SMALL.table.copy(order="F")
    table.flags.writeable = matrix.flags.writeable = False
    assert_array_equal(complete(table, matrix).network_.edges, small.network_.edges)

    labels = np.arange(75)[::-1]
    known = KnownPairs(labels[SURVEY.edges], surveyed=labels[SURVEY.surveyed.astype(int)])
    model = complete(pd.DataFrame(table, index=labels), known)
    assert_array_equal(model.network_.edges, small.network_.edges)
    assert_array_equal(model.network_.nodes, labels)


@pytest.mark.parametrize("change", [sparse.csr_array, lambda table: 1e200 * table + 1e203])
def test_neither_the_storage_nor_the_unit_matters(small, change):
    model = complete(change(SMALL.table))
    assert_allclose(model.score_pairs(SMALL.edges), small.score_pairs(SMALL.edges), atol=1e-6)


def test_shared_blanks_do_not_make_nodes_alike():
    table = pd.DataFrame(MEDIUM.table[:, :4])
    blank = np.setdiff1d(np.arange(150), MEDIUM.hide_nodes(0).surveyed.astype(int))[:15]
    table.iloc[blank] = np.nan
    model = complete(table, MEDIUM.hide_nodes(0))
    assert not np.isin(model.predicted_.edges, blank).all(axis=1).any()


def test_categories_are_learned_from():
    rng = np.random.default_rng(0)
    team = rng.integers(15, size=90)
    edges = np.argwhere(np.triu((team[:, None] == team) & (rng.random((90, 90)) < 0.8), 1))
    task = Task(pd.DataFrame({"team": [f"t{each}" for each in team], "age": rng.random(90)}), edges)
    model = complete(task.table, task.hide_nodes(0))
    assert task.is_edge(model.predicted_.edges).mean() > 0.7
    assert model.importances_["attribute"][0] == "team"


@pytest.mark.parametrize(
    "form", [list, lambda each: pd.Series(each)[::-1], lambda each: dict(enumerate(each))]
)
def test_given_degrees_are_met_and_known_pairs_kept(form):
    model = complete(degrees=form(SMALL.degrees))
    assert_array_equal(model.network_.degrees, SMALL.degrees)
    assert not np.isin(model.predicted_.edges, SURVEY.surveyed).all(axis=1).any()


def test_an_odd_sum_of_degrees_leaves_one_node_short_and_names_it():
    model = complete(known=KnownPairs(SURVEY.edges), degrees=21)
    assert np.bincount(model.network_.degrees)[20:].tolist() == [1, 74]
    assert says(model, f"miss theirs: {model.network_.degrees.argmin()}.")


def test_a_target_distribution_is_met():
    target = DegreeDistribution(np.bincount(SMALL.degrees))
    model = complete(known=KnownPairs(SMALL.edges[:100]), degrees=target)
    assert_array_equal(np.sort(model.network_.degrees), np.sort(SMALL.degrees))


def test_a_prior_bounds_the_degrees():
    prior = DegreeDistribution(dict.fromkeys(range(6, 13), 1), as_prior=True)
    degrees = complete(known=KnownPairs(SMALL.edges[:100]), degrees=prior).network_.degrees
    assert 6 == degrees.min() < degrees.max() <= 12


@pytest.mark.parametrize("n_nodes", [3, 6])
@pytest.mark.parametrize("known", [KnownPairs([(0, 1), (1, 2)]), KnownPairs([(0, 1)], [(1, 2)])])
def test_a_tiny_network_gets_modest_scores_and_a_caution(n_nodes, known):
    model = complete(SMALL.table[:n_nodes], known)
    assert 0 < model.score_pairs([(0, n_nodes - 1)])[0] < 0.95
    assert says(model, "are rough")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"known": KnownPairs(surveyed=range(9))}, ValueError, "No edge is known"),
        (
            {"known": KnownPairs([(0, 1)]), "new_nodes": True},
            ValueError,
            "no non-edge to learn from",
        ),
        ({"known": KnownPairs([(0, 75)])}, ValueError, "do not exist: 75"),
        ({"degrees": 4, "n_edges": 3}, ValueError, "degrees and n_edges each settle"),
        ({"n_edges": "every"}, ValueError, "choose from 'all'"),
        ({"n_edges": -1}, ValueError, "at least 0"),
        ({"structure": "tree"}, InfeasibleError, "have a cycle"),
        ({"structure": "cliques"}, InfeasibleError, "is a known non-edge"),
        ({"structure": "tree", "directed": True}, ValueError, "have no direction"),
        ({"attribute_kernel": "precomputed"}, ValueError, "must be square"),
        ({"missing": 1}, ValueError, "between 0 and 1"),
        ({"new_nodes": "no"}, TypeError, "True, False or None"),
        ({"degrees": 2}, InfeasibleError, "more known edges than degrees allows"),
        ({"degrees": 70}, InfeasibleError, "too few possible partners"),
        ({"degrees": 2.5}, TypeError, "whole number"),
        ({"degrees": [1, 2]}, ValueError, "one for each of the 75 nodes. For a histogram"),
        ({"degrees": np.full(75, np.nan)}, ValueError, "whole number .* not nan for node 0"),
        ({"table": np.arange(1_000_001.0)[:, None]}, ValueError, "limit is 1,000,000 nodes"),
    ],
)
def test_bad_input_names_its_cause(options, error, message):
    with pytest.raises(error, match=message):
        complete(**options)


@pytest.mark.parametrize("pairs", [[0, 1], [(0, 75)], [(-1, 2)], [("a", "b")], [(0.5, 1)]])
def test_bad_pairs_are_refused(small, pairs):
    with pytest.raises(ValueError, match="row numbers"):
        small.score_pairs(pairs)
    with pytest.raises(NotFittedError):
        NetworkCompleter().score_pairs(pairs)


def test_a_job_too_large_for_memory_is_refused_with_its_estimate(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e8))
    with pytest.raises(ValueError, match=r"needs about 0\.5 GB .* a part of the network"):
        complete(np.arange(50_000.0)[:, None])


def test_ctrl_c_stops_the_learning(interrupt):
    task = planted_task(10_000, 50_000)
    interrupt(lambda: complete(task.table, KnownPairs(task.edges)))


def test_it_clones_pickles_and_ends_a_pipeline(small):
    pipeline = clone(make_pipeline(StandardScaler(), NetworkCompleter(random_state=0)))
    model = pickle.loads(pickle.dumps(pipeline.fit(SMALL.table, SURVEY)))[-1]
    assert_allclose(model.score_pairs(SMALL.edges), small.score_pairs(SMALL.edges), atol=1e-6)


class FromPath(NetworkCompleter):
    """scikit-learn's checks pass a class per row, where ours describes pairs. A path stands in."""

    def fit(self, X, y):
        return super().fit(X, y if y is None else KnownPairs([(0, 1), (1, 2)]))


@parametrize_with_checks([FromPath(new_nodes=True)])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setattr("netinfer.completion.folds._MOST_ROUNDS", 1)  # Rounds only cost time here.
    if check.func.__name__ == "check_estimators_empty_data_messages":
        pytest.skip("a table may have no columns")
    check(estimator)


def test_a_node_that_lost_its_only_edge_has_edges_to_find():
    task = planted_task(150, 300)
    edges = task.edges[(task.degrees[task.edges] > 1).all(axis=1) | (np.arange(300) % 8 > 0)]
    model = NetworkCompleter(missing=0.3, random_state=0).fit(task.table, KnownPairs(edges))
    pairs = task.unknown_pairs(KnownPairs(edges))
    expected = np.bincount(pairs.ravel(), model.score_pairs(pairs).repeat(2))
    assert expected[np.bincount(edges.ravel(), minlength=150) == 0].mean() > 0.3


def test_a_large_network_keeps_its_promise():
    task = planted_task(5500, 30_000)
    model = NetworkCompleter(new_nodes=False, random_state=0).fit(task.table, task.hide_edges(0))
    right = task.is_edge(model.predicted_.edges).sum()
    assert right == pytest.approx(model.predicted_.scores.sum(), rel=0.15)
