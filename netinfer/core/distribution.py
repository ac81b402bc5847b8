"""How common each degree should be."""

from typing import Any

import numpy as np

from netinfer.core.errors import InfeasibleError
from netinfer.core.forms import undirected_network
from netinfer.core.types import Floats, Integers
from netinfer.core.validation import check_count, check_flag, check_number

_LARGEST_DEGREE = 10_000_000


class DegreeDistribution:
    """How common each degree should be in a network.

    Parameters
    ----------
    histogram : sequence, mapping or Series
        `histogram[k]` is the count or share of nodes with degree k. Degrees that the network is
        too small for are dropped.
    as_prior : bool
        By default the distribution is a target: its quantiles are handed out, the highest to the
        nodes with the best pairs, and the result is the best network with those degrees. As a
        prior, it is weighed against the edges instead: the result maximises Σ log histogram[degree]
        plus their weights or log-odds, or less their distances, exactly. That needs a log-concave
        histogram, such as a binomial, Poisson or flat one.

    Attributes
    ----------
    probabilities : array
        The histogram, scaled to sum to 1.

    Examples
    --------
    >>> DegreeDistribution({1: 3, 3: 1}).quantiles(4).tolist()
    [1, 1, 1, 3]
    """

    def __init__(self, histogram: Any, *, as_prior: bool = False) -> None:
        if hasattr(histogram, "items"):
            degrees = [check_degree("A degree", degree) for degree, _ in histogram.items()]
            counts = _check_counts([count for _, count in histogram.items()])
            histogram = np.bincount(degrees, counts)
        counts = _check_counts(histogram)
        counts = counts[: np.flatnonzero(counts)[-1] + 1] / counts.max()
        self.probabilities: Floats = counts / counts.sum()
        self.as_prior = check_flag("as_prior", as_prior)
        if as_prior:
            _require_log_concave(self.probabilities)

    @classmethod
    def power_law(
        cls, exponent: float, *, min_degree: int = 1, max_degree: int = 100_000
    ) -> "DegreeDistribution":
        """Degree k in proportion to k to the power of −`exponent`."""
        exponent = check_number("exponent", exponent, minimum=0)
        lowest = check_degree("min_degree", min_degree, minimum=1)
        degrees = np.arange(lowest, check_degree("max_degree", max_degree, minimum=lowest) + 1)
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


def possible_degrees(distribution: DegreeDistribution, n_nodes: int) -> Floats:
    """The probabilities, up to the largest degree that has any and that `n_nodes` nodes allow."""
    probabilities = np.trim_zeros(distribution.probabilities[:n_nodes], "b")
    if not len(probabilities):
        raise InfeasibleError(
            f"The degree distribution has no degree below {n_nodes}, the number of nodes."
        )
    return probabilities


def check_degree(name: str, value: object, minimum: int = 0) -> int:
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
