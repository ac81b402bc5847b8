"""A b-matching in the place of scikit-learn's graph of nearest neighbours."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from netinfer.core.types import Floats, Integers, Table
from netinfer.core.validation import check_choice, check_count
from netinfer.matching.features import read_features
from netinfer.matching.metrics import Metric, check_metric, point_costs
from netinfer.matching.neighbors import cheapest_partners
from netinfer.matching.points import match_points


class BMatchingTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Transform rows into their neighbours in a b-matching, as `KNeighborsTransformer` does.

    Each fitted row has itself and its `b` partners, nearest first. That is the form which
    scikit-learn's estimators take as `metric="precomputed"`, and scanpy as a `transformer`.

    Parameters
    ----------
    b : int
        The number of partners. scanpy asks for `n_neighbors`, which counts the row itself: b + 1.
    metric : str or callable
        As in `match_points`, but for "seuclidean" and "mahalanobis": scale the columns beforehand.
    mode : {"distance", "connectivity"}
        Whether the entries are distances, with a stored zero for a row itself, or ones.
    n_jobs : int, optional
        Cores to use; by default, all.

    Attributes
    ----------
    matching_ : Matching
        The b-matching of the fitted rows.
    n_samples_fit_ : int

    Notes
    -----
    A new row gets the b + 1 fitted rows whose distances exceed their duals by least. A hub has a
    low dual, so it draws few new rows, just as it has few partners. If b and the number of rows are
    both odd, the row that the matching leaves short is filled up in the same way.

    References
    ----------
    .. [1] T. Jebara, J. Wang and S.-F. Chang, "Graph construction and b-matching for
       semi-supervised learning", ICML, 2009.

    Examples
    --------
    >>> graph = BMatchingTransformer(1).fit_transform([[0], [2], [3], [7]])
    >>> graph.indices.reshape(4, 2).tolist()
    [[0, 1], [1, 0], [2, 3], [3, 2]]
    """

    def __init__(
        self,
        b: int = 5,
        *,
        metric: Metric = "euclidean",
        mode: str = "distance",
        n_jobs: int | None = None,
    ) -> None:
        self.b = b
        self.metric = metric
        self.mode = mode
        self.n_jobs = n_jobs

    def fit(self, X: Table, y: Any = None) -> Self:
        """Match the rows.

        Parameters
        ----------
        X : array or sparse matrix of numbers
        y : ignored

        Returns
        -------
        self
        """
        check_choice("mode", self.mode, ("distance", "connectivity"))
        if check_metric(self.metric) in ("seuclidean", "mahalanobis"):
            raise ValueError(
                f"The {self.metric} distance would change with each new row. Put a StandardScaler, "
                "or a PCA with whiten=True, in front instead."
            )
        b, self._rows = check_count("b", self.b, minimum=1), self._checked(X, reset=True)
        self.n_samples_fit_ = self._n_features_out = n_rows = self._rows.shape[0]
        if b >= n_rows:
            raise ValueError(f"b={b} needs more than {b} rows, but there are {n_rows} sample(s).")
        self.matching_ = matching = match_points(
            self._rows, b, metric=self.metric, n_jobs=self.n_jobs
        )
        self._duals = matching.certificate.vertex_duals[:-1] * (matching.certificate.unit / 2)

        pairs = np.vstack(
            [np.tile(np.arange(n_rows), (2, 1)).T, matching.edges, matching.edges[:, ::-1]]
        )
        distances = np.concatenate([np.zeros(n_rows), matching.scores, matching.scores])
        for row in matching.short_nodes:
            partners, costs = self._placed(self._rows[[row]], b + 1)
            extra = np.flatnonzero(~np.isin(partners[0], pairs[pairs[:, 0] == row, 1]))[0]
            pairs = np.vstack([pairs, [row, partners[0, extra]]])
            distances = np.append(distances, costs[0, extra])
        order = np.lexsort((distances, pairs[:, 0]))
        self._partners = pairs[order, 1].reshape(n_rows, b + 1)
        self._distances = distances[order].reshape(n_rows, b + 1)
        return self

    def transform(self, X: Table) -> Any:
        """The neighbours of each row among the fitted ones. A fitted row keeps its partners.

        Parameters
        ----------
        X : array or sparse matrix of numbers

        Returns
        -------
        csr_matrix of shape (rows of X, fitted rows)
        """
        check_is_fitted(self)
        rows = self._checked(X, reset=False)
        rows = sparse.csr_array(rows) if sparse.issparse(self._rows) else _dense(rows)
        keys, fitted = _keys(rows), _keys(self._rows)
        if keys == fitted:
            return self._graph(self._partners, self._distances)
        places = {key: place for place, key in reversed([*enumerate(fitted)])}
        found = np.array([places.get(key, -1) for key in keys])
        partners, distances = self._partners[found], self._distances[found]
        if (is_new := found < 0).any():
            partners[is_new], distances[is_new] = self._placed(rows[is_new], partners.shape[1])
        return self._graph(partners, distances)

    def fit_transform(self, X: Table, y: Any = None, **_: Any) -> Any:
        """As `fit` and then `transform`.

        Parameters
        ----------
        X : array or sparse matrix of numbers
        y : ignored

        Returns
        -------
        csr_matrix of shape (len(X), len(X))
        """
        return self.fit(X)._graph(self._partners, self._distances)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters and, if `deep`, `n_neighbors`: scanpy cuts each row to that length."""
        params = dict(super().get_params(deep))
        if deep and isinstance(params["b"], Real):
            params["n_neighbors"] = self.b + 1
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. `n_neighbors` sets `b` to one less."""
        current = self.get_params().get("n_neighbors")
        if (count := params.pop("n_neighbors", current)) != current:
            params["b"] = count - 1
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _checked(self, X: Table, *, reset: bool) -> Any:
        rows = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, copy=True)
        if isinstance(rows, np.ndarray):
            return rows
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return sparse.csr_array(rows)

    def _placed(self, rows: Any, count: int) -> tuple[Integers, Floats]:
        """Each row's partners by the duals, nearest first, and their distances."""
        table = read_features([rows, self._rows], metric=self.metric)
        costs = point_costs(table, self.metric, standardize=False)
        potentials = np.concatenate([np.zeros(rows.shape[0]), self._duals])
        pairs, values = cheapest_partners(costs, count, potentials=potentials, n_jobs=self.n_jobs)
        order = np.lexsort((pairs[:, 1], values, pairs[:, 0]))
        partners = pairs[order, 1] - rows.shape[0]
        return partners.reshape(-1, count), values[order].reshape(-1, count)

    def _graph(self, partners: Integers, distances: Floats) -> Any:
        values = distances.flatten() if self.mode == "distance" else np.ones(distances.size)
        starts = np.arange(0, partners.size + 1, partners.shape[1])
        shape = len(partners), self.n_samples_fit_
        return sparse.csr_matrix((values, partners.flatten(), starts), shape)


def _dense(rows: Any) -> Floats:
    return np.asarray(rows if isinstance(rows, np.ndarray) else rows.toarray())


def _keys(rows: Any) -> list[bytes]:
    """Equal for equal rows."""
    if isinstance(rows, np.ndarray):
        return [row.tobytes() for row in rows + 0.0]
    columns, spans = rows.indices.astype(np.int64), map(slice, rows.indptr, rows.indptr[1:])
    return [columns[span].tobytes() + rows.data[span].tobytes() for span in spans]
