"""What the held-out pairs say of the fitted model."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from netinfer.completion.columns import ColumnTerm
from netinfer.completion.folds import HeldOut
from netinfer.completion.geometry import Points
from netinfer.completion.inputs import Nodes
from netinfer.completion.logistic import log_loss
from netinfer.completion.sampling import Sample
from netinfer.core.types import Booleans, Floats
from netinfer.decoding.batches import PairList, in_pieces

# High, because each fold learns from the others' edges. In a clustered network, noise then scores
# 1.7 on average, with a deviation of 1.4.
_CONVINCING_Z_SCORE = 3.9
_NOTABLE_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class Trial:
    """Hidden pairs, or those of `hidden` nodes, with log-odds that they had no part in."""

    hidden: Booleans | None
    sample: Sample
    logits: Floats

    def with_odds_times(self, factor: float, rng: np.random.Generator) -> "Trial":
        """The trial that would result if edges were rarer by `factor`."""
        keep = ~self.sample.linked | (rng.random(len(self.logits)) < factor)
        return Trial(self.hidden, self.sample[keep], self.logits[keep] + np.log(min(factor, 1)))


def attributes_predict(trials: list[Trial]) -> bool:
    """Whether the attributes of hidden nodes tell their edges better than chance."""
    credit = np.concatenate([_credit_by_node(trial) for trial in trials])
    return bool(credit.sum() > _CONVINCING_Z_SCORE * np.linalg.norm(credit))


def _credit_by_node(trial: Trial) -> Floats:
    """How well each hidden node's scores agree with its edges, partner by partner.

    Comparing hidden nodes at one partner cancels whatever the model has memorised of that partner.
    """
    hidden = trial.hidden
    assert hidden is not None
    one_hidden = trial.sample.touches(~hidden)
    sample, logits = trial.sample[one_hidden], trial.logits[one_hidden]
    node, partner = np.where(hidden[sample.pairs[:, :1]], sample.pairs, sample.pairs[:, ::-1]).T

    def centred(values: Booleans | Floats) -> Floats:
        totals = np.bincount(partner, sample.counts * values)[partner]
        return np.asarray(values - totals / np.bincount(partner, sample.counts)[partner])

    agreement = sample.counts * centred(sample.linked) * centred(logits)
    return np.bincount(node, agreement, len(hidden))[hidden].astype(np.float64).round(9)


def score_trials(trials: list[Trial], nodes: Nodes, edge_weight: float) -> dict[str, float]:
    """Average precision beside two baselines, each edge counting for `edge_weight`."""
    sample = Sample.join([trial.sample for trial in trials])
    counts = sample.counts * np.where(sample.linked, edge_weight, 1)

    def average_precision(scores: list[Floats]) -> float:
        if not (sample.linked.any() and scores):
            return np.nan
        ranked = np.concatenate(scores)
        return float(average_precision_score(sample.linked, ranked, sample_weight=counts))

    pieces, nearness = [PairList(*each.T) for each in in_pieces(sample.pairs, 4096)], []
    if nodes.likeness is not None:
        nearness = [each.entry(nodes.likeness) for each in pieces]
    elif nodes.points is not None and nodes.space.n_first is None:
        distance = nodes.points.distance()
        nearness = [-distance(each).round(9) for each in pieces]  # Equal distances must tie.
    return {
        "average_precision": average_precision([trial.logits for trial in trials]),
        "distance_only": average_precision(nearness),
        "base_rate": counts[sample.linked].sum() / counts.sum() if len(sample) else np.nan,
    }


def find_importances(folds: list[HeldOut], sample: Sample, points: Points | None) -> pd.DataFrame:
    """How much worse hidden nodes are predicted without each part of each column."""
    losses: dict[tuple[object, str], float] = defaultdict(float)
    for held_out in folds:
        if points is None or held_out.model is None or (hidden := held_out.fold.nodes) is None:
            break
        if not len(test := sample[sample.touches(hidden)]):
            continue
        pairs, curves = PairList(*test.pairs.T), held_out.model.curves(points)
        logits = curves.logits(pairs)
        loss = log_loss(logits, test.linked).sum()
        for at, term in curves.terms.items():
            likeness = term.likeness(pairs)
            # The popularity of a node that was not hidden may be mere memory of its degree.
            first, second = (term.popularity - term.popularity.mean(axis=1)[:, None]) * hidden
            parts = (likeness - likeness.mean(), first[pairs.first] + second[pairs.second])
            column = points.attributes.columns[at] if at >= 0 else None
            for part, effect in zip(parts, _effects(term, pairs), strict=True):
                key = (column.name, effect) if column else ("many columns", "together")
                losses[key] += log_loss(logits - part, test.linked).sum() - loss
    frame = pd.DataFrame(
        [(*key, loss) for key, loss in losses.items() if loss > 0],
        columns=["attribute", "effect", "share"],
    )
    frame["share"] /= frame["share"].sum()
    notable = frame[frame["share"] >= _NOTABLE_SHARE]
    return notable.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _effects(term: ColumnTerm, pairs: PairList) -> tuple[str, str]:
    """A term's likeness and its popularity, in words."""
    nodes = np.arange(len(term.codes))
    forward, back = term.likeness(pairs), term.likeness(PairList(pairs.second, pairs.first))
    is_alike = term.likeness(PairList(nodes, nodes)).mean() > forward.mean()
    likeness = "alike nodes link" if is_alike else "unlike nodes link"
    if term.term.levels.is_category:
        return likeness, "some levels are popular"
    if np.mean(np.square(forward - back)) > np.var(forward + back):
        falls = (forward - back) @ np.sign(term.codes[pairs.first] - term.codes[pairs.second]) > 0
        likeness = f"edges run {'from high to low' if falls else 'from low to high'}"
    is_filled = ~np.isnan(term.cells)
    codes = term.codes[is_filled]
    rises = (codes - codes.mean()) @ term.popularity.sum(axis=0)[is_filled] > 0
    return likeness, f"{'high' if rises else 'low'} values are popular"
