"""Networks in graph formats: GraphML, GML and Pajek through igraph, GEXF through networkx."""

import io
import re
import tempfile
import warnings
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from netinfer.core.edge_table import EdgeTable
from netinfer.core.extras import import_extra
from netinfer.core.labels import as_labels
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats
from netinfer.io.delimited import tidy
from netinfer.io.source import Source
from netinfer.tables.cells import as_text

_OPENINGS = {
    "GraphML": re.compile(r"\A\s*<.*<graphml[\s>]|\A\s*<graphml[\s>]", re.DOTALL),
    "GEXF": re.compile(r"\A\s*<.*<gexf[\s>]|\A\s*<gexf[\s>]", re.DOTALL),
    "GML": re.compile(r"^\s*graph\s*\[", re.MULTILINE),
    "Pajek": re.compile(r"^\s*\*vertices\s+(\d+)", re.MULTILINE | re.IGNORECASE),
}
_SUFFIXES = {
    ".graphml": "GraphML",
    ".gexf": "GEXF",
    ".gml": "GML",
    ".net": "Pajek",
    ".paj": "Pajek",
}
_XML_DECLARATION = re.compile(r"\A\s*(?:<\?xml[^>]*\?>)?")
_CHARACTER_CODE = re.compile(r"&#(\d{1,6});")
_BYTES_PER_NODE = 300


def graph_format(source: Source) -> str | None:
    """The graph format that a file's opening, or else its extension, shows."""
    if source.is_workbook or source.suffix in (".csv", ".tsv"):
        return None
    opening = source.text()[:4000]
    shown = (name for name, pattern in _OPENINGS.items() if pattern.search(opening))
    return next(shown, _SUFFIXES.get(source.suffix))


def ties_from_graph_file(source: Source, form: str, nodes: Collection[str]) -> EdgeTable:
    """Read a graph file. The `nodes`, if known, show which attribute holds the labels."""
    text = source.text().replace("\r\n", "\n").replace("\r", "\n")
    if form in ("GraphML", "GEXF"):
        text = _XML_DECLARATION.sub("", text, count=1)  # It names an encoding that is now undone.
    namings, pairs, values, is_directed = (
        _by_networkx(text) if form == "GEXF" else _by_igraph(text, form)
    )
    weights = next((values[name] for name in ("weight", "value", "score") if name in values), None)
    return EdgeTable(
        nodes=as_labels(_choose_labels(namings, nodes, ids_first="rank" in values)),
        pairs=np.array(pairs, dtype=np.int64).reshape(-1, 2),
        weights=_as_numbers(weights),
        ranks=_as_numbers(values.get("rank")),
        directed=is_directed,
    )


def _by_igraph(text: str, form: str) -> tuple[dict[str, Any], Any, dict[str, Any], bool]:
    igraph = import_extra("igraph", f"Reading {form}")
    if form == "GML":
        text = _CHARACTER_CODE.sub(_character, text)
    elif form == "Pajek" and (declared := _OPENINGS[form].search(text)):
        n_nodes = int(declared[1][:20])
        require_memory(
            _BYTES_PER_NODE * n_nodes, f"A graph of {n_nodes:,} nodes", "Check *Vertices."
        )
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern drawing attributes, which we do not use.
        path = Path(folder, "graph")  # igraph reads only real files, and only in UTF-8.
        path.write_bytes(text.encode() + b"\n")
        try:
            graph = igraph.Graph.Read(str(path), format=form.lower())
        except (igraph.InternalError, NotImplementedError, MemoryError) as error:
            reason = " ".join(re.sub(r"^Error at \S+ | -- .*$", "", str(error)).split())
            raise ValueError(f"This is not valid {form}: {reason}") from None
    namings = {name.lower(): graph.vs[name] for name in graph.vs.attributes()}
    if form == "GraphML" and "id" in namings:  # igraph leaves the ampersands in ids escaped.
        namings["id"] = [as_text(each).replace("&#38;", "&") for each in namings["id"]]
    if form == "Pajek":
        namings["id"] = range(1, graph.vcount() + 1)
    namings.setdefault("id", range(graph.vcount()))
    values = {name.lower(): graph.es[name] for name in graph.es.attributes()}
    return namings, graph.get_edgelist(), values, graph.is_directed()


def _character(code: re.Match[str]) -> str:
    """networkx writes `é` as `&#233;`, but igraph knows only the named entities."""
    return {'"': "&quot;", "&": "&amp;"}.get(character := chr(int(code[1])), character)


def _by_networkx(text: str) -> tuple[dict[str, Any], Any, dict[str, Any], bool]:
    networkx = import_extra("networkx", "Reading GEXF")
    try:
        graph = networkx.read_gexf(io.BytesIO(text.encode()))
    except (networkx.NetworkXError, SyntaxError, KeyError, TypeError) as error:
        raise ValueError(f"This is not valid GEXF: {error}") from None
    except RecursionError:
        raise ValueError(
            "The nodes are nested too deeply. Save the graph without groups."
        ) from None
    position = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    names = {name for *_, data in edges for name in data}
    return (
        {"id": list(graph), "label": [label for _, label in graph.nodes(data="label")]},
        [(position[source], position[target]) for source, target, _ in edges],
        {name.lower(): [data.get(name) for *_, data in edges] for name in names},
        graph.is_directed(),
    )


def _choose_labels(
    namings: Mapping[str, Sequence[Any]], nodes: Collection[str], *, ids_first: bool
) -> list[str]:
    """The ids, names or labels: whichever match most nodes. Ids that only count come last."""
    ids = [tidy(as_text(each)) for each in namings["id"]]
    options = [
        [
            tidy(as_text(label)) if label or label == 0 else fallback
            for label, fallback in zip(namings[key], ids, strict=True)
        ]
        for key in ("name", "label")
        if key in namings
    ]
    only_count = all(re.fullmatch(r"n?\d+", each) for each in ids)
    options.insert(len(options) if only_count and not ids_first else 0, ids)
    distinct = [labels for labels in options if len(set(labels)) == len(labels)]
    return max(distinct or options, key=lambda labels: sum(label in nodes for label in labels))


def _as_numbers(values: Sequence[Any] | None) -> Floats | None:
    if values is None:
        return None
    try:
        numbers = np.array([None if each == "" else each for each in values], dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The edges' weights must be numbers: {error}.") from None
    if np.isinf(numbers).any():
        raise ValueError("An edge has an infinite weight.")
    return np.nan_to_num(numbers, nan=1.0)  # In these formats an edge weighs 1 by default.
