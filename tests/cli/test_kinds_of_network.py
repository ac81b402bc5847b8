"""Directions, groups and respondents, through the commands."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

LABELS = [f"n{row:02}" for row in range(40)]
#: Each node names the next two round a circle.
ARCS = [(LABELS[row], LABELS[(row + step) % 40]) for row in range(40) for step in (1, 2)]


def save(name, arcs):
    pd.DataFrame(arcs, columns=["source", "target"]).to_csv(name, index=False)


def arcs_of(outcome):
    return list(zip(outcome.frame["source"], outcome.frame["target"], strict=True))


@pytest.fixture(autouse=True)
def nodes(run):
    angles = np.arange(40) / 40 * 2 * np.pi
    columns = {"x": np.cos(angles), "y": np.sin(angles), "team": ["a", "b"] * 20, "asks": 2}
    pd.DataFrame(columns, LABELS).to_csv("nodes.csv", index_label="id")
    save("arcs.csv", ARCS)


def test_infer_stays_within_groups(run):
    arcs = arcs_of(run("infer", "nodes.csv", "--columns", "x,y", "--groups", "team", "--edges", 40))
    assert {(int(target[1:]) - int(source[1:])) % 40 for source, target in arcs} <= {2, 38}
    assert len(arcs) == 40


def test_a_reversed_ranking_is_right_only_without_directions(run):
    save("reversed.csv", [arc[::-1] for arc in ARCS])
    assert run("evaluate", "reversed.csv", "--reference", "arcs.csv").auc == 1
    assert run("evaluate", "reversed.csv", "--reference", "arcs.csv", "--directed").auc < 0.5
    assert (
        run(
            "evaluate", "arcs.csv", "--reference", "arcs.csv", "--directed", "--shuffle", "pairs"
        ).auc
        == 1
    )


def test_evaluate_scores_only_the_pairs_within_groups(run):
    save("within.csv", ARCS[1::2])
    arguments = "evaluate", "within.csv", "--reference", "arcs.csv", "--nodes", "nodes.csv"
    assert run(*arguments).auc < 0.8
    assert run(*arguments, "--groups", "team").auc == 1


def test_learn_keeps_the_respondents_answers_and_predicts_the_others(run):
    save("known.csv", ARCS[:60])
    Path("asked.txt").write_text("\n".join(LABELS[:30]))
    options = "--columns", "x,y", "--respondents", "asked.txt", "--directed", "-b", "asks"
    arcs = arcs_of(run("learn", "nodes.csv", "--known", "known.csv", *options))
    assert {arc for arc in arcs if arc[0] in LABELS[:30]} == set(ARCS[:60])
    assert sorted(source for source, _ in arcs) == sorted(LABELS * 2)
