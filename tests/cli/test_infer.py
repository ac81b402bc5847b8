import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netinfer
from netinfer import KnownPairs, NetHSIC
from netinfer.cli.commands.infer import infer
from netinfer.datasets import WORLD_BORDERS
from netinfer.nethsic.attribute_kernels import TEXT_KERNELS
from netinfer.nethsic.node_kernels import NODE_KERNELS

ALL_PAIRS = ["--kernel", "random_walk", "--edges", "all"]


@pytest.fixture
def table(run):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(12, 1))
    frame = pd.DataFrame(
        factor + 0.2 * rng.normal(size=(12, 4)), list("abcdefghijkl"), list("wxyz")
    )
    frame["team"] = rng.integers(0, 3, 12)
    frame.to_csv("nodes.csv")
    return frame


@pytest.mark.parametrize(
    ("arguments", "parameters"),
    [
        ("", {}),
        ("--edges 5 --search backward", {"n_edges": 5, "search": "backward"}),
        ("--search anneal --seed 3", {"search": "anneal", "random_state": 3}),
        ("--edges significance", {"n_edges": "significance"}),
        ("--edges Significance --alpha 0.2", {"n_edges": "significance", "alpha": 0.2}),
        (
            "--search anneal --search-param n_steps=9 --search-param n_restarts=1",
            {"search": "anneal", "search_params": {"n_steps": 9, "n_restarts": 1}},
        ),
        (
            "--kernel Common-Neighbors --search swap",
            {"node_kernel": "common_neighbors", "search": "swap"},
        ),
        ("--type x,team=Category", {"column_types": {"x": "category", "team": "category"}}),
        (
            "--attribute-kernel x,Y=rbf --attribute-kernel laplacian --attribute-param gamma=2 "
            "--attribute-param y:gamma=0.1",
            {
                "attribute_kernel": {("x", "y"): "rbf", ("w", "z", "team"): "laplacian"},
                "attribute_kernel_params": {"gamma": 2, ("x", "y"): {"gamma": 0.1}},
            },
        ),
        ("--hubs low --max-degree 5", {"hubs": "low", "max_degree": 5}),
        (
            "--columns w --attribute-kernel x=rbf",
            {"attribute_kernel": {"x": "rbf", "w": "linear"}},
        ),
        ("--no-standardize --jobs 1", {"standardize": False}),
        ("--type TEAM=category", {"column_types": {"team": "category"}}),
        ("--type team=ignored", {"column_types": {"team": "ignored"}}),
        (
            "--kernel p_step --kernel-param p=2",
            {"node_kernel": "p_step", "node_kernel_params": {"p": 2}},
        ),
        (
            "--attribute-kernel rbf --attribute-param gamma=0.3",
            {"attribute_kernel": "rbf", "attribute_kernel_params": {"gamma": 0.3}},
        ),
        (
            "--role X,y=size --role team=contrast",
            {"column_roles": {"x": "size", "y": "size", "team": "contrast"}},
        ),
        ("--role contrast", {"column_roles": "contrast"}),
        (
            "--attribute-kernel team=delta",
            {"attribute_kernel": dict.fromkeys("wxyz", "linear") | {"team": "delta"}},
        ),
    ],
)
def test_options_reach_the_estimator(run, table, arguments, parameters):
    outcome = run("infer", "nodes.csv", *arguments.split())
    model = NetHSIC(**{"random_state": 0} | parameters).fit(table)
    assert len(model.network_.edges) > 0
    pd.testing.assert_frame_equal(outcome.frame, model.network_.to_frame(), check_dtype=False)
    assert all(line in outcome.err for line in model.summary() if "roles" not in line)
    assert "  w: number\n" in outcome.err


def test_every_parameter_and_kernel_has_an_option(run):
    options = {option.name for option in infer.params}
    assert set(NetHSIC().get_params()) - options == {"progress", "random_state"}
    assert {*NODE_KERNELS, *TEXT_KERNELS} <= set(re.findall(r"\w+", run("infer", "--help").out))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--edges 1,000", "--edges is 1,000, but 12 nodes have only 66 pairs"),
        ("--edges 0", "not a whole number above 0"),
        ("--edges 9 --max-degree 1", "with --max-degree at most 6 fit"),
        ("--max-degree 1.5", "neither a whole number of at least 0 nor a column"),
        ("--max-degree x", "Column 'x' must hold a whole number"),
        ("--kernel degre", "Unknown --kernel 'degre'"),
        (
            "--kernel closeness --hubs high",
            "--hubs high applies to the auto and degree kernels only",
        ),
        ("--type team=category --role team=size", "no column of plain numbers"),
        ("--role x=size --kernel degree", "--role applies to the auto kernel only"),
        ("--attribute-kernel chi2", "Pass --no-standardize"),
        ("--attribute-param x:gamma=1", "add --attribute-kernel x=NAME"),
        ("--attribute-param gamma=high", "'high' is not a number"),
        ("--alpha 0.1", "only with --edges significance"),
        ("--columns n_edges", "no column 'n_edges'"),
        ("--columns teem", "Did you mean 'team'?"),
        ("--reference nodes.csv", "both the table of nodes and a network"),
    ],
)
def test_messages_speak_of_options(run, table, arguments, message):
    outcome = run("infer", "nodes.csv", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err.splitlines()[-1]


def test_a_column_of_degree_limits_is_no_attribute(run, table):
    outcome = run("infer", "nodes.csv", "--columns", "w,x", "--max-degree", "Team")
    network = NetHSIC(max_degree=table["team"]).fit(table[["w", "x"]]).network_
    pd.testing.assert_frame_equal(outcome.frame, network.to_frame(), check_dtype=False)
    n_full = sum(network.adjacency.sum(axis=1) == table["team"])
    assert f"reached --max-degree: {n_full} of 12" in outcome.err


def test_possible_codes_are_pointed_out(run, table):
    assert "pass --type team=category" in run("infer", "nodes.csv").err
    assert "codes" not in run("infer", "nodes.csv", "--type", "team=number").err


def test_noise_gets_no_edges_and_the_reason(run):
    pd.DataFrame(np.random.default_rng(1).normal(size=(30, 4))).to_csv("noise.csv")
    outcome = run("infer", "noise.csv", "--edges", "significance")
    assert outcome.frame.empty
    assert "No edges were inferred" in outcome.err


def test_known_pairs_are_not_scored(run):
    Path("nodes.csv").write_text("n,x\na,0\nb,1\nc,5\nd,8\n")
    Path("known.csv").write_text("source,target\na,d\n")
    Path("true.csv").write_text("source,target\na,d\nb,c\n")
    outcome = run(
        "infer", "nodes.csv", *ALL_PAIRS, "--known", "known.csv", "--reference", "true.csv"
    )
    assert outcome.auc == 0.5  # Of the other four pairs, ab and cd come before bc.
    assert "Known edges, which come first: 1." in outcome.err


def test_nodes_and_networks_in_one_workbook(run):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"name": list("abc"), "x": [0, 1, 5]}).to_excel(book, sheet_name="People")
        for sheet, target in {"Edges": "b", "Far apart": "c"}.items():
            pd.DataFrame({"from": ["a"], "to": [target]}).to_excel(book, sheet_name=sheet)
    arguments = ["infer", "book.xlsx", *ALL_PAIRS, "--reference"]
    assert run(*arguments, "book.xlsx").auc == 1
    assert run(*arguments, "book.xlsx:far apart").auc == 0
    assert "no sheet 'Foes'" in run(*arguments, "book.xlsx:Foes").err
    assert "overwrite" in run("infer", "book.xlsx:People", "-o", "book.xlsx").err


def test_labels_in_another_column(run):
    Path("nodes.csv").write_text("n,who,x\n1,Al,0\n2,Bo,1\n3,Cy,5\n")
    Path("true.csv").write_text("from,to\nAl,Bo\n")
    arguments = ["infer", "nodes.csv", *ALL_PAIRS, "--reference", "true.csv"]
    assert "name it with --id" in run(*arguments).err
    assert run(*arguments, "--id", "who").auc == 1


def test_known_pairs(run, table):
    best = run("infer", "nodes.csv").frame.iloc[0]
    Path("known.csv").write_text(f"k,l,1\nk,stranger,1\n{best.source},{best.target},0\n")
    outcome = run("infer", "nodes.csv", "--known", "known.csv")
    known = KnownPairs([("k", "l")], [(best.source, best.target)])
    expected = NetHSIC().fit(table, known).network_.to_frame()
    expected["status"] = ["known", *["predicted"] * (len(expected) - 1)]
    pd.testing.assert_frame_equal(outcome.frame, expected, check_dtype=False)
    assert "match no node: 'stranger'" in outcome.err


def test_a_precomputed_kernel(run, table):
    (table @ table.T).iloc[:, ::-1].to_csv("kernel.csv")
    outcome = run("infer", "kernel.csv", "--attribute-kernel", "precomputed", *ALL_PAIRS)
    expected = run("infer", "nodes.csv", "--no-standardize", *ALL_PAIRS)
    pd.testing.assert_frame_equal(outcome.frame, expected.frame)


def test_sequences_beside_names(run):
    Path("nodes.csv").write_text(
        "node,name,sequence\na,Al,MKVLAAG\nb,Bo,WWYHHPQ\nc,Cy,MKVLAAC\nd,Di,CCDEFST\n"
    )
    options = ["--attribute-kernel", "sequence=spectrum", "--kernel", "random_walk", "--edges", 1]
    assert run("infer", "nodes.csv", *options).frame.iloc[0, :2].tolist() == ["a", "c"]


@pytest.mark.parametrize("choice", ["tags=words", "words --columns tags"])
def test_words_that_look_like_numbers(run, choice):
    Path("nodes.csv").write_text("node,tags\na,19 811\nb,19 812\nc,811 19\nd,20 500\n")
    outcome = run("infer", "nodes.csv", *ALL_PAIRS, "--attribute-kernel", *choice.split())
    assert outcome.frame.iloc[0, :2].tolist() == ["a", "c"]


def test_a_file_and_a_picture(run, table):
    outcome = run("infer", "nodes.csv", "-o", "out.graphml", "--plot", "out.svg")
    assert (outcome.status, outcome.out) == (0, "")
    assert len(netinfer.read_network("out.graphml").edges) == 24
    assert "<svg" in Path("out.svg").read_text("utf-8")


def test_labels_are_not_positions(run):
    Path("nodes.csv").write_text("id,x\n30,0\n2,1\n1,5\n10,7\n")
    Path("true.csv").write_text("1,10\n1,2\n30,2\n")
    assert run("infer", "nodes.csv", *ALL_PAIRS, "--reference", "true.csv").auc == 1


def test_labels_are_written_back_as_typed(run):
    outcome = run("infer", "-", "--edges", "all", stdin=b"id,x\nNA,1\n007,2\n7,4\n")
    pairs = {frozenset(line.split(",")[:2]) for line in outcome.out.splitlines()[1:]}
    assert pairs == set(map(frozenset, [("NA", "007"), ("NA", "7"), ("007", "7")]))


def test_nodes_that_the_reference_never_names_are_scored(run):
    Path("true.csv").write_text("a,b\n")
    outcome = run(
        "infer", "-", *ALL_PAIRS, "--reference", "true.csv", stdin=b"n,x\na,0\nb,1\nc,5\nd,7\n"
    )
    assert "All 6 pairs are ranked" in outcome.err
    assert "isolated: 'c', 'd'" in outcome.err


def test_world_borders_as_it_stands(run):
    folder = WORLD_BORDERS
    options = ["--columns", "continent,cap_lat,cap_lon", "--reference", folder / "borders.csv"]
    outcome = run("infer", folder / "nodes.csv", *ALL_PAIRS, *options)
    assert outcome.auc >= 0.90
    assert outcome.frame[["source", "target"]].eq("NA").to_numpy().sum() == 251


@pytest.mark.parametrize("columns", ["cap_lat,cap_lon", "continent,cap_lat,cap_lon"])
def test_shared_blanks_do_not_fill_the_top(run, columns):
    path = WORLD_BORDERS / "nodes.csv"
    blank = netinfer.read_table(path).query("cap_lat.isna()").index
    top = run("infer", path, *ALL_PAIRS, "--columns", columns).frame[:331]
    by_chance = 331 * (32 * 31) / (252 * 251)
    assert top[["source", "target"]].isin(blank).all(axis=1).sum() <= by_chance


def test_the_summary_says_how_each_column_was_read(run):
    summary = run("infer", WORLD_BORDERS / "nodes.csv").err
    for line in ("name: left out", "population: number", "continent: category (7", "(32 blank)"):
        assert line in summary


def test_the_demo_prints_a_command_that_does_the_same(run):
    demo = run("demo")
    command = shlex.split(demo.out.splitlines()[-1], posix=os.name == "posix")
    assert command[:2] == ["netinfer", "infer"]
    again = run(*command[1:])
    assert demo.auc == again.auc >= 0.90
    assert demo.err.endswith(again.err)
    run("demo", "-q", "-o", "demo.csv")
    assert Path("demo.csv").read_text("utf-8") == again.out


def test_spellings_of_a_group_are_one_unless_it_is_declared(run):
    Path("staff.csv").write_text("id,team,age\na,Red,30\nb,red,31\nc,Red,50\nd,Tan,40\ne,Tan,41\n")
    command = "infer", "staff.csv", "--groups", "team", "--edges", "all"
    assert len((outcome := run(*command)).frame) == 4
    assert "'red' read as 'Red'" in outcome.err
    assert len(run(*command, "--type", "team=category").frame) == 2


def test_spellings_of_a_date_are_one_group(run):
    days = ["2024-03-01", "1 March 2024", "01/03/2024", "2024-01-03", "3 Jan 2024"]
    Path("visits.csv").write_text(
        "id,day,age\n" + "".join(f"n{row},{day},{row}\n" for row, day in enumerate(days))
    )
    command = "infer", "visits.csv", "--groups", "day", "--edges", "all"
    assert "--date-order" in run(*command).err
    for order, partners in ("dmy", {"n0", "n1"}), ("mdy", {"n3", "n4"}):
        edges = run(*command, "--date-order", order).frame[["source", "target"]].to_numpy()
        assert len(edges) == 4
        assert set(edges[(edges == "n2").any(axis=1)].flat) == {"n2", *partners}


def test_groups_of_one_are_named_as_the_cause_of_no_edges(run, table):
    outcome = run("infer", "nodes.csv", "--groups", "w")
    assert outcome.frame.empty
    assert "--groups, --max-degree or --known leave no pair" in outcome.err


@pytest.mark.filterwarnings("always")
def test_predictions_do_not_pass_silently_for_known_edges(run, table):
    Path("whole.csv").write_text("source,target,status\na,b,known\nc,d,predicted\n")
    command = "infer", "nodes.csv", "--known", "whole.csv"
    assert "marks 1 of its edges as predicted" in run(*command).err
    assert "as predicted" not in run(*command, "--where", "status=known").err
