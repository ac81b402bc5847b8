"""Learn the weight of each feature from pairs that the first stage has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from netinfer.completion.logistic import fit_logistic
from netinfer.completion.training import Sample
from netinfer.core.types import Booleans, Floats, Integers

_PENALTY = 10.0
_PENALTY_ON_REFINING = 100.0
_FREE = 0.1
_KNOT_QUANTILES = (0.05, 0.2, 0.5, 0.9)
_LEAST_SLOPE = 0.1


@dataclass(frozen=True, eq=False)
class Calibrator:
    """From features to log-odds: a weighted sum, then a rising line with a few bends.

    The bends matter in sparse networks, where the odds level off among the likeliest pairs.
    """

    weights: Floats
    intercept: float
    slope: float = 1.0
    knots: Sequence[float] = ()
    changes_of_slope: Sequence[float] = ()

    def bend(self, total: Floats) -> Floats:
        logits = self.slope * total
        logits += self.intercept
        if len(self.knots):
            beyond = np.flatnonzero(total > self.knots[0])
            high = total.take(beyond)
            extra = sum(
                change * np.maximum(high - knot, 0)
                for knot, change in zip(self.knots, self.changes_of_slope, strict=True)
            )
            logits.put(beyond, logits.take(beyond) + extra)
        return logits

    def shifted(self, shift: float) -> "Calibrator":
        return replace(self, intercept=self.intercept + shift)


@dataclass(frozen=True, eq=False)
class Examples:
    """Held-out pairs with their features.

    `shares` is how much each should count in a fit. `prior` is the weights to use for want of data.
    """

    sample: Sample
    features: Floats
    shares: Floats
    prior: Floats

    def __getitem__(self, which: Booleans | Integers) -> "Examples":
        return Examples(self.sample[which], self.features[which], self.shares[which], self.prior)

    def logits(self, calibrator: Calibrator) -> Floats:
        return calibrator.bend(self.features @ calibrator.weights)

    @staticmethod
    def join(parts: Sequence["Examples"]) -> "Examples":
        features, shares = zip(*((part.features, part.shares) for part in parts), strict=True)
        sample = Sample.join([part.sample for part in parts])
        return Examples(sample, np.vstack(features), np.concatenate(shares), parts[0].prior)


def fit_line(examples: Examples, earlier: Calibrator | None = None) -> Calibrator:
    """A calibrator without bends. It stays near any `earlier` one unless many examples disagree."""
    n_features = len(examples.prior)
    if earlier is None:
        prior = np.append(examples.prior, 0)
        penalty = np.append(np.full(n_features, _PENALTY), _FREE)
    else:
        prior = np.append(earlier.weights, earlier.intercept)
        penalty = np.append(np.full(n_features, _PENALTY_ON_REFINING), _PENALTY)
    fitted = prior
    if len(examples.features):
        mean, spread = examples.features.mean(axis=0), examples.features.std(axis=0)
        spread[spread < 1e-6] = 1
        # `basis @ weights` are the weights of the same model on z-scored features.
        basis = np.diag(np.append(spread, 1))
        basis[-1, :-1] = mean
        z_scores = (examples.features - mean) / spread
        fitted = np.linalg.solve(basis, _fit(examples, z_scores, penalty, basis @ prior))
    return Calibrator(fitted[:-1], fitted[-1])


def fit_bends(examples: Examples, line: Calibrator) -> Calibrator:
    """Give a calibrator its own slope between each two quantiles of the edges' scores."""
    if not examples.sample.linked.any():
        return line
    total = examples.features @ line.weights
    knots = np.quantile(total[examples.sample.linked], _KNOT_QUANTILES)
    bounds = np.concatenate([[-np.inf], knots, [np.inf]])
    middle = knots[len(knots) // 2]
    stretches = total[:, None].clip(bounds[:-1], bounds[1:]) - middle.clip(bounds[:-1], bounds[1:])
    prior = np.append(np.ones(len(bounds) - 1), middle + line.intercept)
    *slopes, height = _fit(examples, stretches, np.full(len(prior), _PENALTY_ON_REFINING), prior)
    slopes = np.maximum(slopes, _LEAST_SLOPE).tolist()
    calibrator = Calibrator(line.weights, 0, slopes[0], knots.tolist(), np.diff(slopes).tolist())
    return calibrator.shifted(height - calibrator.bend(np.array([middle]))[0])


def _fit(examples: Examples, features: Floats, penalty: Floats, prior: Floats) -> Floats:
    """Logistic regression, with an intercept last."""
    counts = examples.shares * examples.sample.counts
    features = np.column_stack([features, np.ones(len(features))])
    linked = examples.sample.linked
    return fit_logistic(features, linked, penalty, counts=counts, prior=prior, start=prior)
