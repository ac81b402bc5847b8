"""A network as a networkx or igraph graph."""

from typing import Any

import numpy as np

from netinfer.core.attributes import node_attributes
from netinfer.core.extras import import_extra
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Integers


def as_networkx(
    space: PairSpace, edges: Integers, edge_attributes: dict[str, list[Any]], attributes: Any
) -> Any:
    """See `Network.to_networkx`."""
    networkx = import_extra("networkx", "to_networkx")
    keys, own = space.labels.tolist(), {}
    if space.n_first is not None:
        own["bipartite"] = (1 * (np.arange(space.n_nodes) >= space.n_first)).tolist()
        if len(set(keys)) < len(keys):
            own["label"], keys = keys, list(zip(own["bipartite"], keys, strict=True))
    own |= {each.name: each.values for each in node_attributes(attributes, space, own)}
    graph = networkx.DiGraph() if space.directed else networkx.Graph()
    graph.add_nodes_from((key, _row(own, at)) for at, key in enumerate(keys))
    graph.add_edges_from(
        (keys[source], keys[target], _row(edge_attributes, at))
        for at, (source, target) in enumerate(edges.tolist())
    )
    return graph


def as_igraph(
    space: PairSpace, edges: Integers, edge_attributes: dict[str, list[Any]], attributes: Any
) -> Any:
    """See `Network.to_igraph`."""
    own = {"name": space.labels.tolist()}
    if space.n_first is not None:
        own["type"] = (np.arange(space.n_nodes) >= space.n_first).tolist()
    own |= {each.name: each.values for each in node_attributes(attributes, space, own)}
    return import_extra("igraph", "to_igraph").Graph(
        n=space.n_nodes,
        edges=edges.tolist(),
        directed=space.directed,
        vertex_attrs=own,
        edge_attrs=edge_attributes,
    )


def _row(columns: dict[str, list[Any]], at: int) -> dict[str, Any]:
    return {name: values[at] for name, values in columns.items() if values[at] is not None}
