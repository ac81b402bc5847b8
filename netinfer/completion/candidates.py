"""Lists of the pairs that are likelier than most to be edges."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from netinfer.completion.attributes import AttributeModel
from netinfer.completion.evidence import EvidenceSource
from netinfer.completion.features.base import Graph
from netinfer.completion.features.paths import first_steps
from netinfer.completion.geometry import ranks_of
from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.threads import in_threads
from netinfer.core.types import Integers

#: Some rows of a symmetric sparse matrix that marks pairs. The whole may be too large to hold.
Pattern: TypeAlias = Callable[[slice], Any]

_PER_NODE = 40
_ROWS_AT_ONCE = 4096


def likely_pairs(
    source: EvidenceSource, known: KnownRows, model: AttributeModel | None, n_threads: int
) -> list[Integers]:
    """The keys of pairs with short paths, with similar attributes, and with hubs at both ends."""
    patterns = _patterns(source, Graph(known), model, n_threads)
    return [np.concatenate([*_keys(known.space, pattern, n_threads)]) for pattern in patterns]


def candidate_keys(
    source: EvidenceSource, known: KnownRows, model: AttributeModel | None, n_threads: int
) -> Integers:
    """The unknown pairs that are worth scoring, where there are too many to score them all."""
    patterns = _patterns(source, Graph(known), model, n_threads)
    blocks = _keys(known.space, _union(*patterns), n_threads)
    return np.concatenate([keys[known.has_status(keys, np.nan)] for keys in blocks])


def _union(first: Pattern, *others: Pattern) -> Pattern:
    return lambda rows: sum((each(rows) for each in others), first(rows))


def _keys(space: PairSpace, pattern: Pattern, n_threads: int) -> Iterator[Integers]:
    """A block at a time: sorted, and both ways round if pairs have directions."""

    def from_row(start: int) -> Integers:
        first, second = pattern(slice(start, start + _ROWS_AT_ONCE)).nonzero()
        first = first + start
        is_pair = space.allows(first, second) & (space.directed | (first < second))
        return np.sort(space.keys(np.column_stack([first[is_pair], second[is_pair]])))

    return in_threads(from_row, range(0, space.n_nodes, _ROWS_AT_ONCE), n_threads)


def _patterns(
    source: EvidenceSource, graph: Graph, model: AttributeModel | None, n_threads: int
) -> Iterator[Pattern]:
    space, links = graph.space, graph.links
    budget = max(4_000_000, 4 * _PER_NODE * space.n_nodes)

    def listed(pairs: Integers) -> Pattern:
        marks = sparse.csr_array(
            (np.ones(len(pairs), bool), pairs.T.astype(np.int32, copy=False)), links.shape
        )
        return sparse.csr_array(marks + marks.T).__getitem__

    def shares(least: int) -> Pattern:
        return lambda rows: first[rows] @ links >= least

    first = first_steps(graph, links)
    if space.n_first is not None and (first @ (links @ graph.degrees)).sum() <= budget:
        first = first @ links
    yield from map(shares, (1, 2, 4))
    if space.directed:
        yield links.__getitem__
    if source.likeness is not None:
        yield (near := source.likeness.links).__getitem__
        if graph.degrees[near.indices].sum() <= budget:
            yield lambda rows: near[rows] @ links + links[rows] @ near
    if model is not None:
        nearest = source.nearest(model, _PER_NODE, n_threads)
        yield listed(nearest)
        yield listed(nearest[ranks_of(nearest) < _PER_NODE // 4])
    count = int(np.sqrt(_PER_NODE * space.n_nodes) / 2)
    hubs = [
        side.start + np.argsort(-graph.degrees[side], kind="stable")[:count] for side in space.sides
    ]
    yield listed(np.reshape(np.meshgrid(*hubs), (2, -1)).T)
