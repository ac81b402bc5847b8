"""The picture of a network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from netinfer.core.layout import Points, spread_nodes
from netinfer.core.network import Network
from netinfer.core.pairs import adjacency_of, degrees_of, usual_edge_count
from netinfer.core.types import Booleans, Integers, Labels
from netinfer.evaluation.reference import Reference, join_reference
from netinfer.plotting.colors import NodeColors
from netinfer.plotting.figures import BLUE, GREY, INK, LITERAL, ORANGE, axes_or_new, shorten
from netinfer.plotting.labels import route_edges, snap_to_bricks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GIVEN = "#b4bcc6"
_MOST_EDGES = 20_000
_MOST_LABELS = 500
_LABELLED_HUBS = 25
_LONGEST_LABEL = 18
# A brick is the room for one label, and spare ones let the layout keep its shape.
# These are font sizes with the bricks that each needs per node, best first.
_FITS = [(11, 5), (10, 5), (9, 5), (8, 4), (7, 2.5), (6, 2), (5, 1.2)]


class _Side(NamedTuple):
    dot: str
    marker: str
    box: dict[str, Any]


_SIDES = [
    _Side(INK, "o", {"boxstyle": "round,pad=0.22", "fc": "#f3f6fa", "ec": "#9fb0c3"}),
    _Side("#c98f00", "s", {"boxstyle": "square,pad=0.22", "fc": "#ffedb8", "ec": "#c98f00"}),
]


def plot_network(
    network: Network, *, reference: Any = None, color: Any = None, ax: Axes | None = None
) -> Axes:
    """See `Network.plot`."""
    if reference is not None:
        reference = join_reference(reference, network.space)
    if len(network.nodes) == 0:
        raise ValueError("The network has no nodes to draw.")
    colors = None if color is None else NodeColors.of(color, network.space)
    ax = axes_or_new(ax, (picture_side(network),) * 2)
    edges = leading_edges(network, reference)
    layers = _layers(edges, reference, network.is_known)
    drawn = np.concatenate([pairs for pairs, _ in layers])

    n_nodes, n_first = len(network.nodes), network.space.n_first
    sizes = f"{n_nodes:,}" if n_first is None else f"{n_first:,} + {n_nodes - n_first:,}"
    sides = 1 * (np.arange(n_nodes) >= (n_nodes if n_first is None else n_first))
    shown = "" if len(edges) == len(network.edges) else f"the best {len(edges):,} of "
    ax.set_title(f"{sizes} nodes, {shown}{len(network.edges):,} edges", loc="left", color=INK)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    lines = [ax.plot([], [], **style)[0] for _, style in layers]
    for side, name in enumerate(() if n_first is None else ("first side", "second side")):
        ax.scatter([], [], color=_SIDES[side].dot, marker=_SIDES[side].marker, label=name)
    if colors is not None:
        colors.draw_key(ax)
    if len(layers) > 1 or n_first is not None:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=6, frameon=False)
    ax.figure.figure.draw_without_rendering()  # The labels are fitted to the axes' final size.

    points = spread_nodes(adjacency_of(drawn, n_nodes))
    degrees = degrees_of(edges, n_nodes)
    points, label_size = _draw_nodes(ax, points, network.nodes, degrees, sides, colors)
    thinning = float(np.clip(np.sqrt(200 / max(len(drawn), 1)), 0.25, 1))
    for line, (pairs, style) in zip(lines, layers, strict=True):
        curves = route_edges(points, pairs, label_size)
        path = np.pad(curves, [(0, 0), (0, 1)], constant_values=np.nan).ravel()
        line.set_data(path.real, path.imag)
        line.set(linewidth=style["linewidth"] * thinning, alpha=0.4 + 0.5 * thinning)
        if network.directed:
            _draw_arrowheads(ax, curves, style["color"], thinning)
    return ax


def _draw_arrowheads(ax: Axes, curves: Points, color: str, scale: float) -> None:
    """Part of the way along each edge, where no label hides them."""
    at = round(0.6 * curves.shape[1])
    tips, headings = curves[:, at], np.sign(curves[:, at + 1] - curves[:, at - 1])
    size = 0.11 * np.sqrt(scale)
    shape: dict[str, Any] = {"headwidth": 3.5, "headlength": 5, "headaxislength": 4.5}
    ax.quiver(
        *(tips.real, tips.imag, headings.real, headings.imag),
        angles="xy",
        pivot="middle",
        units="inches",
        scale=1 / size,
        width=size / 5,
        color=color,
        zorder=2.3,
        **shape,
    )


def picture_side(network: Network) -> float:
    """The inches that a square picture of the network needs."""
    return float(np.clip(3.5 + 0.55 * np.sqrt(len(network.nodes)), 6.5, 13))


def leading_edges(network: Network, reference: Reference | None) -> Integers:
    """The edges to show. A ranking of all pairs is cut to the reference's size, or else to 2n."""
    n_nodes, n_edges = len(network.nodes), len(network.edges)
    ranks_all = n_edges == network.space.n_pairs
    if (
        reference is not None
        and not ranks_all
        and n_edges >= reference.n_pairs > len(reference.edges)
    ):
        # Groups and known pairs leave fewer pairs to rank.
        ranks_all = (
            np.count_nonzero(~np.isnan(reference.status(network.edges))) == reference.n_pairs
        )
    if n_nodes > 5 and ranks_all:
        n_given = 0 if network.is_known is None else int(network.is_known.sum())
        n_edges = n_given + usual_edge_count(n_nodes)
        if reference is not None and len(reference.edges):
            is_scored = ~np.isnan(reference.status(network.edges[:_MOST_EDGES]))
            n_edges = int(np.searchsorted(is_scored.cumsum(), len(reference.edges))) + 1
    return network.edges[: min(n_edges, _MOST_EDGES)]


def _layers(
    edges: Integers, reference: Reference | None, were_given: Booleans | None
) -> list[tuple[Integers, dict[str, Any]]]:
    """Groups of pairs, each with its line style."""
    if reference is None and were_given is None:
        return [(edges, {"color": BLUE, "linewidth": 1.4})]
    groups: dict[str, tuple[Integers, dict[str, Any]]] = {}
    rest = edges
    if were_given is not None:
        groups["known"] = edges[were_given[: len(edges)]], {"color": _GIVEN, "linewidth": 1.1}
        rest = edges[~were_given[: len(edges)]]
    if reference is None:
        groups["predicted"] = rest, {"color": BLUE, "linewidth": 2.2, "zorder": 2.2}
    else:
        status, missed = reference.status(rest), ~reference.space.are_among(reference.edges, edges)
        dashed = {"color": GREY, "linewidth": 1.3, "linestyle": (0, (3, 2))}
        groups["hit"] = rest[status == 1], {"color": BLUE, "linewidth": 2.2, "zorder": 2.2}
        groups["false"] = rest[status == 0], {"color": ORANGE, "linewidth": 1.3, "zorder": 2.1}
        groups["missed"] = reference.edges[missed], dashed
        if np.isnan(status).any():
            groups["not scored"] = rest[np.isnan(status)], {"color": "#9ac7b0", "linewidth": 1.3}
    return [
        (
            pairs[:: len(pairs) // (_MOST_EDGES + 1) + 1],
            style | {"label": f"{name} ({len(pairs):,})"},
        )
        for name, (pairs, style) in groups.items()
    ]


def _draw_nodes(
    ax: Axes,
    points: Points,
    nodes: Labels,
    degrees: Integers,
    sides: Integers,
    colors: NodeColors | None,
) -> tuple[Points, complex | None]:
    """Draw every label if they fit, or else dots and the hubs' labels.

    Returns where the nodes went and, if they are labels, the size of one.
    """
    boxes = [_SIDES[side].box | {"linewidth": 0.6} for side in sides]
    if colors is not None:
        boxes = [box | colors.box(node) for node, box in enumerate(boxes)]
    if len(points) <= _MOST_LABELS:
        labels = [shorten(label, _LONGEST_LABEL) for label in nodes]
        widest = _widest(labels)
        for font_size, bricks_per_node in _FITS:
            n_columns, n_rows = _count_bricks(ax, widest, font_size)
            if n_columns * n_rows >= bricks_per_node * len(points):
                points = snap_to_bricks(points, n_columns, n_rows)
                _draw_labels(ax, points, labels, boxes, font_size)
                return points, complex(0.8 / n_columns, 0.8 / n_rows)

    points = 0.94 * points + (0.03 + 0.03j)
    area = np.clip(6000 / len(points), 1, 20) * (1 + np.sqrt(degrees) / 2)
    for side in np.unique(sides):
        dots, style = points[sides == side], _SIDES[side]
        ax.scatter(
            dots.real,
            dots.imag,
            area[sides == side],
            style.dot if colors is None else colors.rgb[sides == side],
            marker=style.marker,
            linewidths=0,
            zorder=2.5,
        )
    hubs = np.argsort(-degrees, kind="stable")[:_LABELLED_HUBS]
    labels = [shorten(label, _LONGEST_LABEL) for label in nodes[hubs]]
    n_columns, n_rows = _count_bricks(ax, _widest(labels), 8)
    gaps = points[hubs, None] - points[hubs]
    crowded = (abs(gaps.real) * n_columns < 1) & (abs(gaps.imag) * n_rows < 1)
    clear = np.flatnonzero(~np.tril(crowded, -1).any(axis=1))
    boxes = [boxes[hub] for hub in hubs[clear]]
    _draw_labels(ax, points[hubs[clear]], [labels[hub] for hub in clear], boxes, 8)
    return points, None


def _widest(labels: list[str]) -> float:
    """The width of the widest label, in multiples of the font size."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=10)
    measure = text_to_path.get_text_width_height_descent
    return max(measure(label, font, ismath=False)[0] for label in labels) / 10


def _count_bricks(ax: Axes, widest: float, font_size: float) -> tuple[int, int]:
    """How many labels fit across and down the axes, with room for the edges between them."""
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    return int(width / ((widest + 1.2) * font_size) - 0.5), int(height / (2.1 * font_size))


def _draw_labels(
    ax: Axes, points: Points, labels: list[str], boxes: list[Any], size: float
) -> None:
    style: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "size": size} | LITERAL
    for point, label, box in zip(points, labels, boxes, strict=True):
        ax.text(point.real, point.imag, label, bbox=box, in_layout=False, **style)
