"""Recompute Table 1 of the NETHSIC paper beside its printed values: python -m benchmarks.table1"""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from benchmarks.data import data_path, load_edges, load_nodes
from netinfer import NetHSIC, Network, relevance_network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import count_pairs
from netinfer.evaluation.hits import Hits
from netinfer.evaluation.reference import join_reference
from netinfer.evaluation.scores import N_PAIR_SHUFFLES

RELATIONS = {
    "krackhardt": ["advice", "friendship", "reports_to"],
    "eies": ["acquaintance_t1", "acquaintance_t2", "messages"],
    "countries": ["food", "crude_materials", "mineral_fuels", "manufactured_goods", "diplomats"],
    "florentine": ["business", "marriage"],
}
#: The paper's kernels, in its order, each with the search that reproduces its column.
SEARCHES = {
    "laplacian": "forward",
    "random_walk": "forward",
    "shortest_path": "backward",
    "betweenness": "forward",
    "closeness": "backward",
    "common_neighbors": "backward",
    "degree": "forward",
    "degree_delta": "forward",
}
BASELINES = ["gaussian_graphical", "correlation", "mutual_information"]
RANDOM = "random_5_percent"
KEYS = ["dataset", "attribute", "reference", "method"]

# The printed Florentine rows fit only attributes in this order against alphabetical networks.
_FLORENTINE_ORDER = (
    "Acciaiuoli Albizzi Ridolfi Strozzi Barbadori Bischeri Castellani Guadagni Lamberteschi Medici "
    "Pazzi Peruzzi Salviati Tornabuoni Ginori Pucci"
)
_SWAPPED = {"business": "marriage", "marriage": "business"}


def paper_attributes(dataset: str) -> pd.DataFrame:
    """The attributes as the paper seems to have had them, mistakes included."""
    nodes = load_nodes(dataset)
    if dataset == "countries":
        nodes.loc["Eth", "school_enrollment"] = 11
        return nodes.fillna(nodes.median())
    if dataset == "florentine":
        return nodes.loc[_FLORENTINE_ORDER.split()].set_axis(nodes.index).fillna(0)
    return nodes[["citations", "discipline"]] if dataset == "eies" else nodes


def rankings(nodes: pd.DataFrame) -> Iterator[tuple[str, str, Network]]:
    """Each attribute and method that the table has, with its ranking of all pairs."""
    codes = nodes.columns.intersection(["department", "discipline"]).tolist()
    together = _unit_range(pd.get_dummies(nodes, columns=codes, dtype=float))
    for attribute, table in ({name: nodes[[name]] for name in nodes} | {"all": together}).items():
        for kernel, search in SEARCHES.items():
            model = NetHSIC("all", node_kernel=kernel, search=search, standardize=False)
            yield attribute, kernel, model.fit(table).network_
    for method in BASELINES:
        network = relevance_network(_unit_range(nodes), "all", method=method, standardize=False)
        yield "all", method, network


def recompute(datasets: Iterable[str] = RELATIONS, seed: int | None = None) -> pd.DataFrame:
    """One row per cell, with our `auc` and the `printed` one, in percent.

    With a `seed` the nodes get other labels, which changes only how ties are broken.
    """
    datasets, cells = list(datasets), []
    for dataset in datasets:
        nodes = paper_attributes(dataset)
        ranked = list(rankings(nodes if seed is None else _renamed(nodes, seed)))
        for relation in RELATIONS[dataset]:
            edges = load_edges(dataset, _SWAPPED.get(relation, relation))
            known = join_reference(edges, PairSpace(nodes.index.to_numpy()))
            for attribute, method, network in ranked:
                auc = Hits.find(network, known).auc
                cells.append((dataset, attribute, relation, method, 100 * auc))
            threshold = 100 * _random_threshold(len(known.edges), count_pairs(len(nodes)))
            cells += [(dataset, name, relation, RANDOM, threshold) for name in [*nodes, "all"]]
    printed = pd.read_csv(data_path("nethsic_table1/printed.csv"))
    printed = printed[printed["dataset"].isin(datasets)].rename(columns={"auc": "printed"})
    return pd.DataFrame(cells, columns=[*KEYS, "auc"]).merge(printed, on=KEYS, how="outer")


def tie_ranges(cells: pd.DataFrame, n_orders: int) -> pd.DataFrame:
    """By method: how far other orders of the ties move a cell, and whether that covers the gap."""
    aucs = pd.concat([cells["auc"], *(recompute(seed=s)["auc"] for s in range(n_orders))], axis=1)
    low, high = aucs.min(axis=1), aucs.max(axis=1)
    covered = cells["printed"].between(low - 0.05, high + 0.05)  # It is printed to one decimal.
    spread = cells.assign(mean_range=high - low, printed_within_range=covered).dropna()
    return spread.groupby("method")[["mean_range", "printed_within_range"]].mean()


def summary_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """The paper's three rows, under its single attributes and under all of them together."""
    wide = cells.pivot(index=KEYS[:3], columns="method", values="auc")
    chance = wide.pop(RANDOM)
    is_joint = wide.index.get_level_values("attribute") == "all"
    part = np.where(is_joint, "all attributes", "single attributes")
    shortfalls = wide.rsub(wide.max(axis=1), axis=0) / 100
    rows = {
        "mean AUC": wide.groupby(part).mean(),
        "percent better than random": 100
        * wide.gt(chance, axis=0).where(wide.notna()).astype(float).groupby(part).mean(),
        "RMS deviation from the best AUC": np.sqrt((shortfalls**2).groupby(part).mean()),
    }
    return pd.concat(rows).swaplevel().sort_index(level=0, ascending=False, sort_remaining=False)


def headline_gaps(cells: pd.DataFrame) -> "pd.Series[float]":
    """The kernels' gaps from the printed AUCs on countries and krackhardt, without betweenness."""
    kept = cells["dataset"].isin(["countries", "krackhardt"])
    kept &= cells["method"].isin(set(SEARCHES) - {"betweenness"})
    return (cells["auc"] - cells["printed"])[kept].abs().dropna()


def _renamed(nodes: pd.DataFrame, seed: int) -> pd.DataFrame:
    return nodes.set_axis(np.random.default_rng(seed).permutation(len(nodes)))


def _unit_range(table: pd.DataFrame) -> pd.DataFrame:
    return (table - table.min()) / (table.max() - table.min())


def _random_threshold(n_true: int, n_pairs: int) -> float:
    """The AUC that 5% of shuffled rankings exceed."""
    full_ranking = Hits(np.append(np.ones(n_pairs, int), 0), 1 * (np.arange(n_pairs + 1) < n_true))
    aucs = full_ranking.shuffled_aucs(N_PAIR_SHUFFLES, np.random.default_rng(0))
    return float(np.quantile(aucs, 0.95))


def _texts(values: "pd.Series[float]", blank: str) -> "pd.Series[str]":
    return values.map("{:4.1f}".format, na_action="ignore").fillna(f"{blank:^4}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv", metavar="FILE", help="also write every cell to this file")
    parser.add_argument(
        "--orders", metavar="N", type=int, help="also measure ties, over N random labellings"
    )
    arguments = parser.parse_args()
    cells = recompute()
    if arguments.csv:
        cells.to_csv(arguments.csv, index=False)

    methods = [*SEARCHES, *BASELINES, RANDOM]
    texts = _texts(cells["auc"], "-") + " (" + _texts(cells["printed"], "?") + ")"
    wide = cells.assign(text=texts).pivot(index=KEYS[:3], columns="method", values="text")
    print("AUC in percent: ours (printed). A - is undefined, and a ? is illegible in our copy.")
    print(wide[methods].fillna("").to_string())
    print(summary_rows(cells)[methods[:-1]].round(3).to_string(na_rep="-"))

    gaps = cells.assign(gap=(cells["auc"] - cells["printed"]).abs())
    print("\nMean absolute difference, in points")
    print(gaps.pivot_table("gap", "method", "dataset").loc[methods].round(2).to_string())
    held = headline_gaps(cells)
    print(
        f"\ncountries and krackhardt, without betweenness: mean {held.mean():.2f}, median "
        f"{held.median():.2f}; {(held <= 1).sum()} of {len(held)} cells are within a point."
    )
    if arguments.orders:
        print("\nOver orders of the nodes")
        print(tie_ranges(cells, arguments.orders).loc[methods[:-1]].round(2).to_string())


if __name__ == "__main__":
    main()
