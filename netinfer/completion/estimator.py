"""The estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from netinfer.completion import summary
from netinfer.completion.decoding import decode
from netinfer.completion.fitting import fit_model
from netinfer.completion.training import TrainingPairs
from netinfer.core.errors import option, quote
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.labels import in_label_order
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import NO_PAIRS
from netinfer.core.resources import thread_count
from netinfer.core.surveys import USUAL_MISSING, doubt_about_unnamed, fair_sample
from netinfer.core.threads import thread_limits
from netinfer.core.types import Floats, Integers, Seed, Table
from netinfer.core.validation import check_number, check_seed
from netinfer.decoding.batches import in_pieces
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.distribution import DegreeDistribution, Degrees, check_degrees
from netinfer.tables import Attributes, ColumnTypes, encode_table, record_feature_names
from netinfer.tables.survey import as_table

_PAIRS_AT_ONCE = 2**18


class NetworkCompleter(BaseEstimator):
    """Predict the unknown part of a network, from its nodes' attributes and its known part.

    A pair is scored from learned distances, from the popularity that attributes predict, and from
    what the known edges say of each node. Nodes with no known edge are scored too. The settings
    are chosen, and the probabilities calibrated, on held-out known pairs.

    Parameters
    ----------
    degrees : int, sequence of int, Series or mapping by label, or DegreeDistribution, optional
        The degrees of the completed network, known edges included. They are met by an exact
        b-matching. None adds as many edges as the probabilities sum to: the top pairs, or a
        b-matching within each node's predicted degree, whichever does better on held-out pairs.
    missing : float
        The share of edges that a plain edge list is assumed to lack among the nodes that it names.
        It has no effect when `y` states the non-edges.
    new_nodes : bool, optional
        Whether a node that a plain edge list never names is new, so that all its edges are to be
        found. If False, the list covers every node, and such a node is probably isolated. By
        default such nodes are new if missing edges explain them. If they do not, and
        `degrees` does not settle it, that is an error.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns, in place of what they seem.
    n_jobs : int, optional
        Cores to use; all by default. The result does not depend on it.
    progress : bool
    random_state : int, Generator or None
        Seeds the choice of held-out nodes and the sample of non-edges.

    Attributes
    ----------
    network_ : Network
        The known edges, most credible first and each with score 1, then those of `predicted_`.
    predicted_ : Network
        The predicted edges alone, scored by probability.
    validation_ : DataFrame
        Held-out `average_precision`, that of `distance_only`, and the `base_rate`. One row is for
        the pairs of "new nodes", and one for pairs of "seen nodes".
    importances_ : DataFrame
        The attributes that mattered: each `attribute`, its `effect`, and its `share` of the total.
        Empty if the attributes predict nothing.
    decoding_ : str
        "top_pairs", "predicted_degrees", "degrees", "degree_target" or "degree_prior".
    columns_ : sequence of Column
        How each column was read.

    Notes
    -----
    Time grows with the number of pairs, and memory with the numbers of nodes and edges. The limit
    is 300,000 nodes.
    """

    def __init__(
        self,
        degrees: Any = None,
        *,
        missing: float = USUAL_MISSING,
        new_nodes: bool | None = None,
        column_types: ColumnTypes = None,
        n_jobs: int | None = None,
        progress: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.degrees = degrees
        self.missing = missing
        self.new_nodes = new_nodes
        self.column_types = column_types
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Table, y: Any) -> Self:
        """Learn from `y`, which is `KnownPairs` or a network in any form, and complete it."""
        if y is None:
            raise ValueError("NetworkCompleter requires y to be passed, but the target y is None.")
        if not 0 < check_number("missing", self.missing) < 1:
            raise ValueError(
                f"missing must lie between 0 and 1, not at {self.missing}. If no edge is missing "
                "among some nodes, say that they were surveyed."
            )
        if not isinstance(self.new_nodes, bool | np.bool_ | None):
            raise TypeError(f"new_nodes must be True, False or None, not {quote(self.new_nodes)}.")
        n_threads = thread_count(self.n_jobs)
        attributes, order = _read_in_order(X, self.column_types)
        self._places = np.argsort(order)
        space = PairSpace(attributes.labels[self._places])
        given = resolve_known(y, space).listed()
        degrees = check_degrees(self.degrees, space.labels, *given.degree_range())
        known, degrees = (
            given.take(order),
            degrees[order] if isinstance(degrees, np.ndarray) else degrees,
        )
        training = TrainingPairs.from_known(known, self._has_new_nodes(known, degrees))
        rng = check_seed(self.random_state)

        with thread_limits(1):  # The blocks of pairs are parallel instead.
            fit = fit_model(attributes, training, self.missing, rng, self.progress)
            decoder = Decoder(fit.model, known, n_threads, self.progress)
            edges, decoding, remark = decode(decoder, degrees, fit)
        predicted, logits = _best_first(edges, fit.model.list_logits(edges))
        kept, _ = _best_first(known.edges, fit.model.list_logits(known.edges))

        self._model, self._rarity, self._known = fit.model, fit.rarity, known
        self.predicted_ = Network(order[predicted], expit(logits), space)
        scores = np.concatenate([np.ones(len(kept)), self.predicted_.scores])
        self.network_ = Network(order[np.vstack([kept, predicted])], scores, space)
        self.validation_, self.importances_ = fit.validation, fit.importances
        self.decoding_, self.columns_ = decoding, attributes.columns
        self.n_features_in_ = len(attributes.columns)
        record_feature_names(self, X)
        self._summary = [
            *summary.describe_training(known, training, self.missing),
            *summary.describe_validation(fit),
        ]
        self._decoding_summary = [summary.describe_decoding(self.predicted_, decoding), remark]
        return self

    def _has_new_nodes(self, known: KnownRows, degrees: Degrees) -> bool:
        """Whether the nodes that a plain edge list never names are new."""
        if self.new_nodes is not None or not len(known.edges) or fair_sample(known):
            return bool(self.new_nodes)
        if not (doubt := doubt_about_unnamed(known, self.missing)):
            return True  # Missing edges explain them, so they have edges to find.
        if degrees is None:
            raise ValueError(
                f"{doubt} If those nodes are new, and their edges are to be found, pass "
                f"{option('new_nodes', True)}. If the list covers them, so that they have few or "
                f"no edges, pass {option('new_nodes', False)}."
            )
        if isinstance(degrees, DegreeDistribution):
            degrees = degrees.quantiles(known.n_nodes)
        return bool(known.n_nodes - len(np.unique(known.edges)) > 2 * np.sum(degrees == 0))

    def score_pairs(self, pairs: ArrayLike) -> Floats:
        """The probability that each of a (k, 2) array of row numbers is an edge.

        A pair that was known is judged from the other pairs, as if it had not been. Its score is
        thus its credibility, and never simply 0 or 1.
        """
        check_is_fitted(self)
        rows = _check_rows(np.asarray(pairs), self._known.n_nodes)
        pieces = in_pieces(self._places[rows], _PAIRS_AT_ONCE)
        return np.concatenate([np.empty(0), *map(self._probabilities, pieces)])

    def _probabilities(self, pairs: Integers) -> Floats:
        status = self._known.status(pairs)
        is_unknown = np.isnan(status)
        logits = self._rarity * (status == 1)
        logits[is_unknown] = self._model.unknown_logits(pairs[is_unknown])
        logits[~is_unknown] += self._model.list_logits(pairs[~is_unknown])
        return np.where(pairs[:, 0] == pairs[:, 1], 0, expit(logits))

    def summary(self, *, decoding: bool = True) -> list[str]:
        """What was assumed, how well held-out pairs were predicted, and how edges were chosen."""
        check_is_fitted(self)
        return [*self._summary, *filter(None, self._decoding_summary if decoding else [])]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def _read_in_order(X: Table, column_types: ColumnTypes) -> tuple[Attributes, Integers]:
    """The table sorted by its values, so that neither row order nor labels sway the folds."""
    table, order = in_label_order(as_table(X))
    read = encode_table(table, standardize=True, column_types=column_types)
    keys = read.values @ np.random.default_rng(0).random(read.values.shape[1])
    rows = np.argsort(keys.round(9), kind="stable")
    parts = {name: getattr(read, name)[rows] for name in ("labels", "values", "blank_variance")}
    return replace(read, **parts), order[rows]


def _best_first(pairs: Integers, logits: Floats) -> tuple[Integers, Floats]:
    order = np.lexsort((*pairs.T[::-1], -logits))
    return pairs[order], logits[order]


def _check_rows(pairs: NDArray[Any], n_nodes: int) -> Integers:
    if pairs.size == 0:
        return NO_PAIRS
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise ValueError(
            "pairs must be a (k, 2) array of row numbers, as X.index.get_indexer gives for labels."
        )
    if pairs.min() < 0 or pairs.max() >= n_nodes:
        raise ValueError(f"pairs must hold row numbers from 0 to {n_nodes - 1}.")
    return pairs.astype(np.int64, copy=False)
