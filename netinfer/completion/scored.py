"""One network under a fitted model: the probabilities of its pairs, and their explanations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from netinfer.completion.classifier import Classifier
from netinfer.completion.evidence import EvidenceSource
from netinfer.completion.explanation import explain_pairs
from netinfer.completion.fitting import Fit
from netinfer.completion.inputs import Nodes
from netinfer.completion.model import SEEN, PairModel
from netinfer.completion.sampling import Examples
from netinfer.completion.training import TrainingPairs
from netinfer.core.known import KnownRows
from netinfer.core.network import Network
from netinfer.core.pairs import positions_in
from netinfer.core.threads import in_threads, thread_limits
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import in_pieces
from netinfer.decoding.scores import PairScores

_PAIRS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Scored:
    """Pairs go by the order of `nodes.space`.

    `hidden` has the values that the known edges had while they were hidden, so that those are
    judged from the other pairs. A network that the model was not fitted to has none.
    `scores` is the `model` or, where blanks were filled, its mean over the fillings.
    """

    fit: Fit
    source: EvidenceSource
    known: KnownRows
    training: TrainingPairs
    model: PairModel
    scores: PairScores
    hidden: Examples | None = None

    @property
    def nodes(self) -> Nodes:
        return self.source.nodes

    def logits(self, pairs: Integers, n_threads: int) -> Floats:
        logits, lines = np.full(len(pairs), -np.inf), self._lines(pairs)
        is_other = (lines < 0) & self.nodes.space.allows(*pairs.T)
        pieces = in_pieces(np.flatnonzero(is_other), _PAIRS_AT_ONCE)
        found = in_threads(lambda piece: self.scores.of(pairs[piece]), pieces, n_threads)
        for piece, part in zip(pieces, found, strict=True):
            logits[piece] = part
        if self.hidden is not None:
            logits[lines >= 0] = self.fit.classifiers[SEEN].logits(self._hidden_values(lines))
        return logits

    def explain(self, pairs: Integers) -> pd.DataFrame:
        pairs, parts = self.nodes.space.canonical(pairs), []
        with thread_limits(1):
            for chosen, values, classifier, calibrate in self._by_case(pairs):
                frame = explain_pairs(
                    pairs[chosen],
                    values,
                    classifier,
                    calibrate,
                    self.model.evidence,
                    self.nodes.points,
                    self.fit.refits,
                )
                parts.append(frame.set_axis(np.flatnonzero(chosen)))
        return pd.concat(parts).fillna(0).sort_index()

    def network(self, edges: Integers, n_threads: int) -> tuple[Network, Network]:
        """The known edges and then these, and these alone; each from the likeliest on."""
        (kept, _), (edges, logits) = (
            self._best_first(each, n_threads) for each in (self.known.edges, edges)
        )
        predicted = Network(self.nodes.order[edges], expit(logits), self.nodes.given)
        scores = np.concatenate([np.ones(len(kept)), predicted.scores])
        whole = Network(self.nodes.order[np.vstack([kept, edges])], scores, self.nodes.given)
        whole.is_known = np.arange(len(scores)) < len(kept)
        return whole, predicted

    def _best_first(self, pairs: Integers, n_threads: int) -> tuple[Integers, Floats]:
        logits = self.logits(pairs, n_threads)
        order = np.lexsort((self.nodes.space.keys(pairs), -logits))
        return pairs[order], logits[order]

    def _lines(self, pairs: Integers) -> Integers:
        """Where each pair is in `hidden`, or -1."""
        keys = self.nodes.space.keys
        return positions_in(
            keys(pairs[:0] if self.hidden is None else self.hidden.sample.pairs), keys(pairs)
        )

    def _hidden_values(self, lines: Integers) -> Floats:
        assert self.hidden is not None
        return self.hidden.values[lines[lines >= 0]].astype(np.float64)

    def _by_case(self, pairs: Integers) -> Iterator[tuple[Booleans, Floats, Classifier, Any]]:
        lines, kinds = self._lines(pairs), np.sort(self.model.kinds[pairs], axis=1)
        if self.hidden is not None:  # Even with no pairs, this gives the columns.
            yield lines >= 0, self._hidden_values(lines), self.fit.classifiers[SEEN], np.asarray
        for both in np.unique(kinds[lines < 0], axis=0).tolist():
            chosen = (lines < 0) & (kinds == both).all(axis=1)
            values = self.model.evidence.describe(pairs[chosen])
            calibrate = partial(self.model.calibrated, *both)
            yield chosen, values, self.model.classifier_for(*both), calibrate
