"""scikit-learn's logistic regression, with a penalty of its own for each weight."""

import numpy as np
from joblib import parallel_config
from scipy.special import expit
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from netinfer.core.types import Booleans, Floats

# A gain in log-likelihood that is not worth another Newton step.
_NEGLIGIBLE_GAIN = 1.0
# The same for a fit that only gives a start, and for one whose start is a step from the minimum.
_GAIN_OF_A_START, _GAIN_FROM_NEAR = 25.0, 400.0
_PRIOR_PAIRS = 0.5
_ON_INTERCEPT = 1e-3
_FEW_PAIRS, _THINNING, _NON_EDGES_PER_EDGE = 12_000, 6, 10
_KEPT_PER_RESIDUAL = 3


def log_loss(logits: Floats, linked: Booleans) -> Floats:
    """Minus the log-probability of each outcome."""
    against = np.where(linked, -logits, logits)
    return np.asarray(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against))))


def fit_logistic(
    features: Floats,
    linked: Booleans,
    penalties: Floats,
    counts: Floats | float = 1.0,
    start: Floats | None = None,
    gain: float = _NEGLIGIBLE_GAIN,
) -> Floats:
    """Minimise Σ counts · log_loss + Σ penalties · weights² / 2. The intercept comes last."""
    counts = np.broadcast_to(counts, len(features))
    if start is None and len(features) > _FEW_PAIRS:
        start, gain = _near_fit(features, linked, penalties, counts)
    scales = 1 / np.sqrt(np.append(penalties, _ON_INTERCEPT))
    # Half an edge and half a non-edge keep a handful of pairs from giving extreme odds.
    scaled = np.zeros((len(features) + 2, len(scales)))
    np.multiply(features, scales[:-1], out=scaled[2:, :-1])
    scaled[:, -1] = scales[-1]
    linked = np.append([False, True], linked)
    counts = np.append([_PRIOR_PAIRS] * 2, counts)
    if start is None:
        start = np.append(0 * penalties, np.log(counts[linked].sum() / counts[~linked].sum()))
    model = LogisticRegression(
        fit_intercept=False,
        solver="newton-cholesky",
        tol=gain / counts.sum(),
        warm_start=True,
    )
    model.coef_ = (start / scales)[None]
    # scikit-learn 1.6 would send each fit to a Dask cluster, and its checks hold up other threads.
    with parallel_config("sequential"), config_context(skip_parameter_validation=True):
        return np.asarray(model.fit(scaled, linked, counts).coef_[0] * scales)


def with_fewer_non_edges(linked: Booleans, counts: Floats) -> tuple[Floats, float]:
    """Counts under which edges are less rare, and the share that the non-edges keep of theirs."""
    n_edges, n_non_edges = (max(counts[linked == kind].sum(), 1) for kind in (True, False))
    share = min(1, _NON_EDGES_PER_EDGE * n_edges / n_non_edges)
    return counts * np.where(linked, 1, share), share


def _near_fit(
    features: Floats, linked: Booleans, penalties: Floats, counts: Floats
) -> tuple[Floats, float]:
    """A start, usually one Newton step from the minimum, and the gain at which to stop after it.

    Most pairs are plain non-edges, which hardly move the weights. So pairs are sampled by their
    residuals under a rough fit, as in local case-control sampling.
    """

    def logits(weights: Floats) -> Floats:
        return np.asarray(features @ weights[:-1] + weights[-1])

    rough = _rough_fit(features[::_THINNING], linked[::_THINNING], penalties, counts[::_THINNING])
    residuals = counts * np.abs(expit(logits(rough)) - linked)
    shares = np.clip(_KEPT_PER_RESIDUAL * residuals, 1 / (2 * _THINNING), 1)
    kept = np.random.default_rng(0).random(len(shares)) < shares
    sample = features[kept], linked[kept], penalties, (counts / shares)[kept]
    near = fit_logistic(*sample, rough, _GAIN_OF_A_START)
    # A weight that only the other pairs hold in check may have run away.
    is_better = counts @ (log_loss(logits(near), linked) - log_loss(logits(rough), linked)) < 0
    return (near, _GAIN_FROM_NEAR) if is_better else (rough, _NEGLIGIBLE_GAIN)


def _rough_fit(features: Floats, linked: Booleans, penalties: Floats, counts: Floats) -> Floats:
    """A start from few pairs. Their edges are made less rare, which saves half of the steps."""
    counts, share = with_fewer_non_edges(linked, counts)
    weights = fit_logistic(features, linked, penalties, counts, gain=_GAIN_OF_A_START)
    weights[-1] += np.log(share)
    return weights
