"""The figures of docs/choosing-a-kernel.md: python -m benchmarks.choosing_a_kernel"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.data import load_edges, load_nodes
from netinfer import NetHSIC, compare_kernels, evaluate
from netinfer.evaluation.table import SCORES, cell_texts

N_NOISE_TABLES = 500


def countries() -> pd.DataFrame:
    return compare_kernels(load_nodes("countries"), load_edges("countries", "manufactured_goods"))


def lazega() -> pd.DataFrame:
    nodes = load_nodes("lazega")
    kinds = dict.fromkeys(nodes.columns.difference(["seniority", "age"]), "category")
    return compare_kernels(nodes, load_edges("lazega", "friendship"), column_types=kinds)


def world_trade() -> pd.DataFrame:
    return compare_kernels(load_nodes("world_trade"), load_edges("world_trade", "trade"))


def world_borders() -> pd.DataFrame:
    nodes, borders = load_nodes("world_borders"), load_edges("world_borders", "borders")
    place = compare_kernels(nodes[["continent", "cap_lat", "cap_lon"]], borders)
    tables = [place.replace({"attribute": {"all": "these three"}})]
    for size in (nodes["population"], np.log1p(nodes["population"]).rename("its logarithm")):
        tables.append(compare_kernels(size.to_frame(), borders))
    return pd.concat(tables, ignore_index=True)


def cora() -> pd.DataFrame:
    nodes, citations = load_nodes("cora"), load_edges("cora", "citations")
    words = sparse.csr_array(nodes["words"].str.get_dummies(" ").to_numpy())
    cosine = NetHSIC("all", node_kernel="random_walk", attribute_kernel="cosine", standardize=False)
    print(
        "random_walk, cosine kernel:", evaluate(cosine.fit(words).network_, citations).summary()[0]
    )
    tables = [
        compare_kernels(words, citations).assign(attribute="words"),
        compare_kernels(nodes[["topic"]], citations, column_types={"topic": "category"}),
    ]
    return pd.concat(tables, ignore_index=True)


def noise() -> None:
    """How often two columns of noise are called significant against a real network."""
    labels, trade = load_nodes("countries").index, load_edges("countries", "manufactured_goods")
    rng = np.random.default_rng(0)
    calls = []
    for _ in range(N_NOISE_TABLES):
        columns = {"normal": rng.normal(size=24), "coin": rng.permutation(24) % 2}
        table = pd.DataFrame(columns, index=labels)
        cells = compare_kernels(table, trade, n_permutations=199, random_state=rng)
        default = NetHSIC("all").fit(table).network_
        hubbed = NetHSIC("all", node_kernel="degree").fit(table[["normal"]]).network_
        calls.append(
            {
                "auto, shuffling nodes": evaluate(default, trade).pvalue <= 0.05,
                "degree, shuffling nodes": evaluate(hubbed, trade).pvalue <= 0.05,
                "degree, shuffling pairs": evaluate(hubbed, trade, shuffle="pairs").pvalue <= 0.05,
                "any cell, unadjusted": (cells["pvalue"] <= 0.05).any(),
                "any cell, adjusted": cells["significant"].any(),
            }
        )
    print(pd.DataFrame(calls).mean().to_string())


def show(comparison: pd.DataFrame) -> None:
    """Markdown tables of the AUCs and of the precisions."""
    for score in ("auc", "precision"):
        texts = cell_texts(comparison, score).T
        print(f"| {SCORES[score]} |", " | ".join(texts.columns), "|")
        print("|---" * (texts.shape[1] + 1) + "|")
        for method, row in texts.iterrows():
            print(f"| `{method}` |", " | ".join(row).replace("*", r"\*"), "|")
        print(flush=True)


def main() -> None:
    datasets = [countries, lazega, world_trade, world_borders, cora]
    parts: dict[str, Callable[[], pd.DataFrame | None]] = {
        part.__name__: part for part in [*datasets, noise]
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    for name in parser.parse_args().only:
        print(f"\n## {name}\n", flush=True)
        if (comparison := parts[name]()) is not None:
            show(comparison)


if __name__ == "__main__":
    main()
