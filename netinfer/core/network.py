"""The ranked network that every method returns."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from netinfer.core.attributes import node_attributes
from netinfer.core.extras import import_extra
from netinfer.core.labels import as_labels
from netinfer.core.pairs import adjacency_of, degrees_of, ordered, pair_keys
from netinfer.core.types import Floats, Integers, Labels

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes


class Network:
    """A simple undirected graph whose edges are ranked, best first.

    Parameters
    ----------
    edges : (m, 2) array of row numbers
    scores : (m,) array
        Each edge's HSIC gain, weight or predicted score. The order of `edges` is the ranking:
        a greedy search's gains, for one, need not fall.
    nodes : int or iterable
        The number of nodes, or all their labels.

    Attributes
    ----------
    edges : (m, 2) array
        Row numbers, the lower one first.
    scores : (m,) array
    nodes : (n,) array
        Every label, so `nodes[edges]` gives the edges by label.
    """

    def __init__(self, edges: ArrayLike, scores: ArrayLike, nodes: int | Iterable[object]) -> None:
        self.nodes: Labels = as_labels(nodes)
        self.edges: Integers = _checked_edges(np.asarray(edges), len(self.nodes))
        self.scores: Floats = np.array(scores, dtype=np.float64)
        if self.scores.shape != (len(self.edges),):
            raise ValueError(
                f"{len(self.edges)} edges need one score each, not shape {self.scores.shape}."
            )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.nodes):,} nodes, {len(self.edges):,} edges>"

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The symmetric 0/1 matrix, with int32 indices."""
        return adjacency_of(self.edges, len(self.nodes))

    @property
    def degrees(self) -> Integers:
        """Each node's number of edges."""
        return degrees_of(self.edges, len(self.nodes))

    def to_frame(self) -> pd.DataFrame:
        """One row per edge: source, target, rank (from 1) and score."""
        source, target = self.nodes[self.edges].T
        rank = np.arange(1, len(self.edges) + 1)
        return pd.DataFrame(
            {"source": source, "target": target, "rank": rank, "score": self.scores}
        )

    def to_networkx(self, *, attributes: pd.DataFrame | None = None) -> "networkx.Graph[Any]":
        """A graph of the labels, isolated ones too, whose edges have a `rank` and a `score`.

        The nodes get their values in `attributes`, a frame indexed by label, but for blanks.
        """
        graph: networkx.Graph[Any] = import_extra("networkx", "to_networkx").Graph()
        columns = node_attributes(attributes, self.nodes)
        graph.add_nodes_from(
            (
                label,
                {each.name: each.values[row] for each in columns if each.values[row] is not None},
            )
            for row, label in enumerate(self.nodes.tolist())
        )
        ranked = zip(self.nodes[self.edges].tolist(), self.scores.tolist(), strict=True)
        graph.add_edges_from(
            (source, target, {"rank": rank, "score": score})
            for rank, ((source, target), score) in enumerate(ranked, start=1)
        )
        return graph

    def to_igraph(self, *, attributes: pd.DataFrame | None = None) -> Any:
        """An igraph graph with the labels in `name`, and edges with a `rank` and a `score`.

        The nodes get their values in `attributes`, a frame indexed by label. A blank is None.
        """
        columns = node_attributes(attributes, self.nodes, reserved=["name"])
        return import_extra("igraph", "to_igraph").Graph(
            n=len(self.nodes),
            edges=self.edges.tolist(),
            vertex_attrs={"name": self.nodes.tolist()}
            | {each.name: each.values for each in columns},
            edge_attrs={"rank": range(1, len(self.edges) + 1), "score": self.scores.tolist()},
        )

    def write(
        self, path: str | os.PathLike[str] | TextIO, *, attributes: pd.DataFrame | None = None
    ) -> None:
        """Write the edges, best first. A file is written completely or left as it was.

        Parameters
        ----------
        path : file name or text stream
            The extension picks the format: .csv, .tsv, .xlsx, .graphml or .gexf. A stream gets CSV.
            In CSV and TSV, a label that a spreadsheet would run as a formula gains an apostrophe,
            which `read_network` takes off again.
        attributes : data frame indexed by label, optional
            Stored with the nodes. CSV and TSV list edges only, and so have no place for these or
            for isolated nodes.
        """
        from netinfer.io.network_writer import write_network

        write_network(self, path, attributes)

    def plot(self, *, reference: Any = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the network on `ax`, or on a new pyplot figure, and return the axes.

        Labels never overlap: where there are too many, only the hubs are named. Of a ranking of
        all pairs, the best are drawn: as many as the reference has edges, or else 2n.

        Parameters
        ----------
        reference : as for `evaluate`, optional
            Tells hits from false edges, and adds the true edges that were missed.
        """
        from netinfer.plotting.graph import plot_network

        return plot_network(self, reference=reference, ax=ax)


def _checked_edges(edges: Labels, n_nodes: int) -> Integers:
    if edges.size == 0:
        return np.empty((0, 2), dtype=np.int64)
    if edges.shape[1:] != (2,) or edges.dtype.kind not in "iu":
        raise ValueError("edges must be an (m, 2) array of row numbers.")
    if edges.min() < 0 or edges.max() >= n_nodes:
        raise ValueError(f"edges must hold row numbers from 0 to {n_nodes - 1}.")
    edges = ordered(edges.astype(np.int64, copy=False))
    if (edges[:, 0] == edges[:, 1]).any():
        raise ValueError("An edge joins a node to itself; graphs have no loops.")
    keys = np.sort(pair_keys(edges, n_nodes))
    if (keys[1:] == keys[:-1]).any():
        raise ValueError("An edge is listed twice.")
    return edges
