"""A table of attributes, with the kernel that each of its columns is to use."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from netinfer.core.errors import list_some, option, quote
from netinfer.core.labels import are_row_numbers, in_label_order, labels_of
from netinfer.core.types import Booleans, Floats, Integers, Labels, Table
from netinfer.core.validation import check_choice, check_parameters
from netinfer.decoding.batches import dense
from netinfer.nethsic import attribute_kernels
from netinfer.nethsic.attribute_kernels import TEXT_KERNELS
from netinfer.nethsic.centred_kernel import CentredKernel, sum_kernels
from netinfer.nethsic.criterion import check_kernel_matrix
from netinfer.tables import Attributes, Category, ColumnTypes, NoAttributesError, encode_table
from netinfer.tables.columns import Columns, find_columns, requested_kinds
from netinfer.tables.survey import as_table, column_names

OneKernel: TypeAlias = str | Callable[..., Any]
AttributeKernel: TypeAlias = OneKernel | Mapping[Any, OneKernel]


@dataclass(frozen=True, eq=False)
class _Term:
    kernel: OneKernel
    columns: Integers
    parameters: Mapping[str, Any]


class KernelTable:
    """Reads `X` once, and builds the summed kernel on all of its columns or on some."""

    labels: Labels
    #: Each node's row in `X`. Nodes are in the order that their labels give, not the table's.
    order: Integers
    columns: Columns
    #: The numbers that the kernels see, and a name for each of their columns. A category's
    #: may be rotated, so its levels are read from `categories`.
    values: Any
    feature_names: list[Hashable]

    def __init__(
        self,
        X: Table,
        kernel: AttributeKernel,
        parameters: Mapping[Any, Any] | None,
        standardize: bool,
        column_types: ColumnTypes,
    ) -> None:
        self._precomputed: NDArray[Any] | None = None
        self._texts: dict[int, pd.Series[Any]] = {}
        self.categories: Mapping[int, Category] = {}
        self._terms: list[_Term] = []
        self.standardize = standardize
        if isinstance(kernel, str) and kernel == "precomputed":
            check_parameters("attribute_kernel_params", parameters, ())
            self._read_precomputed(X)
            return
        if kernel in (*TEXT_KERNELS, "delta") and np.ndim(X) == 1:
            X = pd.Series(X, name=getattr(X, "name", None))
        table = as_table(X)
        self._terms = _list_terms(kernel, parameters, column_names(table))
        self._table, self.order = in_label_order(table)
        self._read_table(self._table, standardize, column_types)

    @property
    def used_columns(self) -> Integers:
        """The positions of the columns that were not left out."""
        return np.flatnonzero(self.columns.kinds != "ignored")

    @property
    def is_numeric(self) -> Booleans:
        """Which columns hold numbers or dates."""
        return np.isin(self.columns.kinds, ["number", "date"])

    @property
    def is_linear(self) -> Booleans:
        """Which columns have no kernel of their own."""
        is_linear = self.mark(None)
        for term in self._terms:
            is_linear[term.columns] &= term.kernel in ("linear", "delta")
        return is_linear

    def kernel(
        self,
        columns: Integers | None = None,
        weights: Floats | None = None,
        more: Sequence[Any] = (),
    ) -> CentredKernel:
        """The centred sum of the kernels, on the given columns or on all.

        `weights` multiply the squared distances in each column that has a linear kernel, and
        `more` holds further features for that kernel.
        """
        if self._precomputed is not None:
            return sum_kernels(len(self.labels), [], [self._precomputed])
        features, grams = [*more], []
        for term in self._terms:
            chosen = self.mark(columns) & self.mark(term.columns)
            if term.kernel in TEXT_KERNELS:
                for at in np.flatnonzero(chosen).tolist():
                    features += attribute_kernels.text_features(
                        self._texts[at], str(term.kernel), **term.parameters
                    )
            elif term.kernel == "lagged" and chosen.any():
                grams.append(self._lagged(term, chosen))
            elif chosen.any():
                values, variances = self._values_of(chosen), self._blank_variance @ chosen
                if term.kernel in ("linear", "delta"):
                    if weights is not None:
                        widths = np.diff(self.columns.bounds)[chosen]
                        values = values * np.repeat(np.sqrt(weights[chosen]), widths)
                        variances = self._blank_variance @ np.asarray(chosen * weights, np.float64)
                    features.append(values)
                    if variances.any():
                        features.append(attribute_kernels.own_dimensions(variances))
                else:
                    grams.append(self._gram(term, values, variances))
        return sum_kernels(len(self.labels), features, grams)

    def sum_of_numbers(self, columns: Integers | None = None) -> Floats:
        """Each node's total over the columns of numbers and dates."""
        totals = self._values_of(self.mark(columns) & self.is_numeric).sum(axis=1)
        return np.asarray(totals, dtype=np.float64)

    def given_numbers(self, chosen: Booleans) -> tuple[Any, Booleans | None]:
        """Unscaled values, and which are filled (None if all are)."""
        given = self._given
        blanks = given.blank_variance[:, chosen]
        blanks.data[:] = 1  # A constant column's blanks are stored too, with no variance.
        values = given.values[:, given.columns.bounds[:-1][chosen]]
        return values, blanks.toarray() == 0 if blanks.nnz else None

    @cached_property
    def _given(self) -> Attributes:
        kinds = np.where(self.is_numeric, self.columns.kinds, "ignored")
        is_settled = self.columns.notes != "constant"
        types = dict(zip(self.columns.names[is_settled], kinds[is_settled], strict=True))
        return encode_table(self._table, standardize=False, column_types=types, keep_constant=True)

    def _lagged(self, term: _Term, chosen: Booleans) -> Floats:
        """Each column is a time, in the order named, even if it is the same in all rows."""
        if not np.array_equal(chosen, self.mark(term.columns)):
            raise ValueError(
                "The lagged kernel needs its whole series, so it cannot hold some out."
            )
        columns = self.columns
        is_time = (columns.kinds == "number") | np.isin(columns.notes, ["constant", "empty"])
        for at in np.flatnonzero(chosen & ~is_time)[:1]:
            raise ValueError(f"The lagged kernel needs numbers, unlike {quote(columns.names[at])}.")
        is_number = self._given.columns.kinds == "number"
        values, is_filled = self.given_numbers(is_number)
        series = np.full((len(self.labels), len(columns)), np.nan)
        series[:, is_number] = np.where(is_filled is None or is_filled, dense(values), np.nan)
        times = term.columns[is_time[term.columns]]
        for at in times[attribute_kernels.leaps_in_scale(series[:, times])][:1]:
            warnings.warn(
                f"Column {quote(columns.names[at])} is on another scale than the rest, and will "
                "decide the lagged correlations. If it is not a time, leave it out.",
                stacklevel=2,
            )
        return attribute_kernels.lagged_correlations(series[:, times], **term.parameters)

    def _gram(self, term: _Term, values: Any, variances: Floats) -> NDArray[Any]:
        if not callable(term.kernel):
            return attribute_kernels.kernel_matrix(term.kernel, values, variances, term.parameters)
        given = np.argsort(self.order)  # The function may rely on the rows being as in `X`.
        gram = attribute_kernels.kernel_matrix(
            term.kernel, values[given], variances[given], term.parameters
        )
        return gram[self.order][:, self.order]

    def reordered(self, rows: Integers) -> Self:
        """The same columns, with the nodes listed in this order. Not for a precomputed kernel."""
        table = copy(self)
        table.labels, table.values = self.labels[rows], self.values[rows]
        table.order, table._blank_variance = self.order[rows], self._blank_variance[rows]
        table._table = self._table.iloc[rows] if hasattr(self._table, "iloc") else self._table[rows]
        vars(table).pop("_given", None)
        table._texts = {at: texts.iloc[rows] for at, texts in self._texts.items()}
        table.categories = {at: each.take(rows) for at, each in self.categories.items()}
        return table

    def mark(self, columns: Integers | None) -> Booleans:
        """Which of the given columns, or of all, were not left out."""
        marks = np.zeros(len(self.columns), dtype=bool)
        marks[slice(None) if columns is None else columns] = True
        return np.asarray(marks & (self.columns.kinds != "ignored"))

    def _values_of(self, chosen: Booleans) -> Any:
        is_kept = np.repeat(chosen, np.diff(self.columns.bounds))
        return self.values if is_kept.all() else self.values[:, is_kept]

    def _read_precomputed(self, X: Table) -> None:
        if isinstance(X, pd.DataFrame) and X.columns.is_unique and set(X.columns) == set(X.index):
            X = X.reindex(columns=X.index)
        matrix = check_kernel_matrix(X, "The precomputed kernel")
        X, self.order = in_label_order(X)
        is_moved = not are_row_numbers(self.order)
        self._precomputed = matrix[self.order][:, self.order] if is_moved else matrix
        self._read_nothing(X, pd.Index([]))

    def _read_nothing(self, table: Any, names: "pd.Index") -> None:
        self.labels = labels_of(table)
        self.values, self.feature_names = np.empty((len(self.labels), 0)), []
        self._blank_variance = sparse.csr_array((len(self.labels), len(names)))
        kinds = np.full(len(names), "ignored", dtype=object)
        notes = np.full(len(names), "does not tell the nodes apart", dtype=object)
        zeros = np.zeros(len(names) + 1, dtype=np.int64)
        self.columns = Columns(names, kinds, zeros, zeros[1:], notes)

    def _read_table(self, table: Any, standardize: bool, column_types: ColumnTypes) -> None:
        names = column_names(table)
        kinds = requested_kinds(column_types, names)
        is_named, is_encoded = np.zeros((2, len(names)), dtype=bool)
        for term in self._terms:
            is_named[term.columns] = True
            is_encoded[term.columns] |= term.kernel not in TEXT_KERNELS
            if term.kernel in (*TEXT_KERNELS, "delta"):
                wanted = [at for at in term.columns.tolist() if kinds.get(at) != "ignored"]
                if term.kernel == "delta":
                    kinds |= dict.fromkeys(wanted, "category")
                else:
                    self._texts |= {at: _text_column(table, at) for at in wanted}
        kinds |= dict.fromkeys(np.flatnonzero(~is_encoded).tolist(), "ignored")
        try:
            types = {names[at]: kind for at, kind in kinds.items()}
            is_linear = all(
                each.kernel in ("linear", "delta", *TEXT_KERNELS) for each in self._terms
            )
            attributes = encode_table(
                table, standardize=standardize, column_types=types, may_rotate=is_linear
            )
        except NoAttributesError:
            if not self._texts:
                raise
            self._read_nothing(table, names)
        else:
            self.labels, self.values = attributes.labels, attributes.values
            self._blank_variance = attributes.blank_variance
            self.columns, self.categories = attributes.columns, attributes.categories
            self.feature_names = _name_features(self.columns, attributes.feature_names)
        self._describe(is_named)

    def _describe(self, is_named: Booleans) -> None:
        kinds, notes = self.columns.kinds.copy(), self.columns.notes.copy()
        notes[~is_named] = "not named in attribute_kernel"
        for term in self._terms:
            if term.kernel in TEXT_KERNELS:
                texts = [at for at in term.columns.tolist() if at in self._texts]
                kinds[texts], notes[texts] = "text", f"{term.kernel} kernel"
        self.columns = replace(self.columns, kinds=kinds, notes=notes)
        for term in self._terms:
            if term.kernel != "linear" and not self.mark(term.columns).any():
                column = self.columns[int(term.columns[0])]
                if column.note not in ("constant", "empty", "as asked"):
                    raise ValueError(
                        f"Column {quote(column.name)} was left out ({column.note}), so its kernel "
                        "has nothing to compare. For text, use 'spectrum', 'words' or 'delta'."
                    )


def _text_column(table: Any, at: int) -> "pd.Series[Any]":
    if sparse.issparse(table):
        raise ValueError("A kernel on text needs strings, not a sparse matrix.")
    return pd.DataFrame(table).iloc[:, at]


def _name_features(columns: Columns, names: Any) -> list[Hashable]:
    """A number goes by its column's own name, and a level as `column=level`."""
    owners = np.repeat(np.arange(len(columns)), np.diff(columns.bounds))
    own_names = columns.names.to_numpy(dtype=object)[owners]
    return list(np.where(columns.kinds[owners] == "category", names, own_names))


def _list_terms(
    kernel: AttributeKernel, parameters: Mapping[Any, Any] | None, names: "pd.Index"
) -> list[_Term]:
    parameters = check_parameters("attribute_kernel_params", parameters, None)
    if not isinstance(kernel, Mapping):
        return [_term(kernel, np.arange(len(names)), parameters)]
    if not kernel:
        raise ValueError("attribute_kernel is an empty mapping: name at least one column.")
    own = {key: value for key, value in parameters.items() if isinstance(value, Mapping)}
    shared = {key: value for key, value in parameters.items() if key not in own}
    unused = set(parameters) - (own.keys() & kernel.keys())
    terms = []
    for key, choice in kernel.items():
        wanted = key if isinstance(key, tuple) and key not in names else [key]
        term = _term(choice, np.array(find_columns(names, wanted)), own.get(key, {}))
        taken = shared.keys() & set(attribute_kernels.parameters_of(choice) or ())
        unused -= taken
        terms.append(
            replace(term, parameters={name: shared[name] for name in taken} | {**term.parameters})
        )
    if unused:
        raise ValueError(
            f"{option('attribute_kernel_params')} holds {list_some(unused)}, which no column's "
            "kernel takes. Key a callable's parameters by its column."
        )
    return terms


def _term(kernel: OneKernel, columns: Integers, parameters: Mapping[str, Any]) -> _Term:
    if not callable(kernel):
        check_choice("attribute_kernel", kernel, attribute_kernels.ATTRIBUTE_KERNELS)
        if kernel == "precomputed":
            raise ValueError("A precomputed kernel is the whole of X, so it cannot be a column's.")
    accepted = attribute_kernels.parameters_of(kernel)
    return _Term(kernel, columns, check_parameters("attribute_kernel_params", parameters, accepted))
