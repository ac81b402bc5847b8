"""The published protocols for completing a network, each as a function from a split to a figure.

`complete(X, y, **settings)` fits a model, and returns its function from pairs of rows to scores.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import auc, average_precision_score, precision_recall_curve, roc_auc_score
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.data import data_path, load_edges, load_nodes
from benchmarks.suite.completion_tasks import Task
from netinfer import KnownPairs, NetworkCompleter
from netinfer.core.pairs import unique_pairs

_RELATIONS = {
    "world_trade": "trade",
    "lazega": "advice",
    "world_borders": "borders",
    "cora": "citations",
}


def table_and_arcs(name):
    """A data set's table, and its edges by row, each in its direction."""
    if name == "citeseer":
        arcs = pd.read_csv(data_path(name) / "edges.csv").to_numpy()
        return sparse.load_npz(data_path(name) / "features.npz"), arcs[arcs[:, 0] != arcs[:, 1]]
    nodes = load_nodes(name)
    if name == "world_borders":
        nodes = nodes[["population", "area_km2", "cap_lat", "cap_lon"]].dropna()
    elif name == "lazega":
        nodes = nodes.astype({"office": "category", "law_school": "category"})
    listed = load_edges(name, _RELATIONS.get(name, "edges"))
    arcs = np.column_stack([nodes.index.get_indexer(listed[end]) for end in listed])
    arcs = np.unique(arcs[(arcs >= 0).all(axis=1)], axis=0)
    if name == "cora":
        return MultiLabelBinarizer(sparse_output=True).fit_transform(
            nodes["words"].str.split()
        ), arcs
    return nodes.reset_index(drop=True), arcs


def real_task(name):
    table, arcs = table_and_arcs(name)
    return Task(table, unique_pairs(arcs, table.shape[0]))


def _non_edges(task, count, rng, first_ends=None):
    first = rng.choice(task.n_nodes if first_ends is None else first_ends, 2 * count)
    pairs = np.column_stack([first, rng.integers(task.n_nodes, size=2 * count)])
    return pairs[(pairs[:, 0] != pairs[:, 1]) & ~task.is_edge(pairs)][:count]


def _auc(score, edges, non_edges):
    truth = np.repeat([1, 0], [len(edges), len(non_edges)])
    return roc_auc_score(truth, score(np.vstack([edges, non_edges])))


def hits_at_100(name, complete, split):
    """70% of the edges are known. The share of another 20% that beat the 100th best non-edge."""
    task, rng = real_task(name), np.random.default_rng(split)
    edges, count = rng.permutation(task.edges), len(task.edges)
    known, tested = edges[: count * 7 // 10], edges[-(count // 5) :]
    score = complete(task.table, KnownPairs(known), missing=0.3, new_nodes=False)
    return np.mean(score(tested) > np.sort(score(_non_edges(task, len(tested), rng)))[-100])


def new_nodes_auc(name, complete, split):
    """A tenth of the nodes are new. Their edges against as many of their non-edges."""
    task, rng = real_task(name), np.random.default_rng(split)
    new, surveyed = np.split(rng.permutation(task.n_nodes), [task.n_nodes // 10])
    is_tested = np.isin(task.edges, new).any(axis=1)
    score = complete(task.table, KnownPairs(task.edges[~is_tested], surveyed=surveyed))
    return _auc(score, task.edges[is_tested], _non_edges(task, is_tested.sum(), rng, new))


def precision_on_unknown(name, hide, complete, split):
    """Average precision over all the pairs that `hide` leaves unknown."""
    task = real_task(name)
    pairs = task.unknown_pairs(known := hide(task, split))
    return average_precision_score(task.is_edge(pairs), complete(task.table, known)(pairs))


def plain_graph_auc(name, complete, split):
    """SEAL's splits, with no attributes."""
    file = np.load(data_path("plain_graphs") / f"{name}.npz")
    known, *tested = (
        file[f"{part}_{split % 2 + 1}"] for part in ("train_pos", "test_pos", "test_neg")
    )
    return _auc(
        complete(np.empty((file["n_nodes"], 0)), KnownPairs(known), new_nodes=False), *tested
    )


def drug_target_area(name, unit, complete, split):
    """The area under the precision–recall curve, on a tenth of the cells, drugs or targets."""
    truth, drugs, targets = (
        pd.read_csv(data_path("drug_target") / name / f"{part}.csv", index_col=0).to_numpy()
        for part in ("interactions", "drug_similarity", "target_similarity")
    )
    shape = {"cells": truth.shape, "drugs": (len(drugs), 1), "targets": (1, len(targets))}[unit]
    folds = np.random.default_rng(split // 10).permutation(np.prod(shape)).reshape(shape) % 10
    is_hidden = np.broadcast_to(folds == split % 10, truth.shape)
    y = np.where(is_hidden, np.nan, truth)
    score = complete(drugs, y, partners=targets, attribute_kernel="precomputed")
    precision, recall, _ = precision_recall_curve(truth[is_hidden], score(np.argwhere(is_hidden)))
    return auc(recall, precision)


def genes_precision(complete, split):
    """Half of the edges are known. Average precision on the other pairs, over three networks."""

    def hide_half(task, seed):
        return KnownPairs(np.random.default_rng(seed).permutation(task.edges)[::2])

    complete = partial(complete, missing=0.5, new_nodes=False)
    return np.mean([precision_on_unknown(f"dream4_{n}", hide_half, complete, split) for n in "123"])


def directed_precision(name, complete, split):
    """A fifth of the ordered pairs are unknown. Average precision on those."""
    table, arcs = table_and_arcs(name)
    truth = np.zeros((len(table),) * 2)
    truth[*arcs.T] = 1
    is_hidden = np.random.default_rng(split).random(truth.shape) < 0.2
    np.fill_diagonal(is_hidden, False)
    score = complete(table, np.where(is_hidden, np.nan, truth), directed=True)
    return average_precision_score(truth[is_hidden], score(np.argwhere(is_hidden)))


#: What is measured, how, on how many splits, and the least that is wanted, if anything is.
PROTOCOLS = [
    ("Cora, Hits@100", partial(hits_at_100, "cora"), 5, 0.915),
    ("CiteSeer, Hits@100", partial(hits_at_100, "citeseer"), 5, 0.955),
    ("Cora, a tenth of the nodes new, AUC", partial(new_nodes_auc, "cora"), 5, 0.94),
    (
        "Cora, a third of the nodes new, average precision",
        partial(precision_on_unknown, "cora", Task.hide_nodes),
        5,
        0.135,
    ),
    *(
        (f"{name}, AUC", partial(plain_graph_auc, name), 2, target)
        for name, target in {
            "usair": 0.978,
            "celegans": 0.925,
            "power": 0.94,
            "yeast": 0.98,
            "router": 0.975,
        }.items()
    ),
    *(
        (
            f"{name}, hidden {unit}, precision–recall area",
            partial(drug_target_area, name, unit),
            50,
            target,
        )
        for name, targets in {"gpcr": (0.79, 0.41, 0.67), "nr": (None, None, None)}.items()
        for unit, target in zip(("cells", "drugs", "targets"), targets, strict=True)
    ),
    ("DREAM4, average precision", genes_precision, 5, 0.26),
    *(
        (f"{name}, directed, average precision", partial(directed_precision, name), 5, target)
        for name, target in {
            "lazega": 0.71,
            "highschool": 0.74,
            "ukfaculty": 0.68,
            "faux_dixon": 0.36,
        }.items()
    ),
]

CALIBRATED = (
    "world_trade",
    "lazega",
    "world_borders",
    "highschool",
    "ukfaculty",
    "faux_dixon",
    "cora",
)


def right_and_promised(name, split):
    """With a fifth of the edges hidden: how many predictions are right, and should be."""
    task = real_task(name)
    known = np.random.default_rng(split).permutation(task.edges)[len(task.edges) // 5 :]
    model = NetworkCompleter(missing=0.2, new_nodes=False, n_jobs=1, random_state=0)
    predicted = model.fit(task.table, KnownPairs(known)).predicted_
    return task.is_edge(predicted.edges).sum(), predicted.scores.sum()
