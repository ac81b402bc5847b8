"""What the writers share: the header, edges one at a time, and the limits of XML text."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from netinfer.core.attributes import NodeAttribute, node_attributes
from netinfer.core.network import Network

HEADER = ("source", "target", "rank", "score")
_BLOCK = 2**14
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def header_of(network: Network) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The header, and the last cells of each row, which declare a direction or two sides."""
    if network.directed:
        return (*HEADER, "type"), ("Directed",)  # As Gephi reads it.
    return (HEADER, ()) if network.space.n_first is None else ((*HEADER, "two_mode"), ("yes",))


def attributes_of(network: Network, tables: Any, reserved: list[str]) -> list[NodeAttribute]:
    """The nodes' sides, if there are two, and then their attributes."""
    attributes = node_attributes(tables, network.space, [*reserved, "bipartite"])
    if (n_first := network.space.n_first) is None:
        return attributes
    sides = [int(row >= n_first) for row in range(len(network.nodes))]
    return [NodeAttribute("bipartite", int, sides), *attributes]


def edge_rows(network: Network, labels: Sequence[str]) -> Iterator[tuple[str, str, int, float]]:
    """Source, target, rank and score, best first, without ever holding them all as objects."""
    for start in range(0, len(network.edges), _BLOCK):
        block = slice(start, start + _BLOCK)
        sources, targets = (map(labels.__getitem__, end.tolist()) for end in network.edges[block].T)
        yield from zip(sources, targets, count(start + 1), network.scores[block].tolist())


def check_xml_text(text: str) -> str:
    """Return `text` unless it has a character that XML, and so xlsx, has no way to hold."""
    if found := _NOT_IN_XML.search(text):
        raise ValueError(
            f"The text {text[:60]!r} has the control character {found[0]!r}, which this format "
            "cannot hold. Remove it, or write CSV."
        )
    return text
