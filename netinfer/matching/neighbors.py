"""Each point's cheapest partners, by the scan that the solver uses."""

import numpy as np

from _netinfer.matching.graph import Graph
from _netinfer.matching.selection import HIGHEST_LIMIT, Rules, Selection
from netinfer.core.types import Floats, Integers
from netinfer.matching.costs import PairCosts
from netinfer.matching.problem import EXACT_LIMIT, unit_for
from netinfer.matching.scanners import scanner_for


def cheapest_partners(
    costs: PairCosts,
    count: int,
    *,
    potentials: Floats | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
) -> tuple[Integers, Floats]:
    """For each node, or each of a first side, up to `count` pairs and their costs.

    They are those of least cost, net of the partner's potential. The pairs go by the caller's rows.
    They are sorted by their first node, and then by that net cost.
    """
    vertices, scanner = costs.vertices, scanner_for(costs, n_jobs, progress)
    nodes = vertices.rows[scanner.order]
    offered = np.zeros(len(nodes)) if potentials is None else potentials[nodes]
    unit = unit_for(max(scanner.highest, -scanner.lowest, np.abs(offered).max()))
    rows = np.arange(vertices.space.sides[0].stop, dtype=np.int32)
    nothing, uncovered = Graph(len(nodes) + 1, [], unit), np.zeros(len(nodes), dtype=np.uint8)
    selection = Selection(
        Rules(nothing, vertices.partners, uncovered, np.inf, np.inf, unit),
        nothing,
        rows,
        np.full_like(rows, min(count, len(nodes))),
        np.full(len(rows), HIGHEST_LIMIT),
        2 * np.rint(np.clip(offered / unit, -EXACT_LIMIT, EXACT_LIMIT)).astype(np.int64),
    )
    scanner.scan(selection, rows, unit)
    pairs, values = selection.found()
    del selection  # It is the largest thing here.
    order = np.lexsort((values - offered[pairs[:, 1]], nodes[pairs[:, 0]]))
    return nodes[pairs[order]], values[order]
