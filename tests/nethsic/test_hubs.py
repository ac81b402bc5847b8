from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs, NetHSIC
from tests.nethsic import oracles
from tests.nethsic.strategies import as_tuples

by_degree = partial(NetHSIC, node_kernel="degree")
# One very low value, so that the objective alone would make the low nodes the hubs.
SKEWED = pd.DataFrame({"size": [-40.0, 1, 2, 3, 4, 5, 6, 7]}, index=list("abcdefgh"))


@pytest.mark.parametrize(("hubs", "sign"), [("high", 1), ("low", -1)])
@pytest.mark.parametrize("search", ["forward", "backward"])
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), n=st.integers(3, 25), power=st.sampled_from([1, 3, 7]))
def test_one_attribute_is_ranked_by_the_sum_of_its_ends(hubs, sign, search, seed, n, power):
    values = np.random.default_rng(seed).standard_normal(n) ** power
    edges = by_degree("all", hubs=hubs, search=search).fit(values[:, None]).network_.edges
    sums = sign * values[edges].sum(axis=1)
    assert np.diff(sums).max() <= 1e-9 * np.abs(values).max()


def test_the_reported_hsic_leaves_out_the_steering():
    model = by_degree(6, hubs="high", standardize=False).fit(SKEWED)
    gram = np.outer(SKEWED, SKEWED)
    expected = oracles.hsic(gram, as_tuples(model.network_.edges), "degree")
    assert model.hsic_ == pytest.approx(expected)


def test_a_logarithm_flips_the_objective_but_not_a_choice():
    sizes = np.exp(SKEWED)
    assert by_degree(6).fit(sizes).hubs_ == {"size": "high"}
    assert by_degree(6).fit(np.log(sizes)).hubs_ == {"size": "low"}
    for search in ("forward", "backward", "swap", "anneal"):
        assert by_degree(6, hubs="high", search=search).fit(np.log(sizes)).hubs_ == {"size": "high"}


def test_known_edges_decide_which_end_gets_the_hubs():
    known = KnownPairs([("g", "h"), ("f", "h")])
    assert by_degree(10).fit(SKEWED, known).hubs_ == {"size": "high"}
    assert by_degree(10).fit(-SKEWED, known).hubs_ == {"size": "low"}


def test_known_edges_decide_whatever_the_offset():
    known, model = KnownPairs([("g", "h")]), by_degree(10, standardize=False)
    for offset in (0, 1.7e9):
        assert model.fit(SKEWED + offset, known).hubs_ == {"size": "high"}


def test_the_summary_names_the_hubs_and_their_end():
    summary = " ".join(by_degree(6).fit(SKEWED).summary())
    assert "Hubs: 'a'" in summary
    assert "low size" in summary


def test_a_full_ranking_still_has_hubs():
    assert by_degree("all").fit(SKEWED).hubs_ == {"size": "low"}
