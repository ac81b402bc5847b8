"""Which end of each attribute gets the hubs.

The degree kernel's objective is a square, so it cannot tell whether large or small nodes should be
the hubs: the heavier tail wins, and taking a logarithm can reverse the ranking.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from netinfer.core.errors import list_some, option
from netinfer.core.known import KnownRows
from netinfer.core.network import Network
from netinfer.core.pairs import count_pairs, degrees_of, usual_edge_count
from netinfer.core.types import Floats, Integers
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.criterion import largest_size
from netinfer.tables import Category

HUBS = ("auto", "high", "low")
_SHOWN = 5
_NEGLIGIBLE = 1e-9


def asked_direction(hubs: str, totals: Floats) -> Floats:
    """How much of a hub each node should be, from the total of its numeric attributes."""
    direction: Floats = totals - totals[0]
    direction -= direction.mean()
    if not direction.any():
        raise ValueError(
            f"{option('hubs', hubs)} needs columns of numbers, whose total differs between nodes."
        )
    return direction if hubs == "high" else -direction


def known_direction(kernel: CentredKernel, known: KnownRows) -> Floats:
    """How much of a hub each node should be, from its likeness to the hubs of the known edges."""
    degrees = degrees_of(known.edges, known.n_nodes).astype(np.float64)
    if known.n_non_edges:
        # A node of which more is known has more known edges, hub or not.
        n_known = known.count_partners()
        degrees -= n_known * (degrees.sum() / n_known.sum())
    compiled = kernel.compile()
    direction = compiled.times(degrees)
    return direction * (largest_size(direction) > _NEGLIGIBLE * compiled.magnitude)


def head_start(kernel: CentredKernel, direction: Floats) -> Floats:
    """A bonus for the nodes that should be hubs, larger than the gain of any first edge."""
    return 2 * kernel.compile().magnitude / largest_size(direction) * direction


def hub_edges(edges: Integers, n_nodes: int) -> Integers:
    """The edges that show the hubs: all, or the best few if so many would even out the degrees."""
    return edges if 2 * len(edges) <= count_pairs(n_nodes) else edges[: usual_edge_count(n_nodes)]


def early_degrees(edges: Integers, n_nodes: int) -> Floats:
    """The centred degrees of the `hub_edges`."""
    degrees = degrees_of(hub_edges(edges, n_nodes), n_nodes)
    return np.asarray(degrees - degrees.mean())


def correlate_with_degree(values: Any, degrees: Floats) -> Floats:
    """Each column's correlation with the centred degrees; 0 where either is constant."""
    if not isinstance(values, np.ndarray):
        values = values / (largest_size(values) or 1)
        spread = values.power(2).sum(axis=0) - values.sum(axis=0) ** 2 / len(degrees)
    else:
        values = values - values[0]
        values /= np.maximum(np.abs(values).max(axis=0), np.finfo(np.float64).tiny)
        spread = values.var(axis=0) * len(degrees)
    norms = np.sqrt(np.maximum(spread, 0) * (degrees @ degrees))
    return np.asarray(np.divide(degrees @ values, norms, out=np.zeros_like(norms), where=norms > 0))


def correlate_levels(category: Category, degrees: Floats) -> Floats:
    """As `correlate_with_degree`, for 0/1 columns in which a blank holds the level's share."""
    is_filled, shares = category.codes >= 0, category.shares
    own = degrees[is_filled]
    sums = np.bincount(category.codes[is_filled], own - own.mean(), len(shares))
    norms = np.sqrt(len(own) * shares * (1 - shares) * (degrees @ degrees))
    return np.asarray(np.divide(sums, norms, out=np.zeros_like(norms), where=norms > 0))


def name_ends(names: Sequence[Hashable], correlations: Floats) -> dict[Hashable, str]:
    """For each feature, "high", "low" or "neither"."""
    ends = np.select(
        [correlations > _NEGLIGIBLE, correlations < -_NEGLIGIBLE], ["high", "low"], "neither"
    )
    return dict(zip(names, ends.tolist(), strict=True))


def describe_hubs(network: Network) -> str:
    """The nodes of highest degree, if they stand out."""
    leading = hub_edges(network.edges, len(network.nodes))
    degrees = degrees_of(leading, len(network.nodes))
    scope = f" of the best {len(leading):,} edges" if len(leading) < len(network.edges) else ""
    order = network.space.label_order()
    top = order[np.argsort(-degrees[order], kind="stable")[:_SHOWN]]
    top = top[degrees[top] >= max(1.5 * degrees.mean(), degrees.mean() + 1.5)]
    if not len(top):
        return f"No hubs{scope}: the degrees run from {degrees.min():,} to {degrees.max():,}."
    return f"Hubs{scope}: {list_some(network.nodes[top])}."


def describe_ends(ends: dict[Hashable, str], correlations: Floats) -> list[str]:
    """The attributes that go most with degree, if any do."""
    names = [name if isinstance(name, str) else f"column {name}" for name in ends]
    traits = [
        f"{'high' if correlations[at] > 0 else 'low'} {names[at]} ({correlations[at]:+.2f})"
        for at in np.argsort(-np.abs(correlations), kind="stable")[:_SHOWN]
        if abs(correlations[at]) > _NEGLIGIBLE
    ]
    if not traits:
        return []
    return [f"Hubs have {', '.join(traits)}; in brackets, the correlation with degree."]
