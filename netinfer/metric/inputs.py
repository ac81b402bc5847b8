"""From the user's tables to geometries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array

from netinfer.core.degrees import DegreeLike, degrees_per_node
from netinfer.core.errors import InfeasibleError, option, require_two_nodes
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.labels import in_label_order, labels_of
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace, name_pair
from netinfer.core.resources import require_memory
from netinfer.core.types import Booleans, Floats, Integers, Table
from netinfer.core.validation import check_choice, check_count
from netinfer.decoding.families import FAMILIES
from netinfer.decoding.family import Family
from netinfer.metric.blanks import BlankModel
from netinfer.metric.geometry import Geometry, NodeGeometry, PairGeometry, centred
from netinfer.tables import Attributes, Column, ColumnTypes, TableEncoder
from netinfer.tables.scaling import measure
from netinfer.tables.survey import as_table

NO_SIDES = "A metric is learned among nodes of one kind, while completion takes two sides."
_MOST_LEVELS = 64
_FEWEST_LINKED = 5


@dataclass(frozen=True, eq=False)
class Nodes:
    """One network's attributes, in the units of its table and the order of its labels.

    `space` lists the nodes as the table does, and `order` has the row of each in `geometry`.
    """

    space: PairSpace
    order: Integers
    geometry: Geometry

    def known(self, y: object, name: str = "y") -> KnownRows:
        known = resolve_known(y, self.space, name).require_one_side(name, NO_SIDES)
        return known.take(self.order).listed()

    def degrees(self, b: DegreeLike) -> Integers:
        n_nodes = self.space.n_nodes
        if np.isscalar(b):
            check_count("b", b, minimum=1)
        degrees = degrees_per_node("b", b, self.space.labels)
        highest: Any = b if np.isscalar(b) else degrees.max()
        if highest >= n_nodes:
            raise InfeasibleError(
                f"{option('b', highest)} needs more than {highest} nodes, but there are {n_nodes}."
            )
        return degrees[self.order]

    def network(self, edges: Integers, scores: Floats) -> Network:
        return Network(self.order[edges], scores, self.space)


def resolve_family(structure: str, directed: bool) -> Family:
    return FAMILIES[check_choice("structure", structure, FAMILIES)](directed)


def as_lists(X: Any, y: Any, validation: Any) -> tuple[list[Any], list[Any], list[Any]]:
    """One table, one `y` and one `validation` per network."""
    if not _holds_networks(y):
        if holds_tables(X):
            raise ValueError(f"X lists {len(X)} tables, so y must be a list of {len(X)}.")
        return [X], [y], [validation]
    validation = [None] * len(y) if validation is None else validation
    for name, given in {"X": X, "validation": validation}.items():
        if not isinstance(given, list | tuple) or len(given) != len(y):
            raise ValueError(f"y lists {len(y)} networks, so {name} must be a list of {len(y)}.")
    return list(X), list(y), list(validation)


def _holds_networks(y: Any) -> bool:
    """Whether `y` is a list of networks, and not of one network's rows or pairs."""
    return isinstance(y, list | tuple) and any(map(_is_network, y))


def _is_network(item: Any) -> bool:
    if isinstance(item, list):
        return any(isinstance(part, list | tuple | np.ndarray) for part in item)
    return not (np.isscalar(item) or isinstance(item, tuple | None) or getattr(item, "ndim", 2) < 2)


def holds_tables(X: Any) -> bool:
    return isinstance(X, list | tuple) and bool(X) and getattr(X[0], "ndim", 0) == 2


def holds_pair_attributes(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.ndim == 3


class Reader:
    """Reads any table with the columns and levels of the `tables` that it was made from.

    A geometry has the table's features, except that a category's *pooled* levels give way to one
    feature, which says whether two nodes differ in that category. Rare levels are pooled, and so
    are all if they are many: the edges could not settle a weight for each.
    """

    def __init__(
        self, tables: Sequence[Table], column_types: ColumnTypes, directed: bool = False
    ) -> None:
        self._directed = directed
        self.columns: Sequence[Column] = ()
        self._encoder: TableEncoder | None = None
        self._blank_model: BlankModel | None = None
        #: For each category, its levels' shares of the nodes.
        self._shares: dict[int, Floats] = {}
        #: For each category with pooled levels, the map from all its levels to the others.
        self._folds: dict[int, Floats] = {}
        if holds_pair_attributes(tables[0]):
            self.feature_names = np.array([f"x{at}" for at in range(tables[0].shape[2])], object)
        else:
            self._encoder = TableEncoder(
                standardize=False, column_types=column_types, keep_constant=True
            )
            attributes = self._encoder.fit_transform(_stack([_in_order(each) for each in tables]))
            self.columns, self.feature_names = attributes.columns, self._encoder.feature_names
            self._shares = {at: each.shares for at, each in attributes.categories.items()}
            self._fit_blanks(attributes)
        #: The feature of a geometry that stands for each of the table's.
        self._owners = np.arange(len(self.feature_names))
        self._is_pooled = np.zeros(len(self.feature_names), dtype=bool)
        for at, shares in self._shares.items():
            if len(shares) > _MOST_LEVELS:
                self._pool(at, np.ones(len(shares), dtype=bool), np.empty((len(shares), 0)))

    def pool_rare_levels(
        self, tables: Sequence[Table], known: Sequence[KnownRows], diagonal: bool
    ) -> bool:
        """Pool the levels that few nodes with a known edge have, and say whether there were any."""
        unpooled = self._shares.keys() - self._folds.keys()
        if self._encoder is None or not unpooled:
            return False
        linked = [
            (self._encoder.transform(_in_order(table)).categories, np.unique(own.edges))
            for table, own in zip(tables, known, strict=True)
        ]
        for at in sorted(unpooled):
            shares = self._shares[at]
            codes = np.concatenate([categories[at].codes[rows] for categories, rows in linked])
            is_rare = np.bincount(codes[codes >= 0], minlength=len(shares)) < _FEWEST_LINKED
            if is_rare.any():
                fold = np.eye(len(shares))[:, ~is_rare]
                if not diagonal:  # As for a blank, or the others' sum would single a level out.
                    fold[is_rare] = shares[~is_rare] / shares[~is_rare].sum()
                self._pool(at, is_rare, fold)
        return bool(unpooled & self._folds.keys())

    def values(self, X: Table) -> Floats:
        """`X` as numbers, with the features along the last axis."""
        if self._encoder is None:
            return _pair_attributes(X, len(self.feature_names), self._directed)
        attributes = self._encoder.transform(X)
        values = _dense(attributes.values)
        self._fill(values, attributes, np.arange(len(self._owners)))
        return values

    def nodes(self, X: Table) -> Nodes:
        """The network whose attributes `X` holds."""
        if holds_tables(X):
            raise ValueError(f"X lists {len(X)} tables, but only fit takes several networks.")
        if self._encoder is None:
            differences = self.values(X)
            space = PairSpace.of(len(differences), directed=self._directed)
            return Nodes(space, space.labels, PairGeometry(differences))
        table, order = in_label_order(as_table(X))
        require_two_nodes(len(order), "X")
        space = PairSpace.of(labels_of(table)[np.argsort(order)], directed=self._directed)
        return Nodes(space, order, self._geometry(self._encoder.transform(table)))

    @property
    def spans(self) -> list[slice]:
        """The features of each column in a geometry."""
        if self._encoder is None:
            return [slice(at, at + 1) for at in range(len(self.feature_names))]
        used = (self._owners[each.features] for each in self.columns if each.kind != "ignored")
        return [slice(owners[0], owners.max() + 1) for owners in used]

    @property
    def is_indicator(self) -> Booleans:
        """Which features of a geometry come from a category."""
        flags = np.zeros(self._owners.max() + 1, dtype=bool)
        for column in self.columns:
            flags[self._owners[column.features]] = column.kind == "category"
        return flags

    def table_factor(self, factor: Floats) -> Floats:
        """The factor that gives the table's features the distances that this gives a geometry."""
        whole: Floats = factor[..., self._owners]
        pools = []
        for at, fold in self._folds.items():
            levels, (own, pool) = self.columns[at].features, self._features_of(at)
            whole[..., levels] = factor[..., own] @ fold.T
            weight = np.linalg.norm(factor[..., pool])
            if factor.ndim == 1:
                whole[levels] = np.hypot(whole[levels], weight)
            else:
                pools.append(weight * np.eye(len(fold), whole.shape[1], levels.start))
        return np.vstack([whole, *pools]) if pools else whole

    def table_shares(self, shares: Floats) -> Floats:
        """Shares of a geometry's features, with a pool's spread over its category's levels."""
        spread: Floats = shares[self._owners] * ~self._is_pooled
        for at in self._folds:
            spread[self.columns[at].features] += shares[self._features_of(at)[1]] * self._shares[at]
        return spread

    def _pool(self, at: int, is_pooled: Booleans, fold: Floats) -> None:
        self._folds[at], self._is_pooled[self.columns[at].features] = fold, is_pooled
        pooled = self.columns[at].features.start + np.flatnonzero(is_pooled)
        self._owners[pooled] = self._owners[pooled[0]]
        self._owners = np.unique(self._owners, return_inverse=True)[1]

    def _features_of(self, at: int) -> tuple[Integers, Integers]:
        """A column's features in a geometry: its own, and its pool if it has one."""
        levels = self.columns[at].features
        owners, is_pooled = self._owners[levels], self._is_pooled[levels]
        return owners[~is_pooled], owners[is_pooled][:1]

    def _fit_blanks(self, attributes: Attributes) -> None:
        columns, values = attributes.columns, attributes.values
        numeric = np.flatnonzero(np.isin(columns.kinds, ["number", "date"]))
        if not BlankModel.suits(values.shape[0], len(numeric)):
            return
        numbers = _dense(values[:, columns.bounds[numeric]])
        varies = ~measure(numbers).is_constant
        self._modelled = numeric[varies]
        if varies.sum() > 1:
            is_blank = attributes.blank_variance[:, self._modelled].toarray() > 0
            self._blank_model = BlankModel(numbers[:, varies], is_blank)

    def _fill(self, values: Floats, attributes: Attributes, owners: Integers) -> sparse.csc_array:
        """Put the expected numbers in the blanks of `values`, and return the blanks' variances."""
        blanks = attributes.blank_variance.tocoo()
        if self._blank_model is not None and (listed := np.isin(blanks.col, self._modelled)).any():
            rows, cells = np.unique(blanks.row[listed], return_inverse=True)
            columns = np.searchsorted(self._modelled, blanks.col[listed])
            is_blank = np.zeros((len(rows), len(self._modelled)), dtype=bool)
            is_blank[cells, columns] = True
            block = np.ix_(rows, owners[attributes.columns.bounds[self._modelled]])
            values[block], variances = self._blank_model.fill(values[block], is_blank)
            blanks.data[listed] = variances[cells, columns]
        return blanks.tocsc()

    def _geometry(self, attributes: Attributes) -> NodeGeometry:
        values = _dense(attributes.values[:, np.unique(self._owners, return_index=True)[1]])
        blanks, n_features = self._fill(values, attributes, self._owners), values.shape[1]
        pools = np.array([self._features_of(at)[1][0] for at in self._folds], dtype=np.int64)
        values[:, pools] = 0
        for at, fold in self._folds.items():
            levels = attributes.values[:, self.columns[at].features]
            values[:, self._features_of(at)[0]] = levels @ fold
        axes, owners = [np.empty((0, n_features))], []
        for at in np.flatnonzero(np.diff(blanks.indptr)).tolist():
            if not len(features := self._features_of(at)[0]):
                continue
            own_axes = _category_axes(self._shares[at]) if at in self._shares else np.ones((1, 1))
            axes.append(np.zeros((len(own_axes), n_features)))
            axes[-1][:, features] = own_axes @ self._folds[at] if at in self._folds else own_axes
            owners += [at] * len(own_axes)
        return NodeGeometry(
            centred(values),
            np.vstack(axes),
            sparse.csr_array(blanks[:, owners]),
            1.0 * (np.arange(n_features) == pools[:, None]),
            [attributes.categories[at] for at in self._folds],
        )


def _in_order(table: Table) -> Table:
    return in_label_order(table)[0] if isinstance(table, pd.DataFrame | pd.Series) else table


def _stack(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    tables = [table.to_frame() if isinstance(table, pd.Series) else table for table in tables]
    layouts = [
        set(table.columns) if isinstance(table, pd.DataFrame) else np.shape(table)[1:]
        for table in tables
    ]
    for position, layout in enumerate(layouts):
        if layout != layouts[0]:
            raise ValueError(
                "All networks need the same columns, all in data frames or all in arrays, but "
                f"X[{position}] and X[0] differ."
            )
    if isinstance(tables[0], pd.DataFrame):
        # pandas turns categories back into plain values if their levels differ between tables.
        categories = {name for table in tables for name in table.select_dtypes("category")}
        return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(categories, "category"))
    if any(map(sparse.issparse, tables)):
        return sparse.vstack([sparse.csr_array(table) for table in tables])
    return np.vstack(tables)


def _dense(values: Any) -> Floats:
    n_nodes, n_features = values.shape
    require_memory(
        80 * n_nodes * n_features,
        f"A metric on {n_nodes:,} nodes with {n_features:,} features",
        "Reduce the features first, for instance with TruncatedSVD.",
    )
    return np.ascontiguousarray(values if isinstance(values, np.ndarray) else values.toarray())


def _category_axes(shares: Floats) -> Floats:
    """Rows whose outer products sum to the covariance of the indicators, scaled to trace 1."""
    axes: Floats = np.sqrt(shares)[:, None] * (np.eye(len(shares)) - shares)
    return axes / np.linalg.norm(axes)


def _pair_attributes(X: Any, n_features: int, directed: bool) -> Floats:
    if not holds_pair_attributes(X) or X.shape[1:] != (len(X), n_features) or len(X) < 2:
        raise ValueError(
            f"Attributes of pairs must be an array of shape (n, n, {n_features}) with n ≥ 2, "
            f"not {np.shape(X)}."
        )
    require_memory(40 * X.size, "A metric on attributes of pairs", "Use attributes of nodes.")
    values: Floats = check_array(
        X, dtype=np.float64, allow_nd=True, copy=True, ensure_all_finite=False, input_name="X"
    )
    values[np.diag_indices(len(values))] = 0
    assert_all_finite(values, input_name="X")
    if directed:
        return values
    mirrored = values.transpose(1, 0, 2)
    agrees = np.isclose(values, mirrored, atol=0) | np.isclose(values, -mirrored, atol=0)
    if not agrees.all():
        pair = name_pair(np.arange(len(values)), *np.argwhere(~agrees)[0, :2])
        raise ValueError(f"X[i, j] must equal X[j, i] up to sign, but does not for {pair}.")
    is_upper = np.triu(np.ones(values.shape[:2], dtype=bool))
    return np.where(is_upper[..., None], values, mirrored)
