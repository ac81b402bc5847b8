"""The pairs of highest score. Those that tie are spread over the nodes."""

from dataclasses import replace

import numpy as np

from _netinfer.decoding.floor import above_floor, draw_lots
from _netinfer.decoding.spread import take_in_order
from netinfer.core.pairs import NO_PAIRS, degrees_of, pairs_from_keys
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.near_pairs import MOST_DIMENSIONS, near_pairs
from netinfer.decoding.scores import Gravity

_BYTES_PER_PAIR = 160
_LAST_LOT = 2**64 - 1
# Pairs that tie for last place draw lots, since a sample is enough to spread over the nodes.
_TIES_PER_PAIR, _FEW_TIES = 4, 2**18
# A round under degree limits grows until sorting its leaders costs as much as the scan.
_SCANNED_PER_SORTED, _LARGEST_ROUND = 128, 2**22
# Up to this many nodes, every pair is scanned. Beyond, a sample suggests the lowest score to keep.
_FEW_NODES, _SAMPLE_STEP = 4096, 4
_LISTED_PER_PAIR, _SCANNED_PER_LISTED = 12, 64


def top_pairs(decoder: Decoder, count: int, room: Integers | None = None) -> Integers:
    """The best `count` unknown pairs, or all that there are, best first.

    With `room`, node u can be in `room[u]` of them, and the pairs of a full node are passed over.
    """
    known = decoder.known
    degrees = degrees_of(known.edges, known.n_nodes)
    left = np.full(known.n_nodes, count) if room is None else room.copy()
    chosen, size = NO_PAIRS, count if room is None else 4 * count
    gravity = decoder.scores.gravity() if known.space.is_plain else None
    if gravity is not None and not 0 < gravity.points.shape[1] <= MOST_DIMENSIONS:
        gravity = None
    while len(chosen) < count:
        leaders = _lead(decoder, size, np.flatnonzero(left > 0), gravity)
        chosen = np.vstack([chosen, leaders.take(count - len(chosen), degrees, left)])
        if room is None or leaders.has_all:
            break
        # The leaders were used up at nodes that are now full, so scan the others again.
        edges = known.space.unique(np.vstack([known.edges, chosen]))
        decoder = replace(decoder, known=replace(known, edges=edges))
        size = max(size, min(2 * size, known.space.n_pairs // _SCANNED_PER_SORTED, _LARGEST_ROUND))
    return chosen


def _lead(decoder: Decoder, size: int, nodes: Integers, gravity: Gravity | None) -> "Leaders":
    """The best `size` pairs among `nodes`. `gravity` only saves time: the result is the same."""
    leaders = Leaders(decoder, size)
    listed = None if gravity is None else _list_leaders(decoder, size, nodes, gravity)
    among = np.zeros(decoder.known.n_nodes, dtype=bool)
    among[nodes] = True
    for found in decoder.scan(leaders.pick, among) if listed is None else [listed]:
        leaders.add(*found)
    return leaders


def _list_leaders(
    decoder: Decoder, size: int, nodes: Integers, gravity: Gravity
) -> tuple[Integers, Floats] | None:
    """The keys and scores of pairs that include the leaders, or None if a scan is quicker."""
    known, scores = decoder.known, decoder.scores
    most = min(_LISTED_PER_PAIR * size + _FEW_TIES, len(nodes) ** 2 // _SCANNED_PER_LISTED)
    if len(nodes) <= _FEW_NODES or 2 * size >= most:
        return None
    # Evenly spread over the sizes, since the largest few nodes may hold most of the leaders.
    shuffled = np.random.default_rng(0).permutation(nodes)
    by_size = shuffled[np.argsort(-gravity.sizes[shuffled], kind="stable")]
    sample = np.sort(by_size[_SAMPLE_STEP - 1 :: _SAMPLE_STEP])
    quiet = replace(decoder, progress=False)
    for surplus in 1.2, 4:
        floor = _lead(quiet, int(surplus * size / _SAMPLE_STEP**2) + 64, sample, gravity).last
        if not np.isfinite(floor):
            return None
        lowest = floor - 4 * scores.rounding(floor)
        if (pairs := near_pairs(gravity, nodes, lowest, most, decoder.n_threads)) is None:
            return None
        pairs = pairs[known.space.allows(*pairs.T) & np.isnan(known.status(pairs))]
        values = scores.of(pairs)
        if np.count_nonzero(values >= floor) > size:
            return known.space.keys(pairs), values
    return None


class Leaders:
    """The best `size` pairs of the blocks so far, and some of those that tie with the last."""

    def __init__(self, decoder: Decoder, size: int) -> None:
        self._scores, self._space, self._size = decoder.scores, decoder.known.space, size
        n_held = min(size, self._space.n_pairs)
        require_memory(
            _BYTES_PER_PAIR * n_held, f"Ranking {n_held:,} pairs", "Ask for fewer edges."
        )
        self._keys, self._values = [np.empty(0, np.int64)], [np.empty(0)]
        self._n_held, self._capacity = 0, 2 * size + 1024
        # The scores that tie for last place, and the last lot among those that is kept.
        self._floor = np.finfo(np.float64).min, -np.inf, _LAST_LOT

    @property
    def has_all(self) -> bool:
        """Whether no pair has been dropped."""
        return self._floor[1] == -np.inf

    @property
    def last(self) -> float:
        """The score in last place, or -inf if no pair has been dropped."""
        self._prune()
        return float(self._floor[1])

    def pick(self, grid: PairGrid, scores: Floats) -> tuple[Integers, Floats]:
        """The part of a block that is worth adding. Any thread may call this."""
        space = self._space
        return above_floor(
            scores, grid.rows, grid.columns, space.n_nodes, space.directed, *self._floor
        )

    def add(self, keys: Integers, values: Floats) -> None:
        self._keys.append(keys)
        self._values.append(values)
        self._n_held += len(keys)
        if self._n_held > self._capacity:
            self._prune()

    def take(self, count: int, degrees: Integers, room: Integers) -> Integers:
        """The first `count` that there is `room` for. This updates `room` and `degrees`."""
        self._prune()
        (keys,), (values,) = self._keys, self._values
        order = np.argsort(-values)
        stops = self._scores.run_stops(values[order])
        keys = keys[order]
        if len(stops) < len(keys):
            runs = np.repeat(np.arange(len(stops)), np.diff(stops, prepend=0))
            by_key = np.argsort(keys)
            keys = keys[by_key[np.argsort(runs[by_key], kind="stable")]]
        pairs = pairs_from_keys(keys, self._space.n_nodes)
        return pairs[take_in_order(pairs, stops, degrees, room, count)]

    def _prune(self) -> None:
        """What is left depends on the pairs alone, and not on when earlier prunings came."""
        keys, values = np.concatenate(self._keys), np.concatenate(self._values)
        if len(keys) > self._size:
            last = np.partition(values, -self._size)[-self._size]
            margin = self._scores.rounding(last)
            low, high, last_lot = last - margin, last + margin, _LAST_LOT
            tied = np.flatnonzero((values >= low) & (values <= high))
            is_kept = values > high
            lots = draw_lots(keys[tied])
            if len(tied) >= (most := max(_TIES_PER_PAIR * self._size, _FEW_TIES)):
                last_lot = int(np.partition(lots, most - 1)[most - 1])
            is_kept[tied[lots <= last_lot]] = True
            keys, values, self._floor = keys[is_kept], values[is_kept], (low, high, last_lot)
        self._keys, self._values = [keys], [values]
        self._n_held, self._capacity = len(keys), max(2 * len(keys), self._capacity)
