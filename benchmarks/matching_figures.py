"""The figures in the docs on b-matching, other than its races.

    python -m benchmarks.matching_figures [NAME ...]

Each runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy import sparse, stats
from sklearn.cluster import spectral_clustering
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from benchmarks.suite.matching import gaussian, scan_share_of_matrix_product
from benchmarks.suite.matching_inputs import fashion_images, fashion_kinds
from benchmarks.suite.timing import peak_gigabytes
from netinfer import b_matching_graph, match_between, match_points

KNOWN_OPTIMUM = 1_147_116_941_196


def peak_memory():
    return f"peak memory {peak_gigabytes():.2f} GB"


def optimum():
    weight = match_points(gaussian(100_000, 10), 10).weight
    assert weight == KNOWN_OPTIMUM, weight
    print(f"n = 100,000, d = 10, b = 10: the known optimum, {weight:,.0f}; {peak_memory()}")


def million():
    matching = match_points(np.random.default_rng(0).standard_normal((1_000_000, 3)), 10)
    print(f"n = 1,000,000, d = 3, b = 10: {len(matching.edges):,} edges; {peak_memory()}")


def between():
    X, Y = np.split(np.random.default_rng(0).standard_normal((220_000, 8)), [20_000])
    print(f"20,000 by 200,000, d = 8: {len(match_between(X, Y).edges):,} edges; {peak_memory()}")


def scan():
    for n_features in 10, 50, 200:
        share = scan_share_of_matrix_product(10_000, n_features)
        print(
            f"d = {n_features}: the scan runs at {share:.0%} of the float32 matrix product's rate"
        )


def clustering():
    images, digits = load_digits(return_X_y=True)
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    print("Adjusted Rand index on the digits: mean (least to most) over five seeds")
    for degree in 5, 10, 20, 40:
        nearest = kneighbors_graph(images, degree)
        graphs = {"b-matching": b_matching_graph(images, degree), "kNN": (nearest + nearest.T) / 2}
        for name, graph in graphs.items():
            scores = [
                adjusted_rand_score(
                    digits, spectral_clustering(graph, n_clusters=10, random_state=seed)
                )
                for seed in range(5)
            ]
            degrees = (graph > 0).sum(axis=0)
            print(
                f"{degree:3} {name:11} {np.mean(scores):.3f} ({min(scores):.3f} to "
                f"{max(scores):.3f}); degrees {degrees.min()} to {degrees.max()}"
            )


def fashion():
    images, kinds = fashion_images(), fashion_kinds()
    nearest = kneighbors_graph(images, 10)
    graphs = {"b-matching": b_matching_graph(images, 10), "kNN": (nearest + nearest.T) / 2}
    print("Fashion-MNIST, 10 neighbours: label spreading from 1% of the labels, and clustering")
    for name, graph in graphs.items():
        scale = sparse.diags_array(np.ravel(graph.sum(axis=1)) ** -0.5)
        step, accuracies = 0.95 * scale @ graph @ scale, []
        for seed in range(10):
            is_given = np.random.default_rng(seed).permutation(len(kinds)) < len(kinds) // 100
            votes = given = np.eye(10)[kinds] * is_given[:, None]
            for _ in range(100):
                votes = step @ votes + given
            accuracies.append(np.mean((votes.argmax(axis=1) == kinds)[~is_given]))
        clusters = spectral_clustering(graph, n_clusters=10, eigen_solver="lobpcg", random_state=0)
        print(
            f"{name:11} accuracy {np.mean(accuracies):.1%} ± {stats.sem(accuracies):.1%}, "
            f"adjusted Rand index {adjusted_rand_score(kinds, clusters):.3f}"
        )


def main():
    figures = {
        figure.__name__: figure for figure in (optimum, million, between, scan, clustering, fashion)
    }
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(figures)}; by default, all")
    names = parser.parse_args().names or figures
    if unknown := set(names) - set(figures):
        parser.error(f"there is no figure named {unknown.pop()}")
    for name in names:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(figures[name]).result()


if __name__ == "__main__":
    main()
