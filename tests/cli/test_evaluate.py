from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from netinfer import Network


def write(**files):
    for name, text in files.items():
        Path(f"{name}.csv").write_text(text)


def test_scores_go_to_standard_output(run):
    write(ranking="source,target,rank,score\nb,c,2,9\na,b,1,-1\n", truth="a,b\na,c\n")
    outcome = run("evaluate", "ranking.csv", "--reference", "truth.csv", "--plot", "roc.png")
    scores = outcome.frame.iloc[0]
    assert scores[["auc", "precision", "recall"]].tolist() == [0.5, 0.5, 0.5]
    assert scores["average_precision"] == pytest.approx((1 + 2 / 3) / 2)
    assert Path("roc.png").read_bytes().startswith(b"\x89PNG")


def test_isolated_nodes_are_scored(run):
    write(ranking="a,b\n", truth="a,b\nb,c\n", nodes="node\na\nb\nc\nd\n")
    by_union = run("evaluate", "ranking.csv", "--reference", "truth.csv")
    assert by_union.frame["auc"][0] == 0.75
    assert "only the reference names, taken as unranked: 'c'" in by_union.err
    by_table = run("evaluate", "ranking.csv", "--reference", "truth.csv", "--nodes", "nodes.csv")
    assert "AUC 0.750" in by_table.err

    write(ranking="a,c\na,b\n")
    expected = roc_auc_score([0, 1, 1, 0, 0, 0], [2, 1, 0, 0, 0, 0])
    by_table = run("evaluate", "ranking.csv", "--reference", "truth.csv", "--nodes", "nodes.csv")
    Network([[0, 2], [0, 1]], [2, 1], "abcd").write("ranking.graphml")
    by_graph = run("evaluate", "ranking.graphml", "--reference", "truth.csv")
    assert by_table.frame["auc"][0] == by_graph.frame["auc"][0] == expected


def test_equal_and_negative_scores(run):
    write(ranking="from,to,score\na,b,1\na,c,1\na,d,1\nb,c,-2\nb,d,0\n", truth="a,b\nb,c\n")
    expected = roc_auc_score([1, 0, 0, 1, 0, 0], [1, 1, 1, -2, 0, -9])
    assert run("evaluate", "ranking.csv", "--reference", "truth.csv").frame["auc"][0] == expected


def test_files_with_no_label_in_common(run):
    write(ranking="a,b\n", truth="source,target\nx,y\n")
    outcome = run("evaluate", "ranking.csv", "--reference", "truth.csv")
    assert outcome.status == 2
    assert "no label in common" in outcome.err


def test_equal_ranks_tie_and_need_no_weights(run):
    write(ranking="from,to,rank,p,q\na,b,1,5,6\na,c,1,7,8\na,d,3,9,9\n", truth="a,b\nc,d\n")
    expected = roc_auc_score([1, 0, 0, 0, 0, 1], [3, 3, 1, 0, 0, 0])
    assert run("evaluate", "ranking.csv", "--reference", "truth.csv").frame["auc"][0] == expected


def test_known_pairs_are_not_scored(run):
    write(ranking="a,b\na,c\nc,d\n", truth="a,b\nc,d\n", known="a,b\n")
    outcome = run("evaluate", "ranking.csv", "--reference", "truth.csv", "--known", "known.csv")
    assert outcome.frame.iloc[0][["auc", "precision"]].tolist() == [0.75, 0.5]


@pytest.mark.filterwarnings("always")
def test_a_table_that_lists_both_sides_gets_a_warning(run):
    write(ranking="from,to\np,x\nq,y\n", both="id\np\nq\nx\ny\n", first="id\np\nq\n")
    command = "evaluate", "ranking.csv", "--reference", "ranking.csv", "--two-mode", "-q", "--nodes"
    assert "also lists the second: 'x', 'y'" in run(*command, "both.csv").err
    assert run(*command, "first.csv").err == ""
