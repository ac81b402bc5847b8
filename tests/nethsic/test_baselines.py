from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.covariance import ledoit_wolf
from sklearn.metrics import mutual_info_score

from netinfer import relevance_network
from netinfer.nethsic import baselines


def naive_scores(values, method):
    if method == "sum":
        return np.add.outer(values.sum(axis=1), values.sum(axis=1))
    if method == "correlation":
        return np.corrcoef(values)
    if method == "gaussian_graphical":
        precision = np.linalg.inv(ledoit_wolf(stats.zscore(values.T))[0])
        return -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    n_bins = {6: 2, 50: 3}[values.shape[1]]
    bins = [pd.cut(row, n_bins, labels=False) for row in values]
    return np.array([[mutual_info_score(first, second) for second in bins] for first in bins])


@pytest.mark.parametrize("method", baselines.METHODS)
@pytest.mark.parametrize("n_columns", [6, 50])
def test_scores_agree_with_their_definitions(method, n_columns):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 2)) @ rng.normal(size=(2, n_columns)) + rng.random((12, n_columns))
    X.flags.writeable = False
    network = relevance_network(X, "all", method=method)
    expected = naive_scores(stats.zscore(X), method)
    assert len(network.edges) == 66
    assert network.scores == pytest.approx(expected[*network.edges.T], abs=1e-9)
    assert (np.diff(network.scores) <= 0).all()
    from_sparse = relevance_network(sparse.csr_array(X), "all", method=method)
    assert from_sparse.edges.tolist() == network.edges.tolist()


@pytest.mark.parametrize("n_edges", [1, 7, 100, 435])
def test_scores_that_differ_by_rounding_are_equal(n_edges):
    x = np.random.default_rng(0).integers(5, size=30)
    expected = sorted((x[i] + x[j] for i, j in combinations(range(30), 2)), reverse=True)
    network = relevance_network(x[:, None] / 10, n_edges, method="sum")
    assert x[network.edges].sum(axis=1).tolist() == expected[:n_edges]
    assert len(set(network.scores)) == len(set(expected[:n_edges]))


@pytest.mark.parametrize("method", baselines.METHODS[:3])
def test_shared_blanks_and_flat_rows_are_no_evidence(method):
    values = np.random.default_rng(0).normal(size=(12, 8))
    values[:3, 1:], values[3] = np.nan, np.nan
    values[4:6] = 0.1
    network = relevance_network(pd.DataFrame(values), "all", method=method, standardize=False)
    assert network.scores[network.edges[:, 0] < 6] == pytest.approx(0)
    assert network.scores[0] > 0


def test_a_blank_takes_only_its_share_of_a_correlation():
    table = pd.DataFrame([[1, 2, 4, np.nan], [1, 2, 4, 7 / 3], [900, 0, 500, 800]])
    network = relevance_network(table, 1, method="correlation", standardize=False)
    assert network.scores == pytest.approx([np.sqrt(3 / 4)])


def test_the_sum_leaves_out_categories():
    table = pd.DataFrame({"size": [1.0, 5, 3, 9], "kind": list("aaab")}, index=list("wxyz"))
    network = relevance_network(table, method="sum", standardize=False)
    assert network.to_frame().to_numpy().tolist() == [
        ["x", "z", 1, pytest.approx(14)],
        ["y", "z", 2, pytest.approx(12)],
        ["w", "z", 3, pytest.approx(10)],
    ]


@pytest.mark.parametrize(
    ("X", "n_edges", "method", "message"),
    [
        (np.eye(4), None, "corr", "Unknown method"),
        (np.eye(4), 7, "correlation", "6 pairs"),
        (np.eye(4)[:, :1], None, "mutual_information", "more than one attribute"),
        (pd.DataFrame({"kind": list("aabb")}), None, "sum", "column of numbers"),
        (np.arange(1e6)[:, None], "all", "sum", "GB of memory"),
    ],
)
def test_bad_input_is_named(X, n_edges, method, message):
    with pytest.raises(ValueError, match=message):
        relevance_network(X, n_edges, method=method)
