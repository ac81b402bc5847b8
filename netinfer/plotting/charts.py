"""Curves: HSIC by number of edges, ROC, precision and recall, and degrees."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from netinfer.core.network import Network
from netinfer.core.pairs import degrees_of
from netinfer.evaluation.hits import Hits
from netinfer.evaluation.reference import join_reference
from netinfer.plotting.figures import BLUE, GREY, INK, axes_or_new
from netinfer.plotting.graph import leading_edges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CHANCE: dict[str, Any] = {"color": GREY, "linewidth": 1, "linestyle": "--"}
_UNIT_SQUARE = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
_MOST_BARS = 30


def plot_hsic_path(hsic_path: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """HSIC by number of edges, from a fitted model's `hsic_path_`."""
    path = np.asarray(hsic_path, dtype=np.float64)
    ax = axes_or_new(ax)
    ax.plot(np.arange(1, len(path) + 1), path, color=BLUE, marker="." if len(path) < 50 else "")
    ax.locator_params("x", integer=True, nbins=5)
    return _finish(ax, "HSIC by number of edges", xlabel="edges", ylabel="HSIC")


def plot_roc(network: Network, reference: Any, *, ax: Axes | None = None) -> Axes:
    """The ROC curve of the ranking. Its dotted end stands for the unranked pairs."""
    hits = _find_hits(network, reference)
    true_rate = np.append(0, hits.hits[:-1].cumsum()) / hits.n_true
    false_rate = np.append(0, (hits.sizes - hits.hits)[:-1].cumsum()) / (hits.n_pairs - hits.n_true)
    rises = np.flatnonzero(hits.hits[:-1])
    corners = np.unique([0, *rises, *rises + 1, len(true_rate) - 1])
    true_rate, false_rate = true_rate[corners], false_rate[corners]
    ax = axes_or_new(ax)
    ax.plot(false_rate, true_rate, color=BLUE)
    ax.plot([false_rate[-1], 1], [true_rate[-1], 1], color=BLUE, linestyle=":")
    ax.plot([0, 1], [0, 1], **_CHANCE)
    labels = {"xlabel": "share of non-edges ranked", "ylabel": "share of true edges ranked"}
    return _finish(ax, f"ROC: AUC {hits.auc:.3f}", **labels, **_UNIT_SQUARE)


def plot_precision_recall(network: Network, reference: Any, *, ax: Axes | None = None) -> Axes:
    """Precision at each true edge, by recall. The dotted end stands for the unranked pairs."""
    hits = _find_hits(network, reference)
    rises = np.flatnonzero(hits.hits[:-1])
    found = hits.hits.cumsum()[rises]
    recall, precision = np.append(0, found) / hits.n_true, found / hits.sizes.cumsum()[rises]
    chance = hits.n_true / hits.n_pairs
    ax = axes_or_new(ax)
    if len(precision):
        ax.step(recall, np.concatenate([precision[:1], precision]), color=BLUE)
    ax.plot([0, 1], [chance, chance], **_CHANCE)
    ax.plot([recall[-1], 1], [chance, chance], color=BLUE, linestyle=":")
    title = f"Average precision {hits.average_precision:.3f}"
    return _finish(ax, title, xlabel="recall", ylabel="precision", **_UNIT_SQUARE)


def plot_degrees(network: Network, reference: Any = None, *, ax: Axes | None = None) -> Axes:
    """The distribution of degrees, beside the reference's, for the edges that `plot` scores."""
    if reference is not None:
        reference = join_reference(reference, network.space)
    edges = leading_edges(network, reference)
    if reference is not None:
        edges = edges[~np.isnan(reference.status(edges))]  # The reference is silent on the rest.
    name = "inferred" if len(edges) == len(network.edges) else f"best {len(edges):,} edges"
    series = {name: edges} | ({} if reference is None else {"reference": reference.edges})
    degrees = [degrees_of(pairs, len(network.nodes)) for pairs in series.values()]
    highest = int(np.max(degrees, initial=1))
    width = highest // _MOST_BARS + 1
    bins = (np.arange(0, highest + width + 1, width) - 0.5).tolist()
    ax = axes_or_new(ax)
    colors = [BLUE, GREY][: len(series)]
    # On a linear scale a few hubs would vanish beside the many nodes of low degree.
    log = len(network.nodes) > 100
    ax.hist(degrees, bins, color=colors, label=list(series), rwidth=0.85, log=log)
    ax.locator_params("x", integer=True)
    if log:
        ax.set_ylim(bottom=0.6)
        ax.yaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params("y", integer=True)
    ax.legend(frameon=False)
    return _finish(ax, "Degrees", xlabel="degree", ylabel="nodes")


def _find_hits(network: Network, reference: Any) -> Hits:
    return Hits.find(network, join_reference(reference, network.space))


def _finish(ax: Axes, title: str, **properties: Any) -> Axes:
    ax.set_title(title, loc="left", color=INK)
    ax.set(**properties)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
