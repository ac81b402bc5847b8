from itertools import chain, combinations, permutations, product

import numpy as np
import pytest
from scipy import stats

from netinfer import Network
from netinfer.core.known import KnownPairs
from netinfer.core.pair_space import PairSpace
from netinfer.evaluation import permutation
from netinfer.evaluation.permutation import agreement_scores, pvalues
from netinfer.evaluation.reference import join_reference

PAIRS = list(combinations(range(6), 2))
RANKING = [PAIRS[k] for k in (3, 0, 7, 14, 9, 1, 12, 5)]


@pytest.mark.parametrize(
    ("known", "groups"),
    [
        (KnownPairs([(0, 1), (0, 4), (2, 3), (2, 5)], surveyed=range(6)), [range(6)]),
        (KnownPairs([(0, 1), (0, 2), (3, 4)], surveyed=range(5)), [range(5), [5]]),
        (KnownPairs([(0, 1), (2, 4), (2, 5)], respondents=range(3)), [range(3), (3, 4, 5)]),
    ],
)
def test_agreement_is_standardised_over_relabellings(known, groups):
    rows = join_reference(known, PairSpace.of(6))
    status = rows.status(np.array(PAIRS))
    places = np.array([RANKING.index(pair) if pair in RANKING else 99 for pair in PAIRS])
    midranks = stats.rankdata(np.where(np.isnan(status), np.inf, places))

    def gap(order):
        places = midranks[[PAIRS.index(tuple(sorted((order[i], order[j])))) for i, j in PAIRS]]
        return places[status == 0].mean() - places[status == 1].mean()

    orders = product(*map(permutations, groups))
    expected = stats.zscore([gap(list(chain(*order))) for order in orders])
    scores = agreement_scores(Network(RANKING, range(8), 6), rows, 50_000, seed=0)
    assert scores[0] == pytest.approx(expected[0], abs=0.02)
    assert (scores >= scores[0] - 1e-9).mean() == pytest.approx(
        (expected >= expected[0] - 1e-9).mean(), abs=0.01
    )


def test_adjustment_compares_with_the_best_cell_of_each_shuffle():
    null = np.array([[2.0, 0, 1, -1], [0.5, 3, -2, 0]])
    alone, adjusted = pvalues(null[:, 0], null)
    assert (alone.tolist(), adjusted.tolist()) == ([0.25, 0.5], [0.5, 0.75])


def test_a_short_ranking_of_many_nodes_needs_no_table_of_all_pairs(monkeypatch):
    pairs = np.random.default_rng(0).permutation(np.column_stack(np.triu_indices(20, 1)))
    network, known = (
        Network(pairs[:40], range(40), 20),
        join_reference(pairs[20:60], PairSpace.of(20)),
    )
    from_table = agreement_scores(network, known, 99, 0)
    monkeypatch.setattr(permutation, "_SLOTS_PER_KEY", 1)  # Most keys then share a slot.
    assert agreement_scores(network, known, 99, 0) == pytest.approx(from_table, abs=1e-12)
