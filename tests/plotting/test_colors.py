"""Nodes coloured by a column, and the picture that a GEXF file carries."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from netinfer import Network, read_network
from netinfer.cli.main import main
from netinfer.plotting.colors import NodeColors

NAMES = [f"n{node}" for node in range(12)]
PATH = Network([(node, node + 1) for node in range(11)], np.arange(11.0)[::-1] - 5, NAMES)


def drawn(color):
    ax = PATH.plot(color=color, ax=Figure(layout="constrained").add_subplot())
    return ax, [text.get_bbox_patch().get_edgecolor() for text in ax.texts]


def test_levels_go_by_label_and_stay_text():
    levels = pd.Series(["$x$", "_b", None] * 4, NAMES, name="kind")
    ax, colors = drawn(levels[::-1])
    assert colors == colors[:3] * 4
    assert len(set(colors)) == 3
    texts = ax.artists[0].get_texts()
    assert [text.get_text() for text in texts] == ["$x$", "_b", "blank"]
    assert not any(text.get_parse_math() for text in texts)


def test_many_numbers_get_a_scale():
    ax, colors = drawn(np.arange(12) ** 2)
    assert (np.diff(np.array(colors)[:, 1]) > 0).all()
    assert ax.figure.axes[1].get_ylim() == (0, 121)


def test_numbers_with_a_blank_keep_their_scale():
    colors = NodeColors.of(pd.Series([*range(11), None], NAMES, dtype="Int64"), PATH.space)
    assert colors.scale.get_clim() == (0, 10)


def test_a_node_without_a_value_is_named():
    with pytest.raises(ValueError, match="color has no value for 'n0'"):
        drawn(dict.fromkeys(NAMES[1:], 1))


def test_long_codes_keep_their_digits_in_the_key():
    colors = NodeColors.of([1_000_001, 1_000_002, 1 / 3] * 4, PATH.space)
    assert [name for name, _ in colors.levels] == ["0.333333", "1000001", "1000002"]


@pytest.mark.parametrize("columns", [[], ["--columns", "x"], ["--type", "team=ignored"]])
def test_the_command_colours_by_a_column_that_need_not_be_an_attribute(tmp_path, capsys, columns):
    table = pd.DataFrame({"x": np.arange(12.0) ** 0.5, "Team": ["reds", "blues"] * 6}, NAMES)
    table.to_csv(nodes := tmp_path / "nodes.csv", index_label="id")
    with pytest.raises(SystemExit, match="0"):
        main(["infer", str(nodes), "--plot", str(tmp_path / "a.svg"), "--color", "team", *columns])
    assert ">blues<" in (tmp_path / "a.svg").read_text()
    assert ("Team" in capsys.readouterr().err) == (not columns)


def test_gexf_has_positions_and_positive_weights_and_keeps_its_scores(tmp_path):
    PATH.write(path := tmp_path / "path.gexf")
    graph = nx.read_gexf(path)
    places = [graph.nodes[name]["viz"]["position"] for name in NAMES]
    points = np.array([complex(place["x"], place["y"]) for place in places])
    assert abs(np.diff(points)).mean() < abs(points[:, None] - points).mean() / 2
    weights = [graph.edges[pair]["weight"] for pair in pairwise(NAMES)]
    assert weights == sorted(weights, reverse=True)
    assert weights[-1] > 0
    assert read_network(path).scores.tolist() == PATH.scores.tolist()
