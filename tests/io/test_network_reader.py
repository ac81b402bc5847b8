import io
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import Network, evaluate, read_network
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.io.network_reader import read_edge_table

pytestmark = pytest.mark.usefixtures("either_size")

AWKWARD = ["NA", "007", "7", "=1+1", "'=x", "-a", "<b>&amp;", 'say "hi"', "José", "a,b", "alone"]


def read(text, nodes=None, **options):
    return read_network(io.BytesIO(text.encode()), nodes, **options)


def weights(network):
    ends = ("".join(sorted(map(str, pair))) for pair in network.nodes[network.edges])
    return dict(zip(ends, network.scores, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "source,target\na,b\nb,c\n",
        "a,b\nb,c\n",
        "a b\nc  b\n",
        "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\na\tb\nb\tc\n",
        "% sym unweighted\na b\nb c\n",
        "person,friend\na,b\nb,c\n",
        "Friends, 2024\nsource,target\na,b\nb,c\n",
        "Friends of the club\na b\nb c\n",
        "node1;node2\na;b\nb;c\n",
        "Id,Type,Target,Source\n0,Undirected,a,b\n1,Undirected,b,c\n",
        '"","V1","V2"\n"1","a","b"\n"2","b","c"\n',
        "Friends,\n\nfrom,to\na,b\nb,a\nb,c\nc,c\n",
        "who,whom,weight\na,b,yes\nb,c,yes\na,c,no\n",
        "who,whom,friends\na,b,yes\nb,c,no\n",
        "a b 0\nb c 7\n",
        "a b\n# a comment here\nb c\n# the end\n",
        "TF\tTarget\tMode\na\tb\tup\nb\tc\tdown\n",
        "a b 1\nb c 1\na c 0\n",
        "a b {}\nb c {'colour': 'red', 'size': 2}\n",
        ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n",
        "node,c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n",
        "a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        ",a,b,c\na,-,x,\nb,,-,x\nc,,,-\n",
        "a -> b\nb -> c\n",
        "source,target,key\na,b,0\nb,c,0\n",
        "a,b,\nb,c,work\nc,b,home\n",
        "source,target,label\na,b,1\nb,c,1\na,c,0\n",
        "source,target,weight\n,,(calls)\na,b,1\nb,c,1\n",
        ",A,B,C\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        "c,b,a,\n0,1,0,a\n1,0,1,b\n0,1,0,c\n",
        ",a,b,c,remark\na,0,1,0,new\nb,1,0,1,\nc,0,1,0,left\nTotal,1,2,1,\n",
        ",a,b,c,Total\na,0,1,0,1\nb,1,0,1,2\nc,0,1,0,1\nTotal,1,2,1,4\n",
        "\ta\tb\tc\na\nb\t1\nc\t0\t1\n",
    ],
)
def test_forms_of_the_same_path(text):
    assert weights(read(text)) == {"ab": 1, "bc": 1}


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\na,b,1.5\nb,c,1200\na,c,0\nb,a,0.5\n",
        "from;to;value\na;b;1,5\nb;c;1.200\n",
        "# from to weight time\na b 1.5 1700000000\nb c 1200 1700000001\n",
        "left,right,count\na,b,1.5\nb,c,1200\nTotal,,1201.5\n",
        "a b {'weight': 1.5} \rb c {'x': 1, 'weight': np.float64(1200.0)}\r",
        ";a;b;c\na;0;1,5;0\nb;0;0;1200\nc;-1;0;0\n",
    ],
)
def test_weights_rank_the_edges(text):
    assert list(weights(read(text)).items()) == [("bc", 1200), ("ab", 1.5)]


@pytest.mark.parametrize(
    "text",
    [
        "of,the\nin,a\nfrom,to\nto,be\n",
        "of,the,5\nfrom,to,3\nin,a,2\n",
        "#a #b\n#b #c\n#c #d\n",
        "#me #too\nx #c\n",
        "a,b\nb,c\n\nGene,d\nd,7\n",
        "a,b,3\nb,c,2\nNote:x,b,1\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*Line 1 is taken as an edge")
def test_no_edge_is_taken_for_a_title_or_a_note(text):
    network = read(text)
    lines = {frozenset(line.replace(",", " ").split()[:2]) for line in text.splitlines() if line}
    assert set(map(frozenset, network.nodes[network.edges])) == lines


def test_a_matrix_with_number_labels():
    network = read(",1,2\n1,0,1\n2,1,0\n")
    assert network.nodes[network.edges].tolist() == [["1", "2"]]


def test_short_edge_lists_shaped_like_a_matrix():
    network = read("1,2,3\n2,3,1\n3,1,2\n4,1,1\n", weight=3)
    assert weights(network) == {"12": 3, "23": 1, "13": 2, "14": 1}
    assert weights(read("1,2,3\n3,2,1\n2,4,1\n", weight=3)) == {"12": 3, "23": 1, "24": 1}


def test_the_nodes_tell_a_header_from_an_edge():
    assert weights(read("boss,worker\na,b\n", ["a", "b"])) == {"ab": 1}
    assert weights(read("from,to\na,b\n", ["a", "b", "from", "to"])) == {"fromto": 1, "ab": 1}
    assert weights(read("boss,worker\n1,2\n")) == {"12": 1}
    assert weights(read("n1,n2\nn3,n4\n")) == {"n1n2": 1, "n3n4": 1}


@pytest.mark.parametrize(
    "text",
    [
        "a\tpp\tb\nb\tpp\tc\n",
        "0,a,b\n1,b,c\n",
        "year,who,whom\n2020,a,b\n2021,b,c\n",
        "count,who,whom\n1,a,b\n1,b,c\n0,a,c\n",
        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n",
        "A,B\nb,C\n",
    ],
)
def test_the_nodes_show_where_the_labels_are(text):
    assert weights(read(text, list("abc"))) == {"ab": 1, "bc": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,age\na,31\nb,45\n", "not an edge list: column 'age'"),
        ("source,weight\na,1\nb,2\n", "not an edge list: column 'weight'"),
        ('who,friends\na,"b, c"\nb,c\n', "'b, c' lists several nodes"),
        ("drug,target,source\na,b,KEGG\n", "'source' holds no labels of nodes, but 'drug' does"),
        ("graph G {\na -- b;\n}\n", "Graphviz"),
    ],
)
def test_what_is_no_edge_list(text, message):
    with pytest.raises(ValueError, match=message):
        read(text, list("abc"))


def test_labels_take_the_spelling_of_the_nodes_unless_it_tells_two_apart():
    text = "from,to\nann  LEE,7.0\n"
    table = read_edge_table(io.StringIO(text), ["Ann Lee", 7])
    assert table.nodes.tolist() == ["Ann Lee", "7"]
    assert "'ann  LEE' as 'Ann Lee'" in table.notes[-1]
    assert read_edge_table(io.StringIO(text), ["Ann Lee", "x", "X"]).nodes[0] == "ann  LEE"
    assert read_edge_table(io.StringIO(",a,A\na,0,1\nA,1,0\n"), ["a"]).nodes.tolist() == ["a", "A"]


def test_a_node_may_be_called_total():
    text = ",a,b,Total\na,0,1,0\nb,1,0,1\nTotal,0,1,0\n"
    assert weights(read(text)) == {"ab": 1, "Totalb": 1}


def test_joining_by_label():
    with pytest.warns(UserWarning, match="match no node: '9'. Edges left out with them: 1"):
        network = read("30,2\n2,9\n", [2, 5, 30])
    assert (network.nodes.tolist(), network.edges.tolist()) == ([2, 5, 30], [[0, 2]])
    with pytest.raises(ValueError, match="The network file names only nodes that do not exist"):
        read("source,target\nx,y\n", ["a", "b"])


def test_lone_labels_and_an_empty_list():
    assert read("source,target\na,b\nc,\n").nodes.tolist() == ["a", "b", "c"]
    assert len(read("source,target,rank,score\n", ["a", "b"]).edges) == 0


def test_the_report():
    table = read_edge_table(io.StringIO("a,b,1\nb,a,1\nb,c,1\nc,c,1\na,c,0\n"))
    join = table.join(table.own_space(), "the file")
    assert join.describe() + join.describe_zeros() == [
        "One-way edges, taken as undirected: 1.",
        "Self-loops, left out: 1.",
        "Pairs of weight 0 or less, left out: 1.",
    ]


def test_known_pairs():
    table = read_edge_table(io.StringIO("a,b,1\nb,a,0\nb,c,0\n"))
    known = resolve_known(table, PairSpace.of("abcd"))
    assert (known.edges.tolist(), known.non_edges.tolist()) == ([[0, 1]], [[1, 2]])


@pytest.mark.parametrize(("zero", "n_pairs"), [("0", 2), ("", 3)])
def test_a_blank_in_a_matrix_is_unknown_only_beside_zeros(zero, n_pairs):
    table = read_edge_table(io.StringIO(f",a,b,c\na,0,1,{zero}\nb,1,0,\nc,{zero},,0\n"))
    assert evaluate(Network([[0, 1]], [1], "abc"), table).n_pairs == n_pairs


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "graphml", "gexf"])
def test_what_we_write_reads_back(tmp_path, extension):
    edges = [(row, (row + 3) % 10) for row in range(10)]
    network = Network(edges, np.linspace(-1, 1.125, 10), AWKWARD)
    names = pd.DataFrame({"name": [f"name {row}" for row in range(11)]}, index=AWKWARD)
    network.write(path := tmp_path / f"network.{extension}", attributes=names)
    back = read_network(path)
    assert list(weights(back)) == list(weights(network))
    np.testing.assert_allclose(back.scores, network.scores, rtol=1e-15)
    assert set(back.nodes) == set(AWKWARD[: 10 if extension.endswith("sv") else 11])


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_labels_that_look_like_layout_read_back(tmp_path, extension):
    labels = ["```", "*Vertices 3", "Source: x y", "---", "7", "# alone here"]
    Network([(0, 1), (1, 3), (2, 4)], [3, 2, 1], labels).write(path := tmp_path / f"n.{extension}")
    back = read_network(path)
    assert weights(back) == {"*Vertices 3```": 3, "*Vertices 3---": 2, "7Source: x y": 1}
    assert set(back.nodes) == set(labels[: 5 if extension == "csv" else 6])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("library", "form"),
    [(nx, form) for form in ("graphml", "gml", "pajek", "gexf")]
    + [(igraph, form) for form in ("graphml", "gml", "pajek")],
)
def test_graph_files_of_other_programs(tmp_path, library, form, encoding):
    path = tmp_path / "graph"
    graph = nx.Graph([("é", "b c", {"weight": 2.5}), ("b c", "NA", {"weight": 1.0})])
    graph.add_node("alone")
    if library is nx:
        getattr(nx, f"write_{form}")(graph, path)
    else:
        other = igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": [2.5, 1]}, n=4)
        other.vs["name"] = list(graph)
        other.write(str(path), format=form)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    network = read_network(path, encoding="cp1252" if encoding == "cp1252" else None)
    assert network.nodes.tolist() == list(graph)
    assert weights(network) == {"b cé": 2.5, "NAb c": 1}


@pytest.mark.parametrize(
    "edges",
    ["*Arcs\n1 2\n*Edges\n2 3\n", "*Edgeslist\n2 1 3\n", "*Matrix\n0 1 0\n1 0 1\n0 1 0\n"],
)
def test_pajek_sections(edges):
    assert weights(read(f'*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n{edges}')) == {"ab": 1, "bc": 1}
    assert weights(read(f"*Vertices 3\n{edges}")) == {"12": 1, "23": 1}


def test_the_nodes_choose_between_ids_and_labels():
    text = 'graph [ node [ id 5 label "a" ] node [ id 6 label "b" ] edge [ source 5 target 6 ] ]'
    assert weights(read(text)) == {"ab": 1}
    assert weights(read(text, ["5", "6"])) == {"56": 1}


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(ModuleNotFoundError, match=r"netinfer\[graph\]"):
        read("*Vertices 2\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb\n", "only one column"),
        (",a,b,c,d\n", "no rows below the header"),
        ("0,1,0\n1,0,1\n0,1,0\n", "needs the nodes' labels"),
        ("0 2 3 4\n2 0 5 6\n3 5 0 7\n4 6 7 0\n", "needs the nodes' labels"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nd,0,1,0\n", "down the side: 'c', 'd'"),
        (",a,b\na,0,1\nb,one,0\n", "line 3, 'one' is not a number"),
        ("from,to,weight\na,b,1\nb,c,\n", "Line 3 has no number"),
        ("a b c d\nb a c\nc a b\n", "third column holds labels"),
        ("from,to,weight\na,b,1\nb,c,inf\n", "Line 3 holds infinity"),
        ("from;to;weight\na;b;1.250\n", "decimal="),
        ("1,a,b\n2,b,c\n", "Numbers come before two columns of text.*source and target"),
        ("a pp b\nb pp c\n", "third column holds labels"),
        ("x,id1,id2,name1,name2\n0,1,2,a,b\n", "'id1', 'name1' could be an end"),
        ("<graphml><graph><node", "cannot be read as GraphML"),
        ("<gexf><graph><node", "cannot be read as GEXF"),
        ("graph [ edge [ source 1 target 2 ] ]", "cannot be read as GML"),
        ("*Vertices 2\n*Edges\n1 5\n", "cannot be read as Pajek"),
        ("*Vertices 99999999999\n", "declares 99,999,999,999 nodes"),
    ],
)
def test_a_message_names_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@settings(max_examples=150)
@given(
    pairs=st.sets(
        st.tuples(st.integers(0, 5), st.integers(0, 5)).filter(lambda p: p[0] < p[1]), min_size=1
    ),
    labels=st.sampled_from(["1 2 3 4 5 6", "30 2 1 10 007 7", "NA é b c d e"]).map(str.split),
    form=st.sampled_from(["header", "bare", "matrix"]),
    weighted=st.booleans(),
    separator=st.sampled_from(",;\t "),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8-sig", "utf-16", "cp1252"]),
    nodes_given=st.booleans(),
)
def test_random_networks_come_back_from_every_form(
    pairs, labels, form, weighted, separator, decimal, encoding, nodes_given
):
    rows = [(labels[i], labels[j], i + j + 0.25 if weighted else 1) for i, j in sorted(pairs)]
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"]).iloc[:, : 2 + weighted]
    if form == "matrix":
        frame = pd.DataFrame(0.0, labels, labels)
        for source, target, weight in rows:
            frame.loc[source, target] = frame.loc[target, source] = weight
    text = frame.to_csv(
        sep=separator, decimal=decimal, header=form != "bare", index=form == "matrix"
    )
    options = {"source": 1, "target": 2, "weight": 3 if weighted else None}
    network = read_network(
        io.BytesIO(text.encode(encoding)),
        labels if nodes_given else None,
        encoding="cp1252" if encoding == "cp1252" else None,
        **(options if form == "bare" else {}),
    )
    assert weights(network) == {"".join(sorted(row[:2])): row[2] for row in rows}


@settings(max_examples=300)
@given(st.text(',; "\n#-.012ab{}', max_size=30))
@pytest.mark.filterwarnings("ignore:.*is taken as an edge")
def test_any_text_gives_a_network_or_a_value_error(text):
    try:
        network = read(text)
    except ValueError as error:
        network = error
    assert str(network).startswith(("<stream>: ", "<Network"))


@pytest.mark.parametrize("header", ["target,weight", "gene,Score"])
def test_a_list_that_lacks_one_end_does_not_take_its_weights_for_labels(header):
    with pytest.raises(ValueError, match="not an edge list"):
        read_network(io.StringIO(f"{header}\nBob,1.5\nCy,2.25\n"))


def test_labels_that_change_kind_far_down_a_tall_file_keep_their_text(monkeypatch):
    monkeypatch.setattr("netinfer.io.delimited._BLOCK", 2**14)
    lines = [f"{row},{row % 7}.50" for row in range(10_000)]
    network = read_network(io.StringIO("\n".join(["source,target", *lines, "a,b"])))
    assert network.nodes[network.edges[[1, -1]]].tolist() == [["1", "1.50"], ["a", "b"]]


def test_a_block_of_booleans_is_not_read_as_numbers(monkeypatch):
    monkeypatch.setattr("netinfer.io.delimited._BLOCK", 1)
    assert read("source,target\n1,a\nTrue,b\n").nodes.tolist() == ["1", "a", "True", "b"]


@pytest.mark.parametrize("text", ["source,target\n,a\n,b\n", "id,a,b,c\n,0,1,0\n,1,0,2\n,0,2,0\n"])
def test_an_empty_column_of_sources_is_no_empty_network(text):
    with pytest.raises(ValueError, match="holds no labels"):
        read_network(io.StringIO(text))


@pytest.mark.parametrize("text", ["a -> b\nb -> c\nd\n", "a -- b\nd\nb -- c\n"])
def test_a_list_with_arrows_may_hold_a_lone_node(text):
    network = read_network(io.StringIO(text))
    assert sorted(network.nodes) == [*"abcd"]
    assert network.nodes[network.edges].tolist() == [["a", "b"], ["b", "c"]]
