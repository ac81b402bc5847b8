import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from netinfer import NetHSIC, compare_kernels, evaluate, plotting, relevance_network
from netinfer.core.pair_space import PairSpace
from netinfer.evaluation import budget
from netinfer.evaluation.reference import join_reference
from netinfer.nethsic.baselines import METHODS
from netinfer.tables import encode_table

KARATE = nx.karate_club_graph()
TABLE = pd.DataFrame(
    {
        "ties": [float(degree) for _, degree in KARATE.degree],
        "$club$": [club for _, club in KARATE.nodes(data="club")],
        "noise": np.random.default_rng(0).normal(size=34),
        "constant": 1.0,
    }
)
QUICK = {"node_kernels": ["random_walk", "degree"], "n_permutations": 199}


@pytest.fixture(scope="module")
def comparison():
    return compare_kernels(TABLE, KARATE, n_jobs=1, **QUICK)


def test_each_cell_is_what_its_method_gives_alone():
    table, reference = TABLE.iloc[:12], KARATE.subgraph(range(12))
    cells = compare_kernels(table[["ties", "noise"]], reference, n_jobs=1)
    assert cells["attribute"].unique().tolist() == ["ties", "noise", "all"]
    assert cells["method"].nunique() == 13
    assert cells["auc"].count() == 3 * 13 - 2 * 3
    for cell in cells.dropna().itertuples():
        X = table[["ties", "noise"] if cell.attribute == "all" else [cell.attribute]]
        if cell.method in METHODS:
            network = relevance_network(X, "all", method=cell.method)
        else:
            network = NetHSIC("all", node_kernel=cell.method).fit(X).network_
        assert cell.auc == evaluate(network, reference).auc
        hits = pd.Series([reference.has_edge(*pair) for pair in network.edges])
        if pd.Series(network.scores).is_monotonic_decreasing:
            hits = hits.groupby(network.scores).transform("mean")
        assert cell.precision == pytest.approx(hits[: len(reference.edges)].mean())


def test_real_structure_is_marked_and_noise_is_not(comparison):
    marked = comparison.set_index(["attribute", "method"])["significant"]
    assert marked["ties", "degree"]
    assert marked["ties", "sum"]
    assert marked["$club$", "random_walk"]
    assert not marked["ties", "random_walk"]
    assert not marked["noise"].any()
    assert "constant" not in marked


@pytest.mark.parametrize("noise", ["normal", "rare"])
def test_marks_hold_their_level_on_a_file_sorted_by_degree(noise):
    # Mostly equal values leave the ranking to row order, and the first rows are the hubs.
    hubs_first = sorted(KARATE, key=KARATE.degree, reverse=True)
    rng = np.random.default_rng(0)
    n_false = 0
    for _ in range(40):
        values = rng.normal(size=34) if noise == "normal" else rng.permutation(34) < 2
        table = pd.DataFrame({"x": values.astype(float)}, index=hubs_first)
        cells = compare_kernels(table, KARATE, n_jobs=1, random_state=rng, **QUICK)
        n_false += cells["significant"].any()
    assert n_false <= 5


def test_slow_cells_are_cut_short_or_skipped(monkeypatch):
    monkeypatch.setattr(budget, "_WORK_PER_CELL", 1.5e6)
    options = {"node_kernels": ["random_walk", "closeness", "betweenness"], "n_jobs": 1}
    cells = compare_kernels(TABLE[["ties"]], KARATE, **options).set_index("method")
    assert cells["n_ranked"].iloc[:3].tolist() == [561, 78, 0]
    assert np.isnan(cells.loc["betweenness", "auc"])
    assert "slow" in cells.loc["betweenness", "note"]
    whole = compare_kernels(TABLE[["ties"]], KARATE, n_edges="all", **options).set_index("method")
    assert cells.loc["closeness", "precision"] == whole.loc["closeness", "precision"]
    cells = compare_kernels(TABLE[["ties"]], KARATE, n_edges=40, **options).dropna()
    assert cells[["n_ranked", "complete"]].to_numpy().tolist() == [[40, False]] * 4


def test_a_method_past_its_limit_costs_only_its_own_cell():
    X = np.arange(1001.0)[:, None]
    cells = compare_kernels(X, [(999, 1000)], node_kernels=["diffusion", "sum"], n_edges=5)
    cells = cells.set_index("method")
    assert "nodes" in cells.loc["diffusion", "note"]
    assert (cells.loc["diffusion", "n_ranked"], cells.loc["sum", "auc"]) == (0, 1)


def test_a_wide_sparse_table_is_tried_only_as_a_whole():
    X = sparse.random_array((34, 40), density=0.3, rng=0)
    cells = compare_kernels(X, KARATE, n_jobs=1, **QUICK)
    assert set(cells["attribute"]) == {"all"}
    assert cells["auc"].notna().all()


def test_threads_give_the_same_table(comparison):
    with joblib.parallel_config(backend="threading", n_jobs=2):
        pd.testing.assert_frame_equal(compare_kernels(TABLE, KARATE, **QUICK), comparison)


def test_the_heat_map_shows_every_cell(comparison):
    ax = plotting.plot_comparison(comparison).axes[0]
    assert [tick.get_text() for tick in ax.get_yticklabels()] == ["ties", "$club$", "noise", "all"]
    assert not any(tick.get_parse_math() for tick in ax.get_yticklabels())
    texts = [text.get_text() for text in ax.texts]
    assert texts[1] == f"{comparison['auc'][1]:.2f}*"
    assert [text == "-" for text in texts] == comparison["auc"].isna().tolist()
    ax = plotting.plot_comparison(comparison, "precision").axes[0]
    assert ax.texts[1].get_text() == f"{comparison['precision'][1]:.2f}*"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node_kernels": ["degre"]}, "Did you mean 'degree'"),
        ({"n_edges": 600}, "561"),
        ({"n_permutations": 5}, "at least 19"),
        ({"n_edges": 0}, "at least 1"),
        ({"random_state": -1}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        compare_kernels(TABLE, KARATE, **options)


def test_mutual_information_is_left_out_of_a_large_wide_table():
    known = join_reference([(0, 1)], PairSpace.of(10_000))
    narrow, wide = budget.Size(5, 5), budget.Size(300, 8)
    assert budget.affordable_edges("mutual_information", narrow, known) == 1
    assert budget.affordable_edges("mutual_information", wide, known) == 0
    assert budget.affordable_edges("correlation", wide, known) == 1


def test_a_table_of_words_costs_what_its_filled_cells_do():
    words = sparse.random_array((500, 1000), density=0.01, rng=np.random.default_rng(0)).tocsr()
    assert budget.Size.of(encode_table(words, standardize=False, keep_constant=True)).width == 80
    assert budget.Size.of(encode_table(np.eye(50)[:, :6] + 1, standardize=False)) == (6, 6)
