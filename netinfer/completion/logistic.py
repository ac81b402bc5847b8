"""Logistic regression with a Gaussian prior of its own on each weight.

scikit-learn's shrinks every weight to zero, and equally. Both stages here need more than that.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from netinfer.core.types import Booleans, Floats

_MOST_STEPS = 50
_NEGLIGIBLE_GAIN = 1e-3


def log_loss(logits: Floats, linked: Booleans) -> Floats:
    """Minus the log-probability of each outcome."""
    against = np.where(linked, -logits, logits)
    return np.asarray(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))


def fit_logistic(
    features: Floats,
    linked: Booleans,
    penalty: Floats,
    *,
    counts: Any = 1.0,
    prior: Any = 0.0,
    start: Floats | None = None,
) -> Floats:
    """Minimise Σ counts · log_loss + Σ penalty · (weights − prior)² / 2, by Newton's method."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        logits = features @ weights
        loss = np.sum(counts * log_loss(logits, linked)) + penalty @ (weights - prior) ** 2 / 2
        return float(loss), logits

    weights = np.zeros(len(penalty)) if start is None else start
    loss, logits = objective(weights)
    for _ in range(_MOST_STEPS):
        chance = expit(logits)
        gradient = (counts * (chance - linked)) @ features + penalty * (weights - prior)
        scaled = features * np.sqrt(counts * chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), gradient)
        if gradient @ step < _NEGLIGIBLE_GAIN:
            return np.asarray(weights - step)
        while (trial := objective(weights - step))[0] > loss:
            step /= 2
        weights, (loss, logits) = weights - step, trial
    return weights
