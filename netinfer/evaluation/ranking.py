"""A ranking that comes as a list of pairs, and so may not show all of its nodes."""

import warnings
from dataclasses import replace

import numpy as np

from netinfer.core.edge_table import EdgeTable
from netinfer.core.errors import list_some
from netinfer.core.labels import find_rows
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Labels
from netinfer.matching.forms import with_zeros


def join_ranking(
    ranked: EdgeTable, true: EdgeTable | None, labels: Labels | None, *, directed: bool = False
) -> tuple[Network, list[str]]:
    """The ranking among `labels`, or else the nodes of both tables; and what was done."""
    space, notes = ranked.own_space(directed=directed), []
    if labels is not None:
        partners = None if space.n_first is None else space.labels[space.n_first :]
        if partners is not None and {*partners} <= {*labels} - {*space.labels[: space.n_first]}:
            warnings.warn(
                "The table of nodes is taken as the first side, but it also lists the second: "
                f"{list_some(partners)}. If those are the same nodes, take them out of it.",
                stacklevel=2,
            )
        space = PairSpace.of(labels, partners, directed=space.directed)
    if true is not None and not ranked.has_every_node and (labels is None or space.n_first):
        space, others = _widened(space, true)
        if len(others):
            notes.append(
                f"Nodes that only the reference names, taken as unranked: {list_some(others)}."
            )
        advice = " If there are more, pass --nodes." if labels is None else ""
        notes.append(f"Scoring the {space.n_nodes:,} nodes that are named.{advice}")
    join = _with_ranks(ranked).join(space, "The ranking")
    return join.network(), [*notes, *join.describe()]


def _with_ranks(table: EdgeTable) -> EdgeTable:
    """The table as a ranking, in which a score of 0 or less is a low rank, not an absent edge."""
    if table.ranks is not None:  # Equal ranks tie, as equal scores do.
        return replace(table, weights=table.ranks) if table.weights is None else table
    weights = table.required_weights
    if weights is None or (table.is_filled is not None and not (weights < 0).any()):
        return table  # The zeros of such a matrix tie for last, unlisted.
    table = with_zeros(replace(table, weights=weights))
    scores = np.asarray(table.weights, dtype=np.float64)
    return replace(table, ranks=scores if table.are_distances else -scores)


def _widened(space: PairSpace, true: EdgeTable) -> tuple[PairSpace, Labels]:
    """The space with the nodes that only the reference names, and their labels."""
    if space.n_first is None:
        named = [true.nodes]
    elif true.is_second is not None:
        named = [true.nodes[~true.is_second], true.nodes[true.is_second]]
    else:
        is_new = np.maximum(*space.find(true.nodes)) < 0
        named = [true.nodes[np.unique(ends[is_new[ends]])] for ends in true.pairs.T]
    sides = [space.labels[side] for side in space.sides[: len(named)]]
    others = [new[find_rows(own, new) < 0] for own, new in zip(sides, named, strict=True)]
    if space.n_nodes and sum(map(len, others)) == len(true.nodes):
        raise ValueError(
            f"The ranking ({list_some(space.labels, 3)}) and the reference "
            f"({list_some(true.nodes, 3)}) have no label in common."
        )
    wider = (np.concatenate(parts, dtype=object) for parts in zip(sides, others, strict=True))
    return PairSpace.of(*wider, directed=space.directed), np.concatenate(others, dtype=object)
