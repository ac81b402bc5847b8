"""Decoding, against the enumeration of every graph."""

import re
import time
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from netinfer import DegreeDistribution, InfeasibleError, KnownPairs, NetworkCompleter
from netinfer.completion.decoding import Outlook, compare_decoders
from netinfer.completion.sampling import Sample
from netinfer.completion.validation import Trial
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.core.resources import thread_count
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import near_degrees, with_degrees
from netinfer.decoding.distribution import hand_out, under_prior
from netinfer.decoding.scores import PairScores
from tests.decoding.test_top_pairs import Table


def decoder_for(logits, known):
    return Decoder(Table(logits), resolve_known(known, PairSpace.of(len(logits))))


def random_logits(rng, n):
    logits = np.triu(2 * rng.standard_normal((n, n)), 1)
    return logits + logits.T


class Small:
    """A random problem, with every graph that keeps its known pairs."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.n = n = int(rng.integers(3, 7))
        self.logits = random_logits(rng, n)
        if seed % 3 == 0:
            self.logits = self.logits.round()
        pairs = list(combinations(range(n), 2))
        kinds = rng.choice(["edge", "non-edge", "open"], len(pairs), p=[0.1, 0.1, 0.8])
        edges, non_edges = (
            [pair for pair, kind in zip(pairs, kinds, strict=True) if kind == wanted]
            for wanted in ("edge", "non-edge")
        )
        surveyed = set(rng.permutation(n)[: rng.integers(n)].tolist())
        self.open = [p for p in pairs if p not in edges + non_edges and not set(p) <= surveyed]
        self.decoder = decoder_for(self.logits, KnownPairs(edges, non_edges, surveyed))

        def incidence(pairs):
            return np.array([[node in pair for node in range(n)] for pair in pairs]).reshape(-1, n)

        self.graphs = np.array(list(product([0, 1], repeat=len(self.open))))
        self.degrees = (self.graphs @ incidence(self.open) + incidence(edges).sum(0)).astype(int)
        self.open_logits = np.array([self.logits[pair] for pair in self.open])
        self.weights = self.graphs @ self.open_logits

    def find(self, edges):
        """The place of a decoded graph among all."""
        chosen = set(map(tuple, edges.tolist()))
        assert len(chosen) == len(edges)
        assert chosen <= set(self.open)
        return (self.graphs == [pair in chosen for pair in self.open]).all(axis=1).argmax()


@pytest.mark.parametrize("seed", range(200))
def test_a_log_concave_prior_gives_the_best_of_all_graphs(seed):
    small = Small(seed)
    lowest = small.rng.integers(3)
    steps = -np.sort(2 * small.rng.standard_normal(small.rng.integers(small.n + 1)))
    histogram = np.concatenate([np.zeros(lowest), np.exp(np.cumsum([0, *steps]))])
    with np.errstate(divide="ignore"):
        preference = np.log(np.pad(histogram, (0, small.n)))
    values = small.weights + preference[small.degrees].sum(axis=1)
    prior = DegreeDistribution(histogram, as_prior=True)
    if values.max() == -np.inf:
        with pytest.raises(InfeasibleError) as caught:
            under_prior(small.decoder, prior)
        assert set(caught.value.nodes) <= set(range(small.n))
    else:
        assert values[small.find(under_prior(small.decoder, prior))] == pytest.approx(values.max())


@pytest.mark.parametrize("seed", range(40))
def test_given_degrees_give_the_best_graph_that_has_them(seed):
    small = Small(seed)
    wanted = small.rng.choice(small.degrees)
    fits = (small.degrees == wanted).all(axis=1)
    found = small.find(with_degrees(small.decoder, wanted))
    assert fits[found]
    assert small.weights[found] == pytest.approx(small.weights[fits].max())


@pytest.mark.parametrize("seed", range(60))
def test_impossible_degrees_are_missed_by_as_little_as_can_be(seed):
    small = Small(seed)
    wanted = np.minimum(small.rng.integers(small.n, size=small.n), small.degrees[-1])
    allowed = (small.degrees <= np.maximum(wanted, small.degrees[0])).all(axis=1)
    sizes = small.graphs.sum(axis=1)
    fullest = allowed & (sizes == sizes[allowed].max())
    found = small.find(near_degrees(small.decoder, np.maximum(wanted, small.degrees[0])))
    assert fullest[found]
    assert small.weights[found] == pytest.approx(small.weights[fullest].max())


@pytest.mark.parametrize("seed", range(20))
def test_predicted_degrees_are_the_expected_ones_rounded(seed):
    small = Small(seed)
    outlook = Outlook.of(small.decoder)
    found = small.find(outlook.within_predicted_degrees())
    assert (small.degrees[found] - small.degrees[0] <= np.ceil(outlook.expected)).all()
    hits = small.graphs @ expit(small.open_logits)
    is_modest = (small.degrees - small.degrees[0] <= outlook.expected).all(axis=1)
    assert hits[found] >= hits[is_modest].max() - 1e-9


@pytest.mark.parametrize("n_leaders", [50, 10**6])
def test_a_scan_in_blocks_agrees_with_the_whole_matrix(n_leaders, monkeypatch):
    monkeypatch.setattr("netinfer.completion.decoding._LEADERS", n_leaders)
    rng = np.random.default_rng(0)
    logits = random_logits(rng, 700) - 6
    surveyed = rng.permutation(700)[:100]
    listed = rng.permutation(np.argwhere(np.triu(logits > -2, 1)))[:400]
    decoder = decoder_for(logits, KnownPairs(listed[:200], listed[200:], surveyed))
    chance = np.triu(expit(logits), 1)
    chance[np.ix_(surveyed, surveyed)] = chance[tuple(listed.T)] = 0
    best = np.argsort(-chance, axis=None)[: round(chance.sum())]

    outlook = Outlook.of(decoder)
    assert_allclose(outlook.expected, chance.sum(axis=0) + chance.sum(axis=1))
    assert_array_equal(outlook.top_pairs(), np.column_stack(np.divmod(best, 700)))


def test_the_likeliest_hub_gets_the_highest_degree():
    popularity = np.array([0.0, 3, 1, 2])
    decoder = decoder_for(popularity[:, None] + popularity - 4, KnownPairs())
    target, expected = DegreeDistribution([1, 1, 1, 1]), Outlook.of(decoder).expected
    assert hand_out(target, expected, np.zeros(4, int)).tolist() == [0, 3, 1, 2]
    assert hand_out(target, expected, np.array([2, 0, 0, 0])).tolist() == [2, 3, 0, 1]


@pytest.mark.parametrize(("truth", "winner"), [([1, 1, 0], 0), ([1, 0, 1], 1)])
def test_the_decoder_that_finds_the_held_out_edges_wins(truth, winner):
    # The top two pairs share node 0, which is expected to have one edge.
    pairs, chance = np.array([[0, 1], [0, 2], [2, 3]]), np.array([0.7, 0.6, 0.55])
    sample = Sample(pairs, np.array(truth, dtype=bool), np.ones(3))
    scores = compare_decoders([Trial(np.ones(4, bool), sample, np.log(chance / (1 - chance)))])
    assert (scores[winner], scores[1 - winner]) == (1, 0.5)


class Slow(PairScores):
    width = 64

    def score(self, pairs):
        time.sleep(0.3)
        return np.full((len(pairs.rows), len(pairs.columns)), -20.0)


def slow_decoder(n_nodes, **options):
    return Decoder(Slow(), resolve_known(None, PairSpace.of(n_nodes)), **options)


def test_a_long_scan_shows_the_time_left(capsys):
    Outlook.of(slow_decoder(1200, progress=True))
    assert re.search(r"Scoring.*\[[\d:]+<[\d:]+", capsys.readouterr().err)


def test_ctrl_c_stops_a_scan_and_a_matching(interrupt):
    decoder = slow_decoder(30_000, n_threads=2)
    interrupt(lambda: Outlook.of(decoder))
    interrupt(lambda: with_degrees(decoder, np.full(30_000, 4)))


def test_decoding_has_every_core_by_default(monkeypatch):
    """A fit lowers OpenMP's limit, which the default number of threads is read from."""
    seen, scan = set(), Decoder.scan

    def recorded(decoder, *arguments, **options):
        seen.add(decoder.n_threads)
        return scan(decoder, *arguments, **options)

    monkeypatch.setattr(Decoder, "scan", recorded)
    ring = [(node, (node + step) % 40) for node in range(40) for step in (1, 2)]
    model = NetworkCompleter(random_state=0).fit(None, ring)
    model.rank_pairs(5), model.predict_network(None, ring)
    assert seen == {thread_count(None)}
