"""What the held-out pairs say of the fitted model."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from netinfer.completion.columns import Term
from netinfer.completion.folds import FOLDS, HeldOut, calibrate
from netinfer.completion.geometry import Distance
from netinfer.completion.logistic import log_loss
from netinfer.completion.training import Sample
from netinfer.core.types import Booleans, Floats
from netinfer.decoding.batches import PairList, in_pieces
from netinfer.tables import Attributes

# High, because the folds share training pairs and the penalty was chosen on them.
_CONVINCING_Z_SCORE = 3.0
_NOTABLE_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class Trial:
    """The pairs of `hidden` nodes, with log-odds from a model that was fitted without them."""

    hidden: Booleans
    sample: Sample
    logits: Floats

    def with_odds_times(self, factor: float, rng: np.random.Generator) -> "Trial":
        """The trial that would result if edges were rarer by `factor`."""
        keep = ~self.sample.linked | (rng.random(len(self.logits)) < factor)
        return Trial(self.hidden, self.sample[keep], self.logits[keep] + np.log(min(factor, 1)))


class Trials:
    """One round of folds, each scored by weights that its own pairs had no part in.

    Attributes
    ----------
    new_nodes : list of Trial
        The pairs of the hidden nodes, of which nothing was known.
    seen_nodes : list of Trial
        The same pairs, each judged from all other known pairs.
    attributes_predict : bool
        Whether the attributes of hidden nodes tell their edges better than chance.
    """

    def __init__(self, folds: list[HeldOut]) -> None:
        self.new_nodes: list[Trial] = []
        self.seen_nodes: list[Trial] = []
        credits = []
        for fold in folds[:FOLDS]:
            calibrators = calibrate(folds, without=fold.hidden)
            seen, one_new, by_attributes = (
                Trial(fold.hidden, examples.sample, examples.logits(calibrator))
                for examples, calibrator in zip(fold.examples, calibrators, strict=True)
            )
            both = fold.both_hidden()
            logits = np.concatenate([one_new.logits, both.logits(calibrators[2])])
            self.new_nodes.append(
                Trial(fold.hidden, Sample.join([one_new.sample, both.sample]), logits)
            )
            self.seen_nodes.append(seen)
            credits.append(_credit_by_node(by_attributes))
        credit = np.concatenate(credits)
        self.attributes_predict = bool(credit.sum() > _CONVINCING_Z_SCORE * np.linalg.norm(credit))


def _credit_by_node(trial: Trial) -> Floats:
    """How well each hidden node's scores agree with its edges, partner by partner.

    Comparing hidden nodes at one partner cancels whatever the model has memorised of that partner.
    If attributes are unrelated to edges, the credits have a mean near zero.
    """
    hidden = trial.hidden
    one_hidden = trial.sample.touches(~hidden)
    sample, logits = trial.sample[one_hidden], trial.logits[one_hidden]
    node, partner = np.where(hidden[sample.pairs[:, :1]], sample.pairs, sample.pairs[:, ::-1]).T

    def centred(values: Booleans | Floats) -> Floats:
        totals = np.bincount(partner, sample.counts * values)[partner]
        return np.asarray(values - totals / np.bincount(partner, sample.counts)[partner])

    agreement = sample.counts * centred(sample.linked) * centred(logits)
    return np.bincount(node, agreement, len(hidden))[hidden].astype(np.float64).round(9)


def score_trials(trials: list[Trial], distance: Distance, edge_weight: float) -> dict[str, float]:
    """Average precision beside two baselines, each edge counting for `edge_weight`."""
    sample = Sample.join([trial.sample for trial in trials])
    counts = sample.counts * np.where(sample.linked, edge_weight, 1)

    def average_precision(scores: list[Floats]) -> float:
        if not sample.linked.any():
            return np.nan
        ranked = np.concatenate(scores)
        return float(average_precision_score(sample.linked, ranked, sample_weight=counts))

    # Rounding restores the neighborhoods between equal distances.
    nearness = [-distance(PairList(*each.T)).round(9) for each in in_pieces(sample.pairs, 4096)]
    return {
        "average_precision": average_precision([trial.logits for trial in trials]),
        "distance_only": average_precision(nearness),
        "base_rate": counts[sample.linked].sum() / counts.sum() if len(sample) else np.nan,
    }


def find_importances(folds: list[HeldOut], sample: Sample, attributes: Attributes) -> pd.DataFrame:
    """How much worse hidden nodes are predicted without each part of each column."""
    losses: dict[tuple[object, str], float] = defaultdict(float)
    for fold in folds:
        test = sample[sample.touches(fold.hidden)].at_most(20_000)
        pairs = PairList(*test.pairs.T)
        logits = fold.columns.logits(pairs)
        loss = log_loss(logits, test.linked).sum()
        for at, term in fold.columns.terms.items():
            likeness = term.likeness(pairs)
            # The popularity of a node that was not hidden may be mere memory of its degree.
            popularity = (term.popularity - term.popularity.mean()) * fold.hidden
            parts = (likeness - likeness.mean(), popularity[test.pairs].sum(axis=1))
            column = attributes.columns[at] if at >= 0 else None
            for part, effect in zip(parts, _effects(term, likeness.mean()), strict=True):
                key = (column.name, effect) if column else ("many columns", "together")
                losses[key] += log_loss(logits - part, test.linked).sum() - loss
    frame = pd.DataFrame(
        [(*key, loss) for key, loss in losses.items() if loss > 0],
        columns=["attribute", "effect", "share"],
    )
    frame["share"] /= frame["share"].sum()
    notable = frame[frame["share"] >= _NOTABLE_SHARE]
    return notable.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _effects(term: Term, mean_likeness: float) -> tuple[str, str]:
    """A term's likeness and its popularity, in words."""
    nodes = np.arange(len(term.codes))
    is_alike = term.likeness(PairList(nodes, nodes)).mean() > mean_likeness
    likeness = "alike nodes link" if is_alike else "unlike nodes link"
    if term.groups is not None:
        return likeness, "some levels are popular"
    rises = (term.codes - term.codes.mean()) @ term.popularity > 0
    return likeness, f"{'high' if rises else 'low'} values are popular"
