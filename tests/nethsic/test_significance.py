"""The permutation tests. `benchmarks/significance.py` measures their rates on 1,000 tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from netinfer import KnownPairs, NetHSIC, dependence_test, hsic, node_kernel_matrix
from netinfer.nethsic.node_kernels import NODE_KERNELS


def noise(seed):
    return np.random.default_rng(seed).standard_normal((30, 6))


def one_factor(seed):
    return noise(seed) + np.random.default_rng([seed, 1]).standard_normal((30, 1))


def rejects(table, seed, name="auto"):
    model = NetHSIC(node_kernel=name)
    return dependence_test(model, table, n_permutations=99, random_state=seed).pvalue <= 0.05


def finds_edges(table, seed, name="auto"):
    model = NetHSIC("significance", node_kernel=name, random_state=seed)
    return len(model.fit(table).network_.edges) > 0


@pytest.mark.parametrize("test", [rejects, finds_edges])
@pytest.mark.parametrize(("name", "power"), [("auto", 0.65), ("degree", 0.9)])
def test_noise_is_rarely_significant_and_a_shared_factor_usually(test, name, power):
    assert np.mean([test(noise(seed), seed, name) for seed in range(100)]) <= 0.1
    assert np.mean([test(one_factor(seed), seed, name) for seed in range(30)]) >= power


def test_the_indicator_columns_of_a_category_stay_on_one_side():
    tables = [
        pd.DataFrame({"group": np.arange(30) % 2, "noise": noise(seed)[:, 0]}).astype(
            {"group": "category"}
        )
        for seed in range(40)
    ]
    assert np.mean([rejects(table, seed) for seed, table in enumerate(tables)]) <= 0.15


def test_a_sorted_column_does_not_leak_through_ties():
    tables = [np.c_[noise(seed)[:, 0] > 0, np.sort(noise(seed)[:, 1])] for seed in range(60)]
    assert np.mean([rejects(table, seed) for seed, table in enumerate(tables)]) <= 0.1


def test_known_edges_do_not_make_noise_significant():
    table = noise(0)
    known = KnownPairs(NetHSIC(25).fit(table).network_.edges)
    model = NetHSIC("significance", random_state=0)
    alone = model.fit(table).significance_
    assert model.fit(table, known).significance_ == alone
    assert len(model.network_.edges) == 25


def test_known_edges_count_toward_the_chosen_size():
    model = NetHSIC("significance", random_state=0).fit(one_factor(0), KnownPairs([(0, 1), (2, 3)]))
    assert len(model.network_.edges) == model.significance_.n_edges > 2


def test_shuffling_the_rows_keeps_text_and_blanks_with_their_nodes():
    group = np.arange(30) % 3
    table = pd.DataFrame(
        {
            "text": np.array(["red fox", "blue jay", "green frog"])[group],
            "size": np.where(np.arange(30) < 3, np.nan, group),
        }
    )
    for kernels in ({"text": "words", "size": "linear"}, {"text": "words", "copy": "spectrum"}):
        model = NetHSIC(node_kernel="random_walk", attribute_kernel=kernels)
        assert dependence_test(model, table.assign(copy=table.text), random_state=0).pvalue == 0.001


def test_an_offset_does_not_hide_dependence():
    model = NetHSIC(standardize=False)
    near, far = (dependence_test(model, one_factor(0) + at, random_state=0) for at in (0, 1.7e9))
    assert far.pvalue == near.pvalue <= 0.05


def test_a_network_fitted_to_noise_passes_the_plain_test():
    model = NetHSIC().fit(noise(0))
    result = dependence_test(model, noise(0), network=model.network_, random_state=0)
    assert result.pvalue == 1 / 1000
    assert result.statistic == pytest.approx(model.hsic_)


@pytest.mark.parametrize("name", [name for name in NODE_KERNELS if name != "auto"])
@pytest.mark.parametrize("attribute_kernel", ["linear", "precomputed"])
def test_a_given_network_against_permuting_by_hand(name, attribute_kernel):
    table, random = noise(1)[:12, :2], np.random.default_rng(2)
    adjacency = np.triu(random.random((12, 12)) < 0.25, 1)
    adjacency = adjacency | adjacency.T
    gram, matrix = table @ table.T, node_kernel_matrix(adjacency, name)
    orders = (random.permutation(12) for _ in range(400))
    null = np.array([hsic(gram[order][:, order], matrix) for order in orders])

    model = NetHSIC(node_kernel=name, attribute_kernel=attribute_kernel, standardize=False)
    X = table if attribute_kernel == "linear" else gram
    result = dependence_test(model, X, network=adjacency, random_state=0)
    assert result.statistic == pytest.approx(hsic(gram, matrix))
    assert result.pvalue == pytest.approx(np.mean(null >= result.statistic), abs=0.09)


@pytest.mark.parametrize("name", ["degree", "closeness", "random_walk", "common_neighbors"])
def test_every_form_of_the_attribute_kernel_gives_the_same_test(name, monkeypatch):
    monkeypatch.setattr("netinfer.nethsic.centred_kernel._FEW_NODES", 0)
    random = np.random.default_rng(0)
    table = random.random((30, 50)) * (random.random((30, 50)) < 0.2)
    network = NetHSIC(25, node_kernel="random_walk").fit(noise(0)).network_
    thin, full = (
        dependence_test(
            NetHSIC(node_kernel=name, attribute_kernel=kernel, standardize=False),
            X,
            network=network,
            random_state=0,
        )
        for kernel, X in [("linear", sparse.csr_array(table)), ("precomputed", table @ table.T)]
    )
    assert thin.statistic == pytest.approx(hsic(table @ table.T, node_kernel_matrix(network, name)))
    assert thin.pvalue == full.pvalue


def test_a_graph_that_no_permutation_changes_is_not_significant():
    ring = [(node, (node + 1) % 30) for node in range(30)]
    assert dependence_test(NetHSIC(node_kernel="degree"), noise(0), network=ring).pvalue == 1


def test_an_empty_result_says_why():
    model = NetHSIC("significance", random_state=0).fit(noise(0))
    assert model.network_.edges.shape == (0, 2)
    assert model.hsic_path_.shape == (0,)
    assert model.significance_.pvalue > 0.05
    assert "No edges were inferred" in " ".join(model.summary())


def test_the_chosen_size_is_refitted_to_all_the_columns():
    model = NetHSIC("significance", random_state=0).fit(one_factor(0))
    refitted = NetHSIC(model.significance_.n_edges).fit(one_factor(0))
    np.testing.assert_array_equal(model.network_.edges, refitted.network_.edges)


def test_one_attribute_cannot_be_tested():
    with pytest.raises(ValueError, match="single attribute"):
        dependence_test(NetHSIC(), noise(0)[:, :1])
    with pytest.raises(ValueError, match="single attribute"):
        NetHSIC("significance").fit(pd.DataFrame({"group": list("aabbcc")}))
