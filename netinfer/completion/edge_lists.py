"""What a plain edge list implies about the edges that it lacks.

The model learns the odds that a pair is listed. The list is taken to lack each edge with
probability `missing`, which turns those into the odds that an unlisted pair is an edge.
"""

import numpy as np
from scipy.special import logit

from netinfer.completion.model import CASES
from netinfer.completion.training import TrainingPairs
from netinfer.core.pairs import degrees_of
from netinfer.core.types import Floats, Integers

_FAR_TOO_MANY = 4


def count_unlucky_nodes(training: TrainingPairs, missing: float) -> float:
    """How many of the nodes that the list never names were covered by it all the same.

    Where many nodes have one edge, some have none by mere chance. Chao's bound estimates those
    from the numbers with one edge and with two. It assumes that edges arise independently, so if
    it foretells far more such nodes than there are, only lost edges can explain any.
    """
    n_unnamed, n_once, n_twice = np.bincount(_degrees(training), minlength=3)[:3].tolist()
    bound = n_once**2 / (2 * n_twice + 2)
    by_chance = 0 if bound > _FAR_TOO_MANY * n_unnamed else min(2 * bound, n_once / 2)
    return float(min(max(by_chance, n_once * missing / (1 - missing)), n_unnamed))


def log_odds_shifts(training: TrainingPairs, missing: float) -> Floats:
    """What to add to the learned log-odds of a pair with 0, 1 and 2 new nodes.

    An unnamed node is like a named one, unless it is unlucky: those share the lost sole edges.
    """
    if not training.is_edge_list:
        return np.zeros(len(CASES))
    degrees = _degrees(training)
    n_unnamed, n_once = np.bincount(degrees)[:2].tolist()
    n_unlucky = count_unlucky_nodes(training, missing)
    n_lost = min(n_once * missing / (1 - missing), n_unlucky)
    usual_degree = degrees[degrees > 0].mean() / (1 - missing)
    share_of_usual = 1 - (n_unlucky - n_lost / usual_degree) / max(n_unnamed, 1)
    shifts = np.array(CASES) * np.log(share_of_usual) - np.log1p(-missing)
    shifts[0] = logit(missing)
    return np.asarray(shifts)


def _degrees(training: TrainingPairs) -> Integers:
    return degrees_of(training.known.edges, training.known.n_nodes)
