import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.learning.metric.inputs import Reader
from netinfer.learning.metric.structures import STRUCTURES
from netinfer.learning.metric.supervision import typical_degree
from tests.learning.metric import oracles


def mixed_knowledge(rng):
    """Three cliques of four, with a surveyed block and some scattered pairs known."""
    truth = oracles.cliques(3, 4)[1]
    y, surveyed = oracles.scattered(truth, 0.3, rng), rng.permutation(12)[:5]
    y[np.ix_(surveyed, surveyed)] = truth[np.ix_(surveyed, surveyed)]
    return y, KnownPairs(np.argwhere(y == 1), np.argwhere(y == 0), surveyed)


@pytest.mark.parametrize("structure", STRUCTURES)
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.booleans())
def test_completion_and_rival_are_those_of_an_integer_program(structure, seed, on_pairs):
    rng = np.random.default_rng(seed)
    X, (y, known) = rng.integers(0, 4, (12, 3)) * 1.0, mixed_knowledge(rng)
    table = X[:, None] - X if on_pairs else X
    space = Reader([table], None).nodes(table).geometry
    family = STRUCTURES[structure](resolve_known(known, PairSpace(np.arange(12))), 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("netinfer.core.resources._CELLS_PER_BLOCK", 60)
        target = np.vstack([family.known_links, family.impute(space)])
        rival = family.strongest_rival(space, target, 1.5)

    def costs(links, margin):
        signs = np.nan_to_num(1 - 2 * y[tuple(links.T)])
        return oracles.squared_distances(X, links, np.eye(3)) - margin * signs

    links = family.links(oracles.all_pairs(12))
    constraints, status = oracles.incidence(family.groups(links)), y[tuple(links.T)]
    total = 18 if structure == "top_k" else 3
    for found in (target, rival):
        assert (np.bincount(family.groups(found).ravel()) == total).all()
    bounds = (1.0 * (status == 1), 1.0 * (status != 0))
    best = oracles.least_cost(costs(links, 0), constraints, total, bounds)
    assert costs(target, 0).sum() == pytest.approx(best)
    best = oracles.least_cost(costs(links, 1.5), constraints, total)
    assert costs(rival, 1.5).sum() == pytest.approx(best)


def test_degrees_that_cannot_be_reached_are_approached():
    # Five surveyed nodes want 2 edges each, and the two others can take only 4 in all.
    X = np.arange(7.0)[:, None]
    known = resolve_known(KnownPairs(surveyed=range(5)), PairSpace(np.arange(7)))
    edges = STRUCTURES["b_matching"](known, 2).predict(Reader([X], None).nodes(X).geometry)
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
