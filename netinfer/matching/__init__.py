"""Exact b-matching.

`graphs` and `points` are the front ends. They read their input (`forms` and `weights`, `features`
and `metrics`) into a `Problem` over some `costs`, on `vertices` that make a directed or two-mode
network an undirected one. `solver` chooses how finely to round, and runs the compiled search on the
edges of a sparse graph, on the `candidates` that `pricing` gathers through `scanners`, or on the
gadget of `reduction`. Its duals come from `warm_start` or, where that stalls, an `auction` or a
`thinning`. `verification` checks the `certificate` of a `result` with none of that code.
`distribution`, `neighbors` and `transformer` build on the front ends.

`match_blocks`, `match_mapped_points` and `match_points_with_loss` serve netinfer's learners, and
are not public.
"""

from netinfer.matching.graphs import (
    assign,
    match_blocks,
    max_weight_b_matching,
    min_weight_b_matching,
)
from netinfer.matching.points import (
    b_matching_graph,
    match_between,
    match_mapped_points,
    match_points,
    match_points_with_loss,
)
from netinfer.matching.result import Matching

__all__ = [
    "Matching",
    "assign",
    "b_matching_graph",
    "match_between",
    "match_blocks",
    "match_mapped_points",
    "match_points",
    "match_points_with_loss",
    "max_weight_b_matching",
    "min_weight_b_matching",
]
