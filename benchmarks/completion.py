"""Measure NetworkCompleter at its defaults: on published protocols, beside peers, and at scale.

python -m benchmarks.completion [PART ...]
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score

from benchmarks.completion_protocols import CALIBRATED, PROTOCOLS, real_task, right_and_promised
from benchmarks.suite.completion_tasks import Task, planted_task
from benchmarks.suite.peers import link_prediction as peers
from benchmarks.suite.timing import peak_gigabytes
from netinfer import NetworkCompleter

SMALL_NETWORKS = ("world_trade", "lazega", "world_borders")
#: A network, what is hidden, the peers, and the lead that is wanted over the best of them.
CONTESTS = [
    *((name, Task.hide_nodes, (peers.logistic, peers.boosting), 0.02) for name in SMALL_NETWORKS),
    ("cora", Task.hide_nodes, (peers.word_cosine, peers.tf_idf_cosine), 0),
    ("cora", Task.hide_edges, (peers.adamic_adar,), 0),
]


def complete(X, y, partners=None, **settings):
    model = NetworkCompleter(n_edges=0, n_jobs=1, random_state=0, **settings)
    return model.fit(X, y, partners=partners).score_pairs


def rank_hidden_pairs(task, hide, rivals, seed):
    """Average precision on the unknown pairs, and the edges expected there over those found."""
    pairs = task.unknown_pairs(known := hide(task, seed))
    truth = task.is_edge(pairs)
    chance = complete(task.table, known)(pairs)
    scores = {"netinfer": chance} | {
        peer.__name__: peer(task.table, known, pairs) for peer in rivals
    }
    precisions = {name: average_precision_score(truth, each) for name, each in scores.items()}
    return precisions | {"base rate": truth.mean(), "expected/true": chance.sum() / truth.sum()}


def decode_true_degrees(task, seed):
    """The precision of b-matching to the true degrees, and of as many top pairs."""
    known = task.hide_nodes(seed)
    model = NetworkCompleter(task.degrees, n_jobs=1, random_state=0).fit(task.table, known)
    pairs, matched = task.unknown_pairs(known), model.predicted_.edges
    top = pairs[np.argsort(-model.score_pairs(pairs), kind="stable")[: len(matched)]]
    return {
        "true degrees": task.is_edge(matched).mean(),
        "top pairs": task.is_edge(top).mean(),
        "degrees missed": np.count_nonzero(model.network_.degrees != task.degrees),
    }


def is_fooled_by_noise(seed):
    """Whether four columns of noise are said to predict a real network."""
    task = real_task(SMALL_NETWORKS[seed % 2])
    noise = np.random.default_rng(seed).standard_normal((task.n_nodes, 4))
    model = NetworkCompleter(n_edges=0, n_jobs=1, random_state=seed)
    return not model.fit(noise, task.hide_nodes(seed)).importances_.empty


def seconds_and_gigabytes(n_nodes):
    """The time to fit and decode with five known edges a node, and the process's peak memory."""
    task = planted_task(n_nodes, n_nodes * 50 // 9 + 1)
    known, start = task.hide_edges(0), time.perf_counter()
    NetworkCompleter(new_nodes=False, random_state=0).fit(task.table, known)
    return time.perf_counter() - start, peak_gigabytes()


def protocols():
    for title, measure, n_splits, wanted in PROTOCOLS:
        runs = pd.Series(_over_splits(partial(measure, complete), n_splits))
        print(f"{title}: {runs.mean():.3f} ± {runs.sem():.3f}{_target(wanted)}", flush=True)
        yield wanted is None or runs.mean() >= wanted


def ranking():
    for name, hide, rivals, wanted in CONTESTS:
        runs = pd.DataFrame(_over_splits(partial(rank_hidden_pairs, real_task(name), hide, rivals)))
        best = runs[[peer.__name__ for peer in rivals]].mean().idxmax()
        yield _report(f"{name}, {hide.__name__}", runs, runs["netinfer"] - runs[best], wanted)


def decoding():
    for name in SMALL_NETWORKS:
        runs = pd.DataFrame(_over_splits(partial(decode_true_degrees, real_task(name))))
        wanted = 0.1 if name == "world_borders" else None
        is_met = _report(name, runs, runs["true degrees"] - runs["top pairs"], wanted)
        yield is_met and not runs["degrees missed"].any()


def calibration():
    sums = [np.sum(_over_splits(partial(right_and_promised, name), 3), 0) for name in CALIBRATED]
    for name, (right, promised) in zip([*CALIBRATED, "all"], [*sums, sum(sums)], strict=True):
        print(f"{name}: {right:.0f} right, {promised:.0f} promised", flush=True)
    right, promised = sum(sums)
    yield abs(right / promised - 1) <= 0.15


def noise():
    rate = np.mean(_over_splits(is_fooled_by_noise, 100))
    print(f"Noise is taken for signal in {rate:.0%} of 100 runs (target 7%)", flush=True)
    yield rate <= 0.07


def candidates():
    task = planted_task(20_000, 111_112)
    model = NetworkCompleter(new_nodes=False, random_state=0).fit(task.table, task.hide_edges(0))
    found = model.predicted_
    with patch("netinfer.completion.decoding._MOST_SCANNED", np.inf):
        exact = model.rank_pairs(len(found.edges))
    share = found.space.are_among(exact.edges, found.edges).mean()
    print(f"20,000 nodes: candidates hold {share:.2%} of the top pairs (target 99%)", flush=True)
    yield share >= 0.99
    right, promised = task.is_edge(found.edges).sum(), found.scores.sum()
    print(f"20,000 nodes: {right} right, {promised:.0f} promised", flush=True)
    yield abs(right / promised - 1) <= 0.15


def scale():
    for n_nodes in 20_000, 200_000:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, peak = fresh.submit(seconds_and_gigabytes, n_nodes).result()
        print(f"{n_nodes:,} nodes: {seconds:.0f} s, {peak:.2f} GB", flush=True)
    yield peak <= 4


def _over_splits(measure, n_splits=10):
    return Parallel(n_jobs=-1)(delayed(measure)(split) for split in range(n_splits))


def _target(wanted):
    return "" if wanted is None else f" (target {wanted})"


def _report(title, runs, leads, wanted):
    means = ", ".join(f"{name} {mean:.3f}" for name, mean in runs.mean().items())
    lead = f"{leads.mean():+.3f} ± {leads.sem():.3f}{_target(wanted)}"
    print(f"{title}: {means}\n  lead {lead}", flush=True)
    return wanted is None or leads.mean() > wanted


def main():
    every = protocols, ranking, decoding, calibration, noise, candidates, scale
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")
    met = [each for name in arguments.parts or parts for each in parts[name]()]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
