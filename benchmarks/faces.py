"""The faces experiment of Andrews and Jebara: their Figure 3, and a table of recall.

    python -m benchmarks.faces [--seeds N] [--figure FILE] [--all-tasks]

Only pairs of two training nodes are known. Each predictor sees the attributes of all nodes and no
pair, and is scored on the pairs that touch a test node.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import scale

import netinfer
from benchmarks.metric_tasks import TASKS, TEST, TRAINING, VALIDATION, Task, held_out_images
from netinfer.metric.prediction import euclidean_predictor
from netinfer.plotting import save_figure

PREDICTORS = {"top_k": "top-k", "knn": "kNN", "b_matching": "b-matching"}
ROLES = {VALIDATION: ("validation", "tab:orange"), TEST: ("test", "tab:blue")}


def euclidean(task: Task, structure: str) -> netinfer.Network:
    return euclidean_predictor(task.X, structure, task.b, standardize=False).network()


def lda(task: Task) -> Iterator[np.ndarray]:
    rows = task.roles == TRAINING
    for options in ({}, {"solver": "eigen", "shrinkage": "auto"}):
        model = LinearDiscriminantAnalysis(**options)
        yield model.fit(task.X[rows], task.classes[rows]).transform(task.X)


def nca(task: Task) -> Iterator[np.ndarray]:
    """NCA's softmax makes it sensitive to the columns' scales, together and apart."""
    rows = task.roles == TRAINING
    for X, variance in product((task.X, scale(task.X)), (1, 10)):
        X = X * np.sqrt(variance / X.var(axis=0).sum())
        model = NeighborhoodComponentsAnalysis(random_state=0)
        yield model.fit(X[rows], task.classes[rows]).transform(X)


def peer(task: Task, variants: Callable[[Task], Iterator[np.ndarray]]) -> netinfer.Network | None:
    """The b-matching after a map learned from classes: the variant that validates best."""
    if task.classes is None:
        return None
    networks = (netinfer.match_points(points, task.b) for points in variants(task))
    return max(networks, key=lambda network: task.recall(network, VALIDATION))


def learned(task: Task, **params: object) -> netinfer.Network:
    learner = netinfer.StructuredMetricLearner(task.b, random_state=0, **params)
    return learner.fit(task.X, task.known(TRAINING)).predict_network(task.X)


METHODS = {
    **{
        f"Euclidean, {title}": partial(euclidean, structure=name)
        for name, title in PREDICTORS.items()
    },
    "LDA": partial(peer, variants=lda),
    "NCA": partial(peer, variants=nca),
    **{
        name: partial(learned, solver=name)
        for name in ("iid", "subnetworks", "extragradient", "subgradient")
    },
}


def recalls(task: Task) -> dict[str, float]:
    """Each method's recall of the test edges."""
    networks = {name: method(task) for name, method in METHODS.items()}
    return {name: task.recall(network) for name, network in networks.items() if network is not None}


def recall_table(names: list[str], most_seeds: int) -> pd.DataFrame:
    """Mean recall, by method and task."""
    columns = {}
    for name in names:
        make, n_seeds = TASKS[name]
        seeds = range(min(n_seeds, most_seeds))
        runs = Parallel(n_jobs=-1)(delayed(recalls)(make(seed)) for seed in seeds)
        columns[name] = pd.DataFrame(runs).mean()
    return pd.DataFrame(columns).reindex(list(METHODS))


def pair_scores(points: np.ndarray, structure: str, b: int) -> np.ndarray:
    """Each pair's score in the full ranking, above the diagonal. Predicted edges score above 0."""
    ranking = euclidean_predictor(points, structure, b, standardize=False).ranking()
    scores = np.zeros((len(points), len(points)))
    scores[tuple(ranking.edges.T)] = ranking.scores
    return scores


def draw_figure(task: Task) -> Figure:
    """AUC by iteration, and ROC curves, for each predictor under the raw and learned metrics."""
    figure = Figure(figsize=(12, 7), layout="constrained")
    grid = figure.subplots(2, 3, sharey="row")
    for (structure, title), (auc_axes, roc_axes) in zip(PREDICTORS.items(), grid.T, strict=True):
        maps: list[np.ndarray] = []
        learner = netinfer.StructuredMetricLearner(
            task.b, solver="extragradient", structure=structure
        )
        learner.fit(
            task.X, task.known(TRAINING), validation=task.known(VALIDATION), callback=maps.append
        )
        raw = pair_scores(task.X, structure, task.b)
        path = [pair_scores(task.X @ components.T, structure, task.b) for components in maps]
        for role, (name, colour) in ROLES.items():
            pairs = tuple(task.pairs(role).T)
            truth = task.adjacency[pairs]
            auc_axes.plot([roc_auc_score(truth, scores[pairs]) for scores in path], color=colour)
            auc_axes.axhline(roc_auc_score(truth, raw[pairs]), color=colour, linestyle="--")
            curves = [("learned", path[learner.best_iteration_], "-"), ("raw", raw, "--")]
            for metric, scores, style in curves:
                false, true, _ = roc_curve(truth, scores[pairs])
                roc_axes.plot(false, true, style, color=colour, label=f"{metric} metric, {name}")
                chosen = scores[pairs] > 0
                roc_axes.plot(chosen[~truth].mean(), chosen[truth].mean(), "o", color=colour)
        auc_axes.axvline(learner.best_iteration_, color="grey", linestyle=":")
        auc_axes.set(title=title, xlabel="iteration (dotted: the one kept)")
        roc_axes.set_xscale("symlog", linthresh=1e-3)
        roc_axes.set(xlabel="false positive rate (dot: the prediction)", xlim=(0, 1))
    figure.suptitle("Held-out images, first split: the extragradient solver")
    grid[0, 0].set_ylabel("AUC")
    grid[1, 0].set_ylabel("recall")
    grid[1, 2].legend(loc="lower right")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=20, help="the most splits to average over")
    parser.add_argument("--figure", default="faces.png", help="where to draw Figure 3")
    parser.add_argument("--all-tasks", action="store_true", help="add digits, wine and planted")
    arguments = parser.parse_args()
    save_figure(draw_figure(held_out_images(0)), arguments.figure)
    names = list(TASKS) if arguments.all_tasks else ["held-out images", "unseen people"]
    print("Mean recall of the test edges")
    print(recall_table(names, arguments.seeds).to_string(float_format="{:.4f}".format, na_rep="-"))
    print("Only subgradient learns from the attributes of held-out nodes beyond their scale.")


if __name__ == "__main__":
    main()
