"""A logistic model in which each feature acts through a line with a few bends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from _netinfer.decoding.lines import add_line, sum_ramps
from netinfer.completion.logistic import fit_logistic
from netinfer.completion.sampling import Examples
from netinfer.core.types import Booleans, Floats, Integers

_KNOT_QUANTILES = (0.5, 0.85)
_SAMPLE_SIZE = 1024
# The penalty is per standard deviation of a feature. It starts here, and stays within this range.
_PENALTY, _PENALTY_RANGE = 3.0, (0.5, 30.0)


@dataclass(frozen=True, eq=False)
class Lines:
    """Each line is level beyond the values that it was fitted to.

    Attributes
    ----------
    owners : array
        The feature that each column of values is a view of.
    knots : list of arrays
    centres : array
        What `basis` takes off.
    weights, covariance : arrays
        The change of slope at each knot but a feature's last, and then the intercept.
    """

    owners: Integers
    knots: Sequence[Floats]
    centres: Floats
    weights: Floats
    covariance: Floats

    @property
    def spans(self) -> list[slice]:
        """Each feature's part of the weights."""
        stops = np.cumsum([len(knots) - 1 for knots in self.knots]).tolist()
        return list(map(slice, [0, *stops], stops))

    @property
    def intercept(self) -> float:
        """The log-odds when every feature is at its least."""
        return float(self.weights[-1] - self.centres @ self.weights[:-1])

    def add(self, feature: int, span: slice, view: Floats, totals: Floats) -> None:
        """Add to contiguous `totals` what one view of a feature adds to the `intercept`."""
        values = np.ascontiguousarray(view, dtype=np.float64).ravel()
        add_line(self.knots[feature], self.weights[span], values, totals.reshape(-1))

    def logits(self, values: Floats) -> Floats:
        logits, spans = np.full(len(values), self.intercept), self.spans
        for owner, view in zip(self.owners, values.T, strict=False):
            self.add(owner, spans[owner], view, logits)
        return logits

    def variances(self, values: Floats) -> Floats:
        """How uncertain the weights leave the `logits`."""
        basis = self.basis(values)
        return np.asarray((basis @ self.covariance * basis).sum(axis=1))

    def basis(self, values: Floats) -> Floats:
        """How far each feature is past each knot, summed over its views; and then ones."""
        spans = self.spans
        ramps = [
            (view, spans[owner].start + at, low, self.knots[owner][-1])
            for view, owner in enumerate(self.owners)
            for at, low in enumerate(self.knots[owner][:-1])
        ]
        table = np.reshape(ramps, (-1, 4)).T.copy()
        (views, columns), (lows, highs) = table[:2].astype(np.int64), table[2:]
        values = values.astype(np.float64, copy=False)
        return sum_ramps(values, views, columns, lows, highs, np.append(-self.centres, 1))


def fit_lines(
    examples: Examples,
    owners: Integers,
    doubts: Floats,
    floors: Floats,
    trials: Sequence[tuple[Booleans, Booleans]],
) -> tuple[Lines, list[Floats]]:
    """The lines and, for each trial of (left out, tested) examples, the tested ones' log-odds.

    One Newton step from the first fit stands in for one under the best penalty, and another for a
    fit without the examples that are left out. A feature's penalty goes by its variance times its
    one of the `doubts`, or by its one of the `floors` if that is more.
    """
    sample, values = examples.sample, examples.values
    # Edges and non-edges have an equal say in where the lines bend.
    kinds = [kind for each in (True, False) if len(kind := np.flatnonzero(sample.linked == each))]
    rows = [kind[np.arange(_SAMPLE_SIZE) * len(kind) // _SAMPLE_SIZE] for kind in kinds]
    typical = values[np.concatenate(rows)] if rows else np.zeros((1, len(owners)))
    low, high = (extreme(values if rows else typical, axis=0) for extreme in (np.min, np.max))
    views = (np.flatnonzero(owners == at) for at in range(owners.max(initial=-1) + 1))
    knots = [_choose_knots(typical[:, at], low[at].min(), high[at].max()) for at in views]
    nothing = np.zeros(sum(map(len, knots)) - len(knots))
    lines = Lines(owners, knots, nothing, nothing, nothing)
    typical = lines.basis(typical)[:, :-1]
    lines = replace(lines, centres=typical.mean(axis=0))
    firsts = [span.start for span in lines.spans for _ in range(span.start, span.stop)]
    variances = np.maximum(
        typical.var(axis=0)[firsts], 1e-4 * np.square(typical.max(axis=0)[firsts])
    )
    variances[variances == 0] = 1
    for span, doubt, floor in zip(lines.spans, doubts, floors, strict=False):
        variances[span] = np.maximum(variances[span] * doubt, floor)

    basis, on_weights = lines.basis(values), np.append(_PENALTY * variances, 0)
    weights = fit_logistic(basis[:, :-1], sample.linked, on_weights[:-1], sample.counts)
    chance = expit(basis @ weights)
    spread = basis * np.sqrt(sample.counts * chance * (1 - chance))[:, None]
    curvature = spread.T @ spread
    curvature[-1, -1] += 0.25

    # MacKay's step towards the penalty under which the data are likeliest.
    uncertainties = np.linalg.inv(curvature + np.diag(on_weights)).diagonal()
    n_settled = len(variances) - on_weights @ uncertainties
    penalty = np.clip(n_settled / (variances @ weights[:-1] ** 2 + 1e-9), *_PENALTY_RANGE)
    hessian = curvature + np.diag(on_weights * penalty / _PENALTY)
    weights = weights + np.linalg.solve(hessian, on_weights * weights * (1 - penalty / _PENALTY))

    residuals = sample.counts * (expit(basis @ weights) - sample.linked)
    gradients = np.array([residuals * left_out for left_out, _ in trials]) @ basis
    refits = []
    for (left_out, _), gradient in zip(trials, gradients, strict=True):
        part = spread.compress(left_out, axis=0)
        refits.append(weights + np.linalg.solve(hessian - part.T @ part, gradient))
    logits = [own[tested] for own, (_, tested) in zip(refits @ basis.T, trials, strict=True)]
    return replace(lines, weights=weights, covariance=np.linalg.inv(hessian)), logits


def _choose_knots(typical: Floats, low: float, high: float) -> Floats:
    """The least value, a few quantiles of the typical ones above it, and the greatest."""
    gap = 1e-4 * (high - low)
    if high - low < 1e-6 or not len(above := typical[typical > low + gap]):
        return np.array([low])
    inner = np.quantile(above, _KNOT_QUANTILES)
    knots = np.concatenate([[low], inner[inner < high - gap], [high]])
    return knots[np.diff(knots, prepend=-np.inf) > gap / 2]
