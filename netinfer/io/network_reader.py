"""Read a network from an edge list, an adjacency matrix or a graph file."""

import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from netinfer.core.edge_table import EdgeTable
from netinfer.core.labels import as_labels, find_rows
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.io.edge_lists import ties_from_edge_list
from netinfer.io.formulas import restore_text
from netinfer.io.graph_files import graph_format, ties_from_graph_file
from netinfer.io.grid import read_grid
from netinfer.io.matrices import find_matrix, ties_from_matrix
from netinfer.io.rows import HEADER
from netinfer.io.source import PathOrStream, Source, naming_errors
from netinfer.io.spelling import NodeLabels
from netinfer.io.workbook import read_sheet
from netinfer.tables.cells import Notation

# networkx ends each line of an edge list with the edge's attributes: `a b {'weight': 3}`.
_NETWORKX_DATA = re.compile(r"[ \t]\{(?:'[^\r\n{]*)?\}(?=[ \t]*(?:[\r\n]|$))")
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([-+.\w]+)")


def read_network(
    file: PathOrStream,
    nodes: Iterable[object] | None = None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Network:
    """Read a network as a simple undirected graph.

    A pair is an edge when either direction has a weight above 0. Self-loops are left out.

    Parameters
    ----------
    file : path or open file
        An edge list, with or without a header and weights, or an adjacency matrix with labels, as
        text or .xlsx; or GraphML, GEXF, GML or Pajek.
    nodes : iterable, optional
        The network's nodes, such as a table's index. Those that the file never names are
        isolated. Labels in the file that are not among them are left out, with a warning.
        By default the nodes are the file's labels, as text.
    sheet, decimal, encoding : str, optional
        As in `read_table`, except that the usual sheet is "edges".

    Returns
    -------
    Network
        Ranked by the file's `rank` column, else by falling weight, else in the file's order.
        Its scores are the weights.
    """
    labels = None if nodes is None else as_labels(nodes)
    ties = read_edge_table(file, labels, sheet=sheet, decimal=decimal, encoding=encoding)
    join = ties.join(ties.own_space() if labels is None else PairSpace(labels), "The network file")
    if len(join.unmatched):
        warnings.warn(join.describe()[0], stacklevel=2)
    return join.network()


def read_edge_table(
    file: PathOrStream,
    nodes: Iterable[object] | None = None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> EdgeTable:
    """Read a network as its file gives it. The `nodes` help to recognise and spell its labels."""
    given = Notation(decimal)
    known = NodeLabels(() if nodes is None else nodes)
    source = Source.open(file, encoding)
    with naming_errors(source):
        if form := graph_format(source):
            ties = ties_from_graph_file(source, form, known)
        else:
            ties = _ties_from_table(source, sheet, known, given)
    ties.notes, ties.is_text = source.notes, True
    return known.respell(ties)


def _ties_from_table(
    source: Source, sheet: str | None, known: Collection[str], given: Notation
) -> EdgeTable:
    if not source.is_workbook:
        source.content = _NETWORKX_DATA.sub(_weight_alone, source.text())
    grid = read_grid(source, sheet, usual_sheet="edges")
    is_ours = tuple(grid.cells[0]) == HEADER
    if is_ours and not source.is_workbook:
        grid.cells[:, :2] = np.frompyfunc(restore_text, 1, 1)(grid.cells[:, :2])
    if grid.cells.shape[1] < 2:
        raise ValueError("There is only one column, but an edge list needs a source and a target.")
    if matrix := find_matrix(grid, known, source.notes):
        return ties_from_matrix(matrix, given, source.notes)
    ties = ties_from_edge_list(grid, known, given, source.notes)
    if is_ours and source.is_workbook:
        # The workbooks that we write list every node, the isolated ones too, on a second sheet.
        rows = read_sheet(replace(source, notes=[], choices=[]), None, "nodes").values()
        column = [row[0] for row in rows if row and row[0]]
        if column[:1] == ["node"] and set(column[1:]).issuperset(ties.nodes):
            nodes = as_labels(column[1:])
            pairs = find_rows(nodes, ties.nodes)[ties.pairs]
            return replace(ties, nodes=nodes, pairs=pairs, has_every_node=True)
    return ties


def _weight_alone(data: re.Match[str]) -> str:
    weight = _NETWORKX_WEIGHT.search(data[0])
    return f"{data[0][0]}{weight[1] if weight else 1}"
