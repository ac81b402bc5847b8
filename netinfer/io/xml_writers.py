"""Networks as GraphML and GEXF.

Both are streamed, best edge first. networkx's writers would hold the whole document in memory and
list the edges by node, and its GEXF writer takes over columns named `start` or `pid`.
"""

import math
from collections.abc import Iterator
from typing import TextIO
from xml.sax.saxutils import escape

import pandas as pd

from netinfer.core.attributes import NodeAttribute, node_attributes
from netinfer.core.network import Network
from netinfer.io.rows import check_xml_text, edge_rows

_TYPE_NAMES = {bool: "boolean", int: "long", float: "double", str: "string"}
# A parser turns white space that is not escaped into plain spaces.
_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# Readers keep a node's own label under these names.
_RESERVED = ("id", "label")


def write_graphml(
    network: Network, labels: list[str], stream: TextIO, table: pd.DataFrame | None
) -> None:
    """GraphML 1.0. Each label is both the node's id and its `label`, which Gephi shows."""
    attributes = [NodeAttribute("label", str, labels)]
    attributes += node_attributes(table, network.space, _RESERVED)
    ids = [_text(label) for label in labels]
    stream.write(f'{_DECLARATION}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    stream.writelines(
        f'<key id="a{key}" for="node" attr.name="{_text(attribute.name)}" '
        f'attr.type="{_TYPE_NAMES[attribute.type]}"/>\n'
        for key, attribute in enumerate(attributes)
    )
    stream.write(
        '<key id="rank" for="edge" attr.name="rank" attr.type="long"/>\n'
        '<key id="score" for="edge" attr.name="score" attr.type="double"/>\n'
        '<graph edgedefault="undirected">\n'
    )
    for row, node in enumerate(ids):
        data = "".join(f'<data key="a{key}">{text}</data>' for key, text in _cells(attributes, row))
        stream.write(f'<node id="{node}">{data}</node>\n')
    stream.writelines(
        f'<edge source="{source}" target="{target}"><data key="rank">{rank}</data>'
        f'<data key="score">{_number(score)}</data></edge>\n'
        for source, target, rank, score in edge_rows(network, ids)
    )
    stream.write("</graph>\n</graphml>\n")


def write_gexf(
    network: Network, labels: list[str], stream: TextIO, table: pd.DataFrame | None
) -> None:
    """GEXF 1.2, Gephi's own format."""
    attributes = node_attributes(table, network.space, _RESERVED)
    ids = [_text(label) for label in labels]
    stream.write(
        f'{_DECLARATION}<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        '<graph defaultedgetype="undirected" mode="static">\n<attributes class="node">\n'
    )
    stream.writelines(
        f'<attribute id="a{key}" title="{_text(attribute.name)}" '
        f'type="{_TYPE_NAMES[attribute.type]}"/>\n'
        for key, attribute in enumerate(attributes)
    )
    stream.write(
        '</attributes>\n<attributes class="edge">\n'
        '<attribute id="rank" title="rank" type="long"/>\n'
        '<attribute id="score" title="score" type="double"/>\n'
        "</attributes>\n<nodes>\n"
    )
    for row, node in enumerate(ids):
        values = "".join(
            f'<attvalue for="a{key}" value="{text}"/>' for key, text in _cells(attributes, row)
        )
        stream.write(f'<node id="{node}" label="{node}"><attvalues>{values}</attvalues></node>\n')
    stream.write("</nodes>\n<edges>\n")
    stream.writelines(
        f'<edge id="{rank}" source="{source}" target="{target}"><attvalues>'
        f'<attvalue for="rank" value="{rank}"/><attvalue for="score" value="{_number(score)}"/>'
        "</attvalues></edge>\n"
        for source, target, rank, score in edge_rows(network, ids)
    )
    stream.write("</edges>\n</graph>\n</gexf>\n")


def _cells(attributes: list[NodeAttribute], row: int) -> Iterator[tuple[int, str]]:
    """The position and XML text of each attribute that the node has a value for."""
    for key, attribute in enumerate(attributes):
        match attribute.values[row]:
            case str(text):
                yield key, _text(text)
            case float(number):
                yield key, _number(number)
            case int(number):
                yield key, str(number).lower()


def _text(text: str) -> str:
    return escape(check_xml_text(text), _ENTITIES)


def _number(number: float) -> str:
    # Java's spellings, since Gephi reads no others. Python and C read them too.
    if math.isfinite(number):
        return repr(number)
    return repr(number).replace("inf", "Infinity").replace("nan", "NaN")
