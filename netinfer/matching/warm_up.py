"""Dual ascent, which leaves the search little to do."""

from collections.abc import Sequence

import numpy as np

from _netinfer.matching.ascent import Ascent
from _netinfer.matching.duals import cheapest_duals
from netinfer.core.types import Floats, Indices, Integers
from netinfer.matching.problem import EXACT_LIMIT
from netinfer.matching.solution import EdgeList

_SAMPLE_SIZE = 1024
# Costs this close, for their size, are the same but for the arithmetic that made them.
_ROUNDING = 2.0**-40
_GRID_TOLERANCE = 1e-3
_FINAL_STEPS = (1,) * 4


def first_duals(edges: EdgeList, targets: Indices, unit: float) -> Integers:
    """Duals that leave no reduced cost negative. A spare vertex of no fixed degree has none."""
    duals = cheapest_duals(len(targets), edges, unit)
    duals[-1] *= targets[-1] >= 0
    return duals


def warm_up(
    edges: EdgeList, targets: Indices, duals: Integers, unit: float, steps: Sequence[float]
) -> tuple[Integers, int]:
    """Better duals, from one sweep for each step, and about how many degree violations remain."""
    duals, n_violations = _ascend(edges, targets, duals, unit, steps)
    if not (spacing := spacing_of(edges[1], unit)):
        return duals, n_violations
    sample = _sample(edges[1], unit)
    levels = (sample - sample[0]) / spacing
    # Values such as 1/2, 1/3 and 1/4 have duals off the grid of their least gap.
    if (error := np.abs(levels - np.rint(levels)).max()) < _GRID_TOLERANCE:
        duals = _restore_ties(edges, targets, duals, unit, spacing)
        if error:  # Tenths, say, are evenly spaced only before they are rounded.
            duals = _ascend(edges, targets, duals, unit, _FINAL_STEPS)[0]
    return duals, n_violations


def spacing_of(costs: Floats, unit: float) -> float:
    """If the costs take few values, the least gap between two, in half units. Otherwise 0."""
    sample = _sample(costs, unit)
    gaps = sample[1:] - sample[:-1]
    gaps = gaps[gaps > _ROUNDING * np.abs(sample[1:])]
    if len(gaps) >= len(sample) / 2:
        return 0.0
    return float(gaps.min()) if len(gaps) else 2.0


def _sample(costs: Floats, unit: float) -> Floats:
    """Some of the costs, in half units and in order."""
    sample = costs[:: len(costs) // _SAMPLE_SIZE + 1]
    rounded: Floats = 2 * np.sort(np.rint(np.minimum(sample, unit * EXACT_LIMIT) / unit))
    return rounded


def _ascend(
    edges: EdgeList, targets: Indices, duals: Integers, unit: float, steps: Sequence[float]
) -> tuple[Integers, int]:
    ascent = Ascent(edges, targets, duals, unit)
    for step in steps:
        if (n_violations := ascent.sweep(step)) == 0:
            break
    return ascent.duals(), n_violations


def _restore_ties(
    edges: EdgeList, targets: Indices, duals: Integers, unit: float, spacing: float
) -> Integers:
    """Where costs lie on a grid, round the duals to one that suits it.

    The ascent leaves tied edges nearly tight, each by a different amount. One tree would then
    swallow them all before the next could move, and do so again after every augmentation. With
    exact ties the trees grow side by side, and meet while they are small.
    """
    grid = 2 * max(1, round(spacing / 4))  # Half of the spacing, since an edge has two ends.
    origin = first_duals(edges, targets, unit)
    rounded: Integers = origin + (duals - origin + grid // 2) // grid * grid
    return rounded
