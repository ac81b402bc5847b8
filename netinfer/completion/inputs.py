"""The completer's tables, read once to fit it and then again, in the same way, for other nodes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netinfer.completion.geometry import Points, Similar
from netinfer.completion.pair_table import PairReader, PairTable
from netinfer.completion.sides import Side, SideReader, read_similarities, stack
from netinfer.core.errors import require_two_nodes
from netinfer.core.forms import as_edge_table
from netinfer.core.known import KnownPairs, KnownRows
from netinfer.core.labels import as_labels, label_order, labels_of
from netinfer.core.pair_space import PairSpace, split_groups
from netinfer.core.types import Booleans, Floats, Integers, Labels
from netinfer.decoding.correlations import Products
from netinfer.matching.features import groups_of_sides
from netinfer.tables import Column, ColumnTypes
from netinfer.tables.survey import as_table, column_names

MOST_NODES = 1_000_000


@dataclass(frozen=True, eq=False)
class Tables:
    """What was given, with the rows in our order. The first three fields are as in `Nodes`."""

    given: PairSpace
    space: PairSpace
    order: Integers
    sides: list[Side]
    pair_table: PairTable | None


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
    """

    given: PairSpace
    space: PairSpace
    order: Integers
    similar: list[Similar | None]
    points: Points | None
    likeness: Floats | None
    squared_correlations: Products | None
    pair_table: PairTable | None

    @property
    def has_attributes(self) -> bool:
        return any(self.similar) or self.pair_table is not None

    @property
    def has_order(self) -> bool:
        """Whether the two ends of a pair differ in kind."""
        return self.space.directed or self.space.n_first is not None


class Reader:
    """Reads `X`, `partners` and `pair_attributes`. The first call settles how."""

    def __init__(self, column_types: ColumnTypes, directed: bool, is_precomputed: bool) -> None:
        self._column_types, self._directed = column_types, directed
        self._is_precomputed = is_precomputed
        self._sides: list[SideReader] = []
        self._has_columns: list[bool] = []
        self._both: SideReader | None = None
        self._pairs: PairReader | None = None

    @property
    def columns(self) -> list[Column]:
        parts = [side.columns for side in self._sides if side.columns]
        return parts[0] if len(parts) == 1 else [column for part in parts for column in part]

    def read(self, X: Any, y: Any, partners: Any, pair_attributes: Any, groups: Any) -> Tables:
        tables: Any = [X] if partners is None else [X, partners]
        if np.isscalar(groups):
            tables, parts = zip(*(split_groups(each, groups) for each in tables), strict=True)
            groups = parts[0] if partners is None else parts
        tables = [each if _is_bare(each) else as_table(each) for each in tables]
        given = _space(tables, y, self._directed)
        if self._sides:  # At the first call, the encoder checks.
            require_two_nodes(given.n_nodes, "X")
        if given.n_nodes > MOST_NODES:
            raise ValueError(
                f"There are {given.n_nodes:,} nodes, but the limit is {MOST_NODES:,} nodes. "
                "Complete a part of the network at a time."
            )
        spans = given.sides[: 1 + (given.n_first is not None)]
        given = given.within(groups_of_sides(groups, [given.labels[span] for span in spans]))
        tables = [None if _is_bare(each) else each for each in (*tables, None)[: len(spans)]]
        if not self._sides:
            self._settle(tables, pair_attributes)
        self._check_like_first(tables, pair_attributes)

        sides = []
        for table, span, reader in zip(tables, spans, self._sides, strict=True):
            read = read_similarities if self._is_precomputed else reader.read
            labels = given.labels[span]
            sides.append(Side(label_order(labels)) if table is None else read(table, labels))
        order = np.concatenate(
            [side.order + span.start for side, span in zip(sides, spans, strict=True)]
        )
        pair_table = self._pairs.read(pair_attributes, given, order) if self._pairs else None
        return Tables(given, given.take(order), order, sides, pair_table)

    def nodes(self, tables: Tables, n_jobs: int) -> Nodes:
        space, sides = tables.space, tables.sides
        similar = [
            side.similar(None if space.groups is None else space.groups[span], n_jobs)
            for side, span in zip(sides, space.sides, strict=False)
        ]
        points = likeness = squares = None
        if len(sides) == 1:
            points, likeness = sides[0].points, sides[0].likeness
            squares = sides[0].squared_correlations()
        else:
            frame, kinds = stack(sides, self._sides)
            if kinds:
                self._both = self._both or SideReader(kinds)
                points = self._both.points(frame)
        return Nodes(
            tables.given, space, tables.order, similar, points, likeness, squares, tables.pair_table
        )

    def leave_out_idle_columns(self, tables: Tables, is_seen: Booleans) -> bool:
        """After the first `read`. If there are any, the next one settles the reading anew."""
        before, marks = self._sides, (is_seen[span] for span in tables.space.sides)
        self._sides = [*map(SideReader.without_idle_columns, before, marks)]
        return self._sides != before

    def blanked(self, tables: Tables, is_seen: Booleans) -> Tables:
        """The fitted tables with new nodes' blanks in some seen rows, or the very same."""
        marks = (is_seen[span] for span in tables.space.sides)
        sides = [*map(SideReader.blanked, self._sides, tables.sides, marks)]
        return tables if sides == tables.sides else replace(tables, sides=sides)

    def filled(self, tables: Tables, seed: int) -> tuple[Tables, Booleans]:
        """The tables with any blanks filled that are unlike the fit's, and the nodes with such."""
        each = zip(self._sides, tables.sides, strict=True)
        sides, is_filled = zip(*(own.filled(side, seed) for own, side in each), strict=True)
        return replace(tables, sides=[*sides]), np.concatenate(is_filled)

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
            self._sides.append(SideReader(kinds))
        self._has_columns = [table is not None for table in tables]
        self._pairs = None if pair_attributes is None else PairReader()

    def _check_like_first(self, tables: list[Any], pair_attributes: Any) -> None:
        had, has = self._has_columns, [table is not None for table in tables]
        if had != has or (self._pairs is None) != (pair_attributes is None):
            parts = zip(("X", "partners"), had, strict=False)
            wanted = [name + " without columns" * (not is_read) for name, is_read in parts]
            wanted += ["pair_attributes"] * (self._pairs is not None)
            raise ValueError(
                f"The model was fitted to {' and '.join(wanted)}, and needs just that."
            )


def _space(tables: list[Any], y: Any, directed: bool) -> PairSpace:
    if all(table is not None for table in tables):
        return PairSpace.of(*map(labels_of, tables), directed=directed)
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
            raise ValueError("partners is the second side, so X or y must say which is the first.")
    labels = [_plain_labels(space.labels[side]) for side in space.sides[: 1 + bool(space.n_first)]]
    return PairSpace.of(*labels[: 3 - len(tables)], *map(labels_of, tables[1:]), directed=directed)


def _is_bare(table: Any) -> bool:
    return table is None or getattr(table, "shape", ())[1:] == (0,)


def _plain_labels(labels: Labels) -> Labels:
    """Whole numbers in rising order, so that where they count from 0 they are row numbers too."""
    is_whole = pd.api.types.infer_dtype(labels) == "integer"
    return as_labels(np.sort(np.array(labels.tolist()))) if is_whole else labels
