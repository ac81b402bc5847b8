from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics.pairwise import haversine_distances

POINTS = "id,x,wants\nNA,0,1\n007,9,2\n7,1,2\nd,11,1\n"
WEIGHTS = "source,target,weight\na,b,-2\nb,c,6\nc,d,-3\nd,a,0\n"


def edges(outcome):
    assert outcome.status == 0, outcome.err
    return [tuple(row) for row in outcome.frame[["source", "target", "score"]].to_numpy()]


@pytest.fixture(autouse=True)
def files(run):
    Path("points.csv").write_text(POINTS)
    Path("weights.csv").write_text(WEIGHTS)


def test_points_keep_their_labels(run):
    outcome = run("match", "points.csv", "-b", 1, "--columns", "x", "--verify")
    assert edges(outcome) == [("NA", "7", 1), ("007", "d", 4)]
    assert "Least total sqeuclidean distance: 5." in outcome.err
    assert "proof of optimality holds" in outcome.err


@pytest.mark.parametrize("columns", [(), ("--columns", "x")])
def test_a_column_of_degrees_is_not_a_coordinate(run, columns):
    outcome = run("match", "points.csv", "-b", "Wants", "--metric", "Euclidean", *columns)
    assert edges(outcome) == [("NA", "7", 1), ("007", "d", 2), ("007", "7", 8)]


def test_known_pairs_are_left_out_of_the_scores(run):
    Path("known.csv").write_text("from,to\nNA,7\n")
    Path("true.csv").write_text("from,to\nNA,7\nNA,d\n")
    arguments = ["match", "points.csv", "-b", 1, "--columns", "x", "--known", "known.csv"]
    # The one open edge ties with three of the four open non-edges, and is behind the other.
    assert run(*arguments, "--reference", "true.csv").auc == 0.375
    all_known = run(*arguments, "--reference", "known.csv")
    assert all_known.status == 2
    assert "Least total" not in all_known.err


def test_an_odd_sum_names_the_short_node(run):
    outcome = run("match", "-", "-b", 1, stdin=b"id,x\na,0\nb,50\nc,1\n")
    assert edges(outcome) == [("a", "c", 1)]
    assert "'b' is one edge short" in outcome.err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), [("b", "c", 6), ("a", "d", 0)]),
        (("--minimize",), [("c", "d", -3), ("a", "b", -2)]),
        (("--minimize", "--min-degree", 0), [("c", "d", -3), ("a", "b", -2)]),
    ],
)
def test_weights_of_zero_and_below_are_edges(run, options, expected):
    assert edges(run("match", "--weights", "weights.csv", "-b", 1, *options)) == expected


def test_known_edges_are_forced(run):
    Path("known.csv").write_text("source,target\nb,a\n")
    outcome = run("match", "--weights", "weights.csv", "-b", 1, "--known", "known.csv")
    assert edges(outcome) == [("a", "b", -2), ("c", "d", -3)]


def test_nodes_give_the_degrees_for_weights(run):
    Path("nodes.csv").write_text("id,seats\nd,1\nc,2\nb,1\na,0\nalone,0\n")
    outcome = run("match", "nodes.csv", "--weights", "weights.csv", "-b", "seats")
    assert edges(outcome) == [("c", "b", 6), ("d", "c", -3)]
    assert "among 5 nodes" in outcome.err


def test_a_matrix_of_weights(run):
    matrix = b",p,q,r,s\np,100,3,1,2\nq,3,100,2,1\nr,1,2,100,4\ns,2,1,4,100\n"
    outcome = run("match", "--weights", "-", "-b", 1, stdin=matrix)
    assert edges(outcome) == [("r", "s", 4), ("p", "q", 3)]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("-b 1", "", "Give a table of NODES, or --weights"),
        ("points.csv -b 1.5", "", "neither a whole number"),
        ("points.csv -b -1", "", "neither a whole number"),
        ("points.csv -b many", "", "no column 'many'"),
        ("points.csv -b 4", "", "fewer possible neighbours"),
        ("points.csv -b 1 --min-degree 2", "", "--min-degree exceeds"),
        ("points.csv -b 1 --metric nearest", "", "metric"),
        ("--weights weights.csv -b seats", "", "there is no NODES"),
        ("--weights weights.csv -b 1 --metric cosine", "", "no use with --weights"),
        ("--weights weights.csv -b 1 --columns x", "", "--columns needs a table"),
        ("- -b 1 --metric haversine", "id,x\na,1\nb,2\n", "LATITUDE,LONGITUDE"),
        ("- -b 1 --metric haversine", "id,Lng,Lat\na,9,50\nb,8,40\n", "--columns Lat,Lng"),
        ("- -b 1 --metric haversine", "id,u,v\na,91,5\nb,8,4\n", "out of range: 'a'"),
        ("- -b 1 --metric haversine", "id,u,v\na,50,5\nb,8,\nc,9,7\n", "have blanks: 'b'"),
        ("- -b k", "id,x,k\na,1,1\nb,2,\nc,4,1\n", "does not for 'b'"),
        ("- -b k", "id,x,k\na,1,u\nb,2,v\nc,4,u\n", "'k'"),
        ("--weights - -b 1", "source,target,weight\na,b,1\nb,a,2\n", "has both 1 and 2"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, stdin, message):
    outcome = run("match", *arguments.split(), "-q", stdin=stdin.encode())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1


CITIES = "id,lat,lon,people\na,0,0,1000\nb,0,1,900000\nc,50,50,1100\nd,50,51,900100\n"


@pytest.mark.parametrize(
    ("options", "partner"),
    [
        ("--standardize", "b"),
        ("--no-standardize", "c"),
        ("--metric seuclidean", "b"),
        ("--columns lat,lon", "b"),
        ("--columns people", "c"),
    ],
)
def test_a_dominant_column_needs_a_choice(run, options, partner):
    refusal = run("match", "-", "-b", 1, stdin=CITIES.encode())
    assert (refusal.status, refusal.out) == (2, "")
    assert all(word in refusal.err for word in ("'people'", "--standardize", "--no-standardize"))
    outcome = run("match", "-", "-b", 1, *options.split(), stdin=CITIES.encode())
    assert ("a", partner) in [edge[:2] for edge in edges(outcome)]


@pytest.fixture
def sides(run):
    Path("cases.csv").write_text("id,age,sex\n1,30,f\n2,41,m\n3,80,m\n")
    Path("controls.csv").write_text("id,sex,age,uses\n1,m,30,2\n2,f,33,1\n3,m,45,2\n")
    Path("fit.csv").write_text(",x,y,z\np,0,2,5\nq,2,1,\n")
    Path("fit_list.csv").write_text("source,target,weight\np,p,0\np,q,2\nq,p,2\nq,q,1\n")


@pytest.mark.usefixtures("sides")
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--columns age", [("1", "1", 0), ("2", "2", 64), ("3", "3", 1225)]),
        ("--columns age --capacity uses", [("1", "1", 0), ("2", "3", 16), ("3", "3", 1225)]),
        ("--columns age --caliper 20 --partial", [("1", "1", 0), ("2", "3", 16)]),
        ("--groups sex --capacity uses", [("1", "2", 9), ("2", "3", 16), ("3", "3", 1225)]),
        (
            "--groups sex --capacity uses --min-load 1",
            [("1", "2", 9), ("2", "1", 121), ("3", "3", 1225)],
        ),
    ],
)
def test_matching_to_another_table(run, options, expected):
    outcome = run("match", "cases.csv", "--to", "controls.csv", "--verify", *options.split())
    assert edges(outcome) == expected
    assert ("Left without any: '3'" in outcome.err) == ("--partial" in options)


@pytest.mark.usefixtures("sides")
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("fit.csv", [("p", "z", 5), ("q", "x", 2)]),
        ("fit.csv --minimize", [("p", "x", 0), ("q", "y", 1)]),
        ("fit_list.csv --capacity 1 --minimize", [("p", "p", 0), ("q", "q", 1)]),
        ("fit_list.csv --directed -b 1", [("p", "q", 2), ("q", "p", 2)]),
    ],
)
def test_weights_with_sides_or_directions(run, options, expected):
    assert sorted(edges(run("match", "--verify", "--weights", *options.split()))) == expected


def test_points_with_directions(run):
    outcome = run("match", "-", "-b", 1, "--directed", stdin=b"id,x\na,0\nb,1\nc,3\n")
    sources, targets, distances = map(sorted, zip(*edges(outcome), strict=True))
    assert (sources, targets, distances) == ([*"abc"], [*"abc"], [1, 4, 9])


@pytest.mark.usefixtures("sides")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cases.csv --columns age", "Missing option '-b'"),
        ("cases.csv --to controls.csv", "only one has 'uses'"),
        ("cases.csv --to controls.csv --columns age --caliper 20", "enough edges: '3'"),
        ("cases.csv --to controls.csv --directed", "--directed has no use with --to"),
        ("cases.csv -b 1 --capacity 2", "--capacity needs a second side"),
        ("--weights fit.csv --to controls.csv", "--to needs a table of NODES"),
        ("--weights fit.csv --caliper 1", "--caliper has no use with --weights"),
        ("--weights fit.csv --min-load 2", "--min-load exceeds --capacity"),
    ],
)
def test_bad_sides_get_one_message(run, arguments, message):
    outcome = run("match", *arguments.split(), "-q")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_column_of_distances_is_minimised(run):
    routes = b"from,to,distance\na,b,1\nc,d,2\nb,c,8\na,d,9\n"
    assert edges(run("match", "--weights", "-", "-b", 1, stdin=routes)) == [
        ("a", "b", 1),
        ("c", "d", 2),
    ]


def test_places_are_in_degrees_and_their_distances_in_kilometres(run):
    places = [(-17, 179), (-17, -179), (-17, 170), (-10, 160)]
    rows = [f"{at},Isle {'ABCD'[at]},{lat},{lon}\n" for at, (lat, lon) in enumerate(places)]
    Path("isles.csv").write_text("".join(["id,name,lat,lon\n", *rows]))
    km = 6371.0088 * haversine_distances(np.radians(places))
    command = "match", "isles.csv", "-b", 1, "--metric", "haversine", "--verify"
    outcome = run(*command)
    near, far = (("0", "1", pytest.approx(km[0, 1])), ("2", "3", pytest.approx(km[2, 3])))
    assert edges(outcome) == [near, far]
    assert f"in km: {km[0, 1] + km[2, 3]:,.3f}"[:-1] in outcome.err
    assert edges(run(*command, "--caliper", 300, "--partial")) == [near]


@pytest.mark.filterwarnings("always")
def test_places_that_fit_radians_are_read_so_with_a_warning(run):
    places = b"id,lat,lon\na,0.8,0.1\nb,0.9,-2\n"
    outcome = run("match", "-", "-b", 1, "--metric", "haversine", "-q", stdin=places)
    assert "could be in radians" in outcome.err
    assert edges(outcome)[0][2] == pytest.approx(haversine_distances([[0.8, 0.1], [0.9, -2]])[0, 1])


@pytest.mark.usefixtures("sides")
def test_sides_that_share_labels_keep_their_own_colours(run):
    Path("controls.csv").write_text("id,age,sex\n1,30,x\n2,33,x\n3,45,x\n")
    options = "--columns", "age", "--color", "sex", "--plot", "pairs.svg"
    assert run("match", "cases.csv", "--to", "controls.csv", *options).status == 0
    assert all(f">{level}<" in Path("pairs.svg").read_text("utf-8") for level in "fmx")


@pytest.mark.parametrize("cells", ["Male Female female male", "1 22 22.0 1.0", "1.1 1.10 1.10 1.1"])
def test_two_tables_may_spell_a_group_differently(run, cells):
    a, b, p, q = cells.split()
    Path("cases.csv").write_text(f"id,sex,age\na,{a},30\nb,{b},50\n")
    Path("controls.csv").write_text(f"id,sex,age\np,{p},31\nq,{q},49\n")
    pairs = run("match", "cases.csv", "--to", "controls.csv", "--groups", "sex").frame
    assert dict(zip(pairs["source"], pairs["target"], strict=True)) == {"a": "q", "b": "p"}
