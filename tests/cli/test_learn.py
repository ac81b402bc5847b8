import re

import numpy as np
import pandas as pd
import pytest

from tests.metric.oracles import cliques

X, TRUTH, Y = cliques()
LABELS = np.array([f"{row:03}" for row in range(60)])


def edge_set(frame):
    return set(zip(frame["source"], frame["target"], strict=True))


def frame_of(matrix):
    return pd.DataFrame(LABELS[np.argwhere(np.triu(matrix == 1))], columns=["source", "target"])


@pytest.fixture
def learn(run):
    pd.DataFrame(X, LABELS, list("abcxyz")).to_csv("nodes.csv", index_label="id")
    frame_of(Y).to_csv("known.csv", index=False)
    return lambda *arguments: run("learn", "nodes.csv", "--known", "known.csv", *arguments)


def test_it_predicts_the_rest_and_says_how_well(learn):
    outcome = learn("--surveyed")
    assert outcome.status == 0
    assert edge_set(outcome.frame) == edge_set(frame_of(TRUTH))
    assert "Edges per node: 4, estimated" in outcome.err
    recalls = {name: float(value) for value, name in re.findall(r"(\d\.\d{3})  (.*)", outcome.err)}
    assert recalls["learned metric"] > 0.95
    assert recalls["Euclidean"] < recalls["Euclidean, standardised"] < 0.8
    assert recalls["random pairs"] == round(4 / 59, 3)
    assert "did not pay" not in outcome.err
    assert set(re.findall(r"%  (\w)", outcome.err)[:3]) == set("abc")


def test_it_says_when_learning_does_not_pay(learn):
    pd.DataFrame({"x": np.arange(60)}, LABELS).to_csv("nodes.csv", index_label="id")
    frame_of(np.eye(60, k=30)).to_csv("known.csv", index=False)
    summary = learn("--folds", 2, "--solver", "iid").err
    assert "0.000  learned metric" in summary
    assert "Learning did not pay here. --diagonal" in summary


def test_a_sample_of_the_edges_is_told_from_a_survey(learn):
    refusal = learn("--folds", 0)
    assert refusal.status == 2
    assert re.search("leave out 21 of the 60 nodes.*--surveyed.*--not-surveyed", refusal.err)
    frame_of(TRUTH).sample(frac=0.7, random_state=0).to_csv("known.csv", index=False)
    outcome = learn("--folds", 0)
    assert "Taken as a sample" in outcome.err
    assert edge_set(outcome.frame) == edge_set(frame_of(TRUTH))
    assert learn("--not-surveyed", "-q").out == outcome.out
    assert len(learn("--surveyed", "-q").frame) < 90
    frame_of(TRUTH).to_csv("known.csv", index=False)
    assert "120 known, 0 predicted.\nThe known pairs leave no room" in learn("--folds", 0).err


def test_listed_non_edges_stay_out(learn):
    ties = frame_of(TRUTH).assign(weight=1)
    ties.loc[0, "weight"] = 0
    ties.to_csv("known.csv", index=False)
    assert edge_set(learn("-q").frame) == edge_set(ties[1:])
    ties.assign(weight=0).to_csv("known.csv", index=False)
    assert "--known holds no edge" in learn().err


def test_a_survey_may_list_non_edges_too(learn):
    ties = frame_of(Y).assign(weight=1)
    ties.loc[0, "weight"] = 0
    ties.to_csv("known.csv", index=False)
    named = {*ties["source"], *ties["target"]}
    for arguments, is_survey in [(["--surveyed"], True), (["--not-surveyed"], False)]:
        predicted = edge_set(learn("-b", 6, "--predicted-only", "-q", *arguments).frame)
        assert len(predicted) > 68
        assert predicted.isdisjoint(edge_set(ties))
        assert any(map(named.issuperset, predicted)) != is_survey


def test_a_reference_scores_only_the_unknown_pairs(learn):
    frame_of(np.where(np.isnan(Y), TRUTH, 1 - TRUTH - np.eye(60))).to_csv("all.csv", index=False)
    summary = learn("--surveyed", "--reference", "all.csv", "--folds", 0, "--solver", "IID").err
    assert "Precision 1.000 (68 of 68" in summary


def test_options_reach_the_learner(learn):
    outcome = learn(
        "--surveyed", "-b", 6, "--structure", "top_k", "--solver", "iid", "--diagonal", "--folds", 0
    )
    assert len(outcome.frame) == 180
    assert "recall" not in outcome.err
    everything = learn("--surveyed", "--all-pairs", "-q")
    assert (len(everything.frame), everything.err) == (1770, "")


def test_one_known_edge_is_enough_to_predict_but_not_to_hold_out(learn):
    frame_of(Y).head(1).to_csv("known.csv", index=False)
    outcome = learn("--surveyed")
    assert len(outcome.frame) == 30
    assert "Too few edges" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-b", 60], "needs more than 60 nodes"), (["--folds", 1], "--folds")],
)
def test_bad_input_exits_with_one_message(learn, arguments, message):
    outcome = learn("--surveyed", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    "command", ["learn --surveyed --folds 0", "learn --surveyed --folds 0 --all-pairs", "infer"]
)
@pytest.mark.usefixtures("learn")
def test_known_edges_are_marked_and_so_are_no_hits(run, command):
    name, *options = command.split()
    frame_of(TRUTH).to_csv("truth.csv", index=False)
    run(name, "nodes.csv", "--known", "known.csv", *options, "-o", "found.csv")
    found = pd.read_csv("found.csv", dtype=str)
    assert edge_set(found[found["status"] == "known"]) == edge_set(frame_of(Y))
    score = "evaluate", "found.csv", "--reference", "truth.csv"
    assert run(*score).out == run(*score, "--known", "known.csv").out != ""
