"""Networks whose degrees follow a distribution."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netinfer.core.degrees import degrees_per_node
from netinfer.core.errors import InfeasibleError, list_some, option
from netinfer.core.forms import undirected_network
from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Floats, Integers, Labels
from netinfer.core.validation import check_count, check_number
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import whole_rows
from netinfer.matching import match_blocks

_LARGEST_DEGREE = 10_000_000


class DegreeDistribution:
    """How common each degree should be in a completed network.

    Parameters
    ----------
    histogram : sequence, mapping or Series
        `histogram[k]` is the count or share of nodes with degree k. Degrees that the network is
        too small for are dropped.
    as_prior : bool
        By default the distribution is a target: its quantiles are handed out in order of predicted
        degree, and met as nearly as the known pairs allow. As a prior, it is weighed against the
        edges' odds instead: the result maximises Σ log-odds of the edges + Σ log histogram[degree],
        exactly. That needs a log-concave histogram, such as a binomial, Poisson or flat one.

    Attributes
    ----------
    probabilities : array
        The histogram, scaled to sum to 1.
    """

    def __init__(self, histogram: Any, *, as_prior: bool = False) -> None:
        if isinstance(histogram, Mapping | pd.Series):
            degrees = [_check_degree("A degree", degree) for degree, _ in histogram.items()]
            counts = _check_counts([count for _, count in histogram.items()])
            histogram = np.bincount(degrees, counts)
        counts = _check_counts(histogram)
        counts = counts[: np.flatnonzero(counts)[-1] + 1] / counts.max()
        self.probabilities: Floats = counts / counts.sum()
        self.as_prior = as_prior
        if as_prior:
            _require_log_concave(self.probabilities)

    @classmethod
    def power_law(
        cls, exponent: float, *, min_degree: int = 1, max_degree: int = 100_000
    ) -> "DegreeDistribution":
        """Degree k in proportion to k to the power of −`exponent`."""
        exponent = check_number("exponent", exponent, minimum=0)
        lowest = _check_degree("min_degree", min_degree, minimum=1)
        degrees = np.arange(lowest, _check_degree("max_degree", max_degree, minimum=lowest) + 1)
        return cls(np.bincount(degrees, (degrees / lowest) ** -exponent))

    @classmethod
    def from_network(cls, network: Any) -> "DegreeDistribution":
        """The distribution of a network in any form, and of any size."""
        return cls(np.bincount(undirected_network(network, "network").degrees))

    def __repr__(self) -> str:
        degrees = np.flatnonzero(self.probabilities)
        role = "prior" if self.as_prior else "target"
        return f"<DegreeDistribution: a {role} over degrees {degrees[0]:,} to {degrees[-1]:,}>"

    def quantiles(self, n_nodes: int) -> Integers:
        """The degrees that `n_nodes` nodes would have, in rising order."""
        cumulative = np.cumsum(possible_degrees(self, n_nodes))
        levels = (np.arange(n_nodes) + 0.5) / n_nodes * cumulative[-1]
        return np.asarray(np.searchsorted(cumulative, levels))


#: None, a degree for each node, or a distribution.
Degrees: TypeAlias = Integers | DegreeDistribution | None


def possible_degrees(distribution: DegreeDistribution, n_nodes: int) -> Floats:
    """The probabilities, up to the largest degree that has any and that `n_nodes` nodes allow."""
    probabilities = np.trim_zeros(distribution.probabilities[:n_nodes], "b")
    if not len(probabilities):
        raise InfeasibleError(
            f"The degree distribution has no degree below {n_nodes}, the number of nodes."
        )
    return probabilities


def hand_out(target: DegreeDistribution, predicted: Floats) -> Integers:
    """The target's quantiles, in order of predicted degree."""
    degrees = np.empty(len(predicted), dtype=np.int64)
    degrees[np.argsort(predicted, kind="stable")] = target.quantiles(len(degrees))
    return degrees


def under_prior(decoder: Decoder, prior: DegreeDistribution) -> Integers:
    """The new edges that maximise Σ scores + Σ log prior(degree).

    Every node gets the largest degree allowed. For each optional unit of degree there is an
    auxiliary vertex, and an edge to it gives that unit up, at the cost of the prior's step there.
    The steps fall, so a node gives up its highest units first.
    """
    known, n_nodes = decoder.known, decoder.known.n_nodes
    probabilities = possible_degrees(prior, n_nodes)
    steps = np.diff(np.log(probabilities[probabilities > 0]))
    n_all, highest = n_nodes + len(steps), len(probabilities) - 1

    def cost_rows(rows: Integers) -> Floats:
        n_real = np.searchsorted(rows, n_nodes)
        costs = np.ones((len(rows), n_all))  # Two auxiliary vertices gain nothing by an edge.
        costs[:n_real, :n_nodes] = -whole_rows(decoder, rows[:n_real])
        costs[:n_real, n_nodes:] = steps
        costs[n_real:, :n_nodes] = steps[rows[n_real:] - n_nodes, None]
        return costs

    space = PairSpace.of([*known.space.labels.tolist(), *map(_Auxiliary, range(len(steps)))])
    is_real, surveyed = np.arange(n_all) < n_nodes, np.pad(known.surveyed, (0, len(steps)))
    edges = match_blocks(
        cost_rows,
        space,
        np.where(is_real, highest, n_nodes),
        min_degree=np.where(is_real, highest, 0),
        known=KnownRows.of(space, known.edges, known.non_edges, surveyed),
        n_jobs=decoder.n_threads,
        progress=decoder.progress,
    ).edges
    edges = edges[edges[:, 1] < n_nodes]
    return edges[np.isnan(known.status(edges))]


@dataclass(frozen=True)
class _Auxiliary:
    """A label that no node has."""

    unit: int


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
        _check_degree("degrees", degrees)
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


def _check_degree(name: str, value: object, minimum: int = 0) -> int:
    if (degree := check_count(name, value, minimum=minimum)) > _LARGEST_DEGREE:
        raise ValueError(f"{name} must be at most {_LARGEST_DEGREE:,}, not {degree:,}.")
    return degree


def _check_counts(histogram: Any) -> Floats:
    try:
        counts = np.array(histogram, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise TypeError("histogram must hold numbers.") from None
    if counts.ndim != 1 or not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise ValueError(
            "histogram must be a list of finite counts or shares: none negative, and not all zero."
        )
    return counts


def _require_log_concave(probabilities: Floats) -> None:
    lowest = np.flatnonzero(probabilities)[0]
    allowed = probabilities[lowest:]
    dips = allowed == 0
    if not dips.any():
        dips[1:-1] = np.diff(np.log(allowed), 2) > 1e-9
    if dips.any():
        raise ValueError(
            f"A prior must be log-concave, but the histogram dips at degree "
            f"{lowest + dips.argmax()}. Without as_prior, any histogram serves as a target."
        )
