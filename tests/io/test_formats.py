"""Directions, sides, options on columns, and the formats other than plain text."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from netinfer import Network, read_network, read_table
from netinfer.core.forms import read_form
from netinfer.core.pair_space import PairSpace
from netinfer.io.network_reader import read_edge_table
from netinfer.io.network_writer import EXTENSIONS

pytestmark = pytest.mark.usefixtures("either_size")


def read(content, nodes=None, name="", **options):
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    stream.name = name
    return read_network(stream, nodes, **options)


def rows(network):
    return network.to_frame().drop(columns="rank").to_numpy(dtype=object).tolist()


def pairs(network):
    return " ".join(map("".join, network.nodes[network.edges].tolist()))


SCORES = [0.1 + 0.2, 7, -1 / 3, 0]
KINDS = {
    "directed": Network(
        [(2, 0), (0, 2), (1, 0), (2, 1)], SCORES, ["=a", "007", "7"], directed=True
    ),
    "two-mode": Network([(1, 2), (0, 3), (0, 2), (1, 3)], SCORES, ["a", "b"], partners=["x", "y"]),
    "shared labels": Network([(1, 2), (0, 3), (0, 2), (1, 3)], SCORES, "12", partners="21"),
}


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_network_survives_each_format(tmp_path, kind, extension):
    network = KINDS[kind]
    sides = [network.nodes[side] for side in network.space.sides]
    tables = [pd.DataFrame({"type": True, "bipartite": 5}, index=side) for side in sides]
    network.write(
        path := tmp_path / f"n{extension}", attributes=tables[0] if network.directed else tables
    )
    back = read_network(path)
    assert (back.directed, back.space.n_first) == (network.directed, network.space.n_first)
    assert rows(back) == rows(network)
    if extension.endswith("sv"):
        assert path.read_text().replace("\t", ",").startswith("source,target,rank,score,")
    else:
        assert back.nodes.tolist() == network.nodes.tolist()
    given = read_network(path, sides[0], partners=None if network.directed else sides[1])
    assert (given.directed, given.edges.tolist()) == (network.directed, network.edges.tolist())


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_network_without_edges_keeps_its_kind(tmp_path, extension):
    Network([], [], "ab", directed=True).write(path := tmp_path / f"n{extension}")
    assert read_network(path).directed
    Network([], [], "ab", partners="a").write(path)
    assert read_network(path).space.n_first is not None
    Network([], [], "ab").write(path)
    assert not read_network(path).directed


def test_text_that_looks_like_an_escape_of_xlsx(tmp_path):
    Network([(0, 1)], [1], ["_x0041_", "_x005F_"]).write(path := tmp_path / "n.xlsx")
    with zipfile.ZipFile(path) as archive:
        assert any(b">_x005F_x0041_<" in archive.read(name) for name in archive.namelist())
    assert read_network(path).nodes.tolist() == ["_x0041_", "_x005F_"]


RELATIONS = "year,who,kind,whom,calls,mails\n1,a,advice,b,3,1\n1,c,Friend,b,5,2\n2,a,work,c,1,9\n"


def test_options_name_the_columns_and_filter_the_lines():
    ends = {"source": "WHO", "target": "whom", "directed": True}
    assert rows(read(RELATIONS, weight="mails", **ends))[0] == ["a", "c", 9]
    assert pairs(read(RELATIONS, where={"kind": ["advice", "friend"]}, **ends)) == "ab cb"
    assert pairs(read(RELATIONS, where={"year": 2}, **ends)) == "ac"
    assert rows(read("x a 5 b\n", source=4, target=2, weight=3)) == [["b", "a", 5]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "source and target"),
        ({"source": "who"}, "two different ends"),
        ({"source": "who", "target": "whon"}, "Did you mean"),
        ({"source": "who", "target": "whom", "where": {"kind": "kin"}}, "only 'advice', 'Friend'"),
    ],
)
def test_unclear_columns_are_asked_about(options, message):
    with pytest.raises(ValueError, match=message):
        read(RELATIONS, **options)


def test_an_unnamed_column_is_the_weight_only_where_one_is_required():
    table = read_edge_table(io.StringIO("from,to,calls\na,b,0\nb,c,4\n"))
    assert (table.weights, table.required_weights.tolist()) == (None, [0, 4])
    for text, message in {
        "from,to,calls,mails\na,b,1,2\n": "'calls', 'mails' could hold the weights",
        "a,b,1\nb,c,2\nc,d,3O\n": "line 3, '3O' is not a number",
    }.items():
        table = read_edge_table(io.StringIO(text))
        with pytest.raises(ValueError, match=message):
            _ = table.required_weights


def test_a_first_line_that_may_be_a_header_is_pointed_out():
    with pytest.warns(UserWarning, match="Line 1 is taken as an edge: 'boss', 'worker'"):
        read("boss,worker\nAnn,Bo\n")
    assert pairs(read("boss,worker\nAnn,Bo\n", source="boss", target="worker")) == "AnnBo"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("user,item\n1,1\n1,2\n2,2\n", {"two_mode": True}),
        ("user,item\n1,1\n1,2\n2,2\n", {"nodes": "12", "partners": "12"}),
        ("user,item\n1,1\n1,2\n2,2\n", {"nodes": "12", "two_mode": True}),
        ("% bip unweighted\n1 1\n1 2\n2 2\n", {}),
        (",1,2\n1,1,1\n2,0,1\n", {"two_mode": True}),
        (",1,2\n1,1,1\n2,0,1\n", {"nodes": "12", "partners": "12"}),
        ('*Vertices 4 2\n1 "1"\n2 "2"\n3 "1"\n4 "2"\n*Edges\n1 3\n1 4\n2 4\n', {}),
        ("dl nr=2 nc=2 format=edgelist2 labels embedded data:\n1 1\n1 2\n2 2\n", {}),
        ("dl nr=2 nc=2 format=nodelist2\ndata:\n1 1 2\n2 2\n", {}),
        ("DL NR=2, NC=2\nDATA:\n1 1\n0 1\n", {}),
    ],
)
def test_two_sides_that_share_their_labels(text, options):
    network = read(text, **options)
    assert (network.biadjacency.toarray().tolist(), pairs(network)) == (
        [[1, 1], [0, 1]],
        "11 12 22",
    )


@pytest.mark.parametrize(
    "text",
    [
        ",x,z\na,1,0\nb,1,1\n",
        "who;x;z;Total\na;1;0;1\nb;1;1;2\nTotal;2;1;3\n",
        "who,x,z\na,✓,\nb,yes,X\n",
    ],
)
def test_two_mode_matrices(text):
    assert repr(read(text)) == "<Network: 2 + 2 nodes, 3 edges>"
    assert pairs(read(text, "ba", partners="zx")) == "ax bx bz"


@pytest.mark.parametrize(
    "text",
    [
        "from,to,calls\na,b,3\nb,c,0\n",
        "node1,node2,label\n1,2,1.0\n2,3,0.0\n",
        "id,gene_a,gene_b,distance\n1,a,b,3\n2,b,c,0\n",
        "Source,Target,Type,Weight\nb,a,Directed,2\n",
        "person,chess,choir\na,1,0\nb,1,1\n",
        "node,b,a\na,1,0\nb,0,1\n",
    ],
)
def test_a_frame_means_what_its_file_does(text):
    form = read_form(pd.read_csv(io.StringIO(text)), "y")
    table = form if hasattr(form, "pairs") else form.edge_table()
    from_frame = rows(table.join(table.own_space(), "y").network())
    assert [[str(u), str(v), score] for u, v, score in from_frame] == rows(read(text))


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'
NESTED = """<key id="w" for="all" attr.name="Weight" attr.type="int"><default>2</default></key>
<graph edgedefault="undirected"><node id="a"/><node id="g"><graph><node id="b"/><node id="c"/>
<edge source="b" target="c"><data key="w">3</data></edge></graph></node>
<edge source="a" target="b"><data key="w">2</data></edge></graph>"""
GEPHI = """<gexf xmlns="http://www.gexf.net/1.3" xmlns:viz="http://www.gexf.net/1.3/viz">
<graph mode="dynamic" timeformat="date"><attributes class="node" mode="dynamic">
<attribute id="0" title="n" type="short"/><attribute id="1" title="l" type="listinteger"/>
</attributes><nodes><node id="0" label="a" start="2020-01-01"><viz:size value="big"/><attvalues>
<attvalue for="0" value="1" start="2020-01-01"/><attvalue for="1" value="[1, 2]"/></attvalues>
</node><node id="1" label="b"/><node id="2" label="c"/></nodes>
<edges><edge source="0" target="1" weight="2"/><edge source="1" target="2" weight="3"/></edges>
</graph></gexf>"""


@pytest.mark.parametrize(
    "text",
    [
        GRAPHML.format(NESTED),
        f"<graphml>{NESTED}</graphml>",
        GEPHI,
        'graph [ node [ id a graphics [ x 1 ] ] node [ id "b" ] node [ id c label "c" ]\n'
        'edge [ source a target "b" value 2 ] edge [ source b target c value 3 ] ]',
        '% a note\n*Network x\n*Vertices 3\n1 "a" 0.1 0.2 ic Red\n2 b\n\n3 "c"\n*Arcs\n*Edges\n'
        "1 2 2 c Blue\n\n2 3 3.0\n",
        "DL\nN=3\nFORMAT = FULLMATRIX DIAGONAL PRESENT\nROW LABELS:\na\nb\nc\nCOLUMN LABELS:\n"
        "a\nb\nc\nDATA:\n0 2 0\n2 0 3\n0 3 0\n",
        "dl n=3\nlabels embedded\ndata:\n a b c\na 0 2 0\nb 2 0 3\nc 0 3 0\n",
        "dl n=3\nformat = edgelist1\nlabels:\na,b,c\ndata:\n1 2 2\n\n2 3 3\n",
    ],
)
def test_dialects_of_one_weighted_path(text):
    network = read(text)
    assert (rows(network), network.directed) == ([["b", "c", 3], ["a", "b", 2]], False)


@pytest.mark.parametrize("data", ["a b\nc d\n", "a b x\n"])
def test_a_faulty_dl_file(data):
    with pytest.raises(ValueError, match="cannot be read as UCINET DL"):
        read(f"DL n=3\nformat = edgelist1\nlabels embedded:\ndata:\n{data}")


def test_transposing_leaves_out_a_column_of_remarks():
    text = "probe,symbol,a,b\np1,TP53,1.5,2\np2,MYC,NA,4\n"
    table = read_table(io.StringIO(text), transpose=True)
    assert (table.index.tolist(), table["p1"].tolist()) == (["a", "b"], [1.5, 2])
    assert "'symbol'" in table.attrs["notes"][0]


def test_xml_names_its_own_encoding():
    graph = '<graph><node id="Łódź"/><node id="b"/><edge source="Łódź" target="b"/></graph>'
    text = '<?xml version="1.0" encoding="iso-8859-2"?>' + GRAPHML.format(graph)
    assert pairs(read(text.encode("iso-8859-2"))) == "Łódźb"


def test_mixed_directions_are_left_to_the_user():
    text = "*Vertices 3\n*Arcs\n2 1\n*Edges\n2 3\n"
    assert "One-way edges, taken as undirected: 1." in read(text).notes
    assert pairs(read(text, directed=True)) == "21 23 32"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n.sif", "1\tkin\t2\n2\twork\t3\n"),
        ("", '*Vertices 3\n*Edges :1 "kin"\n1 2\n*Edges :2 "work"\n2 3\n'),
        ("", "DL N=3 NM=2\nLEVEL LABELS:\nkin\nwork\nDATA:\n0 1 0 1 0 0 0 0 0\n0 0 0 0 0 1 0 1 0"),
    ],
)
def test_one_relation_of_a_graph_file(name, text):
    assert pairs(read(text, name=name, where={"relation": "work"})) == "23"


def test_a_second_network_in_a_pajek_file_is_left_out_with_a_warning():
    with pytest.warns(UserWarning, match=r"rest of the file, from \*vertices"):
        read("*Vertices 2\n*Edges\n1 2\n*Vertices 3\n*Edges\n1 3\n")


def test_matrix_market_has_no_labels():
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n"
    assert read(text, [0, 1, 2]).edges.tolist() == [[0, 1]]
    assert read(text, [3, 2, 1]).edges.tolist() == [[1, 2]]
    assert pairs(read(text, "abc")) == "ab"


def test_bzip2_at_any_level():
    assert pairs(read(bz2.compress(b"a,b\n", 1))) == "ab"


@pytest.mark.parametrize("writer", ["write_graphml", "write_gexf"])
@pytest.mark.parametrize("name", ["score", "distance"])
def test_a_missing_score_in_a_graph_file_is_not_made_up(writer, name):
    networkx, stream = pytest.importorskip("networkx"), io.BytesIO()
    graph = networkx.Graph([("a", "b", {name: 0.2}), ("b", "c", {name: 9.0}), ("c", "d")])
    getattr(networkx, writer)(graph, stream)
    network = read(stream.getvalue())
    assert not network.has_scores
    assert f"Columns left out: {name!r}." in network.notes


@pytest.mark.parametrize("form", ["graphml", "net"])
def test_two_sides_as_igraph_writes_them(form, tmp_path):
    graph = pytest.importorskip("igraph").Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)])
    graph.write(str(path := tmp_path / f"graph.{form}"))
    assert read_network(path).space.shape == (2, 1)


@pytest.mark.parametrize(("kind", "types"), [("Graph", [0, 1]), ("DiGraph", [False, True])])
def test_other_types_of_node_make_no_sides(kind, types):
    networkx, stream = pytest.importorskip("networkx"), io.BytesIO()
    graph = getattr(networkx, kind)([("a", "b")])
    networkx.set_node_attributes(graph, dict(zip("ab", types, strict=True)), "type")
    networkx.write_graphml(graph, stream)
    assert read(stream.getvalue()).space.n_first is None


def test_a_users_column_named_type_makes_no_sides(tmp_path):
    table = pd.DataFrame({"type": [False, True]}, index=["a", "b"])
    Network([(0, 1)], [1], table.index).write(path := tmp_path / "n.graphml", attributes=table)
    pytest.importorskip("networkx")
    assert read_network(path).space.n_first is None


@pytest.mark.parametrize(
    ("form", "key"), [("graphml", "id"), ("graphml", "name"), ("net", "name"), ("lgl", "name")]
)
def test_labels_and_weights_as_igraph_writes_them(form, key, tmp_path):
    graph = pytest.importorskip("igraph").Graph([(0, 1), (1, 2)], edge_attrs={"weight": [5, 2]})
    graph.vs[key] = ["a", 'b"', "c"]
    graph.write(str(path := tmp_path / f"graph.{form}"))
    assert rows(read_network(path)) == [["a", 'b"', 5], ['b"', "c", 2]]


def test_weights_that_change_over_time_are_pointed_out():
    text = """<gexf><graph mode="dynamic">
    <attributes class="edge"><attribute id="weight" title="weight" type="float"/></attributes>
    <nodes><node id="a"/><node id="b"/></nodes><edges><edge source="a" target="b"><attvalues>
    <attvalue for="weight" value="5" start="1"/><attvalue for="weight" value="2" start="2"/>
    </attvalues></edge></edges></graph></gexf>"""
    with pytest.warns(UserWarning, match="values over time"):
        assert rows(read(text)) == [["a", "b", 2]]


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed_files(packer):
    content = packer.compress(b"a pp b c\n")
    assert pairs(read(content, name="n.sif.gz")) == "ab ac"
    with pytest.raises(ValueError, match="cannot be unpacked"):
        read(content[:-9])


def test_parquet_is_read_as_the_csv_is():
    frame = pd.DataFrame({"id": ["007", "7", "NA"], "x": [1.25, None, 3], "y": ["1,5", "2", "2"]})
    expected = read_table(io.StringIO(frame.to_csv(index=False)))
    for saved in (frame, frame.set_index("id"), frame.set_axis([5, 3, 9])):
        pd.testing.assert_frame_equal(read_table(io.BytesIO(saved.to_parquet())), expected)
    edges = pd.DataFrame({"u": [1, 2], "v": [2, 3], "weight": [0.5, 2]})
    assert rows(read(edges.to_parquet())) == rows(read(edges.to_csv(index=False)))
    with pytest.raises(ValueError, match=r"(?i)parquet"):
        read(edges.to_parquet()[:-20])


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 30000000\n*Edges\n1 2\n",
        "DL n=30000000\nformat = edgelist1\ndata:\n1 2\n",
        "%%MatrixMarket matrix coordinate real general\n30000000 30000000 1\n1 2 1\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 3000000000\n1 2 1\n",
        "%%MatrixMarket matrix array real general\n90000 90000\n1\n",
    ],
)
def test_a_small_file_that_declares_a_huge_size(text):
    with pytest.raises(ValueError, match="far more than a file of its size holds"):
        read(text)


def test_a_small_file_that_unpacks_to_a_huge_one():
    with pytest.raises(ValueError, match="over 100 times its size"):
        read(gzip.compress(b"a,b\n" * 2**21) * 500)


@pytest.mark.parametrize("late", ["007", "+49", "1.50", "NA", "TRUE", str(2**70)])
def test_a_label_far_down_stays_as_typed(late):
    text = "".join(f"{row},{row + 1}\n" for row in range(1, 1100)) + f"{late},1\n"
    assert read("from,to\n" + text).nodes[-1] == late
    assert read_table(io.StringIO("id,x\n" + text)).index[-1] == late


def test_numbers_keep_every_digit():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(0, 9, (2000, 2)))
    np.testing.assert_array_equal(read_table(io.StringIO(frame.to_csv())), frame)


def test_the_hint_finds_codes_with_many_values():
    rng = np.random.default_rng(0)
    sizes = rng.dirichlet(np.full(60, 0.4))
    table = pd.DataFrame(
        {
            "age": rng.normal(40, 9, 900).round(),
            "pay": 500 * rng.lognormal(4, 0.3, 900).round(),
            "dorm": rng.integers(100, 130, 900),
            "origin": rng.choice(rng.choice(9000, 60), 900, p=sizes),
        }
    )
    (note,) = read_table(io.StringIO(table.to_csv())).attrs["notes"]
    assert note.endswith("column_types={'dorm': 'category', 'origin': 'category'}")


def test_a_frame_whose_first_side_goes_by_row_number():
    frame = pd.DataFrame([[1, 0], [1, 1], [0, 1]], columns=["x", "y"])
    form = read_form(frame, "y", PairSpace.of(3, ["x", "y"]))
    assert (form.nodes.tolist(), form.values.shape) == ([0, 1, 2, "x", "y"], (3, 2))


def test_a_table_of_only_numbers_is_edges_or_asks_for_two_mode():
    assert pairs(read('"","a","b"\n"1",5,7\n"2",7,9\n"3",5,9\n')) == "57 79 59"
    counts = "site,x,y,z\n1,4,0,2\n2,1,7,0\n3,0,1,1\n4,0,0,3\n"
    with pytest.raises(ValueError, match="two_mode=True"):
        read(counts)
    assert rows(read(counts, two_mode=True))[0] == ["2", "y", 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*Vertices 3\n*Matrix\n0 1 0\n1 0\n", "5 of 9 cells"),
        ("*Vertices 5 2\n*Matrix\n0 1 0\n1 0\n", "5 of 6 cells"),
        ("0,2,3\n1,0,4\n3,5,0\n", "looks like a matrix"),
    ],
)
def test_a_matrix_that_would_lose_cells_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_network(io.StringIO(text))
