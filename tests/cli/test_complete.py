from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.suite.completion_tasks import planted_task
from netinfer import KnownPairs, NetworkCompleter

TASK = planted_task(60, 220)
SURVEY = TASK.hide_nodes(0)


def write_edges(name, edges, **more):
    pd.DataFrame(edges, columns=["source", "target"]).assign(**more).to_csv(name, index=False)


@pytest.fixture
def complete(run):
    pd.DataFrame(TASK.table[:, :4], columns=list("abcd")).to_csv("nodes.csv", index_label="id")
    write_edges("known.csv", SURVEY.edges)
    write_edges("all.csv", TASK.edges)
    return lambda *more, known="known.csv": run("complete", "nodes.csv", "--known", known, *more)


def edges_of(outcome):
    assert outcome.status == 0, outcome.err
    return outcome.frame[["source", "target"]].to_numpy(dtype=int)


def degrees_of(outcome):
    return np.bincount(edges_of(outcome).ravel(), minlength=60)


def test_it_writes_what_the_estimator_finds_and_says_what_it_assumed(complete):
    outcome = complete("--missing", 0.2, "--new-nodes")
    model = NetworkCompleter(missing=0.2, new_nodes=True, random_state=0)
    model.fit(TASK.table[:, :4], KnownPairs(SURVEY.edges))
    assert outcome.out.startswith("source,target,rank,score")
    assert edges_of(outcome).tolist() == model.network_.edges.tolist()
    for text in ("assumed that 20%", "distance alone", "base rate", "a: alike nodes link"):
        assert text in outcome.err


@pytest.mark.parametrize("states_a_non_edge", [False, True])
def test_a_survey_gains_no_edge_among_its_nodes(complete, states_a_non_edge):
    if states_a_non_edge:
        pairs = np.vstack([SURVEY.edges, TASK.unknown_pairs(SURVEY)[:1]])
        write_edges("known.csv", pairs, weight=1 * (np.arange(len(pairs)) < len(SURVEY.edges)))
    edges = edges_of(complete("--surveyed", "--predicted-only"))
    assert len(edges) > 50
    assert not np.isin(edges, SURVEY.edges).all(axis=1).any()


def test_a_list_that_covers_every_node_gains_few_edges(complete):
    edges = edges_of(complete("--no-new-nodes", "--predicted-only"))
    assert len(edges) == pytest.approx(len(SURVEY.edges) / 9, rel=0.4)


def test_the_reference_scores_only_the_predicted_edges(complete):
    outcome = complete("--new-nodes", "--reference", "all.csv", "--plot", "network.svg")
    predicted = edges_of(outcome)[len(SURVEY.edges) :]
    n_hits = TASK.is_edge(predicted).sum()
    assert f"({n_hits} of {len(predicted)} ranked)" in outcome.err
    assert f"({n_hits} of {len(TASK.edges) - len(SURVEY.edges)} true)" in outcome.err
    assert Path("network.svg").exists()


def test_degrees_come_from_a_number_a_column_or_a_distribution(complete):
    write_edges("known.csv", TASK.edges[:60])
    assert (degrees_of(complete("-b", 12)) == 12).all()
    write_edges("like.csv", [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), ("a", "c")])
    write_edges("few.csv", np.arange(40).reshape(-1, 2))
    alike = complete("--degrees-like", "like.csv", known="few.csv")
    assert np.bincount(degrees_of(alike)).tolist() == [0, 0, 30, 30]
    assert degrees_of(complete("--power-law", 1.5)).max() > 20
    pd.read_csv("nodes.csv").assign(Ties=TASK.degrees).to_csv("nodes.csv", index=False)
    outcome = complete("-b", "ties")
    assert degrees_of(outcome).tolist() == TASK.degrees.tolist()
    assert "Ties:" not in outcome.err


def test_keep_filters_the_known_edges(complete):
    outcome = complete("--keep", 20, "--reference", "all.csv", known="all.csv")
    assert "(20 of 20 ranked)" in outcome.err
    assert TASK.is_edge(edges_of(outcome)).tolist() == [True] * 20
    assert outcome.frame["score"].is_monotonic_decreasing
    assert outcome.frame["score"].max() < 1
    assert "Predicted" not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--surveyed", "--missing", 0.2], "cannot be used together"),
        (["-b", 9, "--power-law", 2], "cannot be used together"),
        (["-b", 1], "more known edges than --degrees allows"),
        ([], "pass --new-nodes. If the list covers them"),
        (["-b", "size"], "no column 'size'"),
        (["-b", "a"], "whole number"),
        (["--degrees-like", "all.csv", "-o", "all.csv"], "would overwrite an input"),
    ],
)
def test_bad_input_is_one_message(complete, arguments, message):
    outcome = complete("-q", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
