"""A table as a network: a list of edges, or a matrix with labels on its axes.

Data frames and files share these rules. A column is an end or a weight because of its name or an
option, and any other is left out. Where the ends are unclear, the user is asked.
"""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from netinfer.core.edge_table import EdgeTable, Matrix
from netinfer.core.errors import list_some, option
from netinfer.core.forms import as_numbers, from_pairs, unlabelled_nodes
from netinfer.core.labels import are_row_numbers, as_labels, find_rows
from netinfer.core.network import STATUS
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Booleans, Numbers

_NAMING = r"(?:[\W_]?node)?(?:[\W_]?(?:id|name|label))?"
_SOURCE = re.compile(rf"(?:source|from|src|ego|sender|origin){_NAMING}|.*:start_id.*")
_TARGET = re.compile(rf"(?:target|to|dst|alter|receiver|dest(?:ination)?){_NAMING}|.*:end_id.*")
# Unlike `to` or `destination`, these suggest an end even where no column names a source.
_A_TARGET = re.compile(r"target(?:[\W_]?(?:gene|protein|symbol))?")
_DISTANCE = re.compile(r"cost|dist(?:ance)?(?:[\W_].*)?")
#: The names of a column of weights, the surest first.
_WEIGHTS = (
    r"(?:edge[\W_]?)?weights?",
    "value|strength|(?:combined.)?score|count|freq(?:uency)?",
    _DISTANCE,
)
_NO_QUANTITY = re.compile(
    r"|unnamed: 0|(?:.*[\W_])?(?:id|index|key|label|type|year|date|time(?:stamp)?)"
)
#: A name for nodes, as in `protein`, `node1` and `Official Symbol Interactor A`.
ROLE = re.compile(
    r"(?:.*[\W_])?(?:id|name|symbol|node|vertex|person|friend|actor|partner|user|neighbou?r|gene"
    r"|protein|interactor|regulator|drug|entrez|preferredname|whom?|source|target|tf|v)"
    r"(?:[\W_]?[12abij])?|[iu]"
)
_NOMINEE = re.compile("friend|partner|neighbo")
_VERDICTS = {"1", "0", "-1", "1.0", "0.0", "-1.0", "true", "false"}
#: For the last letter of a name: that of its partner, then that of a third in the series.
_SEQUEL = {"1": "23", "a": "bc", "i": "jk", "u": "v!"}
_ONE_EDGE_A_LINE = "The third column holds labels too, but an edge list has one edge on each line."


def from_frame(frame: pd.DataFrame, name: str, space: PairSpace | None) -> EdgeTable | Matrix:
    """A data frame, on its own terms."""
    nodes = set() if space is None else set(space.labels.tolist())
    return TableRules(name, space, nodes).read(frame)


def names_edges(frame: pd.DataFrame) -> bool:
    """Whether the columns' names say that the rows are edges: two ends, or a third as weight."""
    names = plain(frame.columns)
    return bool(named_ends(names)) or (len(names) == 3 and is_weight(names[2]))


def plain(names: Iterable[object]) -> list[str]:
    """Names as they are compared: `#Node1` is `node1`."""
    return [str(name).strip("# ").casefold() for name in names]


def is_weight(name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in _WEIGHTS)


def named_ends(names: Iterable[object]) -> list[int]:
    """Where a header has the source and the target, if it names both."""
    names = plain(names)
    found = [at for end in (_SOURCE, _TARGET) for at in _matches(end, names)[:1]]
    return found if len(found) == 2 else []


def paired_names(names: Sequence[str]) -> list[list[int]]:
    """The columns named like `node1` and `node2`, or `gene_a` and `gene_b`, with no third."""
    position = {name: at for at, name in enumerate(names)}
    return [
        [at, position[name[:-1] + sequel[0]]]
        for at, name in enumerate(names)
        if (sequel := _SEQUEL.get(name[-1:]))
        and (name[:-1].strip("0123456789") or name in ("i", "u"))
        and name[:-1] + sequel[0] in position
        and name[:-1] + sequel[1] not in position
    ]


def is_like_adjacency(values: Numbers) -> bool:
    """Whether a square of numbers is symmetric, or has only zeros on its diagonal."""
    is_mirrored = (values == values.T) | np.eye(len(values), dtype=bool)
    return bool(is_mirrored.all() or not values.diagonal().any())


@dataclass
class TableRules:
    """How a table is read as a network. A file's reader overrides the steps that need parsing.

    The `space` that the network is meant for, and its `nodes`, settle what names do not.
    """

    name: str
    space: PairSpace | None = None
    nodes: Container[Any] = ()
    two_mode: bool = False
    notes: list[str] = field(default_factory=list)

    def read(self, frame: pd.DataFrame) -> EdgeTable | Matrix:
        if not named_ends(frame.columns) and (matrix := self.matrix(frame)) is not None:
            return matrix
        if frame.shape[1] < 2:
            raise ValueError(f"As a table of edges, {self.name} needs two columns, not only one.")
        return self.edge_list(frame, self.find_ends(frame))

    def holds_numbers(self, cells: "pd.Series[Any]") -> bool:
        return cells.infer_objects().dtype.kind in "biuf" or bool(cells.isna().all())

    def numbers(self, cells: Any) -> Numbers:
        """A column or a block as an array, with NaN for blanks."""
        values = cells.to_numpy()
        if values.dtype == object:
            values = np.where(pd.isna(values), np.nan, values)
        return as_numbers(values, self.name)

    def labels(self, values: Any) -> Any:
        return values

    def ask_for_ends(self, problem: str) -> ValueError:
        return ValueError(f"{problem} In {self.name}, name two columns 'source' and 'target'.")

    def edge_list(self, frame: pd.DataFrame, ends: list[int]) -> EdgeTable:
        table = from_pairs(frame.iloc[:, ends].to_numpy(dtype=object), self.name, notes=self.notes)
        return self.with_columns(table, frame, ends)

    def find_ends(self, frame: pd.DataFrame) -> list[int]:
        """The two columns of labels: by their names, else by the nodes, else the first two."""
        names, sample = plain(frame.columns), frame.iloc[:200, :50]
        cells = [self.labels(column.to_numpy()) for _, column in sample.items()]
        n_known = [sum(cell in self.nodes for cell in column) for column in cells]
        n_known += [0] * (len(names) - len(n_known))
        if ends := named_ends(names):
            # Under `drug,target,source`, the source is a database.
            stray = [at for at in ends if not n_known[at]]
            if len(stray) == 1 and 0 not in ends and 2 * n_known[0] > len(sample):
                raise self.ask_for_ends(
                    f"Column {frame.columns[stray[0]]!r} holds no labels of nodes, but "
                    f"{frame.columns[0]!r} does."
                )
            is_rival = not (
                self.holds_numbers(sample.iloc[:, 0]) or _NO_QUANTITY.fullmatch(names[0])
            )
            is_last = bool(stray) and 0 < ends[1] < ends[0] < len(cells)
            if is_rival and is_last and {*cells[ends[0]]}.isdisjoint(cells[ends[1]]):
                shown = " or ".join(map(repr, frame.columns[[0, ends[0]]]))
                raise self.ask_for_ends(f"The edges could start from {shown}.")
            return ends
        pairs = [two for two in paired_names(names) if not two[0] or ROLE.fullmatch(names[two[0]])]
        if not pairs:
            pairs = [self._unnamed_ends(sample, cells, n_known)]
        fits = [(n_known[a] + n_known[b], a + b == 1, "symbol" in names[a]) for a, b in pairs]
        if fits.count(max(fits)) > 1:
            firsts = list_some([frame.columns[first] for first, _ in pairs])
            raise self.ask_for_ends(f"Each of the columns {firsts} could be an end.")
        ends = pairs[fits.index(max(fits))]
        # Under `name,friend1,friend2`, the friends are not each other's.
        is_text = not self.holds_numbers(sample.iloc[:, 0])
        if 0 < ends[0] < ends[1] < len(cells) and (is_text or _NOMINEE.search(names[ends[0]])):
            own = set(cells[0]) - {""}
            if 2 * len(own & {*cells[ends[0]], *cells[ends[1]]}) > len(own):
                raise self.ask_for_ends(_ONE_EDGE_A_LINE)
        if _place(names[ends[0]]) > _place(names[ends[1]]) and not self.two_mode:
            ends = ends[::-1]
        if ends != [0, 1]:
            shown = " and ".join(repr(frame.columns[at]) for at in ends)
            self.notes.append(f"The edges join {shown}.")
        return ends

    def with_columns(
        self, table: EdgeTable, frame: pd.DataFrame, ends: Sequence[int], weight: int | None = None
    ) -> EdgeTable:
        """Add what the other columns say: weights, ranks, statuses and directions."""
        names = ["" if at in ends else name for at, name in enumerate(plain(frame.columns))]
        rest = {at: frame.iloc[:, at] for at in range(len(names)) if at not in ends}
        table.other_columns = frame.columns[list(rest)].tolist()
        if weight is None:
            weight = self._weight_column(names, rest)
        if weight is not None:
            table.weights = self.weights(rest.pop(weight))
            table.are_distances = bool(_DISTANCE.fullmatch(names[weight]))
            if names[weight] not in ("weight", "score"):
                kind = "distances, the lowest first," if table.are_distances else "weights"
                self.notes.append(f"The {kind} are those in {frame.columns[weight]!r}.")
        for at in _matches("rank", names)[:1]:
            table.ranks = self.weights(rest.pop(at, frame.iloc[:, at])).astype(np.float64)
        for at in _matches("status", names)[:1]:
            codes, kinds = pd.factorize(frame.iloc[:, at], use_na_sentinel=False)
            if (statuses := plain(kinds)) and set(statuses) <= set(STATUS):
                table.is_known = np.array([each == "known" for each in statuses])[codes]
                rest.pop(at, None)
        is_directed = None
        for at in _matches("type|directed", names)[:1]:  # As Gephi and Cytoscape write them.
            words = ("undirected", "directed") if names[at] == "type" else ("false", "true")
            codes, kinds = pd.factorize(frame.iloc[:, at])
            if set(plain(kinds)) <= set(words) and (len(kinds) or table.ranks is not None):
                is_directed = np.array([each == words[1] for each in plain(kinds)], bool)[codes]
                rest.pop(at, None)
        if rest:
            self.notes.append(f"Columns left out: {list_some(frame.columns[list(rest)])}.")
        if table.weights is None:
            self._set_spare(
                table, [rest[at] for at in rest if not _NO_QUANTITY.fullmatch(names[at])]
            )
        return table if is_directed is None else _directed_as(table, is_directed)

    def weights(self, cells: "pd.Series[Any]") -> Numbers:
        return self.numbers(cells)

    def matrix(self, frame: pd.DataFrame) -> Matrix | None:
        """The table as a matrix, or None if it lists edges."""
        space, is_counted = self.space, [isinstance(axis, pd.RangeIndex) for axis in frame.axes]
        two_mode = self.two_mode or (space is not None and space.n_first is not None)
        if all(is_counted):
            return self._unlabelled_matrix(frame)
        if is_counted[0] and two_mode and all(label in self.nodes for label in frame.columns):
            is_counted[0] = False  # The first side goes by its row numbers.
        if is_counted[0]:
            if self._is_matrix_by_its_top(frame):
                return Matrix(nodes=self._axis(frame.columns), values=self.numbers(frame))
            if frame.shape[1] < 3 or not frame.iloc[:, 0].is_unique:
                return None
            side, body = frame.iloc[:, 0], frame.iloc[:, 1:]
            signs_of_a_matrix = (body.shape[1] > 2) + (side.name == "") + two_mode
            may_be_ends = self.holds_numbers(side) and signs_of_a_matrix < 2
        else:
            side, body = frame.index.to_series(), frame
            may_be_ends = side.dtype.kind == "i" and side.name is None and frame.shape[1] < 4
            if is_counted[1] and len(frame) == frame.shape[1] and not two_mode:
                body = frame.set_axis(frame.index, axis=1)
        # pandas reads number labels as numbers down the side and as text along the top.
        down, across = (pd.Index(self.labels(axis)).astype(str) for axis in (side, body.columns))
        if len(down) == len(across) and set(down) == set(across) and not two_mode:
            values = self.numbers(body.iloc[:, across.get_indexer(down)])
            return Matrix(nodes=self._axis(side), values=values)
        sample, names = body.iloc[:200, :20], plain(body.columns)
        if not len(body) or not all(self.holds_numbers(cells) for _, cells in sample.items()):
            return None
        if any(map(is_weight, names[:3])) and not any(label in self.nodes for label in across):
            return None
        is_paired = any(ROLE.fullmatch(names[at]) for at, _ in paired_names(names[:4]))
        if (may_be_ends or is_paired) and not any(label in self.nodes for label in body.columns):
            cells = self.numbers(sample).astype(float)
            if not np.isin(cells[~np.isnan(cells)], (0, 1)).all():
                return None
        return self._two_sides(side, body, is_asked=two_mode)

    def _two_sides(self, side: Any, body: pd.DataFrame, *, is_asked: bool) -> Matrix | None:
        first, second = self._axis(side), self._axis(body.columns)
        if self.space and not is_asked and not any(label in self.nodes for label in second):
            return None
        nodes = np.concatenate([first, second], dtype=object)
        is_second = np.repeat([False, True], body.shape)
        return Matrix(nodes=nodes, is_second=is_second, values=self.numbers(body))

    def _unlabelled_matrix(self, frame: pd.DataFrame) -> Matrix | None:
        space = self.space
        shape = (len(frame),) * 2 if space is None else space.shape
        could_be_edges = frame.shape[1] < 4 and frame.shape not in (shape, (3, 3))
        if could_be_edges or not all(self.holds_numbers(cells) for _, cells in frame.items()):
            return None
        nodes = unlabelled_nodes(frame.shape, self.name, space)
        # Shuffled rows that were once numbered still go by those numbers.
        if space is not None and space.n_first is None and not are_row_numbers(space.labels):
            nodes["by_position"] = (find_rows(space.labels, nodes["nodes"]) < 0).any()
        return Matrix(**nodes, values=self.numbers(frame))

    def _is_matrix_by_its_top(self, frame: pd.DataFrame) -> bool:
        if not len(frame) == frame.shape[1] > 2 or not self.holds_numbers(frame.iloc[:, 0]):
            return False
        if not all(self.holds_numbers(cells) for _, cells in frame.iloc[:, 1:20].items()):
            return False
        if any(label in self.nodes for label in frame.columns):
            return True
        values = self.numbers(frame)
        return is_like_adjacency(values) or bool(np.isin(values, (0, 1)).all())

    def _axis(self, values: Any) -> Any:
        return as_labels(pd.Index(self.labels(values), tupleize_cols=False))

    def _unnamed_ends(self, sample: pd.DataFrame, cells: list[Any], n_known: list[int]) -> Any:
        names, n_rows = plain(sample.columns), len(sample)
        is_text = [not self.holds_numbers(column) for _, column in sample.items()]
        # pandas and R write row numbers first, under an empty name.
        first = int(names[0] in ("", "unnamed: 0") and len(names) > 2 and not is_text[0])
        of_nodes = [at for at in range(first, len(names)) if 2 * n_known[at] > n_rows]
        of_nodes = [at for at in of_nodes if is_text[at]] or of_nodes
        has_rival = any(n_known[at] and at not in of_nodes for at in (first, first + 1))
        if len(of_nodes) == 2 and not has_rival:
            return of_nodes
        if len(of_nodes) == 2 and first not in of_nodes and not is_text[first]:
            shown = " and ".join(repr(sample.columns[at]) for at in of_nodes)
            raise self.ask_for_ends(f"{shown} hold the most nodes, but the first column has some.")
        is_node_table = len(set(cells[0])) == n_rows > 1 and n_known[0] and not n_known[1]
        if is_weight(names[1]) or (is_node_table and not (first or self.two_mode)):
            raise self.ask_for_ends(
                f"This is not an edge list: column {sample.columns[1]!r} holds no labels of nodes."
            )
        is_block = len(names) > 3 and not any(is_text) and len(set(cells[0])) == n_rows > 2
        if is_block and not (first or n_known[1] or names[0] in ("0", "column 1")):
            raise self.ask_for_ends(
                f"All cells are numbers. For a two-mode matrix, pass {option('two_mode', True)}."
            )
        leading = plain([*cells[first], *cells[first + 1]])
        if len(names) > first + 3 and n_rows > 4 and _VERDICTS.issuperset(leading):
            raise self.ask_for_ends("This looks like a matrix, which needs labels for its rows.")
        if names[0] in ("0", "column 1") and not any(is_text) and _lists_partners(cells):
            raise self.ask_for_ends(_ONE_EDGE_A_LINE)
        stems = [name.rstrip("0123456789") for name in names[first : first + 3]]
        if len(stems) == 3 and stems[0] != stems[1] == stems[2] != "":
            raise self.ask_for_ends(_ONE_EDGE_A_LINE)
        for at in _matches(_A_TARGET, names)[:1]:
            if at > first + 1 and is_text[at] and not n_known[first + 1]:
                raise self.ask_for_ends(f"Column {sample.columns[at]!r} could be an end.")
        if len(names) > first + 2 and is_text[first + 2]:
            one, two, three = (set(column) - {""} for column in cells[first : first + 3])
            if not is_text[first] and is_text[first + 1]:
                raise self.ask_for_ends("Numbers come before two columns of text.")
            n_shared = len(three & (one | two))
            if 2 * n_shared >= len(three) > 0 or (n_shared and not one & two):
                raise self.ask_for_ends(_ONE_EDGE_A_LINE)
        return [first, first + 1]

    def _weight_column(self, names: list[str], rest: dict[int, "pd.Series[Any]"]) -> int | None:
        for at in (at for pattern in _WEIGHTS for at in _matches(pattern, names)):
            if "weight" in names[at] or "rank" in names:
                return None if len(rest[at]) and {*self.labels(rest[at][:200])} == {""} else at
            # BioGRID's score, for one, is mostly blank.
            if self.holds_numbers(rest[at]) and not pd.isna(self.numbers(rest[at])).any():
                return at
        for at in _matches("label", names):  # Data for link prediction marks its non-edges so.
            if set(plain(pd.unique(rest[at]))) <= _VERDICTS:
                return at
        return None

    def _set_spare(self, table: EdgeTable, columns: list["pd.Series[Any]"]) -> None:
        spare = [
            cells
            for cells in columns
            if self.holds_numbers(cells) and any(re.search(r"\d", str(c)) for c in cells[:200])
        ]
        if len(spare) > 1:
            table.unclear_weights = (
                f"In {self.name}, any of {list_some([cells.name for cells in spare])} could hold "
                f"the weights. Name one of them 'weight', or pass {option('weight')} with a file."
            )
        elif spare:
            self.notes.append(f"Only where weights are required, they are in {spare[0].name!r}.")
            try:
                table.spare = self.weights(spare[0])
            except ValueError as error:
                table.unclear_weights = f"{self.name}: {error}"


def _place(name: str) -> int:
    """-1 for a source's name, 1 for a target's, and else 0."""
    return bool(_TARGET.fullmatch(name) or _A_TARGET.fullmatch(name)) - bool(
        _SOURCE.fullmatch(name)
    )


def _lists_partners(columns: list[Any]) -> bool:
    """Whether each row of numbers may be a node and all its partners, as in an adjacency list."""
    own, *rest = (
        [str(cell) for cell in column if cell == cell and cell != ""] for column in columns
    )
    if len(rest) < 2 or len({*own}) < len(columns[0]):
        return False
    partners = {cell.removesuffix(".0") for column in rest for cell in column}
    n_lengths = len({*map(len, rest)})
    if partners <= {*own}:
        return n_lengths > 1 or len(rest) > 2
    return n_lengths > 2 and all(map(str.isdecimal, partners))  # Their own lines may come later.


def _directed_as(table: EdgeTable, is_directed: Booleans) -> EdgeTable:
    """A mixed table leaves the direction to the user, and lists its undirected edges both ways."""
    if is_directed.all() or not is_directed.any():
        return replace(table, directed=bool(is_directed.all()))
    lines = np.concatenate([np.arange(len(is_directed)), np.flatnonzero(~is_directed)])
    for key in ("weights", "ranks", "is_known", "spare"):
        if (cells := getattr(table, key)) is not None:
            setattr(table, key, cells[lines])
    both_ways = np.vstack([table.pairs, table.pairs[~is_directed, ::-1]], dtype=np.int64)
    return replace(table, pairs=both_ways)


def _matches(pattern: str | re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]
