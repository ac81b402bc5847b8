import tracemalloc
from dataclasses import replace
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.metrics import average_precision_score, roc_auc_score

from netinfer import KnownPairs, Network, evaluate
from netinfer.evaluation.hits import Hits

LABELS = [30, 2, 1, 10]
TRUE = [(1, 10), (1, 2), (30, 2)]
MATRIX = np.array([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]])


def ranking(edges, nodes):
    """Scores rise down the list, so a score-ordered evaluation would get everything backwards."""
    return Network(edges, np.arange(len(edges)), nodes)


PERFECT = ranking([(0, 1), (2, 3), (1, 2), (0, 2), (1, 3), (0, 3)], LABELS)


@pytest.mark.parametrize("seed", range(20))
def test_excluding_pairs_is_scoring_the_others(seed):
    rng = np.random.default_rng(seed)
    everything = list(combinations(range(14), 2))

    def some_knowledge(n_surveyed, n_listed):
        listed = [everything[k] for k in rng.permutation(len(everything))[: 2 * n_listed]]
        surveyed = rng.permutation(14)[:n_surveyed].tolist()
        spoken_of = {*listed, *combinations(sorted(surveyed), 2)}
        return KnownPairs(listed[:n_listed], listed[n_listed:], surveyed), spoken_of

    reference, _ = some_knowledge(rng.integers(15), 20)
    given_pairs, left_out = some_knowledge(rng.integers(7), 8)
    network = ranking(rng.permutation(everything)[:60], 14)
    expected = evaluate(
        network, reference, pairs=sorted(set(everything) - left_out), shuffle="pairs"
    )
    for exclude in given_pairs, sorted(left_out):
        result = evaluate(network, reference, exclude=exclude, shuffle="pairs")
        assert replace(result, _notes=()) == replace(expected, _notes=())


@settings(max_examples=40)
@given(st.integers(4, 9), st.integers(0, 2**32), st.booleans())
def test_scores_agree_with_scikit_learn(n, seed, restricted):
    rng = np.random.default_rng(seed)
    everything = list(combinations(range(n), 2))
    shuffled = [everything[k] for k in rng.permutation(len(everything))]
    true = shuffled[: rng.integers(1, len(shuffled))]
    scored = [p for p in shuffled[1:-1] if not restricted or rng.random() < 0.6]
    scored += [shuffled[0], shuffled[-1]]
    edges = [everything[k] for k in rng.permutation(len(everything))]
    edges = edges[: rng.integers(len(edges) + 1)]

    pairs = [(j, i) for i, j in scored] * 2 if restricted else None
    result = evaluate(ranking(edges, n), true, pairs=pairs)

    truth = [pair in true for pair in scored]
    score = [-edges.index(pair) if pair in edges else -99 for pair in scored]
    ranked = set(edges) & set(scored)
    assert result.auc == pytest.approx(roc_auc_score(truth, score))
    assert result.average_precision == pytest.approx(average_precision_score(truth, score))
    assert result.recall == len(ranked & set(true)) / sum(truth)
    precision = len(ranked & set(true)) / len(ranked) if ranked else np.nan
    assert result.precision == pytest.approx(precision, nan_ok=True)


@pytest.mark.parametrize("n_ranked", [0, 3, 7, 10])
@pytest.mark.parametrize("n_true", [2, 8])
def test_pvalue_agrees_with_enumeration(n_ranked, n_true):
    everything = list(combinations(range(5), 2))
    score = stats.rankdata(-np.minimum(np.arange(10), n_ranked))
    true = [1, 4, 0, 2, 5, 6, 8, 9][:n_true]
    sums = [score[list(chosen)].sum() for chosen in combinations(range(10), n_true)]
    result = evaluate(
        ranking(everything[:n_ranked], 5), [everything[k] for k in true], shuffle="pairs"
    )
    assert result.pvalue == pytest.approx(np.mean(np.array(sums) >= score[true].sum()), abs=0.015)


@pytest.mark.parametrize("n_ranked", [330, 1000])
def test_long_shuffles_are_distributed_as_real_ones(n_ranked):
    rng = np.random.default_rng(0)
    ranks = stats.rankdata(-np.minimum(np.arange(1000), n_ranked))
    real = [(rng.permutation(ranks)[:300].sum() - 300 * 301 / 2) / 210_000 for _ in range(4000)]
    drawn = Hits(
        np.append([1] * n_ranked, 1000 - n_ranked), np.append([0] * n_ranked, 300)
    ).shuffled_aucs(10_000, rng)
    assert stats.ks_2samp(real, drawn).pvalue > 0.01


def test_result_repeats_unless_reseeded():
    assert evaluate(PERFECT, TRUE) == evaluate(PERFECT, TRUE)
    assert evaluate(PERFECT, TRUE).pvalue != evaluate(PERFECT, TRUE, random_state=1).pvalue


def test_short_ranking_of_many_nodes_holds_no_pairs():
    chain = np.column_stack([np.arange(49_999), np.arange(1, 50_000)])
    network = ranking(chain[:1000], 50_000)
    tracemalloc.start()
    result = evaluate(network, chain[500:2500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert (result.n_pairs, result.precision, result.recall) == (1_249_975_000, 0.5, 0.25)
    assert result.auc == pytest.approx(0.625, abs=1e-6)
    assert result.pvalue == 1 / 401


@pytest.mark.parametrize(
    "reference",
    [
        TRUE,
        set(TRUE),
        np.array(TRUE),
        pd.DataFrame(TRUE, columns=["from", "to"]),
        pd.DataFrame([(*pair, 2) for pair in TRUE] + [(30, 10, 0)], columns=["a", "b", "weight"]),
        ranking([(0, 1), (0, 2), (2, 3)], [1, 10, 2, 30]),
        KnownPairs(TRUE, surveyed=LABELS),
        MATRIX,
        MATRIX.tolist(),
        np.triu(MATRIX).astype(bool),
        sparse.csr_array(MATRIX),
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX, LABELS, LABELS)
        .loc[[1, 2, 10, 30], [10, 30, 2, 1]]
        .rename(columns=str),
        nx.Graph([*TRUE, (30, 10, {"weight": 0})]),
        nx.MultiDiGraph(TRUE * 2),
        igraph.Graph([(0, 1), (0, 2), (2, 3)], vertex_attrs={"name": [1, 10, 2, 30]}),
    ],
    ids=lambda reference: type(reference).__name__,
)
def test_every_form_of_reference_is_joined_by_label(reference):
    result = evaluate(PERFECT, reference)
    assert (result.auc, result.n_true, result.n_pairs) == (1, 3, 6)


def test_unknown_pairs_are_not_scored():
    matrix = MATRIX.astype(float)
    matrix[0, 1] = matrix[1, 0] = matrix[0, 3] = matrix[3, 0] = matrix[2, 0] = np.nan
    known = KnownPairs([*TRUE[:2], (1, 99), (2, 2)], non_edges=[(30, 1)], surveyed=[1, 2, 10, 99])
    for reference in (matrix, known):
        result = evaluate(PERFECT, reference)
        assert (result.n_pairs, result.n_true, result.n_ranked) == (4, 2, 4)


def test_the_join_is_reported():
    network = ranking([(0, 1)], ["NA", "007", "7", "alone"])
    ties = [("NA", "007"), ("007", "NA"), ("7", "NA"), ("7", "7"), ("7", "x"), ("y", "x")]
    result = evaluate(network, ties)
    assert (result.unmatched, result.n_one_way, result.n_self_loops) == (("x", "y"), 1, 1)
    assert (result.n_pairs, result.n_true) == (6, 2)
    assert result.summary()[2:] == [
        "Reference: Labels that match no node: 'x', 'y'. Edges left out with them: 2.",
        "Reference: One-way edges, taken as undirected: 1.",
        "Reference: Self-loops, left out: 1.",
        "Reference: Nodes never named, scored as isolated: 'alone'.",
    ]


def test_ties_are_one_way_only_in_a_directed_reference():
    assert evaluate(PERFECT, TRUE).n_one_way == 0
    assert evaluate(PERFECT, nx.DiGraph(TRUE)).n_one_way == 3


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ([], "no edge"),
        (list(combinations(LABELS, 2)), "Every scored pair"),
        (KnownPairs(TRUE), "surveyed"),
        ([("1", "10")], "numbers where the other has text"),
        ([(1, np.nan)], "missing label"),
        (np.ones((5, 5)), r"these nodes need \(4, 4\)"),
        (pd.DataFrame({"a": [1], "b": [2], "weight": ["high"]}), "must be real numbers"),
        (pd.DataFrame({"a": [1]}), "two columns"),
        ("edges.csv", "read_network"),
    ],
)
def test_a_bad_reference_is_named(reference, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(PERFECT, reference)


def test_equal_scores_tie_only_in_a_ranking_that_is_sorted_by_them():
    everything = list(combinations(range(5), 2))
    true, scores = everything[:3], [5, 5, 3, 3, 3, 3, 2, 1, 1, 1]
    truth = [pair in true for pair in everything]
    for signed in np.array(scores), -np.array(scores):
        result = evaluate(Network(everything, signed, 5), true)
        assert result.auc == pytest.approx(roc_auc_score(truth, scores))
        assert result.average_precision == pytest.approx(average_precision_score(truth, scores))
    assert evaluate(Network(everything, [4, *scores[1:]], 5), true).auc == 1


def test_the_zeros_of_a_matrix_rank_above_its_negative_scores():
    scores = np.array([[1, 0, -5, 4], [0, 1, -2, -1], [-5, -2, 1, 9], [4, -1, 9, 1]])
    expected = roc_auc_score([1, 0, 0, 0, 0, 1], scores[np.triu_indices(4, 1)])
    assert evaluate(scores, [(0, 1), (2, 3)]).auc == expected


def test_known_edges_that_count_as_hits_are_pointed_out():
    completed = ranking(PERFECT.edges[:3], LABELS)
    completed.is_known = np.array([True, False, False])
    assert "scored as if predicted: 1." in evaluate(completed, TRUE).summary()[-1]
    assert len(evaluate(completed, TRUE, exclude=[(30, 2)]).summary()) == 2


def hubbed(rng, n=24):
    sizes = rng.standard_normal(n)
    pairs = np.column_stack(np.triu_indices(n, 1))
    scores = sizes[pairs].sum(axis=1) + 0.3 * rng.standard_normal(len(pairs))
    return Network(pairs[np.argsort(-scores)], np.sort(scores)[::-1], n)


@pytest.mark.parametrize("part", ["all", "exclude", "half", "few", "survey"])
def test_noise_with_hubs_is_rarely_significant(part, monkeypatch):
    monkeypatch.setattr("netinfer.evaluation.permutation.affordable_shuffles", lambda _: 99)
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(500 if part == "all" else 200):
        true, pairs = hubbed(rng).edges[:90], rng.permutation(hubbed(rng).edges)
        options = {
            "all": {},
            "exclude": {"exclude": true[::3]},
            "half": {"pairs": pairs[:138]},
            "few": {"pairs": pairs[:40]},
            "survey": {"exclude": KnownPairs(surveyed=range(16))},
        }[part]
        pvalues.append(evaluate(hubbed(rng), true, random_state=rng, **options).pvalue)
    assert 0.01 <= np.mean(np.array(pvalues) <= 0.05) <= (0.07 if part == "all" else 0.09)


def test_the_papers_test_calls_that_noise_significant_and_both_find_a_signal():
    rng = np.random.default_rng(0)
    tests = [evaluate(hubbed(rng), hubbed(rng).edges[:90], shuffle="pairs") for _ in range(40)]
    assert np.mean([test.pvalue <= 0.05 for test in tests]) > 0.15
    network = hubbed(rng)
    held_out = Network(network.edges[::7], network.scores[::7], 24)
    assert evaluate(network, network.edges[:90]).pvalue == 1e-4
    assert evaluate(held_out, network.edges[:90], pairs=held_out).pvalue < 0.01


@pytest.mark.parametrize("kind", ["directed", "two-mode", "groups"])
@pytest.mark.parametrize("seed", range(5))
def test_other_kinds_of_pair_agree_with_scikit_learn(kind, seed):
    rng, groups = np.random.default_rng(seed), np.arange(9) % 2
    first, second = np.indices((9, 9))
    is_pair = {
        "directed": first != second,
        "two-mode": (first < 4) & (second >= 4),
        "groups": (first < second) & (groups[first] == groups[second]),
    }[kind]
    scores = np.where(is_pair, rng.integers(6, size=(9, 9)), 0)
    truth = is_pair & (rng.random((9, 9)) < 0.4)
    edges = np.argwhere(scores)[np.argsort(-scores[scores > 0])]
    nodes = {"nodes": 4, "partners": 5} if kind == "two-mode" else {"nodes": 9}
    network = Network(edges, scores[tuple(edges.T)], directed=kind == "directed", **nodes)
    reference = truth[:4, 4:] if kind == "two-mode" else truth
    options = {"groups": groups} if kind == "groups" else {}
    result = evaluate(network, reference, exclude=KnownPairs(respondents=[1]), **options)
    is_pair &= (first != 1) & ((second != 1) | (kind == "directed"))
    assert result.n_pairs == is_pair.sum()
    assert result.auc == pytest.approx(roc_auc_score(truth[is_pair], scores[is_pair]))
