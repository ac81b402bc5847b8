"""One side's table: how it is read, and what it gives."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netinfer.completion.blanks import Donors, as_frame
from netinfer.completion.geometry import Geometry, Points, Similar
from netinfer.completion.strangers import borrowed_blanks, displaced_columns, idle_columns
from netinfer.core.errors import list_some, option
from netinfer.core.forms import as_numbers
from netinfer.core.labels import label_order
from netinfer.core.types import Booleans, Floats, Integers, Labels
from netinfer.decoding.batches import dense
from netinfer.decoding.correlations import Products, correlations
from netinfer.tables import Attributes, ColumnTypes, TableEncoder
from netinfer.tables.encoder import NoAttributesError

# More numbers than these are a profile, such as a gene's expression.
_FEW_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Side:
    """One side's rows in our `order`: a `table` and its `points`, a `likeness`, or neither."""

    order: Integers
    table: Any = None
    points: Points | None = None
    likeness: Floats | None = None

    def similar(self, groups: Integers | None, n_jobs: int) -> Similar | None:
        if self.likeness is not None:
            return Similar.from_matrix(self.likeness)
        return self.points.similar(groups, n_jobs) if self.points else None

    def squared_correlations(self) -> Products | None:
        """Of a profile's columns as given, since z-scores would give the noisy ones as much say."""
        points = self.points
        if not points or points.is_sparse or points.attributes.categories:
            return None
        if points.values.shape[1] <= _FEW_COLUMNS:
            return None
        kinds = {column.name: column.kind for column in points.attributes.columns}
        encoder = TableEncoder(standardize=False, column_types=kinds, keep_constant=True)
        table, names = self.table, points.attributes.columns.names
        if isinstance(table, pd.DataFrame):  # A later one may have other names, or more columns.
            table = as_frame(table, names).reindex(columns=names)
        return correlations(dense(encoder.fit_transform(table).values), power=2)


class SideReader:
    """How one table is read. The first that it is given settles that."""

    def __init__(self, column_types: ColumnTypes, idle: Sequence[Any] = ()) -> None:
        column_types = {**(column_types or {}), **dict.fromkeys(idle, "ignored")}
        self._encoder, self._idle = TableEncoder(standardize=True, column_types=column_types), idle
        self._geometry: Geometry | None = None
        self.columns: Any = ()
        self.donors: Donors | None = None

    def read(self, table: Any, labels: Labels) -> Side:
        """The rows, sorted by their attributes and then by their labels."""
        order = label_order(labels)
        if (attributes := self._encode(_take(table, order))) is None:
            return Side(order)
        keys = attributes.values @ np.random.default_rng(0).random(attributes.values.shape[1])
        rows = np.argsort(keys.round(9), kind="stable")
        table, attributes = _take(table, order[rows]), attributes.take(rows)
        if self.donors and (names := displaced_columns(self.donors.attributes, attributes)):
            warnings.warn(
                f"Most values of {list_some(names)} lie outside the fitted range, so the "
                "probabilities may be far off. Check the unit.",
                stacklevel=4,
            )
        self.donors = self.donors or Donors(table, attributes)
        return Side(order[rows], table, self._points(attributes))

    def points(self, table: Any) -> Points:
        return self._points(self._encode(table))

    def filled(self, side: Side, seed: int) -> tuple[Side, Booleans]:
        """The side with any blanks filled that are unlike the fit's, and the rows that had them."""
        if not (self.donors and side.points):
            return side, np.zeros(len(side.order), dtype=bool)
        table, is_filled = self.donors.fill(side.table, side.points.attributes, seed)
        return self._with(side, table) if is_filled.any() else side, is_filled

    def blanked(self, side: Side, is_seen: Booleans) -> Side:
        """The fitted side, with the new nodes' blanks in some seen rows."""
        if not self.donors:
            return side
        rows, columns = borrowed_blanks(self.donors.attributes, is_seen)
        return self._with(side, self.donors.without(rows, columns)) if len(rows) else side

    def without_idle_columns(self, is_seen: Booleans) -> "SideReader":
        """A fresh reader if the fitted table has such columns, and else this one."""
        idle = idle_columns(self.donors.attributes, is_seen) if self.donors else []
        return SideReader(self._encoder.column_types, idle) if idle else self

    def _with(self, side: Side, table: Any) -> Side:
        return replace(side, table=table, points=self.points(table))

    def _encode(self, table: Any) -> Any:
        """The attributes, or None if the first table had no use for any column."""
        if self.columns:
            return self._geometry and self._encoder.transform(table)
        try:
            attributes = self._encoder.fit_transform(table)
            self.columns = attributes.columns
        except NoAttributesError as error:
            attributes, self.columns = None, error.columns
        self.columns.notes[self.columns.names.isin(self._idle)] = "the seen nodes hardly differ"
        return attributes

    def _points(self, attributes: Attributes) -> Points:
        self._geometry = self._geometry or Geometry(attributes)
        return self._geometry.points(attributes)


def read_similarities(table: Any, labels: Labels) -> Side:
    order = label_order(labels)
    return Side(order, likeness=_similarities(table)[np.ix_(order, order)])


def stack(
    sides: Sequence[Side], readers: Sequence[SideReader]
) -> tuple[pd.DataFrame, dict[Any, str]]:
    """The narrow tables of two sides as one, and its kinds. A column that both name is one."""
    frames, kinds = [], dict[Any, str]()
    for side, reader, place in zip(sides, readers, ("first", "second"), strict=True):
        frame = pd.DataFrame(index=side.order)
        if reader.donors and side.points and not side.points.is_wide:
            is_named = isinstance(reader.donors.table, pd.DataFrame)
            table = as_frame(side.table, reader.columns.names)
            for name, kind in ((each.name, each.kind) for each in reader.columns):
                is_shared = is_named and kinds.get(name, kind) == kind
                key = name if is_shared else f"{name} of the {place} side"
                if kind != "ignored":
                    frame[key], kinds[key] = table[name].to_numpy(), kind
        frames.append(frame)
    return pd.concat(frames, ignore_index=True), kinds


def _take(table: Any, rows: Integers) -> Any:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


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
