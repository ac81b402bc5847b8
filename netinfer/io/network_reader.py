"""Read a network from an edge list, a matrix or a graph file."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from netinfer.core.edge_table import EdgeTable
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.io.edge_lists import FileRules, relabelled
from netinfer.io.graph_files import graph_format, read_graph_file
from netinfer.io.grid import Grid
from netinfer.io.rows import HEADER
from netinfer.io.source import WORKBOOK, PathOrStream, Source, open_source
from netinfer.io.spelling import NodeLabels
from netinfer.io.workbook import read_sheet
from netinfer.tables.cells import Notation

# networkx ends each line of an edge list with the edge's attributes: `a b {'weight': 3}`.
_NETWORKX_DATA = re.compile(rb"""([ \t,;|])"?\{(?:'[^\n{]*)?\}"?[ \t]*$""", re.MULTILINE)
_NETWORKX_WEIGHT = re.compile(rb"'weight': (?:np\.\w+\()?([-+.\w]+)")
_MULTILINE_LIST = re.compile(rb"^\S+ \d+\n[^\s,;|]+ \{", re.MULTILINE)
_TUPLE = re.compile(rb'(?<!")\([^()\n"]*,[^()\n"]*\)')


def read_network(
    file: PathOrStream,
    nodes: Iterable[object] | None = None,
    *,
    directed: bool = False,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    where: Mapping[Any, Any] | None = None,
    partners: Iterable[object] | None = None,
    two_mode: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Network:
    """Read a network as a simple graph: without self-loops, repeats or weights of 0 or less.

    Parameters
    ----------
    file : path or open file
        An edge list or a matrix with labels, as text, .xlsx or Parquet; or GraphML, GEXF, GML,
        Pajek, UCINET DL, SIF or Matrix Market. It may be compressed.
    nodes : iterable, optional
        The network's nodes, such as a table's index. Those that the file never names are
        isolated. Labels in the file that are not among them are left out, with a warning.
        By default the nodes are the file's labels, as text.
    directed : bool
        Edges go from the source to the target. A file that says so itself is believed anyway.
    source, target, weight : str or int, optional
        The columns that hold these, if their names do not show it. In a file without a header, a
        column goes by its number, from 1.
    where : mapping, optional
        Keep only the edges with a value, or one of several, in a column: `{"relation": "advice"}`.
    partners : iterable, optional
        The second side of a two-mode network, whose first is `nodes`.
    two_mode : bool
        Sources are on one side and targets on the other, as are a matrix's rows and columns.
    sheet, decimal, encoding : str, optional
        As in `read_table`, except that the usual sheet is "edges".

    Returns
    -------
    Network
        Ranked by the file's `rank` column, else by falling weight or rising distance, else in the
        file's order. Its scores are the weights. Its `notes` list what was skipped or interpreted.

    Examples
    --------
    >>> from io import StringIO
    >>> text = "person,club,role\\nAnn,chess,member\\nBo,chess,member\\nBo,choir,guest"
    >>> read_network(StringIO(text), two_mode=True, where={"role": "member"})
    <Network: 2 + 1 nodes, 2 edges>
    """
    if nodes is None and partners is not None:
        raise ValueError("partners is the second side, so nodes must give the first.")
    space = None if nodes is None else PairSpace.of(nodes, partners, directed=directed)
    options = {"source": source, "target": target, "weight": weight, "where": where}
    with open_source(file, encoding) as opened:
        table = _read(opened, space, two_mode=two_mode, sheet=sheet, decimal=decimal, **options)
        if directed and table.is_second is not None and space is None:
            raise ValueError("A two-mode network has no direction: leave directed=False.")
        if space is None:
            space = table.own_space(directed=directed)
        elif space.n_first is None and table.is_second is not None:
            if two_mode or not NodeLabels(space.labels).exact.issuperset(table.nodes):
                space = PairSpace.of(space.labels, table.nodes[table.is_second])
        elif space.n_first is None and table.directed:
            space = replace(space, directed=True)
    join = table.join(space, "The network file")
    network, of_join = join.network(), join.describe()
    network.notes = [*table.notes, *of_join, *join.describe_zeros()]
    for doubt in opened.doubts + of_join[: min(1, len(join.unmatched))]:
        warnings.warn(f"{opened.name}: {doubt}", stacklevel=2)
    return network


def read_edge_table(
    file: PathOrStream,
    nodes: Iterable[object] | PairSpace | None = None,
    *,
    encoding: str | None = None,
    **options: Any,
) -> EdgeTable:
    """A network as its file gives it. The `nodes` help to find and spell its labels."""
    with open_source(file, encoding) as opened:
        return _read(opened, nodes, **options)


def _read(
    opened: Source,
    nodes: Iterable[object] | PairSpace | None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    source: Any = None,
    target: Any = None,
    weight: Any = None,
    where: Any = None,
    two_mode: bool = False,
) -> EdgeTable:
    if not isinstance(where, Mapping | None):
        raise TypeError(f"where must map columns to values, not be {where!r}.")
    space = nodes if isinstance(nodes, PairSpace) else None
    labels = nodes.labels if isinstance(nodes, PairSpace) else nodes
    rules = FileRules(
        opened.name,
        space,
        nodes=NodeLabels(() if labels is None else labels),
        two_mode=two_mode,
        notes=opened.notes,
        ends=(source, target),
        weight=weight,
        where=where or {},
        given=Notation(decimal),
    )
    if form := graph_format(opened):
        table = read_graph_file(opened, form, rules)
    else:
        table = _read_table(opened, sheet, rules)
    if table.is_second is not None and space and space.n_first is None and not two_mode:
        is_node = np.array([label in rules.nodes for label in table.nodes], dtype=bool)
        if not (is_node[table.is_second].any() and is_node[~table.is_second].any()):
            raise ValueError("This is a two-mode network, but the nodes given lack one side.")
    if table.is_second is not None:
        sizes = f"{np.count_nonzero(~table.is_second):,} × {np.count_nonzero(table.is_second):,}"
        opened.notes.append(f"Read as a two-mode network of {sizes} nodes.")
    table.notes, table.is_text = opened.notes, True
    return _respelled(table, rules.nodes)


def _read_table(source: Source, sheet: str | None, rules: FileRules) -> EdgeTable:
    text, names = None, list[str]()
    if not source.is_typed:
        text = source.utf8()
        if _TUPLE.match(text):  # networkx does not quote the labels of a grid: `(0, 1)`.
            text = _TUPLE.sub(rb'"\g<0>"', text)
        if b"{" in text and _NETWORKX_DATA.search(text):
            if _MULTILINE_LIST.search(text, 0, 9999):
                raise ValueError("This is an adjacency list, but an edge list is needed.")
            names = ["source", "target", "weight"][: 2 + (b"'weight': " in text)]
            text = _NETWORKX_DATA.sub(_weight_alone if names[2:] else b"", text)
    grid = Grid(source, sheet, "edges", rules.given.decimal, text)
    table = rules.read_grid(grid, source, names)
    if source.starts_with(WORKBOOK) and tuple(grid.cells[0, :4]) == HEADER:
        return _with_every_node(table, source)
    return table


def _with_every_node(table: EdgeTable, source: Source) -> EdgeTable:
    """The workbooks that we write list every node, the isolated ones too, on a second sheet."""
    sheet = read_sheet(replace(source, notes=[], choices=[]), None, "nodes")
    header, *rows = [(*row, "")[:2] for row in sheet.values() if row and row[0]]
    sides = np.zeros(len(table.nodes), bool) if table.is_second is None else table.is_second
    is_second = np.array([table.is_second is not None and row[1] == "1" for row in rows], bool)
    position = {key: at for at, key in enumerate(zip((r[0] for r in rows), is_second, strict=True))}
    found = np.array([position.get(key, -1) for key in zip(table.nodes, sides, strict=True)], int)
    if header[0] != "node" or len(position) < len(rows) or (found < 0).any():
        return table
    return replace(
        table,
        nodes=np.array([row[0] for row in rows], dtype=object),
        is_second=None if table.is_second is None else is_second,
        pairs=found[table.pairs],
        has_every_node=True,
    )


def _weight_alone(data: re.Match[bytes]) -> bytes:
    weight = _NETWORKX_WEIGHT.search(data[0])
    return data[1] + (weight[1] if weight else b"1")


def _respelled(table: EdgeTable, nodes: NodeLabels) -> EdgeTable:
    """The table with its labels as the nodes spell them, and a note of the changes."""
    if not len(nodes) or table.by_position or nodes.exact.issuperset(table.nodes):
        return table
    # A file that lists its nodes, and has both `a` and `A`, means two.
    taken, changes = set(table.nodes if table.has_every_node else ()), {}
    for label in table.nodes:
        if (found := nodes.find(label)) not in (None, label) and found not in taken:
            changes[label] = found
            taken.update([found] * table.has_every_node)
    if changes:
        shown = ", ".join(f"{odd!r} as {usual!r}" for odd, usual in list(changes.items())[:3])
        table.notes.append(f"Labels read as the nodes spell them: {len(changes):,}, as in {shown}.")
    return relabelled(table, [changes.get(label, label) for label in table.nodes])
