"""Small files made after the kinds that people bring from other programs."""

from pathlib import Path

import pytest

from netinfer import read_network, read_table
from netinfer.io.network_reader import read_edge_table

pytestmark = pytest.mark.usefixtures("either_size")

FILES = Path(__file__).parent / "files"
TREES = ["ash", "birch", "cedar", "elm"]
PATH = "ash-birch birch-cedar cedar-elm"


def edges(network):
    return sorted("-".join(sorted(pair)) for pair in network.nodes[network.edges].tolist())


OF_TREES = {
    "pajek_blank_line.net": PATH,
    "pajek_blank_between.net": PATH,
    "pajek_multi.net": PATH,
    "pajek_text.net": "ash-birch birch-cedar",
    "signed.csv": PATH,
    "cyto_selected.csv": PATH,
    "unknown_header.csv": PATH,
    "string_export.tsv": PATH,
    "biogrid.tab3.txt": PATH,
    "biogrid_noscore.tab3.txt": PATH,
    "id_symbol.tsv": f"{PATH} ash-elm",
    "timeset.csv": f"{PATH} ash-elm",
    "label_float.csv": "ash-birch cedar-elm",
    "simple.sif": "ash-birch cedar-elm ash-elm",
    "multi2.sif": f"{PATH} ash-cedar ash-elm",
    "old_namespace.gexf": "ash-birch birch-cedar",
    "word_ids.gml": "ash-birch",
    "yed.graphml": "ash-birch cedar-elm",
    "edges.dl": "ash-birch cedar-elm",
}


@pytest.mark.parametrize("nodes", [None, TREES])
@pytest.mark.parametrize("name", OF_TREES)
def test_networks_whose_nodes_are_named_after_trees(name, nodes):
    assert edges(read_network(FILES / name, nodes)) == sorted(OF_TREES[name].split())


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("grouped.graphml", "5 nodes, 2 edges"),
        ("temporal.txt", "4 nodes, 4 edges"),
        ("nx_grid.txt", "4 nodes, 4 edges"),
        ("timeset.csv", "4 nodes, 4 directed edges"),
        ("yed.graphml", "4 nodes, 2 directed edges"),
        ("two_mode.csv", "4 + 2 nodes, 5 edges"),
        ("rect.mtx", "3 + 4 nodes, 4 edges"),
        ("pattern.mtx", "5 nodes, 4 edges"),
        ("links.txt.gz", "3 nodes, 2 edges"),
        ("five_numeric.txt", "4 nodes, 5 edges"),
    ],
)
def test_sizes(name, description):
    assert repr(read_network(FILES / name)) == f"<Network: {description}>"


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("distances.csv", [0, 1, 5, 9]),
        ("string_export.tsv", [0.9, 0.75, 0.56]),
        ("nx_comma.csv", [5, 5, 1, 1]),
        ("five_numeric.txt", [30, 20, 10, 6, 5]),
        ("rect.mtx", [2, 1.5, 1, 0.5]),
    ],
)
def test_scores(name, scores):
    assert read_network(FILES / name).scores.tolist() == scores


def test_a_label_of_zero_is_a_non_edge_and_a_sign_is_not():
    assert read_edge_table(FILES / "label_float.csv").present.tolist() == [1, 1, 0, 0]
    assert read_edge_table(FILES / "signed.csv").present.all()


@pytest.mark.parametrize("name", ["id_symbol.tsv", "biogrid.tab3.txt"])
def test_the_nodes_choose_among_several_pairs_of_ends(name):
    network = read_network(FILES / name, read_table(FILES / "genes.csv").index)
    assert {"11-12", "12-13", "13-14"} <= set(edges(network))


def test_whole_numbers_in_scientific_notation_find_their_nodes():
    network = read_network(FILES / "big_edges.csv", read_table(FILES / "big_nodes.csv").index)
    assert edges(network) == ["100000-99999", "100001-200000", "100001-99999"]
    assert read_network(FILES / "savetxt.txt", range(3)).edges.tolist() == [[0, 1], [1, 2]]
    assert edges(read_network(FILES / "savetxt.txt")) == ["0-1", "1-2"]


def test_python_callers_get_the_summary():
    assert "Repeated edges, counted once: 1." in read_network(FILES / "parallel.csv").notes


def test_encodings():
    assert read_table(FILES / "towns_cp1250.csv").index[0] == "Łódź"
    assert read_table(FILES / "towns_cp1251.csv").index[0] == "Москва"
    assert read_network(FILES / "roads_cp1251.csv").nodes[0] == "Москва"
    assert read_network(FILES / "roads_utf8_bom.csv", encoding="cp1251").nodes[0] == "Москва"


def test_tables():
    assert read_table(FILES / "two_marks.csv")["conc"].tolist() == [1.25, 2.5, 3.125]
    assert read_table(FILES / "qualtrics_text.csv").index.tolist() == [f"R_{c}" for c in "abcdef"]
    with pytest.raises(ValueError, match=r"line 4, '900' is not in the unit.*column_types"):
        read_table(FILES / "mixed_units.csv")


def test_an_expression_matrix_either_way_round():
    probes = read_table(FILES / "geo_series_matrix.txt")
    samples = read_table(FILES / "geo_series_matrix.txt", transpose=True)
    assert (probes.shape, samples.index.tolist()) == ((40, 3), ["GSM1", "GSM2", "GSM3"])
    assert samples.to_dict("index") == probes.to_dict()


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "graphml", "gexf"])
def test_files_that_an_earlier_release_wrote(extension):
    network = read_network(FILES.parent / "released" / f"network.{extension}")
    assert network.to_frame().drop(columns="rank").to_numpy().tolist() == [
        ["Zoë", "007", 0.5],
        ["=1+1", "NA", 0.75],
        ["007", "A&B <x>", 0],
        ["007", "=1+1", -1.25],
    ]
    assert ("alone" in network.nodes) == (not extension.endswith("sv"))
    assert not network.directed
