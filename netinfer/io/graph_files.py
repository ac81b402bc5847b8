"""Graph formats. Each goes to its library once the dialects that it trips on are smoothed out."""

import io
import re
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mminfo, mmread

from netinfer.core.edge_table import EdgeTable
from netinfer.core.extras import import_extra
from netinfer.core.forms import two_sides
from netinfer.core.frames import is_weight, named_ends, plain
from netinfer.core.labels import as_labels
from netinfer.io.delimited import tidy
from netinfer.io.edge_lists import FileRules
from netinfer.io.grid import is_filled, label_texts
from netinfer.io.source import Source
from netinfer.tables.cells import LINE

_GML_TOKEN = re.compile(r'"[^"]*"|(?<![^\s\[])(id|source|target)\s+("[^"]*"|[^\s\[\]]+)')
_PAJEK_SECTION = re.compile(r"^[ \t]*\*(\w+)(.*)\n((?:(?![ \t]*\*).*\n)*)", re.MULTILINE)
_PAJEK_LINE = {  # What is kept of a line. The rest is about drawing, or time.
    "vertices": r'\d+(?:[ \t]+(?:"[^"\n]*"|\S+))?',
    "arcs": r"\d+[ \t]+\d+(?:[ \t]+(?:[-+]?[.,]?\d\S*|NaN|NA\b))?",
}
_DL_HEADING = re.compile(r"((?:(?:row|col\w*|level|matrix) )?labels|data)\s*:", re.IGNORECASE)


@dataclass
class Graph:
    """Nodes with an `id` and any attributes, and edges whose first two columns are their rows.

    The edges' `type` is "directed" or "undirected", if the format says.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame


def graph_format(source: Source) -> str | None:
    """The graph format that a file's opening, or else its extension, shows."""
    if source.suffix in (".csv", ".tsv") or source.is_typed:
        return None
    opening = source.content[:20_000]
    if isinstance(opening, bytes):  # The openings are ASCII, but perhaps with NULs between.
        opening = opening.replace(b"\0", b"").decode("ascii", "ignore")
    opening = opening.lstrip("\ufeff").replace("\r", "\n")
    flags = re.MULTILINE | re.IGNORECASE
    shown = [name for name, (sign, *_) in _FORMATS.items() if re.search(sign, opening, flags)]
    named = [name for name, (_, endings, _) in _FORMATS.items() if source.suffix in endings.split()]
    return next(iter(shown + named), None)


def read_graph_file(source: Source, form: str, rules: FileRules) -> EdgeTable:
    """Read a graph file. Its edges' attributes mean what the columns of an edge list do."""
    try:
        graph = _FORMATS[form][2](source)
    except KeyError as error:
        raise ValueError(f"This cannot be read as {form}: {error} is missing.") from None
    except (SyntaxError, ValueError, IndexError, TypeError, OverflowError, RuntimeError) as error:
        raise ValueError(f"This cannot be read as {form}: {error}") from None
    nodes, edges = graph.nodes, graph.edges
    edges.index = pd.Index(np.arange(1, len(edges) + 1), name=LINE)
    is_ours = form.lower() == "gexf" and {"rank", "score", "weight"} <= set(edges.columns)
    if is_ours and rules.weight is None and (pd.to_numeric(edges["weight"]) > 0).all():
        del edges["weight"]  # It is only for the picture.
    for at, name in enumerate(plain(edges.columns)):  # These formats let a weight of 1 go unsaid.
        cells = edges.iloc[:, at]
        if is_weight(name) and ("weight" in name or (name == "value" and cells.notna().any())):
            edges.isetitem(at, np.where(is_filled(cells), cells.astype(object), 1))
    edges = rules.filtered(edges)
    pairs = edges.iloc[:, :2].to_numpy(np.int64)
    marks = plain(label_texts(nodes["bipartite"])) if "bipartite" in nodes else []
    # igraph marks the sides in a boolean `type`. In a ranking of ours, that is the user's column.
    if "type" in nodes and not (marks or "rank" in edges or graph.edges.attrs.get("directed")):
        marks = [mark if mark.isalpha() else "" for mark in plain(label_texts(nodes["type"]))]
    sides = two_sides([{"0": 0, "1": 1, "false": 0, "true": 1}.get(m, 2) for m in marks], pairs)
    if sides is None and rules.two_mode:
        sides = ~np.isin(np.arange(len(nodes)), pairs[:, 0])
    labels = _choose_labels(nodes, sides, rules, ids_first="rank" in edges)
    table = EdgeTable(nodes=labels, is_second=sides, pairs=pairs)
    table = rules.with_columns(table, edges, [0, 1], rules.chosen_weight(edges))
    table = replace(table, directed=graph.edges.attrs.get("directed")) if edges.empty else table
    if nodes.attrs.get("are_rows") and rules.space and not rules.nodes.exact.issuperset(labels):
        table.by_position = True
        rules.notes.append("The file has no labels, so its rows are the nodes in their order.")
    return table


def _choose_labels(nodes: pd.DataFrame, sides: Any, rules: FileRules, *, ids_first: bool) -> Any:
    """The ids, names or labels: whichever match most nodes. Ids that only count come last."""

    def texts(key: Any) -> Any:
        labels = label_texts(nodes[key])
        return labels if nodes[key].dtype.kind == "i" else np.fromiter(map(tidy, labels), object)

    ids = texts("id")
    keys = [
        key for name in ("name", "label", "own id") for key in nodes if str(key).lower() == name
    ]
    options = [np.where(labels == "", ids, labels) for labels in map(texts, keys)]
    only_count = options and all(re.fullmatch(r"n?\d+(?:::n\d+)*", each) for each in ids)
    # We write labels as ids, unless the two sides share one.
    is_ours = ids_first and (sides is None or not only_count)
    options.insert(len(options) if only_count and not is_ours else 0, ids)
    parts = [slice(None)] if sides is None else [sides, ~sides]
    distinct = [own for own in options if all(len({*own[p]}) == len(own[p]) for p in parts)]
    fits = [sum(label in rules.nodes for label in own[:1000]) for own in distinct]
    return distinct[fits.index(max(fits))] if distinct else as_labels(ids)


def _by_igraph(source: Source, text: str, form: str) -> Graph:
    igraph = import_extra("igraph", f"Reading {form}")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = Path(folder, "graph")  # igraph reads only real files, and only in UTF-8.
        path.write_bytes(text.encode() + b"\n")
        try:
            graph = igraph.Graph.Read(str(path), format=form.lower())
        except (igraph.InternalError, NotImplementedError, MemoryError) as error:
            raise SyntaxError(re.sub(r"^Error at \S+ | -- .*$", "", str(error))) from None
    for message in (str(each.message) for each in caught):
        if "composite" not in message.lower():  # Such attributes are about drawing.
            source.note(f"igraph reports: {message.split(' Location:')[0]}", source.doubts)
    nodes, edges = graph.get_vertex_dataframe(), graph.get_edge_dataframe()
    edges.attrs["directed"] = graph.is_directed()
    return Graph(nodes.assign(id=nodes.get("id", nodes.index + 1)), edges)


def _is_symmetric(edges: pd.DataFrame) -> bool:
    arcs = {*edges.itertuples(index=False, name=None)}
    return all((v, u, *rest) in arcs for u, v, *rest in arcs)


def _with_type(edges: pd.DataFrame, is_directed: Any) -> pd.DataFrame:
    """The edges with their directions, which come before any `type` of the file's own."""
    kinds = np.where(np.broadcast_to(is_directed, len(edges)), "directed", "undirected")
    edges.insert(2, "TYPE", kinds, allow_duplicates=True)
    return edges


def _gml(source: Source) -> Graph:
    numbers: dict[str, int] = {}

    def smooth(token: re.Match[str]) -> str:
        if token[1]:  # igraph wants numbers for ids, but Gephi writes words.
            return f"{token[1]} {numbers.setdefault(token[2].strip(chr(34)), len(numbers))}"
        # networkx writes `é` as `&#233;`, but igraph knows only the named entities.
        text = token[0].replace("&#34;", "&quot;").replace("&#38;", "&amp;")
        return re.sub(r"&#(\d{1,6});", lambda code: chr(int(code[1])), text)

    graph = _by_igraph(source, _GML_TOKEN.sub(smooth, source.text()), "GML")
    ids = dict(enumerate(numbers))
    graph.nodes["id"] = [ids.get(number, "") for number in graph.nodes["id"]]
    return Graph(graph.nodes, _with_type(graph.edges, graph.edges.attrs["directed"]))


def _pajek(source: Source) -> Graph:
    """igraph stops at an empty line, and knows one relation, so it gets one section at a time."""
    sections = [
        (kind.lower(), *rest) for kind, *rest in _PAJEK_SECTION.findall(source.text() + "\n")
    ]
    start = next((at for at, section in enumerate(sections) if section[0] == "vertices"), None)
    if start is None or not (sizes := re.findall(r"\d{1,30}", sections[start][1])):
        raise SyntaxError("*Vertices and their number are missing.")
    source.check_declared(int(sizes[0]))
    opening, parts = f"*Vertices {' '.join(sizes[:2])}\n", list[pd.DataFrame]()
    for at, (kind, title, body) in enumerate(sections[start:]):
        if at and kind not in ("arcs", "edges", "arcslist", "edgeslist", "matrix"):
            source.note(f"Skipped the rest of the file, from *{kind}{title}.", source.doubts)
            break
        kept = re.compile(_PAJEK_LINE.get(kind.replace("edges", "arcs"), ".*") + "|.*")
        lines = [kept.findall(line.strip())[0] for line in body.split("\n")]
        body = "\n".join(line for line in lines if line and line[0] != "%")
        if not at:
            nodes = _by_igraph(source, opening + body, "Pajek").nodes
            nodes = nodes.replace("&#34;", '"', regex=True)  # As igraph writes that mark.
        elif body or kind == "matrix":
            n_rows = int(sizes[-1 if len(sizes) == 2 else 0])
            n_cells = n_rows * (int(sizes[0]) - n_rows or n_rows)
            if kind == "matrix" and (n_found := len(body.split())) != n_cells:
                raise SyntaxError(f"its *Matrix has {n_found:,} of {n_cells:,} cells.")
            if odd := re.search(r"\S*(?:,|NA|NaN)\S*", body):
                raise SyntaxError(f"{odd[0]!r} is not a number with a decimal point.")
            source.check_declared(int(sizes[0]) * len(parts) // 10)
            body = re.sub(r"(?<!\d)\.(?=\d)", "0.", body)  # igraph stops at `.5`.
            edges = _by_igraph(source, f"{opening}*{kind}\n{body}", "Pajek").edges
            edges = _with_type(edges, not kind.startswith("edges"))
            if kind == "matrix" and (sizes[1:] or _is_symmetric(edges)):
                del edges["TYPE"]  # Such a matrix may be of any network.
            relation = re.findall(r':\s*(\d+)\s*"?([^"]*)', title)
            parts.append(
                edges.assign(relation=relation[0][1] or relation[0][0]) if relation else edges
            )
    edges = pd.concat(parts) if parts else pd.DataFrame(columns=["source", "target"])
    return Graph(nodes.rename(columns={"type": "bipartite"}), edges)


def _dl(source: Source) -> Graph:
    """Read here, because igraph's reader crashes on some files and lacks most of the format."""
    _, *rest = _DL_HEADING.split(text := source.text())
    blocks = {name.lower()[:3]: body for name, body in zip(rest[::2], rest[1::2], strict=True)}
    heading = text[: len(text) - len(data := blocks.pop("dat", ""))].lower()
    sizes = {key: int(n) for key, n in re.findall(r"\b(n[rcm]?)\s*=?\s*(\d{1,30})", heading)}
    shape, two_mode = [sizes.get(key) or sizes["n"] for key in ("nr", "nc")], "nr" in sizes
    source.check_declared(sum(shape) + sizes.get("nm", 0))
    words = {key: _dl_words(body) for key, body in blocks.items()}
    down = words.get("row") or words.get("lab") or words.get("col", []) * (not two_mode)
    across, is_embedded = words.get("col", []) if two_mode else down, "embedded" in heading
    named = re.search(r"\bformat\s*=?\s*(\w+)|\b((?:edge|node)list\w*)", heading)
    form = named[1] or named[2] if named else "fullmatrix"
    if re.fullmatch(r"(?:edgelist|nodelist|el|nl)[12]?", form):
        rows = {label: at for at, label in enumerate(down)}
        axes = rows, {label: at for at, label in enumerate(across)} if two_mode else rows

        def find(side: int, word: str) -> int:
            is_label = is_embedded or (word in axes[side] and not word.isdecimal())
            at = axes[side].setdefault(word, len(axes[side])) if is_label else int(word) - 1
            if not 0 <= at < shape[side]:
                raise SyntaxError(f"{word!r} is not among the {shape[side]:,} nodes.")
            return at

        are_edges = form[0] == "e"  # Else each line has a node and all its partners.
        entries = [
            (level, find(0, line[0]), find(1, end), line[2] if are_edges and line[2:] else 1)
            for level, block in enumerate(data.split("!"))
            for line in map(_dl_words, block.split("\n"))
            for end in line[1 : 2 if are_edges else None]
        ]
        *ends, values = np.array(entries, dtype=float).reshape(-1, 4).T
        (levels, first, second), (down, across) = np.array(ends, int), map(list, axes)
    elif form != "fm" and not form.startswith("full"):
        raise SyntaxError(f"its format is {form}. Save it as a full matrix or an edge list.")
    else:
        cells = np.array(_dl_words(data), dtype=object)
        n_cells = sizes.get("nm", 1) * shape[0] * shape[1] + is_embedded * sum(shape)
        if len(cells) != n_cells:
            raise SyntaxError(
                f"its data has {len(cells):,} cells, but a full matrix with its diagonal"
                f"{' and labels' * is_embedded} has {n_cells:,}."
            )
        if is_embedded:
            across, body = [*cells[: shape[1]]], cells[shape[1] :].reshape(-1, shape[1] + 1)
            down, cells = [*body[:, 0]], body[:, 1:]
        matrices = cells.astype(float).reshape(sizes.get("nm", 1), *shape)
        levels, first, second = np.nonzero(matrices)
        values = matrices[levels, first, second]
    graph = _matrix_graph(first, second, values, shape, two_mode)
    if "nm" in sizes:
        names = words.get("lev") or words.get("mat") or range(1, sizes["nm"] + 1)
        graph.edges["relation"] = np.array(names)[levels]
    if down or across:
        sides = ([*labels, *[""] * n][:n] for labels, n in zip((down, across), shape, strict=True))
        graph.nodes["name"] = [label for side in sides for label in side][: len(graph.nodes)]
        graph.nodes.attrs = {}
    return graph


def _dl_words(text: str) -> list[str]:
    return [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,]+', text)]


def _matrix_market(source: Source) -> Graph:
    text = source.text().replace("\0", "").strip().lstrip("%")  # Some banners have only one.
    if not text.lower().startswith("matrixmarket"):
        raise SyntaxError("it lacks the line %%MatrixMarket. If it is an edge list, name it .txt.")
    data = re.sub(r"\n\s*\n", "\n", f"%%{text}\n").encode()
    *shape, n_entries, _, field, symmetry = mminfo(io.BytesIO(data))
    source.check_declared(max(sum(shape), n_entries))
    if field == "complex" or min(shape) < 1 or (symmetry != "general" and shape[0] != shape[1]):
        raise SyntaxError(f"a {field} {symmetry} matrix of {shape[0]} × {shape[1]} is no network.")
    entries = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    graph = _matrix_graph(entries.row, entries.col, entries.data, shape, shape[0] != shape[1])
    if symmetry == "symmetric":
        graph.edges = _with_type(graph.edges[entries.row >= entries.col].copy(), False)
    return replace(graph, edges=graph.edges.drop(columns=["weight"] * (field == "pattern")))


def _matrix_graph(rows: Any, columns: Any, values: Any, shape: Any, two_mode: bool) -> Graph:
    sizes = shape if two_mode else shape[:1]
    nodes = pd.DataFrame({"id": np.concatenate([np.arange(1, size + 1) for size in sizes])})
    nodes["bipartite"], nodes.attrs["are_rows"] = np.arange(len(nodes)) >= shape[0], True
    ends = {"source": rows, "target": columns + two_mode * shape[0]}
    return Graph(nodes, pd.DataFrame({**ends, "weight": values}))


def _lgl(source: Source) -> Graph:
    return _by_igraph(source, source.text().rstrip(), "LGL")


def _sif(source: Source) -> Graph:
    text, rows = source.text(), dict[str, int]()
    edges = []
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell for cell in map(tidy, line.split("\t" if "\t" in text else None)) if cell]
        if len(cells) == 2:
            raise SyntaxError(f"line {number} needs a node, a relation and another node.")
        if number == 1 and (named_ends(cells[::2]) or "interaction_type" in plain(cells[1:2])):
            source.notes.append("Line 1 is taken as a header.")
            continue
        ends = [rows.setdefault(cell, len(rows)) for cell in cells[:1] + cells[2:]]
        edges += [(ends[0], end, cells[1]) for end in ends[1:]]
    frame = pd.DataFrame(edges, columns=["source", "target", "relation"])
    return Graph(pd.DataFrame({"id": list(rows)}, dtype=object), frame)


def _xml(source: Source) -> Graph:
    """GraphML and GEXF, as flat multigraphs in the one dialect that networkx is sure to read."""
    is_decoded = source.encoding or source.has_byte_order_mark
    root = ElementTree.fromstring((source.text() if is_decoded else source.content).lstrip())
    is_gexf = root.tag.endswith("gexf")
    networkx = import_extra("networkx", "Reading GEXF" if is_gexf else "Reading GraphML")
    own = root.tag[: root.tag.find("}") + 1]
    for element in root.iter():
        element.tag = element.tag.removeprefix(own)
    for key in [*root.iter("attribute"), *root.iter("key")]:  # We read the numbers ourselves.
        key.attrib |= {"type": "string", "attr.type": "string"}
        key.attrib.setdefault("attr.name", key.get("id", ""))
    if (graph := root.find("graph")) is None or root.find(".//hyperedge") is not None:
        raise SyntaxError("it must hold a graph whose edges each have two ends.")
    default = graph.get("defaultedgetype" if is_gexf else "edgedefault", "undirected")
    nodes, edges, is_directed = [*graph.iter("node")], [*graph.iter("edge")], []
    for at, edge in enumerate(edges):
        kind = edge.attrib.pop("type" if is_gexf else "directed", default)
        is_directed.append(kind in ("directed", "true"))
        edge.set("id", str(at))  # networkx lists the edges by node.
    if any("start" in value.attrib for edge in edges for value in edge.iter("attvalue")):
        source.note(
            "Of an edge's values over time, only the last one listed is used.", source.doubts
        )
    for element in nodes + edges:
        element[:] = [child for child in element if child.tag in ("data", "attvalues")]
        for name in ("start", "end", "pid", "yfiles.foldertype"):
            element.attrib.pop(name, None)
    graph.attrib = {"defaultedgetype": "directed", "edgedefault": "directed"}
    graph[:] = graph.findall("attributes") if is_gexf else nodes + edges
    if is_gexf:
        for block in graph:
            block.attrib.pop("mode", None)
        ElementTree.SubElement(graph, "nodes").extend(nodes)
        ElementTree.SubElement(graph, "edges").extend(edges)
    root.attrib = {"xmlns": _NAMESPACES[is_gexf]}
    stream = io.BytesIO(ElementTree.tostring(root))
    try:
        if is_gexf:
            read = networkx.read_gexf(stream)
        else:
            read = networkx.read_graphml(stream, force_multigraph=True)
    except networkx.NetworkXError as error:
        raise SyntaxError(error) from None
    rows = {node: at for at, node in enumerate(read)}
    defaults = read.graph.get("edge_default", {})
    listed = read.edges(data=True, keys=True) if read.is_multigraph() else read.edges(data=True)
    records: list[Any] = [None] * len(edges)
    for first, second, *key, data in listed:
        at = int(key[0] if key and not is_gexf else data.pop("id"))
        records[at] = {0: rows[first], 1: rows[second], **defaults, **data}
    table = pd.DataFrame(records, columns=None if records else [0, 1], dtype=object)
    table.attrs["directed"] = default == "directed"
    attributes = pd.DataFrame([data for _, data in read.nodes(data=True)], dtype=object)
    attributes = attributes.rename(columns={"id": "own id"})
    return Graph(attributes.assign(id=list(rows)), _with_type(table, is_directed))


_NAMESPACES = ("http://graphml.graphdrawing.org/xmlns", "http://www.gexf.net/1.2draft")
#: Each format's opening, its extensions and its reader.
_FORMATS: dict[str, tuple[str, str, Callable[[Source], Graph]]] = {
    "GraphML": (r"\A\s*(?=<)(?s:.*)<graphml[\s>]", ".graphml", _xml),
    "GEXF": (r"\A\s*(?=<)(?s:.*)<gexf[\s>]", ".gexf", _xml),
    "GML": (r"^[ \t]*graph\s*\[", ".gml", _gml),
    "Pajek": (r"^[ \t]*\*vertices\s+\d", ".net .paj", _pajek),
    "Matrix Market": (r"\A\s*%%?MatrixMarket", ".mtx", _matrix_market),
    "UCINET DL": (r"\A\s*dl[\s,]+(?:n[rcm]?\s*=?\s*\d|format)", ".dl", _dl),
    "SIF": (r"(?!)", ".sif", _sif),
    "LGL": (r"(?!)", ".lgl", _lgl),
}
