"""Hold out some nodes, fit the first stage without them, and gather the features of their pairs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from netinfer.completion.attributes import (
    PENALTIES,
    AttributeLearner,
    AttributeModel,
    ColumnModel,
)
from netinfer.completion.calibration import Calibrator, Examples, fit_bends, fit_line
from netinfer.completion.logistic import log_loss
from netinfer.completion.model import CASES, Evidence, PairModel
from netinfer.completion.neighborhoods import NeighborhoodModel, node_effects
from netinfer.completion.training import Sample, TrainingPairs, find_seen_nodes
from netinfer.core.pairs import adjacency_of, degrees_of
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import PairList, in_pieces

FOLDS = 5
_MOST_ROUNDS = 3
_ENOUGH_PAIRS = 6000
_ENOUGH_EDGES = 2000
_MOST_SURVEYED_PAIRS = 4_000_000
_MOST_LISTED_PAIRS = 30_000
_RIVALS_PER_EDGE = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The pairs that touch the `hidden` nodes, with their features.

    `examples[n_new]` holds them as pairs with that many new nodes. Case 0 restores the hidden
    nodes' other edges. Case 1 has only the pairs with one hidden node.
    """

    hidden: Booleans
    columns: ColumnModel
    examples: tuple[Examples, ...]

    def both_hidden(self) -> Examples:
        examples = self.examples[2]
        return examples[~examples.sample.touches(~self.hidden)]


def choose_hidden_nodes(training: TrainingPairs, rng: np.random.Generator) -> list[Booleans]:
    """Fifths of the seen nodes: several rounds for a small network, and a part of a large one."""
    known = training.known
    seen = np.flatnonzero(find_seen_nodes(known))
    n_listed = len(known.edges) + len(known.non_edges)
    most = min(
        _MOST_SURVEYED_PAIRS // max(known.surveyed.sum(), 1),
        _MOST_LISTED_PAIRS * len(seen) // (2 * n_listed),
    )
    n_rounds = min(_MOST_ROUNDS, -(-_ENOUGH_PAIRS // (len(known.edges) + known.n_non_edges)))
    return [
        np.isin(np.arange(known.n_nodes), part[: max(most, 2)])
        for _ in range(n_rounds)
        for part in np.array_split(rng.permutation(seen), min(FOLDS, len(seen)))
    ]


def choose_penalty(
    learner: AttributeLearner, sample: Sample, hidden_sets: list[Booleans]
) -> tuple[int, int]:
    """The first stage's penalty that best predicts the pairs of hidden nodes."""
    losses, n_edges = np.zeros(len(PENALTIES)), 0
    for hidden in hidden_sets[:FOLDS]:
        held_out = sample.touches(hidden)
        train, test = sample[~held_out], sample[held_out]
        for at, columns in enumerate(learner.fit_columns(train, PENALTIES)):
            effects = node_effects(columns, train)
            logits = columns.logits(PairList(*test.pairs.T)) + effects[test.pairs].sum(axis=1)
            losses[at] += log_loss(logits, test.linked).sum()
        if (n_edges := n_edges + test.linked.sum()) >= _ENOUGH_EDGES:
            break
    return PENALTIES[losses.argmin()]


def gather_evidence(
    attributes: AttributeModel, training: TrainingPairs, sample: Sample, *, with_paths: bool = True
) -> Evidence:
    neighborhoods = NeighborhoodModel(
        training.known, sample, attributes.columns, attributes.profiles, with_paths=with_paths
    )
    return Evidence(attributes, neighborhoods, ~find_seen_nodes(training.known))


def run_fold(
    learner: AttributeLearner,
    penalty: tuple[int, int],
    training: TrainingPairs,
    sample: Sample,
    hidden: Booleans,
    rng: np.random.Generator,
) -> HeldOut:
    held_out = sample.touches(hidden)
    attributes = learner.fit(sample[~held_out], penalty)
    informed = gather_evidence(attributes, training, sample)
    blind = gather_evidence(
        attributes, training.without(hidden), sample[~held_out], with_paths=False
    )
    examples = _examples(training, informed, blind, hidden, sample[held_out])
    if sample.counts.max() > 1:
        calibrators = [fit_line(each) for each in examples]
        pilots = [PairModel(evidence, calibrators) for evidence in (informed, blind)]
        edges = sample.pairs[held_out & sample.linked]
        negatives = _draw_hard_negatives(training, pilots, hidden, 1 / sample.counts.max(), rng)
        examples = _examples(training, informed, blind, hidden, Sample.of(edges, *negatives))
    return HeldOut(hidden, attributes.columns, examples)


def _examples(
    training: TrainingPairs, informed: Evidence, blind: Evidence, hidden: Booleans, sample: Sample
) -> tuple[Examples, ...]:
    sample = sample[~sample.touches(informed.is_new)]
    fair = np.ones((2, len(sample)))
    if training.covers_named_only:
        # A node is in the list because it has an edge. Hide its only one, and that edge is certain.
        degree = degrees_of(training.known.edges, len(hidden))
        fair[0] = degree[sample.pairs].min(axis=1) > sample.linked
        fair[1] = ~sample.touches(blind.is_new & ~hidden)
    one_new = blind.is_new[sample.pairs].sum(axis=1) == 1
    return (
        _with_features(sample, informed, 0, fair[0]),
        _with_features(sample[one_new], blind, 1, fair[1, one_new]),
        _with_features(sample, blind, 2, fair[1]),
    )


def _with_features(sample: Sample, evidence: Evidence, n_new: int, shares: Floats) -> Examples:
    pieces = list(evidence.list_features(sample.pairs, n_new))
    features = np.vstack([np.column_stack(piece.columns()) for piece in pieces])
    return Examples(sample, features, shares, pieces[0].first_stage_weights())


def _draw_hard_negatives(
    training: TrainingPairs,
    pilots: list[PairModel],
    hidden: Booleans,
    least_share: float,
    rng: np.random.Generator,
) -> tuple[Integers, Floats]:
    """Non-edges of the hidden nodes, and how many each stands for.

    A uniform sample of a sparse network holds almost none of the non-edges that look like edges,
    and calibration rests on those. So a pair is drawn in proportion to its probability.
    """
    known = training.known
    adjacency = adjacency_of(known.edges, known.n_nodes)
    surveyed = np.flatnonzero(known.surveyed)
    pairs = [known.non_edges[hidden[known.non_edges].any(axis=1)]]
    counts = [np.ones(len(pairs[0]))]
    for rows in in_pieces(np.flatnonzero(known.surveyed & hidden), 128):
        logits = np.maximum(*(pilot.grid_logits(rows, surveyed) for pilot in pilots))
        share = np.maximum(_RIVALS_PER_EDGE * expit(logits), least_share)
        drawn = rng.random(share.shape) < share
        drawn &= ~hidden[surveyed] | (rows[:, None] < surveyed)
        drawn[adjacency[rows][:, surveyed].nonzero()] = False
        down, across = np.nonzero(drawn)
        pairs.append(np.column_stack([rows[down], surveyed[across]]))
        counts.append(1 / np.minimum(share[drawn], 1))
    return np.vstack(pairs), np.concatenate(counts)


def calibrate(folds: list[HeldOut], without: Booleans | None = None) -> list[Calibrator]:
    """The calibrator of each case, from the pairs that do not touch `without`."""
    times_hidden = np.sum([fold.hidden for fold in folds], axis=0)

    def pool(parts: list[Examples], ends_counted: float) -> Examples:
        pooled = Examples.join(parts)
        if without is not None:
            pooled = pooled[~pooled.sample.touches(without)]
        # A pair that several folds hold out is still one observation.
        repeats = times_hidden[pooled.sample.pairs].sum(axis=1)
        return replace(pooled, shares=pooled.shares * ends_counted / repeats)

    pools = [pool([fold.examples[case] for fold in folds], 1) for case in CASES]
    lines = [fit_line(examples) for examples in pools]
    # Pairs of two hidden nodes are few. The others, with one node's edges ignored, are a prior.
    pools[2] = pool([fold.both_hidden() for fold in folds], 2)
    lines[2] = fit_line(pools[2], earlier=lines[2])
    return list(map(fit_bends, pools, lines))
