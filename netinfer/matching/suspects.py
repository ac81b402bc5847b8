"""For the checker: the pairs of points that are near enough to have negative slack.

Like the checker, this uses none of the solver's code. It halves the points into blocks, skips two
blocks if their boxes are too far apart, and settles the rest with one matrix product or, if the
norm is not Euclidean, with SciPy's distances.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from netinfer.core.types import Booleans, Floats, Integers
from netinfer.matching.costs import PointCosts
from netinfer.matching.problem import EXACT_LIMIT

_BLOCK_SIZE, _RUN_SIZE, _SAMPLE_SIZE = 256, 1024, 32
_PAIRS_PER_BATCH, _FEW_TWINS = 2**16, 32


def suspects(
    costs: PointCosts,
    unit: float | None,
    caliper: float,
    totals: Integers,
    blossoms: Integers,
    shared: Callable[[Integers, Integers], Integers],
    roles: Integers,
    n_exceptions: int,
) -> Iterator[Integers]:
    """Batches with every pair whose rounded cost is under its charge, or with twins of that pair.

    The charge is both ends' `totals`, less twice the duals `shared` by a run of `blossoms`. Nodes
    with equal `roles` may have the same partners, but for up to `n_exceptions` pairs of each node.
    With no `unit`, every pair within the caliper costs nothing.
    """
    order = np.arange(len(totals))
    starts = np.array([*_halve(costs, order, 0, len(order))])
    stops = np.append(starts[1:], len(order))
    # Among so many twins, one makes an ordinary pair with any other node.
    is_needed = _count_twins_before(costs, order, [totals, blossoms, roles]) < n_exceptions + 2
    has_needed = np.logical_or.reduceat(is_needed, starts)
    totals, blossoms = totals[order], blossoms[order]
    (lower, first), (upper, last) = (
        (extreme.reduceat(costs.points[order], starts), extreme.reduceat(blossoms, starts))
        for extreme in (np.minimum, np.maximum)
    )
    highest, partners = np.maximum.reduceat(totals, starts), costs.vertices.partners
    loss = 0 if costs.loss is None else costs.loss.amount
    rounding = (costs.points.shape[1] + 8) * 2.0**-50
    within = (_Lifted if costs.norm == 2 else _Plain)(costs, order, rounding).within

    def reach(charges: Integers) -> Floats:
        """Over the cap on costs, a charge reaches any pair."""
        if unit is None:
            return np.where(charges > 0, np.inf, -np.inf)
        return np.where(charges > 2 * EXACT_LIMIT, np.inf, charges * (unit / 2) + (unit + loss))

    batch: list[Integers] = []
    for block in np.flatnonzero(has_needed):
        start, stop = starts[block], stops[block]
        others = np.flatnonzero(
            has_needed & (stops > max(start, partners[start, 0])) & (starts < partners[stop - 1, 1])
        )
        gaps = np.maximum(lower[others] - upper[block], lower[block] - upper[others]).clip(0)
        gaps = np.linalg.norm(gaps, costs.norm, axis=1) * (1 - rounding)
        common = shared(
            np.minimum(first[others], first[block]), np.maximum(last[others], last[block])
        )
        farthest = np.minimum(reach(highest[block] + highest[others] - 2 * common), caliper)
        others = others[(gaps if costs.take_root else np.square(gaps)) <= farthest]
        rows, below = slice(start, stop), totals[start:stop] - highest[block]
        for columns in _runs(starts[others].tolist(), stops[others].tolist()):
            homes = blossoms[columns]
            common = shared(np.minimum(homes, first[block]), np.maximum(homes, last[block]))
            # The rows' highest total moves to the columns in integers, so that huge duals cancel.
            charges = totals[columns] + highest[block] - 2 * common
            if unit is None:
                is_near = below[:, None] + charges > 0
            else:
                is_near = within(rows, columns, below * (unit / 2), reach(charges))
            if caliper < np.inf:
                calipers = np.full(len(homes), caliper * (1 + rounding))
                is_near &= within(rows, columns, np.zeros(len(below)), calipers)
            lines, at = np.divmod(np.flatnonzero(is_near), len(homes))
            pairs = np.column_stack([lines + start, at + columns.start])
            is_kept = (pairs[:, 0] < pairs[:, 1]) & is_needed[pairs[:, 0]] & is_needed[pairs[:, 1]]
            batch.append(order[pairs[is_kept]])
            if sum(map(len, batch)) > _PAIRS_PER_BATCH:
                yield np.vstack(batch)
                batch = []
    if batch:
        yield np.vstack(batch)


def _count_twins_before(costs: PointCosts, order: Integers, marks: list[Integers]) -> Integers:
    """For each node in `order`, how many earlier ones have the same marks and the same costs."""
    counts = np.zeros(len(order), dtype=np.int64)
    if costs.loss is not None:
        return counts
    # Sorting whole rows is slow, and a few twins do no harm. So only common duals are looked into.
    totals = marks[0][order]
    values, n_alike = np.unique(totals, return_counts=True)
    at = np.flatnonzero(np.isin(totals, values[n_alike > _FEW_TWINS]))
    nodes = order[at]
    spreads = [] if costs.spreads is None else [costs.spreads[nodes]]
    keys = [*costs.points[nodes].T, *spreads, *(each.codes[nodes] for each in costs.categories)]
    keys += [each[nodes] for each in marks]
    ranked, places = np.lexsort(keys), np.arange(len(at))
    is_first = np.any([np.diff(key[ranked]) != 0 for key in keys], axis=0)
    counts[at[ranked[1:]]] = places[1:] - np.maximum.accumulate(places[1:] * is_first)
    return counts


def _runs(starts: list[int], stops: list[int]) -> Iterator[slice]:
    """The blocks, with neighbours joined as long as their products stay in the cache."""
    first = 0
    for last, stop in enumerate(stops):
        if starts[last + 1 : last + 2] != [stop] or stop - starts[first] >= _RUN_SIZE:
            yield slice(starts[first], stop)
            first = last + 1


def _halve(costs: PointCosts, order: Integers, start: int, stop: int) -> Iterator[int]:
    """Put nearby points together in `order`, each within its cell. Yield where blocks start."""
    if stop - start <= _BLOCK_SIZE:
        yield start
        return
    cells, middle, own = costs.vertices.cells, (start + stop) // 2, order[start:stop]
    if cells[start] == cells[stop - 1]:
        sample = costs.points[own[:: len(own) // _SAMPLE_SIZE]]
        keys = costs.points[own, np.ptp(sample, axis=0).argmax()]
        own[:] = own[np.argpartition(keys, middle - start)]
    else:
        bounds = np.searchsorted(cells, cells[middle] + np.arange(2))
        middle = min(bounds[(start < bounds) & (bounds < stop)], key=lambda at: abs(at - middle))
    yield from _halve(costs, order, start, middle)
    yield from _halve(costs, order, middle, stop)


class _Plain:
    """Distances as the costs define them."""

    def __init__(self, costs: PointCosts, order: Integers, rounding: float) -> None:
        self.costs, self.rounding = replace(costs, points=costs.points[order]), rounding

    def within(self, rows: slice, columns: slice, of_rows: Floats, of_columns: Floats) -> Booleans:
        """At least the pairs that cost no more than `of_rows + of_columns`."""
        own, others = (each + self.rounding * np.abs(each) for each in (of_rows, of_columns))
        return self.costs.block(np.arange(rows.start, rows.stop), columns) <= own[:, None] + others


class _Lifted:
    """Points with more coordinates, so that a product is a squared distance less its allowance."""

    def __init__(self, costs: PointCosts, order: Integers, rounding: float) -> None:
        self.costs, self.order, self.rounding = costs, order, rounding
        points = costs.points[order]
        points -= np.median(points[:: len(points) // _SAMPLE_SIZE + 1], axis=0)
        self.lengths = np.einsum("ij,ij->i", points, points)
        self.lengths += 0 if costs.spreads is None else costs.spreads[order]
        self.lengths *= 1 - self.rounding
        self.table = np.column_stack([points, np.ones((len(points), 3))])

    def within(self, rows: slice, columns: slice, of_rows: Floats, of_columns: Floats) -> Booleans:
        """At least the pairs that cost no more than `of_rows + of_columns`."""
        is_open = of_columns == np.inf
        own = -2 * self._lift(rows, of_rows)
        others = self._lift(columns, np.where(is_open, 0, of_columns))
        own[:, -2:] = own[:, :-3:-1] / -2
        excess = own @ others.T
        for category in self.costs.categories:
            added = category.distances(self.order[rows, None], self.order[columns])
            excess += added * (1 - self.rounding)
        is_near: Booleans = excess <= 0
        is_near[:, is_open] = True
        is_near[:, of_columns < 0] = False
        return is_near

    def _lift(self, rows: slice, allowed: Floats) -> Floats:
        # A root is under a + b only if its square is under a² + 2ab + b².
        part = np.square(allowed) if self.costs.take_root else allowed
        self.table[rows, -3] = allowed * self.costs.take_root
        self.table[rows, -1] = self.lengths[rows] - part - self.rounding * np.abs(part)
        return self.table[rows]
