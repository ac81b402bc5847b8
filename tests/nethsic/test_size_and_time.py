"""A threshold in place of a count, the notice of a long job, and the tree that spares the scan."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from benchmarks.suite.matching_inputs import survey
from netinfer import KnownPairs, NetHSIC
from netinfer.decoding import top_pairs
from netinfer.nethsic.kernel_table import KernelTable

TABLE = np.random.default_rng(0).standard_normal((30, 3))


@pytest.mark.parametrize("name", ["auto", "random_walk", "degree", "diffusion"])
@pytest.mark.parametrize("place", [3, 20, 150])
def test_a_threshold_cuts_the_ranking_at_the_first_smaller_gain(name, place):
    whole = NetHSIC("all", node_kernel=name).fit(TABLE).network_
    least = whole.scores[: place + 1].min() + 1e-12
    count = np.argmax(whole.scores < least)
    found = NetHSIC(min_gain=least, node_kernel=name).fit(TABLE).network_
    assert_array_equal(found.edges, whole.edges[:count])
    limited = NetHSIC(2, min_gain=least, node_kernel=name, search="swap").fit(TABLE).network_
    assert len(limited.edges) == min(count, 2)


def test_a_threshold_and_a_test_cannot_both_set_the_size():
    with pytest.raises(ValueError, match="both set the number"):
        NetHSIC("significance", min_gain=0).fit(TABLE)


def test_a_stepwise_search_is_priced_with_its_deletions():
    table = np.random.default_rng(0).standard_normal((12_000, 4))
    with pytest.raises(UserWarning, match="may take roughly"):
        NetHSIC(node_kernel="degree_delta", search="stepwise").fit(table)


def test_a_threshold_or_small_groups_make_a_short_job():
    table = np.random.default_rng(0).standard_normal((800, 3))
    model = NetHSIC(node_kernel="shortest_path", min_gain=1e9, n_jobs=1)
    assert not len(model.fit(table).network_.edges)
    model.set_params(n_edges=400, min_gain=None).fit(table, groups=np.arange(800) // 4)
    assert len(model.network_.edges) == 400


def test_a_long_job_says_so_before_it_starts():
    table = np.random.default_rng(0).standard_normal((1500, 3))
    with pytest.raises(UserWarning, match=r"may take roughly [\d.]+ (minutes|hours)"):
        NetHSIC(node_kernel="betweenness", n_jobs=1).fit(table)


@pytest.mark.parametrize(
    ("n_nodes", "settings"),
    [
        (40, {"node_kernel": "closeness", "search": "anneal", "search_params": {"n_steps": 10**8}}),
        (100_000, {"node_kernel": "degree", "search": "swap", "n_edges": 150_000}),
    ],
)
def test_a_long_refinement_says_so_before_it_starts(n_nodes, settings):
    table = np.random.default_rng(0).standard_normal((n_nodes, 3))
    with pytest.raises(UserWarning, match="may take roughly"):
        NetHSIC(**settings, n_jobs=1).fit(table)


def test_a_long_pass_over_the_pairs_says_so_before_it_starts():
    table = np.random.default_rng(0).standard_normal((300_000, 2))
    with pytest.raises(UserWarning, match=r"Scoring 45,000,000,000 pairs may take roughly"):
        NetHSIC(10, node_kernel="laplacian", n_jobs=1).fit(table)


@pytest.mark.parametrize("kind", ["normal", "skewed", "rounded", "sizes", "mixed"])
@pytest.mark.parametrize("way", ["plain", "known", "limited", "random_walk"])
def test_the_tree_finds_what_a_scan_does(monkeypatch, kind, way):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.standard_normal((3000, 3)), columns=list("abc"))
    table = {"skewed": table**5, "rounded": table.round(1)}.get(kind, table)
    roles = {"sizes": "size", "mixed": {"a": "size"}}.get(kind, "likeness")
    options = {"node_kernel": way} if way == "random_walk" else {"column_roles": roles}
    model = NetHSIC(1000, max_degree=40 if way == "limited" else None, **options)
    best = model.fit(table).network_.edges
    known = KnownPairs(best[:50], best[50:99], surveyed=range(500)) if way == "known" else None
    scanned, lists, search = model.fit(table, known).network_, [], top_pairs.near_pairs

    monkeypatch.setattr(top_pairs, "_FEW_NODES", 1000)
    monkeypatch.setattr(top_pairs, "near_pairs", lambda *a: lists.append(search(*a)) or lists[-1])
    assert_array_equal(model.fit(table, known).network_.edges, scanned.edges)
    assert any(each is not None for each in lists)


@pytest.mark.parametrize("n_rows", [1000, 5000, 9000])
def test_a_category_and_blanks_add_no_dense_features(n_rows):
    table = survey(n_rows, blanks=0.4, n_levels=500)
    kernel = KernelTable(table, "linear", None, True, None).kernel()
    assert kernel.gram is None
    assert kernel.dense.shape[1] == 6
    assert kernel.thin.nnz <= 2 * n_rows
