"""Cliques of unequal sizes on the faces, beside agglomerative clustering under the same metric.

    python -m benchmarks.duplicates

Each of 30 people keeps 2 to 10 images. The pairs among two thirds of the images are known. Every
method then clusters all images, with no pair given unless its row says so, and is scored by F1 on
the pairs that touch the other third.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering

from benchmarks.metric_tasks import faces
from netinfer import KnownPairs, StructuredMetricLearner


def pairwise_f1s(seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    X, people = faces()
    rows = np.concatenate(
        [10 * at + rng.permutation(10)[: rng.integers(2, 11)] for at in range(30)]
    )
    X = X[rows]
    truth = np.triu(people[rows, None] == people[rows], 1)
    is_seen = rng.permutation(len(rows)) >= len(rows) // 3
    is_known = np.outer(is_seen, is_seen)
    known = KnownPairs(np.argwhere(truth & is_known), surveyed=np.flatnonzero(is_seen))
    learner = StructuredMetricLearner(structure="cliques").fit(X, known)

    def f1(together: np.ndarray) -> float:
        found, wanted = np.triu(together, 1) & ~is_known, truth & ~is_known
        return 2 * (found & wanted).sum() / (found.sum() + wanted.sum())

    def agglomerative(**settings: object) -> float:
        clusters = AgglomerativeClustering(**settings).fit_predict(learner.transform(X))
        return f1(clusters[:, None] == clusters)

    average = {"linkage": "average", "metric": "sqeuclidean"}
    return {
        "cliques": f1(learner.predict_network(X).adjacency.toarray() > 0),
        "cliques, given the known pairs": f1(
            learner.predict_network(X, known).adjacency.toarray() > 0
        ),
        "average linkage, at the same threshold": agglomerative(
            n_clusters=None, distance_threshold=learner.threshold_, **average
        ),
        "average linkage, told the number of people": agglomerative(n_clusters=30, **average),
        "Ward's linkage, told the number of people": agglomerative(n_clusters=30),
    }


if __name__ == "__main__":
    runs = pd.DataFrame(map(pairwise_f1s, range(20)))
    summary = runs.agg(["mean", "sem"]).T.rename_axis(columns="pairwise F1")
    print(summary.to_string(float_format="{:.3f}".format))
