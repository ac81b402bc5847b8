"""The estimator."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from netinfer.core.degrees import DegreeLike
from netinfer.core.errors import option
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.network import Network
from netinfer.core.resources import thread_count
from netinfer.core.threads import thread_limits
from netinfer.core.types import Floats, Integers, Seed, Table
from netinfer.core.validation import check_flag
from netinfer.decoding.families import SHAPES
from netinfer.decoding.family import Shape
from netinfer.metric import cone
from netinfer.metric.conditioning import Conditioning
from netinfer.metric.importances import measure_importances
from netinfer.metric.inputs import NO_SIDES, Nodes, Reader, as_lists, resolve_family
from netinfer.metric.prediction import Predictor
from netinfer.metric.screening import PartlyKnown
from netinfer.metric.selection import select, validation_edges
from netinfer.metric.supervision import mean_parting_distance, typical_degree
from netinfer.metric.training import Iterate
from netinfer.tables import ColumnTypes, record_feature_names

_MOST_ATTRIBUTES = 8


class StructuredMetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learn the Mahalanobis metric under which a b-matching reproduces a partly known network.

    The method is that of Andrews and Jebara, "Structured Network Learning". It learns from the
    attributes of all nodes, those with no known pair too. Columns need no scaling.

    Parameters
    ----------
    b : int, sequence of int, or Series or mapping by label, optional
        The degree of every node, or of each. By default one is estimated from the known pairs.
    directed : bool
        Pairs are (source, target), and each node has `b` edges out and, in a b-matching, `b` in.
    solver : {"subgradient", "extragradient", "subnetworks", "iid"}
        "subgradient" imputes the unknown pairs and descends the structured hinge loss, with exact
        predictions. "extragradient" and "subnetworks" are the paper's two methods, and "iid" is
        its baseline, which classifies each pair alone.
    structure : {"b_matching", "knn", "top_k", "tree", "cliques"}
        The predictor to train for and to use: degrees of exactly b, each node's b nearest, the
        n·b/2 closest pairs, the least spanning tree, or a union of cliques of any sizes. The last
        two take no `b`.
    diagonal : bool
        Learn one weight per feature, and no mixtures of them.
    max_iter : int, optional
        By default 30, 100, 50 and 100, in the order of the solvers above.
    step_size : float
        A multiple of the solver's usual step.
    margin : float, optional
        What a wrong pair should cost, where linked pairs start at a squared distance of about 1.
        By default 1, but 0.3 for "subgradient" unless it trains for cliques.
    shrinkage : float
        A multiple of the usual pull of the starting metric toward that of standardised columns.
    max_loss : float, optional
        The paper's L, at which the Hamming loss of a network or subnetwork is clamped.
    max_norm : float, optional
        The paper's γ, a bound on the metric's norm, as a multiple (1 or more) of the first one's.
    subnetwork_size : int
        The number of nodes in a subnetwork.
    param_grid : dict or list of dicts, optional
        Values to try for `solver` and for `max_iter` to `subnetwork_size`, as in `GridSearchCV`.
        The `validation` pairs of `fit` decide.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    n_jobs : int, optional
        The number of cores; all by default. It never changes the result.
    progress : bool
        Show a progress bar.
    random_state : int, Generator or None
        Seeds the choice of subnetworks, and the sample that "iid" takes of a large survey.

    Attributes
    ----------
    components_ : (n_components, n_features) array
        The linear map after which the metric is Euclidean.
    b_ : int
        The mean degree, rounded.
    threshold_ : float or None
        For "cliques", the mean squared distance under which two cliques are one. Otherwise, for
        "iid", that under which it calls a pair an edge.
    history_ : data frame
        One row per iterate: the values from `param_grid`, `iteration` (0 is the start), `loss`
        and, with validation pairs, `validation_recall`.
    best_iteration_ : int
    best_params_ : dict
        The iterate that was kept, and its values from `param_grid`.
    n_iter_ : int
        The number of iterations run with those values.
    feature_names_ : (n_features,) array of str
        The features after encoding: a category has one per level.
    feature_importances_ : (n_features,) array
        Each feature's share in telling the known edges from other pairs, measured by shuffling its
        column.
    columns_ : sequence of Column
        How each column was read.

    References
    ----------
    .. [1] S. Andrews and T. Jebara, "Structured Network Learning".

    Examples
    --------
    Couples are close in the first column, and the second is noise.

    >>> X = np.column_stack([np.arange(20) // 2, np.random.default_rng(0).normal(0, 9, 20)])
    >>> couples = np.arange(20).reshape(10, 2)
    >>> known = netinfer.KnownPairs(couples[:6], surveyed=range(12))
    >>> StructuredMetricLearner(b=1).fit(X, known).score(X, netinfer.KnownPairs(couples))
    1.0
    """

    def __init__(
        self,
        b: DegreeLike = None,
        *,
        directed: bool = False,
        solver: str = "subgradient",
        structure: str = "b_matching",
        diagonal: bool = False,
        max_iter: int | None = None,
        step_size: float = 1.0,
        margin: float | None = None,
        shrinkage: float = 1.0,
        max_loss: float | None = None,
        max_norm: float | None = None,
        subnetwork_size: int = 50,
        param_grid: Any = None,
        column_types: ColumnTypes = None,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.b = b
        self.directed = directed
        self.solver = solver
        self.structure = structure
        self.diagonal = diagonal
        self.max_iter = max_iter
        self.step_size = step_size
        self.margin = margin
        self.shrinkage = shrinkage
        self.max_loss = max_loss
        self.max_norm = max_norm
        self.subnetwork_size = subnetwork_size
        self.param_grid = param_grid
        self.column_types = column_types
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(
        self,
        X: Table,
        y: Any,
        *,
        validation: Any = None,
        callback: Callable[[Floats], object] | None = None,
    ) -> Self:
        """Learn the metric.

        Parameters
        ----------
        X : table, (n, n, d) array, or a list of them with one per network
            One row per node, or the attributes of each pair. These take the place of the
            difference of two rows, so 0 should mean alike.
        y : KnownPairs or a network in any form, or a list of them
            In a matrix, NaN leaves a pair unknown.
        validation : like `y`, optional
            Its edges that `y` leaves unknown only choose among the iterates: the last one with
            the best recall is kept. Without it the last iterate is.
        callback : callable, optional
            Called with the `components_` of each iterate.
        """
        if y is None:
            raise ValueError("Learning a metric requires y to be passed, but the target y is None.")
        check_flag("diagonal", self.diagonal)
        family = resolve_family(self.structure, self.directed)
        if isinstance(family, Shape) and self.b is not None:
            raise ValueError(
                f"{option('structure', self.structure)} leaves the degrees open, so it takes no "
                f"{option('b')}."
            )
        tables, targets, validations = as_lists(X, y, validation)
        reader = Reader(tables, self.column_types, self.directed)
        networks = [reader.nodes(table) for table in tables]
        known = [nodes.known(own) for own, nodes in zip(targets, networks, strict=True)]
        if not any(len(own.edges) for own in known):
            raise ValueError("y holds no known edges, so there is nothing to learn from.")
        hidden = list(map(validation_edges, validations, known, networks))
        if not any(map(len, hidden)) and not (validation is None and self.param_grid is None):
            raise ValueError(
                "Choosing an iterate or parameters needs validation edges that y leaves unknown. "
                "NodeSplit makes them."
            )
        degrees = self._degrees_for(networks, known)
        if reader.pool_rare_levels(tables, known, bool(self.diagonal)):
            networks = [reader.nodes(table) for table in tables]
        raw = [nodes.geometry for nodes in networks]
        whole = list(map(PartlyKnown, raw, known, degrees))
        taught = [each.screened(reader.is_indicator) for each in whole]
        # Count before `thread_limits`: inside it, "all cores but one" would lose one more.
        params = self.get_params() | {"n_jobs": thread_count(self.n_jobs)}

        with thread_limits(self.n_jobs):
            conditioning = Conditioning(
                [each.geometry for each in taught], reader.is_indicator, bool(self.diagonal)
            )

            def conditioned(parts: list[PartlyKnown]) -> list[PartlyKnown]:
                return [replace(each, geometry=conditioning.apply(each.geometry)) for each in parts]

            def observe(iterate: Iterate) -> None:
                if callback is not None:
                    callback(
                        _as_matrix(reader.table_factor(conditioning.in_table_units(iterate.factor)))
                    )

            tested = [] if validation is None else conditioned(whole)
            best = select(params, conditioned(taught), tested, hidden, observe)
            self._factor = conditioning.in_table_units(best.iterate.factor)
            self._importances = measure_importances(raw, known, self._factor, reader.spans)
            self.feature_importances_ = reader.table_shares(self._importances)
            self.threshold_ = best.iterate.threshold
            if family.needs_threshold:
                self.threshold_ = mean_parting_distance(raw, known, self._factor)

        self._reader = reader
        self.history_, self.n_iter_ = best.history, best.n_iter
        self.best_iteration_, self.best_params_ = best.iteration, best.changes
        self.b_ = round(
            np.average([each.mean() for each in degrees], weights=[len(own.edges) for own in known])
        )
        self.columns_, self.feature_names_ = reader.columns, reader.feature_names
        self.n_features_in_ = len(reader.columns) or len(reader.feature_names)
        record_feature_names(self, tables[0])
        return self

    @property
    def components_(self) -> Floats:
        check_is_fitted(self)
        return _as_matrix(self._reader.table_factor(self._factor))

    def get_mahalanobis_matrix(self) -> Floats:
        """The positive semidefinite Q for which a squared distance is (xᵢ − xⱼ)ᵀQ(xᵢ − xⱼ)."""
        check_is_fitted(self)
        factor = self._reader.table_factor(self._factor)
        return _as_matrix(cone.compose(factor.T, factor))

    def transform(self, X: Table) -> Floats:
        """Map the rows to where the metric is Euclidean: `X @ components_.T`."""
        check_is_fitted(self)
        values = self._reader.values(X)
        with thread_limits(self.n_jobs):
            return cone.map_rows(values, self._reader.table_factor(self._factor))

    def predict_network(self, X: Table, y: Any = None) -> Network:
        """The predicted edges, closest first. A score is minus the squared distance.

        Pairs known in `y` are kept as they are. Where they rule out a degree of b, each node gets
        as near to it as it can. For cliques, the network's `notes` say how far from the best it is.
        """
        with thread_limits(self.n_jobs):
            return self._predictor(X, y).network()

    def rank_pairs(self, X: Table, y: Any = None) -> Network:
        """All pairs, for a ROC curve: the predicted edges, then the rest, each closest first.

        A score is 1 for a predicted edge, −1 for a non-edge of `y` and 0 otherwise, less a
        multiple of the squared distance that stays within 1/2.
        """
        with thread_limits(self.n_jobs):
            return self._predictor(X, y).ranking()

    def score(self, X: Table, y: Any) -> float:
        """The recall: the share of the edges of `y` that are predicted from `X` alone."""
        network = self.predict_network(X)
        edges = resolve_known(y, network.space).require_one_side("y", NO_SIDES).edges
        if not len(edges):
            raise ValueError("y holds no known edges, so recall is undefined.")
        return float(network.space.are_among(edges, network.edges).mean())

    def summary(self) -> list[str]:
        """The degree, if it was estimated, and the attributes that weigh most."""
        check_is_fitted(self)
        used = [column for column in self.columns_ if column.kind != "ignored"]
        names = [column.name for column in used] or self.feature_names_
        shares = np.array([self._importances[span].sum() for span in self._reader.spans])
        heaviest = np.argsort(-shares, kind="stable")[:_MOST_ATTRIBUTES]
        estimate = (
            f"Edges per node: {self.b_}, estimated from the known pairs. {option('b')} sets it."
        )
        return [
            *([estimate] if self.b is None and self.structure not in SHAPES else []),
            "Attributes that weigh most:",
            *(f"  {shares[at]:5.0%}  {names[at]}" for at in heaviest),
        ]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self._reader.table_factor(self._factor))

    def _degrees_for(self, networks: list[Nodes], known: list[KnownRows]) -> list[Integers]:
        if self.b is None:
            return [np.full(own.n_nodes, max(1, round(typical_degree(own)))) for own in known]
        return [nodes.degrees(self.b) for nodes in networks]

    def _predictor(self, X: Table, y: Any) -> Predictor:
        check_is_fitted(self)
        nodes = self._reader.nodes(X)
        b = min(self.b_, nodes.space.n_nodes - 1) if self.b is None else self.b
        nodes = replace(nodes, geometry=nodes.geometry.mapped(self._factor))
        return Predictor(nodes, self.structure, b, y, self.progress, self.threshold_)


def _as_matrix(matrix: Floats) -> Floats:
    return np.diag(matrix) if matrix.ndim == 1 else matrix
