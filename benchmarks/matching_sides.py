"""Random two-mode, directed, grouped and partial problems, and their optima by HiGHS."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.spatial.distance import cdist

from netinfer import (
    InfeasibleError,
    KnownPairs,
    assign,
    match_between,
    match_points,
    min_weight_b_matching,
)

KINDS = ("assign", "between", "directed", "within")


def optimum_by_highs(costs, lower, upper, forced, *, has_sides, largest=False):
    """The size and cost of the best matching, or None. A cost of NaN rules its pair out.

    With two sides, the bounds list the rows and then the columns.
    """
    first, second = np.nonzero(~np.isnan(costs) if has_sides else np.triu(~np.isnan(costs), 1))
    if (forced & np.isnan(costs)).any():
        return None
    if len(first) == 0:
        return None if lower.any() else (0, 0)
    ends = np.r_[first, second + has_sides * len(costs)]
    incidence = sparse.coo_array(
        (np.ones(len(ends)), (ends, np.tile(np.arange(len(first)), 2))), (len(upper), len(first))
    )
    constraints = [LinearConstraint(incidence, lower, upper)]
    ones, bounds = np.ones(len(first)), (1 * forced[first, second], 1)
    solve = partial(milp, integrality=1, bounds=bounds, options={"mip_rel_gap": 0})
    result = solve(-ones * largest, constraints=constraints)
    if not result.success:
        return None
    if largest:
        constraints.append(LinearConstraint(ones, round(-result.fun), np.inf))
    result = solve(costs[first, second], constraints=constraints)
    return round(result.x.sum()), result.fun


def some_degrees(rng, count, most):
    if rng.random() < 0.6:
        return np.full(count, rng.integers(1, most + 1))
    return rng.integers(most + 1, size=count)


def some_known(rng, costs, kind):
    """Known pairs, in which a second side is numbered on from the first. It edits `costs`."""
    forced = np.zeros(costs.shape, dtype=bool)
    if rng.random() < 0.6:
        return None, forced
    n_rows, n_columns = costs.shape
    offset = n_rows * (kind in ("assign", "between"))
    draws = np.where(np.isnan(costs), np.nan, rng.random(costs.shape))
    if kind == "within":
        draws[np.tril_indices(n_rows)] = np.nan
    forced, forbidden = draws < 0.5 / max(costs.shape), draws > 0.9
    surveyed = rng.random(offset + n_columns) < rng.choice([0, 0.3])
    respondents = rng.random(offset + n_columns) < rng.choice([0, 0.15])
    ruled_out = forbidden | np.outer(surveyed[:n_rows], surveyed[offset:])
    ruled_out |= respondents[:n_rows, None] | (respondents[offset:] & (kind != "directed"))
    costs[ruled_out & ~forced] = np.nan
    edges, non_edges = (np.argwhere(each) + np.array([0, offset]) for each in (forced, forbidden))
    return KnownPairs(edges, non_edges, surveyed.nonzero()[0], respondents.nonzero()[0]), forced


def random_costs(rng, shape):
    """Costs with many zeros and equals, or floats of either sign, and NaN for forbidden pairs."""
    costs = rng.integers(-1, 3, shape) * 1.0 if rng.random() < 0.5 else rng.standard_normal(shape)
    costs[rng.random(shape) < rng.choice([0, 0.2, 0.7])] = np.nan
    return costs


def random_distances(rng, first, second, is_one_table):
    """Two tables of points, the options to match them with, and the costs that those imply."""
    width, grid = rng.choice([1, 2, 5, 9]), rng.choice([1, 1000])
    points = np.rint(grid * rng.standard_normal((first + second, width)))
    groups = rng.integers(rng.choice([1, 1, 2, 5]), size=first + second)
    across = slice(0, first) if is_one_table else slice(first, None)
    metric = str(rng.choice(["sqeuclidean", "euclidean", "cityblock", "chebyshev", "hamming"]))
    costs = cdist(points[:first], points[across], metric)
    caliper = None
    if rng.random() < 0.5:
        caliper = np.quantile(costs, rng.choice([0.05, 0.3, 0.8]), method="lower")
        costs[costs > caliper] = np.nan
    costs[groups[:first, None] != groups[across]] = np.nan
    frame = pd.DataFrame(points).assign(group=groups)
    options = {"metric": metric, "caliper": caliper, "groups": "group"}
    return frame[:first], frame[first:], options, costs


def random_instance(rng, kind, most_nodes):
    """A call to make, and one that gives its optimum."""
    n_rows, n_columns = rng.integers(2, most_nodes, size=2)
    is_partial = bool(rng.random() < 0.6) and kind != "directed"
    b = some_degrees(rng, n_rows, rng.choice([1, 3]))
    lower, upper = b * (not is_partial), b
    if kind in ("assign", "between"):
        capacity = some_degrees(rng, n_columns, rng.choice([1, 3, 50]))
        min_load = np.minimum(capacity, rng.random(n_columns) < rng.choice([0, 0, 0.2]))
        options = {"capacity": capacity, "min_load": min_load, "partial": is_partial}
        lower, upper = np.r_[lower, min_load], np.r_[upper, capacity]
    if kind == "assign":
        costs = random_costs(rng, (n_rows, n_columns))
        options["maximize"] = bool(rng.random() < 0.3)
        given = np.nan_to_num(-costs if options["maximize"] else costs, nan=np.inf)
        call = partial(assign, pd.DataFrame(given, columns=n_rows + np.arange(n_columns)))
    elif kind == "directed":
        costs = random_costs(rng, (n_rows, n_rows))
        is_stored = ~np.isnan(costs)
        given = sparse.coo_array((costs[is_stored], is_stored.nonzero()), costs.shape)
        call = partial(min_weight_b_matching, costs.copy() if is_stored.all() else given)
        np.fill_diagonal(costs, np.nan)
        b = np.column_stack([b, rng.permutation(b)])
        least = None if rng.random() < 0.6 else rng.integers(b + 1)
        options = {"directed": True, "min_degree": least}
        lower, upper = (b if least is None else least).T.ravel(), b.T.ravel()
    else:
        X, Y, more, costs = random_distances(rng, n_rows, n_columns, kind == "within")
        if kind == "within":
            call, options = partial(match_points, X), {"partial": is_partial, "min_degree": lower}
        else:
            call = partial(match_between, X, Y)
        options |= more
    known, forced = some_known(rng, costs, kind)
    oracle = partial(optimum_by_highs, costs, lower, upper, forced, has_sides=kind != "within")
    return partial(call, b, known=known, **options), partial(oracle, largest=is_partial)


def check(seed, kind, most_nodes=12, *, compare=True):
    """Solve and check one instance, and say how it ended."""
    call, oracle = random_instance(np.random.default_rng(seed), kind, most_nodes)
    try:
        matching = call()
    except InfeasibleError as error:
        at_fault = error.nodes
    else:
        assert matching.verify()
        if not compare:
            return "verified"
        size, cost = oracle()
        sign = -1 if call.keywords.get("maximize") else 1
        assert np.isclose(sign * matching.weight, cost, rtol=1e-7, atol=1e-5)
        assert len(matching.edges) == size or not call.keywords.get("partial")
        return "verified, and HiGHS agrees"
    assert at_fault
    if not compare and kind == "within":
        return "infeasible"  # HiGHS can take many minutes over odd cycles.
    assert oracle() is None
    return "infeasible, and HiGHS agrees"
