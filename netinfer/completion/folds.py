"""Hide some of what is known, and gather the features that the hidden pairs would have had."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from netinfer.completion.attributes import PENALTIES, AttributeLearner, AttributeModel, Curves
from netinfer.completion.evidence import EvidenceSource
from netinfer.completion.logistic import log_loss
from netinfer.completion.sampling import Examples, Sample, draw_edges, draw_non_edges
from netinfer.completion.training import TrainingPairs, find_seen_nodes
from netinfer.core.known import KnownRows
from netinfer.core.pairs import are_among, degrees_of
from netinfer.core.threads import in_threads
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import PairList

# What has to be predicted is learned from tenths, which leave the network nearly as it is.
_TENTHS, _FIFTHS, _QUARTERS = 10, 5, 4
_MOST_ROUNDS, _FEWEST_SPLITS = 3, 4
_ENOUGH_EDGES, _MOST_EDGES = 1500, 20_000
_NON_EDGES = 15_000
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Fold:
    """The `nodes` or the `pairs` to hide, and the `sample` of known pairs to test on."""

    round: int
    sample: Sample
    nodes: Booleans | None = None
    pairs: Integers | None = None
    #: The share of the known pairs that a fold of pairs leaves.
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A fold's examples, and the first stage that was fitted without them.

    In the first round, a fold of pairs also has the values of all its hidden `edges`, sampled or
    not.
    """

    fold: Fold
    examples: Examples
    model: AttributeModel | None
    edges: Examples | None = None


def count_rounds(training: TrainingPairs) -> int:
    """A small network is split several times over, so that the seed matters little."""
    return min(_MOST_ROUNDS, -(-_ENOUGH_EDGES // len(training.known.edges)))


def choose_hidden_nodes(training: TrainingPairs, rng: np.random.Generator) -> list[list[Booleans]]:
    """For each round, parts of the seen nodes. With no new nodes to predict, a few are enough."""
    known = training.known
    is_seen = find_seen_nodes(known)
    if is_needed := not is_seen.all():
        for side in known.space.sides:  # A side that has no new nodes need not be hidden.
            is_seen[side] &= not is_seen[side].all()
    seen, n_parts = np.flatnonzero(is_seen), _TENTHS if is_needed else _FIFTHS
    n_used = -(-(_MOST_EDGES if is_needed else _ENOUGH_EDGES) * n_parts // (2 * len(known.edges)))
    return [
        [
            np.isin(np.arange(known.n_nodes), part)
            for part in np.array_split(rng.permutation(seen), min(n_parts, len(seen)))[:n_used]
        ]
        for _ in range(count_rounds(training) if is_needed else 1)
    ]


def plan_folds(
    training: TrainingPairs,
    hidden_nodes: list[list[Booleans]],
    likely: list[Integers],
    rng: np.random.Generator,
) -> list[Fold]:
    """The folds of pairs, which hide each edge once in a round, and then those of nodes."""
    known, n_rounds = training.known, count_rounds(training)
    size = np.clip(2 * len(known.edges), _NON_EDGES // n_rounds, 2 * _MOST_EDGES)
    is_needed = training.is_edge_list or len(known.non_edges) > 0
    # If these folds only serve to judge the known pairs, a large network makes do with fewer of
    # them, and with fewer non-edges.
    is_light = not is_needed and n_rounds == 1
    n_parts = _TENTHS if is_needed else _QUARTERS if is_light else _FIFTHS
    of_pairs, of_nodes = [], []
    weights = _weights_of_isolates(known)
    for number in range(n_rounds):
        non_edges = draw_non_edges(known, size, rng, likely)
        sample = Sample.join([draw_edges(known, _MOST_EDGES, rng), non_edges])
        if is_needed or not number:
            # Listed non-edges are hidden too, or being hidden would give an edge away.
            pairs = known.space.unique(np.vstack([known.edges, known.non_edges, non_edges.pairs]))
            tested = sample.with_half_of_non_edges() if is_light else sample
            for part in np.array_split(rng.permutation(pairs), n_parts):
                own = tested[known.space.are_among(tested.pairs, part)].weighted(weights)
                of_pairs.append(Fold(number, own, pairs=part, share=1 - 1 / n_parts))
        for hidden in hidden_nodes[number] if number < len(hidden_nodes) else ():
            own = sample[sample.touches(hidden)].weighted(np.where(hidden, 1, weights))
            of_nodes.append(Fold(number, own, nodes=hidden))
    return of_pairs + of_nodes


def _weights_of_isolates(known: KnownRows) -> Floats:
    """What each node's pairs count for in the folds, which mostly hide a tenth of the edges.

    A fold adds to the seen nodes that have no edge: as many as lose their only one. Those that had
    none before cannot have a hidden one, so they make way, or such nodes would seem too hopeless.
    """
    degrees = np.where(find_seen_nodes(known), degrees_of(known.edges, known.n_nodes), -1)
    weights = np.ones(known.n_nodes)
    for side in known.space.sides:
        is_isolate, n_lost = degrees[side] == 0, np.count_nonzero(degrees[side] == 1) / _TENTHS
        weights[side][is_isolate] = max(1 - n_lost / max(is_isolate.sum(), 1), _LEAST_WEIGHT)
    return weights


@dataclass(frozen=True, eq=False)
class FoldRunner:
    """The first stage learns from `sample` under `penalty`. With no `learner`, it is `fitted`."""

    source: EvidenceSource
    training: TrainingPairs
    learner: AttributeLearner | None
    sample: Sample
    penalty: tuple[int, int] = PENALTIES[0]
    fitted: AttributeModel | None = None

    def with_best_penalty(self, hidden_sets: list[Booleans], n_threads: int) -> "FoldRunner":
        """Choose the penalty that best predicts the pairs of hidden nodes."""
        if (learner := self.learner) is None:
            return self

        def losses(held_out: Booleans) -> list[float]:
            train, test = self.sample[~held_out], self.sample[held_out]
            curves = (Curves(*fit, learner.points) for fit in learner.fit_terms(train, PENALTIES))
            pairs = PairList(*test.pairs.T)
            return [log_loss(each.logits(pairs), test.linked).sum() for each in curves]

        splits = [self.sample.touches(hidden) for hidden in hidden_sets[:_FIFTHS]]
        n_edges = np.cumsum([self.sample.linked[held_out].sum() for held_out in splits])
        splits = splits[: np.searchsorted(n_edges, _ENOUGH_EDGES / 2) + 1]
        totals = np.sum([*in_threads(losses, splits, n_threads)], axis=0)
        return replace(self, penalty=PENALTIES[totals.argmin()])

    def first_stage(self, hidden: Booleans | None = None) -> AttributeModel | None:
        sample = self.sample if hidden is None else self.sample[~hidden]
        return self.fitted if self.learner is None else self.learner.fit(sample, self.penalty)

    def run(self, fold: Fold) -> HeldOut:
        if fold.nodes is not None:
            return self._hide_nodes(fold, fold.nodes)
        assert fold.pairs is not None
        return self._hide_pairs(fold, fold.pairs)

    def _hide_pairs(self, fold: Fold, hidden: Integers) -> HeldOut:
        space, sample = self.training.known.space, fold.sample
        known = self.training.without_pairs(hidden)
        model = self.first_stage(space.are_among(self.sample.pairs, hidden))
        if fold.round:
            values = self.source.describe(known, model, sample.pairs, fold.share)
            # Row by row, as in the first round: the layout sets the order of later sums.
            return HeldOut(fold, Examples(sample, np.ascontiguousarray(values)), model)
        # The first round also describes the hidden edges that the sample lacks.
        is_edge = space.are_among(hidden, self.training.known.edges)
        unsampled = Sample.of(hidden[is_edge & ~space.are_among(hidden, sample.pairs)], True)
        joined = Sample.join([sample, unsampled])
        both = Examples(joined, self.source.describe(known, model, joined.pairs, fold.share))
        edges = both[joined.linked]
        # The fitted model keeps these for every edge, so they are held in single precision.
        edges = Examples(edges.sample, edges.values.astype(np.float32))
        return HeldOut(fold, both[np.arange(len(sample))], model, edges)

    def _hide_nodes(self, fold: Fold, hidden: Booleans) -> HeldOut:
        known = self.training.without_nodes(hidden)
        model = self.first_stage(self.sample.touches(hidden))
        sample = fold.sample[np.isnan(known.status(fold.sample.pairs))]
        if self.training.covers_named_only:  # A node that is left with no edge would be new.
            sample = sample[~sample.touches(~find_seen_nodes(known) & ~hidden)]
        values = self.source.describe(known, model, sample.pairs, self._shares_without(hidden))
        return HeldOut(fold, Examples(sample, values), model)

    def _shares_without(self, hidden: Booleans) -> Floats:
        """The share of its edges that each seen node keeps. Respondents keep all."""
        known = self.training.known
        shares, is_seen = np.ones(known.n_nodes), find_seen_nodes(known)
        first, second = known.space.sides
        for side, other in () if known.respondents.any() else [(first, second), (second, first)]:
            shares[side] = 1 - hidden[other].sum() / max(is_seen[other].sum(), 1)
        return np.where(shares > 0, shares, 1)


def pooled(held_out: list[HeldOut]) -> Examples:
    """The examples of several folds. A pair that several of them hold is still one observation."""
    examples = Examples.join(each.examples for each in held_out)
    sample, repeats = examples.sample, 1.0 + held_out[-1].fold.round
    if held_out[0].fold.nodes is not None:
        times_hidden = np.sum([np.asarray(each.fold.nodes) for each in held_out], axis=0)
        repeats = times_hidden[sample.pairs].sum(axis=1)
    return Examples(replace(sample, counts=sample.counts / repeats), examples.values)


def validation_splits(
    held_out: list[HeldOut], sample: Sample
) -> Iterator[tuple[Booleans | None, Booleans, Booleans]]:
    """Any hidden nodes, the pooled examples to leave out, and those to test, in the first round."""
    numbers = np.repeat(np.arange(len(held_out)), [len(each.examples.sample) for each in held_out])
    n_nodes = sample.pairs.max(initial=0) + 1
    first_round = [each.fold for each in held_out if not each.fold.round]
    for number, fold in enumerate(first_round):
        is_own = numbers == number
        if fold.nodes is None:
            yield None, are_among(sample.pairs, sample.pairs[is_own], n_nodes), is_own
            continue
        n_parts = -(-_FEWEST_SPLITS // len(first_round))
        for part in range(n_parts):
            nodes = fold.nodes & (fold.nodes.cumsum() % n_parts == part)
            left_out = sample.touches(nodes)
            yield nodes, left_out, is_own & left_out
            is_own = is_own & ~left_out
