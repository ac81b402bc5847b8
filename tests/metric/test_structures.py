import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.decoding.families import FAMILIES
from netinfer.metric.inputs import Reader
from netinfer.metric.structure import Structure
from netinfer.metric.supervision import typical_degree
from tests.metric import oracles


def mixed_knowledge(rng):
    """Three cliques of four, with a surveyed block and some scattered pairs known."""
    truth = oracles.cliques(3, 4)[1]
    y, surveyed = oracles.scattered(truth, 0.3, rng), rng.permutation(12)[:5]
    y[np.ix_(surveyed, surveyed)] = truth[np.ix_(surveyed, surveyed)]
    return y, KnownPairs(np.argwhere(y == 1), np.argwhere(y == 0), surveyed)


@pytest.mark.parametrize("name", oracles.BY_DEGREE)
@pytest.mark.parametrize("directed", [False, True])
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.booleans())
def test_completion_and_hardest_negative_are_those_of_an_integer_program(
    name, directed, seed, on_pairs
):
    rng = np.random.default_rng(seed)
    X, (y, known) = rng.integers(0, 4, (12, 3)) * 1.0, mixed_knowledge(rng)
    pairs = np.argwhere(~np.eye(12, dtype=bool)) if directed else oracles.all_pairs(12)
    if directed:
        y[np.triu(rng.random((12, 12)) < 0.5)] = np.nan
        known = y
    nodes = Reader([table := X[:, None] - X if on_pairs else X], None, directed).nodes(table)
    family = FAMILIES[name](directed)
    structure = Structure(family, nodes.known(known), np.full(12, 3))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("netinfer.decoding.decoder._MOST_ROWS", 5)
        target = np.vstack([structure.known_links, structure.impute(nodes.geometry)])
        negative = structure.hardest_negative(nodes.geometry, target, 1.5)

    def costs(links, margin):
        signs = np.nan_to_num(1 - 2 * y[tuple(links.T)])
        return oracles.squared_distances(X, links, np.eye(3)) - margin * signs

    links = family.links(pairs)
    constraints, status = oracles.incidence(family.counters(links)), y[tuple(links.T)]
    total = 18 * (1 + directed) if name == "top_k" else 3
    for found in (target, negative):
        assert (np.bincount(family.counters(found).ravel()) == total).all()
    bounds = (1.0 * (status == 1), 1.0 * (status != 0))
    best = oracles.least_cost(costs(links, 0), constraints, total, bounds)
    assert costs(target, 0).sum() == pytest.approx(best)
    best = oracles.least_cost(costs(links, 1.5), constraints, total)
    assert costs(negative, 1.5).sum() == pytest.approx(best)


def test_degrees_that_cannot_be_reached_are_approached():
    # Five surveyed nodes want 2 edges each, and the two others can take only 4 in all.
    X = np.arange(7.0)[:, None]
    known = resolve_known(KnownPairs(surveyed=range(5)), PairSpace(np.arange(7)))
    edges = Structure(FAMILIES["b_matching"](), known, np.full(7, 2)).predict(
        Reader([X], None).nodes(X).geometry
    )
    assert edges.tolist() == [[3, 5], [3, 6], [4, 5], [4, 6]]


def survey(truth, nodes):
    y = np.full(truth.shape, np.nan)
    y[np.ix_(nodes, nodes)] = truth[np.ix_(nodes, nodes)]
    return y


@pytest.mark.parametrize(
    "hide",
    [
        pytest.param(lambda truth: truth, id="nothing"),
        pytest.param(lambda truth: survey(truth, np.arange(200)), id="whole cliques"),
        pytest.param(
            lambda truth: survey(truth, np.random.default_rng(0).permutation(300)[:200]), id="nodes"
        ),
        pytest.param(lambda truth: oracles.scattered(truth, 0.3), id="pairs"),
        pytest.param(lambda truth: np.where(truth, 1, np.nan), id="all non-edges"),
        pytest.param(
            lambda truth: np.where(oracles.scattered(truth, 0.6) == 1, 1, np.nan), id="some edges"
        ),
        pytest.param(
            lambda truth: np.where(truth, 1, oracles.scattered(truth, 0.03)), id="most non-edges"
        ),
    ],
)
def test_the_degree_is_estimated_whatever_is_hidden(hide):
    y = hide(oracles.cliques(30, 10)[1])
    assert round(typical_degree(resolve_known(y, PairSpace(np.arange(300))))) == 9


@pytest.mark.parametrize("seed", range(10))
def test_a_survey_of_a_few_large_cliques_is_a_fair_sample(seed):
    y = survey(oracles.cliques(10, 30)[1], np.random.default_rng(seed).permutation(300)[:200])
    assert typical_degree(resolve_known(y, PairSpace(np.arange(300)))) == pytest.approx(29, abs=1.5)
