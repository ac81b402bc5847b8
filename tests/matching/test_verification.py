"""`verify()` accepts only an optimum with a sound proof."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from netinfer import KnownPairs, match_points, max_weight_b_matching, min_weight_b_matching
from netinfer.matching import Matching, reduction, verification
from netinfer.matching.solution import Solution
from tests.matching.oracles import complete, gaussian, listed


@pytest.fixture
def matching():
    """An optimum that needs nested blossoms for its proof."""
    matching = match_points(gaussian(120, 2), 3)
    assert matching.certificate.parents.max() > 0
    assert matching.verify()
    return matching


def posing_as(optimum, other):
    """The edges of `other`, with the duals of `optimum`."""
    certificate = replace(optimum.certificate, edges=other.edges)
    problem = optimum._problem
    return Matching(problem, Solution(other.edges, problem.costs.of(other.edges), certificate))


def test_the_best_matching_without_some_edge_is_rejected(matching):
    for edge in matching.edges[::12]:
        second = match_points(gaussian(120, 2), 3, known=KnownPairs(non_edges=[edge]))
        assert second.weight > matching.weight
        with pytest.raises(ValueError, match="negative slack"):
            posing_as(matching, second).verify()
        with pytest.raises(ValueError, match="negative slack"):
            # Its own duals hold for every pair but one.
            Matching(matching._problem, solution_of(second)).verify()


def solution_of(matching):
    return Solution(matching.edges, matching.scores, matching.certificate)


def test_other_edges_than_the_certified_ones_are_rejected():
    matching = min_weight_b_matching(complete(1, 4, 7, 7, 5, 12), 1)
    matching.edges = np.array([[0, 1], [2, 3]])
    with pytest.raises(ValueError, match="not optimal"):
        matching.verify()


def test_leaving_a_good_edge_out_is_rejected():
    weights = listed({(0, 1): 5, (2, 3): 1})
    optimum = max_weight_b_matching(weights, 1, min_degree=0)
    lazy = max_weight_b_matching(weights, [1, 1, 0, 0], min_degree=0)
    with pytest.raises(ValueError, match="negative slack"):
        posing_as(optimum, lazy).verify()


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("field", "tamper", "message"),
    [
        ("vertex_duals", lambda duals: changed(duals, 7, duals[7] + 2**52), "negative slack"),
        ("vertex_duals", lambda duals: changed(duals, 7, 2**63 - 1), "too large"),
        ("vertex_duals", lambda duals: duals[:-1], "malformed"),
        ("blossom_duals", np.zeros_like, "negative slack"),
        ("blossom_duals", lambda duals: changed(duals, 1, -2), "dual is negative"),
        ("base_is_matched", np.logical_not, "negative slack"),
        ("bases", lambda bases: bases[:, ::-1], "does not leave its blossom"),
        ("parents", lambda parents: changed(parents, 1, 2), "not nested"),
        ("edges", lambda edges: edges[1:], "degree is wrong"),
        ("edges", lambda edges: changed(edges, 0, edges[1]), "simple graph"),
        ("unit", lambda unit: 2.0**40, "too coarse"),
    ],
)
def test_a_tampered_certificate_is_rejected(matching, field, tamper, message):
    certificate = matching.certificate
    matching.certificate = replace(certificate, **{field: tamper(getattr(certificate, field))})
    with pytest.raises(ValueError, match=message):
        matching.verify()


def test_a_wrong_weight_or_score_is_rejected(matching):
    matching.weight -= 1
    with pytest.raises(ValueError, match="weight is not that of the edges"):
        matching.verify()
    matching.scores = matching.scores - 1
    with pytest.raises(ValueError, match="scores are not the weights"):
        matching.verify()


def test_verifying_runs_none_of_the_solver(matching):
    files = set()
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        matching.verify()
    finally:
        sys.setprofile(None)
    used = {file.rpartition("matching")[2][1:-3] for file in files if "netinfer" in file}
    assert "verification" in used
    assert not used & {"candidates", "restricted", "solver", "pricing", "scanners", "reduction"}


def test_a_broken_gadget_is_caught(monkeypatch):
    build = reduction.build_gadget

    def reversed_costs(*arguments):
        pairs, costs = build(*arguments)
        return pairs, costs[::-1].copy()

    monkeypatch.setattr(reduction, "build_gadget", reversed_costs)
    weights = np.add.outer(*[np.arange(6)] * 2) ** 2
    with pytest.raises(RuntimeError, match="fails its check"):
        max_weight_b_matching(weights, 2, method="reduction")


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "haversine"])
@pytest.mark.parametrize("seed", range(12))
def test_one_overlooked_pair_is_found_among_many_points(metric, seed):
    """The optimum without one of its edges has a proof that fails only at that pair."""
    rng = np.random.default_rng(seed)
    points = np.clip(rng.standard_t(2, (1500, 2)) / 50, -1.5, 1.5)
    settings = {"metric": metric, "groups": rng.integers(1 + seed % 3, size=1500)}
    best = match_points(points, 3, **settings)
    edge = best.edges[[-1, 0, rng.integers(len(best.edges))][seed // 4]]
    worse = match_points(points, 3, known=KnownPairs(non_edges=[edge]), **settings)
    assert worse.verify()
    worse._problem = best._problem
    with pytest.raises(ValueError, match="negative slack"):
        worse.verify()


@pytest.mark.parametrize("still_barred", ["none", "named", "surveyed"])
@pytest.mark.parametrize("seed", range(8))
def test_an_overlooked_pair_is_found_among_many_twins(still_barred, seed):
    """Two nodes were kept from 300 twins beside them. One twin, at least, is then let through."""
    points = np.repeat([[0.0], [1.0], [50.0]], [2, 300, 400], axis=0)
    lucky = np.random.default_rng(seed).integers(2, 302)
    barred = [(node, twin) for node in (0, 1) for twin in range(2, 302)]
    surveyed = np.arange(302)
    rules = {"surveyed": surveyed} if still_barred == "surveyed" else {"non_edges": barred}
    worse = match_points(points, 2, known=KnownPairs(**rules))
    assert worse.verify()
    known = {
        "none": None,
        "named": KnownPairs(non_edges=[pair for pair in barred if pair[1] != lucky]),
        "surveyed": KnownPairs(surveyed=np.setdiff1d(surveyed, lucky)),
    }[still_barred]
    worse._problem = match_points(points, 2, known=known)._problem
    with pytest.raises(ValueError, match="negative slack"):
        worse.verify()


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "cityblock"])
@pytest.mark.parametrize("seed", range(4))
def test_a_partial_matching_that_could_grow_is_rejected(metric, seed):
    """Of two far points, each is the other's only partner."""
    points = np.random.default_rng(seed).normal(size=(1500, 2))
    points[[7, 900]] = [[9, seed], [9.001, seed]]
    settings = {"metric": metric, "caliper": 0.05, "partial": True}
    smaller = match_points(points, 1, known=KnownPairs(non_edges=[(7, 900)]), **settings)
    assert smaller.verify()
    problem = match_points(points, 1, **settings)._problem
    with pytest.raises(ValueError, match="negative slack"):
        verification._check_size(problem, smaller.certificate.maximality, [])


@pytest.mark.parametrize("b", [1, 2])
def test_tied_pairs_of_twins_are_not_checked_one_by_one(monkeypatch, b):
    counts, suspects = [], verification.suspects

    def counted(*arguments):
        for pairs in suspects(*arguments):
            counts.append(len(pairs))
            yield pairs

    monkeypatch.setattr(verification, "suspects", counted)
    assert match_points(np.repeat([[0.0], [1.0]], 1501, axis=0), b).verify()
    assert 0 < sum(counts) < 30_000


@pytest.mark.parametrize("b", [1, 2, 5])
def test_the_reduction_never_searches_the_graph_itself(monkeypatch, b):
    points = np.random.default_rng(b).standard_normal((601, 2))
    direct = match_points(points, b)
    monkeypatch.delattr("netinfer.matching.restricted.Forest")
    reduced = match_points(points, b, method="reduction")
    assert reduced.verify()
    assert len(reduced.certificate.parents) > 1
    assert reduced.weight == pytest.approx(direct.weight, rel=1e-12)
