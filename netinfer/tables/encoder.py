"""Scale the numbers, spread out the categories, and fill the blanks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from netinfer.core.errors import list_some
from netinfer.core.types import Floats, Integers, Labels, Table
from netinfer.tables.columns import (
    Columns,
    ColumnTypes,
    describe_columns,
    find_columns,
    requested_kinds,
)
from netinfer.tables.indicators import indicators, is_worth_rotating, rotated_indicators
from netinfer.tables.scaling import measure
from netinfer.tables.survey import Survey, as_table, column_names, survey_table

# Indicator columns are held dense up to either size, and sparse beyond both.
_DENSE_LEVELS = 256
_DENSE_CELLS = 2**22


class NoAttributesError(ValueError):
    """Every column of a table was left out."""

    columns: Columns


class Category(NamedTuple):
    """Each node's level, or -1 for a blank, and each level's share of the nodes."""

    codes: Integers
    shares: Floats
    #: What the squared distance between its 0/1 columns is multiplied by.
    weight: float = 1.0

    def take(self, rows: Integers | slice) -> "Category":
        return self._replace(codes=self.codes[rows])

    def beside_blank(self, rows: Integers | slice) -> Floats:
        """The expected squared distance between these nodes and a blank."""
        agreements = np.append(self.shares, np.square(self.shares).sum())
        return np.asarray(2 * self.weight * (1 - agreements[self.codes[rows]]))

    def distances(self, first: Integers, second: Integers) -> Floats:
        """The expected squared distances between nodes, whose rows broadcast."""
        one, other = self.codes[first], self.codes[second]
        distances: Floats = 2 * self.weight * (one != other)
        if (other < 0).any():
            distances = np.where(other < 0, self.beside_blank(first), distances)
        if (one < 0).any():
            distances = np.where(one < 0, self.beside_blank(second), distances)
        return distances


@dataclass(frozen=True, eq=False)
class Attributes:
    """A table as numbers.

    Attributes
    ----------
    labels : (n,) array
        The frame's index, or row numbers.
    values : (n, d) ndarray or csr_array of float64
        A number or a date (in days) takes one column, and a category one 0/1 column per level.
        A blank holds its column's mean. See also `TableEncoder`'s `may_rotate`.
        This is always a copy.
    blank_variance : (n, len(columns)) csr_array
        The variance that each blank's mean leaves out. The expected squared distance between two
        nodes is that between their `values`, plus the sums of their two rows here.
    columns : sequence of Column
    categories : mapping
        For the position of each column of categories, the same information as codes.
    feature_names : (d,) array of str
    """

    labels: Labels
    values: Any
    blank_variance: sparse.csr_array
    columns: Columns
    categories: Mapping[int, Category]
    _encoder: "TableEncoder" = field(repr=False)

    @property
    def feature_names(self) -> NDArray[Any]:
        return self._encoder.feature_names

    def take(self, rows: Integers) -> "Attributes":
        """Some of the rows, in the given order."""
        parts = {name: getattr(self, name)[rows] for name in ("labels", "values", "blank_variance")}
        coded = {at: each.take(rows) for at, each in self.categories.items()}
        return replace(self, categories=coded, **parts)

    def describe(self) -> list[str]:
        """How each column was read."""
        return describe_columns(self.columns)


class TableEncoder:
    """Learn how to read a table, then read others in the same way.

    Parameters
    ----------
    standardize : bool
        Turn numbers and dates into z-scores. Categories are never scaled, and a sparse column is
        scaled but not centred. Otherwise numbers pass through exactly.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    keep_constant : bool
        Keep columns of numbers that never vary. Some distances, such as the cosine, need them.
    may_rotate : bool
        Only inner products and Euclidean distances matter, so the columns of a category with many
        levels and blanks may be rotated to keep them sparse.
    """

    def __init__(
        self,
        *,
        standardize: bool,
        column_types: ColumnTypes = None,
        keep_constant: bool = False,
        may_rotate: bool = False,
    ) -> None:
        self.standardize = standardize
        self.column_types = column_types
        self.keep_constant = keep_constant
        self.may_rotate = may_rotate

    def fit_transform(self, X: Table) -> Attributes:
        """Decide how to read each column of `X`, and read it."""
        table = as_table(X)
        if (n_rows := table.shape[0]) < 2:
            raise ValueError(
                f"A network needs at least two nodes, but the table has {n_rows} sample(s) (rows)."
            )
        self._names = column_names(table)
        survey = survey_table(table, requested_kinds(self.column_types, self._names))
        self._fit_numbers(survey)
        self._fit_categories(survey)
        widths = (survey.kinds != "ignored").astype(np.int64)
        for at, shares in self._shares.items():
            widths[at] = len(shares)
        self._bounds = np.concatenate([[0], np.cumsum(widths)])
        self._survey = replace(survey, labels=np.empty(0), numbers=None, categories={})
        self.__dict__.pop("feature_names", None)
        attributes = self._encode(survey)
        if not widths.any():
            reasons = "; ".join(attributes.describe())
            error = NoAttributesError(
                f"The table has no column that tells the nodes apart. {reasons}."
            )
            error.columns = attributes.columns
            raise error
        return attributes

    def transform(self, X: Table) -> Attributes:
        """Read new rows with the fitted kinds, scales and levels. A new level counts as blank."""
        table = as_table(X)
        if isinstance(table, pd.DataFrame) and not isinstance(self._names, pd.RangeIndex):
            find_columns(table.columns, self._names[self._survey.kinds != "ignored"])
            table = table.reindex(columns=self._names)
        elif table.shape[1] != len(self._names):
            raise ValueError(
                f"X has {table.shape[1]} features, but netinfer is expecting {len(self._names)} "
                "features as input."
            )
        levels = {at: shares.index for at, shares in self._shares.items()}
        return self._encode(survey_table(table, {}, self._survey, levels))

    @cached_property
    def feature_names(self) -> NDArray[Any]:
        """A name for each column of `values`: `age`, `continent=EU`, or `x3` for an array."""
        prefix = "x" if isinstance(self._names, pd.RangeIndex) else ""
        stems = np.array([f"{prefix}{name}" for name in self._names.tolist()], dtype=object)
        names = np.repeat(stems, np.diff(self._bounds))
        for at, shares in self._shares.items():
            names[self._bounds[at] : self._bounds[at + 1]] += "=" + shares.index.to_numpy(object)
        return names

    def _fit_numbers(self, survey: Survey) -> None:
        self._moments = measure(survey.numbers)
        is_numeric = (survey.kinds == "number") | (survey.kinds == "date")
        if not self.keep_constant:
            survey.leave_out(is_numeric & self._moments.is_constant, "constant")
        if not sparse.issparse(survey.numbers):
            survey.leave_out(is_numeric & np.isnan(survey.numbers).all(axis=0), "empty")

    def _fit_categories(self, survey: Survey) -> None:
        self._shares: dict[int, pd.Series[float]] = {}
        self._rotated: set[int] = set()
        for at, cells in survey.categories.items():
            if survey.kinds[at] == "ignored":
                continue
            shares = cells.value_counts(normalize=True).sort_index()
            shares = shares.sort_index(
                key=lambda levels: levels.astype(str).str.casefold(), kind="stable"
            )
            if len(shares) < 2:
                survey.leave_out(at, "constant" if len(shares) else "empty")
                continue
            self._shares[at] = shares
            if self.may_rotate and is_worth_rotating(len(shares), cells.isna().mean()):
                self._rotated.add(at)
            levels = f"{len(shares):,} levels: {list_some(shares.index, 7)}"
            survey.notes[at] = "; ".join(filter(None, [levels, survey.notes[at]]))

    def _encode(self, survey: Survey) -> Attributes:
        kinds = self._survey.kinds
        numeric = np.flatnonzero((kinds == "number") | (kinds == "date"))
        if self.standardize:
            self._moments.standardize(survey.numbers)
            means, variances = np.zeros(len(kinds)), 1.0 - self._moments.is_constant
        else:
            means, variances = self._moments.in_given_units()
        values = survey.numbers if len(numeric) == len(kinds) else survey.numbers[:, numeric]
        blank_rows, blank_columns = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        if not sparse.issparse(values) and (is_blank := np.isnan(values)).any():
            rows, columns = np.nonzero(is_blank)
            values[rows, columns] = means[numeric[columns]]
            blank_rows.append(rows)
            blank_columns.append(numeric[columns])

        blocks, owners, categories = [values], [numeric], {}
        for at, shares in self._shares.items():
            codes = shares.index.get_indexer(pd.Index(survey.categories[at], dtype=object))
            categories[at] = Category(codes.astype(np.int64), np.asarray(shares, dtype=np.float64))
            spread = rotated_indicators if at in self._rotated else indicators
            blocks.append(spread(categories[at].codes, categories[at].shares))
            owners.append(np.full(len(shares), at))
            variances[at] = 1 - (shares**2).sum()
            blank_rows.append(np.flatnonzero(codes < 0))
            blank_columns.append(np.full(len(blank_rows[-1]), at))
        if self._shares:
            values = _side_by_side(blocks)[:, np.argsort(np.concatenate(owners), kind="stable")]

        rows, columns = np.concatenate(blank_rows), np.concatenate(blank_columns)
        n_blank = np.bincount(columns, minlength=len(kinds))
        return Attributes(
            survey.labels,
            np.ascontiguousarray(values)
            if isinstance(values, np.ndarray)
            else values.sorted_indices(),
            sparse.csr_array((variances[columns], (rows, columns)), shape=survey.numbers.shape),
            Columns(self._names, kinds, self._bounds, n_blank, self._survey.notes),
            categories,
            self,
        )


def encode_table(X: Table, *, standardize: bool, **options: Any) -> Attributes:
    """Read an array, a sparse matrix or a data frame as numbers. See `TableEncoder`."""
    return TableEncoder(standardize=standardize, **options).fit_transform(X)


def _side_by_side(blocks: list[Any]) -> Any:
    numbers, *levels = blocks
    n_levels = sum(block.shape[1] for block in levels)
    is_small = n_levels <= _DENSE_LEVELS or n_levels * numbers.shape[0] <= _DENSE_CELLS
    if is_small and not sparse.issparse(numbers):
        return np.hstack([numbers, *(block.toarray() for block in levels)])
    return sparse.hstack([sparse.csr_array(numbers), *levels], format="csr")
