import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from netinfer import Network, evaluate, plotting

LABELS = ["$x$", "<b>", "=1+1", r"$\broken{$", "007", "NA"]
NETWORK = Network([(0, 1), (2, 3), (1, 2), (0, 5)], [4, 3, 2, 1], LABELS)
REFERENCE = [("$x$", "<b>"), ("=1+1", "<b>"), ("007", "NA")]


def axes():
    return Figure().add_subplot()


def star(labels):
    spokes = [(0, row) for row in range(1, len(labels) - 3)]
    return Network(spokes, np.ones(len(spokes)), labels)


def test_labels_stay_text(tmp_path):
    plotting.save_figure(plotting.plot_overview(NETWORK, iter(REFERENCE)), tmp_path / "n.svg")
    texts = {node.text for node in ElementTree.parse(tmp_path / "n.svg").iterfind(".//{*}text")}
    assert texts >= {*LABELS, "hit (2)", "false (2)", "missed (1)"}


def test_each_kind_of_line_joins_the_right_labels():
    ax = NETWORK.plot(reference=REFERENCE, ax=axes())
    row_at = {tuple(np.round(text.get_position(), 9)): row for row, text in enumerate(ax.texts)}
    joined = {}
    for line in ax.lines:
        xy = line.get_xydata().round(9)
        curves = np.split(xy, np.flatnonzero(np.isnan(xy[:, 0])) + 1)[:-1]
        joined[line.get_label()] = {(row_at[*curve[0]], row_at[*curve[-2]]) for curve in curves}
    assert joined == {
        "hit (2)": {(0, 1), (1, 2)},
        "false (2)": {(2, 3), (0, 5)},
        "missed (1)": {(4, 5)},
    }


def test_arrowheads_point_from_source_to_target():
    network = Network([(1, 0), (1, 2), (2, 1)], [3, 2, 1], "abc", directed=True)
    ax = network.plot(ax=axes())
    places = np.array([complex(*text.get_position()) for text in ax.texts])
    (arrows,) = ax.collections
    along = np.diff(places[network.edges])[:, 0]
    assert (np.real((arrows.U + 1j * arrows.V) / along) > 0).all()


@pytest.mark.parametrize("size", [3, 300])
def test_the_two_sides_look_different(size):
    network = Network([(0, size), (1, size + 1)], [2, 1], size, partners=size)
    ax = plotting.plot_overview(network, [(0, 0), (2, 1)]).axes[0]
    assert f"{size} + {size} nodes" in ax.get_title("left")
    if size == 3:
        colors = [text.get_bbox_patch().get_facecolor() for text in ax.texts]
        assert colors == colors[:1] * 3 + colors[3:4] * 3
        assert colors[0] != colors[3]
    else:
        assert [len(dots.get_offsets()) for dots in ax.collections] == [0, 0, 300, 300]


@pytest.mark.parametrize(("n_nodes", "all_named"), [(16, True), (250, True), (501, False)])
def test_labels_never_overlap(n_nodes, all_named):
    figure = plotting.plot_overview(star([f"Wide Member {row}" for row in range(n_nodes)]))
    figure.draw_without_rendering()
    texts = figure.axes[0].texts
    boxes = [text.get_bbox_patch().get_window_extent() for text in texts]
    assert texts[0].get_text() == "Wide Member 0"
    assert (len(texts) == n_nodes) == all_named
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_ranking_of_all_pairs_is_cut():
    ranking = Network(np.column_stack(np.triu_indices(10, 1)), np.zeros(45), 10)
    assert "best 20 of 45" in ranking.plot(ax=axes()).get_title("left")
    assert "best 1 of 45" in ranking.plot(reference=[(2, 3)], ax=axes()).get_title("left")
    of_open_pairs = Network(ranking.edges[1:], np.zeros(44), 10)
    figure = plotting.plot_overview(of_open_pairs, [(2, 3)], exclude=[(0, 1)])
    assert "best 1 of 44" in figure.axes[0].get_title("left")
    ranking.is_known = np.arange(45) < 3
    assert "best 23 of 45" in ranking.plot(ax=axes()).get_title("left")


def test_the_curves_enclose_the_scores():
    scores = evaluate(NETWORK, REFERENCE)
    ranked, unranked, _ = plotting.plot_roc(NETWORK, REFERENCE, ax=axes()).lines
    x, y = np.vstack([ranked.get_xydata(), unranked.get_xydata()]).T
    assert np.trapezoid(y, x) == pytest.approx(scores.auc)
    ranked, _, unranked = plotting.plot_precision_recall(NETWORK, REFERENCE, ax=axes()).lines
    x, y = np.vstack([ranked.get_xydata(), unranked.get_xydata()]).T
    assert np.diff(x) @ y[1:] == pytest.approx(scores.average_precision)


def test_an_overview_leaves_out_what_evaluate_does():
    known = [("$x$", "<b>")]
    network, _, roc, _ = plotting.plot_overview(NETWORK, REFERENCE, exclude=known).axes
    assert f"{evaluate(NETWORK, REFERENCE, exclude=known).auc:.3f}" in roc.get_title("left")
    names = [line.get_label() for line in network.lines]
    assert names == ["hit (1)", "false (2)", "missed (1)", "not scored (1)"]


def test_degrees_and_hsic_are_drawn_as_they_are():
    bars = plotting.plot_degrees(NETWORK, REFERENCE, ax=axes()).containers
    assert [list(series.datavalues) for series in bars] == [[1, 2, 3], [1, 4, 1]]
    [line] = plotting.plot_hsic_path([0.5, 2], ax=axes()).lines
    assert line.get_xydata().tolist() == [[1, 0.5], [2, 2]]


def test_a_network_without_edges_is_drawn():
    figure = plotting.plot_overview(Network([], [], 3), [(0, 1)], hsic_path=[])
    assert [text.get_text() for text in figure.axes[0].texts] == ["0", "1", "2"]


def test_saving_needs_no_pyplot(tmp_path):
    script = (
        "import sys; from netinfer import Network, plotting;"
        "plotting.save_figure(plotting.plot_overview(Network([(0, 1)], [1], 2)), sys.argv[1]);"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "n.png"], check=True)
    assert (tmp_path / "n.png").read_bytes().startswith(b"\x89PNG")


def test_a_bad_path_or_a_missing_package_is_named(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"\.png, \.svg"):
        plotting.check_figure_path(tmp_path / "n.csv")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ModuleNotFoundError, match=r"netinfer\[plot\]"):
        plotting.check_figure_path(tmp_path / "n.png")
