"""The second stage: the mean log-odds of bent lines and of a few boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from _netinfer.decoding.lines import add_line
from netinfer.completion.lines import Lines
from netinfer.completion.logistic import fit_logistic, with_fewer_non_edges
from netinfer.completion.sampling import Examples, Sample
from netinfer.completion.trees import Trees, grow_trees
from netinfer.core.types import Floats, Integers

_FEWEST_EDGES, _EDGES_BY_HEART = 60, 2000
_FAR, _KNOT_QUANTILES, _ON_BENDS, _LEAST_SLOPE = 256.0, (0.3, 0.7, 0.92), 10.0, 0.1
_EDGES_FOR_BENDS, _EDGES_PER_KNOT = 100, 3000


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising line from sums to log-odds. It starts at `height`, and changes slope at `knots`."""

    knots: Floats = field(default_factory=lambda: np.array([-_FAR, _FAR]))
    bends: Floats = field(default_factory=lambda: np.ones(1))
    height: float = -_FAR

    def __call__(self, sums: Floats) -> Floats:
        logits = np.full(sums.shape, self.height)
        add_line(self.knots, self.bends, sums.ravel(), logits.reshape(-1))
        return logits

    @classmethod
    def fit(cls, sample: Sample, sums: Floats, inner: Floats) -> "Calibration":
        """With these `inner` knots. The chances add up to the number of edges."""
        middle = np.average(sums, weights=sample.counts * sample.linked)
        basis = np.column_stack([sums - middle, np.maximum(sums[:, None] - inner, 0)])
        penalties = np.array([0.1, *[_ON_BENDS] * len(inner)])
        slopes = fit_logistic(basis, sample.linked, penalties, sample.counts)[:-1].cumsum()
        bends = np.diff(np.maximum(slopes, _LEAST_SLOPE), prepend=0)
        line = cls(np.array([-_FAR, *inner, _FAR]), bends, 0.0)
        return replace(line, height=_offset_for(sample, line(sums)))


@dataclass(frozen=True, eq=False)
class Classifier:
    """`typical` has the mean values of the pairs that it was fitted to.

    A sum of lines overshoots where many features agree, so it is `bent`. With any `trees` added,
    it goes through a `last` calibration. Its chances are averaged with those of any `partner`.
    """

    lines: Lines
    typical: Floats
    bent: Calibration = field(default_factory=Calibration)
    trees: Trees | None = None
    last: Calibration = field(default_factory=Calibration)
    partner: "Classifier | None" = None

    def logits(self, values: Floats) -> Floats:
        logits = self.bent(self.lines.logits(values))
        logits = logits if self.trees is None else self.last(logits + self.trees.logits(values))
        return logits if self.partner is None else of_mean([logits, self.partner.logits(values)])

    def levelled(self, examples: Examples) -> "Classifier":
        """Shifted so that the chances of these examples add up to their edges."""
        sample = examples.sample
        if sample.linked.all() or not sample.linked.any():
            return self
        offset = _offset_for(sample, self.logits(examples.values))
        if self.trees is None:
            return replace(self, bent=replace(self.bent, height=self.bent.height + offset))
        return replace(self, last=replace(self.last, height=self.last.height + offset))


def of_mean(logits: Sequence[Floats]) -> Floats:
    """The log-odds of the mean of several chances."""
    odds = np.exp(np.clip(logits, -_FAR, _FAR))
    against = 1 / (1 + odds)
    return np.asarray(np.log((odds * against).sum(axis=0) / against.sum(axis=0)))


def with_bends(classifier: Classifier, sample: Sample, sums: Floats) -> Classifier:
    """Calibrate the lines by the `sums` that held-out pairs had, if they hold enough edges."""
    if min(sample.linked.sum(), (~sample.linked).sum()) < _EDGES_FOR_BENDS:
        return classifier
    inner = np.quantile(sums[sample.linked], _KNOT_QUANTILES)
    return replace(classifier, bent=Calibration.fit(sample, sums, inner))


def trees_for(examples: Examples, owners: Integers) -> Trees | None:
    """Trees, which find how features interact, if there are enough edges to grow them on."""
    sample = examples.sample
    if min(sample.counts[sample.linked == kind].sum() for kind in (True, False)) < _FEWEST_EDGES:
        return None
    weights, _ = with_fewer_non_edges(sample.linked, sample.counts)
    return grow_trees(
        examples.values, owners, sample.linked, weights / weights[sample.linked].mean()
    )


def with_trees(classifier: Classifier, trees: Trees, examples: Examples) -> Classifier:
    """Add the trees that were grown on these examples."""
    sample = examples.sample
    n_edges = sample.counts[sample.linked].sum()
    # The sum is calibrated to the outcomes if they are too many for the trees to learn by heart,
    # and else to the chances that the lines give.
    chance = expit(sums := classifier.logits(examples.values))
    chance += (sample.linked - chance) * n_edges / (n_edges + _EDGES_BY_HEART)
    sums += trees.logits(examples.values)
    kinds = Sample.of(sample.pairs, True), Sample.of(sample.pairs, False)
    soft = replace(Sample.join(kinds), counts=np.ravel(sample.counts * [chance, 1 - chance]))
    n_knots = min(int(sample.linked.sum()) // _EDGES_PER_KNOT, len(_KNOT_QUANTILES))
    inner = np.quantile(sums[sample.linked], np.linspace(0, 1, n_knots + 2)[1:-1])
    return replace(classifier, trees=trees, last=Calibration.fit(soft, np.tile(sums, 2), inner))


def _offset_for(sample: Sample, logits: Floats) -> float:
    """What to add to the log-odds, so that the probabilities sum to the number of edges."""

    def excess(offset: float) -> float:
        return float(sample.counts @ (expit(logits + offset) - sample.linked))

    return float(brentq(excess, -_FAR - logits.max(), _FAR - logits.min()))
