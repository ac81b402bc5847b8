"""The completer's tables, read once to fit it and then again, in the same way, for other nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netinfer.completion.blanks import Donors
from netinfer.completion.geometry import Geometry, Points, Similar
from netinfer.completion.pair_table import PairReader, PairTable
from netinfer.completion.strangers import borrowed_blanks, idle_columns
from netinfer.core.errors import list_some, option, require_two_nodes
from netinfer.core.forms import as_edge_table, as_numbers
from netinfer.core.known import KnownPairs, KnownRows
from netinfer.core.labels import as_labels, label_order, labels_of
from netinfer.core.pair_space import PairSpace, split_groups
from netinfer.core.types import Booleans, Floats, Integers, Labels
from netinfer.decoding.batches import dense
from netinfer.decoding.correlations import Products, correlations
from netinfer.matching.features import groups_of_sides
from netinfer.tables import Attributes, Column, ColumnTypes, TableEncoder
from netinfer.tables.encoder import NoAttributesError
from netinfer.tables.survey import as_table, column_names

MOST_NODES = 1_000_000
# More numbers than these are a profile, such as a gene's expression.
_FEW_COLUMNS = 30
# In a wider table, such as one of words, the columns that only new nodes use still show likeness.
_FEW_FEATURES = 64


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes, sorted by their attributes, so that neither row order nor labels sway the folds.

    Attributes
    ----------
    given, space : PairSpace
        In the caller's order, and in ours.
    order : array
        Each node's row in the caller's order.
    similar : list
        For each side, its nodes' most similar others, or None if it has no attributes.
    points : Points or None
        The table from which the first stage learns. That of two sides has the columns of both.
    likeness : (n, n) array or None
        The similarities, if they were given for one side.
    squared_correlations : Products or None
        For a wide, dense table of numbers.
    is_filled : array
        The nodes that had blanks unlike those of the fit, which were filled.
    """

    given: PairSpace
    space: PairSpace
    order: Integers
    similar: list[Similar | None]
    points: Points | None
    likeness: Floats | None
    squared_correlations: Products | None
    pair_table: PairTable | None
    is_filled: Booleans

    @property
    def has_attributes(self) -> bool:
        return any(self.similar) or self.pair_table is not None

    @property
    def has_order(self) -> bool:
        """Whether the two ends of a pair differ in kind."""
        return self.space.directed or self.space.n_first is not None


class _Table:
    """How one table is read. The first that it is given settles that."""

    def __init__(self, column_types: ColumnTypes, idle: Sequence[Any] = ()) -> None:
        column_types = {**(column_types or {}), **dict.fromkeys(idle, "ignored")}
        self.encoder, self._idle = TableEncoder(standardize=True, column_types=column_types), idle
        self.geometry: Geometry | None = None
        self.columns: Any = ()
        self.donors: Donors | None = None

    def encode(self, table: Any) -> Any:
        """The attributes, or None if the first table had no use for any column."""
        if self.columns:
            return self.geometry and self.encoder.transform(table)
        try:
            attributes = self.encoder.fit_transform(table)
            self.columns = attributes.columns
        except NoAttributesError as error:
            attributes, self.columns = None, error.columns
        self.columns.notes[self.columns.names.isin(self._idle)] = "the same in all seen nodes"
        return attributes

    def points(self, attributes: Attributes) -> Points:
        self.geometry = self.geometry or Geometry(attributes)
        return self.geometry.points(attributes)


class Reader:
    """Reads `X`, `partners` and `pair_attributes`. The first call settles how."""

    def __init__(self, column_types: ColumnTypes, directed: bool, is_precomputed: bool) -> None:
        self._column_types, self._directed = column_types, directed
        self._is_precomputed = is_precomputed
        self._sides: list[_Table | None] = []
        self._both: _Table | None = None
        self._pairs: PairReader | None = None

    @property
    def columns(self) -> list[Column]:
        parts = [side.columns for side in self._sides if side and not self._is_precomputed]
        return parts[0] if len(parts) == 1 else [column for part in parts for column in part]

    def read(
        self,
        X: Any,
        y: Any,
        partners: Any,
        pair_attributes: Any,
        groups: Any,
        n_jobs: int,
        filling: int = 0,
        blanks: Sequence[Any] = (None, None),
    ) -> Nodes:
        """The nodes. Their order is the same whatever the last two arguments.

        Each `filling` gives other values to unfamiliar blanks. `blanks` come from `lend_blanks`.
        """
        tables: Any = [X] if partners is None else [X, partners]
        if np.isscalar(groups):
            tables, parts = zip(*(split_groups(each, groups) for each in tables), strict=True)
            groups = parts[0] if partners is None else parts
        tables = [each if _is_bare(each) else as_table(each) for each in tables]
        given = self._space(tables, y)
        if self._sides:  # At the first call, the encoder checks.
            require_two_nodes(given.n_nodes, "X")
        if given.n_nodes > MOST_NODES:
            raise ValueError(
                f"There are {given.n_nodes:,} nodes, but the limit is {MOST_NODES:,} nodes. "
                "Complete a part of the network at a time."
            )
        sides = given.sides[: 1 + (given.n_first is not None)]
        given = given.within(groups_of_sides(groups, [given.labels[side] for side in sides]))
        tables = [None if _is_bare(each) else each for each in (*tables, None)[: len(sides)]]
        if not self._sides:
            self._settle(tables, pair_attributes)
        self._check_like_first(tables, pair_attributes)

        each_side = zip(tables, sides, self._sides, blanks, strict=False)
        orders, tables, read, filled = zip(
            *(
                self._sorted(table, given.labels[side], own, filling, blanked)
                for table, side, own, blanked in each_side
            ),
            strict=True,
        )
        order = np.concatenate([own + side.start for own, side in zip(orders, sides, strict=True)])
        space = given.take(order)
        similar = [
            Similar.from_matrix(each)
            if isinstance(each, np.ndarray)
            else each and each.similar(None if space.groups is None else space.groups[side], n_jobs)
            for each, side in zip(read, sides, strict=True)
        ]
        points = likeness = squares = None
        if len(sides) == 2:
            points = self._stacked(tables, orders, read)
        elif self._is_precomputed:
            likeness = read[0]
        elif points := read[0]:
            is_profile = points.values.shape[1] > _FEW_COLUMNS
            if is_profile and not (points.is_sparse or points.attributes.categories):
                squares = _squared_correlations(tables[0], points)
        pair_table = self._pairs.read(pair_attributes, given, order) if self._pairs else None
        is_filled = np.concatenate(filled)
        return Nodes(given, space, order, similar, points, likeness, squares, pair_table, is_filled)

    def leave_out_idle_columns(self, is_seen: Booleans) -> bool:
        """After the first call. If there are any, the next call settles the reading anew."""
        found = False
        for at, side, own in self._fitted_sides(is_seen):
            is_narrow = side.donors.attributes.values.shape[1] <= _FEW_FEATURES
            if is_narrow and (idle := idle_columns(side.donors.attributes, own)):
                self._sides[at], self._both = _Table(side.encoder.column_types, idle), None
                found = True
        return found

    def lend_blanks(self, is_seen: Booleans) -> list[Any]:
        """For each side: the fitted table with new nodes' blanks in some seen rows, or None."""
        tables = [None, None]
        for at, side, own in self._fitted_sides(is_seen):
            rows, columns = borrowed_blanks(side.donors.attributes, own)
            tables[at] = side.donors.without(rows, columns) if len(rows) else None
        return tables

    def _fitted_sides(self, marks: Booleans) -> Iterator[tuple[int, Any, Booleans]]:
        for at, side in enumerate(self._sides):
            if side and side.donors:
                size = len(side.donors.attributes.labels)
                yield at, side, marks[-size:] if at else marks[:size]

    def _space(self, tables: list[Any], y: Any) -> PairSpace:
        if all(table is not None for table in tables):
            return PairSpace.of(*map(labels_of, tables), directed=self._directed)
        if y is None:
            raise ValueError("Without X, the nodes are those that y names, so y must be given.")
        if isinstance(y, KnownRows):
            return replace(y.space, groups=None)
        if isinstance(y, KnownPairs):
            named = [y.edges, y.non_edges, y.surveyed, y.respondents]
            if len(tables) == 2:
                named[:2] = [pairs[:, 0] for pairs in named[:2]]
            space = PairSpace.of(
                pd.unique(np.concatenate([each.ravel() for each in named], dtype=object))
            )
        else:
            space = as_edge_table(y, "y").own_space()
            if len(tables) == 2 and space.n_first is None:
                raise ValueError(
                    "partners is the second side, so X or y must say which is the first."
                )
        labels = [
            _plain_labels(space.labels[side]) for side in space.sides[: 1 + bool(space.n_first)]
        ]
        return PairSpace.of(
            *labels[: 3 - len(tables)], *map(labels_of, tables[1:]), directed=self._directed
        )

    def _settle(self, tables: list[Any], pair_attributes: Any) -> None:
        """Make a reader for each table of the first call."""
        names = [() if table is None else column_names(table) for table in tables]
        for own, others in zip(names, names[::-1], strict=True):
            # A column of the other side is for that side to read.
            kinds = self._column_types and {
                name: kind
                for name, kind in self._column_types.items()
                if name in own or name not in others
            }
            self._sides.append(_Table(kinds) if len(own) else None)
        self._pairs = None if pair_attributes is None else PairReader()

    def _check_like_first(self, tables: list[Any], pair_attributes: Any) -> None:
        had, has = ([each is not None for each in parts] for parts in (self._sides, tables))
        if had != has or (self._pairs is None) != (pair_attributes is None):
            parts = zip(("X", "partners"), had, strict=False)
            wanted = [name + " without columns" * (not is_read) for name, is_read in parts]
            wanted += ["pair_attributes"] * (self._pairs is not None)
            raise ValueError(
                f"The model was fitted to {' and '.join(wanted)}, and needs just that."
            )

    def _sorted(
        self, table: Any, labels: Labels, reading: _Table | None, filling: int, blanked: Any
    ) -> tuple[Integers, Any, Any, Booleans]:
        """One side's order of rows and, in it: the table, its points or similarities, its fills."""
        order, is_filled = label_order(labels), np.zeros(len(labels), dtype=bool)
        if table is None or reading is None:
            return order, None, None, is_filled
        if self._is_precomputed:
            return order, None, _similarities(table)[np.ix_(order, order)], is_filled
        if (attributes := reading.encode(_take(table, order))) is None:
            return order, None, None, is_filled
        keys = attributes.values @ np.random.default_rng(0).random(attributes.values.shape[1])
        rows = np.argsort(keys.round(9), kind="stable")
        table, attributes = _take(table, order[rows]), attributes.take(rows)
        reading.donors = reading.donors or Donors(table, attributes)
        table, is_filled = reading.donors.fill(table, attributes, filling)
        if blanked is not None or is_filled.any():
            attributes = reading.encode(table := table if blanked is None else blanked)
        return order[rows], table, reading.points(attributes), is_filled

    def _stacked(self, tables: Any, orders: Any, read: Any) -> Points | None:
        """The narrow tables of two sides as one, in which a column that both have is one column."""
        frames, kinds = [], dict[Any, str]()
        for table, order, points, side in zip(
            tables, orders, read, ("first", "second"), strict=True
        ):
            frame = pd.DataFrame(index=order)
            if isinstance(points, Points) and not points.is_wide:
                is_named = isinstance(table, pd.DataFrame)
                table = table if is_named else pd.DataFrame(dense(table))
                for name, kind in ((each.name, each.kind) for each in points.attributes.columns):
                    is_shared = is_named and kinds.get(name, kind) == kind
                    key = name if is_shared else f"{name} of the {side} side"
                    if kind != "ignored":
                        frame[key], kinds[key] = table[name].to_numpy(), kind
            frames.append(frame)
        if not kinds:
            return None
        self._both = self._both or _Table(kinds)
        return self._both.points(self._both.encode(pd.concat(frames, ignore_index=True)))


def _is_bare(table: Any) -> bool:
    return table is None or getattr(table, "shape", ())[1:] == (0,)


def _take(table: Any, rows: Integers) -> Any:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


def _plain_labels(labels: Labels) -> Labels:
    """Whole numbers in rising order, so that where they count from 0 they are row numbers too."""
    is_whole = pd.api.types.infer_dtype(labels) == "integer"
    return as_labels(np.sort(np.array(labels.tolist()))) if is_whole else labels


def _similarities(table: Any) -> Floats:
    """A symmetric matrix, with its columns in the order of its rows."""
    problem = f"With {option('attribute_kernel', 'precomputed')}, a table must"
    if table.shape[0] != table.shape[1]:
        raise ValueError(f"{problem} be square, not of shape {table.shape}.")
    if isinstance(table, pd.DataFrame):
        down, across = table.index.astype(str), table.columns.astype(str)
        if not any(isinstance(axis, pd.RangeIndex) for axis in table.axes):
            if len(odd := down.symmetric_difference(across)):
                raise ValueError(
                    f"{problem} have the same labels on both axes, but only one has "
                    f"{list_some(odd)}."
                )
            table = table.iloc[:, across.get_indexer(down)]
        table = table.to_numpy()
    matrix = as_numbers(dense(table), "X").astype(np.float64)
    if not np.isfinite(matrix).all():
        raise ValueError(f"{problem} have a finite similarity for every pair.")
    matrix /= np.abs(matrix).max() or 1
    return np.asarray((matrix + matrix.T) / 2)


def _squared_correlations(table: Any, points: Points) -> Products:
    """Of the columns as given, since z-scores would give the noisy ones as much weight."""
    kinds = {column.name: column.kind for column in points.attributes.columns}
    read = TableEncoder(standardize=False, column_types=kinds, keep_constant=True).fit_transform(
        table
    )
    return correlations(dense(read.values), power=2)
