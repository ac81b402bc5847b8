"""Score a ranked network against a reference."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netinfer.core.forms import as_edge_table
from netinfer.core.known import KnownPairs
from netinfer.core.network import Network
from netinfer.core.types import Seed
from netinfer.core.validation import check_choice, check_seed
from netinfer.evaluation import permutation
from netinfer.evaluation.hits import Hits
from netinfer.evaluation.ranking import join_ranking
from netinfer.evaluation.reference import join_reference

N_PAIR_SHUFFLES = 10_000


@dataclass(frozen=True)
class Evaluation:
    """How well a ranking finds the edges of a reference.

    Attributes
    ----------
    auc : float
        The chance that a true edge is ranked above a non-edge. A tie counts one half.
    average_precision : float
        The mean, over the true edges, of the precision down to each.
    precision, recall : float
        The share of the ranked pairs that are true edges (NaN if none is ranked), and the share of
        the true edges that are ranked.
    pvalue : float
        The share of the shuffles, and the ranking itself, with an AUC this high.
    n_pairs, n_true, n_ranked, n_hits : int
        How many pairs were scored, and how many of those are true edges, ranked, and both.
    unmatched : tuple
        Labels of the reference that are not nodes of the network. Their edges were left out.
    n_one_way, n_self_loops : int
        One-way edges, which were taken as undirected, and loops, which were left out.
    """

    auc: float
    average_precision: float
    precision: float
    recall: float
    pvalue: float
    n_pairs: int
    n_true: int
    n_ranked: int
    n_hits: int
    unmatched: tuple[object, ...]
    n_one_way: int
    n_self_loops: int
    _shuffle: str = field(repr=False)
    _notes: tuple[str, ...] = field(repr=False)

    def summary(self) -> list[str]:
        """The scores in words, and what was done to join the reference."""
        lines = [
            f"AUC {self.auc:.3f} (p = {self.pvalue:.4f} against shuffled {self._shuffle}), "
            f"average precision {self.average_precision:.3f} "
            f"(chance {self.n_true / self.n_pairs:.3f})."
        ]
        if self.n_ranked == self.n_pairs:
            lines.append(f"All {self.n_pairs:,} pairs are ranked; true edges: {self.n_true:,}.")
        elif self.n_ranked:
            lines.append(
                f"Precision {self.precision:.3f} ({self.n_hits:,} of {self.n_ranked:,} ranked), "
                f"recall {self.recall:.3f} ({self.n_hits:,} of {self.n_true:,} true). "
                "Unranked pairs tie for last."
            )
        else:
            lines.append("None of the scored pairs is ranked.")
        return [*lines, *self._notes]


def evaluate(
    network: Any,
    reference: Any,
    *,
    pairs: Any = None,
    exclude: Any = None,
    groups: Any = None,
    shuffle: str = "nodes",
    random_state: Seed = 0,
) -> Evaluation:
    """Score the ranking of a network's edges against a reference network.

    If the edges are sorted by score, as a method that scores each pair alone leaves them, equal
    scores tie. Pairs missing from the ranking tie for last place. Time and memory follow the
    numbers of ranked and true edges, not the number of pairs.

    Parameters
    ----------
    network : Network, or a network in any form, ranked by its weights
        Its nodes are the ones scored. Any that the reference never names count as isolated. If it
        is directed or two-mode, so are the pairs.
    reference : KnownPairs, or a network in any form
        Joined by label; a matrix without labels goes by position. A pair is an edge when it has a
        weight above 0: in either direction, unless `network` is directed. Pairs that `KnownPairs`
        leaves open, or that are NaN in a matrix, are not scored.
    pairs : pairs of labels, or a network in any form, optional
        Score only these, such as the pairs held out from training.
    exclude : KnownPairs, or a network in any form, optional
        Do not score the pairs that this makes known, such as the `y` that the method was given.
    groups : one value per node, by position or by label, optional
        Score only the pairs within a group.
    shuffle : {"nodes", "pairs"}
        What the p-value shuffles. "pairs" is the NETHSIC paper's test, which takes pairs to be
        independent, and so finds noise significant where both networks have hubs or groups.
    random_state : int, Generator or None
        Seeds the shuffles.

    Examples
    --------
    >>> ranking = Network([(0, 1), (2, 3), (0, 3)], [3, 2, 2], "abcde")
    >>> evaluate(ranking, [("a", "b"), ("c", "d")]).auc
    0.96875
    """
    check_choice("shuffle", shuffle, ("nodes", "pairs"))
    if not isinstance(network, Network):
        true = None
        if not isinstance(reference, KnownPairs):
            reference = true = as_edge_table(reference, "The reference")
        network = join_ranking(as_edge_table(network, "network"), true, None)[0]
    joined = join_reference(reference, network.space.within(groups), pairs, exclude)
    hits, rng = Hits.find(network, joined), check_seed(random_state)
    if shuffle == "pairs":
        null = np.append(hits.auc, hits.shuffled_aucs(N_PAIR_SHUFFLES, rng))
    else:
        n_shuffles = permutation.affordable_shuffles(joined)
        null = permutation.agreement_scores(network, joined, n_shuffles, int(rng.integers(2**63)))
    notes = joined.describe()
    given = network.edges[:0] if network.is_known is None else network.edges[network.is_known]
    if n_given := np.count_nonzero(~np.isnan(joined.status(given))):
        notes.append(f"Known edges, scored as if predicted: {n_given:,}. Pass them as exclude.")
    return Evaluation(
        auc=hits.auc,
        average_precision=hits.average_precision,
        precision=hits.precision_at(hits.n_ranked),
        recall=hits.n_hits / hits.n_true,
        pvalue=float(permutation.pvalues(null[:1], null[None])[0][0]),
        n_pairs=hits.n_pairs,
        n_true=hits.n_true,
        n_ranked=hits.n_ranked,
        n_hits=hits.n_hits,
        unmatched=tuple(joined.join.unmatched.tolist()),
        n_one_way=joined.join.n_one_way,
        n_self_loops=joined.join.n_self_loops,
        _shuffle=shuffle,
        _notes=tuple(notes),
    )
