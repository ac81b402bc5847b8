"""Score NetHSIC with no options on real networks: python -m benchmarks.default"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.data import data_path, load_edges, load_nodes
from netinfer import NetHSIC, evaluate, read_table

ORDINARY = {
    "countries": "manufactured_goods",
    "eies": "acquaintance_t1",
    "florentine": "marriage",
    "krackhardt": "friendship",
    "lazega": "friendship",
    "world_trade": "trade",
    "world_borders": "borders",
    **dict.fromkeys(["highschool", "ukfaculty", "physicians"], "edges"),
    **dict.fromkeys(["faux_mesa", "faux_dixon", "usairports"], "edges"),
}
GENES = dict.fromkeys(["dream4_1", "dream4_2", "dream4_3"], "edges")
KERNELS = ["auto", "random_walk", "degree"]

Task = tuple[str, Any, Any]


def tables(relations: dict[str, str]) -> Iterator[Task]:
    """Each file as the command line reads it, with all its columns."""
    for name, relation in relations.items():
        table = read_table(data_path(name) / "nodes.csv")
        yield name, table, load_edges(name, relation).astype(str)


def cora() -> Task:
    words = CountVectorizer(analyzer=str.split).fit_transform(load_nodes("cora")["words"])
    return "cora", words, load_edges("cora", "citations")


def citeseer() -> Task:
    words = sparse.load_npz(data_path("citeseer/features.npz"))
    return "citeseer", words, load_edges("citeseer", "edges")


def measure(tasks: Any, kernel: str, score: str) -> "pd.Series[float]":
    scores = {}
    for name, table, true in tasks:
        ranking = NetHSIC("all", node_kernel=kernel).fit(table).network_
        scores[name] = getattr(evaluate(ranking, true), score)
    return pd.Series(scores)


def main() -> None:
    for score, tasks, kernels in [
        ("auc", [*tables(ORDINARY)], KERNELS),
        ("average_precision", [*tables(GENES)], KERNELS),
        ("average_precision", [cora(), citeseer()], KERNELS[:2]),
    ]:
        table = pd.DataFrame({kernel: measure(tasks, kernel, score) for kernel in kernels})
        table.loc["mean"] = np.mean(table, axis=0)
        print(table.rename_axis(columns=score).round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
