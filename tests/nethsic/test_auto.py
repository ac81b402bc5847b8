"""The default model, against its definition."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from netinfer import KnownPairs, NetHSIC, dependence_test, max_weight_b_matching

RANDOM = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.normal(40, 9, 60),
        "sex": RANDOM.integers(1, 3, 60),
        "team": RANDOM.choice(list("abcde"), 60),
        "wealth": RANDOM.lognormal(0, 1.5, 60),
        "staff": RANDOM.geometric(0.2, 60) ** 2,
    }
)
FIRST, SECOND = np.triu_indices(60, 1)
PROFILES = RANDOM.standard_normal((60, 40)) + 3 * RANDOM.standard_normal((60, 1))


def scores_of(X, **options):
    network = NetHSIC("all", **options).fit(X).network_
    assert (np.diff(network.scores) <= 0).all()
    return network.scores[np.lexsort(network.edges.T[::-1])] * (len(network.nodes) - 1) ** 2


def tempered(cells):
    low, high = np.sort(cells)[[3, -4]]
    clipped = cells.clip(low - 1.25 * (high - low), high + 1.25 * (high - low))
    usual = cells[cells == clipped]
    return (clipped - usual.mean()) / usual.std() + np.arcsinh((cells - clipped) / usual.std())


def likeness(*columns):
    total = 0
    for cells in (PEOPLE[name].to_numpy() for name in columns):
        if cells.dtype == object:
            gaps = 1.0 * (cells[FIRST] != cells[SECOND])
            gaps /= gaps.mean()
        else:
            scores = tempered(cells)
            gaps = (scores[FIRST] - scores[SECOND]) ** 2 * 59 / 120
        total = total + gaps * np.mean(cells[:, None] != cells) ** 2
    return stats.zscore(-np.log(total / total.mean() + 0.05))


def size(*columns):
    sizes = stats.norm.ppf((stats.rankdata(PEOPLE[list(columns)], axis=0) - 0.5) / 60).sum(axis=1)
    return stats.zscore(sizes[FIRST] + sizes[SECOND])


def test_an_ordinary_table_is_scored_by_likeness_plus_size():
    expected = likeness("age", "sex", "team") + size("wealth", "staff")
    np.testing.assert_allclose(scores_of(PEOPLE), expected, atol=1e-9)
    model = NetHSIC().fit(PEOPLE)
    assert list(model.roles_.values()) == ["likeness"] * 3 + ["size"] * 2
    assert "  size (large nodes link more): 'wealth', 'staff'" in model.summary()


def test_roles_and_hubs_override_what_was_assumed():
    roles = {"sex": "contrast", "staff": "likeness", "age": "size"}
    expected = likeness("team", "staff") - likeness("sex") - size("age", "wealth")
    np.testing.assert_allclose(
        scores_of(PEOPLE, column_roles=roles, hubs="low"), expected, atol=1e-9
    )
    np.testing.assert_allclose(
        scores_of(PEOPLE, column_roles="likeness"), likeness(*PEOPLE), atol=1e-9
    )
    expected = likeness("team") + size("age")
    np.testing.assert_allclose(scores_of(PEOPLE[["age", "team"]], hubs="high"), expected, atol=1e-9)


def test_units_and_the_way_a_binary_column_is_written_change_nothing():
    other = PEOPLE.assign(age=PEOPLE["age"] * 12 - 1e3, sex=PEOPLE["sex"].map({1: "f", 2: "m"}))
    np.testing.assert_allclose(scores_of(other), scores_of(PEOPLE), atol=1e-9)


def agreement_without_node_0(table, other):
    kept = FIRST > 0
    return np.corrcoef(scores_of(table)[kept], scores_of(other)[kept])[0, 1]


@pytest.mark.parametrize(
    ("column", "value"),
    [("age", 999), ("age", -999), ("wealth", -1), ("joined", pd.Timestamp("1900"))],
)
def test_one_slip_leaves_the_roles_and_the_other_nodes_alone(column, value):
    table = PEOPLE.assign(joined=pd.date_range("2020", periods=60, freq="W"))
    table.loc[1, "age"] = np.nan
    slipped = table.copy()
    slipped.loc[0, column] = value
    assert NetHSIC().fit(slipped).roles_ == NetHSIC().fit(table).roles_
    assert agreement_without_node_0(table, slipped) > 0.98


def test_one_slip_leaves_its_column_in_the_profile():
    table, slipped = PROFILES + 20, PROFILES + 20
    slipped[0, 3] = 999
    assert set(NetHSIC().fit(slipped).roles_.values()) == {"profile"}
    assert agreement_without_node_0(table, slipped) > 0.98


def test_a_row_with_blanks_may_be_on_any_scale():
    table = pd.DataFrame(PROFILES).mask(np.eye(60, 40, dtype=bool))
    scaled = table.mul(np.logspace(0, 3, 60), axis=0)
    np.testing.assert_allclose(scores_of(scaled), scores_of(table), atol=1e-8)


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("table", [PROFILES, 1.0 * (RANDOM.random((60, 300)) < 0.03)])
def test_a_wide_table_is_scored_by_how_far_a_squared_correlation_stands_out(form, table):
    squares = np.corrcoef(table[:, table.std(axis=0) > 0]) ** 2
    np.fill_diagonal(squares, np.nan)
    variances = np.nanvar(squares, axis=1)
    variances = (60 * variances + 30 * variances.mean()) / 90
    z = (squares - np.nanmean(squares, axis=1)[:, None]) / np.sqrt(variances)[:, None]
    expected = stats.zscore((z * abs(z) + (z * abs(z)).T)[FIRST, SECOND])
    np.testing.assert_allclose(scores_of(form(table)), expected, atol=1e-8)


def test_opposite_profiles_are_linked_despite_blanks_and_other_columns():
    table = pd.DataFrame(PROFILES).assign(length=np.linspace(1e3, 1e4, 60), strand=["+", "-"] * 30)
    table.iloc[7, :40] = -table.iloc[3, :40]
    table.iloc[7, :4] = table.iloc[20, 5:40] = np.nan
    model = NetHSIC().fit(table)
    assert model.network_.edges[0].tolist() == [3, 7]
    assert list(model.roles_.values()) == ["profile"] * 40 + ["likeness"] * 2


def test_many_columns_in_different_units_are_no_profile():
    assert set(NetHSIC().fit(PROFILES * np.logspace(0, 6, 40)).roles_.values()) == {"likeness"}


def test_a_kernel_of_the_users_gives_the_likeness():
    gram = np.tanh(PROFILES[:, :3] @ PROFILES[:, :3].T)  # It is not positive semidefinite.
    distances = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram)[FIRST, SECOND]
    scores = scores_of(gram, attribute_kernel="precomputed")
    assert np.diff(distances[np.argsort(-scores)]).min() > -1e-9


@pytest.mark.parametrize("X", [PEOPLE, PROFILES])
def test_degree_limits_pass_over_full_nodes_and_known_pairs(X):
    known = KnownPairs([(0, 1)], [(2, 3)], surveyed=[4, 5, 6])
    expected, degrees = [[0, 1]], np.bincount([0, 1], minlength=60)
    for pair in NetHSIC("all").fit(X, known).network_.edges[1:].tolist():
        if degrees[pair].max() < 3:
            expected.append(pair)
            degrees[pair] += 1
    assert NetHSIC(80, max_degree=3).fit(X, known).network_.edges.tolist() == expected[:80]


@pytest.mark.parametrize("search", ["forward", "swap", "anneal"])
def test_filling_every_degree_is_exact(search):
    table = PEOPLE[:6].assign(wealth=[1, 2, 3, 4, 5, 90])
    scores = dict(zip(combinations(range(6), 2), scores_of(table), strict=True))
    best = max(
        sum(map(scores.get, edges))
        for edges in combinations(scores, 6)
        if np.bincount(np.ravel(edges)).max() == 2
    )
    assert NetHSIC(6, max_degree=2, search=search).fit(table).hsic_ == pytest.approx(best / 25)


def test_exchanges_improve_on_greed_under_degree_limits():
    greedy, annealed = (
        NetHSIC(55, max_degree=2, search=search, random_state=0).fit(PEOPLE)
        for search in ("forward", "anneal")
    )
    assert annealed.hsic_ > greedy.hsic_
    assert annealed.network_.degrees.max() == 2


def test_the_test_of_a_given_network_against_permuting_by_hand():
    scores = np.zeros((60, 60))
    scores[FIRST, SECOND] = scores[SECOND, FIRST] = scores_of(PEOPLE)
    edges = np.column_stack([FIRST, SECOND])[::29]
    random = np.random.default_rng(0)
    null = [scores[tuple(random.permutation(60)[edges].T)].sum() for _ in range(2000)]
    result = dependence_test(NetHSIC(), PEOPLE, network=edges, random_state=0)
    assert result.statistic == pytest.approx(scores[tuple(edges.T)].sum() / 59**2)
    assert result.pvalue == pytest.approx(np.mean(null >= scores[tuple(edges.T)].sum()), abs=0.05)


def test_significance_tells_shared_profiles_from_noise():
    random = np.random.default_rng(1)
    noise = random.standard_normal((40, 50))
    modules = noise + 2 * random.standard_normal((8, 50)).repeat(5, axis=0)
    assert len(NetHSIC("significance", random_state=0).fit(noise).network_.edges) == 0
    edges = NetHSIC("significance", random_state=0).fit(modules).network_.edges
    assert len(edges) > 40
    assert np.mean(edges[:, 0] // 5 == edges[:, 1] // 5) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column_roles": {"age": "big"}}, "Unknown role 'big'"),
        ({"column_roles": {"team": "size"}}, "'team' is no column of plain numbers"),
        ({"column_roles": {"height": "size"}}, "no column 'height'"),
        ({"column_roles": {"age": "profile"}}, "at least three columns"),
        ({"column_roles": "size", "node_kernel": "degree"}, "auto kernel only"),
        ({"hubs": "high", "column_roles": "likeness"}, "needs columns of numbers"),
    ],
)
def test_bad_roles_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        NetHSIC(**options).fit(PEOPLE)


@pytest.mark.parametrize("columns", [["wealth", "staff"], ["age", "wealth"]])
def test_sizes_are_left_out_of_a_matching_that_fills_every_degree(columns):
    table = PEOPLE[columns]
    gains = NetHSIC(len(FIRST)).fit(table).network_
    weights = sparse.coo_array((gains.scores + 99, gains.edges.T), (60, 60))
    best = max_weight_b_matching(weights.tocsr(), 4)
    network = NetHSIC(max_degree=4).fit(table).network_
    assert network.scores.sum() == pytest.approx(best.weight - 99 * 120, abs=1e-9)
