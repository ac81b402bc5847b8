import re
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
        (["--where", "k=1", "--pair-attributes", "all.csv"], "no column 'k'"),
        (["--degrees-like", "all.csv", "-o", "all.csv"], "would overwrite an input"),
    ],
)
def test_bad_input_is_one_message(complete, arguments, message):
    outcome = complete("-q", *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


@pytest.mark.parametrize(("count", "n_rows"), [(0, 0), (7, 7), ("all", 60 * 59 // 2 - 220)])
def test_any_number_of_edges(complete, count, n_rows):
    outcome = complete("--edges", count, "--predicted-only", known="all.csv")
    assert len(edges_of(outcome)) == n_rows


def test_it_needs_no_table_and_explains_its_choices(complete, run):
    outcome = run("complete", "--known", "all.csv", "--edges", 3, "--explain")
    assert outcome.frame["status"].value_counts().to_dict() == {"known": 220, "predicted": 3}
    assert len(re.findall(r"0\.\d\d \(0\.\d\d to [01]\.\d\d\); ", outcome.err)) == 3


def test_a_direction_and_groups(complete):
    pd.read_csv("nodes.csv").assign(school=["x", "y"] * 30).to_csv("nodes.csv", index=False)
    arcs = TASK.edges[TASK.edges.sum(axis=1) % 2 == 0]
    write_edges("known.csv", np.vstack([arcs, arcs[10:, ::-1]]))
    options = "--directed", "--groups", "school", "--no-new-nodes", "--predicted-only"
    found = edges_of(complete(*options, "--edges", 40))
    assert not (found.sum(axis=1) % 2).any()
    assert sorted(found[:10, ::-1].tolist()) == sorted(arcs[:10].tolist())


@pytest.mark.parametrize("are_similarities", [False, True])
def test_two_sides(run, are_similarities):
    places = np.random.default_rng(0).random(70)
    names = np.array([f"{'dt'[at >= 40]}{at}" for at in range(70)])
    for file, side in ("drugs.csv", slice(40)), ("targets.csv", slice(40, 70)):
        near = pd.DataFrame(np.exp(-9 * abs(places[side] - places[side, None])), None, names[side])
        table = near if are_similarities else pd.DataFrame({file[:4]: places[side]})
        table.set_axis(names[side]).to_csv(file, index_label="id")
    edges = names[np.add(np.argwhere(abs(places[:40, None] - places[40:]) < 0.1), [0, 40])]
    write_edges("known.csv", np.delete(edges, np.s_[::10], axis=0))
    options = ["--partners", "targets.csv", "--predicted-only", "--edges", 10]
    options += ["--similarities"] * are_similarities
    found = run("complete", "drugs.csv", "--known", "known.csv", *options).frame
    assert len(found.merge(pd.DataFrame(edges, columns=["source", "target"]))) >= 8


def test_options_on_columns_reach_the_side_that_has_them(complete):
    pd.DataFrame({"room": [1, 2, 3] * 4}, [*"ABCDEFGHIJKL"]).to_csv("rooms.csv", index_label="id")
    write_edges("uses.csv", [(row, "ABCDEFGHIJKL"[row % 12]) for row in range(60)])
    options = "--partners", "rooms.csv", "--color", "room", "--plot", "uses.svg", "--type"
    outcome = complete(*options, "room=category", "--type", "a=ignored", known="uses.csv")
    assert re.search(r"Columns:\n  b: number.*room: category", outcome.err, re.DOTALL)
    assert ">room<" in Path("uses.svg").read_text("utf-8")
    assert "no column 'hall'" in complete(*options, "hall=category", known="uses.csv").err


def test_without_a_table_too_directions_are_kept_only_on_request(complete, run):
    write_edges("arcs.csv", TASK.edges, type="Directed")
    command = "complete", "--known", "arcs.csv", "--edges", 1
    assert "taken as undirected: 220" in run(*command).err
    assert "type" in run(*command, "--directed").frame


def test_other_nodes_bring_their_own_degrees(complete):
    table = pd.read_csv("nodes.csv").assign(ties=TASK.degrees)
    table.to_csv("nodes.csv", index=False)
    table.assign(id=table["id"] + 100, ties=[1, 3] * 30).to_csv("other.csv", index=False)
    found = edges_of(complete("--apply-to", "other.csv", "-b", "ties", known="all.csv"))
    assert np.bincount(found.ravel() - 100).tolist() == [1, 3] * 30


def test_attributes_of_pairs(complete):
    write_edges("known.csv", TASK.edges[20:])
    write_edges("calls.csv", TASK.edges, calls=3)
    found = edges_of(complete("--pair-attributes", "calls.csv", "--predicted-only", "--edges", 20))
    assert TASK.is_edge(found).all()


def test_a_model_is_applied_to_other_nodes(complete):
    other = planted_task(60, 220, seed=1)
    table = pd.DataFrame(other.table[:, :4], np.arange(100, 160), list("abcd"))
    table.to_csv("other.csv", index_label="id")
    found = edges_of(complete("--apply-to", "other.csv", "--edges", 50, known="all.csv"))
    assert other.is_edge(found - 100).mean() > 0.3


def test_a_forest_is_completed_to_a_tree(complete):
    write_edges("known.csv", np.arange(40).reshape(-1, 2))
    outcome = complete("--structure", "tree", "--new-nodes")
    assert (len(edges_of(outcome)), degrees_of(outcome).min()) == (59, 1)


def test_the_reference_judges_the_ranking_of_all_unknown_pairs(run, data_folder):
    nodes, edges = (data_folder / "highschool" / f"{part}.csv" for part in ("nodes", "edges"))
    pairs = np.unique(np.sort(pd.read_csv(edges).to_numpy()), axis=0)
    write_edges("known.csv", np.delete(pairs, np.s_[::5], axis=0))
    options = "--no-new-nodes", "--reference", edges
    assert run("complete", nodes, "--known", "known.csv", *options).auc > 0.92
