"""The pairs that can reach a score, found by k-d trees where scores fall with distance."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from netinfer.core.pairs import NO_PAIRS
from netinfer.core.threads import in_threads
from netinfer.core.types import Integers
from netinfer.decoding.scores import Gravity

#: In more dimensions than these, a k-d tree prunes too little.
MOST_DIMENSIONS = 8
_FIRST_BAND, _PROBES = 256, 256


def near_pairs(
    gravity: Gravity, nodes: Integers, floor: float, most: int, n_threads: int
) -> Integers | None:
    """Pairs of `nodes` that include all that reach `floor`; None if likely to be over `most`.

    The nodes are split into bands of size, and each two bands are searched within one radius.
    """
    sizes = gravity.sizes
    nodes = nodes[gravity.reach(floor - sizes[nodes] - sizes[nodes].max()) >= 0]
    if len(nodes) < 2:
        return NO_PAIRS
    if np.ptp(sizes[nodes]):
        bands = np.split(nodes[np.argsort(-sizes[nodes])], _FIRST_BAND << np.arange(24))
    else:  # Slabs instead, for the threads to share.
        bands = np.array_split(nodes[np.argsort(gravity.points[nodes, 0])], n_threads)

    def plant(band: Integers) -> tuple[Integers, Any]:
        # A search is much quicker if the points lie in memory as they do in the tree.
        band = band[KDTree(gravity.points[band], balanced_tree=False).indices]
        return band, KDTree(gravity.points[band], balanced_tree=False)

    planted = list(in_threads(plant, [band for band in bands if len(band)], n_threads))
    bands, trees = [band for band, _ in planted], [tree for _, tree in planted]
    largest = [sizes[band].max() for band in bands]

    searches, expected = [], 0.0
    for one, other in combinations_with_replacement(range(len(bands)), 2):
        radius = float(gravity.reach(floor - largest[one] - largest[other]))
        if radius >= 0:
            probes = trees[one].data[np.random.default_rng(0).choice(len(bands[one]), _PROBES)]
            counts = trees[other].query_ball_point(probes, radius, return_length=True)
            expected += (np.mean(counts) - (one == other)) * len(bands[one]) / (1 + (one == other))
            searches.append((one, other, radius))
    if expected > most:
        return None

    def search(job: tuple[int, int, float]) -> Integers:
        one, other, radius = job
        if one == other:
            return np.asarray(bands[one][trees[one].query_pairs(radius, output_type="ndarray")])
        found = trees[one].sparse_distance_matrix(trees[other], radius, output_type="ndarray")
        return np.column_stack([bands[one][found["i"]], bands[other][found["j"]]])

    return np.sort(np.vstack([NO_PAIRS, *in_threads(search, searches, n_threads)]), axis=1)
