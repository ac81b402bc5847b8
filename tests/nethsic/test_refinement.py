"""`swap` and `anneal` against enumeration."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs, NetHSIC
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, as_tuples, pair_lists, tables


def fit(table, n_edges, name, search, y=None, **options):
    model = NetHSIC(n_edges, node_kernel=name, search=search, standardize=False, **options)
    return model.fit(table, y)


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=12)
@given(data=st.data())
def test_no_exchange_improves_on_swap(name, data):
    table = data.draw(tables(4, 7))
    n, gram = len(table), table @ table.T
    forbidden = data.draw(pair_lists(n, 2, unique=True))
    max_degree = data.draw(st.sampled_from([n, n, 3]))
    n_edges = data.draw(st.integers(1, n - 1))
    options = {"y": KnownPairs(non_edges=forbidden), "max_degree": max_degree}
    model = fit(table, n_edges, name, "swap", **options)

    edges = set(as_tuples(model.network_.edges))
    assert len(edges) == n_edges
    assert not edges & set(forbidden)
    assert model.hsic_ == pytest.approx(oracles.hsic(gram, edges, name), abs=1e-9)
    assert model.hsic_ >= fit(table, n_edges, name, "forward", **options).hsic_ - 1e-9
    for old, new in product(edges, set(combinations(range(n), 2)) - edges - set(forbidden)):
        other = edges - {old} | {new}
        if np.bincount(np.ravel(list(other))).max() <= max_degree:
            assert oracles.hsic(gram, other, name) <= model.hsic_ + 1e-8 * (1 + abs(model.hsic_))


def test_anneal_finds_the_optimum_where_forward_selection_often_does_not():
    found = {"forward": [], "anneal": []}
    for seed, name in enumerate(INCREMENTAL[2:] * 3):
        random = np.random.default_rng(seed)
        table, n_edges = random.standard_normal((6, 2)), int(random.integers(3, 5))
        optimum = oracles.optimum(table @ table.T, n_edges, name)
        for search, hits in found.items():
            model = fit(table, n_edges, name, search, random_state=seed)
            assert model.hsic_ <= optimum + 1e-9
            hits.append(model.hsic_ >= optimum - 1e-9)
    assert np.mean(found["anneal"]) >= 0.95
    assert np.mean(found["forward"]) < 0.8


@pytest.mark.parametrize("name", INCREMENTAL)
def test_anneal_keeps_to_the_constraints_and_never_ends_below_forward(name):
    table = np.random.default_rng(3).standard_normal((14, 3))
    known = KnownPairs(edges=[(0, 1), (5, 9)], non_edges=[(2, 3)], surveyed=[10, 11, 12, 13])
    options = {"y": known, "max_degree": 3}
    model = fit(table, 18, name, "anneal", search_params={"n_steps": 300}, **options)
    edges = as_tuples(model.network_.edges)
    assert edges[:2] == [(0, 1), (5, 9)]
    assert len(set(edges)) == 18
    assert not set(edges) & {(2, 3), *combinations(range(10, 14), 2)}
    assert np.bincount(np.ravel(edges)).max() <= 3
    assert model.hsic_ >= fit(table, 18, name, "forward", **options).hsic_ - 1e-9


def test_the_seed_alone_decides_an_annealed_network():
    table = np.random.default_rng(0).standard_normal((25, 3))

    def edges(seed, n_jobs):
        options = {"random_state": seed, "n_jobs": n_jobs, "search_params": {"n_steps": 3000}}
        return fit(table, 40, "degree_delta", "anneal", **options).network_.edges.tolist()

    assert edges(1, n_jobs=1) == edges(1, n_jobs=2) != edges(2, n_jobs=1)


def naive_stepwise(gram, n_edges, name):
    pairs, edges, records = set(combinations(range(len(gram)), 2)), set(), {}

    def value(chosen):
        return oracles.hsic(gram, chosen, name)

    while len(edges) < n_edges:
        edges = max((edges | {pair} for pair in pairs - edges), key=value)
        records[len(edges)] = max(records.get(len(edges), -np.inf), value(edges))
        while len(edges) > 2:
            fewer = max((edges - {pair} for pair in edges), key=value)
            if value(fewer) <= records[len(fewer)] + 1e-9:
                break
            edges, records[len(fewer)] = fewer, value(fewer)
    return edges


@pytest.mark.parametrize("name", ["common_neighbors", "shortest_path", "diffusion", "random_walk"])
def test_stepwise_search_equals_its_definition(name):
    n_improved = 0
    for table in np.random.default_rng(0).standard_normal((8, 8, 3)):
        forward, stepwise = (fit(table, 9, name, way).hsic_ for way in ("forward", "stepwise"))
        gram = table @ table.T
        naive = oracles.hsic(gram, naive_stepwise(gram, 9, name), name)
        assert stepwise == pytest.approx(max(forward, naive))
        n_improved += stepwise > forward + 1e-9
    assert bool(n_improved) == (name != "random_walk")
