"""The command, with each of the paper's kernels, on two real trade networks."""

from itertools import combinations

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from netinfer.nethsic.node_kernels import NodeKernel
from tests.nethsic.strategies import INCREMENTAL

PAPER_KERNELS = INCREMENTAL[:8]


@pytest.mark.parametrize("kernel", PAPER_KERNELS)
@pytest.mark.parametrize(
    ("folder", "relation", "options", "n_edges"),
    [
        ("countries", "manufactured_goods", ["--columns", "energy"], 48),
        ("world_trade", "trade", [], 260),
    ],
)
def test_each_kernel_on_real_trade(run, data_folder, kernel, folder, relation, options, n_edges):
    nodes, reference = (data_folder / folder / f"{name}.csv" for name in ("nodes", relation))
    outcome = run("infer", nodes, "--kernel", kernel, "--reference", reference, *options)
    ranking = outcome.frame
    assert ranking["rank"].tolist() == list(range(1, n_edges + 1))

    true = {frozenset(pair) for pair in pd.read_csv(reference).iloc[:, :2].to_numpy()}
    ranks = {frozenset(row[:2]): row[2] for row in ranking.to_numpy()}
    pairs = list(map(frozenset, combinations(pd.read_csv(nodes)["node"], 2)))
    expected = roc_auc_score(
        [pair in true for pair in pairs], [-ranks.get(pair, 1e9) for pair in pairs]
    )
    assert outcome.auc == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("kernel", PAPER_KERNELS)
def test_no_kernel_is_computed_in_python(run, data_folder, monkeypatch, kernel):
    for method in ("apply", "matrix", "_from_dense"):
        monkeypatch.delattr(NodeKernel, method)
    outcome = run("infer", data_folder / "countries" / "nodes.csv", "--kernel", kernel)
    assert len(outcome.frame) == 48
