"""What a plain edge list implies about the edges that it lacks.

The classifiers learn the odds that a pair is listed. The list is taken to lack each edge with
probability `missing`, which turns those into the odds that an unlisted pair is an edge.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from netinfer.completion.training import TrainingPairs
from netinfer.core.pairs import degrees_of
from netinfer.core.types import Floats, Integers

_FAR_TOO_MANY = 4
# The user has said that there are new nodes, so chance never explains all the unnamed ones.
_MOST_UNLUCKY = 0.75
# Beyond this chance, the step from odds to a chance is no longer trusted to steepen.
_LIKELY = 0.85
_MISSING_RANGE = 0.01, 0.99


class Shifts(NamedTuple):
    """What to add to the learned log-odds of a pair with 0, 1 and 2 new ends."""

    by_new_ends: Floats
    is_edge_list: bool


def as_missing(logits: Floats) -> Floats:
    """The log-odds that an unlisted pair is an edge, from the shifted log-odds that it is listed.

    The unlisted pairs include the missing edges. So missing edges are to unlisted pairs as listed
    ones are, but for a factor: the shifted odds are already a probability.
    """
    return np.asarray(logits - np.log1p(-np.exp(np.minimum(logits, np.log(_LIKELY)))))


def missing_under(training: TrainingPairs, degrees: Integers | Floats) -> float:
    """The share of its edges that the list lacks among the nodes it covers, given these degrees.

    Within a group, their edges are taken to reach other nodes in proportion to the degrees.
    """
    known, space = training.known, training.known.space
    groups = np.zeros(space.n_nodes, int) if space.groups is None else space.groups
    totals, covered = np.bincount(groups, degrees), degrees * known.surveyed
    first, second = (np.bincount(groups[side], covered[side], len(totals)) for side in space.sides)
    n_among = np.sum(first * second / np.maximum(totals, 1)) * (2 if space.n_first else 0.5)
    return float(np.clip(1 - len(training.known.edges) / max(n_among, 1), *_MISSING_RANGE))


def count_unlucky_nodes(training: TrainingPairs, missing: float) -> float:
    """How many of the nodes that the list never names were covered by it all the same.

    Where many nodes have one edge, some have none by mere chance. Chao's bound estimates those
    from the numbers with one edge and with two. It assumes that edges arise independently, so if
    it foretells far more such nodes than there are, only lost edges can explain any.
    """
    if not training.covers_named_only:
        return 0
    n_unnamed, n_once, n_twice = np.bincount(_degrees(training), minlength=3)[:3].tolist()
    bound = n_once * (n_once - 1) / (2 * n_twice + 2)
    by_chance = 0 if bound > _FAR_TOO_MANY * n_unnamed else bound
    return float(min(max(by_chance, n_once * missing / (1 - missing)), _MOST_UNLUCKY * n_unnamed))


def shifts_for_strangers(training: TrainingPairs, missing: float) -> Shifts:
    """The shifts for nodes of which nothing is known, if they are like the covered ones.

    The classifiers may have met only the nodes that have an edge, which are denser than the whole.
    """
    n_named = np.count_nonzero(_degrees(training))
    share = n_named / (n_named + count_unlucky_nodes(training, missing))
    shifts = np.arange(3) * np.log(share) - np.log1p(-missing)
    return Shifts(shifts * training.is_edge_list, False)


def log_odds_shifts(
    training: TrainingPairs, missing: float, logits: Floats, counts: Floats
) -> Shifts:
    """The shifts that make the unknown pairs hold as many edges as are missing.

    `logits` are those of a sample of the unlisted pairs of seen nodes, with their `counts`. An
    unnamed node is like a covered one, unless it is unlucky, and then it has next to no edges.
    """
    if not (training.is_edge_list and len(training.known.edges)):
        return Shifts(np.zeros(3), False)
    n_unnamed, n_once = np.bincount(_degrees(training), minlength=2)[:2].tolist()
    n_unlucky = count_unlucky_nodes(training, missing)
    shifts = shifts_for_strangers(training, missing).by_new_ends
    shifts += np.arange(3) * np.log1p(-n_unlucky / max(n_unnamed, 1))
    n_missing = len(training.known.edges) * missing / (1 - missing)
    n_lost = min(n_once * missing / (1 - missing), n_unlucky)
    n_missing = min(max(n_missing - n_lost, n_missing / 4), 0.9 * counts.sum())
    shifts[0] = np.log(missing / (1 - missing))
    for _ in range(20 if n_missing else 0):
        shifts[0] += np.log(n_missing / (counts @ expit(as_missing(logits + shifts[0]))))
    return Shifts(shifts, True)


def _degrees(training: TrainingPairs) -> Integers:
    return degrees_of(training.known.edges, training.known.n_nodes)
