"""The estimator."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from netinfer.completion import settings, summary
from netinfer.completion.decoding import decode
from netinfer.completion.edge_lists import missing_under
from netinfer.completion.evidence import EvidenceSource
from netinfer.completion.fitting import fit_model
from netinfer.completion.inputs import Reader, Tables
from netinfer.completion.scored import Scored
from netinfer.completion.training import TrainingPairs, find_seen_nodes
from netinfer.completion.transfer import apply_fit
from netinfer.core.errors import option
from netinfer.core.forms import from_pairs
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.labels import label_pairs
from netinfer.core.network import Network
from netinfer.core.resources import thread_count
from netinfer.core.surveys import USUAL_MISSING
from netinfer.core.threads import thread_limits
from netinfer.core.types import Floats, Seed, Table
from netinfer.core.validation import check_count, check_seed
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.distribution import Degrees
from netinfer.tables import ColumnTypes, record_feature_names


class NetworkCompleter(BaseEstimator):
    """Predict the unknown part of a network, from its known part and any attributes of its nodes.

    A classifier weighs what the attributes, the known paths and the edges of similar nodes say of
    a pair. Nodes with no known edge are scored too. It learns, and is calibrated, on known pairs
    that were hidden from its features.

    Parameters
    ----------
    degrees : int, sequence of int, Series or mapping by label, or DegreeDistribution, optional
        The degrees of the completed network, known edges included, which an exact b-matching
        meets. With a direction they hold both out and in, unless each node has two numbers.
    n_edges : int or "all", optional
        How many edges to predict: 0 only fits, and "all" ranks every unknown pair. By default, as
        many as the probabilities sum to: the top pairs, or a b-matching within each node's
        predicted degree, whichever does better on held-out pairs.
    directed : bool
        Pairs are (source, target).
    structure : {"tree", "cliques"}, optional
        Complete the network to the likeliest spanning tree, or to a union of disjoint cliques.
    attribute_kernel : {"precomputed"}, optional
        `X` and `partners` are square matrices of similarities.
    missing : float
        The share of edges that a plain edge list is assumed to lack among the nodes that it names.
        It is not used if `y` states the non-edges, or if the degrees or a tree's size settle it.
    new_nodes : bool, optional
        Whether a node that a plain edge list never names is new, so that all its edges are to be
        found. If False, the list covers every node, and such a node has only edges that went
        missing. That is the default where missing edges explain such nodes. If they do not, and
        `degrees` does not settle it, that is an error.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    n_jobs : int, optional
        Cores to use; all by default. The result does not depend on it.
    progress : bool
    random_state : int, Generator or None
        Seeds the choice of hidden pairs and nodes, and the sample of non-edges.

    Attributes
    ----------
    network_ : Network
        The known edges, most credible first and each with score 1, then those of `predicted_`.
        Its `is_known` tells them apart.
    predicted_ : Network
        The predicted edges alone, scored by probability.
    validation_ : DataFrame
        Held-out `average_precision`, that of `distance_only`, and the `base_rate`. One row is for
        the pairs of "new nodes", and one for pairs of "seen nodes".
    importances_ : DataFrame
        The attributes that mattered: each `attribute`, its `effect`, and its `share` of the total.
        Empty if the attributes predict nothing.
    decoding_ : str
        "top_pairs", "predicted_degrees", "degrees", "degree_target", "degree_prior", "tree" or
        "cliques".
    columns_ : sequence of Column
        How each column was read.

    Notes
    -----
    Memory grows with the numbers of nodes and edges. So does time, beyond 50 million unknown pairs,
    since only candidates are then scored, unless degrees are given. The limit is 1,000,000 nodes.

    References
    ----------
    .. [1] S. Andrews and T. Jebara, "Structured Network Learning".

    Examples
    --------
    A ring of 40 nodes, each linked to the next three, lacks one edge.

    >>> ring = [(node, (node + step) % 40) for node in range(40) for step in (1, 2, 3)]
    >>> model = NetworkCompleter(n_edges=1, random_state=0).fit(None, ring[1:])
    >>> model.predicted_.nodes[model.predicted_.edges].tolist()
    [[0, 1]]
    """

    def __init__(
        self,
        degrees: Any = None,
        *,
        n_edges: int | str | None = None,
        directed: bool = False,
        structure: str | None = None,
        attribute_kernel: str | None = None,
        missing: float = USUAL_MISSING,
        new_nodes: bool | None = None,
        column_types: ColumnTypes = None,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.degrees = degrees
        self.n_edges = n_edges
        self.directed = directed
        self.structure = structure
        self.attribute_kernel = attribute_kernel
        self.missing = missing
        self.new_nodes = new_nodes
        self.column_types = column_types
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(
        self,
        X: Table,
        y: Any,
        *,
        partners: Table = None,
        pair_attributes: Any = None,
        groups: Any = None,
    ) -> Self:
        """Learn from the known pairs, and complete the network.

        Parameters
        ----------
        X : table or None
            One row per node. It may have no columns. With None, the nodes are those that `y` names.
        y : KnownPairs, or a network in any form
            In a matrix, 0 is a non-edge and NaN is unknown. Other forms are plain edge lists.
        partners : table, optional
            A second side, whose columns may be others. Edges then join the two sides.
        pair_attributes : data frame or (n, n, d) array, optional
            A frame has a source, a target and further columns, and need not list every pair.
        groups : column name, sequence, or Series or mapping by label, optional
            Allow only pairs within a group. Two sides take a pair of sequences.

        Returns
        -------
        self
        """
        if y is None:
            raise ValueError("NetworkCompleter requires y to be passed, but the target y is None.")
        settings.check(self.get_params(deep=False))
        n_threads, rng = thread_count(self.n_jobs), check_seed(self.random_state)
        reader = Reader(self.column_types, self.directed, self.attribute_kernel is not None)
        with thread_limits(1):  # The folds and the blocks of pairs are parallel instead.
            read = partial(reader.read, X, y, partners, pair_attributes, groups)
            known, training, degrees = self._known_of(y, tables := read())
            settings.require_both_outcomes(training)
            if reader.leave_out_idle_columns(tables, find_seen_nodes(training.known)):
                known, training, degrees = self._known_of(y, tables := read())
            source = taught = EvidenceSource(reader.nodes(tables, n_threads), n_threads)
            blanked, on_pairs = _like_the_unknown(reader, tables, known, training)
            if blanked is not tables:
                taught = EvidenceSource(reader.nodes(blanked, n_threads), n_threads)
            del tables, blanked  # They may hold matrices of similarities, which are large.
            missing = self._missing(training, degrees)
            fit, model, hidden = fit_model(
                source, taught, training, missing, rng, n_threads, self.progress
            )
            scored = Scored(fit, source, known, training, model, model, hidden)
            self.network_, self.predicted_, self.decoding_, remark = self._decoded(
                scored, n_threads, degrees, self.n_edges, self.structure
            )

        self._reader, self._scored = reader, scored
        self.validation_, self.importances_ = fit.validation, fit.importances
        self.columns_ = reader.columns
        self.n_features_in_ = 0 if X is None else np.shape(X)[1] if np.ndim(X) == 2 else 1
        record_feature_names(self, X)
        self._summary = [
            *summary.describe_training(known, training, missing),
            *on_pairs,
            *summary.describe_validation(scored),
        ]
        self._decoding_summary = [
            summary.describe_decoding(self.predicted_, self.decoding_),
            remark,
        ]
        return self

    def predict_network(
        self,
        X: Table,
        y: Any = None,
        *,
        partners: Table = None,
        pair_attributes: Any = None,
        groups: Any = None,
    ) -> Network:
        """Complete a network of other nodes with the fitted model, which stays as it is.

        Parameters
        ----------
        X, partners, pair_attributes, groups
            As in `fit`, with the same columns. For newcomers to the fitted network, list the old
            nodes too.
        y : KnownPairs, or a network in any form, optional
            What is known among these nodes. Without it, their attributes alone decide, and
            the network is taken to be as dense as the fitted one.

        Returns
        -------
        Network
            As `network_`.
        """
        check_is_fitted(self)
        settings.check(self.get_params(deep=False))
        reader, n_threads = self._reader, thread_count(self.n_jobs)
        with thread_limits(1):
            tables = reader.read(X, y, partners, pair_attributes, groups)
            known, training, degrees = self._known_of(y, tables)
            fit, missing = self._scored.fit, self._missing(training, degrees)
            scored = apply_fit(fit, reader, tables, known, training, missing, n_threads)
            return self._decoded(scored, n_threads, degrees, self.n_edges, self.structure)[0]

    def score_pairs(self, pairs: ArrayLike) -> Floats:
        """The probability that each pair is an edge.

        A pair that was known is judged from the other pairs, as if it had not been. Its score is
        thus its credibility, and never simply 0 or 1.

        Parameters
        ----------
        pairs : (k, 2) array
            Row numbers: with two sides, one of `X` and then one of `partners`.

        Returns
        -------
        (k,) array
        """
        check_is_fitted(self)
        nodes = self._scored.nodes
        rows = settings.check_rows(np.asarray(pairs), nodes.space)
        rows, n_threads = np.argsort(nodes.order)[rows], thread_count(self.n_jobs)
        return np.asarray(expit(self._scored.logits(rows, n_threads)))

    def explain(self, pairs: Any) -> pd.DataFrame:
        """Why each pair has its probability, and how sure that is.

        Parameters
        ----------
        pairs : pairs of labels, or a Network

        Returns
        -------
        DataFrame
            Indexed by source and target. It has the `probability`, and a 95% interval from `low` to
            `high` for what the known pairs leave uncertain of the model. The other columns add up
            to the log-odds: the `baseline` of a typical pair, a term for each attribute, and terms
            for features of the known edges.
        """
        check_is_fitted(self)
        nodes = self._scored.nodes
        labels = (
            pairs.nodes[pairs.edges] if isinstance(pairs, Network) else label_pairs(pairs, "pairs")
        )
        rows = from_pairs(labels, "pairs").join(nodes.space, "pairs").check().all_pairs
        for pair in rows[~nodes.space.allows(*rows.T)][:1]:
            raise ValueError(f"pairs holds {nodes.space.name(*pair)}, which cannot be an edge.")
        index = pd.MultiIndex.from_arrays(list(labels.T), names=["source", "target"])
        return self._scored.explain(rows).set_axis(index)

    def rank_pairs(self, count: int | None = None) -> Network:
        """The unknown pairs, likeliest first, without fitting again.

        Parameters
        ----------
        count : int, optional
            How many; by default, all.

        Returns
        -------
        Network
            Scored by probability.
        """
        check_is_fitted(self)
        wanted = "all" if count is None else check_count("count", count)
        n_threads = thread_count(self.n_jobs)
        with thread_limits(1):
            return self._decoded(self._scored, n_threads, None, wanted)[1]

    def summary(self, *, decoding: bool = True) -> list[str]:
        """What was assumed, how well held-out pairs were predicted, and how edges were chosen."""
        check_is_fitted(self)
        return [*self._summary, *filter(None, self._decoding_summary if decoding else [])]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def _known_of(self, y: Any, tables: Tables) -> tuple[KnownRows, TrainingPairs, Degrees]:
        given = resolve_known(y, tables.given)
        given.require_one_side(
            "The known network", f"Give the second side as {option('partners')}."
        )
        degrees = settings.degrees_for(self.degrees, given)
        known = given.take(tables.order)
        settings.require_room(known)
        degrees = degrees[tables.order] if isinstance(degrees, np.ndarray) else degrees
        new_nodes = settings.has_new_nodes(known, self.new_nodes, self.missing, degrees)
        return known, TrainingPairs.from_known(known, new_nodes), degrees

    def _missing(self, training: TrainingPairs, degrees: Degrees) -> float:
        """`missing`, unless the network's degrees or its shape tell how many edges it has."""
        n_nodes = training.known.n_nodes
        if isinstance(degrees, np.ndarray):
            return missing_under(training, degrees.reshape(n_nodes, -1).sum(axis=1))
        if degrees is not None and not degrees.as_prior:
            return missing_under(training, np.full(n_nodes, degrees.quantiles(n_nodes).mean()))
        if self.structure == "tree":
            return missing_under(training, np.full(n_nodes, 2 - 2 / n_nodes))
        return self.missing

    def _decoded(
        self,
        scored: Scored,
        n_threads: int,
        degrees: Degrees,
        n_edges: int | str | None,
        structure: str | None = None,
    ) -> tuple[Network, Network, str, str]:
        decoder = Decoder(scored.scores, scored.known, n_threads, self.progress)
        edges, way, remark = decode(scored, decoder, degrees, n_edges, structure)
        return *scored.network(edges, n_threads), way, remark


def _like_the_unknown(
    reader: Reader, tables: Tables, known: KnownRows, training: TrainingPairs
) -> tuple[Tables, list[str]]:
    """The tables to learn from, with the blanks of unknown pairs in known ones, and any remark."""
    blanked, table = reader.blanked(tables, find_seen_nodes(training.known)), tables.pair_table
    if not (table and (shares := table.shortfall(known, table.coverage(training.known))).any()):
        return blanked, []
    remark = summary.describe_shortfall(table, shares)
    return replace(blanked, pair_table=table.thinned(shares)), [remark]
