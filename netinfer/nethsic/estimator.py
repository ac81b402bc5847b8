"""The NetHSIC estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from netinfer.core.errors import InfeasibleError, option
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace, split_groups
from netinfer.core.pairs import NO_PAIRS, count_pairs, usual_edge_count
from netinfer.core.resources import thread_count
from netinfer.core.types import Integers, Seed, Table
from netinfer.core.validation import (
    check_choice,
    check_count,
    check_flag,
    check_number,
    check_parameters,
    check_seed,
)
from netinfer.nethsic import hubs
from netinfer.nethsic.constraints import Constraints
from netinfer.nethsic.inference import Inference
from netinfer.nethsic.kernel_table import AttributeKernel, KernelTable
from netinfer.nethsic.local_search import LocalSearch
from netinfer.nethsic.node_kernels import NodeKernelChoice, resolve_node_kernel
from netinfer.nethsic.roles import ColumnRoles, Roles, describe_roles
from netinfer.nethsic.search import SEARCHES, Search
from netinfer.nethsic.significance import DependenceResult, held_out_test
from netinfer.tables import ColumnTypes, record_feature_names

_MOST_SIGNIFICANT_EDGES_PER_NODE = 10


class NetHSIC(BaseEstimator):
    """Infer the network in which a node's place depends most on its attributes.

    It maximises the HSIC between a kernel on the attributes and a kernel on the graph [1]_. Gains
    are exact. Those within rounding of the best are tied: the nearer pair wins, then one whose ends
    have fewer edges. The order of a labelled table's rows never matters.

    Parameters
    ----------
    n_edges : int, "all", "significance" or None
        How many edges, the known ones included. "all" ranks every pair that is allowed.
        "significance" takes the number at which held-out columns depend most on the graph, or none
        if that is not significant. None is 2n, or half of all pairs if that is less.
    min_gain : float, optional
        Stop before the first edge of forward selection that gains less than this, in the unit of
        `network_.scores`. A count in `n_edges` is then only a limit.
    node_kernel : str or callable
        "auto" links nodes that are alike and large or, in a wide table, whose profiles depend on
        each other. The others are "laplacian", "random_walk", "common_neighbors", "degree",
        "degree_delta", "closeness", "betweenness", "shortest_path", "p_step",
        "regularized_laplacian", "diffusion", "inverse_cosine", or a function from a dense
        adjacency matrix to a symmetric matrix.
    column_roles : str or mapping, optional
        For "auto": "likeness", "contrast", "size" or "profile", for all columns or for some, in
        place of what was assumed of them.
    attribute_kernel : str, callable or mapping
        A scikit-learn kernel's name, "delta" (equal or not), "spectrum" (for sequences), "words"
        (for text or tags), "lagged" (for time series), "precomputed" (`X` is the kernel), or a
        function of the table, of two tables or of two rows.
        A mapping from a column, or a tuple of columns, to a kernel sums those kernels, and leaves
        the other columns out.
    search : {"forward", "backward", "stepwise", "swap", "anneal"}
        Greedy selection or elimination; or forward selection improved by deleting edges as it goes,
        by exchanging them, or by simulated annealing.
    standardize : bool
        Turn numeric columns into z-scores. Categories are one-hot, and never scaled.
    hubs : {"auto", "high", "low"}
        For "auto" and "degree": whether nodes with high or with low values become the hubs. By
        default the large do or, under "degree", those that the known edges or the objective favour.
    max_degree : int, sequence of int, or Series or mapping by label, optional
        If `n_edges` fills every degree, "auto", "laplacian" and "random_walk" give the exact
        optimum.
    node_kernel_params, attribute_kernel_params : mapping, optional
        `a` and `p` for "p_step"; `sigma` for "regularized_laplacian" and "diffusion"; `k` for
        "spectrum"; `normalize` for it and "words"; `max_lag` for "lagged"; scikit-learn's for its
        kernels. With a mapping of kernels, a column's name may key its own parameters.
    search_params : mapping, optional
        `n_steps` and `n_restarts` for "anneal".
    alpha : float
        The significance level for `n_edges="significance"`.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    n_jobs : int, optional
        How many cores to use; all by default. The result does not depend on it.
    progress : bool
        Show the time left on standard error.
    random_state : int, Generator or None
        For "anneal" and "significance".

    Attributes
    ----------
    network_ : Network
        The known edges, then the inferred ones, best first. An edge's score is its gain in HSIC
        over the edges before it.
    hsic_path_ : (m,) array
        Item k is the HSIC of the first k + 1 edges.
    hsic_ : float
    hubs_ : dict
        For each attribute, whether its "high" or its "low" values got the high degrees, or
        "neither". A category has an entry per level.
    roles_ : dict
        Under "auto", the role of each column that was used.
    significance_ : DependenceResult or None
        The test behind `n_edges="significance"`.
    columns_ : sequence of Column
        How each column was read.

    References
    ----------
    .. [1] C. Lippert, O. Stegle, Z. Ghahramani and K. Borgwardt, "A kernel method for unsupervised
       structured network inference", AISTATS, 2009.

    Examples
    --------
    >>> model = NetHSIC(n_edges=2, node_kernel="random_walk").fit([[0], [10], [1], [12]])
    >>> model.network_.edges.tolist()
    [[0, 2], [1, 3]]
    """

    def __init__(
        self,
        n_edges: int | str | None = None,
        *,
        min_gain: float | None = None,
        node_kernel: NodeKernelChoice = "auto",
        column_roles: ColumnRoles = None,
        attribute_kernel: AttributeKernel = "linear",
        search: str = "forward",
        standardize: bool = True,
        hubs: str = "auto",
        max_degree: Any = None,
        node_kernel_params: Mapping[str, Any] | None = None,
        attribute_kernel_params: Mapping[Any, Any] | None = None,
        search_params: Mapping[str, int] | None = None,
        alpha: float = 0.05,
        column_types: ColumnTypes = None,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.n_edges = n_edges
        self.min_gain = min_gain
        self.node_kernel = node_kernel
        self.column_roles = column_roles
        self.attribute_kernel = attribute_kernel
        self.search = search
        self.standardize = standardize
        self.hubs = hubs
        self.max_degree = max_degree
        self.node_kernel_params = node_kernel_params
        self.attribute_kernel_params = attribute_kernel_params
        self.search_params = search_params
        self.alpha = alpha
        self.column_types = column_types
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Table, y: Any = None, *, groups: Any = None) -> Self:
        """Infer the network.

        Parameters
        ----------
        X : array, sparse matrix or data frame
            One row per node. A frame's index gives the labels, and its cells may be blank.
        y : KnownPairs, or a network in any form, optional
            Edges to keep and pairs to avoid. In a matrix, NaN leaves a pair open.
        groups : one value per node, or the name of a column, optional
            Allow only the pairs within a group.
        """
        inference = prepare_inference(self, X, y, groups)
        table, forced = inference.table, inference.constraints.forced
        has_threshold = self.min_gain is not None
        wanted = "all" if has_threshold and self.n_edges is None else self.n_edges
        n_free = count_free_edges(wanted, inference)
        if has_threshold and self.n_edges == "significance":
            raise ValueError(
                f"{option('min_gain')} and {option('n_edges', 'significance')} both set the number "
                "of edges. Give one."
            )
        significance = None
        if self.n_edges == "significance":
            significance, n_free = self._choose_size(inference, n_free)

        search = inference.search_on()
        unit = search.scale / (len(table.labels) - 1) ** 2
        if has_threshold:
            least = check_number("min_gain", self.min_gain)
            free = _edges_that_gain(inference, search, least, unit, n_free)
        else:
            free = inference.free_edges(search, n_free) if n_free else NO_PAIRS
        if len(free) < n_free and not (has_threshold or isinstance(self.n_edges, str | None)):
            raise InfeasibleError(
                f"{option('n_edges')} is {self.n_edges:,}, but at most {len(forced) + len(free):,} "
                f"edges fit under {option('max_degree')}.",
                table.labels[inference.constraints.room(free) > 0],
            )
        empty_trace, gains = search.trace_path(free)

        edges, labels = np.vstack([forced, free]), table.labels[np.argsort(table.order)]
        scores = gains * unit + 0.0  # Adding 0 turns -0.0 into 0.0.
        self.network_ = Network(table.order[edges], scores, labels)
        self.hsic_path_ = (empty_trace + np.cumsum(gains)) * unit
        self.hsic_ = float(self.hsic_path_[-1] if len(gains) else empty_trace * unit)
        self.significance_ = significance
        self._record_table(inference, edges, X)
        return self

    def summary(self) -> list[str]:
        """What was inferred, in a few sentences."""
        check_is_fitted(self)
        lines = describe_roles(self.roles_, self.hubs) if self._is_auto else []
        if (test := self.significance_) is not None:
            lines.append(
                f"Held-out columns depend most on a network of {test.n_edges:,} edges "
                f"(p = {test.pvalue:.3g})."
                if test.pvalue <= self.alpha
                else "No edges were inferred: at no size did a network fitted to half of the "
                f"columns show significant dependence on the other half (p = {test.pvalue:.3g})."
            )
        if len(self.network_.edges):
            lines.append(hubs.describe_hubs(self.network_))
            if self._has_two_branches:
                lines += hubs.describe_ends(self.hubs_, self._degree_correlations)
        return lines

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.attribute_kernel == "precomputed"
        return tags

    def _choose_size(self, inference: Inference, most: int) -> tuple[DependenceResult, int]:
        if not 1e-4 <= (alpha := check_number("alpha", self.alpha)) < 1:
            raise ValueError(f"alpha must be at least 0.0001 and below 1, not {alpha:g}.")
        n_permutations = max(999, round(10 / alpha) - 1)
        n_forced = len(inference.constraints.forced)
        test = held_out_test(inference, n_forced + most, n_permutations, along_path=True)
        return test, max(test.n_edges - n_forced, 0) if test.pvalue <= alpha else 0

    def _record_table(self, inference: Inference, edges: Integers, X: Table) -> None:
        table, self._is_auto = inference.table, inference.roles is not None
        self.roles_ = inference.roles.by_name() if inference.roles else {}
        self._has_two_branches = inference.node_kernel.has_two_branches
        degrees = hubs.early_degrees(edges, len(table.labels))
        self._degree_correlations = hubs.correlate_with_degree(table.values, degrees)
        for at, category in table.categories.items():
            of_levels = hubs.correlate_levels(category, degrees)
            self._degree_correlations[table.columns[at].features] = of_levels
        self.hubs_ = hubs.name_ends(table.feature_names, self._degree_correlations)
        self.columns_ = table.columns
        self.n_features_in_ = len(table.columns) or len(table.labels)
        record_feature_names(self, X)


def _edges_that_gain(
    inference: Inference, search: Search | LocalSearch, least: float, unit: float, most: int
) -> Integers:
    """As many edges as forward selection adds before one gains less than `least`."""
    forward, constraints = replace(inference, search="forward"), inference.constraints
    free, count = NO_PAIRS, 0
    is_quick = inference.node_kernel.is_local or inference.node_kernel.has_quick_steps
    while len(free) == count < most:
        count = min(max(3 * count, constraints.n_nodes if is_quick else 1), most)
        free = forward.free_edges(search, count)
        gains = search.trace_path(free)[1][len(constraints.forced) :] * unit
        free = free[np.logical_and.accumulate(gains >= least)]
    if inference.search == "forward" or not len(free):
        return free
    return inference.free_edges(search, len(free))


def prepare_inference(model: NetHSIC, X: Table, y: Any, groups: Any) -> Inference:
    """Check a model's parameters and read its input, leaving the model as it is."""
    search = check_choice("search", model.search, SEARCHES)
    accepted = ("n_steps", "n_restarts") if search == "anneal" else ()
    search_params = check_parameters("search_params", model.search_params, accepted)
    X, groups = split_groups(X, groups)
    table = KernelTable(
        X,
        model.attribute_kernel,
        model.attribute_kernel_params,
        check_flag("standardize", model.standardize),
        model.column_types,
    )
    node_kernel = resolve_node_kernel(model.node_kernel, model.node_kernel_params, table.order)
    is_auto = node_kernel.name == "auto"
    check_choice("hubs", model.hubs, hubs.HUBS)
    if model.hubs != "auto" and node_kernel.name not in ("auto", "degree"):
        raise ValueError(
            f"{option('hubs', model.hubs)} applies to the auto and degree kernels only: under "
            f"{node_kernel.name}, an attribute does not set a node's degree."
        )
    if model.column_roles and not is_auto:
        raise ValueError(f"{option('column_roles')} applies to the auto kernel only.")
    space = PairSpace(table.labels[np.argsort(table.order)]).within(groups)
    return Inference(
        table=table,
        node_kernel=node_kernel,
        roles=Roles(table, model.column_roles, model.hubs) if is_auto else None,
        constraints=Constraints.resolve(y, model.max_degree, space).take(table.order),
        search=search,
        search_params={
            name: check_count(name, value, minimum=1) for name, value in search_params.items()
        },
        hubs=model.hubs,
        n_threads=thread_count(model.n_jobs),
        n_jobs=model.n_jobs,
        progress=model.progress,
        random=check_seed(model.random_state),
    )


def count_free_edges(n_edges: object, inference: Inference) -> int:
    """How many edges to add to the forced ones; for "significance", the most to consider."""
    constraints = inference.constraints
    n_nodes, n_forced = constraints.n_nodes, len(constraints.forced)
    most = constraints.most_free_edges
    inference.node_kernel.check_size(n_nodes, inference.search)
    if n_edges is None or isinstance(n_edges, str):
        if n_edges is not None:
            check_choice("n_edges", n_edges, ("all", "significance"))
        if n_edges == "all":
            return most
        per_node = 2 if n_edges is None else _MOST_SIGNIFICANT_EDGES_PER_NODE
        wanted = usual_edge_count(n_nodes, per_node)
        return min(max(wanted - n_forced, 0), most)

    wanted = check_count("n_edges", n_edges, minimum=1)
    asked = f"{option('n_edges')} is {wanted:,}"
    if wanted > count_pairs(n_nodes):
        raise ValueError(
            f"Too many edges: {asked}, but {n_nodes:,} nodes have only "
            f"{count_pairs(n_nodes):,} pairs."
        )
    if wanted < n_forced:
        raise ValueError(f"{asked}, but it includes the {n_forced:,} known edges.")
    if wanted > n_forced + most:
        cause = "the known non-edges" if constraints.known.n_non_edges else "these groups"
        cause = cause if most == constraints.n_unknown_pairs else option("max_degree")
        raise InfeasibleError(
            f"Too many edges: {asked}, but with {cause} at most {n_forced + most:,} fit."
        )
    return wanted - n_forced
