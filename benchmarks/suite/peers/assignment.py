"""Other solvers of the assignment problem, in which each row takes b columns of its own."""

from contextlib import suppress
from multiprocessing import Pool
from multiprocessing import TimeoutError as TooSlow
from time import perf_counter

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..timing import best_time

# On some floats lapjv runs for minutes, and cannot be interrupted.
_PATIENCE = 10


def fastest_assignment_seconds(costs, b, least):
    """The best time of the solvers that come within rounding of the `least` cost."""
    times = []
    for solver in _pot, _lapjv, _scipy, _or_tools:
        with Pool(1) as pool, suppress(TooSlow):
            times.append(pool.apply_async(_seconds, (solver, costs, b, least)).get(_PATIENCE))
    return min(times)


def _seconds(solver, costs, b, least):
    if (solve := solver(costs, b)) is None:
        return np.inf
    start = perf_counter()
    cost, seconds = solve(), perf_counter() - start
    if not np.isclose(cost, least, rtol=1e-6):
        return np.inf
    return seconds if seconds > 2 else best_time(solve, budget=2)


def _scipy(costs, b):
    seats = np.repeat(costs, b, axis=0)
    return lambda: seats[linear_sum_assignment(seats)].sum()


def _pot(costs, b):
    import ot

    n_rows, n_columns = costs.shape
    supplies = np.append(np.full(n_rows, float(b)), n_columns - b * n_rows)
    padded = np.vstack([costs, np.zeros(n_columns)])
    return lambda: ot.emd2(supplies, np.ones(n_columns), padded, numItermax=10**9)


def _lapjv(costs, b):
    from lapjv import lapjv

    if costs.shape[0] != costs.shape[1]:
        return None
    return lambda: costs[np.arange(len(costs)), lapjv(costs, force_doubles=True)[0]].sum()


def _or_tools(costs, b):
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    (n_rows, n_columns), unit = costs.shape, np.abs(costs).max() / 2**36
    rows, columns = np.indices(costs.shape).reshape(2, -1)
    whole = np.rint(costs.ravel() / unit).astype(np.int64)
    supplies = np.r_[np.full(n_rows, b), np.full(n_columns, -1)]

    def solve():
        flow = SimpleMinCostFlow()
        flow.add_arcs_with_capacity_and_unit_cost(rows, columns + n_rows, 0 * rows + 1, whole)
        flow.set_nodes_supplies(np.arange(len(supplies)), supplies)
        flow.solve_max_flow_with_min_cost()
        return flow.optimal_cost() * unit

    return solve
