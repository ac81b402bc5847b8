"""Weighted samples of the known pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import NO_PAIRS, pairs_from_keys, positions_in
from netinfer.core.types import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Sample:
    """Known pairs and their outcomes. Each pair stands for `counts` pairs like it."""

    pairs: Integers
    linked: Booleans
    counts: Floats

    def __getitem__(self, which: Booleans | Integers) -> "Sample":
        return Sample(self.pairs[which], self.linked[which], self.counts[which])

    def __len__(self) -> int:
        return len(self.pairs)

    @staticmethod
    def of(pairs: Integers, linked: bool, counts: Floats | float = 1.0) -> "Sample":
        return Sample(pairs, np.full(len(pairs), linked), np.full(len(pairs), counts))

    @staticmethod
    def join(parts: Sequence["Sample"]) -> "Sample":
        fields = zip(*((part.pairs, part.linked, part.counts) for part in parts), strict=True)
        return Sample(*map(np.concatenate, fields))

    def weighted(self, by_node: Floats) -> "Sample":
        """Each pair's count times the weights of its two ends."""
        return Sample(self.pairs, self.linked, self.counts * by_node[self.pairs].prod(axis=1))

    def with_half_of_non_edges(self) -> "Sample":
        """Every other one, which counts double."""
        doubled = Sample(self.pairs, self.linked, self.counts * (2 - self.linked))
        return doubled[self.linked | (np.arange(len(self)) % 2 == 0)]

    def touches(self, nodes: Booleans) -> Booleans:
        """Which pairs have an end among the marked nodes."""
        return np.asarray(nodes[self.pairs[:, 0]] | nodes[self.pairs[:, 1]])

    def totals(self, values: Floats | float, n_nodes: int) -> Floats:
        """For each node, the sum of `values` over all the pairs that its own stand for."""
        by_end = np.repeat(self.counts * values, 2)
        return np.bincount(self.pairs.ravel(), by_end, n_nodes).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Examples:
    """Held-out pairs, with a column of `values` for each view of a feature."""

    sample: Sample
    values: Floats

    def __getitem__(self, which: Booleans | Integers) -> "Examples":
        return Examples(self.sample[which], self.values[which])

    @staticmethod
    def join(parts: Iterable["Examples"]) -> "Examples":
        samples, values = zip(*((part.sample, part.values) for part in parts), strict=True)
        return Examples(Sample.join(samples), np.concatenate([each.T for each in values], axis=1).T)


def draw_edges(known: KnownRows, size: int, rng: np.random.Generator) -> Sample:
    """The edges, or `size` of them."""
    share = min(1.0, size / max(len(known.edges), 1))
    return Sample.of(known.edges[rng.random(len(known.edges)) < share], True, 1 / share)


def draw_non_edges(
    known: KnownRows, size: int, rng: np.random.Generator, likely: Sequence[Integers] = ()
) -> Sample:
    """The non-edges, or about `size` of them.

    A uniform sample of a sparse network holds almost none of the non-edges that look like edges,
    and calibration rests on those. So half of the sample goes to the `likely` pairs, which are
    lists of keys, and above all to the pairs that several of them hold.
    """
    space, share = known.space, min(1.0, size / max(known.n_non_edges, 1))
    if not share:
        return Sample.of(NO_PAIRS, False)
    lists = [np.empty(0, np.int64), *(likely if share < 1 else ())]
    keys, n_lists = np.unique(np.concatenate(lists), return_counts=True)
    is_hard = known.has_status(keys, 0)
    hard, urgency = keys[is_hard], np.square(n_lists[is_hard])
    share /= 2 if len(hard) else 1
    shares = np.clip(urgency * (size / 2 / max(urgency.sum(), 1)), share, 1)
    is_drawn = rng.random(len(hard)) < shares

    listed = known.non_edges[rng.random(len(known.non_edges)) < share]
    pairs = np.vstack([_draw_covered(known, share, rng), listed])
    pairs = pairs[
        ~space.are_among(pairs, known.edges) & (positions_in(hard, space.keys(pairs)) < 0)
    ]
    drawn = Sample.of(pairs_from_keys(hard[is_drawn], space.n_nodes), False, 1 / shares[is_drawn])
    return Sample.join([Sample.of(pairs, False, 1 / share), drawn])


def _draw_covered(known: KnownRows, share: float, rng: np.random.Generator) -> Integers:
    """That share of the pairs that the survey and the respondents cover."""
    space, is_respondent = known.space, known.respondents
    # Sorted so, the nodes that any one node covers are a run.
    cells = space.strata(~known.surveyed)
    order = np.argsort(cells, kind="stable")
    wanted = 2 * (space.strata() ^ (space.n_first is not None))
    starts, stops = np.searchsorted(cells[order], [wanted, wanted + 1 + is_respondent])
    sizes = (stops - starts) * (known.surveyed | is_respondent)
    ends = np.cumsum(sizes)
    slots = np.sort(rng.choice(ends[-1], round(share * ends[-1]), replace=False, shuffle=False))
    first = np.searchsorted(ends, slots, side="right")
    second = order[stops[first] + slots - ends[first]]
    # An undirected pair that both of its ends cover must have only one chance.
    is_mutual = is_respondent[second] | known.surveyed[second] & known.surveyed[first]
    is_kept = (first != second) & (space.directed | ~is_mutual | (first < second))
    return space.canonical(np.column_stack([first, second])[is_kept])
