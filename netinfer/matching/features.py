"""One or two tables as points, in the order of their vertices. Numeric arrays need no pandas."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

from netinfer.core.errors import list_some, option, quote
from netinfer.core.extras import is_from
from netinfer.core.labels import find_rows, labels_of
from netinfer.core.pair_space import PairSpace, split_groups
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers, Labels, Table
from netinfer.matching.problem import EXACT_LIMIT
from netinfer.matching.vertices import Vertices

if TYPE_CHECKING:
    from netinfer.tables import Attributes, Category, Column

EUCLIDEAN = ("sqeuclidean", "euclidean")
_DOMINANT_SHARE = 0.99


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each vertex, but for the targets of a directed network, which repeat its sources.

    `values`, `blank_variance`, `columns` and `categories` are as in `tables.Attributes`. An array
    of numbers has no `columns`.
    """

    vertices: Vertices
    values: Any
    blank_variance: sparse.csr_array
    columns: "Sequence[Column]" = ()
    categories: "Mapping[int, Category]" = field(default_factory=dict)

    @property
    def labels(self) -> Labels:
        return self.vertices.space.labels[: self.values.shape[0]]

    def standardized(self, *, categories: bool = False, ddof: int = 0) -> Self:
        """Unit variance in each number, without its blanks, and in each 0/1 column if asked."""
        values, (n_rows, n_features) = self.values, self.values.shape
        owners = np.repeat(np.arange(len(self._widths)), self._widths)
        n_blank, is_scaled = np.zeros(n_features, dtype=np.int64), np.ones(n_features, dtype=bool)
        if self.columns:
            n_blank = np.array([column.n_blank for column in self.columns])
            is_scaled = np.array([categories or each.kind != "category" for each in self.columns])
        n_filled = n_rows - n_blank
        means, deviations = _moments(values)
        deviations *= np.sqrt(n_rows / np.maximum(n_filled - ddof, 1))[owners]
        factors = np.where(is_scaled[owners], 1 / np.where(deviations > 0, deviations, np.inf), 1)
        if isinstance(values, sparse.csr_array):
            values = sparse.csr_array(values @ sparse.diags_array(factors))
        else:
            values = (values - means * is_scaled[owners]) * factors
        blanks = self.blank_variance.copy()
        variances = np.bincount(owners, deviations > 0, len(n_blank))
        variances *= 1 - ddof / np.maximum(n_filled, 1)
        blanks.data = np.where(is_scaled[blanks.indices], variances[blanks.indices], blanks.data)
        coded = {} if categories else self.categories
        return replace(self, values=values, blank_variance=blanks, categories=coded)

    def without_categories(self) -> Self:
        """The other columns and their blanks. If there are none, one column of zeros stands in."""
        is_number = np.ones(self.blank_variance.shape[1], dtype=bool)
        is_number[list(self.categories)] = False
        values = self.values[:, np.flatnonzero(np.repeat(is_number, self._widths))]
        values = values if values.shape[1] else np.zeros((values.shape[0], 1))
        return type(self)(self.vertices, values, self.blank_variance[:, is_number])

    def refuse_dominant_column(self) -> None:
        """Raise ValueError if the other columns could hardly affect a distance."""
        deviations = _moments(self.values)[1]
        owners = np.repeat(np.arange(len(self._widths)), self._widths)
        shares = np.bincount(owners, np.square(deviations / (deviations.max() or 1)))
        is_varied = np.bincount(owners, deviations) > 0
        if is_varied.sum() > 1 and shares.max() > _DOMINANT_SHARE * shares.sum():
            at = int(shares.argmax())
            raise ValueError(
                f"Column {quote(self.columns[at].name if self.columns else at)} holds over "
                f"{_DOMINANT_SHARE:.0%} of the variance, so it would decide the matching nearly "
                f"alone. Pass {option('standardize', True)} to give the columns the same scale, or "
                f"{option('standardize', False)} to use them as they are."
            )

    @property
    def _widths(self) -> Integers:
        """How many features each column has."""
        if not self.columns:
            return np.ones(self.values.shape[1], dtype=np.int64)
        return np.array([each.features.stop - each.features.start for each in self.columns])


def read_features(
    tables: Sequence[Table],
    groups: Any = None,
    *,
    metric: object,
    directed: bool = False,
    column_types: Mapping[Any, str] | None = None,
) -> Features:
    """One table, or one for each side, to be compared by `metric`.

    Rows are sorted first, so that their order cannot change even the last bit of a mean.
    """
    if np.isscalar(groups):
        tables, parts = zip(*(split_groups(table, groups) for table in tables), strict=True)
        groups = parts[0] if len(parts) == 1 else parts
    tables = [_as_table(table) for table in tables]
    sides = [labels_of(table) for table in tables]
    if sum(map(len, sides)) < 2 or not all(map(len, sides)):
        counts = " and ".join(str(len(labels)) for labels in sides)
        raise ValueError(f"A network needs at least two nodes, but the rows number {counts}.")
    nodes = PairSpace.of(*sides, directed=directed)
    groups = groups_of_sides(groups, sides)
    vertices = Vertices.of(nodes.within(groups))
    if len(sides) == 2 and not vertices.n_partners.any():
        given = nodes.per_node(groups, "groups")
        if not all(isinstance(each, Real) for each in given):  # Numbers have one spelling.
            _warn_of_no_overlap("The two tables share no group", np.split(given, [len(sides[0])]))
    order = vertices.rows[: nodes.n_nodes]
    if any(map(_is_frame, tables)):
        return _encode(vertices, tables, order, dict(column_types or {}), metric in EUCLIDEAN)
    _check_widths(tables)
    if any(map(sparse.issparse, tables)):
        values: Any = sparse.csr_array(sparse.vstack(list(map(sparse.csr_array, tables))))[order]
    else:
        require_memory(16 * sum(map(np.size, tables)), "A copy of the table", "Use fewer columns.")
        values = np.concatenate(tables, dtype=np.float64)
        values = values if vertices.are_rows else values[order]
    return Features(vertices, values, sparse.csr_array(values.shape))


def _as_table(X: Table) -> Any:
    """A data frame, or else finite numbers that doubles hold exactly."""
    if is_from(X, "pandas", "DataFrame", "Series"):
        return X.to_frame() if X.ndim == 1 else X
    is_sparse = sparse.issparse(X)
    table: Any = X if is_sparse else np.asarray(X)
    is_masked = getattr(X, "mask", None) is not None
    if table.ndim == 2 and table.shape[1] and table.dtype.kind in "biuf" and not is_masked:
        if is_sparse:
            table = sparse.csr_array(table, dtype=np.float64, copy=True)
            table.sum_duplicates()
        cells: Any = table.data if is_sparse else table
        limit = float(np.finfo(np.float64).max) if cells.dtype.kind == "f" else EXACT_LIMIT - 1
        if -limit <= float(cells.min(initial=0)) and float(cells.max(initial=0)) <= limit:
            return table
    from pandas import DataFrame

    from netinfer.tables import encode_table

    encode_table(X, standardize=False, keep_constant=True)  # It names what is wrong with a table.
    return DataFrame(X if is_masked else table)


def groups_of_sides(groups: Any, sides: list[Labels]) -> Any:
    """`groups` as `PairSpace.within` takes it. For two sides, it may be a pair of groupings."""
    if len(sides) == 2 and hasattr(groups, "items") and (find_rows(*sides) >= 0).any():
        raise ValueError(
            "The two tables share labels, so groups cannot go by label alone. Pass a pair, with "
            "the groups of each table, or the name of a column that both have."
        )
    is_pair = isinstance(groups, tuple | list) and len(groups) == len(sides) == 2
    if not is_pair or any(map(np.isscalar, groups)):
        return groups
    parts = (PairSpace(sides[at]).per_node(own, "groups") for at, own in enumerate(groups))
    return np.fromiter((value for part in parts for value in part), object)


def _warn_of_no_overlap(fault: str, sides: Sequence[Any]) -> None:
    first, second = (list_some(dict.fromkeys(values), 3) for values in sides)
    warnings.warn(
        f"{fault}: the first has {first}, and the second {second}. If these mean the same, write "
        "them alike.",
        stacklevel=2,
    )


def _check_widths(tables: Sequence[Any]) -> None:
    if tables[0].shape[1] != tables[-1].shape[1]:
        raise ValueError(
            f"The two tables need the same columns, but have {tables[0].shape[1]:,} and "
            f"{tables[-1].shape[1]:,}."
        )


def _encode(
    vertices: Vertices,
    tables: Sequence[Any],
    order: Integers,
    kinds: dict[Any, str],
    may_rotate: bool,
) -> Features:
    from netinfer.tables import encode_table

    frame = tables[0] if len(tables) == 1 else _stacked(tables, kinds)
    in_order = frame if vertices.are_rows else frame.iloc[order]
    table = encode_table(
        in_order, standardize=False, column_types=kinds, keep_constant=True, may_rotate=may_rotate
    )
    if len(tables) == 2:
        for at in _unlike_columns(table, tables, kinds):
            _warn_of_no_overlap(
                f"Column {quote(frame.columns[at])} has no effect, since the tables share no value",
                [frame.iloc[side, at].dropna() for side in vertices.nodes.sides],
            )
    return Features(vertices, table.values, table.blank_variance, table.columns, table.categories)


def _unlike_columns(
    both: "Attributes", tables: Sequence[Any], kinds: Mapping[Any, str]
) -> Iterator[int]:
    """The columns that two tables seem to write in different ways."""
    for at, category in both.categories.items():
        sides = np.split(category.codes, [tables[0].shape[0]])
        first, second = (set(codes.tolist()) - {-1} for codes in sides)
        # With one level each, the column only says which table a row is from.
        if first and second and first.isdisjoint(second) and len(category.shares) > 2:
            yield at
    # Numbers beside text or dates pass for free text, which is left out.
    for at in np.flatnonzero(both.columns.kinds == "ignored").tolist():
        if (name := both.columns.names[at]) not in kinds and all(map(_is_frame, tables)):
            filled = [table[name] for table in tables if table[name].notna().any()]
            if len({cells.dtype.kind in "iuf" for cells in filled}) == 2:
                yield at


def _is_frame(table: Table) -> bool:
    return is_from(table, "pandas", "DataFrame")


def _stacked(tables: Sequence[Any], kinds: dict[Any, str]) -> Any:
    """Two tables as one frame. `kinds` gains what either shows and the whole would hide."""
    import pandas as pd

    from netinfer.tables import NoAttributesError, encode_table

    names = next(table.columns for table in tables if _is_frame(table))
    if not all(map(_is_frame, tables)):
        _check_widths(tables)
        dense = (
            table.toarray() if isinstance(table, sparse.csr_array) else table for table in tables
        )
        tables = [pd.DataFrame(table, columns=names) for table in dense]
    if len(odd := tables[0].columns.symmetric_difference(tables[1].columns, sort=False)):
        raise ValueError(
            f"The two tables need the same columns, but only one has {list_some(odd)}."
        )
    for table in tables:
        if not table.columns.is_unique:
            raise ValueError("Each column needs its own name, but some repeat.")
        kinds |= dict.fromkeys(
            table.select_dtypes("category").columns.difference([*kinds]), "category"
        )
    # Two tables may each number their rows from 1, which is no identifier once they are stacked.
    numbers = max(tables, key=len).select_dtypes("integer")
    for name in numbers:
        if name in kinds or not numbers[name].nunique() == len(numbers) > 2:
            continue
        try:
            encode_table(numbers[[name]].sort_values(name), standardize=False, keep_constant=True)
        except NoAttributesError:
            kinds[name] = "ignored"
    # An empty column has no type to give, and would turn the other table's into objects.
    return pd.concat(
        [table.dropna(axis=1, how="all") for table in tables], ignore_index=True
    ).reindex(columns=names)


def _moments(values: Any) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation, which neither overflow nor cancel."""
    n_rows, n_features = values.shape
    if isinstance(values, np.ndarray):
        scaled = values / 2 - values[0] / 2
        unit = np.abs(scaled).max(axis=0)
        scaled /= np.where(unit > 0, unit, 1)
        return values[0] + scaled.mean(axis=0) * 2 * unit, scaled.std(axis=0) * 2 * unit
    at, unit = values.indices, abs(values).max(axis=0).toarray().ravel()
    scaled = values.data / np.where(unit > 0, unit, 1)[at]
    means = np.bincount(at, scaled, n_features) / n_rows
    squares = np.bincount(at, np.square(scaled - means[at]), n_features)
    squares += (n_rows - np.bincount(at, minlength=n_features)) * np.square(means)
    return means * unit, np.sqrt(squares / n_rows) * unit
