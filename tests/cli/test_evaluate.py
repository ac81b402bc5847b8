from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from netinfer import Network
from netinfer.core.pair_space import PairSpace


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


@pytest.mark.parametrize("name", ["whole.csv", "whole.xlsx", "whole.graphml", "whole.gexf"])
@pytest.mark.parametrize("directed", [False, True])
def test_edges_marked_as_known_are_not_scored(run, name, directed):
    write(truth="a,b\nc,d\nb,d\n", known="a,b\n", other="b,d\n", both="a,b\nb,d\n")
    network = Network(
        [[0, 1], [0, 2], [2, 3]], [1, 0.6, 0.4], PairSpace.of(list("abcd"), directed=directed)
    )
    network.write(f"plain-{name}")
    network.is_known = np.array([True, False, False])
    network.write(name)

    def score(ranking, *more):
        return run("evaluate", ranking, "--reference", "truth.csv", *more)

    outcome = score(name)
    assert outcome.frame["precision"][0] == 0.5
    assert "Edges whose status is 'known', not scored: 1." in outcome.err
    assert outcome.out == score(f"plain-{name}", "--known", "known.csv").out
    assert outcome.out == score(name, "--where", "status=predicted").out
    assert (
        score(name, "--known", "other.csv").out == score(f"plain-{name}", "--known", "both.csv").out
    )


def test_a_status_column_without_known_edges_changes_nothing(run):
    write(ranking="from,to,status\na,b,open\na,c,closed\n", truth="a,b\nc,d\n")
    outcome = run("evaluate", "ranking.csv", "--reference", "truth.csv")
    assert outcome.frame["precision"][0] == 0.5
    assert "not scored" not in outcome.err


def test_marked_edges_follow_where_and_standard_input(run):
    write(truth="a,b\nc,d\nb,d\n")
    text = b"from,to,run,status\na,b,1,known\nc,d,1,predicted\nc,d,2,known\n"
    outcome = run("evaluate", "-", "--reference", "truth.csv", "--where", "run=1", stdin=text)
    assert outcome.frame.iloc[0][["precision", "recall"]].tolist() == [1, 0.5]


@pytest.mark.filterwarnings("always")
def test_a_table_that_lists_both_sides_gets_a_warning(run):
    write(ranking="from,to\np,x\nq,y\n", both="id\np\nq\nx\ny\n", first="id\np\nq\n")
    command = "evaluate", "ranking.csv", "--reference", "ranking.csv", "--two-mode", "-q", "--nodes"
    assert "also lists the second: 'x', 'y'" in run(*command, "both.csv").err
    assert run(*command, "first.csv").err == ""
