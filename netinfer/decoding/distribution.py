"""Networks whose degrees follow a distribution."""

from typing import Any, TypeAlias

import numpy as np

from netinfer.core.degrees import degrees_per_node
from netinfer.core.distribution import DegreeDistribution, check_degree, possible_degrees
from netinfer.core.errors import InfeasibleError, list_some, option
from netinfer.core.types import Floats, Integers, Labels
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import within_degrees

#: None, a degree for each node, or a distribution.
Degrees: TypeAlias = Integers | DegreeDistribution | None


def hand_out(target: DegreeDistribution, predicted: Floats, fewest: Integers) -> Integers:
    """A degree for each node: the target's quantiles, the highest to the highest `predicted`.

    A quantile passes over the nodes that have more known edges than that, while any other is left.
    """
    order = np.argsort(predicted, kind="stable")
    degrees, is_waiting = np.empty(len(order), dtype=np.int64), np.ones(len(order), dtype=bool)
    levels, counts = np.unique(target.quantiles(len(order)), return_counts=True)
    for degree, count in zip(levels, counts, strict=True):
        order = order[is_waiting[order]]
        served = order[np.argsort(np.maximum(fewest[order], degree), kind="stable")[:count]]
        degrees[served], is_waiting[served] = degree, False
    return degrees


def under_prior(decoder: Decoder, prior: DegreeDistribution) -> Integers:
    """The new edges that maximise Σ scores + Σ log prior(degree)."""
    return within_degrees(decoder, None, prior, np.negative)


def check_degrees(degrees: Any, labels: Labels, fewest: Integers, most: Integers) -> Degrees:
    """Check `degrees` against the range that the known pairs leave to each node."""
    if degrees is None:
        return None
    if isinstance(degrees, DegreeDistribution):
        allowed = np.flatnonzero(possible_degrees(degrees, len(labels)))
        if degrees.as_prior:
            _require_overlap(labels, allowed[0] > most, allowed[-1] < fewest)
        return degrees
    if np.isscalar(degrees):
        check_degree("degrees", degrees)
    advice = "For a histogram, pass DegreeDistribution(histogram)."
    wanted = degrees_per_node("degrees", degrees, labels, advice)
    _require_overlap(labels, wanted > most, wanted < fewest)
    return wanted


def _require_overlap(labels: Labels, too_high: Any, too_low: Any) -> None:
    if too_low.any():
        raise InfeasibleError(
            f"These nodes have more known edges than {option('degrees')} allows, and known edges "
            f"are always kept: {list_some(labels[too_low])}.",
            labels[too_low],
        )
    if too_high.any():
        raise InfeasibleError(
            "These nodes have too few possible partners to reach their degrees: "
            f"{list_some(labels[too_high])}.",
            labels[too_high],
        )
